//! Textures, attachments and samplers.

use anyhow::{Result, ensure};
use ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage};

use super::Gpu;

/// Between passes, every image that can be sampled is in the shader-read layout.
#[derive(Clone, Copy)]
pub struct Image {
    pub width: u32,
    pub height: u32,
    pub(super) format: vk::Format,
    pub(super) view: vk::ImageView,
    handle: vk::Image,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Filter {
    /// Bilinear with mipmaps, repeating.
    Tiled,
    /// Bilinear, clamped to the edge.
    Clamped,
    /// Nearest texel, repeating.
    Nearest,
    /// Filtered depth comparison.
    Shadow,
}

impl Image {
    pub(super) fn is_depth(&self) -> bool {
        matches!(self.format, vk::Format::D16_UNORM | vk::Format::D32_SFLOAT)
    }

    fn layers(&self, level: u32) -> vk::ImageSubresourceLayers {
        let aspect_mask =
            if self.is_depth() { vk::ImageAspectFlags::DEPTH } else { vk::ImageAspectFlags::COLOR };
        vk::ImageSubresourceLayers {
            aspect_mask,
            mip_level: level,
            base_array_layer: 0,
            layer_count: 1,
        }
    }

    fn levels(&self, levels: std::ops::Range<u32>) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.layers(0).aspect_mask)
            .base_mip_level(levels.start)
            .level_count(levels.end - levels.start)
            .layer_count(1)
    }

    fn region(&self, width: u32, height: u32) -> vk::BufferImageCopy {
        let extent = vk::Extent3D { width, height, depth: 1 };
        vk::BufferImageCopy::default().image_subresource(self.layers(0)).image_extent(extent)
    }

    fn corners(&self, level: u32) -> [vk::Offset3D; 2] {
        let [x, y] = [self.width, self.height].map(|side| (side >> level).max(1) as i32);
        [vk::Offset3D::default(), vk::Offset3D { x, y, z: 1 }]
    }
}

impl Gpu {
    /// An image to render to and then sample or read back.
    pub fn attachment(&self, name: &str, size: [u32; 2], format: vk::Format) -> Result<Image> {
        let usage = match format {
            vk::Format::D16_UNORM => Usage::DEPTH_STENCIL_ATTACHMENT,
            _ => Usage::COLOR_ATTACHMENT,
        };
        self.image(name, size, format, 1, usage | Usage::SAMPLED | Usage::TRANSFER_SRC)
    }

    /// A depth buffer that lives only within its pass.
    pub fn depth_buffer(&self, name: &str, size: [u32; 2]) -> Result<Image> {
        self.image(name, size, vk::Format::D32_SFLOAT, 1, Usage::DEPTH_STENCIL_ATTACHMENT)
    }

    /// A square RGBA8 texture with a full chain of mipmaps.
    pub fn texture(&self, name: &str, texels: &[[u8; 4]]) -> Result<Image> {
        let side = texels.len().isqrt() as u32;
        let levels = side.ilog2() + 1;
        let image = self.fill_texture(name, texels, side, levels)?;
        let (source, destination) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
        self.transition(image, 0..1, destination, source);
        for level in 1..levels {
            let blit = vk::ImageBlit {
                src_subresource: image.layers(level - 1),
                src_offsets: image.corners(level - 1),
                dst_subresource: image.layers(level),
                dst_offsets: image.corners(level),
            };
            // SAFETY: both levels exist and are in the layouts named.
            unsafe {
                self.device.cmd_blit_image(
                    self.commands,
                    image.handle,
                    source,
                    image.handle,
                    destination,
                    &[blit],
                    vk::Filter::LINEAR,
                );
            }
            self.transition(image, level..level + 1, destination, source);
        }
        self.transition(image, 0..levels, source, Layout::SHADER_READ_ONLY_OPTIMAL);
        Ok(image)
    }

    /// A square RGBA8 texture without mipmaps, covered with copies of a square tile.
    pub fn unmipped_texture(&self, name: &str, tile: &[[u8; 4]], side: u32) -> Result<Image> {
        let image = self.fill_texture(name, tile, side, 1)?;
        let filled = Layout::TRANSFER_DST_OPTIMAL;
        self.transition(image, 0..1, filled, Layout::SHADER_READ_ONLY_OPTIMAL);
        Ok(image)
    }

