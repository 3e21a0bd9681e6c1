//! The user's choices for one snapshot, and which files in the project folder were imported.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension, params};

use super::{Record, Version};
use crate::ingest::Filing;
use crate::read::select;
use crate::{Result, SnapshotId, Store, StoreError};

/// The user's tables that have rows for each snapshot. They outlive the replacing of an import.
pub const SNAPSHOT_TABLES: &[&str] = &["label_corrections", "snapshot_preferences"];

/// What is absent stays as it is.
#[derive(Clone, Debug, Default)]
pub struct Preferences {
    pub name: Option<String>,
    /// Without a version, the snapshot goes to the project's `unversioned`.
    pub project_id: Option<String>,
    pub version_id: Option<String>,
    /// Degrees clockwise.
    pub rotation: Option<u16>,
}

impl Store {
    pub fn set_preferences(&self, snapshot_id: SnapshotId, new: &Preferences) -> Result<()> {
        self.write_user_data(|connection| {
            let filing = chosen_filing(connection, new)?;
            let (project_id, version_id) = filing.map(|it| (it.project_id, it.version_id)).unzip();
            let changed = connection.execute(
                "UPDATE snapshots SET name = coalesce(?2, name),
                     project_id = coalesce(?3, project_id), version_id = coalesce(?4, version_id)
                 WHERE snapshot_id = ?1",
                params![snapshot_id, new.name, project_id, version_id],
            )?;
            if changed == 0 {
                return Err(StoreError::Gone(snapshot_id));
            }
            connection.execute(
                "INSERT INTO snapshot_preferences VALUES (?1, ?2, ?3, coalesce(?4, 0))
                 ON CONFLICT DO UPDATE SET name = coalesce(?2, name),
                     version_id = coalesce(?3, version_id), rotation = coalesce(?4, rotation)",
                params![snapshot_id, new.name, version_id, new.rotation],
            )?;
            Ok(())
        })
    }

    /// For each path, the stamp that it had when it was imported.
    pub fn dropped_files(&self) -> Result<HashMap<String, String>> {
        let sql = "SELECT path, stamp FROM dropped_files";
        Ok(select(&self.to_read()?, sql, [], |row| row.try_into())?.into_iter().collect())
    }

    pub fn remember_dropped_file(&self, path: &str, stamp: &str) -> Result<()> {
        self.write_user_data(|connection| {
            connection.execute("REPLACE INTO dropped_files VALUES (?1, ?2)", [path, stamp])?;
            Ok(())
        })
    }
}

fn chosen_filing(connection: &Connection, new: &Preferences) -> Result<Option<Filing>> {
    let version = new.version_id.as_ref().map(|id| Version::get(connection, id)).transpose()?;
    match (version, &new.project_id) {
        (Some(version), Some(project_id)) if version.project_id != *project_id => {
            Err(StoreError::Query(
                "version_id names a version of another project than project_id".into(),
            ))
        }
        (Some(Version { id, project_id, .. }), _) => {
            Ok(Some(Filing { project_id, version_id: id }))
        }
        (None, Some(project_id)) => super::projects::unversioned(connection, project_id).map(Some),
        (None, None) => Ok(None),
    }
}

pub fn preferred_filing(connection: &Connection, id: SnapshotId) -> Result<Option<Filing>> {
    let sql = "SELECT v.project_id, v.id FROM snapshot_preferences AS p
               JOIN versions AS v ON v.id = p.version_id WHERE p.snapshot_id = ?1";
    let read =
        |row: &rusqlite::Row| Ok(Filing { project_id: row.get(0)?, version_id: row.get(1)? });
    Ok(connection.query_row(sql, [id], read).optional()?)
}

/// Gives a snapshot that was indexed afresh the name that the user chose.
pub fn apply_name(connection: &Connection, id: SnapshotId) -> Result<()> {
    connection.execute(
        "UPDATE snapshots SET name = p.name FROM snapshot_preferences AS p
         WHERE snapshots.snapshot_id = ?1 AND p.snapshot_id = ?1 AND p.name IS NOT NULL",
        [id],
    )?;
    Ok(())
}
