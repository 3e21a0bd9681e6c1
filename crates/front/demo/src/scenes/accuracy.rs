//! One pass of 40 draws with very uneven costs, to test per-draw timing against.

use anyhow::Result;
use ash::vk;
use clap::ValueEnum;
use glam::{Mat4, Quat, Vec2, vec2, vec4};

use super::{Output, Scene, noise::Random};
use crate::{
    category::{Category, Problem},
    gpu::{
        Blend, Depth, Draw, Frame, Geometry, Gpu, Image, Load, PipelineSpec, Step, Target, shader,
    },
};

const DRAWS: usize = 40;
/// Place in the pass, relative cost and centre. Cost does not follow order.
const HEAVY: [(usize, f32, Vec2); 5] = [
    (5, 2.7, vec2(-0.6, -0.45)),
    (12, 1.0, vec2(0.0, -0.5)),
    (20, 4.5, vec2(0.6, -0.45)),
    (27, 1.8, vec2(-0.62, 0.45)),
    (35, 3.6, vec2(-0.05, 0.4)),
];
/// In the opaque scene a cheap wall hides most of what would be the costliest draw.
const WALL: usize = 2;
const HIDDEN: (usize, f32, Vec2) = (16, 6.0, vec2(0.6, 0.5));
const VISIBLE_SHARE_OF_HIDDEN: f32 = 0.06;

#[derive(Clone, Copy, ValueEnum)]
pub enum DrawLength {
    /// A few microseconds on a large GPU
    Short,
    /// Tens to hundreds of microseconds on a large GPU, milliseconds on a CPU
    Long,
}

pub struct Accuracy {
    target: Target,
    draws: Vec<Draw>,
}

impl Accuracy {
    pub fn blended(
        gpu: &Gpu,
        size: Option<[u32; 2]>,
        load: f32,
        length: DrawLength,
    ) -> Result<Self> {
        Self::new(gpu, size, load, length, false)
    }

    pub fn opaque(
        gpu: &Gpu,
        size: Option<[u32; 2]>,
        load: f32,
        length: DrawLength,
    ) -> Result<Self> {
        Self::new(gpu, size, load, length, true)
    }

    fn new(
        gpu: &Gpu,
        size: Option<[u32; 2]>,
        load: f32,
        length: DrawLength,
        opaque: bool,
    ) -> Result<Self> {
        // The picture, and the shader's steps for a relative cost of 1.
        let (default_size, steps) = match (length, gpu.is_cpu) {
            (DrawLength::Long, true) => ([768, 512], 40.0),
            (DrawLength::Long, false) => ([1536, 1024], 24.0),
            (DrawLength::Short, _) => ([288, 192], 21.0),
        };
        let size = size.unwrap_or(default_size);
        let colour = gpu.attachment("Picture", size, vk::Format::R8G8B8A8_UNORM)?;
        let depth = opaque.then(|| gpu.depth_buffer("Depth", size)).transpose()?;
        let (name, blend, test) = match opaque {
            true => ("Opaque cards", Blend::Off, Depth::Solid),
            false => ("Blended cards", Blend::Alpha, Depth::Off),
        };
        let target = gpu.target(name, colour, Load::Clear, depth)?;
        let (vertex, fragment) = (shader!("card.vert"), Some(shader!("card.frag")));
        let spec = PipelineSpec { vertex, fragment, streams: &[], blend, depth: test };
        let material = gpu.material("Card", target, spec, &[])?;

        let mut random = Random::new(3);
        let big = vec2(0.3, 0.42);
        let draws = (0..DRAWS).map(|index| {
            let heavy = HEAVY.iter().find(|heavy| heavy.0 == index);
            let (kind, cost, centre, half_size, depth) = match heavy {
                // Later ones are further away, so each loses its overlap with earlier ones.
                Some(&(_, cost, centre)) => {
                    ("Heavy", cost, centre, big, 0.4 + index as f32 / 200.0)
                }
                None if opaque && index == HIDDEN.0 => ("Hidden", HIDDEN.1, HIDDEN.2, big, 0.7),
                None if opaque && index == WALL => {
                    let shift = vec2(2.0 * big.x * VISIBLE_SHARE_OF_HIDDEN, 0.0);
                    ("Wall", 0.0, HIDDEN.2 + shift, big, 0.1)
                }
                None => {
                    let centre = vec2(random.between(-0.9, 0.9), random.between(-0.85, 0.85));
                    (
                        "Light",
                        0.0,
                        centre,
                        big * random.between(0.15, 0.3),
                        random.between(0.2, 0.9),
                    )
                }
            };
            let [red, green, blue] = [(); 3].map(|()| random.between(0.25, 1.0));
            let (scale, place) = (half_size.extend(1.0), centre.extend(depth));
            Draw::new(
                format!("{kind} {index}"),
                Category::Scene,
                material,
                Geometry::generated(6, 1),
            )
            .at(Mat4::from_scale_rotation_translation(scale, Quat::IDENTITY, place))
            .tint(vec4(red, green, blue, if opaque { 1.0 } else { 0.7 }))
            .params(vec4((cost * steps * load).ceil(), 0.0, 0.0, 0.0))
        });
        Ok(Self { target, draws: draws.collect() })
    }
}

impl Scene for Accuracy {
    fn frame(&self, _problems: &[Problem]) -> Frame {
        Frame { steps: vec![Step::Pass { target: self.target, draws: self.draws.clone() }] }
    }

    fn picture(&self) -> Image {
        self.target.output
    }

    fn outputs(&self) -> Vec<(&'static str, Output)> {
        vec![("Picture", Output::Image(self.picture()))]
    }
}
