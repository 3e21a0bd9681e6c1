//! What the capture shows of one draw: its state, vertex layout, shaders and inputs.

use drawscope_capture::{
    Attribute, Draw, Mesh, RenderState, ShaderStatistics, Stage, Texture, TextureUsage,
};

use super::vote::Kind;
use crate::flow::Flow;
use crate::texel_format::{color_channels, is_float, is_integer};
use crate::view::{FrameView, blends, is_color, rasterizes};

/// Two triangles.
const QUAD_ELEMENTS: u32 = 6;
/// A quad that covers less of its viewport than this is a sprite or a panel.
const SCREEN_COVERAGE: f64 = 0.9;
/// A sky shows on at least this much of the screen.
const SKY_COVERAGE: f64 = 0.01;
/// Terrain is this many times wider than it is high, and has at least this many triangles.
const TERRAIN_FLATNESS: f32 = 4.0;
const TERRAIN_TRIANGLES: u64 = 500;

/// Imports have no render state, so there it is `None`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub is_compute: bool,
    pub writes_color: bool,
    pub has_depth_target: bool,
    pub tests_depth: Option<bool>,
    pub writes_depth: Option<bool>,
    /// It shades what an earlier draw laid down: an extra light, or colour after a pre-pass.
    pub tests_equal: bool,
    pub blends: Option<bool>,
    pub adds: bool,
    pub discards: bool,
    pub color_targets: usize,
    pub has_float_target: bool,
    pub target_area: f64,
    pub is_instanced: bool,
    pub is_quad: bool,
    /// One quad or triangle that, for all that is known, covers its viewport.
    pub is_screen_quad: bool,
    /// Nobody draws a lone triangle except to cover the screen.
    pub is_screen_triangle: bool,
    pub has_vertex_buffers: bool,
    pub has_flat_positions: bool,
    pub has_normals: Option<bool>,
    pub is_skinned: bool,
    pub is_wide_and_flat: bool,
    pub displaces: bool,
    /// It samples something that this frame rendered, other than a shadow map.
    pub reads_frame: bool,
    /// That includes a colour image, and not only depth as a soft particle reads.
    pub reads_frame_color: bool,
    pub samples_shadows: bool,
    /// Known to draw next to nothing.
    pub is_unseen: bool,
    pub writes_image: bool,
    pub material_textures: usize,
    pub texture_samples: u32,
}

impl Traits {
    pub fn of(view: &FrameView<'_>, flow: &Flow, draw: &Draw) -> Self {
        let state = view.state(draw);
        let targets = view.pass(draw).map_or(&[][..], |pass| &pass.attachments);
        let colors = || targets.iter().filter(|it| is_color(it) && !it.is_resolve_target);
        let has_depth_target = !targets.iter().all(is_color);
        let compare = state.and_then(|it| it.depth_compare.as_deref()).filter(|_| has_depth_target);
        let fragment = view.shader_statistics(draw, Stage::Fragment);
        let vertex = view.shader_statistics(draw, Stage::Vertex);
        let mesh = view.mesh(draw).filter(|mesh| !mesh.attributes.is_empty());
        let textures = || draw.textures.iter().map(|&at| &view.frame.textures[at as usize]);
        let compares = |it: &Texture| it.sampler.as_ref().is_some_and(|it| it.compare.is_some());
        let is_rendered = |it: &Texture| {
            it.usage == TextureUsage::InputAttachment
                || (it.usage != TextureUsage::StorageWrite
                    && draw.pass_id.is_some_and(|pass| flow.is_written_by(it.image_id, pass))
                    && view.image(it.image_id).is_none_or(|image| image.is_target))
        };
        let is_quad = view.elements(draw).is_some_and(|count| (3..=QUAD_ELEMENTS).contains(&count));
        let is_instanced = view.instances(draw) > 1;
        let is_screen_triangle = view.elements(draw) == Some(3) && !is_instanced;
        Self {
            is_compute: !rasterizes(draw),
            writes_color: view.writes_color(draw),
            has_depth_target,
            tests_depth: state.map(|_| compare.is_some_and(|compare| compare != "ALWAYS")),
            writes_depth: state.map(|state| state.depth_write && compare.is_some()),
            tests_equal: compare == Some("EQUAL"),
            blends: state.map(blends),
            adds: state.is_some_and(adds),
            discards: fragment.is_some_and(|code| code.discards),
            color_targets: colors().count(),
            has_float_target: colors().any(|target| is_float(&target.format)),
            target_area: view.target_area(draw).unwrap_or(0.0),
            is_instanced,
            is_quad,
            is_screen_quad: is_screen_triangle
                || (is_quad && !is_instanced && covers_viewport(view, draw)),
            is_screen_triangle,
            has_vertex_buffers: !draw.vertex_buffers.is_empty() || mesh.is_some(),
            has_flat_positions: mesh.is_some_and(has_flat_positions),
            has_normals: mesh.map(has_normals),
            is_skinned: vertex.is_some_and(|code| code.indexes_matrices_by_input)
                && mesh.is_none_or(|mesh| has_four_per_vertex(mesh, |_| true))
                || mesh.is_some_and(|mesh| has_joints_and_weights(mesh, vertex)),
            is_wide_and_flat: view.mesh(draw).is_some_and(is_wide_and_flat),
            displaces: textures().any(|it| {
                !it.stages.contains(&Stage::Fragment)
                    && it.stages.contains(&Stage::TessellationEvaluation)
            }) || vertex.is_some_and(|code| code.texture_samples > 0),
            reads_frame: textures().any(|it| is_rendered(it) && !compares(it)),
            reads_frame_color: textures().any(|it| {
                is_rendered(it)
                    && view.image(it.image_id).is_some_and(|it| color_channels(&it.format) > 1)
            }),
            is_unseen: view
                .pixels(draw)
                .zip(view.target_area(draw))
                .is_some_and(|(pixels, area)| pixels < area * SKY_COVERAGE),
            samples_shadows: textures().any(compares)
                || fragment.is_some_and(|it| it.depth_compares > 0),
            writes_image: textures().any(|it| it.usage == TextureUsage::StorageWrite),
            material_textures: textures().filter(|it| !is_rendered(it)).count(),
            texture_samples: fragment.map_or(0, |code| code.texture_samples),
        }
    }

