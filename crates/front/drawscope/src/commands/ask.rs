//! `drawscope ask`

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};
use drawscope_server::ChatTools;
use drawscope_service::assistant::{
    Chart, ChatEvent, ChatList, ChatMessage, ChatRequest, MessageKind, MessageRole, SavedChat,
    Usage,
};
use drawscope_service::record::catch_interrupts;
use drawscope_service::{Service, Update};
use serde::Serialize;
use serde_json::Value;

use crate::Status;
use crate::context::{Context, settings};
use crate::terminal::layout::{Table, bar};
use crate::terminal::{clean, clean_lines, numbers};

/// A scatter chart has more, which a terminal could only list.
const MAX_CHART_ROWS: usize = 50;

/// Ask the chat model about the snapshots; it needs chat_endpoint and chat_model
#[derive(clap::Args)]
pub struct Args {
    /// A question, or a slash command such as /bottlenecks
    #[arg(required_unless_present_any = ["list", "chat", "resume"])]
    question: Vec<String>,
    /// Pin a snapshot, by id or name; may be repeated, the baseline first [default: the newest]
    #[arg(short, long = "snapshot", value_name = "SNAPSHOT")]
    snapshots: Vec<String>,
    /// The api_id of the draw that the question is about
    #[arg(long, value_name = "DRAW")]
    draw: Option<u64>,
    /// Go on with this saved chat or, with no question, print it
    #[arg(long, value_name = "ID")]
    chat: Option<String>,
    /// The same for the latest chat
    #[arg(short = 'c', long = "continue", conflicts_with = "chat")]
    resume: bool,
    /// List the saved chats
    #[arg(long, conflicts_with_all = ["question", "snapshots", "draw", "chat", "resume"])]
    list: bool,
}

#[derive(Default, Serialize)]
struct Answered {
    session_id: Option<String>,
    answer: String,
    tool_calls: Vec<Called>,
    unsupported_figures: Vec<String>,
    turns_left_out: usize,
    usage: Usage,
    error: Option<String>,
}

#[derive(Serialize)]
struct Called {
    name: String,
    args: Value,
    result: Value,
    chart: Option<Box<Chart>>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let service = Arc::new(context.service()?);
    if args.list {
        let list = service.list_chats();
        list.problems.iter().for_each(|problem| context.error(problem));
        context.print(&list, describe_list)?;
        return Ok(Status::Fine);
    }
    let latest =
        || service.list_chats().sessions.into_iter().next().context("no chat is saved yet");
    let session_id = args.resume.then(latest).transpose()?.map(|chat| chat.id).or(args.chat);
    if let (Some(id), []) = (&session_id, args.question.as_slice()) {
        context.print(&service.saved_chat(id)?, describe_chat)?;
        return Ok(Status::Fine);
    }
    let pins = args.snapshots.iter().map(|name| service.snapshot_id(Some(name)));
    let request = ChatRequest {
        message: Some(args.question.join(" ")),
        session_id,
        snapshot_ids: Some(pins.collect::<Result<Vec<_>, _>>()?).filter(|ids| !ids.is_empty()),
        api_id: args.draw,
        ..ChatRequest::default()
    };
    ask(&service, &request, context)
}

fn ask(service: &Arc<Service>, request: &ChatRequest, context: &Context) -> Result<Status> {
    service.use_models(settings(HashMap::new())?);
    let (tools, cancel) = (ChatTools::new(service.clone())?, catch_interrupts()?);
    let (mut answered, mut printed) = (Answered::default(), Ok(()));
    context.progress()(Update::Stage("Asking"));
    service.chat(request, &tools, &cancel, &mut |event| {
        let (text, note) = answered.take_in(event);
        if !context.json && !text.is_empty() && printed.is_ok() {
            printed = context.write(&text);
        }
        note.inspect(|note| context.progress()(Update::Note(note)));
    })?;
    printed?;
    context.print(&answered, |_| String::new())?;
    let note = |text: String| context.progress()(Update::Note(&text));
    if !answered.unsupported_figures.is_empty() {
        note(unsupported(&answered.unsupported_figures));
    }
    if answered.turns_left_out > 0 {
        let turns = numbers::counted(answered.turns_left_out, "earlier turn", "earlier turns");
        note(format!("note: {turns} did not fit the model's context"));
    }
    note(format!(
        "chat {}: {}",
        answered.session_id.unwrap_or_default(),
        describe_usage(answered.usage)
    ));
    match answered.error {
        Some(error) => bail!(error),
        None => Ok(Status::Fine),
    }
}

