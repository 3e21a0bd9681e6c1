//! Looks a snapshot up.

use rusqlite::{Connection, Params};

use crate::{Result, SnapshotId, Store};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Located {
    pub snapshot_id: SnapshotId,
    /// For [`Folder::capture`](crate::Folder::capture).
    pub file_name: String,
}

impl Store {
    /// The one stored last.
    pub fn newest(&self) -> Result<Option<Located>> {
        let newest = "sequence = (SELECT max(sequence) FROM snapshots)";
        Ok(select(&self.connection.lock(), newest, [])?.pop())
    }

    pub fn by_id(&self, id: SnapshotId) -> Result<Option<Located>> {
        Ok(select(&self.connection.lock(), "snapshot_id = ?1", [id])?.pop())
    }

    /// The newest comes last.
    pub fn by_name(&self, name: &str) -> Result<Vec<Located>> {
        select(&self.connection.lock(), "name = ?1", [name])
    }

    pub fn by_hash(&self, content_hash: &str) -> Result<Option<Located>> {
        by_hash(&self.connection.lock(), content_hash)
    }
}

pub fn by_hash(connection: &Connection, content_hash: &str) -> Result<Option<Located>> {
    Ok(select(connection, "content_hash = ?1", [content_hash])?.pop())
}

fn select(connection: &Connection, condition: &str, values: impl Params) -> Result<Vec<Located>> {
    let sql =
        format!("SELECT snapshot_id, file_name FROM snapshots WHERE {condition} ORDER BY sequence");
    let mut statement = connection.prepare(&sql)?;
    let rows = statement.query_map(values, |row| {
        Ok(Located { snapshot_id: row.get(0)?, file_name: row.get(1)? })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
