//! Adds a capture to the project, and deletes one.

use std::path::Path;

use drawscope_capture::{Frame, Source, SourceKind};
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;

use crate::ingest::{Entry, Filing};
use crate::table::Writer;
use crate::{Analyzed, Corrections, Folder, Result, SnapshotId, Store, StoreError};
use crate::{find, folder, ingest, reanalyze, schema, user_data};

pub struct NewCapture<'a> {
    /// On the project's disk, and already flushed to it. It is moved, not copied.
    pub file: &'a Path,
    pub content_hash: &'a str,
    /// The frame in the file. It must be valid.
    pub frame: &'a Frame,
}

/// What adding a capture did to the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    /// It took the place of an earlier import of the same source.
    Replaced,
    /// The same capture was there already.
    Unchanged,
}

impl Store {
    /// `analyze` runs inside the transaction, so that no snapshot is ever without its analysis.
    pub fn add(
        &self,
        capture: NewCapture,
        analyze: impl FnOnce(&Corrections) -> Analyzed,
    ) -> Result<(SnapshotId, Change)> {
        let NewCapture { file, content_hash, frame } = capture;
        let added = self.write(|connection| {
            if let Some(known) = find::by_hash(connection, content_hash)? {
                if !self.folder.capture(&known.file_name).exists() {
                    self.folder.take_in(file, &known.file_name)?;
                }
                return Ok((known.snapshot_id, Change::Unchanged));
            }
            let (snapshot_id, change, filing) = match earlier_import(connection, &frame.source)? {
                Some((id, filing)) => (id, Change::Replaced, Some(filing)),
                None => (unused_id(connection, &self.folder, file)?, Change::Added, None),
            };
            let writer = Writer { connection, snapshot_id };
            if change == Change::Replaced {
                remove(writer, user_data::SNAPSHOT_TABLES)?;
            }
            let earlier = filing.filter(|_| frame.source.project.is_none());
            let filing = match user_data::preferred_filing(connection, snapshot_id)?.or(earlier) {
                Some(filing) => filing,
                None => Filing::of(connection, &frame.source)?,
            };
            let file_name = &folder::capture_name(snapshot_id, content_hash);
            ingest::frame(writer, frame, &Entry { content_hash, file_name, filing })?;
            user_data::apply_name(connection, snapshot_id)?;
            user_data::apply_model_results(connection, snapshot_id)?;
            reanalyze::analyze_into(writer, frame, analyze)?;
            connection.execute("DELETE FROM discarded_files WHERE file_name = ?1", [file_name])?;
            // Last: a kill from here to the commit leaves a file that the next start indexes.
            self.folder.take_in(file, file_name)?;
            Ok((snapshot_id, change))
        })?;
        self.remove_discarded_files()?;
        Ok(added)
    }

    /// Removes a snapshot with its capture file and the user's corrections to it.
    pub fn delete(&self, snapshot_id: SnapshotId) -> Result<()> {
        let remove_rows = || {
            self.write(|connection| {
                remove(Writer { connection, snapshot_id }, &[])?;
                ingest::recount_archives(connection)
            })
        };
        // Deleting rows takes room in the log. The file goes first only as a last resort.
        let is_full = |removed: &Result<()>| removed.as_ref().is_err_and(StoreError::is_full_disk);
        let mut removed = remove_rows();
        if is_full(&removed) {
            self.folder.give_up_reserve();
            removed = remove_rows();
        }
        if is_full(&removed)
            && let Some(located) = self.by_id(snapshot_id)?
        {
            self.folder.remove_capture(&located.file_name);
            removed = remove_rows();
        }
        removed?;
        self.remove_discarded_files()?;
        // Only now, since deleting is what makes room on a full disk.
        self.save_backup()
    }
}

fn earlier_import(
    connection: &Connection,
    source: &Source,
) -> Result<Option<(SnapshotId, Filing)>> {
    if source.kind == SourceKind::Recorded {
        return Ok(None);
    }
    let found = connection.query_row(
        "SELECT snapshot_id, project_id, version_id FROM snapshots
         WHERE snapshot_dir = ?1 AND snap_index IS ?2",
        params![source.path, source.frame_number.map(u64::cast_signed)],
        |row| Ok((row.get(0)?, Filing { project_id: row.get(1)?, version_id: row.get(2)? })),
    );
    Ok(found.optional()?)
}

/// The id in the file's name, if that was never given or the user's rows wait for it. Else one
/// above all others, those of files that a rebuild could not read or find included.
fn unused_id(connection: &Connection, folder: &Folder, file: &Path) -> Result<SnapshotId> {
    let select = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'snapshots'";
    let next: SnapshotId = connection.query_row(select, [], |row| row.get(0))?;
    let awaited = user_data::awaited_ids(connection)?;
    if let Some(named) = id_in_name(file).filter(|id| *id >= next || awaited.contains(id)) {
        return Ok(named);
    }
    let names = folder.capture_names()?;
    let taken = names.iter().filter_map(|name| folder::id_in_capture_name(name)).chain(awaited);
    Ok(taken.map(|id| id.saturating_add(1)).fold(next, SnapshotId::max))
}

fn id_in_name(file: &Path) -> Option<SnapshotId> {
    folder::id_in_capture_name(file.file_name()?.to_str()?)
}

/// Deletes a snapshot's rows but those in `kept_tables`, and marks its file for removal.
fn remove(writer: Writer, kept_tables: &[&str]) -> Result<()> {
    let discard = "INSERT OR REPLACE INTO discarded_files
                   SELECT file_name FROM snapshots WHERE snapshot_id = ?1";
    if writer.connection.execute(discard, [writer.snapshot_id])? == 0 {
        return Err(StoreError::Gone(writer.snapshot_id));
    }
    let tables = schema::snapshot_tables(writer.connection)?;
    let mut doomed = tables.iter().filter(|table| !kept_tables.contains(&table.as_str()));
    doomed.try_for_each(|table| writer.clear(table))
}
