//! Particles: moved by a compute shader, copied to a vertex buffer and drawn as billboards.

use anyhow::Result;
use ash::vk::{self, BufferUsageFlags as Usage};

use super::stage::Stage;
use crate::{
    category::Category,
    gpu::{Binding, Blend, Depth, Draw, Geometry, Gpu, PipelineSpec, Step, Stream, shader},
    scenes::Output,
};

/// In the order of the work groups of `particles.comp`.
const EMITTERS: [&str; 3] = ["Flame particles", "Ember particles", "Firefly particles"];
const PER_EMITTER: u32 = 64;
const STREAM: Stream = Stream {
    stride: 32,
    rate: vk::VertexInputRate::INSTANCE,
    attributes: &[(vk::Format::R32G32B32A32_SFLOAT, 16); 2],
};

pub struct Particles {
    /// To run before the main pass.
    pub steps: [Step; 2],
    pub draws: Vec<Draw>,
    pub outputs: [(&'static str, Output); 2],
}

impl Particles {
    pub fn new(gpu: &Gpu, stage: &Stage) -> Result<Self> {
        let size = EMITTERS.len() * PER_EMITTER as usize * STREAM.stride;
        let state = gpu.buffer("Particle state", size, Usage::STORAGE_BUFFER)?;
        let instances = gpu.buffer("Particle instances", size, Usage::VERTEX_BUFFER)?;
        let bindings = [stage.world(), Binding::Storage(state)];
        let update = gpu.compute("Particle update", shader!("particles.comp"), &bindings)?;
        let spec = PipelineSpec {
            vertex: shader!("particle.vert"),
            fragment: Some(shader!("particle.frag")),
            streams: &[STREAM],
            blend: Blend::Add,
            depth: Depth::Test,
        };
        let material = gpu.material("Particles", stage.main, spec, &[stage.world()])?;
        let draws = (0..).zip(EMITTERS).map(|(index, name)| {
            let geometry = Geometry {
                streams: vec![instances],
                instances: index * PER_EMITTER..(index + 1) * PER_EMITTER,
                ..Geometry::generated(6, 0)
            };
            Draw::new(name, Category::Vfx, material, geometry)
        });
        Ok(Self {
            steps: [
                Step::Dispatch {
                    category: Category::Vfx,
                    material: update,
                    groups: EMITTERS.len() as u32,
                },
                Step::Copy { name: "Particle copy", from: state, to: instances },
            ],
            draws: draws.collect(),
            outputs: [
                ("Particle state", Output::Buffer(state)),
                ("Particle instances", Output::Buffer(instances)),
            ],
        })
    }
}
