//! Turns a conversation into a request's messages, leaving out what the context has no room for.

use serde_json::{Value, json};

use super::{Arguments, ChatMessage, MessageKind, MessageRole, Tool};

/// JSON full of numbers takes more tokens than prose, at about four bytes each, does.
const BYTES_PER_TOKEN: usize = 3;
const LEFT_OUT: &str = r#"{"left_out":"The context has no room for this result. If you need it, call the tool again and ask for less."}"#;
const TURNS_LEFT_OUT: &str = "Earlier turns of this chat were left out. recall_history finds them.";
const MAX_RECALLED: usize = 5;
const MAX_RECALLED_CHARS: usize = 1500;

pub const RECALL: &str = "recall_history";

pub struct Window {
    pub messages: Vec<Value>,
    pub turns_left_out: usize,
}

/// Results of earlier turns go first, then those turns, then this turn's results, the oldest first.
/// Absent if even the question does not fit.
pub fn fit(system: &str, all: &[ChatMessage], tools: &[Value], tokens: usize) -> Option<Window> {
    let size = |messages: &[Value]| messages.iter().map(|it| it.to_string().len()).sum::<usize>();
    let fixed = system.len() + TURNS_LEFT_OUT.len() + size(tools);
    let room = (tokens * BYTES_PER_TOKEN).checked_sub(fixed)?;
    let mut turns: Vec<Vec<Value>> = turns(all).map(wire).collect();
    let mut used: usize = turns.iter().map(|turn| size(turn)).sum();
    let empty = |turn: &mut [Value], used: &mut usize| {
        for result in turn.iter_mut().filter(|it| it["role"] == "tool") {
            let saved = result["content"]
                .to_string()
                .len()
                .saturating_sub(json!(LEFT_OUT).to_string().len());
            if *used > room && saved > 0 {
                result["content"] = json!(LEFT_OUT);
                *used -= saved;
            }
        }
    };
    let (current, earlier) = turns.split_last_mut()?;
    earlier.iter_mut().for_each(|turn| empty(turn, &mut used));
    let mut turns_left_out = 0;
    while used > room && turns_left_out < earlier.len() {
        used -= size(&earlier[turns_left_out]);
        turns_left_out += 1;
    }
    empty(current, &mut used);
    let note = if turns_left_out > 0 { TURNS_LEFT_OUT } else { "" };
    let system = json!({"role": "system", "content": format!("{system}\n{note}").trim_end()});
    let messages = [system].into_iter().chain(turns.into_iter().skip(turns_left_out).flatten());
    (used <= room).then(|| Window { messages: messages.collect(), turns_left_out })
}

pub fn recall_tool() -> Tool {
    Tool {
        name: RECALL.to_owned(),
        description: "Search this chat's earlier questions and answers for words.".to_owned(),
        parameters: json!({
            "type": "object",
            "properties": {"query": {"type": "string"}},
            "required": ["query"],
        }),
    }
}

/// The earlier turns that have most of the words.
pub fn recall(all: &[ChatMessage], arguments: &Arguments) -> Result<String, String> {
    let query = arguments["query"].as_str().ok_or("query must be text")?.to_lowercase();
    let said = |turn: &[ChatMessage], role| {
        let texts = turn.iter().filter(|it| it.role == role && it.kind == MessageKind::Text);
        texts.map(ChatMessage::said).collect::<Vec<_>>().join("\n")
    };
    let mut found: Vec<_> = turns(all).collect();
    found.pop();
    let scored = found.into_iter().rev().filter_map(|turn| {
        let (question, answer) =
            (said(turn, MessageRole::User), said(turn, MessageRole::Assistant));
        let both = format!("{question} {answer}").to_lowercase();
        let score = query.split_whitespace().filter(|word| both.contains(word)).count();
        let start = |text: &str| text.chars().take(MAX_RECALLED_CHARS).collect::<String>();
        (score > 0)
            .then(|| (score, json!({"question": start(&question), "answer": start(&answer)})))
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    let best: Vec<_> = scored.into_iter().take(MAX_RECALLED).map(|(_, turn)| turn).collect();
    Ok(json!({"ok": true, "data": best}).to_string())
}

/// Each begins with a question.
fn turns(all: &[ChatMessage]) -> impl Iterator<Item = &[ChatMessage]> {
    all.chunk_by(|_, next| next.role != MessageRole::User)
}

/// Servers refuse a call without its result, which a cancelled turn may leave, and the reverse.
fn wire(turn: &[ChatMessage]) -> Vec<Value> {
    let is_paired = |message: &ChatMessage| {
        let id = &message.metadata.call_id;
        id.is_some() && turn.iter().any(|it| it.metadata.call_id == *id && it.kind != message.kind)
    };
    let mut messages: Vec<Value> = Vec::new();
    for message in turn {
        let facts = &message.metadata;
        match message.kind {
            MessageKind::Text if message.said().is_empty() => {}
            MessageKind::Text => {
                let role = if message.role == MessageRole::User { "user" } else { "assistant" };
                messages.push(json!({"role": role, "content": message.said()}));
            }
            _ if !is_paired(message) => {}
            MessageKind::ToolResult => messages.push(
                json!({"role": "tool", "tool_call_id": facts.call_id, "content": message.content}),
            ),
            MessageKind::ToolCall => {
                // Some servers parse the arguments of earlier calls, and fail on broken ones.
                let is_sound = serde_json::from_str::<Arguments>(&message.content).is_ok();
                let arguments = if is_sound { &message.content } else { "{}" };
                let function = json!({"name": facts.name, "arguments": arguments});
                let mut call =
                    json!({"id": facts.call_id, "type": "function", "function": function});
                if let Some(extra) = facts.others.get("extra_content") {
                    call["extra_content"] = extra.clone();
                }
                let asking = messages.pop_if(|last| last["role"] == "assistant");
                let mut asking = asking.unwrap_or(json!({"role": "assistant", "content": ""}));
                let earlier = asking["tool_calls"].as_array().into_iter().flatten().cloned();
                asking["tool_calls"] = earlier.chain([call]).collect();
                messages.push(asking);
            }
        }
    }
    // Some models' templates insist that the two sides take turns.
    let has_ended =
        turn.last().is_some_and(|it| it.kind == MessageKind::Text && it.metadata.error.is_some());
    if has_ended && messages.last().is_some_and(|last| last["role"] != "assistant") {
        messages.push(json!({"role": "assistant", "content": "(This question got no answer.)"}));
    }
    messages
}
