//! Images, how draws sample them, and their pixels.
//!
//! A format is Vulkan's name without `VK_FORMAT_` and `_BLOCK`: `R8G8B8A8_UNORM`, `ASTC_6x6_SRGB`.

use serde::{Deserialize, Serialize};

use super::{Stage, named_enum};
use crate::BlobId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Image {
    pub id: u64,
    pub name: Option<String>,
    pub format: String,
    pub width: u32,
    pub height: u32,
    pub depth: u32,
    pub layers: u32,
    pub mips: u32,
    pub samples: u32,
    /// The memory that the driver asked for.
    pub gpu_bytes: Option<u64>,
    /// The app can render or store to it.
    pub is_target: bool,
    pub is_transient: bool,
    /// It belongs to a swapchain or is shared with another process or API.
    pub is_external: bool,
}

/// An image as one shader variable sees it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Texture {
    pub image_id: u64,
    pub usage: TextureUsage,
    /// The variable's name in the shader.
    pub variable: Option<String>,
    pub stages: Vec<Stage>,
    pub set: Option<u32>,
    pub binding: Option<u32>,
    pub element: u32,
    pub view: Option<View>,
    pub sampler: Option<Sampler>,
    /// Its contents when the pass began: the view's mips from the largest kept to the smallest.
    pub levels: Vec<Pixels>,
    /// Why `levels` is empty.
    pub missing: Option<String>,
}

named_enum! {
    #[derive(Default)]
    TextureUsage {
        #[default]
        Sampled = "sampled",
        StorageRead = "storage_read",
        StorageWrite = "storage_write",
        InputAttachment = "input_attachment",
    }
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct View {
    pub name: Option<String>,
    /// `1D`, `2D`, `3D`, `CUBE`, `1D_ARRAY`, `2D_ARRAY` or `CUBE_ARRAY`.
    pub kind: String,
    pub format: String,
    pub base_mip: u32,
    pub mips: u32,
    pub base_layer: u32,
    pub layers: u32,
    /// Four of `rgba01`; absent when it changes nothing.
    pub swizzle: Option<String>,
}

/// Enumerants are Vulkan's names without their prefix (`LINEAR`, `CLAMP_TO_EDGE`).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Sampler {
    pub name: Option<String>,
    pub mag_filter: String,
    pub min_filter: String,
    pub mipmap_mode: String,
    pub address_modes: [String; 3],
    pub max_anisotropy: Option<f32>,
    pub compare: Option<String>,
    pub lod_bias: f32,
    pub min_lod: f32,
    pub max_lod: f32,
}

impl Sampler {
    /// An app may give ∞ for "no limit", which a frame cannot hold.
    pub fn made_finite(self) -> Self {
        let finite = |it: f32| if it.is_nan() { 0.0 } else { it.clamp(f32::MIN, f32::MAX) };
        Self {
            max_anisotropy: self.max_anisotropy.map(finite),
            lod_bias: finite(self.lod_bias),
            min_lod: finite(self.min_lod),
            max_lod: finite(self.max_lod),
            ..self
        }
    }
}

/// One mip level, with its layers or depth slices one after another and rows tightly packed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Pixels {
    pub blob: BlobId,
    /// A texel format, or `PNG`, `JPEG` or `BMP` when the blob is such a file. Of a depth and
    /// stencil image this is one aspect: `D16_UNORM`, `X8_D24_UNORM_PACK32`, `D32_SFLOAT`, `S8_UINT`.
    pub format: String,
    pub width: u32,
    pub height: u32,
    /// Layers, cube faces or depth slices.
    pub slices: u32,
    pub mip: u32,
}
