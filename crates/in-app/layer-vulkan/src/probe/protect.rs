//! Saves what a replay would change, and puts it back after each one.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use drawscope_protocol::Writes;

use crate::describe::{Catalog, Facts};
use crate::driver::Driver;
use crate::gpu::{Recording, ScratchBuffer, ScratchImage, Work, layers_of};
use crate::stream::{Target, Targets};
use crate::track::{BufferPart, Image, ImageShape, Objects, Shared, View};
use crate::vk::{
    self, AttachmentLoadOp as Load, ImageAspectFlags as Aspect, ImageLayout as Layout, cmd,
};

const MAX_SAVED_BYTES: u64 = 1 << 30;

pub struct Saved {
    driver: Arc<Driver>,
    attachments: Vec<ImagePart>,
    storage_images: Vec<ImagePart>,
    /// They lie one after another in `shadow`.
    buffers: Vec<BufferPart>,
    shadow: Option<ScratchBuffer>,
}

/// One mip of some layers, whose aspects share a layout.
struct ImagePart {
    image: Shared<Image>,
    range: vk::ImageSubresourceRange,
    before: Layout,
    after: Layout,
    /// The saved rectangle's corner, and its copy. Without one only the layout goes back.
    contents: Option<(vk::Offset3D, ScratchImage)>,
}

impl Saved {
    pub fn new(
        work: &mut Work,
        (objects, catalog): (&Objects, &Catalog),
        targets: Option<&Targets>,
        facts: &Facts,
        writes: &Writes,
    ) -> Result<Self, String> {
        let mut saved = Self {
            driver: work.driver.clone(),
            attachments: Vec::new(),
            storage_images: Vec::new(),
            buffers: written_ranges(objects, catalog, facts, writes)?,
            shadow: None,
        };
        for targets in targets.iter() {
            targets
                .attachments
                .iter()
                .try_for_each(|target| saved.add_attachment(target, targets.area, facts))?;
        }
        let mut view_ids = writes.view_ids.clone();
        view_ids.sort_unstable();
        view_ids.dedup();
        let views: Option<Vec<_>> = view_ids.iter().map(|id| catalog.views.get(id)).collect();
        let views = views.ok_or("no such image view")?;
        let size: u64 = saved.buffers.iter().map(|(_, range)| range.end - range.start).sum();
        if size + views.iter().map(|view| first_mip_bytes(view)).sum::<u64>() > MAX_SAVED_BYTES {
            return Err(
                "its shaders can write more than 1 GiB, which is too much to save".to_owned()
            );
        }
        if facts.is_contended && (size > 0 || !views.is_empty()) {
            return Err(
                "it writes storage while another queue is busy, whose writes could be undone"
                    .to_owned(),
            );
        }
        for view in views {
            if objects.is_displaced(&work.driver, &view.image) {
                return Err(
                    "its shaders can write an image whose memory another has taken over".to_owned()
                );
            }
            saved.add_storage_image(view)?;
        }
        saved.shadow =
            (size > 0).then(|| ScratchBuffer::on_device(&work.driver, size)).transpose()?;
        if saved.shadow.is_some() || saved.images().any(|part| part.contents.is_some()) {
            work.run(|recording| saved.save(recording))?;
        }
        Ok(saved)
    }

