//! Skinned villagers, most of them dancing round the fire.

use std::f32::consts::{PI, TAU};

use anyhow::Result;
use ash::vk::{self, Format};
use glam::{EulerRot, Mat4, Vec3, vec3, vec4};

use super::{
    camera::CAMPFIRE,
    land::ground,
    props::place,
    stage::{Stage, solid},
    textures,
};
use crate::{
    category::Category,
    gpu::{Binding, Draw, Filter, Geometry, Gpu, HostBuffer, Stream, shader},
    scenes::{
        mesh::{Colour, Mesh, Vertex, rgb},
        noise::ramp,
    },
};

const DANCERS: usize = 7;
/// Place and heading.
const WALKERS: [(f32, f32, f32); 5] =
    [(8.6, 4.4, -0.9), (10.2, 1.2, -0.6), (13.0, -5.0, -0.4), (-3.6, 9.6, -2.2), (2.0, 1.6, 3.4)];
const FIGURES: usize = DANCERS + WALKERS.len();

/// Each bone's parent and pivot: hips, chest, head, then two bones for each arm and each leg.
const SKELETON: [(usize, Vec3); 11] = [
    (0, vec3(0.0, 0.6, 0.0)),
    (0, vec3(0.0, 0.8, 0.0)),
    (1, vec3(0.0, 1.15, 0.0)),
    (1, vec3(0.24, 1.08, 0.0)),
    (3, vec3(0.24, 0.83, 0.0)),
    (1, vec3(-0.24, 1.08, 0.0)),
    (5, vec3(-0.24, 0.83, 0.0)),
    (0, vec3(0.11, 0.6, 0.0)),
    (7, vec3(0.11, 0.32, 0.0)),
    (0, vec3(-0.11, 0.6, 0.0)),
    (9, vec3(-0.11, 0.32, 0.0)),
];

/// Four joints and four weights.
type Skin = [[u8; 4]; 2];
const SKIN_STREAM: Stream = Stream {
    stride: size_of::<Skin>(),
    rate: vk::VertexInputRate::VERTEX,
    attributes: &[(Format::R8G8B8A8_UINT, 4), (Format::R8G8B8A8_UNORM, 4)],
};

pub struct Figures {
    bones: HostBuffer,
}

impl Figures {
    pub fn add(gpu: &Gpu, stage: &mut Stage) -> Result<Self> {
        let size = FIGURES * SKELETON.len() * size_of::<Mat4>();
        let bones = gpu.host_buffer("Bones", size, vk::BufferUsageFlags::UNIFORM_BUFFER)?;
        let skeletons = Binding::Bones(bones.buffer);
        let cloth = Binding::Texture(gpu.texture("Cloth", &textures::cloth())?, Filter::Tiled);
        let streams = [Vertex::STREAM, SKIN_STREAM];
        let spec = solid(shader!("skinned.vert"), Some(shader!("textured.frag")), &streams);
        let lit = gpu.material("Skinned", stage.main, spec, &stage.lit(&[cloth, skeletons]))?;
        let spec = solid(shader!("shadow_skinned.vert"), None, &[Vertex::POSITIONS, SKIN_STREAM]);
        let caster =
            gpu.material("Skinned shadow", stage.shadow, spec, &[stage.world(), skeletons])?;

        let outfits = [
            (0x3f86c8, 0xe0503c),
            (0xd8504a, 0xf0d8a0),
            (0xf0c050, 0x3c8a80),
            (0x9a68c8, 0xf09a40),
        ]
        .into_iter()
        .map(|(tunic, hat)| villager(gpu, rgb(tunic), rgb(hat)))
        .collect::<Result<Vec<_>>>()?;
        let dancers = (0..DANCERS).map(|index| {
            let angle = (index as f32 + 0.5) / DANCERS as f32 * TAU;
            (CAMPFIRE.x + 2.6 * angle.sin(), CAMPFIRE.z + 2.6 * angle.cos(), angle + PI)
        });
        for (index, (x, z, heading)) in dancers.chain(WALKERS).enumerate() {
            let (name, outfit) =
                (format!("Character {}", index + 1), &outfits[index % outfits.len()]);
            let draw = Draw::new(name, Category::Character, lit, outfit.clone())
                .at(place(ground(x, z), heading, 0.95))
                .params(vec4((index * SKELETON.len()) as f32, 0.0, 0.0, 0.0));
            let category = Category::CharacterShadow;
            stage.casters.push(Draw { category, material: caster, ..draw.clone() });
            stage.solids.push(draw);
        }
        Ok(Self { bones })
    }

