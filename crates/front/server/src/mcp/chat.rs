//! Offers some of the reading tools to chat, with the same arguments, checks and paging.

use std::sync::Arc;

use anyhow::Result;
use drawscope_service::Service;
use drawscope_service::assistant::{Arguments, Tool, ToolOutput, Tools};
use tokio::runtime::{Builder, Runtime};

use super::catalog::TOOLS;
use super::route::RouteTools;
use crate::state::{AppState, Options};

/// Few, since each is described in every request. None of them takes a path or gives a picture.
const OFFERED: &[&str] = &[
    "get_snapshots",
    "get_findings",
    "get_draw_calls",
    "get_draw",
    "get_cost_groups",
    "get_passes",
    "get_shader_source",
    "get_clock_correlation",
    "query_sql",
    "compare_snapshots",
];

/// Its calls block, so it is for a thread that may.
pub struct ChatTools {
    reading: RouteTools,
    runtime: Runtime,
}

impl ChatTools {
    /// For a process that serves nothing.
    pub fn new(service: Arc<Service>) -> Result<Self> {
        Self::of(&AppState::unbound(service, Options::default())?)
    }

    pub(crate) fn of(state: &AppState) -> Result<Self> {
        Ok(Self {
            reading: RouteTools::new(state),
            runtime: Builder::new_current_thread().build()?,
        })
    }
}

impl Tools for ChatTools {
    fn list(&self) -> Vec<Tool> {
        let offered =
            self.reading.tools().into_iter().filter(|tool| OFFERED.contains(&&*tool.name));
        let tool = |tool: rmcp::model::Tool| Tool {
            parameters: tool.schema_as_json_value(),
            description: tool.description.unwrap_or_default().into_owned(),
            name: tool.name.into_owned(),
        };
        offered.map(tool).collect()
    }

    fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, String> {
        let entry = TOOLS.iter().find(|entry| entry.name == name && OFFERED.contains(&name));
        let entry = entry.ok_or_else(|| format!("there is no tool {name}"))?;
        let blocks = self.runtime.block_on(self.reading.call(entry, arguments))?;
        let text = blocks.iter().filter_map(|block| Some(block.as_text()?.text.as_str())).collect();
        Ok(ToolOutput { text, chart: None })
    }
}
