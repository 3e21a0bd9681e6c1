//! Saved chats: `chat/sessions/ID/session.json` in the project folder, laid out as pysdp's.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::Chart;
use crate::{FileError, Usage, files};

const MAX_MIB: u64 = 256;
pub const UNTITLED: &str = "New Chat";

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Chat {
    pub id: String,
    pub title: String,
    #[serde(deserialize_with = "time")]
    pub created_at: String,
    #[serde(deserialize_with = "time")]
    pub updated_at: String,
    pub pinned_snapshot_ids: Vec<i64>,
    /// The messages form a tree. This one and its ancestors are the conversation.
    pub active_leaf: Option<String>,
    pub messages: BTreeMap<String, ChatMessage>,
    /// What another program wrote, which is kept.
    #[serde(flatten)]
    pub others: Map<String, Value>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ChatMessage {
    pub id: String,
    pub parent: Option<String>,
    pub role: MessageRole,
    #[serde(rename = "type")]
    pub kind: MessageKind,
    /// Text, a call's arguments, or a tool's result.
    #[serde(deserialize_with = "text")]
    pub content: String,
    #[serde(deserialize_with = "time")]
    pub timestamp: String,
    #[serde(deserialize_with = "or_default")]
    pub metadata: MessageFacts,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MessageRole {
    #[default]
    User,
    Assistant,
    Tool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum MessageKind {
    #[default]
    Text,
    ToolCall,
    ToolResult,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct MessageFacts {
    /// What the model was asked, where a slash command made that differ from `content`.
    pub question: Option<String>,
    /// The snapshots and the draw that a question was about.
    pub snapshot_ids: Vec<i64>,
    pub api_id: Option<u64>,
    /// Of a call and of its result: the tool, and the id that pairs them.
    pub name: Option<String>,
    pub call_id: Option<String>,
    pub duration_ms: Option<f64>,
    pub chart: Option<Box<Chart>>,
    /// Why a tool failed, or why an answer ends where it does.
    pub error: Option<String>,
    /// Figures in an answer that no tool result holds.
    pub unsupported_figures: Vec<String>,
    /// On a turn's last message, for the whole turn.
    pub usage: Option<Usage>,
    #[serde(flatten)]
    #[cfg_attr(feature = "schema", schema(ignore))]
    pub others: Map<String, Value>,
}

pub struct Chats {
    folder: PathBuf,
}

impl Chats {
    pub fn of(project_dir: &Path) -> Self {
        Self { folder: project_dir.join("chat").join("sessions") }
    }

    /// The one that changed last comes first. With them come the reasons why others cannot be read.
    pub fn all(&self) -> (Vec<Chat>, Vec<String>) {
        let (mut chats, mut problems) = (Vec::new(), Vec::new());
        for entry in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            match entry.path().is_dir().then(|| self.get(&entry.file_name().to_string_lossy())) {
                Some(Ok(chat)) => chats.push(chat),
                None | Some(Err(FileError::Missing(_))) => {}
                Some(Err(problem)) => problems.push(problem.to_string()),
            }
        }
        chats.sort_by(|a, b| (&b.updated_at, &b.id).cmp(&(&a.updated_at, &a.id)));
        (chats, problems)
    }

    pub fn get(&self, id: &str) -> Result<Chat, FileError> {
        let path = self.file(id)?;
        let text = files::read(&path, MAX_MIB)?.ok_or_else(|| missing(id))?;
        let chat = serde_json::from_str(&text).map_err(|cause| FileError::in_file(&path, cause))?;
        Ok(Chat { id: id.to_owned(), ..chat })
    }

    pub fn create(&self) -> Result<Chat, FileError> {
        let _lock = files::lock(&self.folder)?;
        let new_id = || format!("s_{}_{:04x}", Timestamp::now().as_second(), fastrand::u16(..));
        let id = std::iter::repeat_with(new_id).find(|id| !self.folder.join(id).exists());
        let chat = Chat {
            id: id.unwrap_or_default(),
            title: UNTITLED.to_owned(),
            created_at: now(),
            updated_at: now(),
            ..Chat::default()
        };
        files::write_json(&self.file(&chat.id)?, &chat)?;
        Ok(chat)
    }

    /// Reads, changes and writes while no one else does, so that no change undoes another.
    pub fn change(&self, id: &str, change: impl FnOnce(&mut Chat)) -> Result<Chat, FileError> {
        let _lock = files::lock(&self.folder)?;
        let mut chat = self.get(id)?;
        change(&mut chat);
        chat.updated_at = now();
        files::write_json(&self.file(id)?, &chat)?;
        Ok(chat)
    }

    pub fn delete(&self, id: &str) -> Result<(), FileError> {
        let _lock = files::lock(&self.folder)?;
        if !self.file(id)?.exists() {
            return Err(missing(id));
        }
        let folder = self.folder.join(id);
        fs::remove_dir_all(&folder).map_err(FileError::io(&folder))
    }

    fn file(&self, id: &str) -> Result<PathBuf, FileError> {
        let is_plain = !id.is_empty()
            && id.bytes().all(|it| it.is_ascii_alphanumeric() || b"_-".contains(&it));
        is_plain.then(|| self.folder.join(id).join("session.json")).ok_or_else(|| missing(id))
    }
}

impl Chat {
    /// From the first message to the active leaf.
    pub fn branch(&self) -> Vec<ChatMessage> {
        let find = |id: &Option<String>| self.messages.get(id.as_ref()?);
        let upwards = std::iter::successors(find(&self.active_leaf), |it| find(&it.parent));
        // The limit ends a loop in a damaged file.
        let mut branch: Vec<_> = upwards.take(self.messages.len()).cloned().collect();
        branch.reverse();
        branch
    }

    /// Gives the message its id, and makes it the active leaf.
    pub fn append(&mut self, message: &mut ChatMessage) {
        let mut ids = (self.messages.len() + 1..).map(|number| format!("msg_{number:03}"));
        message.id = ids.find(|id| !self.messages.contains_key(id)).unwrap_or_default();
        self.active_leaf = Some(message.id.clone());
        self.messages.insert(message.id.clone(), message.clone());
    }
}

impl ChatMessage {
    pub fn new(role: MessageRole, kind: MessageKind, content: String) -> Self {
        Self { role, kind, content, timestamp: now(), ..Self::default() }
    }

    /// As the model reads it.
    pub(super) fn said(&self) -> &str {
        self.metadata.question.as_deref().unwrap_or(&self.content)
    }
}

fn missing(id: &str) -> FileError {
    FileError::Missing(format!("no chat has the id \"{id}\""))
}

fn now() -> String {
    format!("{:.3}", Timestamp::now())
}

/// Text, or seconds since 1970.
fn time<'a, D: Deserializer<'a>>(from: D) -> Result<String, D::Error> {
    let value = Value::deserialize(from)?;
    let counted = value.as_f64().and_then(|it| Timestamp::from_millisecond((it * 1e3) as i64).ok());
    Ok(counted
        .map_or_else(|| value.as_str().unwrap_or_default().to_owned(), |it| format!("{it:.3}")))
}

fn text<'a, D: Deserializer<'a>>(from: D) -> Result<String, D::Error> {
    Ok(match Value::deserialize(from)? {
        Value::Null => String::new(),
        Value::String(text) => text,
        other => other.to_string(),
    })
}

fn or_default<'a, D: Deserializer<'a>>(from: D) -> Result<MessageFacts, D::Error> {
    Ok(Option::deserialize(from)?.unwrap_or_default())
}
