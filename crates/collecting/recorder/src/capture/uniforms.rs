//! The uniform blocks and push constants that each draw's shaders read.

use std::collections::HashMap;

use drawscope_capture::{UniformLayout, Uniforms};
use drawscope_protocol::{BufferRange, Unit, UnitDraw};

use super::blobs::{Kind, OVER_LIMIT};
use super::buffers::Contents;
use super::objects::Objects;
use super::shaders::Shaders;
use super::{FrameCapture, add_note, bindings};
use crate::link::Link;

/// Of an array of blocks.
const MOST_ELEMENTS: usize = 16;

enum Place<'a> {
    Given(&'a [u8]),
    Buffer(BufferRange),
    Unknown,
}

impl FrameCapture {
    pub(super) fn read_uniforms(&mut self, unit: &mut Unit, link: &mut Link) {
        let all: Vec<_> =
            unit.draws.iter().map(|draw| blocks(draw, &self.objects, &self.shaders)).collect();
        let ranges = all.iter().flatten().filter_map(|(_, place)| match place {
            Place::Buffer(range) => Some(*range),
            _ => None,
        });
        let contents = Contents::read(ranges, self.blobs.room(Kind::Data), unit, link);
        let mut layouts: HashMap<&UniformLayout, u32> = HashMap::new();
        let mut results = Vec::new();
        for blocks in all {
            let (mut uniforms, mut notes) = (Vec::new(), Vec::new());
            for (layout, place) in blocks {
                let bytes = match place {
                    Place::Given(bytes) => Ok(&bytes[..bytes.len().min(layout.size as usize)]),
                    Place::Buffer(range) => contents.get(&range),
                    Place::Unknown => Err("what was bound is not known".to_owned()),
                };
                let bytes = bytes.map_err(|it| {
                    if it == OVER_LIMIT { self.blobs.refuse(Kind::Data) } else { it }
                });
                match bytes.and_then(|bytes| self.blobs.add(Kind::Data, bytes)) {
                    Ok(data) => {
                        let layout = *layouts
                            .entry(layout)
                            .or_insert_with(|| self.uniform_layouts.add(layout.clone()));
                        uniforms.push(Uniforms { layout, data });
                    }
                    Err(cause) => {
                        add_note(&mut notes, format!("some of its uniforms were not read: {cause}"))
                    }
                }
            }
            results.push((uniforms, notes));
        }
        for (draw, (uniforms, notes)) in unit.draws.iter_mut().zip(results) {
            draw.draw.uniforms = uniforms;
            draw.draw.notes.extend(notes);
        }
    }
}

fn blocks<'a>(
    draw: &'a UnitDraw,
    objects: &'a Objects,
    shaders: &'a Shaders,
) -> Vec<(&'a UniformLayout, Place<'a>)> {
    let mut blocks: Vec<(&UniformLayout, Place)> = Vec::new();
    for (_, reflection) in shaders.reflections(draw.draw.pipeline_id) {
        // Stages mostly declare a block alike.
        let of_other_stages: Vec<&UniformLayout> = blocks.iter().map(|block| block.0).collect();
        let is_new = |layout: &&UniformLayout| !of_other_stages.contains(layout);
        let pushed = reflection.push_constants.as_ref().filter(is_new);
        blocks.extend(pushed.map(|layout| (layout, Place::Given(&draw.push_constants))));
        for resource in &reflection.resources {
            let Some(layout) = resource.layout.as_ref().filter(is_new) else { continue };
            let Some((bound, descriptors)) = bindings::used_by(draw, objects, resource) else {
                blocks.push((layout, Place::Unknown));
                continue;
            };
            for descriptor in descriptors.take(MOST_ELEMENTS) {
                let place = match (&descriptor.inline, bound.range_of(descriptor)) {
                    (Some(bytes), _) => Place::Given(bytes),
                    (None, Some(range)) => Place::Buffer(BufferRange {
                        size: range.size.min(layout.size.into()),
                        ..range
                    }),
                    (None, None) => Place::Unknown,
                };
                blocks.push((layout, place));
            }
        }
    }
    blocks
}
