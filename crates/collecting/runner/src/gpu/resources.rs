//! A dispatch's buffers and images: made, filled, put back between runs, and read.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use ash::vk::{self, BufferUsageFlags as Usage, ImageLayout as Layout};
use drawscope_vksp::buffers::Records;
use drawscope_vksp::{Addresses, Descriptor, Kind, Resource, Slot, possible_addresses};

use super::Gpu;
use super::images::{self, Bytes, Image};
use super::memory::{Buffer, Staging};
use crate::{Error, Job, Result, cannot};

/// What stands behind one descriptor.
pub enum Made {
    /// A part of a buffer, which others may share.
    Window {
        buffer: Buffer,
        offset: u64,
        size: u64,
        view: vk::BufferView,
    },
    Image(Image),
    Sampler(vk::Sampler),
}

pub struct Resources<'a> {
    gpu: &'a Gpu,
    job: &'a Job,
    pub staging: Staging<'a>,
    /// For each of the dispatch's descriptors.
    pub made: Vec<Made>,
    /// Copies of what the shaders write, each with its position in `made`.
    saved: Vec<(usize, Buffer)>,
    /// Each addressed buffer's address in the app, its address here, and its size.
    moves: Vec<[u64; 3]>,
    addresses: Addresses,
}

fn at_slot(slot: Slot) -> impl Fn(Error) -> Error {
    move |error| Error::Cannot(format!("binding {slot}: {error}"))
}

impl<'a> Resources<'a> {
    pub fn new(gpu: &'a Gpu, job: &'a Job, addresses: Addresses) -> Result<Self> {
        let (made, saved, moves) = Default::default();
        let mut all = Self { gpu, job, staging: Staging::new(gpu)?, made, saved, moves, addresses };
        let shared = shared_buffers(gpu, job)?;
        for descriptor in &job.dispatch.descriptors {
            let made = all.make(descriptor, &shared).map_err(at_slot(descriptor.slot))?;
            all.made.push(made);
        }
        // Zeros go first, so that they replace no bytes that an overlapping binding gives.
        for has_record in [false, true] {
            for (position, (descriptor, start)) in job.dispatch.placed().enumerate() {
                let record = job.records.get(&descriptor.slot);
                if record.is_some() == has_record {
                    let size = descriptor.stored_bytes() as usize;
                    let bytes = record.map(|bytes| &bytes[start..][..size]);
                    all.fill(position, bytes).map_err(at_slot(descriptor.slot))?;
                }
            }
        }
        for (position, descriptor) in job.dispatch.descriptors.iter().enumerate() {
            if descriptor.kind.is_writable() && job.written.contains(&descriptor.slot) {
                all.saved.push((position, all.copy_of(position)?));
            }
        }
        Ok(all)
    }

    fn make(&mut self, descriptor: &Descriptor, shared: &BTreeMap<u32, Buffer>) -> Result<Made> {
        let (gpu, kind) = (self.gpu, descriptor.kind);
        let described = match &descriptor.resource {
            Resource::Buffer(described) => described,
            Resource::Image(image) => return Image::new(gpu, kind, image).map(Made::Image),
            Resource::Sampler(sampler) => return images::sampler(gpu, sampler).map(Made::Sampler),
        };
        let size = window(descriptor).len() as u64;
        let (buffer, offset) = match described.shared {
            Some((stretch, offset)) => (shared[&stretch], u64::from(offset)),
            None => (gpu.buffer(size, usage(descriptor))?, 0),
        };
        let limits = &gpu.limits;
        let (alignment, most) = match kind {
            _ if described.address.is_some() => (1, u32::MAX),
            Kind::UniformBuffer => {
                (limits.min_uniform_buffer_offset_alignment, limits.max_uniform_buffer_range)
            }
            Kind::StorageBuffer => {
                (limits.min_storage_buffer_offset_alignment, limits.max_storage_buffer_range)
            }
            _ => (limits.min_texel_buffer_offset_alignment, u32::MAX),
        };
        gpu.check("its size", size, most)?;
        if !offset.is_multiple_of(alignment) {
            return cannot(format!(
                "it overlaps another at an offset that {} cannot bind",
                gpu.name
            ));
        }
        if let Some(address) = described.address {
            let info = vk::BufferDeviceAddressInfo::default().buffer(buffer.handle);
            let core = gpu.instance();
            // SAFETY: the buffer was made for it. Before Vulkan 1.2 the extension's function stands in.
            let own = unsafe {
                match core.get_device_proc_addr(gpu.handle(), c"vkGetBufferDeviceAddress".as_ptr())
                {
                    Some(_) => gpu.get_buffer_device_address(&info),
                    None => ash::khr::buffer_device_address::Device::new(core, gpu)
                        .get_buffer_device_address(&info),
                }
            };
            self.moves.push([address, own + offset, size]);
        }
        let mut view = vk::BufferView::null();
        if kind.has_texel_buffer() {
            let format = vk::Format::from_raw(described.view_format as i32);
            let info = vk::BufferViewCreateInfo::default().buffer(buffer.handle).format(format);
            // A view of the whole buffer may end inside a texel, but no other may.
            let texel = drawscope_vulkan::Format(format.as_raw()).info().map(|it| it.block_bytes);
            let Some(texel) = texel.map(u64::from) else { return cannot("its format is unknown") };
            gpu.check("its number of texels", size / texel, limits.max_texel_buffer_elements)?;
            // SAFETY: the range lies in the buffer.
            view = unsafe {
                gpu.create_buffer_view(&info.offset(offset).range(size - size % texel), None)
            }?;
            gpu.own(view, ash::Device::destroy_buffer_view);
        }
        Ok(Made::Window { buffer, offset, size, view })
    }

