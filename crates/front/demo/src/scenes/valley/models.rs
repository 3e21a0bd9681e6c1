//! The shapes of the things that stand in the valley. Each has its foot at the origin.

use std::f32::consts::{PI, TAU};

use glam::{Mat4, Vec2, Vec3, vec3};

use crate::scenes::{
    mesh::{Colour, Mesh, Vertex, rgb},
    noise::{Random, hash},
};

const WOOD: Colour = rgb(0x6b4a36);
const STONE: Colour = rgb(0x8d8890);
const LAMPLIGHT: Colour = [255, 160, 60, 95];

/// Shifts each point by an amount that depends only on where it is, so seams stay closed.
fn roughened(mesh: Mesh, amount: f32) -> Mesh {
    let jitter = |point: Vec3| {
        let cell = (point * 37.0 + 0.31).floor().as_ivec3();
        let offset = [0, 1, 2].map(|axis| hash(cell.x + cell.y * 131, cell.z, axis) - 0.5);
        point + Vec3::from(offset) * amount
    };
    mesh.warped(jitter).faceted()
}

fn trunk(radius: f32, height: f32) -> Mesh {
    Mesh::lathe(&[(radius, -0.4), (radius * 0.6, height)], 5, WOOD).faceted()
}

pub fn pine() -> Mesh {
    let tiers = [
        (1.35, 0.8, 0x2c5e46),
        (1.08, 1.75, 0x336b48),
        (0.8, 2.65, 0x3f7a4a),
        (0.5, 3.5, 0x4f8a4e),
    ];
    tiers.into_iter().fold(trunk(0.2, 1.0), |tree, (radius, y, colour)| {
        let cone = Mesh::lathe(&[(radius, y), (0.0, y + 1.1 + radius * 0.55)], 7, rgb(colour));
        tree.with(roughened(cone, 0.2))
    })
}

pub fn maple() -> Mesh {
    let crowns = [
        (1.25, vec3(0.0, 2.9, 0.0), 0xe08a3c),
        (0.9, vec3(0.95, 2.2, 0.3), 0xd0643a),
        (0.85, vec3(-0.85, 2.3, -0.2), 0xe8a545),
    ];
    crowns.into_iter().fold(trunk(0.24, 2.2), |tree, (radius, at, colour)| {
        tree.with(roughened(Mesh::ball(radius, 7, rgb(colour)), 0.3).moved(at.x, at.y, at.z))
    })
}

pub fn boulder() -> Mesh {
    roughened(Mesh::ball(0.5, 6, STONE).warped(|it| it * vec3(1.2, 0.75, 1.0)), 0.22)
}

/// A tuft of grass with a few flowers in it.
pub fn flowers(petals: Colour) -> Mesh {
    let mut random = Random::new(8);
    let mut mesh = Mesh::default();
    for blade in 0..9 {
        let foot = vec3(random.between(-0.3, 0.3), 0.0, random.between(-0.3, 0.3));
        let tip = foot * 1.5 + Vec3::Y * random.between(0.25, 0.5);
        let (side, up) = (Vec3::X * 0.05, vec3(0.0, 0.04, -0.03));
        mesh.polygon(&[foot - side, foot + side, tip], rgb(0x6f9c48));
        if blade % 3 == 0 {
            mesh.polygon(&[tip - up, tip + side, tip + up, tip - side], petals);
        }
    }
    // Lit like the ground that it grows from.
    mesh.vertices.iter_mut().for_each(|vertex| vertex.normal = Vec3::Y);
    mesh
}

pub fn cottage(roof: Colour) -> Mesh {
    let plaster = rgb(0xe6d5bb);
    let mut mesh = Mesh::block(vec3(3.2, 3.2, 4.0), plaster)
        .moved(0.0, -1.0, 0.0)
        .with(Mesh::block(vec3(0.5, 1.6, 0.5), STONE).moved(0.8, 2.7, -0.8))
        .with(Mesh::block(vec3(0.75, 1.5, 0.1), WOOD).moved(-0.6, 0.0, 2.0))
        .with(Mesh::block(vec3(0.6, 0.65, 0.1), LAMPLIGHT).moved(0.7, 0.85, 2.0))
        .with(Mesh::block(vec3(0.45, 0.45, 0.1), LAMPLIGHT).moved(0.0, 2.4, 2.0));
    for side in [1.0, -1.0] {
        let turn = vec3(side, 1.0, side);
        let gable = [vec3(-1.6, 2.2, 2.0), vec3(1.6, 2.2, 2.0), vec3(0.0, 3.8, 2.0)];
        mesh.polygon(&gable.map(|it| it * turn), plaster);
        let pitch = Mat4::from_translation(vec3(side * 0.98, 2.8, 0.0))
            * Mat4::from_rotation_z(-side * PI / 4.0);
        mesh = mesh
            .with(Mesh::block(vec3(2.95, 0.18, 4.6), roof).transformed(pitch))
            .with(Mesh::block(vec3(0.1, 0.65, 0.6), LAMPLIGHT).moved(side * 1.6, 0.85, side * 0.9))
            .with(Mesh::block(vec3(0.1, 0.65, 0.6), LAMPLIGHT).moved(
                side * 1.6,
                0.85,
                -side * 0.9,
            ));
    }
    mesh
}