    fn add_attachment(
        &mut self,
        target: &Target,
        area: vk::Rect2D,
        facts: &Facts,
    ) -> Result<(), String> {
        let (image, usage) = (&target.view.image, &target.usage);
        let planes: Vec<_> = target.planes().collect();
        // A needless copy into depth could cost a GPU its coarse depth buffer, and so slow the pass.
        let is_written = usage.is_rendered_to
            && (target.aspects == Aspect::COLOR || usage.is_resolve_target || facts.writes_depth);
        let together = if self.driver.features.separate_stencil_layouts { 1 } else { planes.len() };
        for planes in planes.chunks(together.max(1)) {
            let (before, after) = (usage.before[planes[0].1], usage.after[planes[0].1]);
            if before == Layout::PREINITIALIZED || before == Layout::ZERO_INITIALIZED_EXT {
                return Err(
                    "an attachment starts in a layout that cannot be gone back to".to_owned()
                );
            }
            let any = |test: &dyn Fn(Load, vk::AttachmentStoreOp) -> bool| {
                before != Layout::UNDEFINED
                    && planes.iter().any(|(_, plane)| test(usage.load[*plane], usage.store[*plane]))
            };
            let must_save = is_written && any(&|load, _| load == Load::LOAD || load == Load::NONE);
            // Vulkan calls these contents undefined, but drivers keep them and apps come to rely on it.
            let should_save = !usage.is_resolve_target
                && any(&|load, store| {
                    load != Load::CLEAR && (is_written || store == vk::AttachmentStoreOp::DONT_CARE)
                });
            if must_save && !is_copyable(image) {
                return Err("it loads and writes an attachment that cannot be copied (a transient or shared image)".to_owned());
            }
            let range =
                target.range(planes.iter().fold(Aspect(0), |all, (aspect, _)| all | *aspect));
            let contents = (must_save || (should_save && is_copyable(image)))
                .then(|| self.shadow_of(image, &range, Some(area)))
                .transpose()?;
            self.attachments.push(ImagePart {
                image: image.clone(),
                range,
                before,
                after,
                contents,
            });
        }
        Ok(())
    }

    fn add_storage_image(&mut self, view: &View) -> Result<(), String> {
        let image = &view.image;
        if image.identity.is_destroyed() {
            return Ok(());
        }
        // A storage image is accessed at its view's first mip, in the general layout.
        let range = vk::ImageSubresourceRange { level_count: 1, ..view.range };
        let is_general =
            |layer| image.layout(range.aspect_mask, range.base_mip_level, layer) == Layout::GENERAL;
        if !is_copyable(image)
            || image.is_doubtful.load(Ordering::Relaxed)
            || !(range.base_array_layer..).take(range.layer_count as usize).all(is_general)
        {
            return Err("its shaders can write an image that cannot be copied now".to_owned());
        }
        let contents = Some(self.shadow_of(image, &range, None)?);
        self.storage_images.push(ImagePart {
            image: image.clone(),
            range,
            before: Layout::GENERAL,
            after: Layout::GENERAL,
            contents,
        });
        Ok(())
    }

    fn shadow_of(
        &self,
        image: &Image,
        range: &vk::ImageSubresourceRange,
        area: Option<vk::Rect2D>,
    ) -> Result<(vk::Offset3D, ScratchImage), String> {
        let (mut corner, mut extent) =
            (vk::Offset3D::default(), image.shape.mip_extent(range.base_mip_level));
        if let Some(vk::Rect2D { offset, extent: size }) = area {
            let clip = |start: i32, size: u32, limit: u32| {
                let start = (start.max(0) as u32).min(limit - 1);
                (start as i32, size.clamp(1, limit - start))
            };
            (corner.x, extent.width) = clip(offset.x, size.width, extent.width);
            (corner.y, extent.height) = clip(offset.y, size.height, extent.height);
        }
        let shape = ImageShape { extent, layers: range.layer_count, ..image.shape };
        Ok((corner, ScratchImage::new(&self.driver, shape, false)?))
    }

    fn images(&self) -> impl Iterator<Item = &ImagePart> {
        self.attachments.iter().chain(&self.storage_images)
    }

    fn save(&self, recording: &Recording) {
        for part in self.images() {
            part.contents.iter().for_each(|(_, shadow)| shadow.initialise(recording));
            self.copy_image(recording, part, false);
        }
        self.copy_buffers(recording, false);
    }

    /// Follows a replay of the unit.
    pub fn restore(&self, recording: &Recording) {
        recording.barrier();
        for part in &self.attachments {
            if part.contents.is_some() {
                self.copy_image(recording, part, true);
            } else if part.before == Layout::UNDEFINED {
                // The real pass accepts any layout, but a read before it must know which.
                part.image.set_layout(&part.range, part.after);
            } else if part.before != part.after {
                recording.transition(
                    part.image.handle,
                    self.driver.barrier_range(&part.image.shape, part.range),
                    part.after,
                    part.before,
                );
            }
        }
        self.restore_storage(recording);
    }

    /// Follows a replay of the unit's draws on other attachments, and a barrier.
    pub fn restore_storage(&self, recording: &Recording) {
        self.storage_images.iter().for_each(|part| self.copy_image(recording, part, true));
        self.copy_buffers(recording, true);
    }

