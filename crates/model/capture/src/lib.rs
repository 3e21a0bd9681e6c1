//! One captured frame, whatever it came from, and the file that holds it.
//!
//! [`Frame`] is the root of the model. Bulk data (shader code, pixels, vertices) stays outside it,
//! in blobs that it names by hash. Everything here is stored in users' files, so a field may be
//! added, with a default, but never renamed or given another meaning.

mod blob;
#[cfg(feature = "file")]
mod file;
mod model;

pub use blob::{BlobId, BlobSource};
#[cfg(feature = "file")]
pub use file::*;
pub use model::*;
