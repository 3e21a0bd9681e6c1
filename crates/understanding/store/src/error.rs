//! What can go wrong with a project folder.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::ErrorCode;

use crate::schema::SCHEMA_VERSION;
use crate::{SnapshotId, folder};

pub type Result<T, E = StoreError> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{}", explain(.0))]
    Database(rusqlite::Error),
    #[error(
        "{} has schema version {version}, and this drawscope knows up to {SCHEMA_VERSION}: \
         install a newer drawscope",
        path.display()
    )]
    TooNew { path: PathBuf, version: usize },
    #[error("snapshot {0} was deleted or replaced meanwhile")]
    Gone(SnapshotId),
    /// There is no project, version, question or dashboard with that id.
    #[error("{0}")]
    Missing(String),
    /// A name that must be unique is in use.
    #[error("{0}")]
    Taken(String),
    /// A user's SQL or change is wrong, is not allowed, or went past a limit.
    #[error("{0}")]
    Query(String),
}

impl StoreError {
    pub(crate) fn io(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error)
    }
}

fn explain(error: &rusqlite::Error) -> String {
    let name = folder::DATABASE;
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => format!(
            "the project's {name} is damaged ({error}). Move it away and it is rebuilt from the \
             capture files and user-data.json"
        ),
        Some(ErrorCode::DatabaseBusy) => {
            format!("another program has been writing to the project's {name} for too long")
        }
        Some(ErrorCode::ReadOnly) => "the project folder is read-only".to_owned(),
        _ => format!("the project's {name}: {error}"),
    }
}
