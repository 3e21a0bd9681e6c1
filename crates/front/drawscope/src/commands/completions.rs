//! `drawscope completions`

use anyhow::Result;
use clap_complete::Shell;

use crate::Status;
use crate::context::Context;

/// Print the script that completes drawscope's commands and flags in a shell
#[derive(clap::Args)]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::command_line(), "drawscope", &mut script);
    context.write(&String::from_utf8(script)?)?;
    Ok(Status::Fine)
}
