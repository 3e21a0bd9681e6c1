//! Wavefront OBJ text.

use std::fmt::{self, Display, Formatter};

use drawscope_capture::{BlobSource, Mesh, MeshStatistics};

use super::{Geometry, Primitive, bounds, decode_mesh};
use crate::Result;

/// An imported mesh's own text, or the decoded mesh.
pub fn mesh_obj(mesh: &Mesh, blobs: &(impl BlobSource + ?Sized)) -> Result<Vec<u8>> {
    match &mesh.obj {
        Some(obj) => Ok(blobs.blob(obj)?),
        None => Ok(Obj(&decode_mesh(mesh, blobs)?).to_string().into_bytes()),
    }
}

struct Obj<'a>(&'a Geometry);

impl Display for Obj<'_> {
    fn fmt(&self, out: &mut Formatter) -> fmt::Result {
        let Geometry {
            primitive,
            positions,
            normals,
            uvs,
            indices,
            range_starts,
            dropped_primitives,
        } = self.0;
        // Readers refuse "NaN" and "inf".
        let finite = |value: f32| if value.is_finite() { value } else { 0.0 };
        if *dropped_primitives > 0 {
            writeln!(out, "# Primitives that lie outside the captured data: {dropped_primitives}")?;
        }
        for (keyword, vectors) in [("v", positions), ("vn", normals)] {
            for [x, y, z] in vectors.iter().map(|vector| vector.map(finite)) {
                writeln!(out, "{keyword} {x} {y} {z}")?;
            }
        }
        // OBJ counts v from a picture's last row, and a GPU from its first.
        for [u, v] in uvs.iter().map(|uv| uv.map(finite)) {
            writeln!(out, "vt {u} {}", 1.0 - v)?;
        }
        // The commands of a multi-draw call are separate objects that all lie at the origin.
        let mut objects =
            range_starts.iter().enumerate().filter(|_| range_starts.len() > 1).peekable();
        for (number, corners) in indices.chunks(primitive.corners()).enumerate() {
            let here = number * primitive.corners();
            while let Some((command, _)) = objects.next_if(|(_, start)| **start <= here) {
                writeln!(out, "o command_{command}")?;
            }
            out.write_str(match primitive {
                Primitive::Points => "p",
                Primitive::Lines => "l",
                Primitive::Triangles => "f",
            })?;
            for at in corners.iter().map(|index| index + 1) {
                match (primitive, uvs.is_empty(), normals.is_empty()) {
                    (Primitive::Triangles, false, false) => write!(out, " {at}/{at}/{at}")?,
                    (Primitive::Triangles, false, true) => write!(out, " {at}/{at}")?,
                    (Primitive::Triangles, true, false) => write!(out, " {at}//{at}")?,
                    _ => write!(out, " {at}")?,
                }
            }
            writeln!(out)?;
        }
        Ok(())
    }
}

/// A polygon counts as the triangles that it would be drawn with.
pub fn obj_statistics(obj: &[u8]) -> MeshStatistics {
    let text = String::from_utf8_lossy(obj);
    let mut statistics = MeshStatistics::default();
    let positions = text.trim_start_matches('\u{feff}').lines().filter_map(|line| {
        let mut words = line.split('#').next()?.split_whitespace();
        match words.next()? {
            "v" => {
                statistics.vertex_count += 1;
                let mut number = || words.next()?.parse().ok();
                return Some([number()?, number()?, number()?]);
            }
            "vn" => statistics.normal_count += 1,
            "vt" => statistics.uv_count += 1,
            "f" => statistics.face_count += words.count().saturating_sub(2) as u64,
            _ => {}
        }
        None
    });
    statistics.bounds = bounds(positions);
    let (corners, vertices) = (statistics.face_count * 3, statistics.vertex_count);
    statistics.index_reuse =
        (corners > 0 && vertices > 0).then(|| corners as f64 / vertices as f64);
    statistics
}
