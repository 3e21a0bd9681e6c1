//! Builds frames, and analyses them.

use std::collections::HashMap;

use drawscope_analysis::{Analysis, Finding, Inputs, Rule, Thresholds, analyze};
use drawscope_capture::*;

pub const SIDE: u32 = 1000;
pub const AREA: u64 = SIDE as u64 * SIDE as u64;
pub const COLOR: &str = "R8G8B8A8_UNORM";
pub const DEPTH: &str = "D32_SFLOAT";

#[derive(Default)]
pub struct Scene {
    pub frame: Frame,
    pub blobs: HashMap<BlobId, Vec<u8>>,
    pub corrections: HashMap<u64, Label>,
    pub thresholds: Thresholds,
}

impl Scene {
    /// Image 1 is what the frame shows, and image 2 its depth buffer.
    pub fn new() -> Self {
        let mut scene = Self::default();
        scene.frame.final_image_id = Some(scene.target(COLOR, SIDE));
        scene.target(DEPTH, SIDE);
        scene
    }

    pub fn target(&mut self, format: &str, side: u32) -> u64 {
        let id = self.frame.images.len() as u64 + 1;
        let (format, width, height) = (format.to_owned(), side, side);
        let image =
            Image { id, format, width, height, mips: 1, is_target: true, ..Image::default() };
        self.frame.images.push(image);
        id
    }

    pub fn asset(&mut self, format: &str, side: u32, mips: u32) -> u64 {
        let id = self.target(format, side);
        let image = self.frame.images.last_mut().unwrap();
        (image.mips, image.is_target) = (mips, false);
        id
    }

    /// Clears and stores each image, except the depth buffer, which it clears and discards.
    pub fn pass(&mut self, images: &[u64]) -> &mut Pass {
        let attach = |&id: &u64| {
            let Image { format, width, height, .. } = self.frame.images[id as usize - 1].clone();
            Attachment {
                role: if format == DEPTH { AttachmentRole::Depth } else { AttachmentRole::Color },
                image_id: Some(id),
                format,
                width,
                height,
                load: Some(LoadOp::Clear),
                store: Some(if id == 2 { StoreOp::DontCare } else { StoreOp::Store }),
                ..Attachment::default()
            }
        };
        let attachments = images.iter().map(attach).collect();
        let id = self.frame.passes.len() as u32;
        self.frame.passes.push(Pass { id, attachments, ..Pass::default() });
        self.frame.passes.last_mut().unwrap()
    }

    /// An opaque, untextured mesh in the last pass, with a pipeline and shaders of its own.
    pub fn draw(&mut self) -> Drawn<'_> {
        let frame = &mut self.frame;
        let id = frame.draws.len() as u64 + 1;
        let pass = frame.passes.last().unwrap();
        let colors = pass.attachments.iter().filter(|it| it.role == AttachmentRole::Color);
        frame.states.push(RenderState {
            depth_compare: Some("LESS".into()),
            depth_write: true,
            color_targets: colors.map(|_| ColorTarget { write_mask: 15, blend: None }).collect(),
            ..RenderState::default()
        });
        let stages = [(Stage::Vertex, id * 2), (Stage::Fragment, id * 2 + 1)].map(|(stage, id)| {
            let statistics = Some(ShaderStatistics::default());
            frame.shaders.push(Shader {
                id,
                stage,
                name: None,
                entry_point: None,
                code: vec![],
                statistics,
            });
            PipelineStage { stage, shader_id: Some(id), specialization: vec![] }
        });
        frame.pipelines.push(Pipeline { id, stages: stages.into(), ..Pipeline::default() });
        frame.draws.push(Draw {
            call: Call { id, name: "vkCmdDrawIndexed".into(), ..Call::default() },
            pass_id: Some(pass.id),
            pipeline_id: Some(id),
            state: Some(frame.states.len() as u32 - 1),
            arguments: Arguments { index_count: Some(3000), ..Arguments::default() },
            vertex_buffers: vec![VertexBuffer { buffer_id: id, ..VertexBuffer::default() }],
            ..Draw::default()
        });
        Drawn { frame }
    }

    /// Draws the last draw again, with the same pipeline.
    pub fn repeat(&mut self) -> Drawn<'_> {
        let mut draw = self.frame.draws.last().unwrap().clone();
        draw.call.id += 1;
        self.frame.draws.push(draw);
        Drawn { frame: &mut self.frame }
    }

    pub fn blob(&mut self, bytes: Vec<u8>) -> BlobId {
        let id = BlobId::try_from(format!("{:032x}", self.blobs.len())).unwrap();
        self.blobs.insert(id.clone(), bytes);
        id
    }

    pub fn try_analyze(&self) -> Analysis {
        let Self { frame, blobs, corrections, thresholds } = self;
        analyze(frame, Inputs { blobs, thresholds, corrections })
    }

    #[track_caller]
    pub fn analyze(&self) -> Analysis {
        let analysis = self.try_analyze();
        assert_eq!(analysis.failures, []);
        analysis
    }

    #[track_caller]
    pub fn rules(&self) -> Vec<Rule> {
        self.analyze().findings.iter().map(|finding| finding.rule).collect()
    }

    /// The frame's only finding, which must be of this rule.
    #[track_caller]
    pub fn only(&self, rule: Rule) -> Finding {
        assert_eq!(self.rules(), [rule]);
        self.analyze().findings.remove(0)
    }
}

