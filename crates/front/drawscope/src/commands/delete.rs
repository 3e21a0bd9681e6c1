//! `drawscope delete`

use anyhow::Result;

use crate::Status;
use crate::context::Context;
use crate::terminal::snapshot;

/// Delete a snapshot, with the project's copy of its capture file
#[derive(clap::Args)]
pub struct Args {
    /// An id, a name that only one snapshot has, or a capture file that was imported
    snapshot: String,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let deleted = context.service()?.delete(&args.snapshot)?;
    context.print(&deleted, |deleted| format!("Deleted {}", snapshot::title(deleted)))?;
    Ok(Status::Fine)
}
