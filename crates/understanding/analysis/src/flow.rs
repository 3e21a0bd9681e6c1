//! Follows each attachment from the pass that writes it to the passes that use it.

use drawscope_capture::{
    Attachment, LoadOp, Pass, PassKind, StoreOp, Texture, TextureUsage, Transfer,
};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::view::{FrameView, is_color, pass_size};

pub struct Flow {
    /// By pass, then by position among its attachments.
    outputs: Vec<Vec<Output>>,
    /// The first pass that writes each image.
    first_writers: FxHashMap<u64, u32>,
    /// The size of what the frame is rendered for.
    pub screen: Option<(u32, u32)>,
    /// Every use of every image is in the capture, so an output without one really has none.
    pub is_complete: bool,
}

/// What becomes of an attachment's contents, through all the passes that go on drawing to them.
#[derive(Clone, Copy, Debug, Default)]
pub struct Output {
    /// Where its contents came from.
    pub origin: Origin,
    /// A shader or a copy reads it, in this frame or the next, or it is shown.
    pub is_read: bool,
    pub is_sampled: bool,
    /// Sampled with a depth comparison, as shadow maps are.
    pub is_compared: bool,
    /// A later pass loads it as an attachment.
    pub is_loaded: bool,
    /// A later pass that has colour attachments loads it.
    pub is_loaded_beside_color: bool,
    next: Option<Place>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Unknown,
    /// An earlier pass that stored them.
    Stored,
    /// An earlier pass that threw them away.
    Discarded,
    /// A clear command outside any render pass.
    Cleared,
}

/// A pass and a position among its attachments.
type Place = (usize, usize);
/// Imports know only the view, so an attachment without an image goes by that.
type Resource = (Option<u64>, Option<u64>);
/// The last write to each mip and layer, and whether it was stored.
type Writes = FxHashMap<(u32, u32), (Place, bool)>;

impl Flow {
    pub fn trace(view: &FrameView<'_>) -> Self {
        let frame = view.frame;
        let blank = |pass: &Pass| vec![Output::default(); pass.attachments.len()];
        let mut tracer =
            Tracer { outputs: frame.passes.iter().map(blank).collect(), ..Tracer::default() };
        for (pass, draws) in frame.passes.iter().zip(&view.pass_draws) {
            pass.transfers.iter().for_each(|transfer| tracer.transfer(pass, transfer));
            (0..pass.attachments.len()).for_each(|position| tracer.attach(pass, position));
            let mut seen = FxHashSet::default();
            for &position in draws.iter().flat_map(|&index| &view.draw(index).textures) {
                if seen.insert(position) {
                    tracer.sample(pass, &frame.textures[position as usize]);
                }
            }
        }
        tracer.end_frame(view);
        let is_complete = frame.partial.is_none()
            && frame.passes.iter().all(|pass| pass.kind != PassKind::Opaque)
            && (0..frame.draws.len()).all(|index| has_known_textures(view, index));
        let Tracer { outputs, first_writers, .. } = tracer;
        Self { outputs, first_writers, screen: screen(view), is_complete }
    }

    pub fn outputs<'a>(
        &'a self,
        pass: &'a Pass,
    ) -> impl Iterator<Item = (&'a Attachment, &'a Output)> + Clone {
        pass.attachments.iter().zip(&self.outputs[pass.id as usize])
    }

    pub fn is_written(&self, image_id: u64) -> bool {
        self.first_writers.contains_key(&image_id)
    }

    pub fn is_written_by(&self, image_id: u64, pass_id: u32) -> bool {
        self.first_writers.get(&image_id).is_some_and(|&writer| writer <= pass_id)
    }
}

#[derive(Default)]
struct Tracer {
    outputs: Vec<Vec<Output>>,
    first_writers: FxHashMap<u64, u32>,
    latest: FxHashMap<Resource, Writes>,
    cleared: FxHashSet<u64>,
    /// Images used before this frame wrote them, which hold what the frame before left.
    carried_over: FxHashSet<u64>,
}

impl Tracer {
    fn transfer(&mut self, pass: &Pass, transfer: &Transfer) {
        if let Some(source) = transfer.source_image_id {
            self.read(source, |output| output.is_read = true);
        }
        if let Some(destination) = transfer.destination_image_id {
            self.first_writers.entry(destination).or_insert(pass.id);
            // What a pass discarded is defined again.
            let writes = self.latest.entry((Some(destination), None)).or_default();
            writes.values_mut().for_each(|(_, is_stored)| *is_stored = true);
            if transfer.call.name.contains("Clear") {
                self.cleared.insert(destination);
            } else {
                self.cleared.remove(&destination);
            }
        }
    }

