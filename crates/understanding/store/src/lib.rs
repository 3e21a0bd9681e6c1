//! The project folder: capture files, and one SQLite database that indexes them.
//!
//! The capture files are the truth, and the index can be rebuilt from them and `user-data.json`.
//! Several processes may have one project open, and any may be killed at any moment: every change
//! is one transaction, and the files move in an order that the next start can finish.

mod add;
mod database;
mod error;
mod files;
mod find;
mod folder;
mod identity;
mod ingest;
mod naming;
mod query;
mod read;
mod reanalyze;
mod schema;
mod table;
mod user_data;

use std::path::Path;

pub use add::{Change, NewCapture};
pub use error::{Result, StoreError};
pub use find::Located;
pub use folder::{Folder, Staging};
pub use identity::Origin;
use parking_lot::Mutex;
pub use query::{QueryLimits, Rows};
pub use read::*;
pub use reanalyze::{Analyzed, Correction, Corrections};
use rusqlite::{Connection, TransactionBehavior};
pub use user_data::{
    Dashboard, ModelResult, Preferences, Project, ProjectFields, Question, ResultKind, Version,
    VersionFields,
};

pub type SnapshotId = i64;

pub struct Store {
    folder: Folder,
    connection: Mutex<Connection>,
    database_identity: Option<u64>,
}

impl Store {
    /// Opens a project folder, making it and its database if need be.
    pub fn open(root: &Path) -> Result<Self> {
        let folder = Folder::open(root)?;
        let connection = Mutex::new(database::open(&folder)?);
        let store = Self { database_identity: database::identity(&folder), folder, connection };
        store.replace_lost_backup();
        Ok(store)
    }

    pub fn folder(&self) -> &Folder {
        &self.folder
    }

    /// Does all of `change` or none of it, while no other process writes.
    fn write<T>(&self, change: impl FnOnce(&Connection) -> Result<T>) -> Result<T> {
        self.folder.require_writable()?;
        let mut connection = self.connection.lock();
        // SQLite would go on writing to a file that nobody can open again.
        if database::identity(&self.folder) != self.database_identity {
            return Err(StoreError::Removed(self.folder.database()));
        }
        let transaction = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        let result = change(&transaction)?;
        transaction.commit()?;
        Ok(result)
    }
}

/// RFC 3339, in UTC.
fn now() -> String {
    format!("{:.0}", jiff::Timestamp::now())
}
