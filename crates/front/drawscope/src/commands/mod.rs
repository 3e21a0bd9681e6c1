//! One module for each command, with its `Args` and its `run`.

mod import;
mod list;

use anyhow::Result;

use crate::Status;
use crate::context::Context;

/// In the order of `--help`, which shows the comment on each command's `Args`.
#[derive(clap::Subcommand)]
pub enum Command {
    Import(import::Args),
    List(list::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Import(args) => import::run(args, context),
            Self::List(args) => list::run(args, context),
        }
    }
}
