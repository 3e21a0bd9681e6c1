//! `drawscope export`

use std::env;
use std::path::PathBuf;

use anyhow::Result;
use drawscope_service::export::{ExportFormat, ExportRequest};

use super::one_of;
use crate::Status;
use crate::context::Context;
use crate::terminal::clean;

/// Write a snapshot for other tools, or as a capture file to pass on
#[derive(clap::Args)]
pub struct Args {
    /// An id, a name or a capture file [default: the newest]
    snapshot: Option<String>,
    /// csv, json and capture write one file; the others write into a folder
    #[arg(long, value_parser = one_of(ExportFormat::NAMES.iter().copied()))]
    format: ExportFormat,
    /// Where to write
    #[arg(short, long, value_name = "PATH")]
    output: PathBuf,
    /// pysdp's attribution rules, for --format pysdp [default: $PYSDP_RULES_PATH, or
    /// attribution_rules.json in the project folder]
    #[arg(long, value_name = "FILE")]
    rules: Option<PathBuf>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let Args { snapshot, format, output, rules } = args;
    let from_pysdp = env::var_os("PYSDP_RULES_PATH")
        .filter(|file| !file.is_empty() && format == ExportFormat::Pysdp);
    let request = ExportRequest { format, output, rules: rules.or(from_pysdp.map(PathBuf::from)) };
    let exported = context.service()?.export(snapshot.as_deref(), &request, &context.progress())?;
    context.print(&exported, |exported| {
        let mut text = match exported.file_count {
            1 => format!("Wrote {}", clean(&exported.path)),
            count => format!("Wrote {count} files in {}", clean(&exported.path)),
        };
        for note in &exported.notes {
            text += &format!("\n  {}", clean(note));
        }
        text
    })?;
    Ok(Status::Fine)
}
