//! Where a frame's time goes, and what to do about it.

pub use drawscope_store::{
    CostUnit, Count, DrawRow, ExperimentRow, FindingRow, GroupRow, Grouping, PassRow, Saving,
    SnapshotSummary, Time,
};
use serde::{Deserialize, Serialize};

use crate::{Result, Service};

#[derive(Clone, Debug, Deserialize)]
#[serde(default)]
pub struct TopRequest {
    /// The most passes, draws and groups to give.
    pub count: usize,
    pub by: Option<Grouping>,
}

impl Default for TopRequest {
    fn default() -> Self {
        Self { count: 10, by: None }
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Top {
    pub snapshot: SnapshotSummary,
    /// All of them, by rank.
    pub findings: Vec<FindingRow>,
    /// What the user's own shaders gained.
    pub replacements: Vec<ExperimentRow>,
    /// Each list has the costliest first, by the snapshot's `cost_unit`.
    pub passes: Vec<PassRow>,
    pub draws: Vec<DrawRow>,
    pub grouped_by: Option<Grouping>,
    pub groups: Vec<GroupRow>,
}

impl Service {
    pub fn top(&self, reference: Option<&str>, request: &TopRequest) -> Result<Top> {
        let reader = self.reader(reference)?;
        let mut replacements = reader.experiments()?;
        replacements.retain(|experiment| experiment.replacement_file.is_some());
        let groups = request.by.map(|by| reader.groups(by, request.count)).transpose()?;
        Ok(Top {
            snapshot: reader.summary().clone(),
            findings: reader.findings()?,
            replacements,
            passes: reader.costliest_passes(request.count)?,
            draws: reader.costliest_draws(request.count)?,
            grouped_by: request.by,
            groups: groups.unwrap_or_default(),
        })
    }
}
