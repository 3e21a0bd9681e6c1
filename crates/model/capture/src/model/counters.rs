//! Hardware counters, per draw and over time.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counter {
    /// pysdp's key where it has one: `clocks`, `tex_l1_miss_pct`.
    pub key: String,
    /// As the profiler shows it: "% Texture L1 Miss".
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Series {
    pub name: String,
    pub category: Option<String>,
    pub process: Option<String>,
    /// Nanoseconds on the source's clock, and the value then.
    pub samples: Vec<(i64, f64)>,
}
