//! `drawscope mcp`

use std::ffi::OsString;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use drawscope_server::Options;
use drawscope_service::record::catch_interrupts;

use crate::Status;
use crate::context::Context;

/// Offer the project to an AI agent, by MCP on standard input and output
#[derive(clap::Args)]
pub struct Args {
    /// Add the tools that launch the demo or APP, capture it and try shaders
    #[arg(long)]
    allow_launch: bool,
    /// The most time to spend measuring a capture, unless the agent says [default: up to 30]
    #[arg(long, value_name = "SECONDS", value_parser = super::record::seconds)]
    measure_for: Option<Duration>,
    /// Capture through this SDPCLI server instead of drawscope's own layers
    #[arg(long, value_name = "URL", requires = "allow_launch")]
    sdpcli: Option<String>,
    /// The one command, beside the demo, that the agent may launch
    #[arg(last = true, value_name = "APP ARGS", requires = "allow_launch")]
    program: Vec<OsString>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let options = Options {
        program: args.program,
        demo_program: super::serve::demo_program()?,
        sdpcli: args.sdpcli,
        measure_for: args.measure_for,
        mcp_may_launch: args.allow_launch,
        ..Options::default()
    };
    let (service, stop) = (Arc::new(context.service()?), catch_interrupts()?);
    context.end_progress();
    drawscope_server::serve_stdio(service, options, &stop)?;
    Ok(Status::Fine)
}
