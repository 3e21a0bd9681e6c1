//! Buffers and images of the layer's own.

use std::ptr;
use std::sync::Arc;

use super::Recording;
use crate::driver::{Driver, Owned};
use crate::track::ImageShape;
use crate::vk::{self, MemoryPropertyFlags as Memory, Status};

pub struct ScratchBuffer {
    driver: Arc<Driver>,
    buffer: Owned<vk::Buffer>,
    memory: Owned<vk::DeviceMemory>,
    size: u64,
}

impl ScratchBuffer {
    pub fn on_device(driver: &Arc<Driver>, size: u64) -> Result<Self, Status> {
        Self::new(driver, size, &[Memory::DEVICE_LOCAL, Memory(0)])
    }

    pub fn readable(driver: &Arc<Driver>, size: u64) -> Result<Self, Status> {
        let coherent = Memory::HOST_VISIBLE | Memory::HOST_COHERENT;
        Self::new(driver, size, &[coherent | Memory::HOST_CACHED, coherent])
    }

    fn new(driver: &Arc<Driver>, size: u64, wishes: &[Memory]) -> Result<Self, Status> {
        let (table, device, size) = (&driver.table, driver.handle, size.max(1));
        let usage = vk::BufferUsageFlags::TRANSFER_SRC | vk::BufferUsageFlags::TRANSFER_DST;
        let info = vk::BufferCreateInfo { size, usage, ..Default::default() };
        let mut needs = vk::MemoryRequirements::default();
        // SAFETY: a new buffer gets memory that meets its requirements.
        unsafe {
            let buffer =
                driver.create(|out| table.create_buffer(device, &info, ptr::null(), out))?;
            table.get_buffer_memory_requirements(device, buffer.handle, &mut needs);
            let memory = allocate(driver, &needs, wishes)?;
            table.bind_buffer_memory(device, buffer.handle, memory.handle, 0).ok()?;
            Ok(Self { driver: driver.clone(), buffer, memory, size })
        }
    }

    pub fn handle(&self) -> vk::Buffer {
        self.buffer.handle
    }

    /// Maps a readable buffer that is not mapped yet.
    pub fn map(&self) -> Result<*const std::ffi::c_void, Status> {
        let (table, device, memory) = (&self.driver.table, self.driver.handle, self.memory.handle);
        let mut first = ptr::null_mut();
        // SAFETY: the memory is ours alone and not mapped. Freeing it unmaps it.
        unsafe { table.map_memory(device, memory, 0, self.size, Default::default(), &mut first) }
            .ok()?;
        Ok(first)
    }

    /// Of a readable buffer whose writes have finished.
    pub fn with_bytes<R>(&self, read: impl FnOnce(&[u8]) -> R) -> Result<R, Status> {
        let (table, device, memory) = (&self.driver.table, self.driver.handle, self.memory.handle);
        let first = self.map()?;
        // SAFETY: the memory is coherent, ours alone, and mapped while the slice lives.
        unsafe {
            let result = read(std::slice::from_raw_parts(first.cast(), self.size as usize));
            table.unmap_memory(device, memory);
            Ok(result)
        }
    }
}

/// Has one mip, and stays in the general layout.
pub struct ScratchImage {
    driver: Arc<Driver>,
    image: Owned<vk::Image>,
    _memory: Owned<vk::DeviceMemory>,
    pub shape: ImageShape,
}

impl ScratchImage {
    pub fn new(
        driver: &Arc<Driver>,
        shape: ImageShape,
        is_attachment: bool,
    ) -> Result<Self, Status> {
        let (table, device) = (&driver.table, driver.handle);
        let mut usage = vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST;
        // Vulkan promises several samples only to attachments.
        if is_attachment || shape.samples != vk::SampleCountFlags::_1 {
            let is_color = shape.format.aspects() == vk::ImageAspectFlags::COLOR;
            usage = usage
                | if is_color {
                    vk::ImageUsageFlags::COLOR_ATTACHMENT
                } else {
                    vk::ImageUsageFlags::DEPTH_STENCIL_ATTACHMENT
                };
        }
        let info = vk::ImageCreateInfo {
            image_type: shape.kind,
            format: shape.format,
            extent: shape.extent,
            mip_levels: 1,
            array_layers: shape.layers,
            samples: shape.samples,
            usage,
            ..Default::default()
        };
        if !driver.supports_image(&info) {
            return Err(Status::ERROR_FORMAT_NOT_SUPPORTED);
        }
        let mut needs = vk::MemoryRequirements::default();
        // SAFETY: a new image of a supported kind gets memory that meets its requirements.
        unsafe {
            let image = driver.create(|out| table.create_image(device, &info, ptr::null(), out))?;
            table.get_image_memory_requirements(device, image.handle, &mut needs);
            let memory = allocate(driver, &needs, &[Memory::DEVICE_LOCAL, Memory(0)])?;
            table.bind_image_memory(device, image.handle, memory.handle, 0).ok()?;
            Ok(Self {
                driver: driver.clone(),
                image,
                _memory: memory,
                shape: ImageShape { mips: 1, ..shape },
            })
        }
    }

    pub fn handle(&self) -> vk::Image {
        self.image.handle
    }

    pub fn range(&self) -> vk::ImageSubresourceRange {
        let aspect_mask = self.shape.format.aspects();
        vk::ImageSubresourceRange {
            aspect_mask,
            level_count: 1,
            layer_count: self.shape.layers,
            ..Default::default()
        }
    }

    /// Comes before any other use.
    pub fn initialise(&self, recording: &Recording) {
        recording.transition(
            self.handle(),
            self.range(),
            vk::ImageLayout::UNDEFINED,
            vk::ImageLayout::GENERAL,
        );
    }

    pub fn view(&self) -> Result<Owned<vk::ImageView>, Status> {
        let info = vk::ImageViewCreateInfo {
            image: self.handle(),
            view_type: vk::ImageViewType::_2D_ARRAY,
            format: self.shape.format,
            subresource_range: self.range(),
            ..Default::default()
        };
        // SAFETY: a plain creation call with a complete info.
        self.driver.create(|out| unsafe {
            self.driver.table.create_image_view(self.driver.handle, &info, ptr::null(), out)
        })
    }
}

fn allocate(
    driver: &Arc<Driver>,
    needs: &vk::MemoryRequirements,
    wishes: &[Memory],
) -> Result<Owned<vk::DeviceMemory>, Status> {
    let special = Memory::PROTECTED | Memory::LAZILY_ALLOCATED | Memory::DEVICE_COHERENT_AMD;
    let grants = |wish: &Memory| {
        (0..).zip(&driver.memory_types).find(|(index, flags): &(u32, &Memory)| {
            needs.memory_type_bits >> index & 1 == 1
                && flags.contains(*wish)
                && !flags.intersects(special)
        })
    };
    let (memory_type_index, _) =
        wishes.iter().find_map(grants).ok_or(Status::ERROR_OUT_OF_DEVICE_MEMORY)?;
    let info = vk::MemoryAllocateInfo {
        allocation_size: needs.size,
        memory_type_index,
        ..Default::default()
    };
    // SAFETY: a plain allocation with a complete info.
    driver.create(|out| unsafe {
        driver.table.allocate_memory(driver.handle, &info, ptr::null(), out)
    })
}
