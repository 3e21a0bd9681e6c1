//! Layouts, templates, and a copy of what each descriptor set holds.

use std::ffi::c_void;

use super::{Retained, Shared, id_horizon};
use crate::vk::{self, DescriptorSource, DescriptorType as Kind};

pub struct SetLayout {
    pub retained: Retained<vk::DescriptorSetLayout>,
    /// By rising number.
    pub bindings: Vec<Binding>,
    pub dynamic_count: u32,
}

pub struct Binding {
    pub number: u32,
    pub kind: Kind,
    pub count: u32,
    pub immutable_samplers: Vec<vk::Sampler>,
    /// Its first element's place among the set's dynamic offsets.
    pub first_dynamic: Option<u32>,
}

fn has_sampler(kind: Kind) -> bool {
    kind == Kind::SAMPLER || kind == Kind::COMBINED_IMAGE_SAMPLER
}

impl SetLayout {
    /// Two layouts that are defined alike are interchangeable.
    pub fn is_defined_like(&self, other: &Self) -> bool {
        let definition = |it: &Binding| (it.number, it.kind, it.count);
        self.bindings.iter().map(definition).eq(other.bindings.iter().map(definition))
    }

    /// # Safety
    /// `info` must be valid.
    pub unsafe fn new(
        retained: Retained<vk::DescriptorSetLayout>,
        info: &vk::DescriptorSetLayoutCreateInfo,
    ) -> Self {
        // SAFETY: passed on to the caller.
        let mut given = unsafe { vk::slice(info.p_bindings, info.binding_count) }.to_vec();
        given.sort_by_key(|binding| binding.binding);
        let mut dynamic_count = 0;
        let convert = |given: vk::DescriptorSetLayoutBinding| {
            let (kind, count) = (given.descriptor_type, given.descriptor_count);
            let is_dynamic =
                kind == Kind::UNIFORM_BUFFER_DYNAMIC || kind == Kind::STORAGE_BUFFER_DYNAMIC;
            let first_dynamic = is_dynamic.then_some(dynamic_count);
            dynamic_count += if is_dynamic { count } else { 0 };
            // SAFETY: for the other types the pointer may be garbage, and is not read.
            let samplers = unsafe {
                vk::slice(given.p_immutable_samplers, if has_sampler(kind) { count } else { 0 })
            };
            Binding {
                number: given.binding,
                kind,
                count,
                immutable_samplers: samplers.to_vec(),
                first_dynamic,
            }
        };
        let bindings = given.into_iter().map(convert).collect();
        Self { retained, bindings, dynamic_count }
    }
}

pub struct PipelineLayout {
    pub retained: Retained<vk::PipelineLayout>,
    pub sets: Vec<Option<Shared<SetLayout>>>,
}

pub struct Template {
    pub retained: Retained<vk::DescriptorUpdateTemplate>,
    pub entries: Vec<vk::DescriptorUpdateTemplateEntry>,
    pub bind_point: vk::PipelineBindPoint,
}

impl Template {
    /// The offset and size of each piece of the app's data that is read.
    pub fn pieces(&self) -> impl Iterator<Item = (usize, usize)> {
        self.entries.iter().flat_map(|entry| {
            let count = entry.descriptor_count as usize;
            let (count, size) = match entry.descriptor_type.source() {
                _ if entry.descriptor_type == Kind::INLINE_UNIFORM_BLOCK => (1, count),
                DescriptorSource::Image => (count, size_of::<vk::DescriptorImageInfo>()),
                DescriptorSource::Buffer => (count, size_of::<vk::DescriptorBufferInfo>()),
                DescriptorSource::TexelBuffer | DescriptorSource::Chain => {
                    (count, size_of::<u64>())
                }
            };
            (0..count).map(move |index| (entry.offset + index * entry.stride, size))
        })
    }
}

/// The template and the data that do what `write` does. It has no descriptors if they lie in a
/// chained struct other than an inline block's.
///
/// # Safety
/// `write` must be valid.
pub unsafe fn template_of(
    write: &vk::WriteDescriptorSet,
) -> (vk::DescriptorUpdateTemplateEntry, *const c_void) {
    let (data, stride): (*const c_void, _) = match write.descriptor_type.source() {
        DescriptorSource::Image => {
            (write.p_image_info.cast(), size_of::<vk::DescriptorImageInfo>())
        }
        DescriptorSource::Buffer => {
            (write.p_buffer_info.cast(), size_of::<vk::DescriptorBufferInfo>())
        }
        DescriptorSource::TexelBuffer => {
            (write.p_texel_buffer_view.cast(), size_of::<vk::BufferView>())
        }
        DescriptorSource::Chain => {
            // SAFETY: passed on to the caller.
            let inline =
                unsafe { vk::find::<vk::WriteDescriptorSetInlineUniformBlock>(write.p_next) };
            inline.map_or((std::ptr::null(), 0), |inline| (inline.p_data, 1))
        }
    };
    let entry = vk::DescriptorUpdateTemplateEntry {
        dst_binding: write.dst_binding,
        dst_array_element: write.dst_array_element,
        descriptor_count: if data.is_null() { 0 } else { write.descriptor_count },
        descriptor_type: write.descriptor_type,
        offset: 0,
        stride,
    };
    (entry, data)
}

