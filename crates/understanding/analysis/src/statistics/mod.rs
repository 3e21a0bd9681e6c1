//! Totals, percentiles and correlations with cost, for the frame and for groups of its draws.

mod groups;
mod metrics;

pub(crate) use groups::compute;
use serde::{Deserialize, Serialize};

use crate::CostUnit;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Statistics {
    /// The unit of every cost here; absent when nothing was measured.
    pub unit: Option<CostUnit>,
    /// The whole frame, which in time includes what no draw causes: loads, stores and copies.
    pub frame_cost: Option<f64>,
    /// `frame_cost` is estimated, or lacks a part of the frame.
    pub is_rough: bool,
    /// All draws and dispatches.
    pub frame: Group,
    /// Each list is by falling cost.
    pub by_category: Vec<Group>,
    pub by_pass: Vec<Group>,
    /// By the whole path of debug labels, joined by `/`.
    pub by_marker: Vec<Group>,
    pub by_pipeline: Vec<Group>,
    /// A draw counts for each of its shaders.
    pub by_shader: Vec<Group>,
    pub labels: LabelQuality,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Group {
    /// Of the pass, pipeline or shader.
    pub id: Option<u64>,
    /// The category, the marker, or the app's name for the object.
    pub name: Option<String>,
    pub draw_count: u32,
    /// The draws that have a cost.
    pub measured_count: u32,
    /// The sum over its draws; for a pass that was timed itself, that time.
    pub cost: Option<f64>,
    /// `cost` lacks a draw's, or over a tenth of it is estimated.
    pub is_rough: bool,
    /// Of the frame's cost.
    pub share: Option<f64>,
    pub cost_percentiles: Option<Percentiles>,
    pub totals: Totals,
    pub mean_confidence: Option<f64>,
    /// Work counts and counters. Empty for a group too small to have a distribution.
    pub metrics: Vec<Metric>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Totals {
    pub clocks: Option<f64>,
    pub vertices: Option<f64>,
    pub triangles: Option<f64>,
    pub fragments: Option<f64>,
    pub read_bytes: Option<f64>,
    pub write_bytes: Option<f64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub key: String,
    /// The draws that have it.
    pub count: u32,
    /// Absent unless it is known to add up, as a percentage or a ratio does not.
    pub total: Option<f64>,
    pub mean: f64,
    pub percentiles: Percentiles,
    /// Pearson's r with the draws' cost; its square is R². Absent when either does not vary.
    pub correlation: Option<f64>,
}

/// Each is the element at `floor(p × n)` of the sorted values, as in pysdp.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Percentiles {
    pub min: f64,
    pub p50: f64,
    pub p60: f64,
    pub p70: f64,
    pub p80: f64,
    pub p90: f64,
    pub p95: f64,
    pub p99: f64,
    pub max: f64,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct LabelQuality {
    /// Labels below [`LOW_CONFIDENCE`](crate::LOW_CONFIDENCE).
    pub low_confidence_count: u32,
    /// Draws for each source and for each reason tag, the most frequent first.
    pub sources: Vec<(String, u32)>,
    pub reason_tags: Vec<(String, u32)>,
}
