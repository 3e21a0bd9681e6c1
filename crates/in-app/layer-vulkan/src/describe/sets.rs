//! Resolves bound descriptors to objects. It does so at the submit, which covers update-after-bind.

use std::collections::BTreeMap;

use drawscope_protocol::{BoundSet, BufferRange, Descriptor, DescriptorSet};
use rustc_hash::FxHashMap;

use super::Catalog;
use super::bound::SetSource;
use crate::device::Device;
use crate::gpu::{Reads, Source, Work};
use crate::track::{
    Binding, Buffer, Held, Objects, SetContents, SetLayout, Shared, Slot, View, new_id,
};
use crate::vk;

/// Describes each set once in a batch.
#[derive(Default)]
pub struct SetReader {
    /// From an object's id and, in a descriptor buffer, an address, to the id of the contents.
    described: FxHashMap<(u64, u64), u64>,
    /// By contents id, the layout that each image descriptor declares.
    pub declared: FxHashMap<u64, Vec<(Shared<View>, vk::ImageLayout)>>,
    /// The same, for the set that is being described.
    declaring: Vec<(Shared<View>, vk::ImageLayout)>,
    addressable: Option<Vec<(u64, Shared<Buffer>)>>,
}

impl SetReader {
    /// The GPU can write to a descriptor buffer between two units.
    pub fn forget_buffers(&mut self) {
        self.described.retain(|(_, address), _| *address == 0);
    }

    pub fn read(
        &mut self,
        device: &Device,
        sets: &BTreeMap<u32, SetSource>,
        catalog: &mut Catalog,
        mut work: Option<&mut Work>,
    ) -> Vec<BoundSet> {
        let objects = &device.objects;
        let read = |(&set, source): (&u32, &SetSource)| {
            let (contents_id, dynamic_offsets) = match source {
                SetSource::Allocated { set, dynamic_offsets } => {
                    let set = objects.sets.get(*set)?;
                    (
                        self.once((set.id(), 0), objects, catalog, |_| {
                            Some((set.lock().clone(), Vec::new()))
                        })?,
                        dynamic_offsets.clone(),
                    )
                }
                SetSource::Pushed(set) => (
                    self.once((set.id(), 0), objects, catalog, |_| {
                        Some(((***set).clone(), Vec::new()))
                    })?,
                    Vec::new(),
                ),
                SetSource::InBuffer { layout, address } => {
                    let decode = |reader: &mut Self| {
                        reader.decode(device, work.as_deref_mut()?, layout, *address)
                    };
                    (self.once((layout.id(), *address), objects, catalog, decode)?, Vec::new())
                }
            };
            Some(BoundSet { set, contents_id, dynamic_offsets })
        };
        sets.iter().filter_map(read).collect()
    }

    /// `fetch` gives the contents, and the bindings that could not be identified.
    fn once(
        &mut self,
        key: (u64, u64),
        objects: &Objects,
        catalog: &mut Catalog,
        fetch: impl FnOnce(&mut Self) -> Option<(SetContents, Vec<u32>)>,
    ) -> Option<u64> {
        if let Some(id) = self.described.get(&key) {
            return Some(*id);
        }
        let (contents, unknown_bindings) = fetch(self)?;
        let mut set = DescriptorSet { id: new_id(), descriptors: Vec::new(), unknown_bindings };
        for (binding, held) in contents.layout.bindings.iter().zip(&contents.bindings) {
            if !held.inline.is_empty() {
                set.descriptors.push(Descriptor {
                    binding: binding.number,
                    inline: Some(held.inline.clone().into()),
                    ..Descriptor::default()
                });
            }
            for element in 0..held.slots.len().max(binding.immutable_samplers.len()) {
                let slot = held.slots.get(element).copied().unwrap_or_default();
                set.descriptors.extend(self.descriptor(objects, catalog, binding, element, slot));
            }
        }
        self.described.insert(key, set.id);
        self.declared.insert(set.id, std::mem::take(&mut self.declaring));
        let id = set.id;
        catalog.set(set);
        Some(id)
    }