#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub held: Held,
    /// See [`id_horizon`]: the app may destroy what a descriptor names and leave it dangling.
    pub horizon: u64,
}

impl Slot {
    pub fn new(held: Held) -> Self {
        Self { held, horizon: id_horizon() }
    }
}

#[derive(Clone, Copy, Default)]
pub enum Held {
    #[default]
    Nothing,
    Image(vk::DescriptorImageInfo),
    Buffer(vk::DescriptorBufferInfo),
    TexelBuffer(vk::BufferView),
    Address {
        address: u64,
        size: u64,
    },
}

impl Held {
    /// Members that the type does not use may be garbage.
    pub fn image(kind: Kind, info: &vk::DescriptorImageInfo) -> Self {
        Self::Image(vk::DescriptorImageInfo {
            image_view: if kind == Kind::SAMPLER { vk::ImageView::NULL } else { info.image_view },
            sampler: if has_sampler(kind) { info.sampler } else { vk::Sampler::NULL },
            ..*info
        })
    }
}

#[derive(Clone)]
pub struct SetContents {
    pub layout: Shared<SetLayout>,
    /// One for each of the layout's bindings.
    pub bindings: Vec<BindingContents>,
}

/// Grown as it is written, since a bindless array may declare a million elements.
#[derive(Clone, Default)]
pub struct BindingContents {
    pub slots: Vec<Slot>,
    pub inline: Vec<u8>,
}

impl SetContents {
    pub fn new(layout: Shared<SetLayout>) -> Self {
        Self { bindings: vec![BindingContents::default(); layout.bindings.len()], layout }
    }

    /// Keeps its memory.
    pub fn clear(&mut self) {
        for binding in &mut self.bindings {
            binding.slots.clear();
            binding.inline.clear();
        }
    }

    /// # Safety
    /// `write` must be valid for this set.
    pub unsafe fn write(&mut self, write: &vk::WriteDescriptorSet) {
        // SAFETY: only the array that the type selects is read.
        unsafe {
            let (entry, data) = template_of(write);
            self.write_entries(&[entry], data);
        }
    }

    /// # Safety
    /// `data` must hold what `entries` say.
    pub unsafe fn write_entries(
        &mut self,
        entries: &[vk::DescriptorUpdateTemplateEntry],
        data: *const c_void,
    ) {
        for entry in entries {
            let kind = entry.descriptor_type;
            let places = places(&self.layout, entry.dst_binding, entry.dst_array_element);
            let first = data.wrapping_byte_add(entry.offset);
            for (index, (binding, element)) in
                places.take(entry.descriptor_count as usize).enumerate()
            {
                let (contents, at) =
                    (&mut self.bindings[binding], first.wrapping_byte_add(index * entry.stride));
                // SAFETY: passed on to the caller.
                let held = unsafe {
                    match kind.source() {
                        _ if kind == Kind::INLINE_UNIFORM_BLOCK => {
                            put(&mut contents.inline, element, *first.cast::<u8>().add(index));
                            continue;
                        }
                        DescriptorSource::Image => Held::image(
                            kind,
                            &at.cast::<vk::DescriptorImageInfo>().read_unaligned(),
                        ),
                        DescriptorSource::Buffer => {
                            Held::Buffer(at.cast::<vk::DescriptorBufferInfo>().read_unaligned())
                        }
                        DescriptorSource::TexelBuffer => {
                            Held::TexelBuffer(at.cast::<vk::BufferView>().read_unaligned())
                        }
                        DescriptorSource::Chain => Held::Nothing,
                    }
                };
                put(&mut contents.slots, element, Slot::new(held));
            }
        }
    }

    /// The source's half of a copy. It is taken first, since a set can be copied into itself.
    pub fn read_copy(&self, copy: &vk::CopyDescriptorSet) -> Vec<(Option<Slot>, Option<u8>)> {
        let places = places(&self.layout, copy.src_binding, copy.src_array_element);
        let read = |(binding, element): (usize, usize)| {
            let contents = &self.bindings[binding];
            (contents.slots.get(element).copied(), contents.inline.get(element).copied())
        };
        places.take(copy.descriptor_count as usize).map(read).collect()
    }

    pub fn write_copy(
        &mut self,
        copy: &vk::CopyDescriptorSet,
        values: Vec<(Option<Slot>, Option<u8>)>,
    ) {
        for ((binding, element), (slot, byte)) in
            places(&self.layout, copy.dst_binding, copy.dst_array_element).zip(values)
        {
            match byte {
                Some(byte) => put(&mut self.bindings[binding].inline, element, byte),
                None => put(&mut self.bindings[binding].slots, element, slot.unwrap_or_default()),
            }
        }
    }
}

/// Positions of bindings and elements from a start on: an update runs over into the next binding.
fn places(layout: &SetLayout, binding: u32, element: u32) -> impl Iterator<Item = (usize, usize)> {
    let first = layout.bindings.partition_point(|known| known.number < binding);
    let mut to_skip = element;
    layout.bindings.iter().enumerate().skip(first).flat_map(move |(position, binding)| {
        let start = to_skip.min(binding.count);
        to_skip -= start;
        (start as usize..binding.count as usize).map(move |element| (position, element))
    })
}

fn put<T: Default + Clone>(values: &mut Vec<T>, position: usize, value: T) {
    if values.len() <= position {
        values.resize(position + 1, T::default());
    }
    values[position] = value;
}
