//! Chat, and the chats that are saved.

use std::collections::BTreeMap;

use drawscope_assistant::chat::{Chat, Chats, Turn, UNTITLED};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::chat_tools::OwnTools;
use super::{Cancel, ChatEvent, ChatMessage, MessageKind, MessageRole, ModelRole, Skills, Tools};
use crate::projects::checked_name;
use crate::{Error, Result, Service, SnapshotId};

const TITLE_CHARS: usize = 40;
const MAX_PINNED: usize = 16;

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChatRequest {
    /// A question, or a slash command.
    pub message: Option<String>,
    /// The chat to go on with. Left out, a new one is saved.
    pub session_id: Option<String>,
    /// In place of those two: a whole conversation, which ends with a question and is not saved.
    pub messages: Option<Vec<Said>>,
    /// The snapshots to pin, the baseline first. Left out, the chat's pins stay.
    pub snapshot_ids: Option<Vec<i64>>,
    /// The snapshot on the user's screen.
    pub open_snapshot_id: Option<i64>,
    /// The selected draw.
    pub api_id: Option<u64>,
    pub skill_id: Option<String>,
    /// Values for the slash command's `{name}`s.
    pub skill_params: Option<BTreeMap<String, Value>>,
}

#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Said {
    pub role: MessageRole,
    pub content: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChatSummary {
    pub id: String,
    pub title: String,
    pub created_at: String,
    pub updated_at: String,
    pub pinned_snapshot_ids: Vec<i64>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChatList {
    /// The one that changed last comes first.
    pub sessions: Vec<ChatSummary>,
    /// Why other chats cannot be read.
    pub problems: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SavedChat {
    #[serde(flatten)]
    pub summary: ChatSummary,
    pub active_leaf: Option<String>,
    /// Along the active branch.
    pub messages: Vec<ChatMessage>,
}

/// What is absent stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChatChange {
    pub title: Option<String>,
    pub pinned_snapshot_ids: Option<Vec<i64>>,
}

impl Service {
    /// One turn. An error means that it never began; from the first event on, errors are events.
    pub fn chat(
        &self,
        request: &ChatRequest,
        reading: &dyn Tools,
        cancel: &Cancel,
        on_event: &mut dyn FnMut(ChatEvent),
    ) -> Result<()> {
        let asking = self.asking(ModelRole::Chat, "chat", cancel)?;
        let context_tokens = asking.settings.number("chat_context_tokens")?;
        let (chats, is_saved) =
            (self.chats(), request.message.is_some() || request.messages.is_none());
        let saved =
            request.session_id.as_ref().filter(|_| is_saved).map(|id| chats.get(id)).transpose()?;
        let (messages, typed) = conversation(request, saved.as_ref());

        let mut pinned =
            saved.as_ref().map(|it| it.pinned_snapshot_ids.clone()).unwrap_or_default();
        pinned.retain(|id| self.reader_by_id(*id).is_ok());
        let pinned =
            request.snapshot_ids.as_deref().map_or(Ok(pinned), |ids| self.checked_pins(ids))?;
        let focus = self.focus(request, &pinned)?;
        let question = self.chat_question(request, &typed, &focus)?;
        let situation = self.situation(&focus, &pinned)?;

        let saved_in = is_saved.then(|| {
            let id = saved.map_or_else(|| chats.create(), Ok)?.id;
            let named = chats.change(&id, |chat| {
                chat.pinned_snapshot_ids = pinned;
                if chat.title == UNTITLED && chat.messages.is_empty() {
                    let words = question.content.split_whitespace().collect::<Vec<_>>().join(" ");
                    chat.title = words.chars().take(TITLE_CHARS).collect();
                }
            });
            named.map(|_| (&chats, id))
        });
        let (model, prompt, saved_in) = (&asking.model, &asking.prompt, saved_in.transpose()?);
        let own = OwnTools { service: self, model: model.name(), snapshot_id: focus.subject };
        let tools = &[reading, &own];
        Turn { model, prompt, tools, situation, context_tokens, messages, saved_in, on_event }
            .run(question);
        Ok(())
    }

    pub fn skills(&self) -> Skills {
        Skills::of(self.project_dir())
    }

    pub fn list_chats(&self) -> ChatList {
        let (chats, problems) = self.chats().all();
        ChatList { sessions: chats.into_iter().map(ChatSummary::of).collect(), problems }
    }

    pub fn create_chat(&self) -> Result<ChatSummary> {
        Ok(ChatSummary::of(self.chats().create()?))
    }

    pub fn saved_chat(&self, id: &str) -> Result<SavedChat> {
        let chat = self.chats().get(id)?;
        let (messages, active_leaf) = (chat.branch(), chat.active_leaf.clone());
        Ok(SavedChat { summary: ChatSummary::of(chat), active_leaf, messages })
    }

    pub fn change_chat(&self, id: &str, change: ChatChange) -> Result<SavedChat> {
        let title = change.title.map(|title| checked_name("title", &title)).transpose()?;
        let pinned = change.pinned_snapshot_ids.map(|ids| self.checked_pins(&ids)).transpose()?;
        self.chats().change(id, |chat| {
            title.into_iter().for_each(|title| chat.title = title);
            pinned.into_iter().for_each(|ids| chat.pinned_snapshot_ids = ids);
        })?;
        self.saved_chat(id)
    }

    pub fn delete_chat(&self, id: &str) -> Result<()> {
        Ok(self.chats().delete(id)?)
    }

    fn chats(&self) -> Chats {
        Chats::of(self.project_dir())
    }

    fn checked_pins(&self, ids: &[SnapshotId]) -> Result<Vec<SnapshotId>> {
        if ids.len() > MAX_PINNED {
            return Err(Error::Invalid(format!("at most {MAX_PINNED} snapshots can be pinned")));
        }
        let distinct = ids.iter().enumerate().filter(|(at, id)| !ids[..*at].contains(id));
        distinct.map(|(_, &id)| self.reader_by_id(id).map(|_| id)).collect()
    }

    /// A pin counts before the screen, unless a draw is selected there.
    fn focus(&self, request: &ChatRequest, pinned: &[SnapshotId]) -> Result<Focus> {
        let ChatRequest { open_snapshot_id: open, api_id, .. } = *request;
        let shown = open.filter(|id| api_id.is_some() || pinned.is_empty() || pinned.contains(id));
        let newest = self.store.newest()?.map(|it| it.snapshot_id);
        let subject = shown.or(pinned.last().copied()).or(newest);
        let mut ids = pinned.to_vec();
        ids.extend(open.or(subject).filter(|id| !pinned.contains(id)));
        let compared = if pinned.len() > 1 { pinned } else { &ids };
        let pair = compared.split_first().and_then(|(first, rest)| Some((*first, *rest.last()?)));
        Ok(Focus { ids, subject, pair, api_id })
    }

    fn chat_question(
        &self,
        request: &ChatRequest,
        typed: &str,
        focus: &Focus,
    ) -> Result<ChatMessage> {
        let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
        // A path at the start of a question is no command.
        let is_command = first.strip_prefix('/').is_some_and(|name| !name.contains('/'));
        let named = request.skill_id.as_deref().or(is_command.then_some(first));
        let mut message = ChatMessage::new(MessageRole::User, MessageKind::Text, typed.to_owned());
        if let Some(name) = named {
            let skills = self.skills();
            let skill = skills.find(name)?;
            let text =
                |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
            let given = request.skill_params.iter().flatten().filter(|(_, value)| !value.is_null());
            let values = focus.variables().chain(given.map(|(name, it)| (name.clone(), text(it))));
            let added = if is_command { rest.trim() } else { typed };
            message.metadata.question = Some(skill.question(values.collect(), added)?);
            if typed.is_empty() {
                message.content.clone_from(&skill.slash_command);
            }
        } else if typed.is_empty() {
            return Err(Error::Invalid("there is no question: the message is empty".to_owned()));
        }
        (message.metadata.snapshot_ids, message.metadata.api_id) =
            (focus.ids.clone(), focus.api_id);
        Ok(message)
    }

    fn situation(&self, focus: &Focus, pinned: &[SnapshotId]) -> Result<Value> {
        let snapshot = |id: &SnapshotId| {
            let it = self.reader_by_id(*id)?.summary().clone();
            Ok(json!({
                "snapshot_id": id, "name": it.name, "is_pinned": pinned.contains(id), "app": it.app,
                "gpu": it.gpu, "is_software": it.is_software, "draw_count": it.draw_count,
                "gpu_ns": it.time.gpu_ns, "clocks": it.clocks, "cost_unit": it.cost_unit,
                "partial": it.partial, "throttled": it.throttled,
            }))
        };
        let snapshots = focus.ids.iter().map(snapshot).collect::<Result<Vec<_>>>()?;
        let mut situation = json!({"snapshots": snapshots, "default_snapshot_id": focus.subject});
        if let Some((id, api_id)) = focus.subject.zip(focus.api_id) {
            let missing =
                || Error::NotFound(format!("snapshot {id} has no draw with the api_id {api_id}"));
            situation["selected_draw"] =
                json!(self.reader_by_id(id)?.draw(api_id)?.ok_or_else(missing)?);
        }
        Ok(situation)
    }
}

/// What a question is about.
struct Focus {
    ids: Vec<SnapshotId>,
    /// The one that is meant where none is named.
    subject: Option<SnapshotId>,
    /// The baseline, and what to compare with it.
    pair: Option<(SnapshotId, SnapshotId)>,
    api_id: Option<u64>,
}

impl Focus {
    fn variables(&self) -> impl Iterator<Item = (String, String)> {
        let ids = self.ids.iter().map(i64::to_string).reduce(|all, id| format!("{all}, {id}"));
        let text = |id: Option<i64>| id.map(|id| id.to_string());
        let all = [
            ("snapshot_id", text(self.subject)),
            ("snapshot_ids", ids),
            ("baseline_id", text(self.pair.map(|it| it.0))),
            ("target_id", text(self.pair.map(|it| it.1))),
            ("api_id", self.api_id.map(|id| id.to_string())),
        ];
        all.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?)))
    }
}

/// What was said before, and what is asked now.
fn conversation(request: &ChatRequest, saved: Option<&Chat>) -> (Vec<ChatMessage>, String) {
    let (Some(said), None) = (&request.messages, &request.message) else {
        let typed = request.message.as_deref().unwrap_or_default().trim();
        return (saved.map(Chat::branch).unwrap_or_default(), typed.to_owned());
    };
    let message = |it: &Said| ChatMessage::new(it.role, MessageKind::Text, it.content.clone());
    let mut messages: Vec<_> =
        said.iter().filter(|it| it.role != MessageRole::Tool).map(message).collect();
    let last = messages.pop_if(|last| last.role == MessageRole::User);
    (messages, last.map(|it| it.content.trim().to_owned()).unwrap_or_default())
}

impl ChatSummary {
    fn of(Chat { id, title, created_at, updated_at, pinned_snapshot_ids, .. }: Chat) -> Self {
        Self { id, title, created_at, updated_at, pinned_snapshot_ids }
    }
}
