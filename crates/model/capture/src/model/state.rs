//! Fixed-function state as a draw saw it: the pipeline's, with dynamic state applied.
//!
//! Enumerants are Vulkan's names without their prefix (`LESS_OR_EQUAL`, `SRC_ALPHA`, `BACK`).

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct RenderState {
    /// Absent when the depth test is off.
    pub depth_compare: Option<String>,
    pub depth_write: bool,
    pub depth_bias: bool,
    pub stencil_test: bool,
    pub cull_mode: String,
    pub front_face: String,
    pub polygon_mode: String,
    pub rasterizer_discard: bool,
    pub samples: u32,
    pub alpha_to_coverage: bool,
    /// One for each colour attachment of the subpass.
    pub color_targets: Vec<ColorTarget>,
    /// The first viewport: x, y, width, height.
    pub viewport: Option<[f32; 4]>,
    /// The first scissor: x, y, width, height.
    pub scissor: Option<[i64; 4]>,
}

impl RenderState {
    pub fn blends(&self) -> bool {
        self.color_targets.iter().any(|target| target.blend.is_some() && target.write_mask != 0)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct ColorTarget {
    /// Red is bit 0, alpha bit 3.
    pub write_mask: u32,
    /// Absent when blending is off.
    pub blend: Option<Blend>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Blend {
    pub color: BlendEquation,
    pub alpha: BlendEquation,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct BlendEquation {
    pub source: String,
    pub destination: String,
    pub operation: String,
}
