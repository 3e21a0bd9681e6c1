//! The steps of pysdp's analysis pipeline, on a snapshot that is in the project.

use std::path::{Path, PathBuf};

use anyhow::anyhow;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::add::FailedStage;
use crate::assistant::Cancel;
use crate::browse::SnapshotEntry;
use crate::events::Event;
use crate::export::{ExportFormat, ExportRequest};
use crate::files::Filing;
use crate::jobs::RunningJob;
use crate::report::{Language, REPORTS_FOLDER, ReportRequest};
use crate::{Error, Progress, Result, Service, SnapshotId};

/// In the order that they run in: the name, the phase, and the weight in the job's progress.
const STEPS: [(&str, &str, u32); 10] = [
    ("screenshot", "copy_screenshot", 5),
    ("mesh_stats", "parse_mesh_stats", 10),
    ("texture_stats", "parse_texture_stats", 10),
    ("gles_decompile", "llm_decompile", 15),
    ("ingest", "ingest_db", 20),
    ("label", "label_drawcalls", 20),
    ("status", "generate_stats", 15),
    ("topdc", "generate_topdc", 15),
    ("describe", "vlm_describe", 10),
    ("report", "llm_report", 20),
];

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct WrittenReport {
    /// The Markdown file.
    pub path: String,
    /// The page, with pictures.
    pub html: String,
    /// Why a model that is set up gave no narrative.
    pub warning: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PysdpFiles {
    pub label: String,
    pub status: String,
    pub topdc: String,
}

/// The steps among `targets`, which has commas between its names; all of them if it is absent.
pub fn steps_named(targets: Option<&str>) -> Result<Vec<String>> {
    let is_named = |name: &&str| {
        targets.is_none_or(|all| all.split(',').any(|it| it.trim().eq_ignore_ascii_case(name)))
    };
    let names = STEPS.map(|(name, ..)| name);
    let steps: Vec<_> = names.into_iter().filter(is_named).map(str::to_owned).collect();
    if steps.is_empty() {
        return Err(Error::Invalid(format!("targets names none of {}", names.join(", "))));
    }
    Ok(steps)
}

/// An error if a stage of the snapshot's analysis failed.
pub fn stored_in_full(id: SnapshotId, failed: &[FailedStage]) -> Result<()> {
    without_failure(&format!("snapshot {id} is stored"), failed)
}

/// `kept` says what there is all the same.
fn without_failure(kept: &str, failed: &[FailedStage]) -> Result<()> {
    let named = |it: &FailedStage| format!("the stage \"{}\" failed: {}", it.stage, it.error);
    let failures: Vec<_> = failed.iter().map(named).collect();
    if failures.is_empty() {
        Ok(())
    } else {
        Err(anyhow!("{kept}, but {}", failures.join("; ")).into())
    }
}

impl Service {
    /// The snapshot that has this `snapshot_dir`, or is the only one imported from it.
    pub fn snapshot_in(&self, dir: &str) -> Result<Option<SnapshotEntry>> {
        let path = self.project_dir().join(dir);
        let mut entries = self.snapshot_entries()?;
        entries.retain(|it| {
            let mut names = it.summary.source_path.iter().chain([&it.snapshot_dir]);
            self.asset_folder(it.id()) == path || names.any(|name| Path::new(name) == path)
        });
        Ok(entries.pop().filter(|_| entries.is_empty()))
    }

    /// Imports a folder of the project, again if need be. Any other snapshot is there already.
    pub fn ingest(&self, dir: &str, progress: Progress) -> Result<SnapshotEntry> {
        let path = match self.confine("snapshot_dir", dir) {
            Ok(path) => path,
            Err(error) => return self.snapshot_in(dir)?.ok_or(error),
        };
        let ids = self.import_and_file(&path, &Filing::default(), progress)?.snapshot_ids;
        let nothing = || Error::NotFound(format!("snapshot_dir: {dir} holds no snapshot"));
        self.snapshot_entry(*ids.last().ok_or_else(nothing)?)
    }

    /// Makes labels, statistics and findings afresh.
    pub fn reanalyze(&self, id: SnapshotId) -> Result<SnapshotEntry> {
        self.thresholds()?;
        self.store_analysis(&*self.cached_snapshot(id)?, None)?;
        self.announce_changes();
        self.snapshot_entry(id)
    }

    /// If a stage fails, the report is written with the others' results, and this is an error.
    pub fn write_report(
        &self,
        id: SnapshotId,
        language: Language,
        cancel: &Cancel,
    ) -> Result<WrittenReport> {
        let snapshot_dir = self.snapshot_entry(id)?.snapshot_dir;
        let request =
            ReportRequest { language, cancel: cancel.clone(), ..ReportRequest::default() };
        let reported = self.report(Some(&id.to_string()), &request, &|_| {})?;
        let text = |path: Option<PathBuf>| path.unwrap_or_default().display().to_string();
        let (path, html) = (text(reported.markdown), text(reported.html));
        let written = WrittenReport { path, html, warning: reported.narrative_error };
        let report = written.path.clone();
        self.events.send(&Event::ReportDone { snapshot_id: id, snapshot_dir, report });
        without_failure(
            &format!("the report is written to {}", written.html),
            &reported.failed_stages,
        )?;
        Ok(written)
    }

    /// Exports the snapshot as a pysdp folder among the reports.
    pub fn write_pysdp_files(&self, id: SnapshotId) -> Result<PysdpFiles> {
        self.reader_by_id(id)?;
        let output = self.project_dir().join(REPORTS_FOLDER).join(format!("snapshot-{id}"));
        let request = ExportRequest { format: ExportFormat::Pysdp, output, rules: None };
        self.export(Some(&id.to_string()), &request, &|_| {})?;
        let files = self.list_files(&request.output.to_string_lossy())?;
        let path = |ending: &str| {
            let file = files.iter().find(|file| file.name.ends_with(ending));
            let missing = || Error::NotFound(format!("the snapshot has no data for a {ending}"));
            file.map(|file| file.path.clone()).ok_or_else(missing)
        };
        Ok(PysdpFiles {
            label: path("label.json")?,
            status: path("status.json")?,
            topdc: path("topdc.json")?,
        })
    }

    /// Gives each step's output. As in pysdp, a step that fails gives an `error` and stops no other.
    /// Unlike there, the job then ends as failed.
    pub fn run_steps(
        &self,
        dir: &str,
        steps: Vec<String>,
        job: &RunningJob,
    ) -> Result<Map<String, Value>> {
        let chosen: Vec<_> =
            STEPS.iter().filter(|it| steps.iter().any(|name| name == it.0)).collect();
        let total: u32 = chosen.iter().map(|(.., weight)| weight).sum();
        // Every step needs the snapshot, so the import comes first.
        let has_ingest = steps.iter().any(|name| name == "ingest");
        let known = self.snapshot_in(dir)?.filter(|_| !has_ingest);
        let is_imported_unasked = known.is_none() && !has_ingest;
        let entry = known.map_or_else(|| self.ingest(dir, &job.progress()), Ok)?;
        let stored = || stored_in_full(entry.id(), &entry.summary.failed_stages);
        if is_imported_unasked && let Err(error) = stored() {
            job.fail_in_part(&format!("ingest: {error}"));
        }
        let (id, mut done, mut results) = (entry.id(), 0, Map::new());
        let mut files: Option<PysdpFiles> = None;
        for &&(name, phase, weight) in &chosen {
            job.stop_if_cancelled()?;
            job.set_phase(phase, (100 * done / total) as u8);
            let mut exported = || match &files {
                Some(files) => Ok(files.clone()),
                None => self.write_pysdp_files(id).map(|new| files.insert(new).clone()),
            };
            let output = match name {
                "screenshot" => Ok(match &entry.screenshot {
                    Some(path) => json!({"path": path}),
                    None => json!({"skipped": "the capture has no screenshot"}),
                }),
                "mesh_stats" | "texture_stats" => {
                    Ok(json!({"skipped": "the import has done this"}))
                }
                "ingest" => stored().map(|()| json!({"snapshot_id": id})),
                "gles_decompile" => self.decompile_step(id, &job.cancel, &|_| {}),
                "label" => self.label_step(id, &job.cancel, &|_| {}),
                "status" => exported().map(|files| json!({"path": files.status})),
                "topdc" => exported().map(|files| json!({"path": files.topdc})),
                "describe" => self.describe_step(id, &job.cancel, &|_| {}),
                _ => self.write_report(id, Language::default(), &job.cancel).map(|it| json!(it)),
            };
            let output = output.unwrap_or_else(|error| json!({"error": format!("{error:#}")}));
            if let Some(error) = output["error"].as_str() {
                job.fail_in_part(&format!("{name}: {error}"));
            } else if let Some(warning) = output["warning"].as_str() {
                job.note(&format!("{name}: {warning}"));
            }
            results.insert(name.to_owned(), output);
            done += weight;
        }
        job.stop_if_cancelled()?;
        job.set_phase("complete", 100);
        let (job_id, snapshot_dir) = (job.id.clone(), entry.snapshot_dir);
        self.events.send(&Event::PipelineDone { job_id, snapshot_id: id, snapshot_dir, steps });
        Ok(results)
    }
}
