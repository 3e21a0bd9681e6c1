//! `drawscope diff`

use anyhow::Result;
use drawscope_service::compare::{DiffRequest, Reach};

use crate::Status;
use crate::context::Context;
use crate::terminal::comparison;

/// Compare two builds: what got slower or faster, and what changed to cause it
///
/// A side is one or more of these, with commas between: an id, a name (every snapshot that has it),
/// version:NAME, a capture file, or a folder of capture files.
#[derive(clap::Args)]
pub struct Args {
    /// The earlier build
    base: String,
    /// The later build
    new: String,
    /// The most draws to list [default: 15, and with --json or --all no limit]
    #[arg(short = 'n', long, value_name = "N")]
    count: Option<usize>,
    /// Also list the draws in which nothing changed
    #[arg(long)]
    all: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let request = DiffRequest {
        base: args.base,
        new: args.new,
        count: args.count.unwrap_or(if context.json || args.all { usize::MAX } else { 15 }),
        all: args.all,
        reach: Reach::ProjectAndFiles,
    };
    context.print(&context.service()?.diff(&request)?, comparison::describe)?;
    Ok(Status::Fine)
}