    fn fill_texture(&self, name: &str, tile: &[[u8; 4]], side: u32, levels: u32) -> Result<Image> {
        let usage = Usage::SAMPLED | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let image = self.image(name, [side; 2], vk::Format::R8G8B8A8_UNORM, levels, usage)?;
        let step = tile.len().isqrt() as u32;
        let across = side / step;
        let regions: Vec<_> = (0..across * across)
            .map(|index| {
                let [x, y] = [index % across, index / across].map(|it| (it * step) as i32);
                image.region(step, step).image_offset(vk::Offset3D { x, y, z: 0 })
            })
            .collect();
        let (from, layout) = (self.stage(tile)?.handle, Layout::TRANSFER_DST_OPTIMAL);
        self.transition(image, 0..levels, Layout::UNDEFINED, layout);
        // SAFETY: each region reads one whole tile and lies inside the image.
        unsafe {
            self.device.cmd_copy_buffer_to_image(
                self.commands,
                from,
                image.handle,
                layout,
                &regions,
            );
        }
        Ok(image)
    }

    /// The texels of an attachment that has been rendered to.
    pub fn read_image(&self, image: Image) -> Result<Vec<u8>> {
        let texel_size = match image.format {
            vk::Format::D16_UNORM => 2,
            vk::Format::R16G16B16A16_SFLOAT => 8,
            _ => 4,
        };
        let (resting, source) = (Layout::SHADER_READ_ONLY_OPTIMAL, Layout::TRANSFER_SRC_OPTIMAL);
        self.read_back(image.width as usize * image.height as usize * texel_size, |to| {
            let whole = [image.region(image.width, image.height)];
            self.transition(image, 0..1, resting, source);
            // SAFETY: the buffer is as large as the image.
            unsafe {
                let commands = self.commands;
                self.device.cmd_copy_image_to_buffer(
                    commands,
                    image.handle,
                    source,
                    to.handle,
                    &whole,
                );
            }
            self.transition(image, 0..1, source, resting);
        })
    }

    pub(super) fn sampler(&self, name: &str, filter: Filter) -> Result<vk::Sampler> {
        let address = match filter {
            Filter::Tiled | Filter::Nearest => vk::SamplerAddressMode::REPEAT,
            Filter::Clamped | Filter::Shadow => vk::SamplerAddressMode::CLAMP_TO_EDGE,
        };
        let texels =
            if filter == Filter::Nearest { vk::Filter::NEAREST } else { vk::Filter::LINEAR };
        let info = vk::SamplerCreateInfo::default()
            .mag_filter(texels)
            .min_filter(texels)
            .address_mode_u(address)
            .address_mode_v(address)
            .max_lod(if filter == Filter::Tiled { vk::LOD_CLAMP_NONE } else { 0.0 })
            .compare_enable(filter == Filter::Shadow)
            .compare_op(vk::CompareOp::LESS_OR_EQUAL);
        // SAFETY: the create-info is complete and needs no optional feature.
        unsafe {
            Ok(self.own(
                self.device.create_sampler(&info, None)?,
                name,
                ash::Device::destroy_sampler,
            ))
        }
    }

    fn image(
        &self,
        name: &str,
        [width, height]: [u32; 2],
        format: vk::Format,
        levels: u32,
        usage: Usage,
    ) -> Result<Image> {
        let limit = self.limits.max_image_dimension2_d;
        ensure!(
            width.max(height) <= limit,
            "{width}x{height} is over the device's limit of {limit}"
        );
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(vk::Extent3D { width, height, depth: 1 })
            .mip_levels(levels)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage);
        // SAFETY: the image is bound once, to memory made for it, before its view is made.
        unsafe {
            let handle = self.device.create_image(&info, None)?;
            self.own(handle, name, ash::Device::destroy_image);
            let needs = self.device.get_image_memory_requirements(handle);
            let memory = self.allocate(name, needs, vk::MemoryPropertyFlags::DEVICE_LOCAL)?;
            self.device.bind_image_memory(handle, memory, 0)?;
            let image = Image { width, height, format, view: vk::ImageView::null(), handle };
            let info = vk::ImageViewCreateInfo::default()
                .image(handle)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(image.levels(0..levels));
            let view = self.device.create_image_view(&info, None)?;
            Ok(Image { view: self.own(view, name, ash::Device::destroy_image_view), ..image })
        }
    }

    /// Only uploads and read-backs use this, so it can afford to wait for everything.
    fn transition(&self, image: Image, levels: std::ops::Range<u32>, from: Layout, to: Layout) {
        let barrier = vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(vk::AccessFlags::MEMORY_READ | vk::AccessFlags::MEMORY_WRITE)
            .old_layout(from)
            .new_layout(to)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image.handle)
            .subresource_range(image.levels(levels));
        let (all, flags) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::DependencyFlags::empty());
        // SAFETY: the command buffer is recording, outside a render pass.
        unsafe {
            self.device.cmd_pipeline_barrier(self.commands, all, all, flags, &[], &[], &[barrier]);
        }
    }
}
