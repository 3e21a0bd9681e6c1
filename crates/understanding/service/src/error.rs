//! Why an operation failed, sorted by whose move it is.

use std::path::Path;

use drawscope_capture::CaptureError;
use drawscope_store::StoreError;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The request names something that is not there.
    #[error("{0}")]
    NotFound(String),
    /// The request, or a file that it names, is wrong.
    #[error("{0}")]
    Invalid(String),
    /// The request does not fit the present state of things, and may fit later.
    #[error("{0}")]
    Conflict(String),
    /// The request reaches for something that it may not have.
    #[error("{0}")]
    Forbidden(String),
    /// The request needs something that the user has not set up, or has switched off.
    #[error("{0}")]
    NotSetUp(String),
    /// Another server, which the request needs, does not answer.
    #[error("{0}")]
    Unavailable(String),
    /// The request was fine, and the job could not be done.
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

impl Error {
    pub(crate) fn outside_project(file: &Path) -> Self {
        Self::NotFound(format!(
            "{} is a capture file that the project does not hold",
            file.display()
        ))
    }
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        match error {
            StoreError::Taken(cause) => Self::Conflict(cause),
            StoreError::Gone(_) | StoreError::Missing(_) => Self::NotFound(error.to_string()),
            StoreError::Query(cause) => Self::Invalid(cause),
            _ => Self::Failed(error.into()),
        }
    }
}

impl From<CaptureError> for Error {
    fn from(error: CaptureError) -> Self {
        match error {
            CaptureError::Io { .. } => Self::Failed(error.into()),
            _ => Self::Invalid(error.to_string()),
        }
    }
}
