//! One turn of a chat: a question, rounds of tool calls, and an answer. It runs no code.

mod saved;
mod skills;
mod tools;
mod window;

use std::time::Instant;

use serde::Serialize;
use serde_json::{Value, json};

pub use self::saved::{Chat, ChatMessage, Chats, MessageFacts, MessageKind, MessageRole, UNTITLED};
pub use self::skills::{Skill, Skills};
pub use self::tools::{
    Arguments, Chart, ChartKind, ChartPoint, Tool, ToolOutput, Tools, check_argument_names,
};
use crate::client::ToolCall;
use crate::figures::Evidence;
use crate::prompts::Prompt;
use crate::{Model, ModelError, Usage, markdown, template};

const MAX_ROUNDS: usize = 6;
const MAX_CALLS_IN_A_ROUND: usize = 16;
const MAX_FAILED_ROUNDS_IN_A_ROW: usize = 2;

/// The one tool whose text outlives the chat, and so must pass the check of its figures.
pub const SAVE_REPORT: &str = "save_report";

/// Its `event` field names it.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum ChatEvent {
    /// The question is saved. `snapshot_ids` are those that it is about.
    Started {
        session_id: Option<String>,
        snapshot_ids: Vec<i64>,
    },
    Token {
        content: String,
    },
    ToolCall {
        id: String,
        name: String,
        args: Value,
    },
    ToolResult {
        id: String,
        name: String,
        result: Value,
        duration_ms: f64,
        /// Always empty. pysdp sends charts here as pictures.
        images: Vec<String>,
        chart: Option<Box<Chart>>,
        error: Option<String>,
    },
    Error {
        message: String,
    },
    /// Always the last.
    Done {
        session_id: Option<String>,
        usage: Usage,
        /// Figures in the answer that no tool result holds.
        unsupported_figures: Vec<String>,
        /// Earlier turns that the model's context had no room for.
        turns_left_out: usize,
    },
}

pub struct Turn<'a> {
    pub model: &'a Model,
    pub prompt: &'a Prompt,
    /// Each tool's name is in only one of them.
    pub tools: &'a [&'a dyn Tools],
    /// What the user is looking at.
    pub situation: Value,
    /// For a request, without its answer.
    pub context_tokens: usize,
    /// The conversation so far. The turn adds to it.
    pub messages: Vec<ChatMessage>,
    /// Where the conversation is kept, and its id there.
    pub saved_in: Option<(&'a Chats, String)>,
    pub on_event: &'a mut dyn FnMut(ChatEvent),
}

#[derive(Default)]
struct Progress {
    /// Of the reply that is coming in.
    text: String,
    turns_left_out: usize,
}

