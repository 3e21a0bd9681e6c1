//! Runs the analysis, with the project's thresholds and the user's corrections.

use std::{fs, io};

use drawscope_analysis::{Analysis, Inputs, Thresholds};
use drawscope_capture::{CaptureReader, Frame};
use drawscope_store::{Analyzed, Correction, Corrections, FailedStage, SnapshotSummary};
use serde::Serialize;

use crate::snapshot::Snapshot;
use crate::{Error, Progress, Result, Service, Update};

/// In the project folder. It overrides those of the default thresholds that it names.
pub const THRESHOLDS_FILE: &str = "thresholds.toml";
pub const DEFAULT_THRESHOLDS: &str = Thresholds::DEFAULT_TOML;

#[derive(Clone, Debug, Serialize)]
pub struct Reanalyzed {
    #[serde(flatten)]
    pub snapshot: SnapshotSummary,
    pub finding_count: usize,
}

impl Service {
    /// Replaces a snapshot's stored labels, statistics and findings.
    pub fn analyze(&self, reference: Option<&str>, progress: Progress) -> Result<Reanalyzed> {
        // Unlike a new capture, this one has results that are worth more than the defaults'.
        self.thresholds()?;
        let snapshot = self.open_snapshot(reference)?;
        progress(Update::Stage(&format!("Analysing {}", snapshot.frame.source.name)));
        self.store_analysis(&snapshot, None)?;
        let reader = self.reader_of(&snapshot)?;
        Ok(Reanalyzed {
            snapshot: reader.summary().clone(),
            finding_count: reader.findings()?.len(),
        })
    }

    /// The whole analysis, made afresh and not stored. Check its `failures`.
    pub fn analysis_of(&self, snapshot: &Snapshot) -> Result<Analysis> {
        let corrections =
            &snapshot.id.map(|id| self.store.corrections(id)).transpose()?.unwrap_or_default();
        let inputs =
            Inputs { blobs: &snapshot.capture, thresholds: &self.thresholds()?, corrections };
        Ok(drawscope_analysis::analyze(&snapshot.frame, inputs))
    }

    pub(crate) fn store_analysis(
        &self,
        snapshot: &Snapshot,
        correction: Option<Correction>,
    ) -> Result<()> {
        let Snapshot { frame, capture, .. } = snapshot;
        let id = snapshot.id.ok_or_else(|| Error::outside_project(capture.path()))?;
        let analyze = |corrections: &Corrections| self.run_analysis(frame, capture, corrections);
        Ok(self.store.reanalyze(id, (capture.content_hash(), frame), correction, analyze)?)
    }

    /// Cannot fail, since a mistake in the thresholds file must not cost anyone a capture.
    pub(crate) fn run_analysis(
        &self,
        frame: &Frame,
        blobs: &CaptureReader,
        corrections: &Corrections,
    ) -> Analyzed {
        let mut failed_stages = Vec::new();
        let thresholds = &self.thresholds().unwrap_or_else(|error| {
            let error = format!("{error}; the default thresholds were used");
            failed_stages.push(FailedStage { stage: "thresholds".to_owned(), error });
            Thresholds::default()
        });
        let analysis =
            drawscope_analysis::analyze(frame, Inputs { blobs, thresholds, corrections });
        failed_stages.extend(analysis.failures.iter().map(|failure| FailedStage {
            stage: failure.stage.to_string(),
            error: failure.cause.clone(),
        }));
        Analyzed { analysis, failed_stages }
    }

    pub(crate) fn thresholds(&self) -> Result<Thresholds> {
        let path = self.project_dir().join(THRESHOLDS_FILE);
        let parsed = match fs::read_to_string(&path) {
            Ok(text) => Thresholds::parse(&text).map_err(|error| error.to_string()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Thresholds::default()),
            Err(error) => Err(error.to_string()),
        };
        parsed.map_err(|cause| Error::Invalid(format!("{}: {cause}", path.display())))
    }
}
