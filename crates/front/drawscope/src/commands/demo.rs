//! `drawscope demo`

use std::sync::atomic::Ordering;
use std::time::Duration;

use anyhow::Result;
use clap::Parser;
use drawscope_service::demo::{DEMO_MEASURE_FOR, demo_request};
use drawscope_service::record::catch_interrupts;

use super::{record, serve, top};
use crate::Status;
use crate::context::Context;

/// Record the built-in scene, which has planted problems, show what is found, and open the UI
#[derive(clap::Args)]
pub struct Args {
    /// Only print the findings: start no server and no browser
    #[arg(long)]
    no_serve: bool,
    /// The most time to spend measuring; a real GPU needs far less [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = record::seconds)]
    measure_for: Option<Duration>,
}

/// `top` with its own defaults.
#[derive(Parser)]
struct Top {
    #[command(flatten)]
    args: top::Args,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let stop = catch_interrupts()?;
    let measure_for = args.measure_for.unwrap_or(DEMO_MEASURE_FOR);
    let request = demo_request(serve::demo_program()?, measure_for, stop.clone());
    let recorded = context.service()?.record(&request, &context.progress())?;
    let snapshot = recorded.snapshots[0].added.snapshot_id;
    let status = top::run(Top::try_parse_from(["top", &snapshot.to_string()])?.args, context)?;
    let status = if status == Status::Fine { record::status(&recorded, context) } else { status };
    if !args.no_serve && !stop.load(Ordering::Relaxed) {
        serve::show_in_browser(snapshot, &stop, context)?;
    }
    Ok(status)
}
