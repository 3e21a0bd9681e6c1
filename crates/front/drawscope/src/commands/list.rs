//! `drawscope list`

use anyhow::Result;

use crate::Status;
use crate::context::Context;
use crate::terminal::clean;

/// List the project's snapshots
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args, context: &Context) -> Result<Status> {
    let snapshots = context.service()?.list()?;
    context.print(&snapshots, |snapshots| {
        snapshots.iter().map(|it| format!("{} {}\n", it.snapshot_id, clean(&it.name))).collect()
    })?;
    Ok(Status::Fine)
}
