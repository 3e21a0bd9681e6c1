//! What users make, which no capture file holds.

mod backup;
mod model_results;
mod preferences;
mod projects;
mod questions;

pub(crate) use backup::{Backup, save};
pub use model_results::{ModelResult, ResultKind};
pub(crate) use model_results::{apply_model_results, model_labels};
pub use preferences::Preferences;
pub(crate) use preferences::{SNAPSHOT_TABLES, apply_name, preferred_filing};
pub use projects::{Project, ProjectFields, Version, VersionFields};
pub use questions::{Dashboard, Question};
use rusqlite::{Connection, Params, Row};

use crate::ingest::NEW_UUID;
use crate::read::select;
use crate::{Result, Store, StoreError, database};

impl Store {
    /// As `write`, and keeps the copy beside the database up to date.
    pub(crate) fn write_user_data<T>(
        &self,
        change: impl FnOnce(&Connection) -> Result<T>,
    ) -> Result<T> {
        let mut is_saved = false;
        let written = self.write(|connection| {
            let result = change(connection)?;
            save(connection, &self.folder)?;
            is_saved = true;
            Ok(result)
        });
        if written.is_err() && is_saved {
            // The commit failed, and a rebuild must not make the change after all.
            let _ = self.write(|connection| backup::save_or_remove(connection, &self.folder));
        }
        written
    }

    pub(crate) fn save_backup(&self) -> Result<()> {
        self.write(|connection| save(connection, &self.folder))
    }

    /// If it fails, as in a read-only folder, the project is no worse off.
    pub(crate) fn replace_lost_backup(&self) {
        if !backup::is_saved(&self.folder) {
            let _ = self.save_backup();
        }
    }

    /// A connection of its own, which does not wait for this process's writers.
    pub(crate) fn to_read(&self) -> Result<Connection> {
        database::open_to_read(&self.folder)
    }
}

/// A row of `{KIND}s`, which has a text `id`.
trait Record: Sized {
    const KIND: &str;

    fn read(row: &Row) -> rusqlite::Result<Self>;

    fn all(connection: &Connection, clause: &str, values: impl Params) -> Result<Vec<Self>> {
        select(connection, &format!("SELECT * FROM {}s {clause}", Self::KIND), values, Self::read)
    }

    fn get(connection: &Connection, id: &str) -> Result<Self> {
        let missing = || StoreError::Missing(format!("no {} has the id \"{id}\"", Self::KIND));
        Self::all(connection, "WHERE id = ?1", [id])?.pop().ok_or_else(missing)
    }

    fn delete(connection: &Connection, id: &str) -> Result<()> {
        Self::get(connection, id)?;
        connection.execute(&format!("DELETE FROM {}s WHERE id = ?1", Self::KIND), [id])?;
        Ok(())
    }
}

fn new_id(connection: &Connection) -> Result<String> {
    Ok(connection.query_row(&format!("SELECT {NEW_UUID}"), [], |row| row.get(0))?)
}
