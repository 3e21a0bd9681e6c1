//! Copies buffers and images to the CPU, and leaves them as they were.

use std::ops::Range;
use std::sync::Arc;

use drawscope_protocol::{Data, PixelLayout};

use super::{Recording, ScratchBuffer, ScratchImage, Work, layers_of};
use crate::driver::Driver;
use crate::track::{Buffer, Image, ImageShape, Shared};
use crate::vk::{self, ImageAspectFlags as Aspect, ImageLayout as Layout, cmd};

const MAX_BYTES: u64 = 512 << 20;

pub enum Source {
    Buffer(vk::Buffer, Range<u64>),
    Image(ImagePart),
}

/// One aspect of some layers of one mip.
pub struct ImagePart {
    handle: vk::Image,
    shape: ImageShape,
    range: vk::ImageSubresourceRange,
    /// One for each layer. A layer that was never written is left out, and reads as zeros.
    layouts: Vec<Layout>,
}

impl Source {
    pub fn buffer(buffer: &Shared<Buffer>, offset: u64, size: u64) -> Result<Self, String> {
        if buffer.identity.is_destroyed() || !buffer.backing.is_live() {
            return Err("the buffer is sparse, destroyed or has no memory".to_owned());
        }
        if !buffer.can_read {
            return Err("the buffer is shared or protected, and was not created to be copied from"
                .to_owned());
        }
        Ok(Self::Buffer(buffer.handle, buffer.clamp(offset, size)))
    }

    /// `layout_of` gives the layout that an aspect of a layer has when the copy runs.
    pub fn image(
        image: &Shared<Image>,
        range: vk::ImageSubresourceRange,
        layout_of: impl Fn(u32) -> Layout,
    ) -> Result<Self, String> {
        let range = image.shape.clamp(&range);
        let refusal = if image.identity.is_destroyed() || !image.has_memory() {
            "the image is sparse, destroyed or has no memory"
        } else if image.app_usage.contains(vk::ImageUsageFlags::TRANSIENT_ATTACHMENT) {
            "the image is transient, so it has no contents outside its pass"
        } else if !image.usage.contains(vk::ImageUsageFlags::TRANSFER_SRC) {
            "the image was not created to be copied from, and the layer could not add that"
        } else if image.shape.format.info().is_none_or(|info| info.is_planar) {
            "the image has a planar or unknown format"
        } else if image.shape.samples != vk::SampleCountFlags::_1
            && range.aspect_mask != Aspect::COLOR
        {
            "multisampled depth and stencil cannot be read"
        } else if range.level_count == 0
            || range.layer_count == 0
            || !image.shape.format.aspects().contains(range.aspect_mask)
        {
            "the image has no such mip, layer or aspect"
        } else {
            let layouts: Vec<_> = (range.base_array_layer..)
                .take(range.layer_count as usize)
                .map(layout_of)
                .collect();
            if layouts.iter().any(|layout| has_contents(*layout)) {
                return Ok(Self::Image(ImagePart {
                    handle: image.handle,
                    shape: image.shape,
                    range,
                    layouts,
                }));
            }
            "the image has no defined contents"
        };
        Err(refusal.to_owned())
    }

    pub fn scratch(image: &ScratchImage) -> Self {
        let layouts = vec![Layout::GENERAL; image.shape.layers as usize];
        Self::Image(ImagePart {
            handle: image.handle(),
            shape: image.shape,
            range: image.range(),
            layouts,
        })
    }
}

/// No barrier can lead back to these two.
fn has_contents(layout: Layout) -> bool {
    layout != Layout::UNDEFINED && layout != Layout::PREINITIALIZED
}

impl ImagePart {
    fn extent(&self) -> vk::Extent3D {
        self.shape.mip_extent(self.range.base_mip_level)
    }

    fn format(&self) -> vk::Format {
        self.shape.format.of_aspect(self.range.aspect_mask)
    }

    fn block_bytes(&self) -> u64 {
        self.format().info().map_or(1, |info| info.block_bytes.into())
    }

    fn layer_bytes(&self) -> u64 {
        let (extent, block) =
            (self.extent(), self.format().info().map_or([1; 3], |info| info.block_extent));
        let blocks = [extent.width, extent.height, extent.depth]
            .into_iter()
            .zip(block)
            .map(|(size, block)| u64::from(size.div_ceil(block)));
        blocks.product::<u64>() * self.block_bytes()
    }

    /// Layers start at multiples of 4 bytes and of the block size, as copies require.
    fn layer_stride(&self) -> u64 {
        self.layer_bytes().next_multiple_of(4 * self.block_bytes())
    }
}

/// Reads that are planned, then recorded, and collected once they have run.
pub struct Reads {
    driver: Arc<Driver>,
    staging: ScratchBuffer,
    planned: Vec<Result<Planned, String>>,
}

struct Planned {
    source: Source,
    offset: u64,
    resolved: Option<ScratchImage>,
}

impl Reads {
    pub fn now(
        work: &mut Work,
        sources: Vec<Result<Source, String>>,
    ) -> Result<Vec<Result<Data, String>>, String> {
        let reads = Self::plan(work, sources)?;
        work.run(|recording| reads.record(recording))?;
        reads.collect()
    }

