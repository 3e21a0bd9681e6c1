//! The images of one snapshot: which draw reads which, and their first level.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use drawscope_assets::Format;
use drawscope_capture::{CaptureWriter, Draw, Frame, Image, Pixels, Stage, Texture, TextureUsage};
use drawscope_shader::{Resource, ResourceKind};

use super::Snapshot;
use super::shaders::Reflected;
use crate::error::{Result, counted};

pub(super) fn add(
    from: &Snapshot,
    reflected: &Reflected,
    frame: &mut Frame,
    writer: &mut CaptureWriter,
) -> Result<()> {
    // The archive lists every image in every bound set. The shaders tell which are read, but only
    // if a slot is a binding number, which some match between the two must show first.
    let slots_are_bindings = frame.draws.iter().zip(from.states).any(|(draw, state)| {
        let mut readers =
            state.views.iter().filter_map(|(slot, _)| readers(reflected, draw, *slot));
        readers.any(|readers| !readers.is_empty())
    });
    let mut images: BTreeMap<u64, Image> = BTreeMap::new();
    let (mut positions, mut unresolved, mut unread) = (HashMap::new(), BTreeSet::new(), 0);
    for (draw, state) in frame.draws.iter_mut().zip(from.states) {
        let mut seen = BTreeSet::new();
        for &(slot, view) in &state.views {
            let readers = readers(reflected, draw, slot);
            if slots_are_bindings && readers.as_ref().is_some_and(Vec::is_empty) {
                unread += 1;
                continue;
            }
            let Some(image) = from.resources.image_of(view) else {
                unresolved.insert(view);
                continue;
            };
            if seen.insert(image.id) {
                images.entry(image.id).or_insert_with(|| image.clone());
                let texture = texture(image.id, slot, &readers.unwrap_or_default());
                let key = (
                    image.id,
                    slot,
                    texture.usage,
                    texture.variable.clone(),
                    texture.stages.clone(),
                );
                draw.textures.push(*positions.entry(key).or_insert_with(|| {
                    frame.textures.push(texture);
                    frame.textures.len() as u32 - 1
                }));
            }
        }
    }
    if frame.draws.is_empty() {
        for image in from.resources.images.own_ids().filter_map(|id| from.resources.images.get(id))
        {
            images.insert(image.id, image.clone());
            frame.textures.push(Texture { image_id: image.id, ..Texture::default() });
        }
    }

    let mut contents = HashMap::new();
    for image in images.values() {
        contents.insert(image.id, first_level(from, image, writer)?);
    }
    for texture in &mut frame.textures {
        match &contents[&texture.image_id] {
            Ok(pixels) => texture.levels = vec![pixels.clone()],
            Err(why) => texture.missing = Some(why.clone()),
        }
    }
    let targets = frame.passes.iter().flat_map(|pass| &pass.attachments);
    for image in targets.filter_map(|target| from.resources.images.get(target.image_id?)) {
        images.entry(image.id).or_insert_with(|| image.clone()).is_target = true;
    }
    frame.images = images.into_values().collect();

    if let Some(first) = unresolved.first() {
        let views = counted(unresolved.len(), "image view");
        frame.notes.push(format!("Left out: {views} without an image, such as {first}."));
    }
    if unread > 0 {
        let unread = counted(unread, "image binding");
        frame.notes.push(format!("Left out: {unread} that the draw's shaders do not read."));
    }
    Ok(())
}

/// The shader variables at a binding, in any set. `None` if a shader could not be read.
fn readers<'a>(all: &'a Reflected, draw: &Draw, slot: u32) -> Option<Vec<(Stage, &'a Resource)>> {
    use ResourceKind::{CombinedImageSampler, InputAttachment, SampledImage, StorageImage};
    let mut readers = Vec::new();
    for (stage, reflection) in all.stages.get(&draw.pipeline_id?).filter(|it| !it.is_empty())? {
        let resources = reflection.as_ref().filter(|it| !it.uses_unknown)?.resources.iter();
        let images = resources.filter(|it| {
            it.binding == slot
                && matches!(
                    it.kind,
                    CombinedImageSampler | SampledImage | StorageImage | InputAttachment
                )
        });
        readers.extend(images.map(|resource| (*stage, resource)));
    }
    Some(readers)
}

fn texture(image_id: u64, slot: u32, readers: &[(Stage, &Resource)]) -> Texture {
    let mut texture = Texture { image_id, binding: Some(slot), ..Texture::default() };
    texture.stages = readers.iter().map(|(stage, _)| *stage).collect();
    texture.stages.dedup();
    // The archive has no set numbers, so a binding that two sets use could be either variable.
    if let [(_, first), rest @ ..] = readers
        && rest.iter().all(|(_, other)| other.set == first.set)
    {
        texture.variable.clone_from(&first.name);
        texture.usage = match first.kind {
            ResourceKind::StorageImage if first.is_written => TextureUsage::StorageWrite,
            ResourceKind::StorageImage => TextureUsage::StorageRead,
            ResourceKind::InputAttachment => TextureUsage::InputAttachment,
            _ => TextureUsage::Sampled,
        };
    }
    texture
}

/// Only mip 0 of the first layer: the order of what follows it in the payload is not known.
fn first_level(
    from: &Snapshot,
    image: &Image,
    writer: &mut CaptureWriter,
) -> Result<Result<Pixels, String>> {
    let Image { format, width, height, .. } = image;
    let Some(payload) = from.payloads.get(from.capture, image.id) else {
        return Ok(Err("the archive has no texels for it".to_owned()));
    };
    let layout = Format::parse(format).filter(|it| !(it.has_depth() && it.has_stencil()));
    let length = match layout.map(|it| it.slice_bytes(*width, *height)) {
        None => return Ok(Err(format!("how the archive stores {format} is not known"))),
        Some(0) => return Ok(Err("its width or height is 0".to_owned())),
        Some(length) => length,
    };
    Ok(match payload.read(0..length)? {
        Err(why) => Err(why),
        Ok(texels) => {
            let (blob, format) = (writer.add_blob(&texels)?, format.clone());
            Ok(Pixels { blob, format, width: *width, height: *height, slices: 1, mip: 0 })
        }
    })
}
