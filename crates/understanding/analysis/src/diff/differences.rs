//! Says how the work of two paired draws or passes differs.

use drawscope_capture::{
    Attachment, Draw, Image, Mesh, Pass, PipelineStage, RenderState, Sampler, Texture,
};

use super::identity::{self, Known};
use super::{Difference, DifferenceKind as Kind, DifferingData};
use crate::view::{FrameView, pass_size};
use crate::wording::numbers::count;

/// A count that moves by less than this share may be animation's doing.
const SLIGHT: f64 = 0.1;
/// Pixel counts differ by this share between runs of the same work, where triangles tie in depth.
const SAME_COVERAGE: f64 = 0.002;
/// Fewer pixels than these cost nothing that could be measured.
const FEW_PIXELS: f64 = 64.0;

#[derive(Default)]
struct Found(Vec<Difference>);

type Both<T> = [T; 2];

pub fn of_draws(base: (&Known<'_>, usize), new: (&Known<'_>, usize)) -> Vec<Difference> {
    let views = [&base.0.view, &new.0.view];
    let draws = [views[0].draw(base.1), views[1].draw(new.1)];
    let mut found = Found::default();
    if base.0.draws[base.1].shaders != new.0.draws[new.1].shaders {
        found.shaders(views, draws);
    }
    found.textures(views, draws);
    found.geometry(views, draws);
    if let [Some(base), Some(new)] = both(|side| views[side].state(draws[side])) {
        found.state([base, new]);
    }
    if let [Some(from), Some(to)] = both(|side| views[side].pixels(draws[side]))
        && (to - from).abs() > FEW_PIXELS.max(SAME_COVERAGE * from)
    {
        found.count(Kind::Coverage, "pixels drawn", [Some(from), Some(to)]);
    }
    found.uniforms(views, draws);
    found.storage(views[1], draws);
    found.sorted()
}

pub fn of_passes(base: &Pass, new: &Pass) -> Vec<Difference> {
    let (passes, mut found) = ([base, new], Found::default());
    let size = |pass| pass_size(pass).map_or("unknown".to_owned(), |(w, h)| format!("{w}×{h}"));
    found.value(Kind::Attachment, "size", passes.map(size));
    found.value(Kind::Attachment, "attachments", passes.map(|it| it.attachments.len()));
    found.value(Kind::Attachment, "views", passes.map(|it| it.view_mask.count_ones().max(1)));
    found.value(Kind::Attachment, "subpasses", passes.map(|it| it.subpass_count));
    for (base, new) in base.attachments.iter().zip(&new.attachments) {
        let describe = |it: &Attachment| {
            let load = it.load.map_or("unknown", |op| op.as_str());
            let store = it.store.map_or("unknown", |op| op.as_str());
            [it.format.clone(), it.samples.to_string(), load.to_owned(), store.to_owned()]
        };
        let values = describe(base).into_iter().zip(describe(new));
        for (what, (from, to)) in ["format", "samples", "load", "store"].into_iter().zip(values) {
            found.value(Kind::Attachment, &format!("attachment {} {what}", new.index), [from, to]);
        }
    }
    found.value(Kind::Transfer, "transfer commands", passes.map(|it| it.transfers.len()));
    let bytes = |pass: &Pass| {
        Some(pass.transfers.iter().filter_map(|it| it.bytes).reduce(u64::saturating_add)? as f64)
    };
    found.count(Kind::Transfer, "bytes copied", passes.map(bytes));
    found.sorted()
}

fn both<T>(of_side: impl Fn(usize) -> T) -> Both<T> {
    [of_side(0), of_side(1)]
}

impl Found {
    fn sorted(mut self) -> Vec<Difference> {
        self.0.sort_by_key(|it| (it.is_slight, it.kind));
        self.0
    }

    fn add(&mut self, kind: Kind, text: String) -> &mut Difference {
        self.0.push(Difference { kind, text, is_slight: false, shader_edit: None, data: None });
        self.0.last_mut().expect("one was just added")
    }

