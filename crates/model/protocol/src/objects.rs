//! The app's objects. Their ids are never reused and are unique across kinds, unlike handles.

use drawscope_capture::{Buffer, Image, Sampler, Stage, View};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Objects {
    pub pipelines: Vec<PipelineObject>,
    pub modules: Vec<Module>,
    pub images: Vec<Image>,
    pub views: Vec<ViewObject>,
    pub samplers: Vec<(u64, Sampler)>,
    pub buffers: Vec<Buffer>,
    pub sets: Vec<DescriptorSet>,
    #[serde(default)]
    pub programs: Vec<crate::ProgramObject>,
}

/// A pipeline with its libraries folded in, or one combination of shader objects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PipelineObject {
    pub id: u64,
    pub name: Option<String>,
    pub layout_id: Option<u64>,
    pub stages: Vec<StageObject>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StageObject {
    pub stage: Stage,
    /// Absent when the app gave the driver a binary or an identifier instead of SPIR-V.
    pub module_id: Option<u64>,
    pub entry_point: String,
    /// Each constant's id and its bytes, little-endian.
    pub specialization: Vec<(u32, u64)>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Module {
    pub id: u64,
    pub name: Option<String>,
    pub spirv: ByteBuf,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct ViewObject {
    pub id: u64,
    pub image_id: u64,
    pub view: View,
    /// It shows the stencil aspect alone.
    pub is_stencil: bool,
}

/// What a set held at one submit. Descriptors that were never written, are null, or name a
/// destroyed object are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct DescriptorSet {
    pub id: u64,
    /// Sorted by binding, then element.
    pub descriptors: Vec<Descriptor>,
    /// Bindings that hold something which the layer could not identify.
    pub unknown_bindings: Vec<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Descriptor {
    pub binding: u32,
    pub element: u32,
    pub view_id: Option<u64>,
    pub sampler_id: Option<u64>,
    /// Of a uniform, storage or texel buffer.
    pub buffer: Option<BufferRange>,
    /// The `VkFormat` of a texel buffer.
    pub texel_format: Option<u32>,
    pub dynamic_index: Option<u32>,
    /// The bytes of an inline uniform block.
    pub inline: Option<ByteBuf>,
}

#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize,
)]
pub struct BufferRange {
    pub buffer_id: u64,
    pub offset: u64,
    pub size: u64,
}
