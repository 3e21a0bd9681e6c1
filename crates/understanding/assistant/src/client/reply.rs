//! Reads an answer, whole or as a stream.

use std::io::{self, BufRead, Read};

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Endpoint;
use crate::ModelError;

#[derive(Debug, Default)]
pub struct Reply {
    /// Without thoughts. Reading only passes the pieces on, and leaves this to the caller.
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// Of the prompt and of the completion.
    pub tokens: Option<(u64, u64)>,
    refusal: String,
    finish_reason: Option<String>,
    /// The server's number for each of `calls`.
    indices: Vec<Option<u64>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ToolCall {
    pub id: String,
    pub name: String,
    /// JSON, if the model kept to the rules.
    pub arguments: String,
    /// Gemini signs a call, and refuses the next request unless it gets this back.
    #[serde(skip_serializing_if = "Value::is_null")]
    pub extra_content: Value,
}

#[derive(Debug)]
pub enum Flaw {
    Io(io::Error),
    CutOff,
    /// With the text that is no chat completion.
    Foreign(String),
    /// The server's own words.
    Error(String),
}

impl Reply {
    pub(super) fn read_whole(
        &mut self,
        mut reader: impl Read,
        on_text: &mut dyn FnMut(&str),
    ) -> Result<(), Flaw> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).map_err(Flaw::Io)?;
        let text = String::from_utf8_lossy(&bytes);
        let value = parse(&text)?;
        if !value["choices"][0]["message"].is_object() {
            return Err(Flaw::Foreign(text.into_owned()));
        }
        self.add(&value, "message", on_text);
        Ok(())
    }

    /// Server-Sent Events. A stream is whole once it gives a reason to finish, or says `[DONE]`.
    pub(super) fn read_stream(
        &mut self,
        reader: impl BufRead,
        on_text: &mut dyn FnMut(&str),
    ) -> Result<(), Flaw> {
        let mut data = String::new();
        for line in reader.lines().chain([Ok(String::new())]) {
            let line = match line {
                Err(_) if self.finish_reason.is_some() => break,
                line => line.map_err(Flaw::Io)?,
            };
            if let Some(part) = line.strip_prefix("data:").or(line.strip_prefix("error:")) {
                data.push_str(part);
            } else if line.is_empty() && !data.trim().is_empty() {
                if data.trim() == "[DONE]" {
                    return Ok(());
                }
                self.add(&parse(&std::mem::take(&mut data))?, "delta", on_text);
            }
        }
        self.finish_reason.as_ref().map(drop).ok_or(Flaw::CutOff)
    }

    /// Refuses an answer that is not one.
    pub(super) fn whole(mut self, endpoint: &Endpoint) -> Result<Self, ModelError> {
        let Endpoint { role, max_tokens, .. } = endpoint;
        Err(ModelError::Answer(match self.finish_reason.as_deref() {
            _ if !self.refusal.is_empty() => {
                format!("the model refused to answer: {}", endpoint.quote(&self.refusal))
            }
            Some("content_filter") => "the provider's content filter refused the answer".to_owned(),
            Some("length") => format!(
                "the answer was cut off at the limit of {max_tokens} tokens, or by the model's \
                 context: see {role}_max_tokens"
            ),
            _ if self.text.trim().is_empty() && self.calls.is_empty() => {
                "the model's answer is empty".to_owned()
            }
            _ => {
                for call in self.calls.iter_mut().filter(|call| call.id.is_empty()) {
                    call.id = std::iter::repeat_with(fastrand::alphanumeric).take(9).collect();
                }
                return Ok(self);
            }
        }))
    }

    fn add(&mut self, value: &Value, part: &str, on_text: &mut dyn FnMut(&str)) {
        let count = |name: &str| value["usage"][name].as_u64();
        self.tokens = count("prompt_tokens").zip(count("completion_tokens")).or(self.tokens);
        let choice = &value["choices"][0];
        let message = &choice[part];
        let parts = message["content"].as_array().into_iter().flatten().map(|it| &it["text"]);
        for text in parts.chain([&message["content"]]).filter_map(Value::as_str) {
            on_text(text);
        }
        self.refusal.push_str(message["refusal"].as_str().unwrap_or_default());
        message["tool_calls"].as_array().into_iter().flatten().for_each(|it| self.add_call(it));
        if let Some(reason) = choice["finish_reason"].as_str().filter(|it| !it.is_empty()) {
            self.finish_reason = Some(reason.to_owned());
        }
    }

    /// A call comes in pieces that share an `index`. Some servers give none, or the same for all.
    fn add_call(&mut self, piece: &Value) {
        let (index, id) = (piece["index"].as_u64(), piece["id"].as_str().unwrap_or_default());
        let name = piece["function"]["name"].as_str().unwrap_or_default();
        let continued = self.indices.iter().rposition(|it| *it == index).filter(|&at| match id {
            "" => index.is_some() || name.is_empty(),
            id => self.calls[at].id == id,
        });
        let at = continued.unwrap_or_else(|| {
            self.indices.push(index);
            self.calls.push(ToolCall { id: id.to_owned(), ..ToolCall::default() });
            self.calls.len() - 1
        });
        let call = &mut self.calls[at];
        if !name.is_empty() {
            name.clone_into(&mut call.name);
        }
        match &piece["function"]["arguments"] {
            Value::Null => {}
            Value::String(text) => call.arguments.push_str(text),
            object => call.arguments = object.to_string(),
        }
        if !piece["extra_content"].is_null() {
            call.extra_content = piece["extra_content"].clone();
        }
    }
}

