//! A frame's cost across a project's versions.

use drawscope_capture::SPIKE_REASON;
use drawscope_store::{CostUnit, SnapshotSummary};
use serde::Serialize;

use crate::{Result, Service};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Trend {
    pub project: String,
    /// In order: every version, whether or not it has snapshots.
    pub versions: Vec<String>,
    /// Costs compare only within one app, device and unit, so each has a series.
    pub series: Vec<TrendSeries>,
    /// Snapshots that are spikes, throttled or partial, or have no cost.
    pub left_out: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TrendSeries {
    pub app: Option<String>,
    pub gpu: Option<String>,
    pub driver: Option<String>,
    pub device_model: Option<String>,
    pub unit: CostUnit,
    pub points: Vec<TrendPoint>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TrendPoint {
    pub version: String,
    /// Oldest first; as a side for a comparison.
    pub snapshot_ids: Vec<i64>,
    /// The median of its snapshots' frames, with no drift taken out.
    pub cost: f64,
    /// A snapshot's cost is estimated, or lacks a part of its frame.
    pub is_rough: bool,
    /// The span of its snapshots and their intervals.
    pub cost_low: f64,
    pub cost_high: f64,
    /// Of its last snapshot.
    pub draw_count: usize,
}

impl Service {
    pub fn trend(&self, project_id: &str) -> Result<Trend> {
        let (project, versions) = (self.project(project_id)?, self.versions(project_id)?);
        let entries = self.store.entries()?;
        let (mut series, mut left_out) = (Vec::<TrendSeries>::new(), 0);
        for version in &versions {
            let mut groups: Vec<Vec<&SnapshotSummary>> = vec![Vec::new(); series.len()];
            for (snapshot, _) in entries.iter().rev().filter(|it| it.1.version_id == version.id) {
                let is_spike = snapshot.time.reason.as_deref() == Some(SPIKE_REASON);
                let is_sound =
                    !is_spike && snapshot.partial.is_none() && snapshot.throttled.is_none();
                let unit = snapshot.cost_unit.filter(|_| is_sound && snapshot.frame_cost.is_some());
                let Some(unit) = unit else {
                    left_out += 1;
                    continue;
                };
                let at = series.iter().position(|it| it.holds(snapshot)).unwrap_or_else(|| {
                    series.push(TrendSeries::of(snapshot, unit));
                    groups.push(Vec::new());
                    groups.len() - 1
                });
                groups[at].push(snapshot);
            }
            for (series, group) in series.iter_mut().zip(groups) {
                series.points.extend(TrendPoint::of(&version.name, &group));
            }
        }
        let versions = versions.into_iter().map(|version| version.name).collect();
        Ok(Trend { project: project.name, versions, series, left_out })
    }
}

impl TrendSeries {
    fn of(snapshot: &SnapshotSummary, unit: CostUnit) -> Self {
        let SnapshotSummary { app, gpu, driver, device_model, .. } = snapshot.clone();
        Self { app, gpu, driver, device_model, unit, points: Vec::new() }
    }

    fn holds(&self, it: &SnapshotSummary) -> bool {
        (&self.app, &self.gpu, &self.driver, &self.device_model, Some(self.unit))
            == (&it.app, &it.gpu, &it.driver, &it.device_model, it.cost_unit)
    }
}

impl TrendPoint {
    fn of(version: &str, snapshots: &[&SnapshotSummary]) -> Option<Self> {
        let last = snapshots.last()?;
        let mut costs: Vec<f64> = snapshots.iter().filter_map(|it| it.frame_cost).collect();
        costs.sort_by(f64::total_cmp);
        let timed = snapshots.iter().filter(|it| it.cost_unit == Some(CostUnit::Ns));
        let ends = timed.flat_map(|it| [it.time.gpu_ns_low, it.time.gpu_ns_high]).flatten();
        let all = ends.chain(costs.iter().copied());
        Some(Self {
            version: version.to_owned(),
            snapshot_ids: snapshots.iter().filter_map(|it| it.snapshot_id).collect(),
            cost: f64::midpoint(costs[costs.len() / 2], costs[(costs.len() - 1) / 2]),
            is_rough: snapshots.iter().any(|it| it.is_rough),
            cost_low: all.clone().fold(f64::INFINITY, f64::min),
            cost_high: all.fold(0.0, f64::max),
            draw_count: last.draw_count,
        })
    }
}
