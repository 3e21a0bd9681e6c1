//! Tells what a file or folder is by its content.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use drawscope_capture::{CaptureError, CaptureReader, FILE_EXTENSION};

use super::listing::{Listing, capture_id, name_of};
use super::pysdp;
use crate::error::{Error, Place, Result};
use crate::text;

const SQLITE_MAGIC: &[u8] = b"SQLite format 3\0";
/// `project/analysis/<run>/snapshot_N`, and one more for a folder of projects.
const MAX_DEPTH: usize = 4;

pub(super) enum Kind {
    Capture,
    /// A ZIP file, or the folder that it was made from.
    Archive(PathBuf),
    /// One pysdp snapshot's folder.
    Analysis(PathBuf),
    Trace,
    Json(String),
    Csv(String),
    /// A pysdp project or run, or any folder with such things in it.
    Collection(Found),
}

#[derive(Default)]
pub(super) struct Found {
    pub archives: Vec<PathBuf>,
    pub analyses: Vec<PathBuf>,
    pub captures: Vec<PathBuf>,
    /// On what the search passed over.
    pub notes: Vec<String>,
}

pub(super) fn kind(path: &Path) -> Result<Kind> {
    if path.is_dir() {
        let mut found = Found::default();
        search(path, MAX_DEPTH, &mut found)?;
        return Ok(Kind::Collection(found));
    }
    if !path.is_file() {
        return Err(Error::in_file(path, "this is neither a plain file nor a folder"));
    }
    let (head, folder) = (head(path)?, path.parent().unwrap_or(path));
    if head.is_empty() {
        return Err(empty_file(path));
    }
    if head.starts_with(b"PK\x03\x04") || head.starts_with(b"PK\x05\x06") {
        return match CaptureReader::open(path) {
            Ok(_) => Ok(Kind::Capture),
            Err(CaptureError::NotACapture { .. }) => Ok(Kind::Archive(path.to_owned())),
            Err(error) => Err(error.into()),
        };
    }
    if head.starts_with(SQLITE_MAGIC) {
        if !name_of(path).eq_ignore_ascii_case("sdp.db") {
            return Err(Error::in_file(path, "a database is imported only as an archive's sdp.db"));
        }
        return Ok(Kind::Archive(folder.to_owned()));
    }
    if head.get(8..12) == Some(b"DUCK") {
        let cause = "this is pysdp's own database: import its project folder, which has the data";
        return Err(Error::in_file(path, cause));
    }
    if drawscope_perfetto::is_trace(path) {
        return Ok(Kind::Trace);
    }
    // Before reading on, as a file of another kind can be large.
    let start = text::decode(head);
    if start.matches('\0').count() > 8 {
        let cause = "this is no kind of file that drawscope imports: it is not ZIP, JSON or CSV, \
                     nor a Perfetto trace";
        return Err(Error::in_file(path, cause));
    }
    // Any file of a pysdp snapshot stands for its folder.
    if pysdp::is_per_draw_file(&name_of(path)) && pysdp::draw_list(&Listing::of(folder)?).is_some()
    {
        return Ok(Kind::Analysis(folder.to_owned()));
    }
    let text = text::read(path)?;
    Ok(if text.trim_start().starts_with('{') { Kind::Json(text) } else { Kind::Csv(text) })
}

pub(super) fn empty_file(path: &Path) -> Error {
    Error::Empty { path: path.to_owned(), why: "the file is empty".to_owned() }
}

fn head(path: &Path) -> Result<Vec<u8>> {
    let mut head = Vec::new();
    File::open(path).and_then(|file| file.take(1024).read_to_end(&mut head)).in_file(path)?;
    Ok(head)
}

fn search(folder: &Path, depth: usize, found: &mut Found) -> Result<()> {
    let listing = Listing::of(folder)?;
    if pysdp::draw_list(&listing).is_some() {
        found.analyses.push(folder.to_owned());
        return Ok(());
    }
    let mut folders: Vec<_> = listing.folders.iter().filter(|it| !it.0.starts_with('.')).collect();
    folders.sort_by_key(|(name, _)| capture_id(name));
    let snapshots = folders.iter().filter(|(name, _)| capture_id(name).is_some());
    let snapshots = snapshots.map(|(_, inner)| Ok((*inner, Listing::of(inner)?)));
    let snapshots = snapshots.collect::<Result<Vec<_>>>()?;
    let has_draw_files = snapshots.iter().any(|it| it.1.file("drawcallparameters.csv").is_some());
    if has_draw_files || has_archive_database(&listing)? {
        found.archives.push(folder.to_owned());
        let analysed = snapshots.iter().filter(|it| pysdp::draw_list(&it.1).is_some());
        found.analyses.extend(analysed.map(|it| it.0.clone()));
        return Ok(());
    }
    found.notes.extend(listing.note_on_links());
    // Hidden names are thumbnails, version control and files that are still being written.
    for (name, file) in listing.files.iter().filter(|(name, _)| !name.starts_with('.')) {
        match name.rsplit_once('.') {
            Some((_, "sdp")) => found.archives.push(file.clone()),
            Some((_, FILE_EXTENSION)) => found.captures.push(file.clone()),
            _ => {}
        }
    }
    for (name, inner) in folders.into_iter().filter(|_| depth > 0) {
        // SDPCLI leaves the folder that it zipped beside the archive.
        let zipped = listing.file(&format!("{name}.sdp"));
        if !zipped.is_some_and(|zip| zip.metadata().is_ok_and(|it| it.len() > 0)) {
            search(inner, depth - 1, found)?;
        }
    }
    Ok(())
}

/// pysdp's own database has the same name, and is no SQLite file.
fn has_archive_database(listing: &Listing) -> Result<bool> {
    let Some(database) = listing.file("sdp.db") else { return Ok(false) };
    Ok(listing.file("version.txt").is_some() || head(database)?.starts_with(SQLITE_MAGIC))
}
