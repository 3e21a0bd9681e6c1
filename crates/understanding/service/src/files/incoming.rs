//! Imports that someone asks for from afar: uploads, and files in the project folder.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Context;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};

use crate::browse::SnapshotChange;
use crate::import::Imported;
use crate::jobs::RunningJob;
use crate::{Error, Progress, Result, Service, SnapshotId, Update};

/// Where new snapshots go. Left out, they go where their source says.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::IntoParams, utoipa::ToSchema))]
#[cfg_attr(feature = "schema", into_params(parameter_in = Query))]
pub struct Filing {
    pub project_id: Option<String>,
    pub version_id: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct ImportResult {
    pub snapshot_ids: Vec<SnapshotId>,
    pub snapshots: Vec<Imported>,
}

impl Service {
    /// Refuses early what filing snapshots would refuse late.
    pub fn check_filing(&self, Filing { project_id, version_id }: &Filing) -> Result<()> {
        let project = project_id.as_ref().map(|id| self.project(id)).transpose()?;
        let version = version_id.as_ref().map(|id| self.version(id)).transpose()?;
        if project.zip(version).is_some_and(|(project, version)| version.project_id != project.id) {
            return Err(Error::Invalid("version_id names a version of another project".to_owned()));
        }
        Ok(())
    }

    /// Files a new snapshot, and tells the listeners of it.
    pub fn file_snapshot(&self, id: SnapshotId, filing: &Filing) -> Result<()> {
        let Filing { project_id, version_id } = filing.clone();
        if project_id.is_some() || version_id.is_some() {
            self.change_snapshot(
                id,
                SnapshotChange { project_id, version_id, ..Default::default() },
            )?;
        }
        self.announce_changes();
        Ok(())
    }

    pub fn import_and_file(
        &self,
        path: &Path,
        filing: &Filing,
        progress: Progress,
    ) -> Result<ImportResult> {
        let snapshots = self.import(&[PathBuf::from(path)], progress)?;
        let snapshot_ids: Vec<_> = snapshots.iter().map(|it| it.added.snapshot_id).collect();
        snapshot_ids.iter().try_for_each(|id| self.file_snapshot(*id, filing))?;
        Ok(ImportResult { snapshot_ids, snapshots })
    }

    pub fn import_in_job(
        &self,
        path: &Path,
        filing: &Filing,
        job: &RunningJob,
    ) -> Result<ImportResult> {
        let imported = self.import_and_file(path, filing, &job.progress())?;
        imported.snapshots.iter().for_each(|it| job.fail_for_stages(&it.added));
        Ok(imported)
    }

    /// `file` is in a [`staging`](Self::staging) folder, and `hash` is that of its bytes.
    pub fn import_upload(
        &self,
        file: &Path,
        hash: &str,
        filing: &Filing,
        job: &RunningJob,
    ) -> Result<ImportResult> {
        // An import replaces an earlier one from the same path. With the hash in the path, that
        // happens only to the same file, and never to another of the same name.
        static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
        job.set_phase("Waiting for other uploads", 0);
        let _turn = ONE_AT_A_TIME.lock();
        job.stop_if_cancelled()?;
        let folder = self.store.folder().uploads().join(hash);
        let name = file.file_name().unwrap_or_default();
        let path = folder.join(name);
        let moved = fs::create_dir_all(&folder).and_then(|()| fs::rename(file, &path));
        moved.context("cannot keep the upload")?;
        job.set_phase(&format!("Importing {}", name.display()), 10);
        let short = |text: &str| text.replace(&*path.to_string_lossy(), &name.to_string_lossy());
        let progress = |update: Update<'_>| match update {
            Update::Stage(stage) => job.progress()(Update::Stage(&short(stage))),
            Update::Note(note) => job.note(&short(note)),
            update => job.progress()(update),
        };
        let imported = self.import_and_file(&path, filing, &progress);
        let _ = fs::remove_dir_all(&folder);
        let imported = imported.map_err(|error| Error::Invalid(short(&format!("{error:#}"))))?;
        imported.snapshots.iter().for_each(|it| job.fail_for_stages(&it.added));
        Ok(imported)
    }
}
