//! The project folder: capture files, and one SQLite database that indexes them.

mod error;
mod folder;

use std::path::Path;

use drawscope_capture::Frame;
pub use error::{Result, StoreError};
pub use folder::{Folder, Staging};
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;

pub type SnapshotId = i64;

pub struct Store {
    folder: Folder,
    connection: Mutex<Connection>,
}

/// What adding a capture did to the project.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Change {
    Added,
    /// It took the place of an earlier import of the same source.
    Replaced,
    /// The same capture was there already.
    Unchanged,
}

impl Store {
    pub fn open(root: &Path) -> Result<Self> {
        let folder = Folder::create(root)?;
        let connection = Connection::open(folder.database())?;
        connection.execute_batch(
            "CREATE TABLE IF NOT EXISTS snapshots (snapshot_id INTEGER PRIMARY KEY AUTOINCREMENT,
                 name TEXT NOT NULL, content_hash TEXT NOT NULL UNIQUE)",
        )?;
        Ok(Self { folder, connection: Mutex::new(connection) })
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Moves `file`, which holds `frame`, into the project.
    pub fn add(&self, file: &Path, hash: &str, frame: &Frame) -> Result<(SnapshotId, Change)> {
        if let Some((id, _)) = self.find("content_hash = ?1", hash)? {
            return Ok((id, Change::Unchanged));
        }
        let connection = self.connection.lock();
        std::fs::rename(file, self.folder.capture(hash)).map_err(StoreError::io(file))?;
        let insert = "INSERT INTO snapshots (name, content_hash) VALUES (?1, ?2)";
        connection.execute(insert, params![frame.source.name, hash])?;
        Ok((connection.last_insert_rowid(), Change::Added))
    }

    /// The id and file name of the snapshot with this id or name, or of the newest.
    pub fn resolve(&self, id_or_name: Option<&str>) -> Result<Option<(SnapshotId, String)>> {
        self.find("?1 = '' OR snapshot_id = ?1 OR name = ?1", id_or_name.unwrap_or(""))
    }

    fn find(&self, condition: &str, value: &str) -> Result<Option<(SnapshotId, String)>> {
        let sql = format!(
            "SELECT snapshot_id, content_hash FROM snapshots WHERE {condition} ORDER BY 1 DESC"
        );
        let connection = self.connection.lock();
        Ok(connection.query_row(&sql, [value], |row| row.try_into()).optional()?)
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct SnapshotSummary {
    pub snapshot_id: SnapshotId,
    pub name: String,
}

impl Store {
    pub fn snapshots(&self) -> Result<Vec<SnapshotSummary>> {
        let connection = self.connection.lock();
        let mut select =
            connection.prepare("SELECT snapshot_id, name FROM snapshots ORDER BY 1")?;
        let rows = select.query_map([], |row| {
            Ok(SnapshotSummary { snapshot_id: row.get(0)?, name: row.get(1)? })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
    }
}
