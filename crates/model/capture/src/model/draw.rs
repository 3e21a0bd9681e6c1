//! Draws and dispatches.

use serde::{Deserialize, Serialize};

use super::{GpuTime, Label, Pixels, Uniforms, is_default, named_enum};
use crate::BlobId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Draw {
    /// Its id is the draw's `api_id`, unique in the frame.
    pub call: Call,
    /// The id that an imported source gave it, where that is not just `api_id`: "1.1.31".
    #[serde(skip_serializing_if = "is_default")]
    pub dc_id: Option<String>,
    pub kind: DrawKind,
    pub pass_id: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub subpass: u32,
    /// The debug labels around it, outermost first.
    #[serde(skip_serializing_if = "is_default")]
    pub markers: Vec<String>,
    pub arguments: Arguments,
    /// The calls that set state since the draw before.
    #[serde(skip_serializing_if = "is_default")]
    pub state_calls: Vec<Call>,
    pub pipeline_id: Option<u64>,
    pub time: GpuTime,
    #[serde(skip_serializing_if = "is_default")]
    pub work: WorkCounts,
    /// One value for each of the frame's counters, or none at all.
    #[serde(skip_serializing_if = "is_default")]
    pub counters: Vec<Option<f64>>,
    /// Position in the frame's `states`.
    #[serde(skip_serializing_if = "is_default")]
    pub state: Option<u32>,
    /// Positions in the frame's `textures`.
    #[serde(skip_serializing_if = "is_default")]
    pub textures: Vec<u32>,
    /// Position in the frame's `meshes`.
    #[serde(skip_serializing_if = "is_default")]
    pub mesh: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub vertex_buffers: Vec<VertexBuffer>,
    #[serde(skip_serializing_if = "is_default")]
    pub index_buffer: Option<IndexBuffer>,
    /// Uniform blocks and push constants.
    #[serde(skip_serializing_if = "is_default")]
    pub uniforms: Vec<Uniforms>,
    /// How many of its fragments reached each pixel, as `R16_SFLOAT`.
    #[serde(skip_serializing_if = "is_default")]
    pub coverage: Option<Pixels>,
    /// Of a dispatch.
    #[serde(skip_serializing_if = "is_default")]
    pub replay: Option<Box<Replay>>,
    /// A label that came with an import.
    #[serde(skip_serializing_if = "is_default")]
    pub label: Option<Label>,
    /// What could not be captured for this draw, and why.
    #[serde(skip_serializing_if = "is_default")]
    pub notes: Vec<String>,
}

impl Draw {
    pub fn api_id(&self) -> u64 {
        self.call.id
    }
}

/// What a dispatch needs, beside its shader, to run again by itself.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Replay {
    /// A SPIR-V module with no code, and the instructions that describe an extracted dispatch.
    pub description: Option<BlobId>,
    /// Each set and binding, and its bytes just before the dispatch.
    pub bindings: Vec<(u32, u32, BlobId)>,
    /// Why there is no description, or else no bindings.
    pub missing: Option<String>,
}

named_enum! {
    #[derive(Default)]
    DrawKind {
        #[default]
        Draw = "draw",
        MeshTasks = "mesh_tasks",
        Dispatch = "dispatch",
        TraceRays = "trace_rays",
    }
}

/// An API call as text.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Call {
    /// In a recorded frame, its place among the frame's commands, from 1.
    pub id: u64,
    pub name: String,
    pub parameters: String,
}

/// What a call asked for. For an indirect call with several commands, the counts are totals over
/// all instances of all commands, with an `instance_count` of 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(default)]
pub struct Arguments {
    #[serde(skip_serializing_if = "is_default")]
    pub vertex_count: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub index_count: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub instance_count: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub first_vertex: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub first_index: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub vertex_offset: Option<i32>,
    #[serde(skip_serializing_if = "is_default")]
    pub first_instance: Option<u32>,
    /// The number of commands in an indirect or multi-draw call.
    #[serde(skip_serializing_if = "is_default")]
    pub draw_count: Option<u32>,
    /// Workgroups, or the size of a ray trace.
    #[serde(skip_serializing_if = "is_default")]
    pub group_count: Option<[u32; 3]>,
}

/// What the GPU reported doing for a draw, in the intact pass.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct WorkCounts {
    /// Vertices assembled: indices times instances.
    pub vertices: Option<u64>,
    pub vertices_shaded: Option<u64>,
    pub primitives: Option<u64>,
    /// Primitives that left clipping.
    pub primitives_rasterized: Option<u64>,
    /// Fragment shader invocations, which some drivers count in whole blocks of pixels.
    pub fragments: Option<u64>,
    pub samples_passed: Option<u64>,
    pub compute_invocations: Option<u64>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Buffer {
    pub id: u64,
    pub name: Option<String>,
    pub size: Option<u64>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct VertexBuffer {
    pub binding: u32,
    pub buffer_id: u64,
    pub offset: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct IndexBuffer {
    pub buffer_id: u64,
    pub offset: u64,
    /// 1, 2 or 4.
    pub index_bytes: u32,
}