    fn value<T: PartialEq + std::fmt::Display>(&mut self, kind: Kind, what: &str, values: Both<T>) {
        let [from, to] = values;
        if from != to {
            self.add(kind, format!("{what}: {from} → {to}"));
        }
    }

    fn count(&mut self, kind: Kind, what: &str, counts: Both<Option<f64>>) {
        if let [Some(from), Some(to)] = counts
            && from != to
        {
            let text = format!("{what}: {} → {}", count(from), count(to));
            self.add(kind, text).is_slight = (to - from).abs() < SLIGHT * from;
        }
    }

    fn shaders(&mut self, views: Both<&FrameView<'_>>, draws: Both<&Draw>) {
        let [Some(base), Some(new)] = both(|side| views[side].pipeline(draws[side])) else {
            return;
        };
        for gone in base.stages.iter().filter(|it| new.stages.iter().all(|to| to.stage != it.stage))
        {
            self.add(Kind::Shader, format!("{} shader removed", gone.stage));
        }
        for (to, stage) in new.stages.iter().enumerate() {
            let Some(from) = base.stages.iter().position(|it| it.stage == stage.stage) else {
                self.add(Kind::Shader, format!("{} shader added", stage.stage));
                continue;
            };
            let stages = [&base.stages[from], stage];
            let shaders = both(|side| {
                views[side].shaders(draws[side]).find(|it| Some(it.id) == stages[side].shader_id)
            });
            if let [Some(old), Some(edited)] = shaders
                && identity::code(old) != identity::code(edited)
            {
                let mut text = format!("{} shader edited", stage.stage);
                if let Some((old, new)) = old.statistics.as_ref().zip(edited.statistics.as_ref()) {
                    let counts = [
                        ("instructions", old.instructions, new.instructions),
                        ("texture samples", old.texture_samples, new.texture_samples),
                        ("loops", old.loops, new.loops),
                    ];
                    for (what, from, to) in counts.into_iter().filter(|it| it.1 != it.2) {
                        text += &format!(", {from} → {to} {what}");
                    }
                }
                self.add(Kind::Shader, text).data = Some(DifferingData::Shader(from, to));
            }
            self.constants(stages);
        }
    }

    fn constants(&mut self, stages: Both<&PipelineStage>) {
        let mut all: Vec<_> = stages.iter().flat_map(|stage| &stage.specialization).collect();
        all.sort_by_key(|it| it.constant_id);
        all.dedup_by_key(|it| it.constant_id);
        for constant in all {
            let values = stages.map(|stage| {
                let mut given = stage.specialization.iter();
                given
                    .find(|it| it.constant_id == constant.constant_id)
                    .map_or("default", |it| &it.value)
            });
            let name = constant.name.clone().unwrap_or_else(|| constant.constant_id.to_string());
            self.value(
                Kind::Shader,
                &format!("{} shader constant {name}", stages[1].stage),
                values,
            );
        }
    }

