//! Images, their views and samplers.

use std::ops::Range;

use ash::vk::{self, ImageLayout as Layout, ImageUsageFlags as Usage};
use drawscope_vksp::{self as vksp, Kind, TexelBlock};
use drawscope_vulkan as registry;

use super::Gpu;
use super::memory::Buffer;
use crate::{Result, cannot};

pub struct Image {
    handle: vk::Image,
    pub view: vk::ImageView,
    /// While the shader runs.
    pub layout: Layout,
    whole: vk::ImageSubresourceRange,
    pub bytes: Bytes,
}

/// How its record's bytes get in and out.
pub enum Bytes {
    /// Through a buffer of this size. Each mip has its part of the record, and its copy.
    Texels(u64, Vec<(Range<usize>, vk::BufferImageCopy)>),
    /// Through a buffer in the image's own memory.
    Raw(Buffer),
}

impl Image {
    /// Its contents are undefined, and its layout is `GENERAL`.
    pub fn new(gpu: &Gpu, kind: Kind, it: &vksp::Image) -> Result<Self> {
        let format = registry::Format(it.format as i32);
        let is_storage = kind == Kind::StorageImage;
        let transfers = Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let used = if is_storage { Usage::STORAGE } else { Usage::SAMPLED };
        let plain = vk::ImageCreateInfo::default()
            .flags(vk::ImageCreateFlags::from_raw(it.flags))
            .image_type(vk::ImageType::from_raw(it.kind as i32))
            .format(vk::Format::from_raw(format.0))
            .extent(vk::Extent3D { width: it.width, height: it.height, depth: it.depth })
            .mip_levels(it.mips)
            .array_layers(it.layers)
            .samples(vk::SampleCountFlags::from_raw(it.samples))
            .tiling(vk::ImageTiling::from_raw(it.tiling as i32))
            .usage(used | transfers);
        // Usage decides a driver's layout and compression, so the app's is kept where it can be.
        let as_in_app = plain.usage(plain.usage | Usage::from_raw(it.usage & 0x3f));
        let (mips, layers) = it.shown();
        let is_sound = !mips.is_empty() && !layers.is_empty() && it.kind <= 2 && it.tiling <= 1;
        let info = [as_in_app, plain].into_iter().find(|info| is_sound && is_supported(gpu, info));
        let Some(info) = info else {
            let (size, name) = (it.mip_extent(0).map(|it| it.to_string()).join("x"), &gpu.name);
            return cannot(format!("{name} cannot have a {size} {} {kind}", format.short_name()));
        };

        let range = |aspects, mips: Range<u32>, layers: Range<u32>| vk::ImageSubresourceRange {
            aspect_mask: vk::ImageAspectFlags::from_raw(aspects),
            base_mip_level: mips.start,
            level_count: mips.len() as u32,
            base_array_layer: layers.start,
            layer_count: layers.len() as u32,
        };
        let [r, g, b, a] = [it.swizzle_r, it.swizzle_g, it.swizzle_b, it.swizzle_a]
            .map(|swizzle| vk::ComponentSwizzle::from_raw(swizzle as i32));
        let view = vk::ImageViewCreateInfo::default()
            .view_type(vk::ImageViewType::from_raw(it.view_kind as i32))
            .format(vk::Format::from_raw(it.view_format as i32))
            .components(vk::ComponentMapping { r, g, b, a })
            .subresource_range(range(it.view_aspects, mips, layers));
        // SAFETY: the device supports the info, and the memory is made for the image.
        let image = unsafe {
            let handle = gpu.own(gpu.create_image(&info, None)?, ash::Device::destroy_image);
            let needs = gpu.get_image_memory_requirements(handle);
            let mut memory = vk::DeviceMemory::null();
            let bytes = if it.is_packed {
                memory = gpu.local_memory(needs)?;
                texels(it)?
            } else {
                Bytes::Raw(gpu.buffer_in(needs.size, Default::default(), |own| {
                    let memory_type_bits = needs.memory_type_bits & own.memory_type_bits;
                    memory =
                        gpu.local_memory(vk::MemoryRequirements { memory_type_bits, ..own })?;
                    Ok(memory)
                })?)
            };
            gpu.bind_image_memory(handle, memory, 0)?;
            let view = gpu.create_image_view(&view.image(handle), None)?;
            let is_general = is_storage || !it.is_packed;
            Self {
                handle,
                view: gpu.own(view, ash::Device::destroy_image_view),
                layout: if is_general { Layout::GENERAL } else { Layout::SHADER_READ_ONLY_OPTIMAL },
                whole: range(format.aspects().0, 0..it.mips, 0..it.layers),
                bytes,
            }
        };
        gpu.run(|commands| image.change_layout(gpu, commands, Layout::UNDEFINED, Layout::GENERAL))?;
        Ok(image)
    }

    pub fn change_layout(&self, gpu: &Gpu, commands: vk::CommandBuffer, old: Layout, new: Layout) {
        let (all, access) = (vk::PipelineStageFlags::ALL_COMMANDS, vk::AccessFlags::MEMORY_WRITE);
        let barrier = vk::ImageMemoryBarrier::default()
            .image(self.handle)
            .subresource_range(self.whole)
            .old_layout(old)
            .new_layout(new)
            .src_access_mask(access)
            .dst_access_mask(access | vk::AccessFlags::MEMORY_READ);
        // SAFETY: the buffer is being recorded.
        unsafe {
            gpu.cmd_pipeline_barrier(commands, all, all, Default::default(), &[], &[], &[barrier])
        };
    }

