//! A frame with the look-ups that every stage needs. Draws are named by their index.

use drawscope_capture::{
    Attachment, AttachmentRole, Buffer, Draw, DrawKind, Frame, Image, Mesh, Pass, PassKind,
    Pipeline, RenderState, Shader, ShaderStatistics, Stage, Texture,
};
use rustc_hash::FxHashMap;

use crate::cost::{CostUnit, Costs, frame_ns};

pub struct FrameView<'a> {
    pub frame: &'a Frame,
    pub costs: Costs,
    /// The draws of each pass, in order.
    pub pass_draws: Vec<Vec<usize>>,
    /// The draws that share a pass and a pipeline, in the order of each group's first.
    pub pipeline_groups: Vec<Vec<usize>>,
    frame_ns: Option<f64>,
    indices: FxHashMap<u64, usize>,
    pipelines: FxHashMap<u64, &'a Pipeline>,
    shaders: FxHashMap<u64, &'a Shader>,
    images: FxHashMap<u64, &'a Image>,
    buffers: FxHashMap<u64, &'a Buffer>,
    columns: FxHashMap<&'a str, usize>,
}

impl<'a> FrameView<'a> {
    /// The frame must have passed [`Frame::validate`].
    pub fn new(frame: &'a Frame) -> Self {
        let mut pass_draws = vec![Vec::new(); frame.passes.len()];
        for (index, draw) in frame.draws.iter().enumerate() {
            if let Some(pass) = draw.pass_id {
                pass_draws[pass as usize].push(index);
            }
        }
        let by_pipeline = frame.draws.iter().enumerate();
        let by_pipeline =
            by_pipeline.filter_map(|(at, draw)| Some(((draw.pass_id, draw.pipeline_id?), at)));
        Self {
            frame,
            costs: Costs::of(frame),
            pass_draws,
            pipeline_groups: group(by_pipeline).into_iter().map(|(_, draws)| draws).collect(),
            frame_ns: frame_ns(frame),
            indices: frame.draws.iter().map(Draw::api_id).zip(0..).collect(),
            pipelines: frame.pipelines.iter().map(|pipeline| (pipeline.id, pipeline)).collect(),
            shaders: frame.shaders.iter().map(|shader| (shader.id, shader)).collect(),
            images: frame.images.iter().map(|image| (image.id, image)).collect(),
            buffers: frame.buffers.iter().map(|buffer| (buffer.id, buffer)).collect(),
            columns: frame.counters.iter().map(|counter| counter.key.as_str()).zip(0..).collect(),
        }
    }

