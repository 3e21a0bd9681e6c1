//! Reads images, each only once for as long as nothing writes it.

use std::collections::{HashMap, HashSet};

use drawscope_capture::{Attachment, AttachmentRole, Image, Pass, PassKind, Pixels, StoreOp};
use drawscope_protocol::{Data, Read, Unit, Writes};
use drawscope_shader::ResourceKind;

use super::blobs::{Blobs, Kind};
use super::objects::Objects;
use super::shaders::Shaders;
use super::{FrameCapture, add_note, bindings};
use crate::link::Link;

/// One picture may take no more than this part of the room that is left, so that the first large
/// textures do not crowd out all later ones.
const MOST_OF_ROOM: u64 = 4;

#[derive(Default)]
pub(super) struct Images {
    /// By image.
    known: HashMap<u64, HashMap<Read, Result<Pixels, String>>>,
}

impl Images {
    /// Forgets what a unit may write. `writes` is absent when its shaders may write anything.
    pub fn note_writes(&mut self, unit: &Unit, writes: Option<&Writes>, objects: &Objects) {
        let attachments =
            unit.pass.attachments.iter().filter(|it| !it.is_read_only).filter_map(|it| it.image_id);
        let copied =
            unit.pass.transfers.iter().filter_map(|transfer| transfer.destination_image_id);
        let views = writes.into_iter().flat_map(|writes| &writes.view_ids);
        let stored = views.filter_map(|id| Some(objects.views.get(id)?.image_id));
        for id in attachments.chain(copied).chain(stored) {
            self.known.remove(&id);
        }
        if unit.pass.kind == PassKind::Opaque {
            self.known.clear();
        } else if writes.is_none() {
            self.known.retain(|id, _| objects.images.get(id).is_some_and(|image| !image.is_target));
        }
    }

    /// Makes the reads that are new. [`get`](Self::get) then has a result for each.
    pub fn fetch(
        &mut self,
        reads: &[Read],
        kind: Kind,
        objects: &Objects,
        blobs: &mut Blobs,
        link: &mut Link,
    ) {
        let (mut wanted, mut seen, mut room) = (Vec::new(), HashSet::new(), blobs.room(kind));
        let mut sized: Vec<(Read, u64)> =
            reads.iter().map(|read| (*read, likely_bytes(read, objects))).collect();
        // Under a tight limit, this keeps the small mips of every texture.
        sized.sort_by_key(|read| read.1);
        for (read, bytes) in sized {
            let is_known =
                self.get(&read).is_some_and(|known| known.is_ok() || kind == Kind::Preview);
            if is_known || !seen.insert(read) {
                continue;
            }
            if bytes <= if kind == Kind::Preview { room / MOST_OF_ROOM } else { room } {
                room -= bytes;
                wanted.push((read, bytes));
            } else {
                self.set(read, Err(blobs.refuse(kind)));
            }
        }
        link.read(&wanted, |at, data| {
            let read = wanted[at].0;
            let mip = if let Read::Image { mip, .. } = read { mip } else { 0 };
            self.set(read, data.and_then(|data| store(blobs, kind, &data, mip)));
        });
    }

    pub fn get(&self, read: &Read) -> Option<&Result<Pixels, String>> {
        self.known.get(&image_of(read)?)?.get(read)
    }

    fn set(&mut self, read: Read, pixels: Result<Pixels, String>) {
        if let Some(id) = image_of(&read) {
            self.known.entry(id).or_default().insert(read, pixels);
        }
    }
}

fn image_of(read: &Read) -> Option<u64> {
    if let Read::Image { image_id, .. } = read { Some(*image_id) } else { None }
}

/// From the memory that the whole image takes, which suits every format.
fn likely_bytes(read: &Read, objects: &Objects) -> u64 {
    let Read::Image { image_id, mip, layers, .. } = *read else { return 0 };
    let Some(image) = objects.images.get(&image_id) else { return 0 };
    let texels = |mip: u32| {
        let sides = [image.width, image.height, image.depth];
        sides
            .map(|side| f64::from(side.checked_shr(mip).unwrap_or(0).max(1)))
            .iter()
            .product::<f64>()
    };
    let all: f64 = (0..image.mips.max(1)).map(texels).sum::<f64>()
        * f64::from(image.layers.max(1) * image.samples.max(1));
    let bytes_per_texel = image.gpu_bytes.map_or(4.0, |bytes| (bytes as f64 / all).min(16.0));
    (texels(mip) * f64::from(layers) * bytes_per_texel) as u64
}

