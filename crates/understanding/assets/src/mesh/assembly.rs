//! Primitive assembly: from a topology and a run of vertices to a plain list.

use drawscope_capture::{BlobSource, Mesh, MeshRange};

use super::{IndexData, Primitive};
use crate::{AssetError, Result};

/// A draw with no buffers can claim billions of vertices at no cost to the file.
const MAX_FETCHES: u64 = 1 << 24;

pub(super) struct Assembly {
    pub primitive: Primitive,
    /// Vertex numbers, [`Primitive::corners`] for each primitive.
    pub corners: Vec<u32>,
    /// Where each range's corners begin.
    pub range_starts: Vec<usize>,
    /// The distinct vertices that are read, sorted.
    pub vertices: Vec<u32>,
    /// How many times a vertex is asked for.
    pub fetches: u64,
}

/// Primitive `n` has the vertices at `n * step` plus each of `picks`, and needs `span` of them.
struct Pattern {
    primitive: Primitive,
    span: usize,
    step: usize,
    picks: &'static [usize],
}

impl Pattern {
    fn of(topology: &str) -> Result<Self> {
        let (primitive, span, step, picks): (_, _, _, &[_]) = match topology {
            "POINT_LIST" | "PATCH_LIST" => (Primitive::Points, 1, 1, &[0]),
            "LINE_LIST" => (Primitive::Lines, 2, 2, &[0, 1]),
            "LINE_STRIP" => (Primitive::Lines, 2, 1, &[0, 1]),
            "LINE_LIST_WITH_ADJACENCY" => (Primitive::Lines, 4, 4, &[1, 2]),
            "LINE_STRIP_WITH_ADJACENCY" => (Primitive::Lines, 4, 1, &[1, 2]),
            "TRIANGLE_LIST" => (Primitive::Triangles, 3, 3, &[0, 1, 2]),
            "TRIANGLE_STRIP" | "TRIANGLE_FAN" => (Primitive::Triangles, 3, 1, &[0, 1, 2]),
            "TRIANGLE_LIST_WITH_ADJACENCY" => (Primitive::Triangles, 6, 6, &[0, 2, 4]),
            "TRIANGLE_STRIP_WITH_ADJACENCY" => (Primitive::Triangles, 6, 2, &[0, 2, 4]),
            _ => {
                return Err(AssetError::Invalid(format!("the topology {topology:?} is not known")));
            }
        };
        Ok(Self { primitive, span, step, picks })
    }

    fn add(&self, run: &[u32], is_fan: bool, corners: &mut Vec<u32>) {
        let is_strip = self.primitive == Primitive::Triangles && self.step < self.span && !is_fan;
        for (number, window) in run.windows(self.span).step_by(self.step).enumerate() {
            let start = corners.len();
            corners.extend(self.picks.iter().map(|pick| window[*pick]));
            match &mut corners[start..] {
                [first, ..] if is_fan => *first = run[0],
                // Repeated vertices only join one strip to the next.
                [a, b, c] if is_strip && (a == b || b == c || a == c) => corners.truncate(start),
                [_, b, c] if is_strip && number % 2 == 1 => std::mem::swap(b, c),
                _ => {}
            }
        }
    }
}

pub(super) fn assemble(mesh: &Mesh, blobs: &(impl BlobSource + ?Sized)) -> Result<Assembly> {
    let pattern = Pattern::of(&mesh.topology)?;
    let bytes = mesh.indices.as_ref().map(|indices| blobs.blob(&indices.data)).transpose()?;
    let indices = mesh.indices.as_ref().zip(bytes.as_deref()).map(|(indices, bytes)| IndexData {
        bytes,
        index_bytes: indices.index_bytes,
        first_index: indices.first_index,
    });
    let length = |range: &MeshRange| match indices {
        Some(indices) => (indices.bytes_of(range).len() / indices.width()) as u64,
        None => range.count.into(),
    };
    let total: u64 = mesh.ranges.iter().map(length).sum();
    if total > MAX_FETCHES {
        let cause = format!("a mesh of {total} indices is over the limit of {MAX_FETCHES}");
        return Err(AssetError::Invalid(cause));
    }
    let (mut corners, mut range_starts, mut vertices) = (Vec::new(), Vec::new(), Vec::new());
    for range in &mesh.ranges {
        range_starts.push(corners.len());
        let fetched: Vec<Option<u32>> = match indices {
            Some(indices) => indices.vertices(range, mesh.primitive_restart).collect(),
            None => (range.first..range.first.saturating_add(range.count)).map(Some).collect(),
        };
        for run in fetched.split(Option::is_none) {
            let start = vertices.len();
            vertices.extend(run.iter().flatten());
            pattern.add(&vertices[start..], mesh.topology == "TRIANGLE_FAN", &mut corners);
        }
    }
    let fetches = vertices.len() as u64;
    vertices.sort_unstable();
    vertices.dedup();
    Ok(Assembly { primitive: pattern.primitive, corners, range_starts, vertices, fetches })
}
