//! Geometry as a draw fetched it.

use serde::{Deserialize, Serialize};

use crate::BlobId;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Mesh {
    /// Vulkan's name without its prefix: `TRIANGLE_LIST`, `TRIANGLE_STRIP`.
    pub topology: String,
    pub primitive_restart: bool,
    pub attributes: Vec<Attribute>,
    pub streams: Vec<Stream>,
    pub indices: Option<Indices>,
    /// One for a plain draw, several for an indirect or multi-draw call.
    pub ranges: Vec<MeshRange>,
    /// An imported mesh that exists only as Wavefront OBJ text.
    pub obj: Option<BlobId>,
    pub statistics: Option<MeshStatistics>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Attribute {
    pub location: u32,
    /// The vertex shader's name for it.
    pub name: Option<String>,
    pub binding: u32,
    pub format: String,
    pub offset: u32,
}

/// The part of one vertex buffer binding that the draw reads.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Stream {
    pub binding: u32,
    pub stride: u32,
    pub per_instance: bool,
    /// The vertex or instance that `data` starts with.
    pub first_element: u32,
    pub data: Option<BlobId>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Indices {
    /// 1, 2 or 4.
    pub index_bytes: u32,
    /// The index that `data` starts with.
    pub first_index: u32,
    pub data: BlobId,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct MeshRange {
    /// The first index or, with no indices, the first vertex.
    pub first: u32,
    pub count: u32,
    pub vertex_offset: i32,
}

/// Of one instance.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct MeshStatistics {
    /// Distinct vertices.
    pub vertex_count: u64,
    pub face_count: u64,
    pub normal_count: u64,
    pub uv_count: u64,
    /// The least and the greatest corner.
    pub bounds: Option<[[f32; 3]; 2]>,
    pub bytes_per_vertex: Option<u32>,
    /// Indices for each distinct vertex.
    pub index_reuse: Option<f64>,
}
