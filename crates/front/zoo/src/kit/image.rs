//! Images, each of which rests in one layout between uses.

use vk::{Format, ImageAspectFlags as Aspect};

use super::*;

#[derive(Clone, Copy)]
pub struct ImageSpec {
    pub format: Format,
    pub kind: vk::ImageViewType,
    pub size: [u32; 3],
    pub layers: u32,
    pub mips: u32,
    pub samples: vk::SampleCountFlags,
    pub usage: ImageUsage,
    pub layout: ImageLayout,
}

impl ImageSpec {
    /// A render target that starts black and is among the results.
    pub fn color() -> Self {
        Self {
            format: Format::R8G8B8A8_UNORM,
            kind: vk::ImageViewType::TYPE_2D,
            size: [SIZE, SIZE, 1],
            layers: 1,
            mips: 1,
            samples: vk::SampleCountFlags::TYPE_1,
            usage: ImageUsage::COLOR_ATTACHMENT
                | ImageUsage::TRANSFER_SRC
                | ImageUsage::TRANSFER_DST,
            layout: ImageLayout::COLOR_ATTACHMENT_OPTIMAL,
        }
    }

    /// It has no transfer usage, which the profiler must add in order to read it.
    pub fn depth() -> Self {
        Self {
            format: Format::D32_SFLOAT,
            usage: ImageUsage::DEPTH_STENCIL_ATTACHMENT,
            layout: ImageLayout::DEPTH_STENCIL_ATTACHMENT_OPTIMAL,
            ..Self::color()
        }
    }

    pub fn texture() -> Self {
        Self {
            size: [16, 16, 1],
            usage: ImageUsage::SAMPLED | ImageUsage::TRANSFER_DST,
            layout: ImageLayout::SHADER_READ_ONLY_OPTIMAL,
            ..Self::color()
        }
    }

    pub fn also(self, usage: ImageUsage) -> Self {
        Self { usage: self.usage | usage, ..self }
    }

    pub fn aspects(&self) -> Aspect {
        match self.format {
            Format::D16_UNORM | Format::D32_SFLOAT => Aspect::DEPTH,
            Format::D32_SFLOAT_S8_UINT => Aspect::DEPTH | Aspect::STENCIL,
            _ => Aspect::COLOR,
        }
    }

    pub fn range(&self) -> vk::ImageSubresourceRange {
        let range = vk::ImageSubresourceRange::default().aspect_mask(self.aspects());
        range.level_count(self.mips).layer_count(self.layers)
    }

    pub fn level(&self, mip: u32) -> vk::BufferImageCopy {
        let [width, height, depth] = self.size.map(|side| (side >> mip).max(1));
        let layers = vk::ImageSubresourceLayers::default().aspect_mask(self.aspects());
        vk::BufferImageCopy::default()
            .image_subresource(layers.mip_level(mip).layer_count(self.layers))
            .image_extent(vk::Extent3D { width, height, depth })
    }

    fn bytes_in(&self, level: &vk::BufferImageCopy) -> usize {
        let (block_side, block_bytes) = match self.format {
            _ if level.image_subresource.aspect_mask == Aspect::STENCIL => (1, 1),
            Format::D16_UNORM => (1, 2),
            Format::R16G16B16A16_SFLOAT => (1, 8),
            Format::BC1_RGBA_UNORM_BLOCK | Format::ETC2_R8G8B8_UNORM_BLOCK => (4, 8),
            Format::BC7_SRGB_BLOCK | Format::EAC_R11G11_UNORM_BLOCK => (4, 16),
            Format::ASTC_6X6_UNORM_BLOCK => (6, 16),
            _ => (1, 4),
        };
        let vk::Extent3D { width, height, depth } = level.image_extent;
        let blocks = width.div_ceil(block_side) * height.div_ceil(block_side) * depth * self.layers;
        (blocks * block_bytes) as usize
    }
}

#[derive(Clone, Copy)]
pub struct Image {
    pub handle: vk::Image,
    pub view: vk::ImageView,
    pub spec: ImageSpec,
}

impl Gpu {
    /// With `TRANSFER_DST` usage it starts as zeros, or as depth 1. With `TRANSFER_SRC` usage its
    /// final contents are among the results.
    pub unsafe fn image(&self, name: &str, spec: ImageSpec) -> Result<Image> {
        let image = self.undefined_image(name, spec)?;
        self.run_once(|cmd| {
            let (handle, general, all) = (image.handle, ImageLayout::GENERAL, [spec.range()]);
            self.transition(cmd, &image, ImageLayout::UNDEFINED, general);
            let is_cleared = spec.usage.contains(ImageUsage::TRANSFER_DST);
            if is_cleared && spec.aspects() == Aspect::COLOR {
                self.cmd_clear_color_image(cmd, handle, general, &Default::default(), &all);
            } else if is_cleared {
                self.cmd_clear_depth_stencil_image(cmd, handle, general, &FAR, &all);
            }
            self.transition(cmd, &image, general, spec.layout);
        })?;
        if spec.usage.contains(ImageUsage::TRANSFER_SRC) {
            self.watched_images.borrow_mut().push((name.to_owned(), image));
        }
        Ok(image)
    }