    /// Both need the layout `GENERAL`, and a buffer of the size that [`Bytes::Texels`] gives.
    pub fn fill_from(&self, gpu: &Gpu, commands: vk::CommandBuffer, texels: Buffer) {
        // SAFETY: the copies lie inside both.
        unsafe {
            gpu.cmd_copy_buffer_to_image(
                commands,
                texels.handle,
                self.handle,
                Layout::GENERAL,
                &self.copies(),
            )
        };
    }

    pub fn copy_to(&self, gpu: &Gpu, commands: vk::CommandBuffer, texels: Buffer) {
        // SAFETY: the copies lie inside both.
        unsafe {
            gpu.cmd_copy_image_to_buffer(
                commands,
                self.handle,
                Layout::GENERAL,
                texels.handle,
                &self.copies(),
            )
        };
    }

    fn copies(&self) -> Vec<vk::BufferImageCopy> {
        match &self.bytes {
            Bytes::Texels(_, mips) => mips.iter().map(|(_, copy)| *copy).collect(),
            Bytes::Raw(_) => Vec::new(),
        }
    }
}

fn is_supported(gpu: &Gpu, info: &vk::ImageCreateInfo) -> bool {
    let vk::ImageCreateInfo { format, image_type, tiling, usage, flags, extent, .. } = *info;
    if registry::Format(format.as_raw()).info().is_none() {
        return false;
    }
    // SAFETY: a plain query.
    let limits = unsafe {
        (gpu.instance()).get_physical_device_image_format_properties(
            gpu.physical,
            format,
            image_type,
            tiling,
            usage,
            flags,
        )
    };
    limits.is_ok_and(|it| {
        let sizes = [
            (extent.width, it.max_extent.width),
            (extent.height, it.max_extent.height),
            (extent.depth, it.max_extent.depth),
            (info.mip_levels, it.max_mip_levels),
            (info.array_layers, it.max_array_layers),
        ];
        it.sample_counts.contains(info.samples)
            && sizes.iter().all(|(size, most)| (1..=*most).contains(size))
    })
}

fn texels(image: &vksp::Image) -> Result<Bytes> {
    let aspect = registry::ImageAspectFlags(image.view_aspects);
    let Some(info) = registry::Format(image.format as i32).of_aspect(aspect).info() else {
        return cannot("its format is unknown");
    };
    let block = TexelBlock { bytes: info.block_bytes, extent: info.block_extent };
    let (mut stored, mut end, mut mips) = (0, 0u64, Vec::new());
    for mip in 0..image.mips {
        let ([width, height, depth], size) = (image.mip_extent(mip), image.mip_bytes(mip, block));
        // A copy must start at a multiple of 4 bytes and of the block's size.
        let buffer_offset = end.next_multiple_of(4 * u64::from(block.bytes));
        let copy = vk::BufferImageCopy {
            buffer_offset,
            image_subresource: vk::ImageSubresourceLayers {
                aspect_mask: vk::ImageAspectFlags::from_raw(aspect.0),
                mip_level: mip,
                base_array_layer: 0,
                layer_count: image.layers,
            },
            image_extent: vk::Extent3D { width, height, depth },
            ..Default::default()
        };
        mips.push((stored as usize..(stored + size) as usize, copy));
        (stored, end) = (stored + size, buffer_offset + size);
    }
    if stored != u64::from(image.memory_size) {
        return cannot(format!("its texels take {stored} bytes, not {}", image.memory_size));
    }
    Ok(Bytes::Texels(end, mips))
}

pub fn sampler(gpu: &Gpu, it: &vksp::Sampler) -> Result<vk::Sampler> {
    let address_mode = |mode: u32| vk::SamplerAddressMode::from_raw(mode as i32);
    let mut reduction = vk::SamplerReductionModeCreateInfo::default()
        .reduction_mode(vk::SamplerReductionMode::from_raw(it.reduction as i32));
    let mut info = vk::SamplerCreateInfo::default()
        .mag_filter(vk::Filter::from_raw(it.mag_filter as i32))
        .min_filter(vk::Filter::from_raw(it.min_filter as i32))
        .mipmap_mode(vk::SamplerMipmapMode::from_raw(it.mipmap_mode as i32))
        .address_mode_u(address_mode(it.address_u))
        .address_mode_v(address_mode(it.address_v))
        .address_mode_w(address_mode(it.address_w))
        .mip_lod_bias(f32::from_bits(it.lod_bias))
        .anisotropy_enable(it.is_anisotropic != 0)
        .max_anisotropy(f32::from_bits(it.max_anisotropy).min(gpu.limits.max_sampler_anisotropy))
        .compare_enable(it.compares != 0)
        .compare_op(vk::CompareOp::from_raw(it.compare_op as i32))
        .min_lod(f32::from_bits(it.min_lod))
        .max_lod(f32::from_bits(it.max_lod))
        .border_color(vk::BorderColor::from_raw(it.border_color as i32))
        .unnormalized_coordinates(it.is_unnormalized != 0);
    if it.reduction != 0 {
        info = info.push_next(&mut reduction);
    }
    // SAFETY: the info lives through the call.
    Ok(gpu.own(unsafe { gpu.create_sampler(&info, None) }?, ash::Device::destroy_sampler))
}
