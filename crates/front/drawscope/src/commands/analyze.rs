//! `drawscope analyze`

use anyhow::Result;
use drawscope_service::analyze::{DEFAULT_THRESHOLDS, Reanalyzed};

use crate::Status;
use crate::context::Context;
use crate::terminal::{numbers, snapshot};

/// Analyse a snapshot again, such as after editing thresholds.toml in the project folder
#[derive(clap::Args)]
pub struct Args {
    /// An id, a name or a capture file that was imported [default: the newest]
    snapshot: Option<String>,
    /// Analyse every snapshot
    #[arg(long, conflicts_with = "snapshot")]
    all: bool,
    /// Print the default thresholds, with their explanations, to copy from
    #[arg(long, conflicts_with_all = ["snapshot", "all", "json"])]
    print_thresholds: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    if args.print_thresholds {
        context.print(&DEFAULT_THRESHOLDS, |text| (*text).to_owned())?;
        return Ok(Status::Fine);
    }
    let service = context.service()?;
    let references = if args.all {
        service.list()?.iter().map(|it| it.snapshot_id.map(|id| id.to_string())).collect()
    } else {
        vec![args.snapshot]
    };
    // One snapshot whose file is damaged must not keep the rest from being analysed.
    let (mut done, mut status) = (Vec::new(), Status::Fine);
    for reference in references {
        match service.analyze(reference.as_deref(), &context.progress()) {
            Ok(reanalyzed) => done.push(reanalyzed),
            Err(error) if args.all => {
                context.error(&format!("snapshot {}: {error:#}", reference.unwrap_or_default()));
                status = Status::Failed;
            }
            Err(error) => return Err(error.into()),
        }
    }
    context.print(&done, |done| done.iter().map(describe).collect())?;
    Ok(status.max(context.status_after(done.iter().flat_map(|it| &it.snapshot.failed_stages))))
}

fn describe(done: &Reanalyzed) -> String {
    let findings = numbers::counted(done.finding_count, "finding", "findings");
    format!("Analysed {}: {findings}\n", snapshot::title(&done.snapshot))
}