    /// Fills each mip with noise of its own, and prints its hash as `upload NAME/MIP`.
    pub unsafe fn texture(&self, name: &str, spec: ImageSpec) -> Result<Image> {
        let image = self.undefined_image(name, spec)?;
        let mut uploads = Vec::new();
        for mip in 0..spec.mips {
            let (level, name) = (spec.level(mip), format!("{name}/{mip}"));
            let mut noise = vec![0; spec.bytes_in(&level)];
            blake3::Hasher::new().update(name.as_bytes()).finalize_xof().fill(&mut noise);
            if spec.format == Format::R16G16B16A16_SFLOAT {
                // Keeps the values finite and positive, with many above 1.
                noise.iter_mut().for_each(|byte| *byte &= 0x4f);
            }
            say_hash("upload", &name, &noise);
            let staging = self.scratch(BufferUsage::TRANSFER_SRC, noise.len())?;
            staging.write(0, &noise);
            uploads.push((staging, level));
        }
        self.run_once(|cmd| {
            let layout = ImageLayout::TRANSFER_DST_OPTIMAL;
            self.transition(cmd, &image, ImageLayout::UNDEFINED, layout);
            for (staging, level) in uploads {
                self.cmd_copy_buffer_to_image(cmd, staging.handle, image.handle, layout, &[level]);
            }
            self.transition(cmd, &image, layout, spec.layout);
        })?;
        Ok(image)
    }

    pub unsafe fn undefined_image(&self, name: &str, spec: ImageSpec) -> Result<Image> {
        let mut info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(spec.format)
            .extent(spec.level(0).image_extent)
            .mip_levels(spec.mips)
            .array_layers(spec.layers)
            .samples(spec.samples)
            .usage(spec.usage);
        match spec.kind {
            vk::ImageViewType::TYPE_3D => info.image_type = vk::ImageType::TYPE_3D,
            vk::ImageViewType::CUBE => info.flags = vk::ImageCreateFlags::CUBE_COMPATIBLE,
            _ => {}
        }
        let handle = self.name(self.create_image(&info, None)?, name)?;
        let needs = self.get_image_memory_requirements(handle);
        let memory = self.memory(needs, vk::MemoryPropertyFlags::DEVICE_LOCAL, false)?;
        self.bind_image_memory(self.own(handle, Device::destroy_image), memory, 0)?;
        Ok(Image { handle, view: self.view(handle, &spec, spec.range())?, spec })
    }

    pub unsafe fn view(
        &self,
        image: vk::Image,
        spec: &ImageSpec,
        range: vk::ImageSubresourceRange,
    ) -> Result<vk::ImageView> {
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(spec.kind);
        let info = info.format(spec.format).subresource_range(range);
        Ok(self.own(self.create_image_view(&info, None)?, Device::destroy_image_view))
    }

    pub unsafe fn transition(
        &self,
        cmd: vk::CommandBuffer,
        image: &Image,
        from: ImageLayout,
        to: ImageLayout,
    ) {
        let barrier = [vk::ImageMemoryBarrier::default()
            .src_access_mask(vk::AccessFlags::MEMORY_WRITE)
            .dst_access_mask(ANY_ACCESS)
            .old_layout(from)
            .new_layout(to)
            .src_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .dst_queue_family_index(vk::QUEUE_FAMILY_IGNORED)
            .image(image.handle)
            .subresource_range(image.spec.range())];
        let all = Stages::ALL_COMMANDS;
        self.cmd_pipeline_barrier(cmd, all, all, Default::default(), &[], &[], &barrier);
    }

    /// The largest mip, one aspect after another.
    pub(super) unsafe fn read_image(&self, image: &Image) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        let aspects = [Aspect::COLOR, Aspect::DEPTH, Aspect::STENCIL].into_iter();
        for aspect in aspects.filter(|aspect| image.spec.aspects().contains(*aspect)) {
            let mut level = image.spec.level(0);
            level.image_subresource.aspect_mask = aspect;
            let staging = self.scratch(BufferUsage::TRANSFER_DST, image.spec.bytes_in(&level))?;
            self.run_once(|cmd| {
                let layout = ImageLayout::TRANSFER_SRC_OPTIMAL;
                self.transition(cmd, image, image.spec.layout, layout);
                self.cmd_copy_image_to_buffer(cmd, image.handle, layout, staging.handle, &[level]);
                self.transition(cmd, image, layout, image.spec.layout);
            })?;
            bytes.extend(staging.bytes());
        }
        Ok(bytes)
    }
}