impl Answered {
    /// Gives what to add to stdout, and what to say on stderr.
    fn take_in(&mut self, event: ChatEvent) -> (String, Option<String>) {
        let (mut text, mut note) = (String::new(), None);
        let ends_line = !matches!(event, ChatEvent::Token { .. });
        if ends_line && !self.answer.is_empty() && !self.answer.ends_with('\n') {
            self.answer.push('\n');
            text.push('\n');
        }
        match event {
            ChatEvent::Started { .. } => {}
            ChatEvent::Token { content } => {
                text += &clean_lines(&content);
                self.answer += &content;
            }
            ChatEvent::ToolCall { name, args, .. } => {
                note = Some(format!("> {} {}", clean(&name), clean(&args.to_string())));
                self.tool_calls.push(Called { name, args, result: Value::Null, chart: None });
            }
            ChatEvent::ToolResult { result, chart, error, .. } => {
                text.extend(chart.as_deref().map(describe_chart));
                note = error.map(|error| format!("  failed: {}", clean(&error)));
                if let Some(call) = self.tool_calls.last_mut() {
                    (call.result, call.chart) = (result, chart);
                }
            }
            ChatEvent::Error { message } => self.error = Some(message),
            ChatEvent::Done { session_id, usage, unsupported_figures, turns_left_out } => {
                (self.session_id, self.usage) = (session_id, usage);
                (self.unsupported_figures, self.turns_left_out) =
                    (unsupported_figures, turns_left_out);
            }
        }
        (text, note)
    }
}

pub fn describe_usage(usage: Usage) -> String {
    let Usage { requests, cached, prompt_tokens, completion_tokens, uncounted } = usage;
    let counted = |count: u64, one, several| numbers::counted(count as usize, one, several);
    let (read, written) = (numbers::count(prompt_tokens), numbers::count(completion_tokens));
    let parts = [
        (true, counted(requests, "request", "requests")),
        (cached > 0, format!("{} from the cache", counted(cached, "answer", "answers"))),
        (prompt_tokens + completion_tokens > 0, format!("{read} tokens in and {written} out")),
        (uncounted > 0, format!("no token count for {}", counted(uncounted, "answer", "answers"))),
    ];
    parts.into_iter().filter(|part| part.0).map(|part| part.1).collect::<Vec<_>>().join(", ")
}

fn unsupported(figures: &[String]) -> String {
    format!("warning: the model's own figures, which no tool gave: {}", figures.join("; "))
}

fn describe_chart(chart: &Chart) -> String {
    let value = |column: &str, value: Option<f64>| match value {
        None => "not measured".to_owned(),
        Some(ns) if column.ends_with("_ns") => numbers::duration(ns),
        Some(value) => numbers::amount(value),
    };
    let largest = chart.points.iter().filter_map(|it| it.y).fold(f64::MIN_POSITIVE, f64::max);
    let columns = [Some(&chart.label), chart.x.as_ref(), Some(&chart.y)].into_iter().flatten();
    let mut table = Table::new(columns.map(|name| clean(name)).chain([String::new()]));
    for point in chart.points.iter().take(MAX_CHART_ROWS) {
        let x = chart.x.as_ref().map(|column| value(column, point.x));
        let y = [value(&chart.y, point.y), bar(point.y.unwrap_or(0.0).max(0.0) / largest, false)];
        table.row([clean(&point.label)].into_iter().chain(x).chain(y));
    }
    let rest = chart.points.len().checked_sub(MAX_CHART_ROWS).filter(|rest| *rest > 0);
    let rest = rest.map(|rest| format!("  and {rest} more, which the web UI shows\n"));
    format!("{}\n{}{}\n", clean(&chart.title), table.render(2), rest.unwrap_or_default())
}

fn describe_list(list: &ChatList) -> String {
    let line = |it: &drawscope_service::assistant::ChatSummary| {
        format!("{}  {}\n", it.id, clean(&it.title))
    };
    list.sessions.iter().map(line).collect()
}

fn describe_chat(chat: &SavedChat) -> String {
    let part = |ChatMessage { role, kind, content, metadata, .. }: &ChatMessage| {
        let mut text = match (role, kind) {
            (MessageRole::User, _) => format!("? {}\n", clean_lines(content)),
            (_, MessageKind::Text) => format!("{}\n", clean_lines(content)),
            (_, MessageKind::ToolCall) => {
                format!(
                    "> {} {}\n",
                    clean(metadata.name.as_deref().unwrap_or_default()),
                    clean(content)
                )
            }
            (_, MessageKind::ToolResult) => {
                metadata.chart.as_deref().map(describe_chart).unwrap_or_default()
            }
        };
        text.extend(metadata.error.iter().map(|error| format!("error: {}\n", clean(error))));
        if !metadata.unsupported_figures.is_empty() {
            text += &(clean(&unsupported(&metadata.unsupported_figures)) + "\n");
        }
        text
    };
    chat.messages.iter().map(part).collect()
}
