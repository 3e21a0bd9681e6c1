//! The one error of this crate: where, and what is wrong there.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use drawscope_capture::CaptureError;

pub(crate) type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// `place` is a file and, as far as they are known, the entry, row and column in it.
    #[error("{place}: {cause}")]
    At { place: String, cause: String },
    /// A source that is not damaged, but has nothing to import.
    #[error("{}: {why}", path.display())]
    Empty { path: PathBuf, why: String },
    /// The capture that is being exported cannot be read.
    #[error(transparent)]
    Blob(std::io::Error),
    #[error(transparent)]
    Capture(#[from] CaptureError),
}

impl Error {
    pub(crate) fn at(place: impl Display, cause: impl Display) -> Self {
        Self::At { place: place.to_string(), cause: cause.to_string() }
    }

    pub(crate) fn in_file(path: &Path, cause: impl Display) -> Self {
        Self::at(path.display(), cause)
    }
}

pub(crate) trait Place<T> {
    fn at(self, place: impl Display) -> Result<T>;
    fn in_file(self, path: &Path) -> Result<T>;
}

impl<T, E: Display> Place<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|cause| Error::at(place, cause))
    }

    fn in_file(self, path: &Path) -> Result<T> {
        self.at(path.display())
    }
}

/// A user's text in a message: quoted, escaped and of bounded length.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("{:?}…", &text[..end]),
        None => format!("{text:?}"),
    }
}

/// "1 draw", "3 draws".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
