//! Triangles that share no vertex, each vertex a position and a normal.

use std::f32::consts::TAU;

pub type Vertex = [f32; 6];

/// A surface over the unit square, cut into this many cells each way.
fn grid([across, up]: [u32; 2], vertex: impl Fn(f32, f32) -> Vertex) -> Vec<Vertex> {
    let corners = [[0, 0], [1, 0], [1, 1], [0, 0], [1, 1], [0, 1]];
    let cells = (0..across).flat_map(|x| (0..up).map(move |y| [x, y]));
    let points = cells.flat_map(|[x, y]| corners.map(|[right, above]| [x + right, y + above]));
    points.map(|[x, y]| vertex(x as f32 / across as f32, y as f32 / up as f32)).collect()
}

pub fn square() -> Vec<Vertex> {
    grid([1, 1], |u, v| [2.0 * u - 1.0, 2.0 * v - 1.0, 0.0, 0.0, 0.0, 1.0])
}

pub fn hills() -> Vec<Vertex> {
    grid([48, 1], |u, v| {
        let top = 0.5 + 0.3 * (u * 9.0).sin() + 0.2 * (u * 23.0 + 1.0).sin();
        [2.0 * u - 1.0, v * (top + 1.0) - 1.0, 0.0, -0.4 * v * (u * 9.0).cos(), v, 0.7]
    })
}

pub fn cone() -> Vec<Vertex> {
    grid([10, 1], |u, v| {
        let (x, z) = (u * TAU).sin_cos();
        [x * (1.0 - v), 2.0 * v - 1.0, z * (1.0 - v), x, 0.4, z]
    })
}

/// A tube that is tied in a trefoil.
pub fn knot(triangles: u32) -> Vec<Vertex> {
    let around = ((triangles as f32 / 16.0).sqrt() as u32).max(4);
    grid([triangles / 2 / around, around], |u, v| {
        let ((sine, cosine), (wave, swell)) =
            ((2.0 * TAU * u).sin_cos(), (3.0 * TAU * u).sin_cos());
        let (z, outward) = (TAU * v).sin_cos();
        let (normal, radius) = ([outward * cosine, outward * sine, z], 0.55 + 0.25 * swell);
        let centre = [radius * cosine, radius * sine, 0.3 * wave];
        let [x, y, z] = [0, 1, 2].map(|axis| centre[axis] + 0.13 * normal[axis]);
        [x, y, z, normal[0], normal[1], normal[2]]
    })
}
