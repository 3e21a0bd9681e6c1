//! `drawscope shader`

mod extract;
mod report;
mod run;

use std::path::PathBuf;

use anyhow::{Result, anyhow};
use drawscope_service::Update;
use drawscope_service::shader::{self, Extraction};

use crate::Status;
use crate::context::Context;
use crate::terminal::numbers::counted;
use crate::terminal::{clean, clean_lines};

/// Take one dispatch out of an app, and time or edit it by itself
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Extract(extract::Args),
    Run(run::Args),
    /// Print a module's shader as GLSL, to edit for `run --compare`
    Source {
        module: PathBuf,
    },
    /// Join the files MODULE.buffers.SET.BINDING into MODULE.buffers
    MergeBuffers {
        module: PathBuf,
    },
    /// Write each binding of a buffers file to MODULE.buffers.SET.BINDING
    SplitBuffers {
        module: PathBuf,
        /// The buffers file [default: MODULE.buffers]
        #[arg(short, long, value_name = "FILE")]
        buffers: Option<PathBuf>,
    },
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    match args.command {
        Command::Extract(args) => extract::run(args, context)?,
        Command::Run(args) => run::run(args, context)?,
        Command::Source { module } => {
            let glsl = Extraction::load(&module, None).and_then(|it| it.glsl());
            context.print(&glsl.map_err(|cause| anyhow!(cause))?, |glsl| clean_lines(glsl))?
        }
        Command::MergeBuffers { module } => {
            let merged = shader::merge_buffers(&module)?;
            let skipped = merged.skipped.iter();
            show_notes(
                skipped.map(|file| format!("{file} does not end in a set and a binding")),
                context,
            );
            context.print(&merged, |it| {
                format!(
                    "Merged {} into {}",
                    counted(it.bindings.len(), "binding", "bindings"),
                    clean(&it.file)
                )
            })?
        }
        Command::SplitBuffers { module, buffers } => {
            let files = shader::split_buffers(&module, buffers)?;
            context.print(&files, |files| {
                files.iter().map(|it| format!("Wrote {}\n", clean(it))).collect()
            })?
        }
    }
    Ok(Status::Fine)
}

fn show_notes(notes: impl IntoIterator<Item = impl std::fmt::Display>, context: &Context) {
    notes.into_iter().for_each(|note| context.progress()(Update::Note(&format!("note: {note}"))));
}