    fn textures<'a>(&mut self, views: Both<&FrameView<'a>>, draws: Both<&'a Draw>) {
        let textures = both(|side| {
            let mut all: Vec<_> = views[side].textures(draws[side]).collect();
            all.sort_by_key(|it| (it.set, it.binding, it.element));
            all
        });
        if textures[0].len() != textures[1].len() {
            return self.value(Kind::Texture, "textures", textures.map(|all| all.len()));
        }
        for (base, new) in textures[0].iter().zip(&textures[1]) {
            if let Some((from, to)) =
                views[0].image(base.image_id).zip(views[1].image(new.image_id))
            {
                self.texture([base, new], [from, to]);
            }
        }
    }

    fn texture(&mut self, textures: Both<&Texture>, images: Both<&Image>) {
        let what = |aspect: &str| {
            let name = images[1].name.as_ref().or(textures[1].variable.as_ref());
            let name = name.cloned().unwrap_or_else(|| images[1].id.to_string());
            format!("texture {name} {aspect}")
        };
        let before = self.0.len();
        let sizes = images.map(|it| (it.width, it.height, it.depth.max(it.layers)));
        if sizes[0] != sizes[1] {
            let text = sizes.map(|(width, height, slices)| match slices {
                0 | 1 => format!("{width}×{height}"),
                _ => format!("{width}×{height}×{slices}"),
            });
            self.value(Kind::Texture, &what("size"), text);
        }
        if images[0].format != images[1].format {
            self.value(Kind::Texture, &what("format"), images.map(|it| &it.format));
        }
        // A larger texture has more levels as a matter of course.
        let has_mips = images.map(|it| it.mips > 1);
        if has_mips[0] != has_mips[1]
            || (self.0.len() == before && images[0].mips != images[1].mips)
        {
            self.value(Kind::Texture, &what("mip levels"), images.map(|it| it.mips));
        }
        if let [Some(base), Some(new)] = textures.map(|it| it.sampler.as_ref())
            && base != new
        {
            self.value(Kind::Texture, &what("filter"), [base, new].map(filter));
        }
        if let [Some(base), Some(new)] = textures.map(|it| it.levels.last())
            && self.0.len() == before
            && !images[1].is_target
            && base.mip == new.mip
            && base.blob != new.blob
        {
            self.add(Kind::Texture, what("has other pixels")).is_slight = true;
        }
    }

    fn geometry(&mut self, views: Both<&FrameView<'_>>, draws: Both<&Draw>) {
        let before = self.0.len();
        let elements = both(|side| views[side].elements(draws[side]).map(f64::from));
        let is_indexed = draws.iter().all(|it| it.arguments.index_count.is_some());
        self.count(Kind::Geometry, if is_indexed { "indices" } else { "vertices" }, elements);
        let instances = both(|side| Some(f64::from(views[side].instances(draws[side]))));
        self.count(Kind::Geometry, "instances", instances);
        let groups =
            |draw: &Draw| Some(draw.arguments.group_count?.map(f64::from).iter().product());
        self.count(Kind::Geometry, "workgroups", draws.map(groups));
        if self.0.len() == before {
            let counted = both(|side| {
                let draw = draws[side];
                let counter = || views[side].counter(draw, "pre_clipped_polygons");
                draw.work.primitives.map(|count| count as f64).or_else(counter)
            });
            self.count(Kind::Geometry, "triangles", counted);
        }
        let [Some(base), Some(new)] = both(|side| views[side].mesh(draws[side])) else { return };
        let meshes = [base, new];
        self.value(Kind::Geometry, "topology", meshes.map(|it| &it.topology));
        let stride = |mesh: &Mesh| mesh.streams.iter().map(|it| u64::from(it.stride)).sum::<u64>();
        self.value(Kind::Geometry, "bytes for each vertex", meshes.map(stride));
        let is_whole = |mesh: &&Mesh| mesh.streams.iter().all(|it| it.data.is_some());
        if self.0.len() == before
            && meshes.iter().all(is_whole)
            && identity::mesh(base) != identity::mesh(new)
        {
            self.add(Kind::Geometry, "its vertices have other values".to_owned()).is_slight = true;
        }
    }

    fn state(&mut self, states: Both<&RenderState>) {
        if states[0] == states[1] {
            return;
        }
        let values = states.map(state_values);
        for ((what, from), (_, to)) in values[0].iter().zip(&values[1]) {
            self.value(Kind::State, what, [from, to]);
        }
        // An interface's scissors follow what they clip.
        let sizes = states.map(|it| it.scissor.map(|[_, _, w, h]| w as f64 * h as f64));
        self.count(Kind::State, "pixels in the scissor", sizes);
    }

    fn uniforms(&mut self, views: Both<&FrameView<'_>>, draws: Both<&Draw>) {
        let layout = |side: usize, at: usize| {
            &views[side].frame.uniform_layouts[draws[side].uniforms[at].layout as usize]
        };
        // Push constants are the draw's own, so they come before the blocks that draws share.
        let mut blocks: Vec<usize> = (0..draws[1].uniforms.len()).collect();
        blocks.sort_by_key(|at| layout(1, *at).binding.is_some());
        let mut unpaired: Vec<usize> = (0..draws[0].uniforms.len()).collect();
        for to in blocks {
            let block = layout(1, to);
            // The elements of an array of blocks share a binding, and pair in order.
            let found = unpaired.iter().position(|at| layout(0, *at).binding == block.binding);
            let Some(from) = found.map(|at| unpaired.remove(at)) else { continue };
            if draws[0].uniforms[from].data == draws[1].uniforms[to].data {
                continue;
            }
            let text = match (&block.name, block.binding) {
                (_, None) => "push constants".to_owned(),
                (Some(name), _) => format!("uniforms {name}"),
                (None, Some((set, binding))) => format!("uniforms at set {set}, binding {binding}"),
            };
            if self.0.iter().any(|it| it.text == text) {
                continue;
            }
            let difference = self.add(Kind::Uniforms, text);
            (difference.is_slight, difference.data) =
                (true, Some(DifferingData::Uniforms(from, to)));
        }
    }

    /// A capture has the contents of storage buffers only for the dispatches that it can replay.
    fn storage(&mut self, new_view: &FrameView<'_>, draws: Both<&Draw>) {
        let [Some(base), Some(new)] = draws.map(|draw| draw.replay.as_deref()) else { return };
        let frame = new_view.frame;
        let is_compared_elsewhere = |set, binding| {
            let mut blocks = draws[1].uniforms.iter().map(|it| it.layout as usize);
            let mut textures = draws[1].textures.iter().map(|at| &frame.textures[*at as usize]);
            blocks.any(|at| frame.uniform_layouts[at].binding == Some((set, binding)))
                || textures.any(|it| (it.set, it.binding) == (Some(set), Some(binding)))
        };
        for (to, (set, binding, data)) in new.bindings.iter().enumerate() {
            let from = base.bindings.iter().position(|it| (it.0, it.1) == (*set, *binding));
            if let Some(from) = from.filter(|from| base.bindings[*from].2 != *data)
                && !is_compared_elsewhere(*set, *binding)
            {
                let text = format!("buffer at set {set}, binding {binding} has other data");
                let difference = self.add(Kind::Storage, text);
                (difference.is_slight, difference.data) =
                    (true, Some(DifferingData::Storage(from, to)));
            }
        }
    }
}

