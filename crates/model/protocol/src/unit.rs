//! A piece of GPU work that is timed by itself, as the layer describes it.

use drawscope_capture::{Draw, Mesh, Pass, RenderState};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{BufferRange, Descriptor};

/// A render pass, one dispatch or ray trace, one transfer, or command buffers that are opaque.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// Its place among the frame's units, from 0.
    pub index: u32,
    /// Equal in two frames when the unit does the same work with the same pipelines.
    pub signature: u64,
    /// Equal in two frames when the unit has the same role (kind, size and formats), even though
    /// its draws differ.
    pub shape: u64,
    /// Complete but for `id`, times and pixels. A transfer unit has one entry in `transfers`, and
    /// an opaque one gives its cause in `notes`.
    pub pass: Pass,
    /// Requests name a draw by its position here. A dispatch or ray trace is the only one.
    pub draws: Vec<UnitDraw>,
    /// The distinct states of its draws; `Draw::state` is a position here.
    pub states: Vec<RenderState>,
    /// Why the layer does not pause for it, so that it is only timed in passing. Transfers and
    /// opaque units always have a reason.
    pub cannot_pause: Option<String>,
    /// Why it cannot be replayed, though the layer pauses and reads work.
    pub cannot_replay: Option<String>,
    /// Another queue was busy and could not be drained, so its times include that work.
    pub is_contended: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct UnitDraw {
    /// With `call`, `kind`, `subpass`, `markers`, `arguments`, `state_calls`, `pipeline_id`,
    /// `state`, the buffers and `notes` filled in.
    pub draw: Draw,
    /// Topology, attributes, and streams without data; `ranges` too, unless it is indirect.
    pub mesh: Option<Mesh>,
    pub indirect: Option<Indirect>,
    pub sets: Vec<BoundSet>,
    /// From offset 0.
    pub push_constants: ByteBuf,
}

/// Where an indirect call finds its arguments: records of `u32`s in Vulkan's layout.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Indirect {
    pub layout: IndirectLayout,
    pub buffer_id: u64,
    pub offset: u64,
    pub stride: u32,
    pub max_count: u32,
    /// A `u32` that lowers `max_count`.
    pub count: Option<BufferRange>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum IndirectLayout {
    /// Vertex count, instance count, first vertex, first instance.
    Draw,
    /// Index count, instance count, first index, vertex offset, first instance.
    DrawIndexed,
    /// x, y, z.
    Groups,
}

/// A set number that is not listed is unbound, or its contents are not known.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct BoundSet {
    pub set: u32,
    /// The id of a [`DescriptorSet`](crate::DescriptorSet).
    pub contents_id: u64,
    /// Indexed by [`Descriptor::dynamic_index`].
    pub dynamic_offsets: Vec<u32>,
}

impl BoundSet {
    /// The bytes that a buffer descriptor of this set stands for, with its dynamic offset applied.
    pub fn range_of(&self, descriptor: &Descriptor) -> Option<BufferRange> {
        let mut range = descriptor.buffer?;
        if let Some(index) = descriptor.dynamic_index {
            range.offset += u64::from(*self.dynamic_offsets.get(index as usize)?);
        }
        Some(range)
    }
}
