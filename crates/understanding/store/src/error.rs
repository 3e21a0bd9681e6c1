//! What can go wrong with a project folder.

use std::io;
use std::path::{Path, PathBuf};

use rusqlite::{ErrorCode, ffi};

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
    #[error("{} holds no {}, and one cannot be made there: {cause}", path.display(), folder::DATABASE)]
    NoProject { path: PathBuf, cause: io::Error },
    #[error(
        "the project folder {} is read-only: copy it, or choose another with --project-dir",
        .0.display()
    )]
    ReadOnly(PathBuf),
    #[error("{} was removed or replaced while in use: start drawscope again", .0.display())]
    Removed(PathBuf),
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

    /// Whether making room may help.
    pub(crate) fn is_full_disk(&self) -> bool {
        match self {
            Self::Database(error) => is_full_disk(error) || is_failed_write(error),
            Self::Io { cause, .. } => is_out_of_room(cause),
            _ => false,
        }
    }
}

impl From<rusqlite::Error> for StoreError {
    fn from(error: rusqlite::Error) -> Self {
        Self::Database(error)
    }
}

pub(crate) fn is_out_of_room(cause: &io::Error) -> bool {
    matches!(cause.kind(), io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded)
}

/// SQLite does not tell a used-up quota from other reasons why a write fails.
fn is_failed_write(error: &rusqlite::Error) -> bool {
    let code = error.sqlite_error().map(|it| it.extended_code);
    matches!(code, Some(ffi::SQLITE_IOERR_WRITE | ffi::SQLITE_IOERR_FSYNC))
}

/// SQLite has a code of its own for the file that it shares memory through.
fn is_full_disk(error: &rusqlite::Error) -> bool {
    let code = error.sqlite_error().map(|it| it.extended_code);
    matches!(code, Some(ffi::SQLITE_FULL | ffi::SQLITE_IOERR_SHMSIZE))
}

fn explain(error: &rusqlite::Error) -> String {
    let name = folder::DATABASE;
    match error.sqlite_error_code() {
        Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase) => format!(
            "the project's {name} is damaged ({error}). Move it away and it is rebuilt from the \
             capture files and user-data.json"
        ),
        _ if is_full_disk(error) => {
            "the project's disk is full: free some space, or delete a snapshot".to_owned()
        }
        _ if is_failed_write(error) => format!(
            "the project's {name} cannot be written. If your disk quota is used up, free some \
             space, or delete a snapshot; if not, check the disk"
        ),
        Some(ErrorCode::DatabaseBusy) => {
            format!("another program has been writing to the project's {name} for too long")
        }
        Some(ErrorCode::ReadOnly) => "the project folder is read-only".to_owned(),
        _ => format!("the project's {name}: {error}"),
    }
}
