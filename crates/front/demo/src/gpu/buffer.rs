//! Memory and buffers.

use anyhow::{Context, Result, ensure};
use ash::vk;
use bytemuck::Pod;

use super::Gpu;

#[derive(Clone, Copy)]
pub struct Buffer {
    pub(super) handle: vk::Buffer,
    pub(super) size: u64,
}

/// A buffer that the CPU can read and write between submits.
#[derive(Clone, Copy)]
pub struct HostBuffer {
    pub buffer: Buffer,
    memory: vk::DeviceMemory,
}

impl Gpu {
    /// A buffer in device memory, for the GPU to fill.
    pub fn buffer(&self, name: &str, size: usize, usage: vk::BufferUsageFlags) -> Result<Buffer> {
        let usage = usage | vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        Ok(self.create_buffer(name, size, usage, vk::MemoryPropertyFlags::DEVICE_LOCAL)?.0)
    }

    pub fn host_buffer(
        &self,
        name: &str,
        size: usize,
        usage: vk::BufferUsageFlags,
    ) -> Result<HostBuffer> {
        let flags = vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let (buffer, memory) = self.create_buffer(name, size, usage, flags)?;
        Ok(HostBuffer { buffer, memory })
    }

    /// A buffer in device memory that holds `data` after the next submit.
    pub fn upload<T: Pod>(
        &self,
        name: &str,
        data: &[T],
        usage: vk::BufferUsageFlags,
    ) -> Result<Buffer> {
        let buffer = self.buffer(name, size_of_val(data), usage)?;
        self.copy(self.stage(data)?, buffer);
        Ok(buffer)
    }

    pub(super) fn stage<T: Pod>(&self, data: &[T]) -> Result<Buffer> {
        let staging =
            self.host_buffer("Staging", size_of_val(data), vk::BufferUsageFlags::TRANSFER_SRC)?;
        self.write(staging, data)?;
        Ok(staging.buffer)
    }

    pub fn write<T: Pod>(&self, to: HostBuffer, data: &[T]) -> Result<()> {
        let bytes: &[u8] = bytemuck::cast_slice(data);
        ensure!(bytes.len() as u64 <= to.buffer.size, "the data does not fit its buffer");
        // SAFETY: the bytes fit the mapping, and the GPU is idle because every submit is waited for.
        unsafe {
            let mapped =
                self.device.map_memory(to.memory, 0, vk::WHOLE_SIZE, Default::default())?;
            mapped.cast::<u8>().copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
            self.device.unmap_memory(to.memory);
        }
        Ok(())
    }

    pub fn read_buffer(&self, buffer: Buffer) -> Result<Vec<u8>> {
        self.read_back(buffer.size as usize, |to| self.copy(buffer, to))
    }

    /// Submits the copy that `fill` records, and returns the bytes it wrote.
    pub(super) fn read_back(&self, size: usize, fill: impl FnOnce(Buffer)) -> Result<Vec<u8>> {
        let to = self.host_buffer("Read-back", size, vk::BufferUsageFlags::TRANSFER_DST)?;
        self.full_barrier();
        fill(to.buffer);
        self.barrier(
            (vk::PipelineStageFlags::TRANSFER, vk::AccessFlags::TRANSFER_WRITE),
            (vk::PipelineStageFlags::HOST, vk::AccessFlags::HOST_READ),
        );
        self.submit()?;
        // SAFETY: the mapping holds `size` bytes, which the finished copy has written.
        unsafe {
            let mapped =
                self.device.map_memory(to.memory, 0, vk::WHOLE_SIZE, Default::default())?;
            let bytes = std::slice::from_raw_parts(mapped.cast::<u8>(), size).to_vec();
            self.device.unmap_memory(to.memory);
            Ok(bytes)
        }
    }

    pub(super) fn copy(&self, from: Buffer, to: Buffer) {
        let region = vk::BufferCopy::default().size(from.size.min(to.size));
        // SAFETY: the region lies inside both buffers.
        unsafe { self.device.cmd_copy_buffer(self.commands, from.handle, to.handle, &[region]) };
    }

    fn create_buffer(
        &self,
        name: &str,
        size: usize,
        usage: vk::BufferUsageFlags,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<(Buffer, vk::DeviceMemory)> {
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        // SAFETY: the buffer is bound once, to memory made for its requirements.
        unsafe {
            let handle = self.device.create_buffer(&info, None)?;
            self.own(handle, name, ash::Device::destroy_buffer);
            let needs = self.device.get_buffer_memory_requirements(handle);
            let memory = self.allocate(name, needs, flags)?;
            self.device.bind_buffer_memory(handle, memory, 0)?;
            Ok((Buffer { handle, size: size as u64 }, memory))
        }
    }

    pub(super) fn allocate(
        &self,
        name: &str,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
    ) -> Result<vk::DeviceMemory> {
        let (index, _) = (0..)
            .zip(self.memory.memory_types_as_slice())
            .find(|(index, kind)| {
                needs.memory_type_bits & (1 << index) != 0 && kind.property_flags.contains(flags)
            })
            .with_context(|| format!("the device has no kind of memory for \"{name}\""))?;
        let info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        // SAFETY: the memory type is one of this device's.
        unsafe {
            let memory = (self.device.allocate_memory(&info, None))
                .with_context(|| format!("cannot allocate {} bytes for \"{name}\"", needs.size))?;
            Ok(self.own(memory, name, ash::Device::free_memory))
        }
    }
}