fn filter(sampler: &Sampler) -> String {
    let Sampler { mag_filter, min_filter, mipmap_mode, max_anisotropy, lod_bias, .. } = sampler;
    let mut text = format!("{mag_filter}/{min_filter}/{mipmap_mode}");
    text.extend(max_anisotropy.map(|times| format!(", {times}× anisotropic")));
    text.extend((*lod_bias != 0.0).then(|| format!(", bias {lod_bias}")));
    text
}

fn state_values(state: &RenderState) -> [(&'static str, String); 13] {
    let switch = |is_on: bool| if is_on { "on" } else { "off" }.to_owned();
    let blends = state.color_targets.iter().map(|target| match &target.blend {
        Some(blend) => format!("{}/{}", blend.color.source, blend.color.destination),
        None => "off".to_owned(),
    });
    let masks = state.color_targets.iter().map(|target| format!("{:04b}", target.write_mask));
    [
        ("blending", blends.collect::<Vec<_>>().join(", ")),
        ("colour mask", masks.collect::<Vec<_>>().join(", ")),
        ("depth test", state.depth_compare.clone().unwrap_or_else(|| switch(false))),
        ("depth write", switch(state.depth_write)),
        ("depth bias", switch(state.depth_bias)),
        ("stencil test", switch(state.stencil_test)),
        ("culling", state.cull_mode.clone()),
        ("front face", state.front_face.clone()),
        ("polygon mode", state.polygon_mode.clone()),
        ("rasterizer discard", switch(state.rasterizer_discard)),
        ("samples", state.samples.to_string()),
        ("alpha to coverage", switch(state.alpha_to_coverage)),
        (
            "viewport",
            state.viewport.map_or("unknown".to_owned(), |[_, _, w, h]| format!("{w}×{h}")),
        ),
    ]
}
