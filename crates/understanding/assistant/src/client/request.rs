//! The body of a request.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::Endpoint;

/// One that stands alone, and whose answer may be cached.
#[derive(Default)]
pub struct Question {
    pub system: String,
    pub user: String,
    pub png: Option<Vec<u8>>,
    /// The JSON Schema of the answer.
    pub schema: Option<Value>,
}

/// A parameter that some servers refuse by name. Once one has, requests go without it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quirk {
    /// OpenAI's reasoning models take only `max_completion_tokens`, which older servers do not know.
    MaxTokens,
    Temperature,
    /// The prompt describes the answer too, and the answer is checked either way.
    ResponseFormat,
    StreamOptions,
}

impl Question {
    pub fn body(&self) -> Value {
        let content = match &self.png {
            None => json!(self.user),
            Some(png) => {
                let url = format!("data:image/png;base64,{}", BASE64_STANDARD.encode(png));
                json!([
                    {"type": "text", "text": self.user},
                    {"type": "image_url", "image_url": {"url": url}},
                ])
            }
        };
        let mut body = json!({
            "messages": [
                {"role": "system", "content": self.system},
                {"role": "user", "content": content},
            ],
            "temperature": 0,
        });
        if let Some(schema) = &self.schema {
            let format = json!({"name": "answer", "strict": true, "schema": schema});
            body["response_format"] = json!({"type": "json_schema", "json_schema": format});
        }
        body
    }
}

pub fn chat(messages: &[Value], tools: &[Value], may_call: bool) -> Value {
    json!({
        "messages": messages,
        "tools": tools,
        "tool_choice": if may_call { "auto" } else { "none" },
        "temperature": 0,
        "stream": true,
        "stream_options": {"include_usage": true},
    })
}

/// The body as this endpoint takes it.
pub fn adapt(body: &Value, endpoint: &Endpoint, quirks: &[Quirk]) -> Value {
    let mut body = body.as_object().cloned().unwrap_or_default();
    let is_newer = quirks.contains(&Quirk::MaxTokens);
    let limit = if is_newer { "max_completion_tokens" } else { "max_tokens" };
    body.insert("model".to_owned(), json!(endpoint.model));
    body.insert(limit.to_owned(), json!(endpoint.max_tokens));
    body.retain(|name, _| quirks.iter().all(|quirk| quirk.parameter() != name));
    Value::Object(body)
}

impl Quirk {
    /// The one that a refusal names, of those that `body` has and that are not `known` yet.
    pub fn named_in(refusal: &str, body: &Value, known: &[Self]) -> Option<Self> {
        let is_named = |quirk: &Self| match quirk {
            Self::MaxTokens => refusal.contains("max_completion_tokens"),
            _ if body[quirk.parameter()].is_null() => false,
            Self::ResponseFormat if refusal.contains("json_schema") => true,
            _ => refusal.contains(quirk.parameter()),
        };
        let all = [Self::MaxTokens, Self::Temperature, Self::ResponseFormat, Self::StreamOptions];
        all.into_iter().filter(|quirk| !known.contains(quirk)).find(is_named)
    }

    fn parameter(self) -> &'static str {
        match self {
            Self::MaxTokens => "max_tokens",
            Self::Temperature => "temperature",
            Self::ResponseFormat => "response_format",
            Self::StreamOptions => "stream_options",
        }
    }
}
