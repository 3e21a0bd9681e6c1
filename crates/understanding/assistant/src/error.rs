//! Why there is no answer.

use std::path::{Path, PathBuf};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ModelError {
    /// Every other request would end the same way: a wrong key or address, or a server that is down.
    #[error("{0}")]
    Endpoint(String),
    /// This answer is of no use, though the next may be.
    #[error("{0}")]
    Answer(String),
    #[error("cancelled")]
    Cancelled,
}

/// Of the user's chats, prompts and slash commands.
#[derive(Debug, thiserror::Error)]
pub enum FileError {
    #[error("{0}")]
    Missing(String),
    #[error("{0}")]
    Invalid(String),
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: std::io::Error },
}

impl FileError {
    pub(crate) fn io(path: &Path) -> impl FnOnce(std::io::Error) -> Self {
        move |cause| Self::Io { path: path.to_owned(), cause }
    }

    pub(crate) fn in_file(path: &Path, cause: impl std::fmt::Display) -> Self {
        Self::Invalid(format!("{}: {cause}", path.display()))
    }
}
