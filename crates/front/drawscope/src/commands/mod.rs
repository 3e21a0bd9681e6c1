//! One module for each command, with its `Args` and its `run`.

mod analyze;
mod android;
mod ask;
mod assist;
mod check;
mod completions;
mod delete;
mod demo;
mod diff;
mod doctor;
mod export;
mod import;
mod label;
mod list;
mod mcp;
mod monitor;
mod query;
mod record;
mod report;
mod serve;
mod shader;
mod show;
mod top;
mod trace;
mod write_layer;

use anyhow::Result;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::Status;
use crate::context::Context;

/// In the order of `--help`, which shows the comment on each command's `Args`.
#[derive(clap::Subcommand)]
pub enum Command {
    Demo(demo::Args),
    Record(record::Args),
    Trace(trace::Args),
    WriteLayer(write_layer::Args),
    Import(import::Args),
    Export(export::Args),
    List(list::Args),
    Top(top::Args),
    Report(report::Args),
    Show(show::Args),
    Diff(diff::Args),
    Check(check::Args),
    Query(query::Args),
    Ask(ask::Args),
    Assist(assist::Args),
    Label(label::Args),
    Analyze(analyze::Args),
    Delete(delete::Args),
    Monitor(monitor::Args),
    Shader(shader::Args),
    Serve(serve::Args),
    Mcp(mcp::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, context: &Context) -> Result<Status> {
        match self {
            Self::Demo(args) => demo::run(args, context),
            Self::Record(args) => record::run(args, context),
            Self::Trace(args) => trace::run(args, context),
            Self::WriteLayer(args) => write_layer::run(args, context),
            Self::Import(args) => import::run(args, context),
            Self::Export(args) => export::run(args, context),
            Self::List(args) => list::run(args, context),
            Self::Top(args) => top::run(args, context),
            Self::Report(args) => report::run(args, context),
            Self::Show(args) => show::run(args, context),
            Self::Diff(args) => diff::run(args, context),
            Self::Check(args) => check::run(args, context),
            Self::Query(args) => query::run(args, context),
            Self::Ask(args) => ask::run(args, context),
            Self::Assist(args) => assist::run(args, context),
            Self::Label(args) => label::run(args, context),
            Self::Analyze(args) => analyze::run(args, context),
            Self::Delete(args) => delete::run(args, context),
            Self::Monitor(args) => monitor::run(args, context),
            Self::Shader(args) => shader::run(args, context),
            Self::Serve(args) => serve::run(args, context),
            Self::Mcp(args) => mcp::run(args, context),
            Self::Doctor(args) => doctor::run(args, context),
            Self::Completions(args) => completions::run(args, context),
        }
    }
}

/// Parses one of some names, for a type from a crate that knows nothing of clap.
fn one_of<T: Copy + Send + Sync + 'static>(
    choices: impl IntoIterator<Item = (&'static str, T)>,
) -> impl TypedValueParser<Value = T> {
    let (names, values): (Vec<_>, Vec<_>) = choices.into_iter().unzip();
    PossibleValuesParser::new(&names).try_map(move |given| {
        names.iter().position(|name| *name == given).map(|at| values[at]).ok_or("unknown")
    })
}