    fn descriptor(
        &mut self,
        objects: &Objects,
        catalog: &mut Catalog,
        binding: &Binding,
        element: usize,
        slot: Slot,
    ) -> Option<Descriptor> {
        let mut sampler = binding
            .immutable_samplers
            .get(element)
            .and_then(|sampler| objects.samplers.get(*sampler));
        let (mut view, mut bytes, mut texel_format) = (None, None, None);
        match slot.held {
            Held::Nothing => {}
            Held::Image(info) => {
                view = objects.views.get_older(info.image_view, slot.horizon);
                self.declaring.extend(view.clone().map(|view| (view, info.image_layout)));
                sampler =
                    sampler.or_else(|| objects.samplers.get_older(info.sampler, slot.horizon));
            }
            Held::Buffer(info) => {
                bytes = objects
                    .buffers
                    .get_older(info.buffer, slot.horizon)
                    .map(|buffer| (buffer, info.offset, info.range))
            }
            Held::TexelBuffer(texels) => {
                let texels = objects.buffer_views.get_older(texels, slot.horizon);
                texel_format = texels.as_ref().map(|it| it.format.0 as u32);
                bytes = texels
                    .map(|it| (it.buffer.clone(), it.range.start, it.range.end - it.range.start));
            }
            Held::Address { address, size } => {
                bytes =
                    self.buffer_at(objects, address).map(|(buffer, offset)| (buffer, offset, size))
            }
        }
        let range = |(buffer, offset, size): (Shared<Buffer>, u64, u64)| {
            let range = buffer.clamp(offset, size);
            BufferRange {
                buffer_id: catalog.buffer(&buffer),
                offset: range.start,
                size: range.end - range.start,
            }
        };
        (view.is_some() || sampler.is_some() || bytes.is_some()).then_some(())?;
        let buffer = bytes.map(range);
        Some(Descriptor {
            binding: binding.number,
            element: element as u32,
            view_id: view.map(|view| catalog.view(&view)),
            sampler_id: sampler.map(|sampler| catalog.sampler(&sampler)),
            buffer,
            texel_format,
            dynamic_index: binding.first_dynamic.map(|first| first + element as u32),
            inline: None,
        })
    }

    /// The buffer that reaches furthest past an address, and the address's offset in it.
    fn buffer_at(&mut self, objects: &Objects, address: u64) -> Option<(Shared<Buffer>, u64)> {
        let buffers = self.addressable.get_or_insert_with(|| objects.addressable_buffers());
        let candidates = buffers[..buffers.partition_point(|(start, _)| *start <= address)].iter();
        let (start, buffer) = candidates
            .filter(|(start, buffer)| address - start < buffer.size)
            .max_by_key(|(start, buffer)| start + buffer.size)?;
        Some((buffer.clone(), address - start))
    }

    /// Reads a set out of a descriptor buffer.
    fn decode(
        &mut self,
        device: &Device,
        work: &mut Work,
        layout: &Shared<SetLayout>,
        address: u64,
    ) -> Option<(SetContents, Vec<u32>)> {
        let (table, handle) = (&device.driver.table, device.driver.handle);
        let (buffer, offset) = self.buffer_at(&device.objects, address)?;
        let mut size = 0;
        // SAFETY: the layout is retained, and the app bound it to a descriptor buffer.
        unsafe {
            table.get_descriptor_set_layout_size_ext(handle, layout.retained.handle, &mut size)
        };
        let bytes =
            Reads::now(work, vec![Source::buffer(&buffer, offset, size)]).ok()?.pop()?.ok()?.bytes;

        let known = device.objects.descriptor_bytes.lock();
        let (mut contents, mut unknown) = (SetContents::new(layout.clone()), Vec::new());
        for (binding, held) in layout
            .bindings
            .iter()
            .zip(&mut contents.bindings)
            .filter(|(binding, _)| binding.count > 0)
        {
            let mut start = 0;
            // SAFETY: as above, and the layout has this binding.
            unsafe {
                table.get_descriptor_set_layout_binding_offset_ext(
                    handle,
                    layout.retained.handle,
                    binding.number,
                    &mut start,
                )
            };
            let bytes = bytes.get(start as usize..).unwrap_or_default();
            if binding.kind == vk::DescriptorType::INLINE_UNIFORM_BLOCK {
                held.inline = bytes.iter().copied().take(binding.count as usize).collect();
                continue;
            }
            let mut is_known = false;
            if let Some(size) = known.size_of(binding.kind) {
                let recognise = |bytes: &[u8]| {
                    let is_unwritten = || bytes.iter().all(|byte| *byte == 0);
                    known
                        .recognise(binding.kind, bytes)
                        .or_else(|| is_unwritten().then(Slot::default))
                };
                let slots: Vec<_> =
                    bytes.chunks_exact(size).take(binding.count as usize).map(recognise).collect();
                is_known = slots.iter().all(Option::is_some);
                held.slots = slots.into_iter().map(Option::unwrap_or_default).collect();
            }
            unknown.extend((!is_known).then_some(binding.number));
        }
        Some((contents, unknown))
    }
}