    fn fill(&self, position: usize, stored: Option<&[u8]>) -> Result<()> {
        let (gpu, descriptor) = (self.gpu, &self.job.dispatch.descriptors[position]);
        let part = |range: Range<usize>| match stored {
            Some(stored) => stored.get(range).map(Cow::Borrowed).map_or_else(
                || cannot("its bytes are the raw memory of another driver's image"),
                Ok,
            ),
            None => Ok(Cow::Owned(vec![0; range.len()])),
        };
        match &self.made[position] {
            Made::Sampler(_) => Ok(()),
            Made::Window { buffer, offset, .. } => {
                let mut bytes = part(window(descriptor))?;
                if self.addresses == Addresses::InBuffersToo {
                    self.move_addresses(bytes.to_mut(), [0, 1]);
                }
                self.staging.write(*buffer, *offset, &bytes)
            }
            Made::Image(Image { bytes: Bytes::Raw(memory), .. }) => {
                let start = window(descriptor).start;
                self.staging.write(*memory, 0, &part(start..start + memory.size as usize)?)
            }
            Made::Image(image @ Image { bytes: Bytes::Texels(size, mips), .. }) => {
                let texels = gpu.buffer(*size, Usage::empty())?;
                for (range, copy) in mips {
                    self.staging.write(texels, copy.buffer_offset, &part(range.clone())?)?;
                }
                let filled = gpu.run(|commands| {
                    image.fill_from(gpu, commands, texels);
                    image.change_layout(gpu, commands, Layout::GENERAL, image.layout);
                });
                filled.map(drop)
            }
        }
    }

    /// Where a descriptor's bytes lie as they are stored, unless they are an image's texels.
    fn place(&self, position: usize) -> Option<(Buffer, u64, u64)> {
        match &self.made[position] {
            Made::Window { buffer, offset, size, .. } => Some((*buffer, *offset, *size)),
            Made::Image(Image { bytes: Bytes::Raw(memory), .. }) => Some((*memory, 0, memory.size)),
            _ => None,
        }
    }

    fn copy_of(&self, position: usize) -> Result<Buffer> {
        let gpu = self.gpu;
        match (&self.made[position], self.place(position)) {
            (_, Some((buffer, offset, size))) => {
                let copy = gpu.buffer(size, Usage::empty())?;
                gpu.run(|commands| gpu.copy(commands, buffer, copy, [offset, 0, size]))
                    .map(|_| copy)
            }
            (Made::Image(image @ Image { bytes: Bytes::Texels(size, _), .. }), _) => {
                let copy = gpu.buffer(*size, Usage::empty())?;
                gpu.run(|commands| {
                    image.change_layout(gpu, commands, image.layout, Layout::GENERAL);
                    image.copy_to(gpu, commands, copy);
                    image.change_layout(gpu, commands, Layout::GENERAL, image.layout);
                })?;
                Ok(copy)
            }
            _ => cannot("a sampler has no bytes"),
        }
    }

