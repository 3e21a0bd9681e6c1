//! How a frame went by in the running app. Only frames that were kept for a spike have this.

use serde::{Deserialize, Serialize};

/// The `reason` of a spike's time, which does not stand for the build.
pub const SPIKE_REASON: &str = "this frame was a spike";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pacing {
    /// It was over the limit. Otherwise it is a normal frame, kept to compare a spike with.
    pub is_spike: bool,
    pub limit_ns: u64,
    /// From the end of the frame before; of a normal frame, the median of those around it.
    pub wall_ns: u64,
    pub pipelines_created: u32,
    /// The time that the app's threads spent creating them.
    pub compile_ns: u64,
    /// What OpenGL ES calls gave to textures and buffers, and the time that the app spent in them.
    pub upload_bytes: u64,
    pub upload_ns: u64,
}
