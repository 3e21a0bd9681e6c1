//! Layouts and descriptor sets.

use anyhow::Result;
use ash::vk::{self, DescriptorType as Kind, ShaderStageFlags as Stage};

use super::{Buffer, Constants, Filter, Gpu, Image};

pub(super) const CONSTANT_STAGES: Stage =
    Stage::from_raw(Stage::VERTEX.as_raw() | Stage::FRAGMENT.as_raw());

#[derive(Clone, Copy)]
pub enum Binding {
    World(Buffer),
    ShadowMap(Image),
    Texture(Image, Filter),
    SecondTexture(Image, Filter),
    Bones(Buffer),
    Storage(Buffer),
}

#[derive(Clone, Copy)]
pub(super) struct Layout {
    pub pipeline: vk::PipelineLayout,
    set: vk::DescriptorSetLayout,
}

impl Binding {
    /// The number and type that the shaders declare, and the stages that use it.
    fn slot(self) -> (u32, Kind, Stage) {
        match self {
            Self::World(_) => (0, Kind::UNIFORM_BUFFER, CONSTANT_STAGES | Stage::COMPUTE),
            Self::ShadowMap(_) => (1, Kind::COMBINED_IMAGE_SAMPLER, Stage::FRAGMENT),
            Self::Texture(..) => (2, Kind::COMBINED_IMAGE_SAMPLER, Stage::FRAGMENT),
            Self::SecondTexture(..) => (3, Kind::COMBINED_IMAGE_SAMPLER, Stage::FRAGMENT),
            Self::Bones(_) => (4, Kind::UNIFORM_BUFFER, Stage::VERTEX),
            Self::Storage(_) => (5, Kind::STORAGE_BUFFER, Stage::COMPUTE),
        }
    }
}

impl Gpu {
    /// Holds only these bindings: Mesa 22's lavapipe crashes on a set with an unwritten descriptor.
    pub(super) fn layout(&self, name: &str, bindings: &[Binding]) -> Result<Layout> {
        let slots: Vec<_> = (bindings.iter().map(|binding| binding.slot()))
            .map(|(number, kind, stages)| {
                vk::DescriptorSetLayoutBinding::default()
                    .binding(number)
                    .descriptor_type(kind)
                    .descriptor_count(1)
                    .stage_flags(stages)
            })
            .collect();
        let constants = [vk::PushConstantRange::default()
            .stage_flags(CONSTANT_STAGES)
            .size(size_of::<Constants>() as u32)];
        // SAFETY: the create-infos are complete and within every device's limits.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&slots);
            let set = self.device.create_descriptor_set_layout(&info, None)?;
            let sets = [self.own(set, name, ash::Device::destroy_descriptor_set_layout)];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&sets)
                .push_constant_ranges(&constants);
            let pipeline = self.device.create_pipeline_layout(&info, None)?;
            self.own(pipeline, name, ash::Device::destroy_pipeline_layout);
            Ok(Layout { pipeline, set })
        }
    }

    pub(super) fn descriptor_set(
        &self,
        name: &str,
        layout: Layout,
        bindings: &[Binding],
    ) -> Result<Option<vk::DescriptorSet>> {
        if bindings.is_empty() {
            return Ok(None);
        }
        let sizes: Vec<_> = (bindings.iter())
            .map(|binding| vk::DescriptorPoolSize { ty: binding.slot().1, descriptor_count: 1 })
            .collect();
        let info = vk::DescriptorPoolCreateInfo::default().max_sets(1).pool_sizes(&sizes);
        let layouts = [layout.set];
        // SAFETY: the pool has room for exactly this set.
        let set = unsafe {
            let pool = self.device.create_descriptor_pool(&info, None)?;
            self.own(pool, name, ash::Device::destroy_descriptor_pool);
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            self.device.allocate_descriptor_sets(&info)?[0]
        };
        for &binding in bindings {
            self.write_descriptor(name, set, binding)?;
        }
        Ok(Some(set))
    }

    fn write_descriptor(&self, name: &str, set: vk::DescriptorSet, binding: Binding) -> Result<()> {
        let (number, kind, _) = binding.slot();
        let write = vk::WriteDescriptorSet::default()
            .dst_set(set)
            .dst_binding(number)
            .descriptor_type(kind);
        let sampled = |image: Image, filter| {
            let (image_view, image_layout) =
                (image.view, vk::ImageLayout::SHADER_READ_ONLY_OPTIMAL);
            let sampler = self.sampler(name, filter)?;
            anyhow::Ok([vk::DescriptorImageInfo { sampler, image_view, image_layout }])
        };
        let (buffer_info, image_info);
        let write = match binding {
            Binding::World(it) | Binding::Bones(it) | Binding::Storage(it) => {
                buffer_info =
                    [vk::DescriptorBufferInfo::default().buffer(it.handle).range(it.size)];
                write.buffer_info(&buffer_info)
            }
            Binding::ShadowMap(image) => {
                image_info = sampled(image, Filter::Shadow)?;
                write.image_info(&image_info)
            }
            Binding::Texture(image, filter) | Binding::SecondTexture(image, filter) => {
                image_info = sampled(image, filter)?;
                write.image_info(&image_info)
            }
        };
        // SAFETY: the set is new, and the write has its binding's type.
        unsafe { self.device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }
}
