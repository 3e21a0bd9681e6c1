//! The capture file: a ZIP with `manifest.json`, `frame.json` and `blobs/<hash>`.

mod reader;
mod writer;

use std::io;
use std::path::PathBuf;

pub use reader::CaptureReader;
use serde::{Deserialize, Serialize};
pub use writer::CaptureWriter;

/// Raised only by a change that an older release could not read correctly.
pub const FORMAT_VERSION: u32 = 1;
pub const FILE_EXTENSION: &str = "drawscope";
/// The most that any one entry may unpack to.
pub const MAX_ENTRY_BYTES: u64 = 1 << 30;

const FORMAT_NAME: &str = "drawscope-capture";
const MANIFEST_ENTRY: &str = "manifest.json";
const FRAME_ENTRY: &str = "frame.json";
const BLOB_FOLDER: &str = "blobs/";

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Manifest {
    format: String,
    version: u32,
    #[serde(default)]
    written_by: String,
    /// The hash of `frame.json`, which names every blob by hash in turn.
    #[serde(default)]
    content_hash: String,
}

#[derive(Debug, thiserror::Error)]
pub enum CaptureError {
    #[error("{}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is not a drawscope capture file", path.display())]
    NotACapture { path: PathBuf },
    #[error("{} is damaged: {cause}", path.display())]
    Damaged { path: PathBuf, cause: String },
    #[error(
        "{} has capture format {version}, and this drawscope reads up to {FORMAT_VERSION}: \
         install a newer drawscope",
        path.display()
    )]
    TooNew { path: PathBuf, version: u32 },
}
