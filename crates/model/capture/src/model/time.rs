//! Measured times, which always say how they were measured or why they were not.

use serde::{Deserialize, Serialize};

use super::{is_default, named_enum};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct GpuTime {
    #[serde(skip_serializing_if = "is_default")]
    pub estimate: Option<Estimate>,
    #[serde(skip_serializing_if = "is_default")]
    pub method: Option<Method>,
    /// Why there is no estimate, or what to keep in mind about the one there is.
    #[serde(skip_serializing_if = "is_default")]
    pub reason: Option<String>,
}

impl GpuTime {
    pub fn measured(estimate: Estimate, method: Method) -> Self {
        Self { estimate: Some(estimate), method: Some(method), reason: None }
    }

    pub fn missing(reason: impl Into<String>) -> Self {
        Self { estimate: None, method: None, reason: Some(reason.into()) }
    }

    pub fn ns(&self) -> Option<f64> {
        self.estimate.map(|estimate| estimate.ns)
    }

    pub fn is_estimated(&self) -> bool {
        self.method == Some(Method::Estimated)
    }
}

/// A time or a saving. A saving is signed: leaving out an occluder can slow a pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    pub ns: f64,
    /// The 95% interval; absent when too few samples were taken to know the noise.
    pub interval: Option<Interval>,
    pub samples: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Interval {
    pub low_ns: f64,
    pub high_ns: f64,
}

named_enum! {
    Method {
        /// The intact pass with and without the draw.
        Ablation = "ablation",
        /// A query that sums over tiles.
        Elapsed = "elapsed",
        /// Consecutive bottom-of-pipe timestamps.
        Timestamp = "timestamp",
        /// The pass with only that draw, less the pass with none.
        Isolated = "isolated",
        /// A share of a measured group's time.
        Estimated = "estimated",
        /// A pass or frame timed in undisturbed frames.
        Survey = "survey",
        /// A pass timed by replaying it whole.
        Replay = "replay",
        /// Read from another tool's file.
        Imported = "imported",
        /// The time that a software driver spent in the app's calls.
        WallClock = "wall_clock",
    }
}
