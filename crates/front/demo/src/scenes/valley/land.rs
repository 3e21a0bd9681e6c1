//! The ground, the lake's surface and the sky.

use anyhow::Result;
use glam::{Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::{
    camera::CAMPFIRE,
    stage::{Stage, solid},
    textures,
};
use crate::{
    category::Category,
    gpu::{Binding, Depth, Draw, Filter, Gpu, PipelineSpec, shader},
    scenes::{
        mesh::{Colour, Mesh, Vertex, rgb},
        noise::{fractal, ramp},
    },
};

const LAKE_CENTRE: Vec2 = vec2(-11.0, -22.0);
const LAKE_RADII: Vec2 = vec2(21.0, 26.0);
const CHUNKS: [u32; 2] = [4, 5];
const NEAR_CHUNK_ROWS: u32 = 3;
const CHUNK_CELLS: u32 = 16;

/// The water is at 0.
pub fn height(at: Vec2) -> f32 {
    let noise =
        |scale: f32, octaves| fractal(at.x / scale + 40.0, at.y / scale + 40.0, 256, octaves);
    let from_lake = ((at - LAKE_CENTRE) / LAKE_RADII).length() + 0.3 * (noise(9.0, 2) - 0.5);
    let shore = -1.6 + 2.6 * ramp(0.7, 1.17, from_lake);
    let hills = ramp(1.2, 2.6, from_lake) * ramp(8.0, 30.0, at.distance(CAMPFIRE.xz())) * 11.0;
    let ridges = 1.0 - (2.0 * noise(42.0, 4) - 1.0).abs();
    // The range dips where the sun sets.
    let pass = 0.36 + 0.64 * ramp(0.03, 0.42, (at.x / (23.0 - at.y).max(1.0) + 0.355).abs());
    let mountains = ramp(-52.0, -125.0, at.y) * pass * (6.0 + 32.0 * ridges * ridges);
    shore + hills * noise(17.0, 3) * pass + mountains
}

pub fn ground(x: f32, z: f32) -> Vec3 {
    vec3(x, height(vec2(x, z)), z)
}

/// Trodden earth: 1 round the fire and along the path to the village, 0 in the grass.
pub fn trodden(at: Vec2) -> f32 {
    let along = ((CAMPFIRE.z - at.y) / 26.0).clamp(-0.4, 1.0);
    let path_x = CAMPFIRE.x + 15.0 * along.abs().powf(0.7) + 1.2 * (along * 7.0).sin();
    let path = ramp(1.7, 0.6, at.distance(vec2(path_x, CAMPFIRE.z - along * 26.0)));
    path.max(ramp(3.8, 2.2, at.distance(CAMPFIRE.xz())))
}

pub fn vertex(at: Vec2) -> Vertex {
    let position = ground(at.x, at.y);
    let step = 0.4 + at.length() * 0.015;
    let rise = |towards: Vec2| height(at + towards * step) - position.y;
    let normal = vec3(-rise(Vec2::X), step, -rise(Vec2::Y)).normalize();
    let patches = fractal(at.x / 5.0, at.y / 5.0, 256, 2);
    let grass = vec3(0.22, 0.42, 0.2).lerp(vec3(0.47, 0.55, 0.2), ramp(0.3, 0.7, patches));
    let layers = [
        (vec3(0.56, 0.45, 0.33), trodden(at)),
        (vec3(0.72, 0.62, 0.46), ramp(0.55, 0.2, position.y)),
        (vec3(0.36, 0.33, 0.38), ramp(7.0, 13.0, position.y)),
        (vec3(1.0, 0.97, 1.0), ramp(20.0, 24.0, position.y + 8.0 * (patches - 0.5))),
    ];
    let (mut colour, mut bare) = (grass, 0.0f32);
    for (layer, cover) in layers {
        (colour, bare) = (colour.lerp(layer, cover), bare.max(cover));
    }
    Vertex { position, normal, uv: at * 0.22, colour: pack(colour, bare) }
}

fn pack(colour: Vec3, alpha: f32) -> Colour {
    colour.extend(alpha).to_array().map(|it| (it * 255.0) as u8)
}

pub fn add(gpu: &Gpu, stage: &mut Stage) -> Result<()> {
    let detail = Binding::Texture(gpu.texture("Ground", &textures::ground())?, Filter::Tiled);
    let spec = |fragment| solid(shader!("terrain.vert"), Some(fragment), &[Vertex::STREAM]);
    let near =
        gpu.material("Terrain", stage.main, spec(shader!("terrain.frag")), &stage.lit(&[detail]))?;
    let far = gpu.material(
        "Far terrain",
        stage.main,
        spec(shader!("terrain_far.frag")),
        &stage.lit(&[]),
    )?;
    for index in 0..CHUNKS[0] * CHUNKS[1] {
        let (chunk_x, chunk_z) = (index % CHUNKS[0], index / CHUNKS[0]);
        // The grid fans out from the camera, so cells are about equally large on screen.
        let mesh = Mesh::grid(CHUNK_CELLS, CHUNK_CELLS, |column, row| {
            let across = (chunk_x * CHUNK_CELLS + column) as f32 / (CHUNKS[0] * CHUNK_CELLS) as f32;
            let away = (chunk_z * CHUNK_CELLS + row) as f32 / (CHUNKS[1] * CHUNK_CELLS) as f32;
            let range = 6.0 + 40.0 * away + 125.0 * away.powi(3);
            vertex(vec2((across * 2.0 - 1.0) * (range * 0.85 + 4.0), 23.0 - range))
        });
        let material = if chunk_z < NEAR_CHUNK_ROWS { near } else { far };
        let name = format!("Terrain chunk {chunk_x},{chunk_z}");
        let draw = Draw::new(&name, Category::Terrain, material, mesh.upload(gpu, &name)?);
        // Only the hills behind the village are both near and high enough to shade anything.
        if chunk_x == CHUNKS[0] - 1 && (1..NEAR_CHUNK_ROWS).contains(&chunk_z) {
            stage.cast_shadow(&draw);
        }
        stage.solids.push(draw);
    }
    Ok(())
}

pub fn lake() -> Mesh {
    const CELLS: u32 = 14;
    Mesh::grid(CELLS, CELLS, |column, row| {
        let place = vec2(column as f32, (CELLS - row) as f32) / CELLS as f32 * 2.0 - 1.0;
        let at = LAKE_CENTRE + place * LAKE_RADII * 1.15;
        let bed = vec3(0.2, 0.42, 0.42).lerp(vec3(0.05, 0.17, 0.27), ramp(0.2, -1.5, height(at)));
        Vertex { position: vec3(at.x, 0.0, at.y), normal: Vec3::Y, uv: at, colour: pack(bed, 0.0) }
    })
}

pub fn sky(gpu: &Gpu, stage: &Stage) -> Result<Draw> {
    let clouds = Binding::Texture(gpu.texture("Clouds", &textures::clouds())?, Filter::Tiled);
    let spec = solid(shader!("sky.vert"), Some(shader!("sky.frag")), &[Vertex::POSITIONS]);
    let spec = PipelineSpec { depth: Depth::Test, ..spec };
    let material = gpu.material("Sky", stage.main, spec, &[stage.world(), clouds])?;
    let dome = Mesh::lathe(&[(1.0, -0.05), (0.9, 0.45), (0.55, 0.85), (0.0, 1.0)], 12, rgb(0));
    Ok(Draw::new("Sky", Category::Scene, material, dome.upload(gpu, "Sky dome")?))
}
