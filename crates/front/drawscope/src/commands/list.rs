//! `drawscope list`

use anyhow::Result;
use drawscope_service::list::SnapshotSummary;

use crate::Status;
use crate::context::Context;
use crate::terminal::layout::Table;
use crate::terminal::{clean, numbers, snapshot};

/// List the project's snapshots
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, context: &Context) -> Result<Status> {
    let snapshots = context.service()?.list()?;
    context.print(&snapshots, |snapshots| describe(snapshots))?;
    Ok(Status::Fine)
}

fn describe(snapshots: &[SnapshotSummary]) -> String {
    if snapshots.is_empty() {
        return "No snapshots yet. Try `drawscope demo`, or `drawscope record -- APP`.".to_owned();
    }
    let headings =
        [">id", "name", ">frame", ">draws", ">GPU frame", "source", "captured", "GPU", ""];
    let mut table = Table::new(headings);
    for it in snapshots {
        let text = |text: &Option<String>| clean(text.as_deref().unwrap_or_default());
        let faults = [
            it.partial.as_ref().map(|_| "partial"),
            it.throttled.as_ref().map(|_| "throttled"),
            it.failed_stages.first().map(|_| "analysis failed"),
        ];
        table.row([
            it.snapshot_id.map(|id| id.to_string()).unwrap_or_default(),
            clean(&it.name),
            it.frame_number.map(|number| number.to_string()).unwrap_or_default(),
            numbers::count(it.draw_count as u64),
            snapshot::frame_cost(it).unwrap_or_else(|| "-".to_owned()),
            clean(&it.source),
            text(&it.captured_at),
            text(&it.gpu),
            faults.into_iter().flatten().collect::<Vec<_>>().join(", "),
        ]);
    }
    table.without_empty_columns().render(0)
}
