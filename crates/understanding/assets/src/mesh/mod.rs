//! Geometry as a draw assembled it.

mod assembly;
mod attributes;
mod indices;
mod obj;

use drawscope_capture::{BlobSource, Mesh, MeshStatistics};
pub use indices::{IndexData, vertex_range};
pub use obj::{mesh_obj, obj_statistics};

use self::assembly::{Assembly, assemble};
pub use self::attributes::stream_bytes;
use self::attributes::{Columns, Source};
use crate::{AssetError, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Primitive {
    /// Also the control points of tessellation patches.
    Points,
    Lines,
    Triangles,
}

impl Primitive {
    pub fn corners(self) -> usize {
        match self {
            Self::Points => 1,
            Self::Lines => 2,
            Self::Triangles => 3,
        }
    }
}

/// One instance, before the vertex shader, with strips and fans turned into lists.
#[derive(Clone, Debug, PartialEq)]
pub struct Geometry {
    pub primitive: Primitive,
    /// The vertices that the draw reads, in the order of their numbers.
    pub positions: Vec<[f32; 3]>,
    /// One for each position, or none at all.
    pub normals: Vec<[f32; 3]>,
    pub uvs: Vec<[f32; 2]>,
    /// Positions in `positions`: [`Primitive::corners`] for each primitive.
    pub indices: Vec<u32>,
    /// Where in `indices` each of the mesh's ranges begins.
    pub range_starts: Vec<usize>,
    /// Primitives that were left out because a corner lies outside the captured data.
    pub dropped_primitives: u64,
}

/// Of a mesh with vertex streams. An imported one has only its OBJ text: see [`mesh_obj`].
pub fn decode_mesh(mesh: &Mesh, blobs: &(impl BlobSource + ?Sized)) -> Result<Geometry> {
    let assembly = assemble(mesh, blobs)?;
    let columns = Columns::choose(mesh, blobs, &assembly.vertices)?;
    let position =
        columns.position.as_ref().ok_or_else(|| {
            AssetError::Missing(match mesh.attributes.is_empty() {
            true => "the draw has no vertex attributes: its shader makes or fetches the vertices",
            false => "no captured vertex attribute can be a position",
        }.to_owned())
        })?;
    let mut geometry = Geometry {
        primitive: assembly.primitive,
        positions: Vec::new(),
        normals: Vec::new(),
        uvs: Vec::new(),
        indices: Vec::new(),
        range_starts: Vec::new(),
        dropped_primitives: 0,
    };
    let mut kept = Vec::new();
    for &vertex in &assembly.vertices {
        let Some([x, y, z, _]) = columns.read(position, vertex) else { continue };
        let read = |source: &Source| columns.read(source, vertex).unwrap_or_default();
        kept.push(vertex);
        geometry.positions.push([x, y, z]);
        geometry.normals.extend(columns.normal.as_ref().map(read).map(|[x, y, z, _]| [x, y, z]));
        geometry.uvs.extend(columns.uv.as_ref().map(read).map(|[u, v, ..]| [u, v]));
    }
    let (size, mut range_starts) =
        (assembly.primitive.corners(), assembly.range_starts.iter().peekable());
    for (number, corners) in assembly.corners.chunks(size).enumerate() {
        let start = geometry.indices.len();
        while range_starts.next_if(|first| **first <= number * size).is_some() {
            geometry.range_starts.push(start);
        }
        let found = corners.iter().filter_map(|vertex| kept.binary_search(vertex).ok());
        geometry.indices.extend(found.map(|at| at as u32));
        if geometry.indices.len() - start < corners.len() {
            geometry.indices.truncate(start);
            geometry.dropped_primitives += 1;
        }
    }
    geometry.range_starts.resize(mesh.ranges.len(), geometry.indices.len());
    Ok(geometry)
}

/// Works without vertex data too, though then it has no bounds.
pub fn mesh_statistics(mesh: &Mesh, blobs: &(impl BlobSource + ?Sized)) -> Result<MeshStatistics> {
    if let Some(obj) = &mesh.obj {
        return Ok(obj_statistics(&blobs.blob(obj)?));
    }
    let Assembly { primitive, corners, vertices, fetches, .. } = assemble(mesh, blobs)?;
    let columns = Columns::choose(mesh, blobs, &vertices)?;
    let positions =
        vertices.iter().filter_map(|vertex| columns.read(columns.position.as_ref()?, *vertex));
    let vertex_count = vertices.len() as u64;
    Ok(MeshStatistics {
        vertex_count,
        face_count: if primitive == Primitive::Triangles { corners.len() as u64 / 3 } else { 0 },
        normal_count: if columns.normal.is_some() { vertex_count } else { 0 },
        uv_count: if columns.uv.is_some() { vertex_count } else { 0 },
        bounds: bounds(positions.map(|[x, y, z, _]| [x, y, z])),
        bytes_per_vertex: attributes::bytes_per_vertex(mesh),
        index_reuse: (mesh.indices.is_some() && vertex_count > 0)
            .then(|| fetches as f64 / vertex_count as f64),
    })
}

fn bounds(positions: impl Iterator<Item = [f32; 3]>) -> Option<[[f32; 3]; 2]> {
    let finite = positions.filter(|position| position.iter().all(|value| value.is_finite()));
    finite.fold(None, |bounds, position| {
        let [least, most] = bounds.unwrap_or([position; 2]);
        Some([
            [0, 1, 2].map(|axis| position[axis].min(least[axis])),
            [0, 1, 2].map(|axis| position[axis].max(most[axis])),
        ])
    })
}