    fn attach(&mut self, pass: &Pass, position: usize) {
        let target = &pass.attachments[position];
        let resource = match (target.image_id, target.view_id) {
            (None, None) => return,
            (None, view) => (None, view),
            (image, _) => (image, None),
        };
        let place = (pass.id as usize, position);
        let is_stored = target.store != Some(StoreOp::DontCare);
        let writes = self.latest.entry(resource).or_default();
        let before = writes.insert((target.mip, target.base_layer), (place, is_stored));
        let was_cleared = target.image_id.is_some_and(|image| self.cleared.remove(&image));
        self.outputs[place.0][place.1].origin = match before {
            _ if was_cleared => Origin::Cleared,
            Some((_, true)) => Origin::Stored,
            Some((_, false)) => Origin::Discarded,
            None => Origin::Unknown,
        };
        let loads = !matches!(target.load, Some(LoadOp::Clear | LoadOp::DontCare))
            || target.stencil_load == Some(LoadOp::Load);
        // Outside the render area the old contents stay, as in an atlas of shadow maps.
        let is_partial =
            pass_size(pass).is_some_and(|(w, h)| w < target.width || h < target.height);
        match before {
            Some(((earlier, at), _)) if loads || is_partial => {
                let output = &mut self.outputs[earlier][at];
                output.next = Some(place);
                output.is_loaded = loads;
                output.is_loaded_beside_color = loads && pass.attachments.iter().any(is_color);
            }
            None if loads && !was_cleared => self.carried_over.extend(target.image_id),
            _ => {}
        }
        if let Some(image) = target.image_id {
            self.first_writers.entry(image).or_insert(pass.id);
        }
    }

    fn sample(&mut self, pass: &Pass, texture: &Texture) {
        // An input attachment is read inside the pass, and needs no store for that.
        if texture.usage == TextureUsage::InputAttachment {
            return;
        }
        let compares = texture.sampler.as_ref().is_some_and(|sampler| sampler.compare.is_some());
        self.read(texture.image_id, |output| {
            output.is_read = true;
            output.is_sampled = true;
            output.is_compared |= compares;
        });
        if texture.usage == TextureUsage::StorageWrite {
            self.first_writers.entry(texture.image_id).or_insert(pass.id);
        }
    }

    fn read(&mut self, image: u64, mark: impl Fn(&mut Output)) {
        self.cleared.remove(&image);
        if !self.first_writers.contains_key(&image) {
            self.carried_over.insert(image);
        }
        self.mark_latest(image, mark);
    }

    fn mark_latest(&mut self, image: u64, mark: impl Fn(&mut Output)) {
        for ((pass, position), _) in
            self.latest.get(&(Some(image), None)).into_iter().flat_map(|writes| writes.values())
        {
            mark(&mut self.outputs[*pass][*position]);
        }
    }

    fn end_frame(&mut self, view: &FrameView<'_>) {
        let shape = |id| view.image(id).map(|image| (&image.format, image.width, image.height));
        // History buffers swap each frame: the twin of a target that was only read is read next.
        let is_history = |id: &&u64| {
            !self.first_writers.contains_key(id) && view.image(**id).is_some_and(|i| i.is_target)
        };
        let histories: FxHashSet<_> =
            self.carried_over.iter().filter(is_history).filter_map(|&id| shape(id)).collect();
        let outlives = |id: &u64| {
            self.carried_over.contains(id)
                || view.frame.final_image_id == Some(*id)
                || view.image(*id).is_none_or(|image| image.is_external)
                || shape(*id).is_some_and(|shape| histories.contains(&shape))
        };
        let outliving: Vec<u64> = self.first_writers.keys().copied().filter(outlives).collect();
        for image in outliving {
            self.mark_latest(image, |output| output.is_read = true);
        }
        for pass in (0..self.outputs.len()).rev() {
            for position in 0..self.outputs[pass].len() {
                if let Some((later, at)) = self.outputs[pass][position].next {
                    let next = self.outputs[later][at];
                    let output = &mut self.outputs[pass][position];
                    output.is_read |= next.is_read;
                    output.is_sampled |= next.is_sampled;
                    output.is_compared |= next.is_compared;
                    output.is_loaded |= next.is_loaded;
                    output.is_loaded_beside_color |= next.is_loaded_beside_color;
                }
            }
        }
    }
}

/// False when a draw may sample something that the capture does not list.
fn has_known_textures(view: &FrameView<'_>, index: usize) -> bool {
    let draw = view.draw(index);
    let samples_nothing = || {
        let mut shaders = view.shaders(draw).peekable();
        shaders.peek().is_some()
            && shaders
                .all(|shader| shader.statistics.as_ref().is_some_and(|s| s.texture_samples == 0))
    };
    !draw.textures.is_empty() || samples_nothing()
}

fn screen(view: &FrameView<'_>) -> Option<(u32, u32)> {
    let shown = view.frame.final_image_id.and_then(|id| view.image(id));
    let mut last_first = view.frame.passes.iter().rev();
    shown.map(|image| (image.width, image.height)).or_else(|| {
        last_first.find(|pass| pass.attachments.iter().any(is_color)).and_then(pass_size)
    })
}
