//! `cargo xtask demo`

use anyhow::Result;

use crate::{process, system};

/// Install what is missing, build drawscope, and run `drawscope demo`
#[derive(clap::Args)]
pub struct Args {
    /// Passed on to `drawscope demo`
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    system::install(&system::needed_to_run())?;
    let run = ["run", "--release", "--locked", "--package", "drawscope", "--", "demo"];
    process::run(process::cargo().args(run).args(args.arguments))
}
