//! Where the trees, houses and smaller things stand.

use std::f32::consts::TAU;

use anyhow::Result;
use glam::{Mat4, Quat, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::{
    camera::{CAMPFIRE, EYE},
    land::{ground, trodden},
    models,
    stage::{Stage, solid},
    textures::{self, Texels},
};
use crate::{
    category::Category,
    gpu::{Binding, Draw, Filter, Gpu, Material, shader},
    scenes::{
        mesh::{Mesh, Vertex, rgb},
        noise::Random,
    },
};

/// The standing stones, with the knot's plinth between them.
pub const SHRINE: Vec2 = vec2(-6.6, 7.0);
/// Place and heading.
const COTTAGES: [(Vec2, f32); 5] = [
    (vec2(13.8, 1.5), -0.9),
    (vec2(19.5, -6.5), -0.7),
    (vec2(11.5, -10.5), 0.1),
    (vec2(21.0, -17.0), -0.6),
    (vec2(14.5, -23.0), -0.3),
];
/// Beyond this distance from the camera a thing is outside the shadow map.
const SHADOW_RANGE: f32 = 48.0;

pub fn place(at: Vec3, heading: f32, scale: f32) -> Mat4 {
    Mat4::from_scale_rotation_translation(Vec3::splat(scale), Quat::from_rotation_y(heading), at)
}

pub fn add(gpu: &Gpu, stage: &mut Stage) -> Result<()> {
    let spec = solid(shader!("static.vert"), Some(shader!("textured.frag")), &[Vertex::STREAM]);
    let material = |name, texels: Texels| {
        let texture = Binding::Texture(gpu.texture(name, &texels)?, Filter::Tiled);
        gpu.material(name, stage.main, spec, &stage.lit(&[texture]))
    };
    let foliage = material("Foliage", textures::leaves())?;
    let rock = material("Rock", textures::rock())?;
    let masonry = material("Masonry", textures::masonry())?;
    let mut random = Random::new(5);
    let mut set = Dresser { gpu, stage, random: Random::new(6) };

    for (name, petals) in [("Daisies", 0xfff4e0), ("Poppies", 0xff6a55), ("Bluebells", 0xa9a0ff)] {
        let spots = scatter(&mut random, 16, 9.0..21.0, 1.0, |_| true);
        set.put(name, foliage, &models::flowers(rgb(petals)), &spots, false)?;
    }
    set.put("Hearth", rock, &models::hearth(), &[place(CAMPFIRE, 0.0, 1.0)], true)?;
    set.put(
        "Plinth",
        rock,
        &models::plinth(),
        &[place(ground(SHRINE.x, SHRINE.y), 0.0, 1.0)],
        true,
    )?;
    let boulders = scatter(&mut random, 22, 11.0..45.0, 1.0, |at| at.y < 0.9 || at.x.abs() > 7.0);
    set.put("Boulder", rock, &models::boulder(), &boulders, true)?;
    let lanterns = [(7.6, 8.2), (8.0, 1.8), (13.6, -3.5), (14.0, -13.0), (-2.2, 4.6)];
    let lanterns = lanterns.map(|(x, z)| place(ground(x, z), 0.4, 1.0));
    set.put("Lantern", rock, &models::lantern(), &lanterns, true)?;
    let boats =
        [place(vec3(-3.0, 0.0, -13.0), 0.2, 1.0), place(vec3(-25.5, 0.0, -20.0), -0.2, 1.1)];
    set.put("Boat", rock, &models::sailing_boat(), &boats, false)?;

    let cottages = COTTAGES.map(|(at, heading)| place(ground(at.x, at.y), heading, 1.0));
    set.put("Red cottage", masonry, &models::cottage(rgb(0xb8503c)), &cottages[..3], true)?;
    set.put("Blue cottage", masonry, &models::cottage(rgb(0x4a6c94)), &cottages[3..], true)?;
    set.put(
        "Lighthouse",
        masonry,
        &models::lighthouse(),
        &[place(ground(4.0, -42.0), 0.0, 1.25)],
        false,
    )?;

    let maples = [
        (11.6, 7.0, 1.15),
        (16.5, -11.5, 1.2),
        (-13.5, 5.0, 1.1),
        (24.0, -11.0, 1.4),
        (10.5, -31.0, 1.3),
    ];
    let maples = maples.map(|(x, z, scale)| place(ground(x, z), x, scale));
    set.put("Maple", foliage, &models::maple(), &maples, true)?;
    let mut pines = scatter(&mut random, 18, 26.0..50.0, 1.35, |at| at.x.abs() > 17.0);
    pines.extend(scatter(&mut random, 62, 52.0..100.0, 1.3, |at| at.y < 11.0));
    set.put("Pine", foliage, &models::pine(), &pines, true)
}

/// Places on free, dry ground in the camera's view, nearest first.
fn scatter(
    random: &mut Random,
    count: usize,
    range: std::ops::Range<f32>,
    scale: f32,
    suits: impl Fn(Vec3) -> bool,
) -> Vec<Mat4> {
    let mut spots = Vec::new();
    while spots.len() < count {
        let away = random.between(range.start, range.end);
        let at = ground(random.between(-0.78, 0.78) * away, EYE.z - away);
        let built_on = COTTAGES.iter().any(|(cottage, _)| cottage.distance(at.xz()) < 4.0);
        if at.y > 0.3 && trodden(at.xz()) < 0.2 && !built_on && suits(at) {
            spots.push(place(
                at,
                random.between(-0.1, 0.1) * TAU,
                scale * random.between(0.7, 1.3),
            ));
        }
    }
    spots.sort_by(|a, b| b.w_axis.z.total_cmp(&a.w_axis.z));
    spots
}

struct Dresser<'a> {
    gpu: &'a Gpu,
    stage: &'a mut Stage,
    random: Random,
}

impl Dresser<'_> {
    fn put(
        &mut self,
        name: &str,
        material: Material,
        mesh: &Mesh,
        places: &[Mat4],
        casts_shadow: bool,
    ) -> Result<()> {
        let geometry = mesh.upload(self.gpu, name)?;
        for (number, &place) in (1..).zip(places) {
            let tint = vec3(self.random.between(0.8, 1.25), self.random.between(0.85, 1.1), 1.0);
            let draw =
                Draw::new(format!("{name} {number}"), Category::Scene, material, geometry.clone())
                    .at(place)
                    .tint(tint.extend(1.0));
            if casts_shadow && EYE.z - place.w_axis.z < SHADOW_RANGE {
                self.stage.cast_shadow(&draw);
            }
            self.stage.solids.push(draw);
        }
        Ok(())
    }
}
