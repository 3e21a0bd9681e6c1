//! Buffers, all mapped, and the memory behind buffers and images.

use anyhow::Context;

use super::*;

pub const ANY_ACCESS: vk::AccessFlags = vk::AccessFlags::from_raw(
    vk::AccessFlags::MEMORY_READ.as_raw() | vk::AccessFlags::MEMORY_WRITE.as_raw(),
);

#[derive(Clone, Copy)]
pub struct Buffer {
    pub handle: vk::Buffer,
    pub size: usize,
    /// Zero without `SHADER_DEVICE_ADDRESS` usage.
    pub address: u64,
    mapped: *mut u8,
}

impl Buffer {
    pub unsafe fn bytes(&self) -> &[u8] {
        std::slice::from_raw_parts(self.mapped, self.size)
    }

    pub unsafe fn write<T: bytemuck::Pod>(&self, offset: usize, values: &[T]) {
        let bytes: &[u8] = cast_slice(values);
        assert!(offset + bytes.len() <= self.size, "writing past the end of a buffer");
        self.mapped.add(offset).copy_from(bytes.as_ptr(), bytes.len());
    }
}

impl Gpu {
    /// A named buffer, whose final contents are among the results.
    pub unsafe fn buffer<T: bytemuck::Pod>(
        &self,
        name: &str,
        usage: BufferUsage,
        values: &[T],
    ) -> Result<Buffer> {
        let buffer = self.scratch(usage, size_of_val(values))?;
        buffer.write(0, values);
        self.name(buffer.handle, name)?;
        self.watched_buffers.borrow_mut().push((name.to_owned(), buffer));
        Ok(buffer)
    }

    /// A buffer that is left out of the results, for contents that differ from run to run.
    pub unsafe fn scratch(&self, usage: BufferUsage, size: usize) -> Result<Buffer> {
        let info = vk::BufferCreateInfo::default().size(size as u64).usage(usage);
        let handle = self.create_buffer(&info, None)?;
        let has_address = usage.contains(BufferUsage::SHADER_DEVICE_ADDRESS);
        let on_host =
            vk::MemoryPropertyFlags::HOST_VISIBLE | vk::MemoryPropertyFlags::HOST_COHERENT;
        let memory =
            self.memory(self.get_buffer_memory_requirements(handle), on_host, has_address)?;
        self.bind_buffer_memory(self.own(handle, Device::destroy_buffer), memory, 0)?;
        let mapped = self.map_memory(memory, 0, vk::WHOLE_SIZE, Default::default())?.cast();
        let of_buffer = vk::BufferDeviceAddressInfo::default().buffer(handle);
        let address = if has_address { self.get_buffer_device_address(&of_buffer) } else { 0 };
        Ok(Buffer { handle, size, address, mapped })
    }

    pub(super) unsafe fn memory(
        &self,
        needs: vk::MemoryRequirements,
        flags: vk::MemoryPropertyFlags,
        has_address: bool,
    ) -> Result<vk::DeviceMemory> {
        let all =
            self.instance.handle.get_physical_device_memory_properties(self.instance.physical);
        let (index, _) = (0..)
            .zip(all.memory_types_as_slice())
            .find(|(index, kind)| {
                needs.memory_type_bits & (1 << index) != 0 && kind.property_flags.contains(flags)
            })
            .with_context(|| format!("there is no {flags:?} memory"))?;
        let mut addressable =
            vk::MemoryAllocateFlagsInfo::default().flags(vk::MemoryAllocateFlags::DEVICE_ADDRESS);
        let mut info =
            vk::MemoryAllocateInfo::default().allocation_size(needs.size).memory_type_index(index);
        if has_address {
            info = info.push_next(&mut addressable);
        }
        Ok(self.own(self.allocate_memory(&info, None)?, Device::free_memory))
    }
}
