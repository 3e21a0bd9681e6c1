//! Lists snapshots, and renames, files and deletes them.

use drawscope_store::{Preferences, SnapshotDetails, SnapshotSummary};
use serde::{Deserialize, Serialize};

use crate::files::Asset;
use crate::projects::checked_name;
use crate::{Error, Result, Service, SnapshotId};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SnapshotEntry {
    #[serde(flatten)]
    pub summary: SnapshotSummary,
    #[serde(flatten)]
    pub details: SnapshotDetails,
    /// pysdp's names for `frame_number`, `name` and `added_at`.
    pub snap_index: Option<u64>,
    pub sdp_name: String,
    pub ingested_at: Option<String>,
    /// Names the snapshot to the routes that take a `snapshot_dir`.
    pub snapshot_dir: String,
    /// A path for the file routes.
    pub screenshot: Option<String>,
    pub description: Option<Description>,
}

/// An account of the screenshot in words, by a model or from an import.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Description {
    pub text: String,
    /// Null for one that came with an import.
    pub vlm_model: Option<String>,
    pub generated_at: Option<String>,
    pub width: Option<u32>,
    pub height: Option<u32>,
}

/// What is absent stays as it is.
#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SnapshotChange {
    pub name: Option<String>,
    /// Without a `version_id`, the snapshot goes to the project's version `unversioned`.
    pub project_id: Option<String>,
    pub version_id: Option<String>,
    /// Degrees clockwise by which to show its screenshot: a multiple of 90.
    pub rotation: Option<i32>,
}

impl Service {
    /// The newest first.
    pub fn snapshot_entries(&self) -> Result<Vec<SnapshotEntry>> {
        let entries = self.store.entries()?.into_iter();
        Ok(entries.map(|(summary, details)| self.entry(summary, details)).collect())
    }

    pub fn snapshot_entry(&self, id: SnapshotId) -> Result<SnapshotEntry> {
        let reader = self.reader_by_id(id)?;
        Ok(self.entry(reader.summary().clone(), reader.details()?))
    }

    pub fn change_snapshot(&self, id: SnapshotId, change: SnapshotChange) -> Result<SnapshotEntry> {
        self.reader_by_id(id)?;
        let preferences = Preferences {
            name: change.name.map(|name| checked_name("name", &name)).transpose()?,
            project_id: change.project_id,
            version_id: change.version_id,
            rotation: change.rotation.map(|it| quarter_turns("rotation", it)).transpose()?,
        };
        self.store.set_preferences(id, &preferences)?;
        self.announce_changes();
        self.snapshot_entry(id)
    }

    pub fn delete_snapshot(&self, id: SnapshotId) -> Result<()> {
        self.reader_by_id(id)?;
        self.caches.forget(id);
        self.store.delete(id)?;
        self.announce_changes();
        Ok(())
    }

    pub(crate) fn entry(
        &self,
        summary: SnapshotSummary,
        details: SnapshotDetails,
    ) -> SnapshotEntry {
        let id = summary.snapshot_id.unwrap_or_default();
        let (width, height) = (details.screenshot_width, details.screenshot_height);
        // One archive holds many snapshots, so only a pysdp folder's path tells which is meant.
        let folder = summary.source_path.clone().filter(|_| summary.source == "pysdp");
        SnapshotEntry {
            snap_index: summary.frame_number,
            sdp_name: summary.name.clone(),
            ingested_at: summary.added_at.clone(),
            snapshot_dir: folder.unwrap_or_else(|| self.asset_folder(id).display().to_string()),
            screenshot: width.map(|_| self.asset_path(id, Asset::Screenshot)),
            description: details.description.clone().map(|text| Description {
                text,
                vlm_model: details.described.clone().map(|it| it.0),
                generated_at: details.described.clone().map(|it| it.1),
                width,
                height,
            }),
            summary,
            details,
        }
    }
}

impl SnapshotEntry {
    pub fn id(&self) -> SnapshotId {
        self.summary.snapshot_id.unwrap_or_default()
    }
}

/// 0, 90, 180 or 270.
pub(crate) fn quarter_turns(name: &str, degrees: i32) -> Result<u16> {
    match degrees % 90 {
        0 => Ok(degrees.rem_euclid(360) as u16),
        _ => Err(Error::Invalid(format!("{name} is {degrees}, and must be a multiple of 90"))),
    }
}
