//! Finds the snapshot that a user means, and opens it.

use std::path::Path;

use drawscope_capture::{CaptureReader, Frame};

use crate::{Error, Result, Service, SnapshotId};

pub struct Snapshot {
    /// Absent for a capture file that is not in the project.
    pub id: Option<SnapshotId>,
    pub frame: Frame,
    /// The frame's blobs, and the path of its file.
    pub capture: CaptureReader,
}

impl Service {
    /// Opens the snapshot with this id or name, or this capture file; with `None`, the newest.
    pub fn open_snapshot(&self, reference: Option<&str>) -> Result<Snapshot> {
        let (id, path) = match (self.store.resolve(reference)?, reference) {
            (Some((id, file)), _) => (Some(id), self.store.folder().capture(&file)),
            (None, Some(path)) if Path::new(path).is_file() => (None, path.into()),
            (None, Some(text)) => return Err(Error::NotFound(format!("no snapshot {text}"))),
            (None, None) => return Err(Error::NotFound("the project has no snapshots".into())),
        };
        let capture = CaptureReader::open(&path)?;
        Ok(Snapshot { id, frame: capture.frame()?, capture })
    }
}
