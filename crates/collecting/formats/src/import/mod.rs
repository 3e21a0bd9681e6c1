//! Turns other tools' files into capture files.
//!
//! The same source always gives the same frame, so that the store can tell that it has it.

mod conversion;
mod counters;
mod draws;
mod exported;
mod exported_frame;
mod images;
mod listing;
mod pipelines;
mod profiler_csv;
mod pysdp;
mod recognize;
mod sdp;
mod series;
mod trace;

use std::path::Path;

pub use conversion::{Conversion, Converted};
use drawscope_capture::{Frame, SourceKind};
pub use sdp::{ArchiveSchema, EntrySchema, TableSchema, archive_schema};

use self::recognize::{Found, Kind};
use crate::error::{Error, Place, Result};
use crate::text::csv::CsvTable;
use crate::text::table::{Header, Table};

/// Adds to `out` a capture for each snapshot that `path` holds.
pub fn import(path: &Path, out: &mut Conversion) -> Result<()> {
    // The full path identifies an import, however the user spelled it.
    let path = path.canonicalize().in_file(path)?;
    match recognize::kind(&path)? {
        Kind::Capture => out.copy(&path),
        Kind::Archive(archive) => sdp::import(&archive, &mut Vec::new(), out),
        Kind::Analysis(folder) => pysdp::import(&folder, out),
        Kind::Trace => trace::import(&path, out),
        Kind::Json(text) => add_file(&path, SourceKind::Export, exported::json(&text, &path)?, out),
        Kind::Csv(text) => import_csv(&path, text, out),
        Kind::Collection(found) => import_collection(&path, found, out),
    }
}

fn import_collection(path: &Path, mut found: Found, out: &mut Conversion) -> Result<()> {
    let (before, mut empty) = (out.captures.len(), Vec::new());
    for archive in &found.archives {
        match sdp::import(archive, &mut found.analyses, out) {
            // Failed captures stay in a project, and must not keep the good ones out.
            Err(error @ Error::Empty { .. }) => empty.push(error),
            other => other?,
        }
    }
    found.analyses.iter().try_for_each(|folder| pysdp::import(folder, out))?;
    found.captures.iter().try_for_each(|file| out.copy(file))?;
    if out.captures.len() == before {
        let mut why =
            "it holds no .sdp archive, pysdp snapshot (dc.json) or capture file".to_owned();
        why.extend(found.notes.first().map(|note| format!(". {note}")));
        return Err(empty
            .into_iter()
            .next()
            .unwrap_or(Error::Empty { path: path.to_owned(), why }));
    }
    out.warnings.extend(empty.iter().map(Error::to_string).chain(found.notes));
    Ok(())
}

fn import_csv(path: &Path, text: String, out: &mut Conversion) -> Result<()> {
    let is_header =
        |it: &Header| exported::is_draw_table(it) || profiler_csv::Kind::of(it).is_some();
    let table = CsvTable::find(text, &path.display().to_string(), is_header).map_err(|first| {
        Error::in_file(
            path,
            format!(
                "this is no kind of file that drawscope imports. A profiler CSV has the columns \
                 ID and Name (snapshot), Category, Metric and Timestamp (realtime), or Group, \
                 Track and TimestampStart (trace); this file begins {first}"
            ),
        )
    })?;
    match profiler_csv::Kind::of(table.header())
        .filter(|_| !exported::is_draw_table(table.header()))
    {
        Some(kind) => add_file(path, SourceKind::ProfilerCsv, kind.read(&table)?, out),
        None => add_file(path, SourceKind::Export, exported::draws(&table)?, out),
    }
}

/// Adds the frame of a file that has no blobs.
fn add_file(path: &Path, kind: SourceKind, mut frame: Frame, out: &mut Conversion) -> Result<()> {
    if frame.source.name.is_empty() {
        frame.source.name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    }
    (frame.source.kind, frame.source.path) = (kind, Some(path.display().to_string()));
    let writer = out.begin()?;
    out.finish(writer, frame)
}
