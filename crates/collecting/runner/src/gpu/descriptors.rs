//! The descriptor sets that hold a dispatch's resources.

use std::collections::BTreeMap;

use ash::vk;
use drawscope_vksp::{ADDRESSED_SET, Kind, Slot};

use super::Gpu;
use super::resources::Made;
use crate::{Job, Result};

const MOST_ELEMENTS: u32 = 1 << 20;

#[derive(Clone, Copy, Default)]
struct Element {
    buffer: vk::DescriptorBufferInfo,
    view: vk::BufferView,
    image: vk::DescriptorImageInfo,
}

impl Element {
    fn add(&mut self, made: &Made) {
        match *made {
            Made::Window { buffer, offset, size, view } => {
                self.buffer =
                    vk::DescriptorBufferInfo { buffer: buffer.handle, offset, range: size };
                self.view = view;
            }
            Made::Image(ref image) => {
                (self.image.image_view, self.image.image_layout) = (image.view, image.layout);
            }
            Made::Sampler(sampler) => self.image.sampler = sampler,
        }
    }
}

struct Binding {
    slot: Slot,
    kind: vk::DescriptorType,
    elements: Vec<Element>,
}

pub struct Sets {
    pub layouts: Vec<vk::DescriptorSetLayout>,
    pub handles: Vec<vk::DescriptorSet>,
}

impl Sets {
    /// `made` is for each of the dispatch's descriptors. `extra` is one more storage buffer.
    pub fn new(gpu: &Gpu, job: &Job, made: &[Made], extra: Option<(Slot, Made)>) -> Result<Self> {
        let given = job.dispatch.descriptors.iter().zip(made);
        let given = given.map(|(it, made)| (it.slot, it.kind, it.element, made));
        let extra = extra.as_ref().map(|(slot, made)| (*slot, Kind::StorageBuffer, 0, made));
        let mut filled = BTreeMap::<(Slot, Kind), BTreeMap<u32, Element>>::new();
        for (slot, kind, element, made) in given.chain(extra).filter(|it| it.0.set != ADDRESSED_SET)
        {
            filled.entry((slot, kind)).or_default().entry(element).or_default().add(made);
        }
        let mut bindings = Vec::new();
        for ((slot, kind), elements) in filled {
            let given = elements.last_key_value().map_or(0, |(last, _)| u64::from(*last) + 1);
            let length = given.max(job.array_lengths.get(&slot).copied().unwrap_or(0).into());
            gpu.check(format_args!("the length of binding {slot}"), length, MOST_ELEMENTS)?;
            // The shader uses no other element, but each must hold something.
            let filler = elements.values().next().copied().unwrap_or_default();
            let elements =
                (0..length as u32).map(|at| elements.get(&at).copied().unwrap_or(filler));
            let kind = vk::DescriptorType::from_raw(kind as i32);
            bindings.push(Binding { slot, kind, elements: elements.collect() });
        }
        let Some(last) = bindings.last().map(|it| it.slot.set) else {
            return Ok(Self { layouts: Vec::new(), handles: Vec::new() });
        };
        gpu.check("the number of sets", u64::from(last) + 1, gpu.limits.max_bound_descriptor_sets)?;
        let layouts =
            (0..=last).map(|set| layout(gpu, &bindings, set)).collect::<Result<Vec<_>>>()?;

        let size = |it: &Binding| vk::DescriptorPoolSize {
            ty: it.kind,
            descriptor_count: it.elements.len() as u32,
        };
        let sizes: Vec<_> = bindings.iter().map(size).collect();
        let pool = vk::DescriptorPoolCreateInfo::default().max_sets(last + 1).pool_sizes(&sizes);
        // SAFETY: the infos live through the calls, and the pool has room for the sets.
        let handles = unsafe {
            let pool = gpu.own(
                gpu.create_descriptor_pool(&pool, None)?,
                ash::Device::destroy_descriptor_pool,
            );
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(pool)
                .set_layouts(&layouts);
            gpu.allocate_descriptor_sets(&info)?
        };
        bindings.iter().for_each(|binding| write(gpu, handles[binding.slot.set as usize], binding));
        Ok(Self { layouts, handles })
    }
}

fn layout(gpu: &Gpu, bindings: &[Binding], set: u32) -> Result<vk::DescriptorSetLayout> {
    let describe = |it: &Binding| {
        vk::DescriptorSetLayoutBinding::default()
            .binding(it.slot.binding)
            .descriptor_type(it.kind)
            .descriptor_count(it.elements.len() as u32)
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
    };
    let bindings: Vec<_> = bindings.iter().filter(|it| it.slot.set == set).map(describe).collect();
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    // SAFETY: the info lives through the call.
    let layout = unsafe { gpu.create_descriptor_set_layout(&info, None) }?;
    Ok(gpu.own(layout, ash::Device::destroy_descriptor_set_layout))
}

fn write(gpu: &Gpu, set: vk::DescriptorSet, binding: &Binding) {
    let buffers: Vec<_> = binding.elements.iter().map(|it| it.buffer).collect();
    let views: Vec<_> = binding.elements.iter().map(|it| it.view).collect();
    let images: Vec<_> = binding.elements.iter().map(|it| it.image).collect();
    let write = vk::WriteDescriptorSet::default()
        .dst_set(set)
        .dst_binding(binding.slot.binding)
        .descriptor_type(binding.kind)
        .buffer_info(&buffers)
        .texel_buffer_view(&views)
        .image_info(&images);
    // SAFETY: the type chooses the one list that is read, and that one is filled.
    unsafe { gpu.update_descriptor_sets(&[write], &[]) };
}
