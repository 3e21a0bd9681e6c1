//! Adds a finished capture file to the project: stores it and analyses it.

use std::fs::File;
use std::path::Path;

use anyhow::Context;
use drawscope_capture::{CaptureReader, Frame};
pub use drawscope_store::{Change, FailedStage};
use drawscope_store::{NewCapture, Origin};
use serde::Serialize;

use crate::{Error, Progress, Result, Service, SnapshotId, Staging, Update};

#[derive(Clone, Debug, Serialize)]
pub struct Added {
    pub snapshot_id: SnapshotId,
    pub name: String,
    pub change: Change,
    pub draw_count: usize,
    /// Why the capture holds only part of the frame, if it does.
    pub partial: Option<String>,
    /// Why the device ran slower than it can while the frame was measured, if it did.
    pub throttled: Option<String>,
    /// The snapshot is stored even so, but the job must not be reported as a success.
    pub failed_stages: Vec<FailedStage>,
}

impl Service {
    /// A scratch folder to write capture files in, for [`add_staged`](Self::add_staged).
    pub fn staging(&self) -> Result<Staging> {
        Ok(self.store.folder().staging()?)
    }

    /// Moves a capture file out of a [`staging`](Self::staging) folder into the project. `frame`
    /// is the one that was written to it, which saves reading it back.
    pub fn add_staged(&self, file: &Path, frame: &Frame, progress: Progress) -> Result<Added> {
        self.add_staged_as(Origin::AsItIs, file, frame, progress)
    }

    pub(crate) fn add_staged_as(
        &self,
        origin: Origin,
        file: &Path,
        frame: &Frame,
        progress: Progress,
    ) -> Result<Added> {
        frame.validate().map_err(Error::Invalid)?;
        let capture = CaptureReader::open(file)?;
        // Windows flushes only a file that is open for writing; Unix, also a read-only one.
        let opened = File::options().read(true).write(cfg!(windows)).open(file);
        opened
            .and_then(|it| it.sync_all())
            .with_context(|| format!("cannot write {}", file.display()))?;

        progress(Update::Stage("Storing and analysing"));
        let new = NewCapture { file, content_hash: capture.content_hash(), frame };
        let analyze = |corrections: &_| self.run_analysis(frame, &capture, corrections);
        let (snapshot_id, change) = self.store.add(new, origin, analyze)?;
        Ok(Added {
            snapshot_id,
            name: frame.source.name.clone(),
            change,
            draw_count: frame.draws.len(),
            partial: frame.partial.clone(),
            throttled: frame.throttled.clone(),
            failed_stages: self.store.reader(snapshot_id)?.summary().failed_stages.clone(),
        })
    }

    /// Indexes the capture files that the database lacks: all of them if it was lost, one that a
    /// kill cut off from its rows, or one that a user put there.
    pub(crate) fn catch_up(&self, progress: Progress) {
        let caught_up = self.store.catch_up(|file, done, total| {
            let frame = self.unknown_frame(file).unwrap_or_else(|error| {
                progress(Update::Note(&format!("warning: not indexed: {error}")));
                None
            });
            let Some(frame) = frame else { return Ok(()) };
            progress(Update::Advance { stage: "Indexing capture files", done, total });
            match self.add_staged(file, &frame, &|_| {}) {
                Err(error) if file.exists() => Err(error),
                _ => Ok(()),
            }
        });
        // On a full disk, say, the project must still open so that something can be deleted.
        if let Err(error) = caught_up {
            progress(Update::Note(&format!(
                "warning: not all capture files are indexed: {error:#}"
            )));
        }
    }

    /// Absent if the project has this capture, or another process has just dealt with the file.
    fn unknown_frame(&self, file: &Path) -> Result<Option<Frame>> {
        let capture = match CaptureReader::open(file) {
            Err(_) if !file.exists() => return Ok(None),
            opened => opened?,
        };
        let is_known = self.store.by_hash(capture.content_hash())?.is_some();
        Ok(if is_known { None } else { Some(capture.frame()?) })
    }
}