    pub fn plan(work: &Work, sources: Vec<Result<Source, String>>) -> Result<Self, String> {
        let (driver, mut end) = (&work.driver, 0u64);
        let mut plan = |source: Source| {
            let (alignment, size, resolved) = match &source {
                Source::Buffer(_, range) => (1, range.end - range.start, None),
                Source::Image(part) => {
                    let is_multisampled = part.shape.samples != vk::SampleCountFlags::_1;
                    if (is_multisampled || part.range.aspect_mask != Aspect::COLOR)
                        && !work.queue.flags.contains(vk::QueueFlags::GRAPHICS)
                    {
                        return Err(
                            "depth and multisampled images cannot be read on a compute queue"
                                .to_owned(),
                        );
                    }
                    let shape = ImageShape {
                        samples: vk::SampleCountFlags::_1,
                        layers: part.range.layer_count,
                        ..part.shape
                    };
                    let resolved = is_multisampled
                        .then(|| ScratchImage::new(driver, shape, true))
                        .transpose()?;
                    (
                        4 * part.block_bytes(),
                        part.layer_stride() * part.layouts.len() as u64,
                        resolved,
                    )
                }
            };
            let offset = end.next_multiple_of(alignment);
            if offset + size > MAX_BYTES {
                return Err("it does not fit in the 512 MiB that are read at once".to_owned());
            }
            end = offset + size;
            Ok(Planned { source, offset, resolved })
        };
        let planned = sources.into_iter().map(|source| plan(source?)).collect();
        Ok(Self { driver: driver.clone(), staging: ScratchBuffer::readable(driver, end)?, planned })
    }

    pub fn record(&self, recording: &Recording) {
        for planned in self.planned.iter().flatten() {
            match &planned.source {
                Source::Buffer(_, range) if range.is_empty() => {}
                Source::Buffer(buffer, range) => {
                    recording.copy_buffer(
                        (*buffer, range.start),
                        (self.staging.handle(), planned.offset),
                        range.end - range.start,
                    );
                }
                Source::Image(part) => self.record_image(recording, part, planned),
            }
        }
    }

    fn record_image(&self, recording: &Recording, part: &ImagePart, planned: &Planned) {
        planned.resolved.iter().for_each(|resolved| resolved.initialise(recording));
        for (index, layout) in (0..).zip(&part.layouts).filter(|(_, layout)| has_contents(**layout))
        {
            let layer = vk::ImageSubresourceRange {
                base_array_layer: part.range.base_array_layer + index,
                layer_count: 1,
                level_count: 1,
                ..part.range
            };
            let barrier_range = self.driver.barrier_range(&part.shape, layer);
            recording.in_layout(
                part.handle,
                barrier_range,
                [*layout, Layout::TRANSFER_SRC_OPTIMAL, *layout],
                || {
                    let (mut src_image, mut src_image_layout, mut layers) =
                        (part.handle, Layout::TRANSFER_SRC_OPTIMAL, layers_of(layer));
                    if let Some(resolved) = &planned.resolved {
                        let dst_subresource = vk::ImageSubresourceLayers {
                            mip_level: 0,
                            base_array_layer: index,
                            ..layers
                        };
                        let region = vk::ImageResolve {
                            src_subresource: layers,
                            dst_subresource,
                            extent: part.extent(),
                            ..Default::default()
                        };
                        let (dst_image, dst_image_layout) = (resolved.handle(), Layout::GENERAL);
                        recording.add(cmd::ResolveImage {
                            src_image,
                            src_image_layout,
                            dst_image,
                            dst_image_layout,
                            region_count: 1,
                            p_regions: &region,
                        });
                        recording.barrier();
                        (src_image, src_image_layout, layers) =
                            (dst_image, dst_image_layout, dst_subresource);
                    }
                    let region = vk::BufferImageCopy {
                        buffer_offset: planned.offset + u64::from(index) * part.layer_stride(),
                        image_subresource: layers,
                        image_extent: part.extent(),
                        ..Default::default()
                    };
                    let dst_buffer = self.staging.handle();
                    recording.add(cmd::CopyImageToBuffer {
                        src_image,
                        src_image_layout,
                        dst_buffer,
                        region_count: 1,
                        p_regions: &region,
                    });
                },
            );
        }
    }

    pub fn collect(self) -> Result<Vec<Result<Data, String>>, String> {
        let collect = |bytes: &[u8]| {
            self.planned.into_iter().map(|planned| Ok(planned?.data(bytes))).collect()
        };
        Ok(self.staging.with_bytes(collect)?)
    }
}

impl Planned {
    fn data(&self, staging: &[u8]) -> Data {
        let staged = &staging[self.offset as usize..];
        let part = match &self.source {
            Source::Buffer(_, range) => {
                return Data {
                    bytes: staged[..(range.end - range.start) as usize].to_vec().into(),
                    layout: None,
                };
            }
            Source::Image(part) => part,
        };
        let (size, stride, extent) =
            (part.layer_bytes() as usize, part.layer_stride() as usize, part.extent());
        let mut bytes = vec![0; size * part.layouts.len()];
        for (index, _) in
            part.layouts.iter().enumerate().filter(|(_, layout)| has_contents(**layout))
        {
            bytes[index * size..][..size].copy_from_slice(&staged[index * stride..][..size]);
        }
        let slices = extent.depth * part.range.layer_count;
        let layout = PixelLayout {
            format: part.format().short_name(),
            width: extent.width,
            height: extent.height,
            slices,
        };
        Data { bytes: bytes.into(), layout: Some(layout) }
    }
}
