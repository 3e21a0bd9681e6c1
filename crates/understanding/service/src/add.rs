//! Adds a finished capture file to the project: stores it and analyses it.

use std::fs;
use std::path::Path;

use anyhow::Context;
use drawscope_capture::{CaptureReader, Frame};
pub use drawscope_store::Change;
use serde::Serialize;

use crate::{Progress, Result, Service, SnapshotId, Staging, Update};

#[derive(Clone, Debug, Serialize)]
pub struct Added {
    pub snapshot_id: SnapshotId,
    pub name: String,
    pub change: Change,
    pub draw_count: usize,
    /// Why the capture holds only part of the frame, if it does.
    pub partial: Option<String>,
    /// The snapshot is stored even so, but the job must not be reported as a success.
    pub failed_stages: Vec<FailedStage>,
}

/// A stage of the analysis that gave no result.
#[derive(Clone, Debug, PartialEq, Serialize, serde::Deserialize)]
pub struct FailedStage {
    pub stage: String,
    pub error: String,
}

impl Service {
    /// A scratch folder to write capture files in, for [`add_staged`](Self::add_staged).
    pub fn staging(&self) -> Result<Staging> {
        Ok(self.store.folder().staging()?)
    }

    /// Adds a copy of a capture file that lies anywhere.
    pub fn add_capture(&self, file: &Path, progress: Progress) -> Result<Added> {
        let frame = CaptureReader::open(file)?.frame()?;
        let staging = self.staging()?;
        let copy = staging.path().join("copy");
        fs::copy(file, &copy).with_context(|| format!("cannot copy {}", file.display()))?;
        self.add_staged(&copy, &frame, progress)
    }

    /// Moves a capture file out of a [`staging`](Self::staging) folder into the project. `frame`
    /// is the one that was written to it, which saves reading it back.
    pub fn add_staged(&self, file: &Path, frame: &Frame, progress: Progress) -> Result<Added> {
        let hash = CaptureReader::open(file)?.content_hash().to_owned();
        progress(Update::Stage("Storing"));
        let (snapshot_id, change) = self.store.add(file, &hash, frame)?;
        Ok(Added {
            snapshot_id,
            name: frame.source.name.clone(),
            change,
            draw_count: frame.draws.len(),
            partial: frame.partial.clone(),
            failed_stages: Vec::new(),
        })
    }
}