    pub fn draw(&self, index: usize) -> &'a Draw {
        &self.frame.draws[index]
    }

    pub fn indices_of(&self, api_ids: &[u64]) -> Vec<usize> {
        api_ids.iter().filter_map(|api_id| self.indices.get(api_id).copied()).collect()
    }

    pub fn share_of_ns(&self, ns: f64) -> Option<f64> {
        Some((ns / self.frame_ns?).min(1.0))
    }

    /// Draws are timed in replays and the frame before them. If the machine grew busier in
    /// between, draws can seem to take more of the frame than their whole pass does.
    pub fn within_pass(&self, pass_id: Option<u32>, share: f64) -> f64 {
        let pass = pass_id.filter(|_| self.costs.unit == Some(CostUnit::Ns));
        let ns =
            pass.and_then(|id| self.frame.passes[id as usize].time.ns()).filter(|ns| *ns > 0.0);
        ns.and_then(|ns| self.share_of_ns(ns)).map_or(share, |most| share.min(most))
    }

    /// Whether the pass's time is the sum of its dispatches or copies, and lacks some of them.
    pub fn is_pass_short(&self, at: usize) -> bool {
        let pass = &self.frame.passes[at];
        let dispatches = self.pass_draws[at].iter().filter(|_| pass.kind == PassKind::Compute);
        let copies = pass.transfers.iter().filter(|_| pass.kind == PassKind::Transfer);
        let times = dispatches.map(|&draw| &self.draw(draw).time).chain(copies.map(|it| &it.time));
        let mut is_timed = times.map(|time| time.ns().is_some());
        is_timed.clone().any(|it| it) && !is_timed.all(|it| it)
    }

    pub fn pass(&self, draw: &Draw) -> Option<&'a Pass> {
        self.frame.passes.get(draw.pass_id? as usize)
    }

    pub fn state(&self, draw: &Draw) -> Option<&'a RenderState> {
        self.frame.states.get(draw.state? as usize)
    }

    pub fn mesh(&self, draw: &Draw) -> Option<&'a Mesh> {
        self.frame.meshes.get(draw.mesh? as usize)
    }

    pub fn pipeline(&self, draw: &Draw) -> Option<&'a Pipeline> {
        self.pipelines.get(&draw.pipeline_id?).copied()
    }

    pub fn shaders(&self, draw: &Draw) -> impl Iterator<Item = &'a Shader> {
        let stages = self.pipeline(draw).into_iter().flat_map(|pipeline| &pipeline.stages);
        stages.filter_map(|stage| self.shaders.get(&stage.shader_id?).copied())
    }

    pub fn shader_statistics(&self, draw: &Draw, stage: Stage) -> Option<&'a ShaderStatistics> {
        self.shaders(draw).find(|shader| shader.stage == stage)?.statistics.as_ref()
    }

    pub fn textures(&self, draw: &'a Draw) -> impl Iterator<Item = &'a Texture> + use<'a> {
        let textures = &self.frame.textures;
        draw.textures.iter().map(move |&position| &textures[position as usize])
    }

    pub fn image(&self, id: u64) -> Option<&'a Image> {
        self.images.get(&id).copied()
    }

    pub fn vertex_buffer_name(&self, draw: &Draw) -> Option<&'a str> {
        let mut bound = draw.vertex_buffers.iter();
        bound.find_map(|bound| self.buffers.get(&bound.buffer_id)?.name.as_deref())
    }

    pub fn counter(&self, draw: &Draw, key: &str) -> Option<f64> {
        draw.counters.get(*self.columns.get(key)?)?.filter(|value| value.is_finite())
    }

    /// The debug labels around the draw, outermost first.
    pub fn markers(&self, draw: &'a Draw) -> &'a [String] {
        match self.pass(draw) {
            Some(pass) if draw.markers.is_empty() => &pass.markers,
            _ => &draw.markers,
        }
    }

    /// The debug labels that enclose all of these draws.
    pub fn shared_markers(&self, draws: &[usize]) -> &'a [String] {
        let paths = draws.iter().map(|&index| self.markers(self.draw(index)));
        let shared = |a: &'a [String], b: &'a [String]| {
            &a[..a.iter().zip(b).take_while(|(a, b)| a == b).count()]
        };
        paths.reduce(shared).unwrap_or_default()
    }

    /// The most particular name that the app has for all of these draws.
    pub fn name_of(&self, draws: &[usize]) -> Option<&'a str> {
        let first = self.draw(*draws.first()?);
        let markers = self.shared_markers(draws);
        let pass_markers = self.pass(first).map_or(0, |pass| pass.markers.len());
        let own_marker = markers.get(pass_markers..).and_then(<[String]>::last);
        let is_alike = draws.iter().all(|&at| self.draw(at).pipeline_id == first.pipeline_id);
        let pipeline = self.pipeline(first).filter(|_| is_alike).and_then(|it| it.name.as_ref());
        own_marker.or(pipeline).or(markers.last()).map(String::as_str)
    }

    /// False only where the capture shows that no colour is written.
    pub fn writes_color(&self, draw: &Draw) -> bool {
        let has_target = self.pass(draw).is_none_or(|pass| {
            pass.attachments.is_empty() || pass.attachments.iter().any(is_color)
        });
        let is_unmasked = self
            .state(draw)
            .is_none_or(|state| state.color_targets.iter().any(|target| target.write_mask != 0));
        rasterizes(draw) && has_target && is_unmasked
    }

    pub fn writes_storage(&self, draw: &Draw) -> bool {
        self.shaders(draw).flat_map(|shader| &shader.statistics).any(|code| code.writes_storage)
    }
}

pub fn rasterizes(draw: &Draw) -> bool {
    matches!(draw.kind, DrawKind::Draw | DrawKind::MeshTasks)
}

/// A clear, a copy or a state call, which a profiler may list among the draws.
pub fn is_other_command(draw: &Draw) -> bool {
    let name = &draw.call.name;
    let draws = ["Draw", "Execute"].iter().any(|word| name.contains(word));
    draw.kind == DrawKind::Draw && !name.is_empty() && (!draws || name.contains("DrawBuffer"))
}

/// Some libraries leave blending on for everything, with factors that simply replace.
pub fn blends(state: &RenderState) -> bool {
    let written = state.color_targets.iter().filter(|target| target.write_mask != 0);
    let mut equations = written.flat_map(|target| &target.blend).map(|blend| &blend.color);
    equations.any(|color| color.destination != "ZERO" || color.source.contains("DST"))
}

pub fn is_color(attachment: &Attachment) -> bool {
    attachment.role == AttachmentRole::Color
}

/// The render area, else the size of the first attachment that has one.
pub fn pass_size(pass: &Pass) -> Option<(u32, u32)> {
    let attachments = pass.attachments.iter().map(|target| (target.width, target.height));
    let mut sizes = pass.width.zip(pass.height).into_iter().chain(attachments);
    sizes.find(|&(width, height)| width > 0 && height > 0)
}

/// The pixels that a pass can draw to, over all its views or layers.
pub fn pass_area(pass: &Pass) -> Option<f64> {
    let (width, height) = pass_size(pass)?;
    let views = pass.view_mask.count_ones().max(pass.layers.unwrap_or(1)).max(1);
    Some(f64::from(width) * f64::from(height) * f64::from(views))
}

/// Gathers values by key, in the order in which the keys first appear.
pub fn group<K: Clone + Eq + std::hash::Hash, V>(
    pairs: impl IntoIterator<Item = (K, V)>,
) -> Vec<(K, Vec<V>)> {
    let mut positions = FxHashMap::default();
    let mut groups: Vec<(K, Vec<V>)> = Vec::new();
    for (key, value) in pairs {
        let position = *positions.entry(key.clone()).or_insert(groups.len());
        if position == groups.len() {
            groups.push((key, Vec::new()));
        }
        groups[position].1.push(value);
    }
    groups
}
