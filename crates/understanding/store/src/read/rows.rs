//! The typed rows.

pub use drawscope_analysis::CostUnit;
use serde::{Deserialize, Serialize};

use crate::SnapshotId;

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SnapshotSummary {
    /// Absent for a capture file that is not in the project.
    #[cfg_attr(feature = "schema", schema(value_type = Option<i64>))]
    pub snapshot_id: Option<SnapshotId>,
    pub name: String,
    /// `recorded`, or the format that it was imported from.
    pub source: String,
    pub source_path: Option<String>,
    pub frame_number: Option<u64>,
    pub app: Option<String>,
    pub api: Option<String>,
    pub gpu: Option<String>,
    pub driver: Option<String>,
    pub device_model: Option<String>,
    pub is_software: bool,
    pub captured_at: Option<String>,
    pub added_at: Option<String>,
    pub project: Option<String>,
    pub version: Option<String>,
    pub draw_count: usize,
    pub pass_count: usize,
    #[serde(flatten)]
    pub time: Time,
    pub clocks: Option<Count>,
    /// What draws and passes are ranked by; absent when nothing was measured.
    pub cost_unit: Option<CostUnit>,
    /// What every share is a part of, in that unit.
    pub frame_cost: Option<f64>,
    /// `frame_cost` is estimated, or lacks a part of the frame.
    pub is_rough: bool,
    pub partial: Option<String>,
    /// Why the device ran slower than it can while the frame was measured, if it did.
    pub throttled: Option<String>,
    pub notes: Vec<String>,
    pub failed_stages: Vec<FailedStage>,
    /// The path of its capture file.
    pub file: String,
    pub content_hash: String,
}

/// A stage of the analysis that gave no result.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FailedStage {
    pub stage: String,
    pub error: String,
}

/// A GPU time with its 95% interval, or the reason that there is none.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Time {
    pub gpu_ns: Option<f64>,
    pub gpu_ns_low: Option<f64>,
    pub gpu_ns_high: Option<f64>,
    pub method: Option<String>,
    pub reason: Option<String>,
}

/// A saving with its 95% interval. A negative one is a loss.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Saving {
    pub saving_ns: Option<f64>,
    pub saving_ns_low: Option<f64>,
    pub saving_ns_high: Option<f64>,
    pub saving_share: Option<f64>,
    /// Why there is no `saving_ns`.
    pub reason: Option<String>,
}

/// A counter's value, written without a fraction where it has none, as SQL gives it.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(transparent)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Count(pub f64);

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DrawRow {
    pub api_id: u64,
    pub draw_index: usize,
    pub name: String,
    pub api_name: String,
    pub kind: String,
    pub pass_id: Option<u32>,
    pub marker: Option<String>,
    pub category: Option<String>,
    pub pipeline_id: Option<u64>,
    #[serde(flatten)]
    pub time: Time,
    pub clocks: Option<Count>,
    /// Of the frame's cost; 1 is all of it.
    pub share: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct PassRow {
    pub pass_id: u32,
    pub name: String,
    pub kind: String,
    pub marker: Option<String>,
    /// The one that most of its draws have.
    pub category: Option<String>,
    pub width: Option<u32>,
    pub height: Option<u32>,
    pub draw_count: usize,
    #[serde(flatten)]
    pub time: Time,
    pub clocks: Option<Count>,
    pub share: Option<f64>,
    /// Its cost, in the snapshot's unit, is estimated or lacks a part.
    pub is_rough: bool,
    /// What the pass takes with no draws.
    pub overhead_ns: Option<f64>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct FindingRow {
    pub rank: u32,
    pub key: String,
    pub rule: String,
    pub cause: String,
    pub evidence: String,
    pub api_id: Option<u64>,
    pub api_ids: Vec<u64>,
    pub pass_id: Option<u32>,
    pub texture_id: Option<u64>,
    #[serde(flatten)]
    pub saving: Saving,
    pub title: String,
    pub subject: String,
    pub explanation: String,
    pub advice: String,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ExperimentRow {
    pub kind: String,
    pub pass_id: u32,
    pub api_ids: Vec<u64>,
    #[serde(flatten)]
    pub saving: Saving,
    pub changes_other_draws: bool,
    /// The rest is set for a shader that the user replaced.
    pub shader_id: Option<u64>,
    pub replacement_file: Option<String>,
    pub pixels: Option<u64>,
    pub changed_pixels: Option<u64>,
    pub max_difference: Option<f64>,
    pub rms_difference: Option<f64>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Grouping {
    Category,
    Pass,
    Marker,
    Pipeline,
    Shader,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct GroupRow {
    /// Of the pass, pipeline or shader.
    pub group_id: Option<u64>,
    pub name: Option<String>,
    pub draw_count: usize,
    /// The draws that have a cost.
    pub measured_count: usize,
    /// Its cost lacks a draw's, or over a tenth of it is estimated.
    pub is_rough: bool,
    pub gpu_ns: Option<f64>,
    pub clocks: Option<Count>,
    pub share: Option<f64>,
}

impl Serialize for Count {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let whole = self.0 as i64;
        if whole as f64 == self.0 {
            whole.serialize(serializer)
        } else {
            self.0.serialize(serializer)
        }
    }
}

impl Grouping {
    pub const ALL: [Self; 5] =
        [Self::Category, Self::Pass, Self::Marker, Self::Pipeline, Self::Shader];

    pub fn as_str(self) -> &'static str {
        match self {
            Self::Category => "category",
            Self::Pass => "pass",
            Self::Marker => "marker",
            Self::Pipeline => "pipeline",
            Self::Shader => "shader",
        }
    }
}