pub fn lighthouse() -> Mesh {
    let part = |profile: &[(f32, f32)], colour| Mesh::lathe(profile, 8, colour).faceted();
    let (white, red) = (rgb(0xf0e4d8), rgb(0xc04a40));
    part(&[(1.5, -2.0), (1.2, 2.0)], white)
        .with(part(&[(1.2, 2.0), (1.05, 4.0)], red))
        .with(part(&[(1.05, 4.0), (0.9, 6.0), (1.3, 6.3), (0.0, 6.4)], white))
        .with(part(&[(0.65, 6.3), (0.65, 7.3)], [255, 200, 110, 255]))
        .with(part(&[(1.1, 7.3), (0.0, 8.5)], red))
}

pub fn sailing_boat() -> Mesh {
    let hull = Mesh::lathe(&[(0.3, -0.1), (0.55, 0.35), (0.0, 0.3)], 6, WOOD);
    let mut mesh = hull.warped(|it| vec3(it.z * 2.6, it.y, -it.x)).faceted().with(trunk(0.05, 3.0));
    let sail = [255, 235, 215, 10];
    mesh.polygon(&[vec3(0.08, 0.6, 0.0), vec3(1.4, 0.65, 0.3), vec3(0.08, 2.9, 0.0)], sail);
    mesh.polygon(&[vec3(-1.2, 0.5, 0.1), vec3(-0.08, 0.55, 0.0), vec3(-0.08, 2.5, 0.0)], sail);
    mesh
}

pub fn lantern() -> Mesh {
    trunk(0.07, 1.7)
        .with(Mesh::block(vec3(0.2, 0.28, 0.2), [255, 175, 80, 255]).moved(0.0, 1.7, 0.0))
        .with(Mesh::lathe(&[(0.25, 1.98), (0.0, 2.2)], 4, WOOD).faceted())
}

pub fn hearth() -> Mesh {
    (0..9).fold(Mesh::default(), |mesh, index| {
        let turn = Mat4::from_rotation_y(index as f32 / 9.0 * TAU);
        let stone = Mat4::from_translation(Vec3::Z * 0.85) * Mat4::from_scale(Vec3::splat(0.42));
        let log = Mat4::from_translation(Vec3::Z * 0.45) * Mat4::from_rotation_x(-0.65);
        mesh.with(boulder().transformed(turn * stone))
            .with(Mesh::block(vec3(0.1, 0.7, 0.1), rgb(0x33221a)).transformed(turn * log))
    })
}

pub fn plinth() -> Mesh {
    let profile = [(0.8, -0.3), (0.8, 0.2), (0.45, 0.3), (0.35, 1.0), (0.55, 1.15), (0.0, 1.2)];
    Mesh::lathe(&profile, 6, STONE).faceted()
}

/// A gate of three slabs between two lesser stones.
pub fn standing_stones() -> Mesh {
    let slab = |size, x, y, z| roughened(Mesh::block(size, rgb(0xa59a9c)), 0.25).moved(x, y, z);
    slab(vec3(0.95, 3.5, 0.9), -1.35, -0.5, 0.0)
        .with(slab(vec3(1.0, 3.5, 0.85), 1.35, -0.5, 0.0))
        .with(slab(vec3(4.2, 0.75, 1.1), 0.0, 2.9, 0.0))
        .with(slab(vec3(0.85, 2.3, 0.7), -2.9, -0.5, 1.3))
        .with(slab(vec3(0.8, 1.7, 0.7), 2.7, -0.5, 1.2))
}

/// A trefoil of about `triangles` triangles, centred on the origin.
pub fn knot(triangles: f32) -> Mesh {
    let sides = (triangles / 20.0).sqrt().max(4.0) as u32;
    let rings = (triangles / 2.0) as u32 / sides;
    let curve = |t: f32| {
        vec3(t.sin() + 2.0 * (2.0 * t).sin(), t.cos() - 2.0 * (2.0 * t).cos(), -(3.0 * t).sin())
            / 3.0
    };
    let frames: Vec<_> = (0..=rings)
        .map(|ring| {
            let t = ring as f32 / rings as f32 * TAU;
            let along = (curve(t + 0.01) - curve(t - 0.01)).normalize();
            let outward = along.cross(Vec3::Z).normalize();
            (curve(t), outward, along.cross(outward))
        })
        .collect();
    Mesh::grid(sides, rings, |side, ring| {
        let (centre, outward, sideways) = frames[ring as usize];
        let (sin, cos) = (side as f32 / sides as f32 * TAU).sin_cos();
        let normal = outward * cos + sideways * sin;
        Vertex { position: centre + normal * 0.17, normal, uv: Vec2::ZERO, colour: rgb(0xffffff) }
    })
}
