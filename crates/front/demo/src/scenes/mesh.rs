//! Building meshes from simple shapes.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use ash::vk::{self, Format};
use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use crate::gpu::{Geometry, Gpu, Stream};

/// Red, green and blue with a gamma of 2, and how much the surface glows.
pub type Colour = [u8; 4];

pub const fn rgb(hex: u32) -> Colour {
    [(hex >> 16) as u8, (hex >> 8) as u8, hex as u8, 0]
}

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    pub normal: Vec3,
    pub uv: Vec2,
    pub colour: Colour,
}

impl Vertex {
    pub const STREAM: Stream = Stream {
        stride: size_of::<Self>(),
        rate: vk::VertexInputRate::VERTEX,
        attributes: &[
            (Format::R32G32B32_SFLOAT, 12),
            (Format::R32G32B32_SFLOAT, 12),
            (Format::R32G32_SFLOAT, 8),
            (Format::R8G8B8A8_UNORM, 4),
        ],
    };
    pub const POSITIONS: Stream =
        Stream { attributes: &[(Format::R32G32B32_SFLOAT, 12)], ..Self::STREAM };
}

/// Front faces wind counter-clockwise.
#[derive(Default)]
pub struct Mesh {
    pub vertices: Vec<Vertex>,
    indices: Vec<u32>,
}

impl Mesh {
    /// A sheet of quads. Seen from the front, columns run to the right and rows run up.
    pub fn grid(columns: u32, rows: u32, mut vertex: impl FnMut(u32, u32) -> Vertex) -> Self {
        let mut mesh = Self::default();
        for row in 0..=rows {
            for column in 0..=columns {
                let here = mesh.vertices.len() as u32;
                mesh.vertices.push(vertex(column, row));
                if row < rows && column < columns {
                    let above = here + columns + 1;
                    mesh.indices.extend_from_slice(&[
                        here,
                        here + 1,
                        above + 1,
                        here,
                        above + 1,
                        above,
                    ]);
                }
            }
        }
        mesh
    }

    /// Turns a profile of (radius, height), listed from the bottom up, about the vertical axis.
    pub fn lathe(profile: &[(f32, f32)], sides: u32, colour: Colour) -> Self {
        let last = profile.len() - 1;
        Self::grid(sides, last as u32, |side, row| {
            let row = row as usize;
            let (radius, y) = profile[row];
            let along =
                Vec2::from(profile[(row + 1).min(last)]) - Vec2::from(profile[row.max(1) - 1]);
            let turn = side as f32 / sides as f32;
            let (sin, cos) = (turn * TAU).sin_cos();
            Vertex {
                position: vec3(radius * sin, y, radius * cos),
                normal: vec3(along.y * sin, -along.x, along.y * cos).normalize(),
                uv: vec2(turn * 2.0, y),
                colour,
            }
        })
    }

    pub fn ball(radius: f32, sides: u32, colour: Colour) -> Self {
        let rings = sides / 2 + 1;
        let ring = |ring| (ring as f32 / rings as f32 * PI).sin_cos();
        let profile: Vec<_> =
            (0..=rings).map(ring).map(|(sin, cos)| (radius * sin, -radius * cos)).collect();
        Self::lathe(&profile, sides, colour)
    }

    /// A box that stands on the origin.
    pub fn block(size: Vec3, colour: Colour) -> Self {
        let corner = std::f32::consts::FRAC_1_SQRT_2;
        Self::lathe(&[(0.0, 0.0), (corner, 0.0), (corner, 1.0), (0.0, 1.0)], 4, colour)
            .transformed(Mat4::from_scale(size) * Mat4::from_rotation_y(PI / 4.0))
            .faceted()
    }

    /// Adds a flat convex polygon, with its texture projected along the axis that it faces most.
    pub fn polygon(&mut self, corners: &[Vec3], colour: Colour) {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        if normal.length_squared() < 1e-10 {
            return;
        }
        let normal = normal.normalize();
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.iter().map(|&position| {
            let uv = match normal.abs().max_position() {
                0 => position.zy(),
                1 => position.xz(),
                _ => position.xy(),
            };
            Vertex { position, normal, uv: uv * 0.5, colour }
        }));
        let fan = (2..corners.len() as u32).flat_map(|it| [first, first + it - 1, first + it]);
        self.indices.extend(fan);
    }

    /// The same shape with a flat normal for each triangle.
    pub fn faceted(self) -> Self {
        let mut mesh = Self::default();
        for triangle in self.indices.chunks_exact(3) {
            let corners = [0, 1, 2].map(|it| self.vertices[triangle[it] as usize]);
            mesh.polygon(&corners.map(|it| it.position), corners[0].colour);
        }
        mesh
    }

    /// The same shape with no vertex shared between triangles, as some exporters write it.
    pub fn unwelded(self) -> Self {
        let vertices: Vec<_> = self.indices.iter().map(|&it| self.vertices[it as usize]).collect();
        Self { indices: (0..vertices.len() as u32).collect(), vertices }
    }

    /// Moves each vertex and leaves its normal.
    pub fn warped(mut self, warp: impl Fn(Vec3) -> Vec3) -> Self {
        self.vertices.iter_mut().for_each(|vertex| vertex.position = warp(vertex.position));
        self
    }

    pub fn transformed(mut self, matrix: Mat4) -> Self {
        let normals = matrix.inverse().transpose();
        for vertex in &mut self.vertices {
            vertex.position = matrix.transform_point3(vertex.position);
            vertex.normal = normals.transform_vector3(vertex.normal).normalize();
        }
        self
    }

    pub fn moved(self, x: f32, y: f32, z: f32) -> Self {
        self.warped(|position| position + vec3(x, y, z))
    }

    pub fn with(mut self, other: Self) -> Self {
        let base = self.vertices.len() as u32;
        self.vertices.extend(other.vertices);
        self.indices.extend(other.indices.iter().map(|index| base + index));
        self
    }

    pub fn upload(&self, gpu: &Gpu, name: &str) -> Result<Geometry> {
        Ok(Geometry {
            streams: vec![gpu.upload(name, &self.vertices, vk::BufferUsageFlags::VERTEX_BUFFER)?],
            indices: Some(gpu.upload(name, &self.indices, vk::BufferUsageFlags::INDEX_BUFFER)?),
            ..Geometry::generated(self.indices.len() as u32, 1)
        })
    }
}
