//! Adds a capture to the project, and deletes one.

use std::path::Path;

use drawscope_capture::Frame;
use rusqlite::Connection;
use serde::Serialize;

use crate::ingest::{Entry, Filing};
use crate::table::Writer;
use crate::{Analyzed, Corrections, Origin, Result, SnapshotId, Store, StoreError};
use crate::{find, folder, identity, ingest, reanalyze, schema, user_data};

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

/// Where a capture that the project lacks goes.
enum Slot {
    Awaited(SnapshotId),
    Replacing(SnapshotId, Filing),
    Unused(SnapshotId),
}

impl Store {
    /// `analyze` runs inside the transaction, so that no snapshot is ever without its analysis.
    pub fn add(
        &self,
        capture: NewCapture,
        origin: Origin,
        analyze: impl Fn(&Corrections) -> Analyzed,
    ) -> Result<(SnapshotId, Change)> {
        let mut is_backup_stale = false;
        let added = loop {
            let attempt = self.write(|connection| {
                if let Some(known) = find::by_hash(connection, capture.content_hash)? {
                    if !self.folder.capture(&known.file_name).exists() {
                        self.folder.take_in(capture.file, &known.file_name)?;
                    }
                    // After a killed import, its file was indexed as one that nothing may replace.
                    is_backup_stale = origin == Origin::Converted
                        && identity::mark_converted(connection, known.snapshot_id)?;
                    return Ok(Some((known.snapshot_id, Change::Unchanged)));
                }
                let slot = self.slot_for(connection, &capture, origin)?;
                is_backup_stale = matches!(slot, Slot::Unused(_));
                // A replacement's file must not outlive a kill, or it would pass for a capture of
                // its own. So it counts as discarded, by a commit, until its rows are in.
                if let Slot::Replacing(id, _) = slot {
                    let name = folder::capture_name(id, capture.content_hash);
                    let discard = "INSERT OR IGNORE INTO discarded_files VALUES (?1)";
                    if connection.execute(discard, [name])? > 0 {
                        return Ok(None);
                    }
                }
                self.fill(connection, slot, &capture, origin, &analyze).map(Some)
            })?;
            if let Some(added) = attempt {
                break added;
            }
        };
        self.remove_discarded_files()?;
        if is_backup_stale {
            // The snapshot is stored even if this fails, and its file's name holds its id.
            let _ = self.save_backup();
        }
        Ok(added)
    }

    fn slot_for(&self, connection: &Connection, new: &NewCapture, origin: Origin) -> Result<Slot> {
        if let Some(id) = identity::awaited_id(connection, new.content_hash)? {
            return Ok(Slot::Awaited(id));
        }
        if origin == Origin::Converted
            && let Some((id, filing)) = identity::earlier_import(connection, &new.frame.source)?
        {
            return Ok(Slot::Replacing(id, filing));
        }
        identity::unused_id(connection, &self.folder, new.file).map(Slot::Unused)
    }

    fn fill(
        &self,
        connection: &Connection,
        slot: Slot,
        &NewCapture { file, content_hash, frame }: &NewCapture,
        origin: Origin,
        analyze: impl FnOnce(&Corrections) -> Analyzed,
    ) -> Result<(SnapshotId, Change)> {
        let (snapshot_id, change, filing) = match slot {
            Slot::Awaited(id) => (id, Change::Added, None),
            Slot::Unused(id) => {
                identity::remember(connection, id, content_hash, origin)?;
                (id, Change::Added, None)
            }
            Slot::Replacing(id, filing) => {
                remove(Writer { connection, snapshot_id: id }, user_data::SNAPSHOT_TABLES)?;
                identity::remember(connection, id, content_hash, origin)?;
                (id, Change::Replaced, Some(filing))
            }
        };
        let writer = Writer { connection, snapshot_id };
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
        // Last: a kill from here to the commit leaves a file that the next start deals with.
        self.folder.take_in(file, file_name)?;
        Ok((snapshot_id, change))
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
        self.remove_discarded_files()
    }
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