    pub fn pose(&self, gpu: &Gpu, seconds: f32) -> Result<()> {
        let bones: Vec<_> = (0..FIGURES)
            .flat_map(|index| skeleton(seconds * 5.0 + index as f32 * 2.1, index < DANCERS))
            .collect();
        gpu.write(self.bones, &bones)
    }
}

fn skeleton(phase: f32, dancing: bool) -> [Mat4; SKELETON.len()] {
    let swing = phase.sin();
    let (lift, sway) = if dancing { (1.9, 0.16 * swing) } else { (0.2, 0.0) };
    // Forward and sideways rotation of each bone.
    let angles = [
        (0.0, sway * 0.5),
        (0.05, sway),
        (-0.1, -sway),
        (0.5 * swing, lift + 3.0 * sway),
        (-0.4, lift * 0.3),
        (-0.5 * swing, -lift + 3.0 * sway),
        (-0.4, -lift * 0.3),
        (-0.6 * swing, 0.08),
        (swing.max(0.1), 0.0),
        (0.6 * swing, -0.08),
        ((-swing).max(0.1), 0.0),
    ];
    let mut bones = [Mat4::from_translation(Vec3::Y * sway.abs() * 0.6); SKELETON.len()];
    for (index, ((parent, pivot), (forward, sideways))) in
        SKELETON.into_iter().zip(angles).enumerate()
    {
        let turn = Mat4::from_euler(EulerRot::XYZ, forward, 0.0, sideways);
        bones[index] =
            bones[parent] * Mat4::from_translation(pivot) * turn * Mat4::from_translation(-pivot);
    }
    bones
}

fn villager(gpu: &Gpu, tunic: Colour, hat: Colour) -> Result<Geometry> {
    let (face, dark) = (rgb(0xffcfa8), rgb(0x4a3830));
    let body = [(0.32, 0.48), (0.23, 0.78), (0.23, 1.02), (0.08, 1.17)];
    let brim = [(0.36, 1.46), (0.19, 1.58), (0.0, 1.98)];
    let eye = |x| Mesh::ball(0.03, 3, rgb(0x201818)).moved(x, 1.36, 0.2);
    let head = Mesh::ball(0.23, 7, face).moved(0.0, 1.33, 0.0).with(eye(0.08)).with(eye(-0.08));
    // Each part, and the bone that it bends at.
    let mut parts =
        vec![(Mesh::lathe(&body, 7, tunic), 1), (head.with(Mesh::lathe(&brim, 7, hat)), 2)];
    for elbow in [4, 6] {
        let sleeve =
            Mesh::lathe(&[(0.06, 0.64), (0.07, 0.83), (0.08, 1.04), (0.0, 1.14)], 4, tunic);
        let arm = sleeve.with(Mesh::ball(0.075, 4, face).moved(0.0, 0.6, 0.0));
        parts.push((arm.moved(SKELETON[elbow].1.x, 0.0, 0.0), elbow));
    }
    for knee in [8, 10] {
        let leg = Mesh::lathe(&[(0.11, 0.0), (0.07, 0.14), (0.08, 0.32), (0.1, 0.6)], 4, dark);
        parts.push((leg.moved(SKELETON[knee].1.x, 0.0, 0.0), knee));
    }

    let (mut mesh, mut skin) = (Mesh::default(), Vec::<Skin>::new());
    for (part, bone) in parts {
        let (parent, pivot) = SKELETON[bone];
        let away_from_parent = (pivot.y - SKELETON[parent].1.y).signum();
        skin.extend(part.vertices.iter().map(|vertex| {
            let weight =
                (ramp(-0.1, 0.1, (vertex.position.y - pivot.y) * away_from_parent) * 255.0) as u8;
            [[bone as u8, parent as u8, 0, 0], [weight, 255 - weight, 0, 0]]
        }));
        mesh = mesh.with(part);
    }
    let mut geometry = mesh.upload(gpu, "Villager")?;
    geometry.streams.push(gpu.upload(
        "Villager skin",
        &skin,
        vk::BufferUsageFlags::VERTEX_BUFFER,
    )?);
    Ok(geometry)
}
