//! Experiments: the real pass, timed with one thing taken away from some of its draws.

use serde::{Deserialize, Serialize};

use super::{Estimate, Pixels, named_enum};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Experiment {
    pub kind: ExperimentKind,
    pub pass_id: u32,
    /// The draws that were changed: one, or a group that shares a pipeline.
    pub api_ids: Vec<u64>,
    /// What the pass gained; absent when the experiment could not run.
    pub saving: Option<Estimate>,
    /// Why it could not run.
    pub reason: Option<String>,
    /// Other draws passed a different number of samples, so the saving includes their change.
    #[serde(default)]
    pub changes_other_draws: bool,
    pub replacement: Option<Replacement>,
}

named_enum! {
    ExperimentKind {
        /// The draws are left out: their whole cost.
        Remove = "remove",
        /// A 1×1 scissor: all per-pixel cost. What remains is geometry.
        Scissor = "scissor",
        /// A flat fragment shader that keeps discard and depth writes: shading.
        FlatShader = "flat_shader",
        /// Every sample reads one texel: texture traffic.
        OneTexel = "one_texel",
        /// The user's own shader.
        Replace = "replace",
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Replacement {
    pub shader_id: u64,
    pub file: String,
    pub difference: Option<ImageDifference>,
    /// The pass's output with the replacement.
    pub output: Option<Pixels>,
}

/// Between a pass's output with and without a change, where 1 is the range of a UNORM channel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ImageDifference {
    pub pixels: u64,
    pub changed_pixels: u64,
    pub max_difference: f64,
    pub root_mean_square: f64,
}
