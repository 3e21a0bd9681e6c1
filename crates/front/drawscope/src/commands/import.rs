//! `drawscope import`

use std::path::PathBuf;

use anyhow::Result;
use drawscope_service::add::Change;
use drawscope_service::import::{ArchiveSchema, Imported};

use crate::Status;
use crate::context::Context;
use crate::terminal::clean;

/// Import .sdp archives, pysdp folders, Snapdragon Profiler CSV and capture files
#[derive(clap::Args)]
pub struct Args {
    /// Files or folders; each one's kind is recognised by its content
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Import nothing: list an .sdp archive's entries, tables and columns, for a bug report
    #[arg(long)]
    schema: bool,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let service = context.service()?;
    if args.schema {
        let schemas = args.paths.iter().map(|path| service.archive_schema(path));
        let schemas = schemas.collect::<Result<Vec<_>, _>>()?;
        context.print(&schemas, |schemas| schemas.iter().map(describe_schema).collect())?;
        return Ok(Status::Fine);
    }
    let imported = service.import(&args.paths, &context.progress())?;
    context.print(&imported, |imported| imported.iter().map(describe).collect())?;
    Ok(context.status_after(imported.iter().flat_map(|it| &it.added.failed_stages)))
}

fn describe(imported: &Imported) -> String {
    let added = &imported.added;
    let change = match added.change {
        Change::Added => "Added",
        Change::Replaced => "Replaced",
        Change::Unchanged => "Already have",
    };
    let mut text = format!("{change} snapshot {}: {}", added.snapshot_id, clean(&added.name));
    if let Some(number) = imported.frame_number {
        text += &format!(", frame {number}");
    }
    let contents = [
        (added.draw_count, "draw", "draws"),
        (imported.counter_count, "counter", "counters"),
        (imported.series_count, "counter over time", "counters over time"),
    ];
    for (count, one, several) in contents.into_iter().filter(|(count, ..)| *count > 0) {
        text += &format!(", {count} {}", if count == 1 { one } else { several });
    }
    for note in added.partial.iter().chain(&imported.notes) {
        text += &format!("\n  {}", clean(note));
    }
    text + "\n"
}

fn describe_schema(schema: &ArchiveSchema) -> String {
    let entries = schema.entries.iter().map(|entry| {
        let header = entry.header.as_ref().map(|header| format!(": {header}"));
        format!("  entry {} ({} bytes){}", entry.name, entry.bytes, header.unwrap_or_default())
    });
    let tables = schema.tables.iter().map(|table| {
        format!("  table {} ({} rows): {}", table.name, table.rows, table.columns.join(", "))
    });
    let lines = std::iter::once(schema.path.clone()).chain(entries).chain(tables);
    lines.map(|line| clean(&line) + "\n").collect()
}
