//! The two tools that only chat has. Those that read a project are MCP's, and come from the caller.

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::PathBuf;

use anyhow::Context;
use drawscope_assistant::chat::{ChartKind, SAVE_REPORT};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::{Arguments, Tool, ToolOutput, Tools, chart};
use crate::events::Event;
use crate::report::REPORTS_FOLDER;
use crate::{Error, Result, Service, SnapshotId};

const MAX_STEM_CHARS: usize = 48;

pub(super) struct OwnTools<'a> {
    pub service: &'a Service,
    pub model: &'a str,
    /// The one that the question is about.
    pub snapshot_id: Option<SnapshotId>,
}

#[derive(Deserialize)]
struct NewReport {
    title: String,
    content: String,
}

impl Tools for OwnTools<'_> {
    fn list(&self) -> Vec<Tool> {
        let tool = |name: &str, about: &str, parameters| Tool {
            name: name.to_owned(),
            description: about.to_owned(),
            parameters,
        };
        let report = json!({
            "type": "object",
            "properties": {"title": {"type": "string"}, "content": {"type": "string"}},
            "required": ["title", "content"],
        });
        vec![
            tool("make_chart", "Show the user a chart of a query's rows.", chart::spec_schema()),
            tool(
                SAVE_REPORT,
                "Save Markdown as a new report, when the user asks. Every figure in it must come \
                 from a tool's result.",
                report,
            ),
        ]
    }

    fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, String> {
        let called =
            if name == SAVE_REPORT { self.save_report(arguments) } else { self.chart(arguments) };
        called.map_err(|error| format!("{error:#}"))
    }
}

impl OwnTools<'_> {
    fn chart(&self, arguments: Arguments) -> Result<ToolOutput> {
        let chart = self.service.chart(parse(arguments)?)?;
        let data = match chart.kind {
            ChartKind::Scatter => json!({"points": chart.points.len()}),
            _ => chart
                .points
                .iter()
                .map(|point| json!({"label": point.label, &chart.y: point.y}))
                .collect(),
        };
        let text = json!({"ok": true, "is_shown": true, "data": data}).to_string();
        Ok(ToolOutput { text, chart: Some(chart.into()) })
    }

    fn save_report(&self, arguments: Arguments) -> Result<ToolOutput> {
        let NewReport { title, content } = parse(arguments)?;
        let (service, model) = (self.service, self.model);
        let title = title.split_whitespace().collect::<Vec<_>>().join(" ");
        let (path, mut file) = self.new_file(&title)?;
        let text = format!(
            "# {title}\n\n> Written by a language model ({model}) in a chat.\n\n{content}\n"
        );
        file.write_all(text.as_bytes())
            .with_context(|| format!("cannot write {}", path.display()))?;
        let report = path.display().to_string();
        let filename = path.file_name().unwrap_or_default().to_string_lossy();
        let text = json!({"ok": true, "path": report, "filename": filename}).to_string();
        if let Some(entry) = self.snapshot_id.and_then(|id| service.snapshot_entry(id).ok()) {
            let (snapshot_id, snapshot_dir) = (entry.id(), entry.snapshot_dir);
            service.events.send(&Event::ReportDone { snapshot_id, snapshot_dir, report });
        }
        Ok(ToolOutput { text, chart: None })
    }

    /// Only the title's letters and digits reach the name, and no file is ever replaced.
    fn new_file(&self, title: &str) -> Result<(PathBuf, File)> {
        let words = title.split(|it: char| !it.is_alphanumeric()).filter(|it| !it.is_empty());
        let stem = ["chat"].into_iter().chain(words).collect::<Vec<_>>().join("-").to_lowercase();
        let stem: String = stem.chars().take(MAX_STEM_CHARS).collect();
        let folder = self.service.project_dir().join(REPORTS_FOLDER);
        fs::create_dir_all(&folder).with_context(|| format!("cannot make {}", folder.display()))?;
        self.service.confine("the folder", REPORTS_FOLDER)?;
        let mut number = 1;
        loop {
            let suffix = if number == 1 { String::new() } else { format!("-{number}") };
            let path = folder.join(format!("{stem}{suffix}.md"));
            match File::create_new(&path) {
                Err(cause) if cause.kind() == ErrorKind::AlreadyExists => number += 1,
                file => {
                    let file = file.with_context(|| format!("cannot write {}", path.display()))?;
                    return Ok((path, file));
                }
            }
        }
    }
}

fn parse<T: DeserializeOwned>(arguments: Arguments) -> Result<T> {
    serde_json::from_value(Value::Object(arguments)).map_err(|it| Error::Invalid(it.to_string()))
}
