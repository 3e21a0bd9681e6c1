//! One module for each command, with its `Args` and its `run`.

mod analyze;
mod delete;
mod doctor;
mod import;
mod label;
mod list;
mod query;
mod top;

use anyhow::Result;

use crate::Status;
use crate::context::Context;

/// In the order of `--help`, which shows the comment on each command's `Args`.
#[derive(clap::Subcommand)]
pub enum Command {
    Import(import::Args),
    List(list::Args),
    Top(top::Args),
    Query(query::Args),
    Label(label::Args),
    Analyze(analyze::Args),
    Delete(delete::Args),
    Doctor(doctor::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Import(args) => import::run(args, context),
            Self::List(args) => list::run(args, context),
            Self::Top(args) => top::run(args, context),
            Self::Query(args) => query::run(args, context),
            Self::Label(args) => label::run(args, context),
            Self::Analyze(args) => analyze::run(args, context),
            Self::Delete(args) => delete::run(args, context),
            Self::Doctor(args) => doctor::run(args, context),
        }
    }
}
