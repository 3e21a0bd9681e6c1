//! The images that each draw's shaders can reach.

use std::collections::{HashMap, HashSet};

use drawscope_capture::{Stage, Texture, TextureUsage};
use drawscope_protocol::{Descriptor, Read, Unit, UnitDraw};
use drawscope_shader::{Resource, ResourceKind};

use super::blobs::Kind;
use super::objects::Objects;
use super::shaders::Shaders;
use super::{FrameCapture, add_note, bindings};
use crate::link::Link;

/// Of one array that a shader indexes freely, which may hold every texture of the app.
const MOST_ELEMENTS: usize = 512;

/// The textures of draws that have the same pipeline and descriptor sets.
#[derive(Default)]
struct Bound {
    /// Each with the reads of its mips.
    textures: Vec<(Texture, Vec<Read>)>,
    notes: Vec<String>,
}

impl FrameCapture {
    pub(super) fn read_textures(&mut self, unit: &mut Unit, link: &mut Link) {
        let (mut distinct, mut positions) = (Vec::new(), HashMap::new());
        let of_draw = |draw: &UnitDraw| {
            let sets: Vec<(u32, u64)> =
                draw.sets.iter().map(|set| (set.set, set.contents_id)).collect();
            *positions.entry((draw.draw.pipeline_id, sets)).or_insert_with(|| {
                distinct.push(bound(draw, &self.objects, &self.shaders));
                distinct.len() - 1
            })
        };
        let of_draws: Vec<usize> = unit.draws.iter().map(of_draw).collect();
        if unit.cannot_pause.is_none() {
            let textures = distinct.iter().flat_map(|bound| &bound.textures);
            let reads: Vec<Read> = textures.flat_map(|texture| &texture.1).copied().collect();
            self.images.fetch(&reads, Kind::Preview, &self.objects, &mut self.blobs, link);
        }

        let mut add = |(texture, reads): &(Texture, Vec<Read>)| {
            let mut texture = texture.clone();
            let results = reads.iter().filter_map(|read| self.images.get(read));
            texture.levels = results.clone().filter_map(|result| result.clone().ok()).collect();
            if texture.levels.is_empty() && texture.missing.is_none() {
                texture.missing = results
                    .filter_map(|result| result.clone().err())
                    .next()
                    .or(unit.cannot_pause.clone());
            }
            self.textures.add(texture)
        };
        let tables: Vec<Vec<u32>> =
            distinct.iter().map(|bound| bound.textures.iter().map(&mut add).collect()).collect();
        for (draw, at) in unit.draws.iter_mut().zip(of_draws) {
            draw.draw.textures.clone_from(&tables[at]);
            draw.draw.notes.extend_from_slice(&distinct[at].notes);
        }
    }
}

fn bound(draw: &UnitDraw, objects: &Objects, shaders: &Shaders) -> Bound {
    let mut bound = Bound::default();
    for (stage, reflected) in shaders.stages(draw.draw.pipeline_id).unwrap_or_default() {
        match reflected {
            Ok(reflection) => {
                if reflection.uses_unknown {
                    add_note(
                        &mut bound.notes,
                        format!("its {stage} shader uses descriptors that cannot be identified"),
                    );
                }
                reflection
                    .resources
                    .iter()
                    .for_each(|resource| bound.add(*stage, resource, draw, objects));
            }
            Err(cause) => {
                bound.notes.push(format!("what its {stage} shader uses is not known: {cause}"))
            }
        }
    }
    bound
}

impl Bound {
    fn add(&mut self, stage: Stage, resource: &Resource, draw: &UnitDraw, objects: &Objects) {
        let usage = match resource.kind {
            ResourceKind::CombinedImageSampler | ResourceKind::SampledImage => {
                TextureUsage::Sampled
            }
            ResourceKind::StorageImage if resource.is_written => TextureUsage::StorageWrite,
            ResourceKind::StorageImage => TextureUsage::StorageRead,
            ResourceKind::InputAttachment => TextureUsage::InputAttachment,
            _ => return,
        };
        let place = format!("set {}, binding {}", resource.set, resource.binding);
        let Some((_, descriptors)) = bindings::used_by(draw, objects, resource) else {
            return add_note(&mut self.notes, format!("the image at {place} is not known"));
        };
        // Apps fill the unused part of an array with one placeholder.
        let mut seen = HashSet::new();
        let mut descriptors = descriptors.filter(|it| seen.insert((it.view_id, it.sampler_id)));
        let of_other_stages = self.textures.len();
        for descriptor in descriptors.by_ref().take(MOST_ELEMENTS) {
            let key = (Some(resource.set), Some(resource.binding), descriptor.element, usage);
            let mut earlier =
                self.textures[..of_other_stages].iter_mut().map(|texture| &mut texture.0);
            match earlier.find(|it| (it.set, it.binding, it.element, it.usage) == key) {
                Some(texture) => texture.stages.push(stage),
                None => self
                    .textures
                    .extend(describe(stage, usage, resource, descriptor, draw, objects)),
            }
        }
        if descriptors.next().is_some() {
            add_note(
                &mut self.notes,
                format!("only the first {MOST_ELEMENTS} images at {place} are listed"),
            );
        }
    }
}

fn describe(
    stage: Stage,
    usage: TextureUsage,
    resource: &Resource,
    descriptor: &Descriptor,
    draw: &UnitDraw,
    objects: &Objects,
) -> Option<(Texture, Vec<Read>)> {
    let object = objects.views.get(&descriptor.view_id?)?;
    let separate = || {
        let used = resource.samplers.first()?;
        let (_, samplers) = bindings::at(draw, objects, used.set, used.binding)?;
        let only = (samplers.len() == 1).then_some(0);
        samplers.iter().find(|it| Some(it.element) == used.element.or(only))?.sampler_id
    };
    let is_combined = resource.kind == ResourceKind::CombinedImageSampler;
    let sampler_id = if is_combined { descriptor.sampler_id } else { separate() };
    let is_input = usage == TextureUsage::InputAttachment;
    let texture = Texture {
        image_id: object.image_id,
        usage,
        variable: resource.name.clone(),
        stages: vec![stage],
        set: Some(resource.set),
        binding: Some(resource.binding),
        element: descriptor.element,
        view: Some(object.view.clone()),
        sampler: sampler_id.and_then(|id| objects.samplers.get(&id)).cloned(),
        levels: Vec::new(),
        missing: is_input.then(|| "it is an attachment of the same pass".to_owned()),
    };
    let view = &object.view;
    let read = |mip| Read::Image {
        image_id: object.image_id,
        mip: view.base_mip + mip,
        base_layer: view.base_layer,
        layers: view.layers,
        stencil: object.is_stencil,
    };
    Some((texture, (0..if is_input { 0 } else { view.mips.min(u32::BITS) }).map(read).collect()))
}
