//! Buffers, and moving bytes in and out of them.

use ash::vk::{self, BufferUsageFlags as Usage, MemoryPropertyFlags as Properties};

use super::Gpu;
use crate::{Result, cannot};

const STAGING_BYTES: usize = 16 << 20;

#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    pub size: u64,
    memory: vk::DeviceMemory,
}

impl Gpu {
    /// `wishes` in order of preference.
    fn allocate(
        &self,
        needs: vk::MemoryRequirements,
        wishes: &[Properties],
    ) -> Result<vk::DeviceMemory> {
        let with = |wish: &Properties| {
            (0..).zip(self.memory.memory_types_as_slice()).find(|(index, kind)| {
                needs.memory_type_bits >> index & 1 != 0 && kind.property_flags.contains(*wish)
            })
        };
        let Some((index, _)) = wishes.iter().find_map(with) else {
            return cannot(format!("{} has no memory of the kind that is needed", self.name));
        };
        let mut flags = vk::MemoryAllocateFlagsInfo::default();
        if self.has_addresses {
            flags.flags = vk::MemoryAllocateFlags::DEVICE_ADDRESS;
        }
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the info lives through the call.
        let memory = unsafe { self.allocate_memory(&info.push_next(&mut flags), None) }?;
        Ok(self.own(memory, ash::Device::free_memory))
    }

    pub(super) fn local_memory(&self, needs: vk::MemoryRequirements) -> Result<vk::DeviceMemory> {
        self.allocate(needs, &[Properties::DEVICE_LOCAL, Properties::empty()])
    }

    /// It can always be copied from and to.
    pub(super) fn buffer_in(
        &self,
        size: u64,
        usage: Usage,
        memory: impl FnOnce(vk::MemoryRequirements) -> Result<vk::DeviceMemory>,
    ) -> Result<Buffer> {
        let usage = usage | Usage::TRANSFER_SRC | Usage::TRANSFER_DST;
        let info = vk::BufferCreateInfo::default().size(size).usage(usage);
        // SAFETY: the memory is made for the buffer's requirements.
        unsafe {
            let handle = self.own(self.create_buffer(&info, None)?, ash::Device::destroy_buffer);
            let memory = memory(self.get_buffer_memory_requirements(handle))?;
            self.bind_buffer_memory(handle, memory, 0)?;
            Ok(Buffer { handle, size, memory })
        }
    }

    pub(super) fn buffer(&self, size: u64, usage: Usage) -> Result<Buffer> {
        self.buffer_in(size, usage, |needs| self.local_memory(needs))
    }

    pub(super) fn copy(
        &self,
        commands: vk::CommandBuffer,
        from: Buffer,
        to: Buffer,
        region: [u64; 3],
    ) {
        let [src_offset, dst_offset, size] = region;
        let region = vk::BufferCopy { src_offset, dst_offset, size };
        // SAFETY: the buffer is being recorded, and every caller stays inside both buffers.
        unsafe { self.cmd_copy_buffer(commands, from.handle, to.handle, &[region]) };
    }
}

/// A mapped buffer that everything passes through, a part at a time.
pub struct Staging<'a> {
    gpu: &'a Gpu,
    buffer: Buffer,
    mapped: *mut u8,
}

impl<'a> Staging<'a> {
    pub fn new(gpu: &'a Gpu) -> Result<Self> {
        let visible = Properties::HOST_VISIBLE | Properties::HOST_COHERENT;
        let memory = |needs| gpu.allocate(needs, &[visible | Properties::HOST_CACHED, visible]);
        let buffer = gpu.buffer_in(STAGING_BYTES as u64, Usage::empty(), memory)?;
        // SAFETY: the memory is visible to the host, and not mapped yet.
        let mapped =
            unsafe { gpu.map_memory(buffer.memory, 0, vk::WHOLE_SIZE, Default::default()) }?;
        Ok(Self { gpu, buffer, mapped: mapped.cast() })
    }

    pub fn write(&self, to: Buffer, offset: u64, bytes: &[u8]) -> Result<()> {
        for (at, part) in (offset..).step_by(STAGING_BYTES).zip(bytes.chunks(STAGING_BYTES)) {
            // SAFETY: the part fits in the mapping, which the GPU is not using.
            unsafe { self.mapped.copy_from_nonoverlapping(part.as_ptr(), part.len()) };
            self.gpu.run(|it| self.gpu.copy(it, self.buffer, to, [0, at, part.len() as u64]))?;
        }
        Ok(())
    }

    pub fn read(&self, from: Buffer, offset: u64, bytes: &mut [u8]) -> Result<()> {
        for (at, part) in (offset..).step_by(STAGING_BYTES).zip(bytes.chunks_mut(STAGING_BYTES)) {
            self.gpu.run(|it| self.gpu.copy(it, from, self.buffer, [at, 0, part.len() as u64]))?;
            // SAFETY: the part fits in the mapping, and the copy has finished.
            unsafe { self.mapped.copy_to_nonoverlapping(part.as_mut_ptr(), part.len()) };
        }
        Ok(())
    }
}