impl Turn<'_> {
    /// Whatever goes wrong becomes an event, and what was said until then is kept.
    pub fn run(mut self, question: ChatMessage) {
        let session_id = self.saved_in.as_ref().map(|(_, id)| id.clone());
        let (first, mut progress) = (self.messages.len(), Progress::default());
        let snapshot_ids = question.metadata.snapshot_ids.clone();
        let outcome = self.add(vec![question]).and_then(|()| {
            (self.on_event)(ChatEvent::Started { session_id: session_id.clone(), snapshot_ids });
            self.converse(&mut progress)
        });
        let usage = self.model.usage();
        let mut answer = ChatMessage::new(MessageRole::Assistant, MessageKind::Text, progress.text);
        let of_turn = self.messages.iter().skip(first).chain([&answer]);
        let said = of_turn.filter(|it| (it.role, it.kind) == (answer.role, answer.kind));
        let said: Vec<_> = said.map(|it| it.content.as_str()).collect();
        let unsupported_figures = self.unsupported_figures(&said.join("\n"));
        let error = outcome.err().map(|error| error.to_string());
        answer.metadata = MessageFacts {
            error: error.clone(),
            unsupported_figures: unsupported_figures.clone(),
            usage: Some(usage),
            ..MessageFacts::default()
        };
        if let Some(message) = error.or(self.add(vec![answer]).err().map(|it| it.to_string())) {
            (self.on_event)(ChatEvent::Error { message });
        }
        let turns_left_out = progress.turns_left_out;
        (self.on_event)(ChatEvent::Done { session_id, usage, unsupported_figures, turns_left_out });
    }

    /// Leaves the answer in `progress`.
    fn converse(&mut self, progress: &mut Progress) -> Result<(), ModelError> {
        let question = self.messages.last().map_or("", ChatMessage::said);
        let (system, asked) = self.prompt.fill(&[("question", question)]);
        let system =
            format!("{system}\nThe user is looking at: {}", template::data(&self.situation));
        self.messages
            .last_mut()
            .into_iter()
            .for_each(|it| it.metadata.question = Some(asked.clone()));
        let lists = self.tools.iter().flat_map(|tools| tools.list());
        let tools: Vec<Tool> = lists.chain([window::recall_tool()]).collect();
        let offered: Vec<_> =
            tools.iter().map(|it| json!({"type": "function", "function": it})).collect();
        let mut failed_rounds = 0;
        for round in 0..=MAX_ROUNDS {
            let window = window::fit(&system, &self.messages, &offered, self.context_tokens);
            let window = window.ok_or_else(|| {
                let cause = "the question and the tools do not fit the model's context: see \
                             chat_context_tokens";
                ModelError::Answer(cause.to_owned())
            })?;
            progress.turns_left_out = window.turns_left_out;
            let may_call = round < MAX_ROUNDS;
            let mut reply =
                self.model.stream(&window.messages, &offered, may_call, &mut |text| {
                    progress.text.push_str(text);
                    (self.on_event)(ChatEvent::Token { content: text.to_owned() });
                })?;
            progress.text = reply.text;
            if reply.calls.is_empty() {
                return Ok(());
            } else if !may_call {
                break;
            }
            reply.calls.truncate(MAX_CALLS_IN_A_ROUND);
            let errors = self.round(std::mem::take(&mut progress.text), &reply.calls, &tools)?;
            failed_rounds = if errors.len() == reply.calls.len() { failed_rounds + 1 } else { 0 };
            if failed_rounds == MAX_FAILED_ROUNDS_IN_A_ROW {
                let errors = errors.join("; ");
                return Err(ModelError::Answer(format!(
                    "the model's tool calls failed twice in a row: {errors}"
                )));
            }
        }
        Err(ModelError::Answer(format!(
            "the model had no answer after {MAX_ROUNDS} rounds of tool calls"
        )))
    }

    /// Runs the calls of one reply, and gives the errors of those that failed.
    fn round(
        &mut self,
        text: String,
        calls: &[ToolCall],
        tools: &[Tool],
    ) -> Result<Vec<String>, ModelError> {
        let message = |role, kind, content, call: &ToolCall| {
            let mut message = ChatMessage::new(role, kind, content);
            message.metadata.name = Some(call.name.clone());
            message.metadata.call_id = Some(call.id.clone());
            message
        };
        let mut asking = vec![ChatMessage::new(MessageRole::Assistant, MessageKind::Text, text)];
        asking.retain(|it| !it.content.trim().is_empty());
        for call in calls {
            let mut new = message(
                MessageRole::Assistant,
                MessageKind::ToolCall,
                call.arguments.clone(),
                call,
            );
            if !call.extra_content.is_null() {
                new.metadata.others.insert("extra_content".to_owned(), call.extra_content.clone());
            }
            asking.push(new);
        }
        self.add(asking)?;
        let mut errors = Vec::new();
        for call in calls {
            self.model.stop_if_cancelled()?;
            let (id, name) = (call.id.clone(), call.name.clone());
            let args = json_or_text(&call.arguments);
            (self.on_event)(ChatEvent::ToolCall { id: id.clone(), name: name.clone(), args });
            let started = Instant::now();
            let (text, chart, error) = match self.call(call, tools) {
                Ok(ToolOutput { text, chart }) => (text, chart, None),
                Err(error) => (json!({"ok": false, "error": error}).to_string(), None, Some(error)),
            };
            let duration_ms = started.elapsed().as_micros() as f64 / 1e3;
            let result = json_or_text(&text);
            let mut new = message(MessageRole::Tool, MessageKind::ToolResult, text, call);
            new.metadata.duration_ms = Some(duration_ms);
            (new.metadata.chart, new.metadata.error) = (chart.clone(), error.clone());
            self.add(vec![new])?;
            errors.extend(error.clone());
            let images = Vec::new();
            (self.on_event)(ChatEvent::ToolResult {
                id,
                name,
                result,
                duration_ms,
                images,
                chart,
                error,
            });
        }
        Ok(errors)
    }

    fn call(
        &self,
        ToolCall { name, arguments, .. }: &ToolCall,
        tools: &[Tool],
    ) -> Result<ToolOutput, String> {
        let tool = tools.iter().find(|tool| tool.name == *name);
        let tool = tool.ok_or_else(|| format!("there is no tool {name}"))?;
        let arguments = if arguments.trim().is_empty() { "{}" } else { arguments };
        let mut arguments: Arguments = serde_json::from_str(arguments)
            .map_err(|cause| format!("the arguments are malformed, or no JSON object: {cause}"))?;
        arguments.retain(|_, value| !value.is_null());
        check_argument_names(name, &tool.parameters, &arguments)?;
        if name == SAVE_REPORT {
            let text: Vec<_> = arguments.values().filter_map(Value::as_str).collect();
            let text = text.join("\n");
            markdown::check_loads_nothing(&text)?;
            let figures = self.unsupported_figures(&text).join("; ");
            if !figures.is_empty() {
                return Err(format!(
                    "no tool result holds these figures: {figures}. Work them out with query_sql, \
                     from the tables and in columns named for their units, or leave them out"
                ));
            }
        }
        match self.tools.iter().find(|tools| tools.list().iter().any(|it| it.name == *name)) {
            Some(tools) => tools.call(name, arguments),
            None => {
                Ok(ToolOutput { text: window::recall(&self.messages, &arguments)?, chart: None })
            }
        }
    }

    fn unsupported_figures(&self, text: &str) -> Vec<String> {
        let mut evidence = Evidence::default();
        evidence.add_result(&Value::Null, &self.situation);
        for (at, message) in self.messages.iter().enumerate() {
            let MessageFacts { name, call_id, error, .. } = &message.metadata;
            match message.role {
                MessageRole::User => evidence.add_text(message.said()),
                // An error or a recalled answer would hand the model's own figures back to it.
                MessageRole::Tool if error.is_none() && name.as_deref() != Some(window::RECALL) => {
                    let is_its_call = |it: &&ChatMessage| {
                        it.kind == MessageKind::ToolCall && it.metadata.call_id == *call_id
                    };
                    let call = self.messages[..at].iter().rfind(is_its_call);
                    let arguments = call.map(|it| json_or_text(&it.content)).unwrap_or_default();
                    evidence.add_result(&arguments, &json_or_text(&message.content));
                }
                MessageRole::Tool | MessageRole::Assistant => {}
            }
        }
        evidence.unsupported(text)
    }

    fn add(&mut self, mut new: Vec<ChatMessage>) -> Result<(), ModelError> {
        if let Some((chats, id)) = &self.saved_in {
            // By its own parent, so that two turns at once become two branches.
            let mut parent = self.messages.last().map(|last| last.id.clone());
            let saved = chats.change(id, |chat| {
                for message in &mut new {
                    message.parent = parent.take();
                    chat.append(message);
                    parent = Some(message.id.clone());
                }
            });
            saved.map_err(|cause| ModelError::Answer(format!("cannot save the chat: {cause}")))?;
        }
        self.messages.extend(new);
        Ok(())
    }
}

fn json_or_text(text: &str) -> Value {
    serde_json::from_str(text).unwrap_or_else(|_| text.into())
}