    /// Rules out what a name cannot mean here: a lamp "post" is no post-process.
    pub fn could_be(&self, kind: Kind) -> bool {
        let is_solid_mesh = !self.is_compute && !self.is_quad && self.writes_depth == Some(true);
        !(kind == Kind::PostProcess && is_solid_mesh)
    }

    pub fn is_see_through(&self) -> bool {
        self.blends == Some(true) && self.writes_depth == Some(false)
    }

    pub fn is_overlay(&self) -> bool {
        !self.tests_depth.unwrap_or(self.has_depth_target) && self.writes_depth != Some(true)
    }

    pub fn is_lit(&self) -> bool {
        self.samples_shadows || self.has_normals == Some(true)
    }
}

fn adds(state: &RenderState) -> bool {
    let mut blends = state.color_targets.iter().flat_map(|target| &target.blend);
    blends.any(|blend| blend.color.destination == "ONE")
}

fn covers_viewport(view: &FrameView<'_>, draw: &Draw) -> bool {
    let state = view.state(draw);
    // A test or a discard can reject most of a quad that does span the screen.
    let rejects = state.is_some_and(|state| state.stencil_test || state.depth_compare.is_some())
        || view.shader_statistics(draw, Stage::Fragment).is_some_and(|code| code.discards);
    let viewport = state.and_then(|it| it.viewport).map(|[_, _, w, h]| f64::from(w * h).abs());
    let area = [viewport, view.target_area(draw)].into_iter().flatten().reduce(f64::min);
    let drawn = if rejects { view.fragments(draw) } else { view.pixels(draw) };
    rejects && state.is_some_and(|state| !blends(state))
        || drawn.zip(area).is_none_or(|(drawn, area)| drawn >= area * SCREEN_COVERAGE)
}

fn has_flat_positions(mesh: &Mesh) -> bool {
    let first = mesh.attributes.iter().min_by_key(|attribute| attribute.location);
    first.is_some_and(|position| color_channels(&position.format) == 2)
}

fn has_normals(mesh: &Mesh) -> bool {
    let position = mesh.attributes.iter().map(|attribute| attribute.location).min();
    let others = mesh.attributes.iter().filter(|it| Some(it.location) != position);
    others.filter(|it| is_per_vertex(mesh, it.binding)).any(|it| match it.name.as_deref() {
        Some(name) if name.to_lowercase().contains("norm") => true,
        Some(name) if name.to_lowercase().contains("col") => false,
        _ => it.format.contains("SNORM") || color_channels(&it.format) == 3,
    })
}

/// Skinning reads four joint numbers for each vertex, and four weights. An engine with one vertex
/// format for everything supplies them to shaders that never read them.
fn has_joints_and_weights(mesh: &Mesh, code: Option<&ShaderStatistics>) -> bool {
    let is_read = |name: &String| code.is_none_or(|code| code.identifiers.contains(name));
    let is_joints = |it: &Attribute| {
        is_integer(&it.format)
            && !it.format.starts_with("R32")
            && it.name.as_ref().is_none_or(is_read)
    };
    has_four_per_vertex(mesh, is_joints) && has_four_per_vertex(mesh, |it| !is_integer(&it.format))
}

fn has_four_per_vertex(mesh: &Mesh, is_wanted: impl Fn(&Attribute) -> bool) -> bool {
    let mut attributes = mesh.attributes.iter().filter(|it| is_per_vertex(mesh, it.binding));
    attributes.any(|it| color_channels(&it.format) == 4 && is_wanted(it))
}

fn is_per_vertex(mesh: &Mesh, binding: u32) -> bool {
    !mesh.streams.iter().any(|stream| stream.binding == binding && stream.per_instance)
}

/// The bounds of a multi-draw span many objects, and a whole level is wide and flat too.
fn is_wide_and_flat(mesh: &Mesh) -> bool {
    let statistics =
        mesh.statistics.filter(|it| it.face_count >= TERRAIN_TRIANGLES && mesh.ranges.len() <= 1);
    statistics.and_then(|it| it.bounds).is_some_and(|[least, most]| {
        let [x, y, z] = [0, 1, 2].map(|axis| most[axis] - least[axis]);
        // Up is Y in some engines and Z in others.
        let lies_flat = |height: f32, a: f32, b: f32| a.min(b) > height * TERRAIN_FLATNESS;
        lies_flat(y, x, z) || lies_flat(z, x, y)
    })
}