fn parse(text: &str) -> Result<Value, Flaw> {
    let value: Value = serde_json::from_str(text).map_err(|cause| match cause.is_eof() {
        true => Flaw::CutOff,
        false => Flaw::Foreign(text.to_owned()),
    })?;
    let is_error = !value["error"].is_null() || value["message"].is_string();
    if is_error { Err(Flaw::Error(error_message(text))) } else { Ok(value) }
}

/// Each server has its own place for it.
pub fn error_message(body: &str) -> String {
    let value: Value = serde_json::from_str(body).unwrap_or_default();
    let places = ["/error/message", "/0/error/message", "/error", "/message", "/detail"];
    places.iter().find_map(|at| value.pointer(at)?.as_str()).unwrap_or(body).to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn calls(pieces: &[Value]) -> Vec<(String, String)> {
        let event =
            |it| format!("data:{}\r\n\r\n", json!({"choices": [{"delta": {"tool_calls": [it]}}]}));
        let stream = pieces.iter().map(event).collect::<String>() + ": ping\n\ndata: [DONE]";
        let mut reply = Reply::default();
        reply.read_stream(stream.as_bytes(), &mut |_| {}).unwrap();
        reply.calls.into_iter().map(|call| (call.name, call.arguments)).collect()
    }

    #[test]
    fn calls_are_told_apart_however_a_server_numbers_them() {
        let piece = |index: Option<u8>, id: Option<&str>, name: Option<&str>, arguments: &str| json!({"index": index, "id": id, "function": {"name": name, "arguments": arguments}});
        let expected = [("a".into(), "{}".into()), ("b".into(), "[]".into())];
        let interleaved = [
            piece(Some(0), Some("x"), Some("a"), "{"),
            piece(Some(1), Some("y"), Some("b"), "["),
            piece(Some(0), None, None, "}"),
            piece(Some(1), None, None, "]"),
        ];
        assert_eq!(calls(&interleaved), expected);
        for (index, ids) in
            [(None, [Some("x"), Some("y")]), (Some(0), [Some("x"), Some("y")]), (None, [None; 2])]
        {
            let in_turn = [
                piece(index, ids[0], Some("a"), "{"),
                piece(index, None, None, "}"),
                piece(index, ids[1], Some("b"), "[]"),
            ];
            assert_eq!(calls(&in_turn), expected);
        }
    }

    #[test]
    fn a_stream_that_ends_at_any_byte_before_its_finish_is_not_whole() {
        let stream = "data: {\"choices\":[{\"delta\":{\"content\":\"水\"}}]}\n\n\
                      data: {\"choices\":[{\"delta\":{},\"finish_reason\":\"stop\"}]}";
        let read = |end| Reply::default().read_stream(&stream.as_bytes()[..end], &mut |_| {});
        assert!((0..stream.len()).all(|end| matches!(read(end), Err(Flaw::CutOff | Flaw::Io(_)))));
        read(stream.len()).unwrap();
    }
}