    fn copy_image(&self, recording: &Recording, part: &ImagePart, is_back: bool) {
        let Some((corner, shadow)) = &part.contents else { return };
        let layouts = match is_back {
            true => [part.after, Layout::TRANSFER_DST_OPTIMAL, part.before],
            false => [part.before, Layout::TRANSFER_SRC_OPTIMAL, part.before],
        };
        let theirs = (part.image.handle, layouts[1], layers_of(part.range), *corner);
        let whole = vk::ImageSubresourceLayers { mip_level: 0, base_array_layer: 0, ..theirs.2 };
        let ours = (shadow.handle(), Layout::GENERAL, whole, vk::Offset3D::default());
        let (from, to) = if is_back { (ours, theirs) } else { (theirs, ours) };
        let region = vk::ImageCopy {
            src_subresource: from.2,
            src_offset: from.3,
            dst_subresource: to.2,
            dst_offset: to.3,
            extent: shadow.shape.extent,
        };
        recording.in_layout(
            part.image.handle,
            self.driver.barrier_range(&part.image.shape, part.range),
            layouts,
            || {
                recording.add(cmd::CopyImage {
                    src_image: from.0,
                    src_image_layout: from.1,
                    dst_image: to.0,
                    dst_image_layout: to.1,
                    region_count: 1,
                    p_regions: &region,
                });
            },
        );
    }

    fn copy_buffers(&self, recording: &Recording, is_back: bool) {
        let Some(shadow) = &self.shadow else { return };
        let mut offset = 0;
        for (buffer, range) in &self.buffers {
            let (theirs, ours, size) =
                ((buffer.handle, range.start), (shadow.handle(), offset), range.end - range.start);
            let (from, to) = if is_back { (ours, theirs) } else { (theirs, ours) };
            recording.copy_buffer(from, to, size);
            // Two buffers may share memory.
            recording.barrier();
            offset += size;
        }
    }
}

fn first_mip_bytes(view: &View) -> u64 {
    let shape = &view.image.shape;
    let extent = shape.mip_extent(view.range.base_mip_level);
    let texel_bytes = shape.format.info().map_or(16, |info| info.block_bytes);
    [
        extent.width,
        extent.height,
        extent.depth,
        view.range.layer_count,
        shape.samples.0,
        texel_bytes,
    ]
    .into_iter()
    .map(u64::from)
    .product()
}

fn is_copyable(image: &Image) -> bool {
    image.has_memory()
        && image
            .usage
            .contains(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST)
}

/// Sorted, with overlapping ranges merged.
fn written_ranges(
    objects: &Objects,
    catalog: &Catalog,
    facts: &Facts,
    writes: &Writes,
) -> Result<Vec<BufferPart>, String> {
    let mut written = facts.feedback.clone();
    for range in &writes.buffers {
        let buffer = catalog.buffers.get(&range.buffer_id).ok_or("no such buffer")?;
        written.push((buffer.clone(), buffer.clamp(range.offset, range.size)));
    }
    if writes.any_addressable_buffer {
        let addressable = objects.addressable_buffers();
        // Putting such a buffer back could undo what another of the app's threads has just written.
        if addressable.iter().any(|(_, buffer)| buffer.backing.is_mapped()) {
            return Err("a shader stores through a device address, and the app has mapped a buffer that has one".to_owned());
        }
        written.extend(addressable.into_iter().map(|(_, buffer)| (buffer.clone(), 0..buffer.size)));
    }
    written.retain(|(buffer, range)| !range.is_empty() && !buffer.identity.is_destroyed());
    if written
        .iter()
        .any(|(buffer, _)| !(buffer.can_read && buffer.can_write && buffer.backing.is_live()))
    {
        return Err(
            "its shaders can write a buffer that cannot be copied (a sparse or shared one)"
                .to_owned(),
        );
    }
    written.sort_by_key(|(buffer, range)| (buffer.id(), range.start));
    written.dedup_by(|(buffer, range), (earlier_buffer, earlier)| {
        let overlaps = buffer.id() == earlier_buffer.id() && range.start <= earlier.end;
        if overlaps {
            earlier.end = earlier.end.max(range.end);
        }
        overlaps
    });
    Ok(written)
}
