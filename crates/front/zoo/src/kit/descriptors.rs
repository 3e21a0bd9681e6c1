//! Descriptor sets and pipeline layouts.

use vk::DescriptorType as Kind;

use super::*;

/// What one binding holds. Bindings are numbered by their position.
#[derive(Clone)]
pub struct Slot {
    pub kind: Kind,
    pub images: Vec<vk::DescriptorImageInfo>,
    pub buffers: Vec<vk::DescriptorBufferInfo>,
}

impl Slot {
    pub fn textures(images: &[Image], sampler: vk::Sampler) -> Self {
        let describe = |image: &Image| vk::DescriptorImageInfo {
            sampler,
            image_view: image.view,
            image_layout: image.spec.layout,
        };
        let images = images.iter().map(describe).collect();
        Self { kind: Kind::COMBINED_IMAGE_SAMPLER, images, buffers: Vec::new() }
    }

    pub fn image(kind: Kind, image: Image) -> Self {
        Self { kind, ..Self::textures(&[image], vk::Sampler::null()) }
    }

    pub fn uniform(buffer: Buffer, offset: u64, range: u64) -> Self {
        let buffers = vec![vk::DescriptorBufferInfo { buffer: buffer.handle, offset, range }];
        Self { kind: Kind::UNIFORM_BUFFER, images: Vec::new(), buffers }
    }

    pub fn storage(buffer: Buffer) -> Self {
        Self { kind: Kind::STORAGE_BUFFER, ..Self::uniform(buffer, 0, vk::WHOLE_SIZE) }
    }
}

pub fn bindings(slots: &[Slot]) -> Vec<vk::DescriptorSetLayoutBinding<'static>> {
    let binding = |(number, slot): (u32, &Slot)| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(number)
            .descriptor_type(slot.kind)
            .descriptor_count((slot.images.len() + slot.buffers.len()) as u32)
            .stage_flags(if slot.kind == Kind::INPUT_ATTACHMENT {
                Shaders::FRAGMENT
            } else {
                Shaders::ALL
            })
    };
    (0..).zip(slots).map(binding).collect()
}

pub fn writes(set: vk::DescriptorSet, slots: &[Slot]) -> Vec<vk::WriteDescriptorSet<'_>> {
    let numbered = (0..).zip(slots);
    let writes = numbered.map(|(number, slot)| {
        let write = vk::WriteDescriptorSet::default().dst_set(set).dst_binding(number);
        match slot.images.is_empty() {
            true => write.descriptor_type(slot.kind).buffer_info(&slot.buffers),
            false => write.descriptor_type(slot.kind).image_info(&slot.images),
        }
    });
    writes.collect()
}

/// Every layout has these.
pub const PUSH_CONSTANTS: [vk::PushConstantRange; 1] =
    [vk::PushConstantRange { stage_flags: Shaders::ALL, offset: 0, size: 32 }];

/// A pipeline layout with at most one set. The default has none, and is made when needed.
#[derive(Clone, Copy, Default)]
pub struct Layout {
    pub handle: vk::PipelineLayout,
    pub set_layout: vk::DescriptorSetLayout,
    /// Unless null, it is bound along with the pipeline.
    pub set: vk::DescriptorSet,
}

impl Gpu {
    /// A layout with a set that holds the slots.
    pub unsafe fn layout(&self, slots: &[Slot]) -> Result<Layout> {
        let layout = self.bare_layout(slots, Default::default())?;
        let set = self.empty_set(layout.set_layout, slots, Default::default())?;
        self.update_descriptor_sets(&writes(set, slots), &[]);
        Ok(Layout { set, ..layout })
    }

    /// A layout that fits the slots, with no set.
    pub unsafe fn bare_layout(
        &self,
        slots: &[Slot],
        flags: vk::DescriptorSetLayoutCreateFlags,
    ) -> Result<Layout> {
        let info = vk::DescriptorSetLayoutCreateInfo::default().flags(flags);
        self.layout_from(&info.bindings(&bindings(slots)))
    }

    pub unsafe fn layout_from(
        &self,
        info: &vk::DescriptorSetLayoutCreateInfo<'_>,
    ) -> Result<Layout> {
        let set_layout = self.create_descriptor_set_layout(info, None)?;
        self.own(set_layout, Device::destroy_descriptor_set_layout);
        let handle = self.unowned_layout(&[set_layout])?;
        self.own(handle, Device::destroy_pipeline_layout);
        Ok(Layout { handle, set_layout, set: vk::DescriptorSet::null() })
    }

    pub unsafe fn unowned_layout(
        &self,
        sets: &[vk::DescriptorSetLayout],
    ) -> Result<vk::PipelineLayout> {
        let info = vk::PipelineLayoutCreateInfo::default().set_layouts(sets);
        Ok(self.create_pipeline_layout(&info.push_constant_ranges(&PUSH_CONSTANTS), None)?)
    }

    pub unsafe fn empty_set(
        &self,
        layout: vk::DescriptorSetLayout,
        slots: &[Slot],
        flags: vk::DescriptorPoolCreateFlags,
    ) -> Result<vk::DescriptorSet> {
        let size = |slot: &Slot| vk::DescriptorPoolSize { ty: slot.kind, descriptor_count: 64 };
        let sizes: Vec<_> = slots.iter().map(size).collect();
        let info = vk::DescriptorPoolCreateInfo::default().flags(flags).max_sets(1);
        let pool = self.create_descriptor_pool(&info.pool_sizes(&sizes), None)?;
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.own(pool, Device::destroy_descriptor_pool));
        Ok(self.allocate_descriptor_sets(&info.set_layouts(&[layout]))?[0])
    }

    /// For `sets` sets of two single descriptors, which may be freed singly.
    pub unsafe fn set_pool(&self, slots: &[Slot], sets: u32) -> Result<vk::DescriptorPool> {
        let size = |slot: &Slot| vk::DescriptorPoolSize { ty: slot.kind, descriptor_count: sets };
        let sizes = Vec::from_iter(slots.iter().map(size));
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(sets).pool_sizes(&sizes);
        let info = info.flags(vk::DescriptorPoolCreateFlags::FREE_DESCRIPTOR_SET);
        Ok(self.own(self.create_descriptor_pool(&info, None)?, Device::destroy_descriptor_pool))
    }

    /// Nearest and repeating.
    pub unsafe fn sampler(&self) -> Result<vk::Sampler> {
        self.sampler_from(&vk::SamplerCreateInfo::default().max_lod(vk::LOD_CLAMP_NONE))
    }

    pub unsafe fn sampler_from(&self, info: &vk::SamplerCreateInfo<'_>) -> Result<vk::Sampler> {
        Ok(self.own(self.create_sampler(info, None)?, Device::destroy_sampler))
    }
}