    /// Puts back all that the shaders can write.
    pub fn restore(&self, commands: vk::CommandBuffer) {
        for (position, saved) in &self.saved {
            match (&self.made[*position], self.place(*position)) {
                (_, Some((buffer, offset, size))) => {
                    self.gpu.copy(commands, *saved, buffer, [0, offset, size])
                }
                (Made::Image(image), _) => image.fill_from(self.gpu, commands, *saved),
                _ => {}
            }
            // Two windows may overlap.
            self.gpu.barrier(commands);
        }
    }

    /// What lies outside a descriptor's window stays as the job gave it.
    pub fn read(&self, slots: &BTreeSet<Slot>) -> Result<Records> {
        let (mut records, sizes) = (Records::new(), self.job.dispatch.record_sizes());
        for (position, (descriptor, start)) in self.job.dispatch.placed().enumerate() {
            let slot = descriptor.slot;
            if !slots.contains(&slot) || descriptor.stored_bytes() == 0 {
                continue;
            }
            let zeros = || vec![0; sizes[&slot] as usize].into();
            let given = || self.job.records.get(&slot).cloned().unwrap_or_else(zeros);
            let bytes = &mut records.entry(slot).or_insert_with(given)[start..][window(descriptor)];
            if let Some((buffer, offset, size)) = self.place(position) {
                let size = bytes.len().min(size as usize);
                self.staging.read(buffer, offset, &mut bytes[..size])?;
                if descriptor.kind.has_buffer() && self.addresses == Addresses::InBuffersToo {
                    self.move_addresses(bytes, [1, 0]);
                }
            } else if let Made::Image(Image { bytes: Bytes::Texels(_, mips), .. }) =
                &self.made[position]
            {
                let texels = self.copy_of(position)?;
                for (range, copy) in mips {
                    self.staging.read(texels, copy.buffer_offset, &mut bytes[range.clone()])?;
                }
            }
        }
        Ok(records)
    }

    /// With the app's addresses replaced by this process's.
    pub fn with_own_addresses(&self, mut constants: Vec<u8>) -> Vec<u8> {
        self.move_addresses(&mut constants, [0, 1]);
        constants
    }

    /// `from` and `to` are positions in each of `moves`.
    fn move_addresses(&self, bytes: &mut [u8], [from, to]: [usize; 2]) {
        let ranges = self.moves.iter().map(|it| it[from]..it[from].saturating_add(it[2]));
        let span = ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end));
        let Some(span) = span else { return };
        for (at, value) in possible_addresses(bytes, span).collect::<Vec<_>>() {
            if let Some(it) = self.moves.iter().find(|it| value.wrapping_sub(it[from]) < it[2]) {
                bytes[at..][..8].copy_from_slice(&(value - it[from] + it[to]).to_le_bytes());
            }
        }
    }
}

/// The part of a descriptor's stored bytes that means something.
fn window(descriptor: &Descriptor) -> Range<usize> {
    match &descriptor.resource {
        Resource::Buffer(buffer) => buffer.window().unwrap_or_default(),
        Resource::Image(it) if it.is_packed => 0..it.memory_size as usize,
        Resource::Image(it) => it.bind_offset.min(it.memory_size) as usize..it.memory_size as usize,
        Resource::Sampler(_) => 0..0,
    }
}

fn usage(descriptor: &Descriptor) -> Usage {
    match (&descriptor.resource, descriptor.kind) {
        (Resource::Buffer(it), _) if it.address.is_some() => Usage::SHADER_DEVICE_ADDRESS,
        (_, Kind::UniformTexelBuffer) => Usage::UNIFORM_TEXEL_BUFFER,
        (_, Kind::StorageTexelBuffer) => Usage::STORAGE_TEXEL_BUFFER,
        (_, Kind::UniformBuffer) => Usage::UNIFORM_BUFFER,
        _ => Usage::STORAGE_BUFFER,
    }
}

/// One buffer for each stretch of memory in which descriptors overlap.
fn shared_buffers(gpu: &Gpu, job: &Job) -> Result<BTreeMap<u32, Buffer>> {
    let mut stretches = BTreeMap::<u32, (u64, Usage)>::new();
    for descriptor in &job.dispatch.descriptors {
        if let Resource::Buffer(drawscope_vksp::Buffer {
            shared: Some((stretch, offset)), ..
        }) = descriptor.resource
        {
            let (size, all) = stretches.entry(stretch).or_default();
            *size = (u64::from(offset) + window(descriptor).len() as u64).max(*size);
            *all |= usage(descriptor);
        }
    }
    stretches
        .into_iter()
        .map(|(stretch, (size, usage))| Ok((stretch, gpu.buffer(size, usage)?)))
        .collect()
}
