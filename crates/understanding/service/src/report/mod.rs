//! Writes a snapshot's report.

pub(crate) mod pictures;

use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

use anyhow::{Context, anyhow};
pub use drawscope_analysis::Language;
use drawscope_analysis::Report;
use drawscope_store::FailedStage;
use serde::{Deserialize, Serialize};

use crate::assistant::Cancel;
use crate::snapshot::Snapshot;
use crate::{Error, Progress, Result, Service, SnapshotId, Update};

/// In the project folder.
pub const REPORTS_FOLDER: &str = "reports";

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ReportRequest {
    pub language: Language,
    /// A `.html` or `.md` file, or a folder for both; by default the project's `reports`.
    pub output: Option<PathBuf>,
    /// Leaves out the section that a language model writes, and asks none.
    pub without_narrative: bool,
    /// Ends the wait for that model. An earlier report then stays as it is.
    #[serde(skip)]
    pub cancel: Cancel,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reported {
    /// Absent for a capture file that is not in the project.
    pub snapshot_id: Option<SnapshotId>,
    pub language: Language,
    pub html: Option<PathBuf>,
    pub markdown: Option<PathBuf>,
    pub finding_count: usize,
    /// The report is written even so, and names them, but the job is no success.
    pub failed_stages: Vec<FailedStage>,
    /// Why a model that is set up gave no narrative. The report is whole without one.
    pub narrative_error: Option<String>,
}

impl Service {
    /// Analyses the snapshot afresh, with today's thresholds and corrections.
    pub fn report(
        &self,
        reference: Option<&str>,
        request: &ReportRequest,
        progress: Progress,
    ) -> Result<Reported> {
        let snapshot = self.open_snapshot(reference)?;
        let language = request.language;
        let default_folder = self.project_dir().join(REPORTS_FOLDER);
        let output = request.output.as_deref().unwrap_or(&default_folder);
        let (html, markdown) = destinations(output, &file_stem(&snapshot, language))?;

        progress(Update::Stage("Analysing"));
        let analysis = self.analysis_of(&snapshot)?;
        let name = self.name_of(&snapshot)?;
        let narrative = match request.without_narrative {
            true => Ok(None),
            false => {
                self.narrative(&snapshot, &analysis.findings, language, &request.cancel, progress)
            }
        };
        if request.cancel.load(Ordering::Relaxed) {
            return Err(anyhow!("cancelled").into());
        }
        let narrative_error = narrative.as_ref().err().map(|error| format!("{error:#}"));
        let narrative = narrative.as_ref().ok().and_then(Option::as_ref);
        let report = Report {
            name: &name,
            frame: &snapshot.frame,
            analysis: &analysis,
            language,
            narrative,
        };
        let failed =
            |stage: &str, error: &str| FailedStage { stage: stage.into(), error: error.into() };
        let mut failed_stages: Vec<_> =
            analysis.failures.iter().map(|it| failed(it.stage.as_str(), &it.cause)).collect();
        if let Some(path) = &markdown {
            write(path, &report.markdown().map_err(anyhow::Error::from)?)?;
        }
        if let Some(path) = &html {
            progress(Update::Stage("Making pictures"));
            let pictures = pictures::make(&snapshot, &analysis.findings);
            failed_stages.extend(pictures.problems.iter().map(|it| failed("pictures", it)));
            write(path, &report.html(&pictures).map_err(anyhow::Error::from)?)?;
        }
        let finding_count = analysis.findings.len();
        Ok(Reported {
            snapshot_id: snapshot.id,
            language,
            html,
            markdown,
            finding_count,
            failed_stages,
            narrative_error,
        })
    }

    fn name_of(&self, snapshot: &Snapshot) -> Result<String> {
        Ok(match snapshot.id {
            Some(_) => self.reader_of(snapshot)?.summary().name.clone(),
            None => snapshot.frame.source.name.clone(),
        })
    }
}

/// Made of the id or the hash, since a snapshot's name need not be a valid file name.
fn file_stem(snapshot: &Snapshot, language: Language) -> String {
    let suffix = if language == Language::Chinese { ".zh" } else { "" };
    match snapshot.id {
        Some(id) => format!("snapshot-{id}{suffix}"),
        None => format!("capture-{}{suffix}", &snapshot.capture.content_hash()[..8]),
    }
}

/// Where the HTML page and the Markdown go.
fn destinations(output: &Path, stem: &str) -> Result<(Option<PathBuf>, Option<PathBuf>)> {
    let is_folder = output.is_dir() || output.to_string_lossy().ends_with(std::path::is_separator);
    let extension = output.extension().filter(|_| !is_folder);
    match extension.map(|it| it.to_string_lossy().to_lowercase()).as_deref() {
        None => {
            Ok((Some(output.join(format!("{stem}.html"))), Some(output.join(format!("{stem}.md")))))
        }
        Some("html" | "htm") => Ok((Some(output.to_owned()), None)),
        Some("md" | "markdown") => Ok((None, Some(output.to_owned()))),
        Some(_) => Err(Error::Invalid(format!(
            "{}: a report goes to a .html file, a .md file, or a folder for both",
            output.display()
        ))),
    }
}

/// What was at `path` stays there until the new report is whole.
pub(crate) fn write(path: &Path, text: &str) -> Result<()> {
    Ok(drawscope_formats::write_text(path, text).context("cannot write the report")?)
}
