//! The four planted problems. Each is one draw, beside the draw that fixes it.

use anyhow::Result;
use glam::{Vec3, vec4};

use super::{
    land, models,
    props::{SHRINE, place},
    stage::{Stage, solid},
    textures,
};
use crate::{
    category::{Category, Problem},
    gpu::{Binding, Blend, Depth, Draw, Filter, Geometry, Gpu, PipelineSpec, Stream, shader},
    scenes::mesh::{Mesh, Vertex},
};

/// The work in each problem. CPUs and GPUs are good at different things, so each has its own
/// amounts, set so that every problem is 10 to 20% of the frame.
struct Amounts {
    waves: f32,
    grain_samples: f32,
    knot_triangles: f32,
    /// Work for each vertex, so that the knot is limited by vertices and not by the rasteriser.
    knot_ripples: f32,
    mist_layers: f32,
    /// As a share of the screen's.
    mist_height: f32,
}

const ON_CPU: Amounts = Amounts {
    waves: 72.0,
    grain_samples: 24.0,
    knot_triangles: 20_000.0,
    knot_ripples: 56.0,
    mist_layers: 16.0,
    mist_height: 0.9,
};
const ON_GPU: Amounts = Amounts {
    waves: 64.0,
    grain_samples: 10.0,
    knot_triangles: 200_000.0,
    knot_ripples: 48.0,
    mist_layers: 10.0,
    mist_height: 0.3,
};

/// 64 MiB, which is more than the last-level cache of most CPUs and GPUs.
const HUGE_TEXTURE_SIDE: u32 = 4096;

pub struct Planted {
    /// In the order of [`Problem`].
    pairs: [Pair; 4],
}

struct Pair {
    fixed: Draw,
    /// Not built unless asked for.
    faulty: Option<Draw>,
}

impl Planted {
    pub fn new(
        gpu: &Gpu,
        stage: &mut Stage,
        load: &dyn Fn(Problem) -> f32,
        problems: &[Problem],
    ) -> Result<Self> {
        let amounts = if gpu.is_cpu { ON_CPU } else { ON_GPU };
        let scaled = |problem, amount: f32| (amount * load(problem)).ceil();
        let wanted = |problem| problems.contains(&problem);
        let planted = |problem, amount| wanted(problem).then(|| scaled(problem, amount));
        // Layers come whole, so the mist's height makes up for a fraction of one.
        let layers = amounts.mist_layers * load(Problem::Overdraw);
        let mist_height = amounts.mist_height * (layers / layers.ceil());
        let pairs = [
            lake(gpu, stage, planted(Problem::Shader, amounts.waves))?,
            stones(
                gpu,
                stage,
                scaled(Problem::Texture, amounts.grain_samples),
                wanted(Problem::Texture),
            )?,
            knot(
                gpu,
                stage,
                planted(Problem::Geometry, amounts.knot_triangles),
                amounts.knot_ripples,
            )?,
            mist(gpu, stage, planted(Problem::Overdraw, amounts.mist_layers), mist_height)?,
        ];
        Ok(Self { pairs })
    }

    pub fn draw(&self, problem: Problem, faulty: bool) -> Draw {
        let pair = &self.pairs[problem as usize];
        match pair.faulty.as_ref().filter(|_| faulty) {
            Some(draw) => Draw { problem: Some(problem), ..draw.clone() },
            None => pair.fixed.clone(),
        }
    }
}

/// A fragment shader that sums many waves. The fix is a shader with four.
fn lake(gpu: &Gpu, stage: &Stage, waves: Option<f32>) -> Result<Pair> {
    let geometry = land::lake().upload(gpu, "Lake")?;
    let draw = |fragment, waves| -> Result<Draw> {
        let spec = solid(shader!("lake.vert"), Some(fragment), &[Vertex::STREAM]);
        let material = gpu.material("Water", stage.main, spec, &[stage.world()])?;
        Ok(Draw::new("Lake", Category::Scene, material, geometry.clone())
            .params(vec4(waves, 0.0, 0.0, 0.0)))
    };
    Ok(Pair {
        fixed: draw(shader!("lake_simple.frag"), 0.0)?,
        faulty: waves.map(|waves| draw(shader!("lake_detailed.frag"), waves)).transpose()?,
    })
}

