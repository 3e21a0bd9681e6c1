//! `drawscope demo`

use std::env;
use std::time::Duration;

use anyhow::{Context as _, Result};
use clap::Parser;
use drawscope_service::record::{Options, RecordRequest, Trigger, catch_interrupts};

use super::{record, top};
use crate::Status;
use crate::context::Context;
use crate::hidden::DEMO_APP;

/// The scene never changes, and this leaves ten frames to survey after the one that loads it.
const FRAME: u64 = 12;

/// Record the built-in scene, which has planted problems, and show what is found
#[derive(clap::Args)]
pub struct Args {
    /// Only print the findings
    #[arg(long)]
    no_serve: bool,
    /// The most time to spend measuring; a real GPU needs far less
    #[arg(long, value_name = "SECONDS", default_value = "60", value_parser = record::seconds)]
    measure_for: Duration,
}

/// `top` with its own defaults.
#[derive(Parser)]
struct Top {
    #[command(flatten)]
    args: top::Args,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let program = env::current_exe().context("cannot find drawscope's own program file")?;
    let options = Options {
        trigger: Trigger::Frame(FRAME),
        measure_for: Some(args.measure_for),
        name: Some("demo".to_owned()),
        cancel: catch_interrupts()?,
        ..Options::default()
    };
    let command = vec![program.into(), DEMO_APP.into()];
    let request = RecordRequest { command, options, ..RecordRequest::default() };
    let recorded = context.service()?.record(&request, &context.progress())?;
    let snapshot = recorded.snapshots[0].added.snapshot_id.to_string();
    let status = top::run(Top::try_parse_from(["top", &snapshot])?.args, context)?;
    Ok(if status == Status::Fine { record::status(&recorded, context) } else { status })
}