pub(super) fn store(
    blobs: &mut Blobs,
    kind: Kind,
    data: &Data,
    mip: u32,
) -> Result<Pixels, String> {
    let layout = data.layout.as_ref().ok_or("the layer sent no image")?;
    let (width, height, slices) = (layout.width, layout.height, layout.slices);
    Ok(Pixels {
        blob: blobs.add(kind, &data.bytes)?,
        format: layout.format.clone(),
        width,
        height,
        slices,
        mip,
    })
}

/// `None` for an attachment whose contents are unchanged, or undefined, after the pass.
fn output_read(pass: &Pass, attachment: &Attachment, objects: &Objects) -> Option<Read> {
    let image: &Image = objects.images.get(&attachment.image_id?)?;
    let stencil = attachment.role == AttachmentRole::Stencil;
    let store =
        if stencil { attachment.stencil_store.or(attachment.store) } else { attachment.store };
    let is_kept = store.map_or(attachment.is_resolve_target, |store| store == StoreOp::Store);
    let drawn = (u32::BITS - pass.view_mask.leading_zeros()).max(pass.layers.unwrap_or(1));
    // The slices of a 3D image are rendered to as layers, but read together.
    let base_layer = if image.depth > 1 { 0 } else { attachment.base_layer };
    let layers = drawn.min(image.layers.saturating_sub(base_layer)).max(1);
    let read = Read::Image { image_id: image.id, mip: attachment.mip, base_layer, layers, stencil };
    (is_kept && !attachment.is_read_only && !image.is_transient).then_some(read)
}

/// The attachments of a pass that it leaves something in, the likeliest to be its picture first.
pub(super) fn outputs<'a>(pass: &'a Pass, objects: &Objects) -> Vec<(&'a Attachment, Read)> {
    let read = |attachment| Some((attachment, output_read(pass, attachment, objects)?));
    let mut outputs: Vec<_> = pass.attachments.iter().filter_map(read).collect();
    outputs.sort_by_key(|(it, _)| {
        (it.role != AttachmentRole::Color, it.is_input, !it.is_resolve_target)
    });
    outputs
}

/// The image that shows best what a unit did.
pub(super) fn main_output(unit: &Unit, objects: &Objects, shaders: &Shaders) -> Option<Read> {
    outputs(&unit.pass, objects).first().map(|output| output.1).or_else(|| {
        let draw = unit.draws.first()?;
        let mut resources =
            shaders.reflections(draw.draw.pipeline_id).flat_map(|(_, it)| &it.resources);
        let written =
            resources.find(|it| it.is_written && it.kind == ResourceKind::StorageImage)?;
        let view =
            objects.views.get(&bindings::used_by(draw, objects, written)?.1.next()?.view_id?)?;
        let (mip, base_layer) = (view.view.base_mip, view.view.base_layer);
        Some(Read::Image { image_id: view.image_id, mip, base_layer, layers: 1, stencil: false })
    })
}

impl FrameCapture {
    /// Reads what the last unit left in its attachments.
    pub(super) fn read_outputs(&mut self, link: &mut Link) {
        let Some(pass) = self.units.last_mut().map(|unit| &mut unit.pass) else { return };
        let reads: Vec<Option<Read>> =
            pass.attachments.iter().map(|it| output_read(pass, it, &self.objects)).collect();
        let wanted: Vec<Read> = reads.iter().flatten().copied().collect();
        self.images.fetch(&wanted, Kind::Preview, &self.objects, &mut self.blobs, link);
        for (attachment, read) in pass.attachments.iter_mut().zip(reads) {
            match read.and_then(|read| self.images.get(&read)) {
                Some(Ok(pixels)) => attachment.output = Some(pixels.clone()),
                Some(Err(cause)) => add_note(
                    &mut pass.notes,
                    format!("the output of attachment {} is missing: {cause}", attachment.index),
                ),
                None => {}
            }
        }
    }

    pub(super) fn read_presented(&mut self, image_id: u64, link: &mut Link) {
        let read = Read::Image { image_id, mip: 0, base_layer: 0, layers: 1, stencil: false };
        self.images.fetch(&[read], Kind::Screenshot, &self.objects, &mut self.blobs, link);
        let pixels = self.images.get(&read);
        if let Some(Err(cause)) = pixels {
            add_note(&mut self.notes, format!("the presented image was not read: {cause}"));
        }
        self.presented = Some((image_id, pixels.and_then(|pixels| pixels.clone().ok())));
    }
}
