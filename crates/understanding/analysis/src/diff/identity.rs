//! What a draw or a pass can be recognised by in another capture, where ids and places differ.

use std::hash::{BuildHasher, Hash};

use drawscope_capture::{BlobId, Draw, Frame, Mesh, Pass, PassKind, Pipeline, Shader};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::finding::without_frame_number;
use crate::view::{FrameView, pass_size};

/// A frame, with the marks of its draws.
pub struct Known<'a> {
    pub view: FrameView<'a>,
    pub draws: Vec<DrawMarks>,
}

/// Hashes, each equal for two draws that are alike in that respect.
#[derive(Clone, Copy)]
pub struct DrawMarks {
    /// The kind of draw and the labels around it, within its pass.
    pub label: u64,
    pub has_own_label: bool,
    pub shaders: u64,
    pub mesh: u64,
    pub textures: u64,
    /// The uniform block that the fewest other draws share: most often the object's own transform.
    pub values: u64,
}

pub struct PassMarks {
    pub kind: PassKind,
    pub label: u64,
    pub has_label: bool,
    pub formats: u64,
    pub size: u64,
    /// The set of its draws' shaders, or of its transfers' commands.
    pub contents: u64,
}

pub fn hash(value: impl Hash) -> u64 {
    FxBuildHasher.hash_one(value)
}

impl<'a> Known<'a> {
    pub fn new(frame: &'a Frame) -> Self {
        let view = FrameView::new(frame);
        let code: FxHashMap<u64, u64> = frame.shaders.iter().map(|it| (it.id, code(it))).collect();
        let pipeline = |pipeline: &Pipeline| {
            let stages = pipeline.stages.iter().map(|stage| {
                let constants = stage.specialization.iter().map(|it| (it.constant_id, it.bits));
                let shader = stage.shader_id.and_then(|id| code.get(&id));
                hash((stage.stage, shader, constants.collect::<Vec<_>>()))
            });
            // A watched frame has no shaders, but is compared within its run, where ids hold.
            (pipeline.id, stages.fold(frame.pacing.map_or(0, |_| pipeline.id), u64::wrapping_add))
        };
        let pipelines: FxHashMap<u64, u64> = frame.pipelines.iter().map(pipeline).collect();
        let meshes: Vec<u64> = frame.meshes.iter().map(mesh).collect();
        let textures: Vec<u64> = (frame.textures.iter())
            .map(|texture| {
                let image = view.image(texture.image_id);
                hash(image.map(|it| (&it.name, &it.format, it.width, it.height)))
            })
            .collect();
        let mut users: FxHashMap<&BlobId, u32> = FxHashMap::default();
        for block in frame.draws.iter().flat_map(|draw| &draw.uniforms) {
            *users.entry(&block.data).or_default() += 1;
        }
        let marks = |draw: &'a Draw| {
            let outer = view.pass(draw).map_or(&[][..], |pass| &pass.markers);
            let own = draw.markers.strip_prefix(outer).unwrap_or(&draw.markers);
            let counts = (view.elements(draw), view.instances(draw), draw.arguments.group_count);
            let rarest = draw.uniforms.iter().map(|it| &it.data).min_by_key(|data| users[data]);
            DrawMarks {
                label: hash((draw.kind, labels(own))),
                has_own_label: !own.is_empty(),
                shaders: draw.pipeline_id.and_then(|id| pipelines.get(&id)).map_or(0, |it| *it),
                mesh: hash((draw.mesh.map(|at| meshes[at as usize]), counts)),
                textures: (draw.textures.iter())
                    .fold(0, |sum, at| sum.wrapping_add(textures[*at as usize])),
                values: hash((rarest, draw.arguments.first_instance)),
            }
        };
        Self { draws: frame.draws.iter().map(marks).collect(), view }
    }

    pub fn pass_marks(&self, pass: &Pass) -> PassMarks {
        let draws = self.view.pass_draws[pass.id as usize].iter();
        let transfers = pass.transfers.iter().map(|it| hash(&it.call.name));
        let mut contents: Vec<u64> =
            draws.map(|&at| self.draws[at].shaders).chain(transfers).collect();
        contents.sort_unstable();
        contents.dedup();
        PassMarks {
            kind: pass.kind,
            label: hash((labels(&pass.markers), &pass.name)),
            has_label: !pass.markers.is_empty() || pass.name.is_some(),
            formats: hash(pass.attachments.iter().map(|it| &it.format).collect::<Vec<_>>()),
            size: hash(pass_size(pass)),
            contents: hash(contents),
        }
    }

    /// The position of the draw's pass. Draws that are in none share the one after the last pass.
    pub fn slot_of(&self, draw: usize) -> usize {
        self.view.draw(draw).pass_id.map_or(self.view.frame.passes.len(), |id| id as usize)
    }
}

pub fn code(shader: &Shader) -> u64 {
    hash((shader.code.first().map(|code| &code.blob), &shader.entry_point))
}

/// Leaves out where in their buffers the vertices lie, which any other mesh can shift.
pub fn mesh(mesh: &Mesh) -> u64 {
    let streams: Vec<_> = mesh.streams.iter().map(|it| (it.stride, &it.data)).collect();
    hash((streams, mesh.indices.as_ref().map(|it| &it.data), &mesh.obj))
}

fn labels(markers: &[String]) -> u64 {
    markers.iter().fold(0, |outer, marker| hash((outer, without_frame_number(marker))))
}

pub fn pass_name(pass: &Pass) -> String {
    let named = pass.markers.last().or(pass.name.as_ref()).cloned();
    named.unwrap_or_else(|| format!("{} pass {}", pass.kind, pass.id))
}
