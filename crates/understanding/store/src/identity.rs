//! Which id a capture gets, and whose place it takes.

use std::path::Path;

use drawscope_capture::Source;
use rusqlite::{Connection, OptionalExtension, params};

use crate::ingest::Filing;
use crate::read::select;
use crate::{Folder, Result, SnapshotId, folder};

/// How a capture came to the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// It was just made from the file that its source names, and stands for that file from now on.
    Converted,
    /// It was recorded, or was a capture file already. A path in it may be another machine's.
    AsItIs,
}

/// The id that a rebuild restored for this capture, whose file it lacked or has yet to reach.
pub fn awaited_id(connection: &Connection, content_hash: &str) -> Result<Option<SnapshotId>> {
    let sql = "SELECT snapshot_id FROM snapshot_identities WHERE content_hash = ?1
               EXCEPT SELECT snapshot_id FROM snapshots";
    Ok(connection.query_row(sql, [content_hash], |row| row.get(0)).optional()?)
}

pub fn earlier_import(
    connection: &Connection,
    source: &Source,
) -> Result<Option<(SnapshotId, Filing)>> {
    let found = connection.query_row(
        "SELECT snapshot_id, project_id, version_id
         FROM snapshots JOIN snapshot_identities USING (snapshot_id)
         WHERE snapshot_dir = ?1 AND snap_index IS ?2 AND is_converted ORDER BY sequence DESC",
        params![source.path, source.frame_number.map(u64::cast_signed)],
        |row| Ok((row.get(0)?, Filing { project_id: row.get(1)?, version_id: row.get(2)? })),
    );
    Ok(found.optional()?)
}

/// The id in the file's name, if that was never given. Else one above all others, those of files
/// that a rebuild could not read or find included.
pub fn unused_id(connection: &Connection, folder: &Folder, file: &Path) -> Result<SnapshotId> {
    let sql = "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'snapshots'";
    let next: SnapshotId = connection.query_row(sql, [], |row| row.get(0))?;
    let sql = "SELECT snapshot_id FROM snapshot_identities WHERE snapshot_id >= ?1";
    let awaited: Vec<SnapshotId> = select(connection, sql, [next], |row| row.get(0))?;
    if let Some(named) = id_in_name(file).filter(|id| *id >= next && !awaited.contains(id)) {
        return Ok(named);
    }
    let names = folder.capture_names()?;
    let taken = names.iter().filter_map(|name| folder::id_in_capture_name(name)).chain(awaited);
    Ok(taken.map(|id| id.saturating_add(1)).fold(next, SnapshotId::max))
}

fn id_in_name(file: &Path) -> Option<SnapshotId> {
    folder::id_in_capture_name(file.file_name()?.to_str()?)
}

pub fn remember(
    connection: &Connection,
    id: SnapshotId,
    content_hash: &str,
    origin: Origin,
) -> Result<()> {
    let sql = "INSERT INTO snapshot_identities VALUES (?1, ?2, ?3)";
    connection.execute(sql, params![id, content_hash, origin == Origin::Converted])?;
    Ok(())
}

/// Whether it was not marked so before.
pub(crate) fn mark_converted(connection: &Connection, id: SnapshotId) -> Result<bool> {
    let sql = "UPDATE snapshot_identities SET is_converted = 1 \
               WHERE snapshot_id = ?1 AND NOT is_converted";
    Ok(connection.execute(sql, [id])? > 0)
}
