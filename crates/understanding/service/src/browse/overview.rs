//! A snapshot as a whole, and its passes.

use drawscope_assets::{OverdrawStatistics, Surface, overdraw_statistics};
use drawscope_capture::{Call, Pixels};
use drawscope_store::MetricStatistics;
use serde::{Deserialize, Serialize};

use super::SnapshotEntry;
use crate::show::{AttachmentDetail, attachments_of};
use crate::top::{ExperimentRow, FindingRow, GroupRow, Grouping, PassRow};
use crate::{Error, Result, Service, SnapshotId};

/// A frame can have as many shaders as draws.
const OVERVIEW_GROUPS: usize = 200;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Overview {
    pub snapshot: SnapshotEntry,
    /// By rank.
    pub findings: Vec<FindingRow>,
    /// What the user's own shaders gained.
    pub replacements: Vec<ExperimentRow>,
    /// In execution order.
    pub passes: Vec<PassRow>,
    /// Each has the costliest 200, the costliest first. A draw counts for each of its shaders.
    pub by_category: Vec<GroupRow>,
    pub by_pass: Vec<GroupRow>,
    pub by_shader: Vec<GroupRow>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PassDetail {
    #[serde(flatten)]
    pub pass: PassRow,
    /// The call that began a render pass.
    pub begin: Option<Call>,
    pub attachments: Vec<AttachmentDetail>,
    /// For each attachment, what it held when the pass ended; null if that was not captured.
    pub outputs: Vec<Option<PictureSize>>,
    /// Null if the capture has no overdraw picture of the pass.
    pub overdraw: Option<OverdrawStatistics>,
    pub transfers: Vec<TransferDetail>,
}

/// A copy, clear, blit or resolve.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TransferDetail {
    pub call: Call,
    pub gpu_ns: Option<f64>,
    /// Why it has no time, or what to keep in mind about the one it has.
    pub reason: Option<String>,
}

/// One captured mip level.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PictureSize {
    pub mip: u32,
    pub width: u32,
    pub height: u32,
    /// Layers, cube faces or depth slices.
    pub slices: u32,
}

#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum StatisticsScope {
    #[default]
    Frame,
    Category,
    Pass,
}

impl Service {
    /// It needs only the index, so it is quick for a frame of any size.
    pub fn overview(&self, id: SnapshotId) -> Result<Overview> {
        let reader = self.reader_by_id(id)?;
        let mut replacements = reader.experiments()?;
        replacements.retain(|experiment| experiment.replacement_file.is_some());
        Ok(Overview {
            snapshot: self.entry(reader.summary().clone(), reader.details()?),
            findings: reader.findings()?,
            replacements,
            passes: reader.passes()?,
            by_category: reader.groups(Grouping::Category, OVERVIEW_GROUPS)?,
            by_pass: reader.groups(Grouping::Pass, OVERVIEW_GROUPS)?,
            by_shader: reader.groups(Grouping::Shader, OVERVIEW_GROUPS)?,
        })
    }

    pub fn findings(&self, id: SnapshotId) -> Result<Vec<FindingRow>> {
        Ok(self.reader_by_id(id)?.findings()?)
    }

    pub fn passes(&self, id: SnapshotId) -> Result<Vec<PassRow>> {
        Ok(self.reader_by_id(id)?.passes()?)
    }

    pub fn experiments(&self, id: SnapshotId) -> Result<Vec<ExperimentRow>> {
        Ok(self.reader_by_id(id)?.experiments()?)
    }

    pub fn groups(&self, id: SnapshotId, by: Grouping, count: usize) -> Result<Vec<GroupRow>> {
        Ok(self.reader_by_id(id)?.groups(by, count)?)
    }

    pub fn statistics(&self, id: SnapshotId, of: StatisticsScope) -> Result<Vec<MetricStatistics>> {
        Ok(self.reader_by_id(id)?.metric_statistics(match of {
            StatisticsScope::Frame => "frame",
            StatisticsScope::Category => Grouping::Category.as_str(),
            StatisticsScope::Pass => Grouping::Pass.as_str(),
        })?)
    }

    pub fn pass_detail(&self, id: SnapshotId, pass_id: u32) -> Result<PassDetail> {
        let snapshot = self.cached_snapshot(id)?;
        let mut row = self.reader_of(&snapshot)?.pass(pass_id)?.ok_or_else(|| no_pass(pass_id))?;
        let pass = snapshot.frame.passes.get(pass_id as usize).ok_or_else(|| no_pass(pass_id))?;
        let counts = pass.overdraw.as_ref().and_then(|pixels| {
            let failed = |error| row.notes.push(format!("its overdraw could not be read: {error}"));
            Surface::load(pixels, &snapshot.capture).map_err(failed).ok()
        });
        let transfers = pass.transfers.iter().map(|it| TransferDetail {
            call: it.call.clone(),
            gpu_ns: it.time.ns(),
            reason: it.time.reason.clone(),
        });
        Ok(PassDetail {
            pass: row,
            begin: pass.begin.clone(),
            attachments: attachments_of(&snapshot.frame, Some(pass)),
            outputs: pass.attachments.iter().map(|it| it.output.as_ref().map(Into::into)).collect(),
            overdraw: counts.as_ref().map(overdraw_statistics),
            transfers: transfers.collect(),
        })
    }
}

pub(super) fn no_pass(pass_id: u32) -> Error {
    Error::NotFound(format!("the snapshot has no pass with the pass_id {pass_id}"))
}

impl From<&Pixels> for PictureSize {
    fn from(&Pixels { mip, width, height, slices, .. }: &Pixels) -> Self {
        Self { mip, width, height, slices }
    }
}