/// Scattered samples of a huge texture. The fix is a tiny texture, with the same shader.
fn stones(gpu: &Gpu, stage: &mut Stage, samples: f32, faulty: bool) -> Result<Pair> {
    let grain = |tile_side, side| -> Result<Vec<Binding>> {
        let image =
            gpu.unmipped_texture("Granite grain", &textures::white_noise(tile_side), side)?;
        Ok(stage.lit(&[Binding::Texture(image, Filter::Nearest)]))
    };
    let spec = solid(shader!("static.vert"), Some(shader!("granite.frag")), &[Vertex::STREAM]);
    let small = gpu.material("Granite", stage.main, spec, &grain(16, 16)?)?;
    let huge = faulty.then(|| gpu.rebind(small, &grain(256, HUGE_TEXTURE_SIDE)?)).transpose()?;
    let geometry = models::standing_stones().upload(gpu, "Standing stones")?;
    let fixed = Draw::new("Standing stones", Category::Scene, small, geometry)
        .at(place(land::ground(SHRINE.x, SHRINE.y), 0.12, 1.0))
        .params(vec4(samples, 0.0, 0.0, 0.0));
    stage.cast_shadow(&fixed);
    Ok(Pair { faulty: huge.map(|material| Draw { material, ..fixed.clone() }), fixed })
}

/// Tens of triangles for each pixel, with no vertex shared. The fix is a mesh of a few hundred.
fn knot(gpu: &Gpu, stage: &mut Stage, triangles: Option<f32>, ripples: f32) -> Result<Pair> {
    let streams = [Stream { attributes: &Vertex::STREAM.attributes[..2], ..Vertex::STREAM }];
    let spec = solid(shader!("gold.vert"), Some(shader!("gold.frag")), &streams);
    let material = gpu.material("Gold", stage.main, spec, &[stage.world()])?;
    let draw = |mesh: Mesh| -> Result<Draw> {
        let geometry = mesh.upload(gpu, "Golden knot")?;
        let at = land::ground(SHRINE.x, SHRINE.y) + Vec3::Y * 1.95;
        Ok(Draw::new("Golden knot", Category::Scene, material, geometry)
            .at(place(at, 0.35, 0.55))
            .params(vec4(ripples, 0.0, 0.0, 0.0)))
    };
    let fixed = draw(models::knot(500.0))?;
    stage.cast_shadow(&fixed);
    Ok(Pair {
        fixed,
        faulty: triangles.map(|count| draw(models::knot(count).unwelded())).transpose()?,
    })
}

/// Many faint layers that each span the screen. The fix is one narrow, denser layer.
fn mist(gpu: &Gpu, stage: &Stage, layers: Option<f32>, height: f32) -> Result<Pair> {
    let spec = PipelineSpec {
        vertex: shader!("mist.vert"),
        fragment: Some(shader!("mist.frag")),
        streams: &[],
        blend: Blend::Alpha,
        depth: Depth::Test,
    };
    let material = gpu.material("Mist", stage.main, spec, &[stage.world()])?;
    let draw = |layers: f32, height, opacity: f32| {
        Draw::new("Mist", Category::Vfx, material, Geometry::generated(12, layers as u32))
            .tint(vec4(1.0, 1.0, 1.0, opacity / layers))
            .params(vec4(layers, height, 0.0, 0.0))
    };
    Ok(Pair {
        fixed: draw(1.0, 0.1, 0.06),
        faulty: layers.map(|layers| draw(layers, height, 0.09)),
    })
}
