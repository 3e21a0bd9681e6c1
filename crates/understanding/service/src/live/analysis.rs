//! SDPCLI's analysis job: brings a file's captures into the project, and writes pysdp's files.

use std::collections::BTreeSet;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::anyhow;
use drawscope_capture::FILE_EXTENSION;
use parking_lot::Mutex;

use super::Trust;
use super::messages::{AnalysisRequest, AnalysisResult};
use crate::export::{ExportFormat, ExportRequest};
use crate::jobs::{JobKind, RunningJob};
use crate::{Error, Result, Service, SnapshotId};

/// As a `snapshotId`.
const ALL: i64 = 1;

/// The folders that are being written.
static IN_PROGRESS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

struct Claim(PathBuf);

impl Drop for Claim {
    fn drop(&mut self) {
        IN_PROGRESS.lock().remove(&self.0);
    }
}

/// `is_captured` says that a capture job named the file, which may then lie anywhere.
pub(super) fn start(
    service: &Arc<Service>,
    request: AnalysisRequest,
    trust: Trust,
    is_captured: bool,
) -> Result<String> {
    let invalid = |cause: &str| Error::Invalid(cause.to_owned());
    let sdp_path = request.sdp_path.ok_or_else(|| invalid("sdpPath is required"))?;
    let wanted = request.snapshot_id.filter(|id| *id >= 1);
    let wanted = wanted.ok_or_else(|| invalid("snapshotId is required, and must be 1 or more"))?;
    let file = absolute("sdpPath", &sdp_path)?;
    let extension = file.extension().unwrap_or_default();
    if extension != FILE_EXTENSION && !extension.eq_ignore_ascii_case("sdp") {
        return Err(Error::Invalid(format!("sdpPath must end in .sdp or .{FILE_EXTENSION}")));
    }
    let folder = match &request.output_dir {
        Some(folder) => absolute("outputDir", folder)?,
        None => service.project_dir().join("analysis").join(file.file_stem().unwrap_or_default()),
    };
    for (name, path, is_allowed) in [("sdpPath", &file, is_captured), ("outputDir", &folder, false)]
    {
        if trust != Trust::Full && !is_allowed && !lies_in(path, service.project_dir()) {
            return Err(Error::Forbidden(format!(
                "{name} lies outside the project folder, so it needs the token"
            )));
        }
    }
    let claimed = folder.join(wanted.to_string());
    if !IN_PROGRESS.lock().insert(claimed.clone()) {
        return Err(Error::Conflict(format!("{sdp_path} is being analysed already")));
    }
    let claim = Claim(claimed);

    service.start_job(JobKind::Analysis, move |job| {
        let _claim = claim;
        job.set_phase("collect_dc", 0);
        let mut captures = captures_in(&file, job)?;
        let held: Vec<String> = captures.iter().map(|(id, _)| id.to_string()).collect();
        captures.retain(|(id, _)| wanted == ALL || *id == wanted);
        if captures.is_empty() {
            let held = held.join(", ");
            return Err(anyhow!("{sdp_path} holds no capture {wanted}, only these: {held}").into());
        }
        let mut capture_dirs = Vec::new();
        for (done, (id, snapshot_id)) in captures.iter().enumerate() {
            job.stop_if_cancelled()?;
            job.set_phase("extract_assets", (40 + 55 * done / captures.len()) as u8);
            let output = folder.join(format!("snapshot_{id}"));
            let request = ExportRequest { format: ExportFormat::Pysdp, output, rules: None };
            let exported = job.service.export(Some(&snapshot_id.to_string()), &request, &|_| {})?;
            exported.notes.iter().for_each(|note| job.note(note));
            capture_dirs.push(exported.path);
        }
        let (capture_ids, snapshot_ids): (Vec<_>, Vec<_>) = captures.into_iter().unzip();
        let is_one = capture_ids.len() == 1;
        Ok(AnalysisResult {
            sdp_path,
            capture_id: is_one.then(|| capture_ids[0]),
            capture_ids,
            session_dir: folder.display().to_string(),
            capture_dir: capture_dirs.pop().filter(|_| is_one),
            targets: "All".to_owned(),
            snapshot_ids,
        })
    })
}

/// Each capture's id in the file, with its snapshot, which importing has analysed. A capture file
/// holds one, and it goes by its snapshot's id.
fn captures_in(file: &Path, job: &RunningJob) -> Result<Vec<(i64, SnapshotId)>> {
    let is_archive = file.extension().is_none_or(|it| it != FILE_EXTENSION);
    let mut captures = Vec::new();
    for imported in job.service.import(&[file.to_owned()], &|_| {})? {
        let id = imported.added.snapshot_id;
        if let Some(failed) = imported.added.failed_stages.first() {
            let (stage, error) = (&failed.stage, &failed.error);
            return Err(anyhow!("the stage {stage} failed for snapshot {id}: {error}").into());
        }
        let in_archive = imported.frame_number.filter(|_| is_archive);
        captures.push((in_archive.map_or(id, u64::cast_signed), id));
    }
    Ok(captures)
}

fn absolute(name: &str, text: &str) -> Result<PathBuf> {
    let path = Path::new(text);
    if !path.is_absolute()
        || text.contains('\0')
        || path.components().any(|it| it == Component::ParentDir)
    {
        return Err(Error::Invalid(format!("{name} must be an absolute path without \"..\"")));
    }
    Ok(path.to_owned())
}

/// Follows symbolic links as far as the path exists.
fn lies_in(path: &Path, folder: &Path) -> bool {
    let existing = path.ancestors().find(|it| it.symlink_metadata().is_ok());
    let real = existing.and_then(|it| it.canonicalize().ok());
    real.zip(folder.canonicalize().ok()).is_some_and(|(real, folder)| real.starts_with(folder))
}
