//! Why an operation failed, sorted by whose move it is.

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
    /// The request was fine, and the job could not be done.
    #[error(transparent)]
    Failed(#[from] anyhow::Error),
}

impl From<StoreError> for Error {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.into())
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
