//! The `drawscope` command: arguments and printing. The work is `drawscope-service`'s.

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod allocator;
mod commands;
mod context;
mod examples;
mod hidden;
mod terminal;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};

use crate::context::Context;

/// Finds the draws that make a GPU frame slow, and measures what a fix would save.
#[derive(Parser)]
#[command(version, max_term_width = 100)]
struct Cli {
    /// The folder that holds the snapshots [default: $DRAWSCOPE_PROJECT_DIR, $PYSDP_PROJECT_DIR,
    /// or "drawscope" in your data folder]
    #[arg(long, global = true, value_name = "DIR", display_order = 900)]
    project_dir: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true, display_order = 901)]
    json: bool,
    #[command(subcommand)]
    command: commands::Command,
}

/// How a command ended. An error ends it as `Failed` too.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine = 0,
    /// `check` found a regression, or a budget exceeded.
    Regressed = 1,
    /// It could not do the whole job, or could not tell, and has said why.
    Failed = 2,
}

/// The whole command line, with its help.
fn command_line() -> clap::Command {
    examples::add_to(Cli::command())
}

fn main() -> ExitCode {
    if let Some(status) = hidden::run() {
        return status;
    }
    let cli = Cli::from_arg_matches(&command_line().get_matches()).unwrap_or_else(|it| it.exit());
    let context = Context::new(cli.project_dir, cli.json);
    let status = cli.command.run(&context).unwrap_or_else(|error| {
        context.error(&format!("{error:#}"));
        Status::Failed
    });
    context.end_progress();
    ExitCode::from(status as u8)
}