/// Changes the draw that was added last.
pub struct Drawn<'a> {
    frame: &'a mut Frame,
}

impl Drawn<'_> {
    pub fn id(self) -> u64 {
        self.frame.draws.last().unwrap().api_id()
    }

    pub fn with(self, change: impl FnOnce(&mut Draw)) -> Self {
        change(self.frame.draws.last_mut().unwrap());
        self
    }

    pub fn state(self, change: impl FnOnce(&mut RenderState)) -> Self {
        change(self.frame.states.last_mut().unwrap());
        self
    }

    pub fn code(self, stage: Stage, change: impl FnOnce(&mut ShaderStatistics)) -> Self {
        let shader = self.frame.shaders.iter_mut().rfind(|shader| shader.stage == stage).unwrap();
        change(shader.statistics.as_mut().unwrap());
        self
    }

    pub fn marked(self, marker: &str) -> Self {
        self.with(|draw| draw.markers.push(marker.to_owned()))
    }

    pub fn elements(self, count: u32) -> Self {
        self.with(|draw| draw.arguments.index_count = Some(count))
    }

    pub fn pixels(self, count: u64) -> Self {
        self.with(|draw| {
            (draw.work.samples_passed, draw.work.fragments) = (Some(count), Some(count))
        })
    }

    pub fn takes(self, microseconds: f64) -> Self {
        self.with(|draw| draw.time = timed(microseconds))
    }

    pub fn blended(self, destination: &str) -> Self {
        let color = BlendEquation { destination: destination.into(), ..BlendEquation::default() };
        self.state(|state| {
            state.depth_write = false;
            state.color_targets[0].blend = Some(Blend { alpha: color.clone(), color });
        })
    }

    pub fn without_depth(self) -> Self {
        self.state(|state| (state.depth_compare, state.depth_write) = (None, false))
    }

    pub fn full_screen(self) -> Self {
        self.elements(3).without_depth().with(|draw| draw.vertex_buffers.clear())
    }

    pub fn samples(self, image_id: u64) -> Self {
        self.samples_with(image_id, None)
    }

    pub fn samples_with(self, image_id: u64, compare: Option<&str>) -> Self {
        let sampler =
            Sampler { compare: compare.map(String::from), max_lod: 1000.0, ..Sampler::default() };
        let position = self.frame.textures.len() as u32;
        self.frame.textures.push(Texture {
            image_id,
            sampler: Some(sampler),
            ..Texture::default()
        });
        self.with(|draw| draw.textures.push(position))
            .code(Stage::Fragment, |it| it.texture_samples += 1)
    }

    pub fn attributes(self, stride: u32, formats: &[&str]) -> Self {
        let attribute = |(format, location): (&&str, u32)| Attribute {
            location,
            format: (*format).to_owned(),
            ..Attribute::default()
        };
        let position = self.frame.meshes.len() as u32;
        self.frame.meshes.push(Mesh {
            attributes: formats.iter().zip(0..).map(attribute).collect(),
            streams: vec![Stream { stride, ..Stream::default() }],
            ..Mesh::default()
        });
        self.with(|draw| draw.mesh = Some(position))
    }

    pub fn counters(self, values: &[(&str, f64)]) -> Self {
        if self.frame.counters.is_empty() {
            self.frame.counters = KNOWN_COUNTERS.iter().map(|it| Counter::named(it.key)).collect();
        }
        self.with(|draw| {
            draw.counters.resize(KNOWN_COUNTERS.len(), None);
            for (key, value) in values {
                let column = KNOWN_COUNTERS.iter().position(|known| known.key == *key).unwrap();
                draw.counters[column] = Some(*value);
            }
        })
    }
}

pub fn estimate(microseconds: f64, noise: f64) -> Estimate {
    let (ns, noise) = (microseconds * 1e3, noise * 1e3);
    Estimate {
        ns,
        interval: Some(Interval { low_ns: ns - noise, high_ns: ns + noise }),
        samples: 31,
    }
}

pub fn timed(microseconds: f64) -> GpuTime {
    GpuTime::measured(estimate(microseconds, 10.0), Method::Ablation)
}

#[track_caller]
pub fn assert_near(actual: f64, expected: f64) {
    assert!((actual - expected).abs() <= expected.abs() * 1e-6, "{actual} is not {expected}");
}

pub fn estimated(draw: &mut Draw) {
    draw.time.method = Some(Method::Estimated);
}
