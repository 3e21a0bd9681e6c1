//! One slow frame among ordinary ones, from each of the usual causes.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use ash::vk::BufferUsageFlags as Usage;
use clap::ValueEnum;
use glam::{Mat4, Vec3};

use crate::{
    category::{Category, Problem},
    gpu::{Blend, Depth, Draw, Frame, Geometry, Gpu, PipelineSpec, Step, shader},
};

/// How many times its usual work the slow pass does.
const MORE_WORK: usize = 40;
const COMPILING: Duration = Duration::from_millis(200);
const MOST_PIPELINES: usize = 5000;
const UPLOAD_BYTES: usize = 256 << 20;

#[derive(Clone, Copy, ValueEnum)]
pub enum SpikeCause {
    /// The same draws, whose shaders loop forty times as long
    Pass,
    /// The main pass draws everything forty times
    Draws,
    /// Pipelines are created for a fifth of a second, and the last is drawn with
    Compile,
    /// 256 MiB are copied to the GPU
    Upload,
}

pub struct Spike {
    cause: SpikeCause,
    frame: Frame,
}

impl Spike {
    /// Does beforehand all that is not part of the spike itself.
    pub fn prepare(gpu: &Gpu, cause: SpikeCause, usual: &Frame) -> Result<Self> {
        let mut frame = usual.clone();
        let draws = frame.fullest_pass().context("the scene has no pass with colour")?;
        match cause {
            SpikeCause::Pass => {
                let loops =
                    |it: &Draw| it.problem == Some(Problem::Shader) || it.name.starts_with("Heavy");
                ensure!(draws.iter().any(loops), "--spike pass needs the valley's shader problem");
                let looping = draws.iter_mut().filter(|it| loops(it));
                looping.for_each(|it| it.constants.params.x *= MORE_WORK as f32);
            }
            SpikeCause::Draws => {
                let extra = draws.iter().map(|it| Draw { name: "Debris".to_owned(), ..it.clone() });
                let extra: Vec<_> = extra.cycle().take((MORE_WORK - 1) * draws.len()).collect();
                draws.extend(extra);
            }
            SpikeCause::Compile => {}
            SpikeCause::Upload => {
                let from = gpu.host_buffer("Level data", UPLOAD_BYTES, Usage::TRANSFER_SRC)?.buffer;
                let to = gpu.buffer("Level geometry", UPLOAD_BYTES, Usage::VERTEX_BUFFER)?;
                frame.steps.insert(0, Step::Copy { name: "Stream in level", from, to });
            }
        }
        Ok(Self { cause, frame })
    }

    pub fn record(&mut self, gpu: &Gpu) -> Result<()> {
        if let SpikeCause::Compile = self.cause {
            self.compile(gpu)?;
        }
        gpu.record(&self.frame);
        Ok(())
    }

    /// A driver's cache makes one pipeline too quick to notice, so many are made.
    fn compile(&mut self, gpu: &Gpu) -> Result<()> {
        let last = self.frame.passes().last();
        let (target, draws) = last.context("the scene has no pass")?;
        let (vertex, fragment) = (shader!("card.vert"), Some(shader!("card.frag")));
        let spec =
            PipelineSpec { vertex, fragment, streams: &[], blend: Blend::Add, depth: Depth::Off };
        let started = Instant::now();
        let mut material = gpu.material("Spell effect", target, spec, &[])?;
        for _ in (1..MOST_PIPELINES).take_while(|_| started.elapsed() < COMPILING) {
            material = gpu.material("Spell effect", target, spec, &[])?;
        }
        let spell = Draw::new("Spell", Category::Vfx, material, Geometry::generated(6, 1));
        draws.push(spell.at(Mat4::from_scale(Vec3::splat(0.05))));
        Ok(())
    }
}
