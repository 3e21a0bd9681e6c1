//! Memory, buffers, images, views, samplers and swapchains.

use std::ffi::c_void;
use std::sync::atomic::Ordering;

use drawscope_capture::{Boundary, Sampler};

use super::{Allocator, on_success, usage};
use crate::device::Device;
use crate::extract::exact_sampler;
use crate::track::{self, Backing, Buffer, BufferView, Image, ImageShape, Memory, Swapchain, View};
use crate::vk::{self, BufferUsageFlags2 as BufferUsage, Status};

fn back(device: &Device, backing: &Backing, memory: vk::DeviceMemory, offset: u64) {
    device
        .objects
        .memories
        .get(memory)
        .into_iter()
        .for_each(|memory| drop(backing.0.set((memory, offset))));
}

fn back_buffer(device: &Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) {
    device
        .objects
        .buffers
        .get(buffer)
        .into_iter()
        .for_each(|buffer| back(device, &buffer.backing, memory, offset));
}

fn back_image(device: &Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) {
    device
        .objects
        .images
        .get(image)
        .into_iter()
        .for_each(|image| back(device, &image.backing, memory, offset));
}

fn set_mapped(device: &Device, memory: vk::DeviceMemory, is_mapped: bool) {
    device
        .objects
        .memories
        .get(memory)
        .into_iter()
        .for_each(|memory| memory.is_mapped.store(is_mapped, Ordering::Relaxed));
}

fn sampler_of(info: &vk::SamplerCreateInfo) -> Sampler {
    Sampler {
        name: None,
        mag_filter: info.mag_filter.to_string(),
        min_filter: info.min_filter.to_string(),
        mipmap_mode: info.mipmap_mode.to_string(),
        address_modes: [info.address_mode_u, info.address_mode_v, info.address_mode_w]
            .map(|mode| mode.to_string()),
        max_anisotropy: (info.anisotropy_enable != 0).then_some(info.max_anisotropy),
        compare: (info.compare_enable != 0).then(|| info.compare_op.to_string()),
        lod_bias: info.mip_lod_bias,
        min_lod: info.min_lod,
        max_lod: info.max_lod,
    }
    .made_finite()
}

entries! {
    [c"vkAllocateMemory"]
    fn allocate_memory(device; handle: vk::Device, info: *const vk::MemoryAllocateInfo, allocator: Allocator, out: *mut vk::DeviceMemory) -> Status {
        let status = device.driver.table.allocate_memory(handle, info, allocator, out);
        on_success(status, || device.objects.memories.insert(*out, Memory::default()))
    }

    [c"vkFreeMemory"]
    fn free_memory(device; handle: vk::Device, memory: vk::DeviceMemory, allocator: Allocator) {
        device.objects.forget(&device.objects.memories, memory);
        device.driver.table.free_memory(handle, memory, allocator);
    }

    [c"vkMapMemory"]
    fn map_memory(device; handle: vk::Device, memory: vk::DeviceMemory, offset: u64, size: u64, flags: vk::MemoryMapFlags, out: *mut *mut c_void) -> Status {
        on_success(device.driver.table.map_memory(handle, memory, offset, size, flags, out), || set_mapped(&device, memory, true))
    }

    [c"vkMapMemory2", c"vkMapMemory2KHR"]
    fn map_memory2(device; handle: vk::Device, info: *const vk::MemoryMapInfo, out: *mut *mut c_void) -> Status {
        on_success(device.driver.table.map_memory2(handle, info, out), || set_mapped(&device, (*info).memory, true))
    }

    [c"vkUnmapMemory"]
    fn unmap_memory(device; handle: vk::Device, memory: vk::DeviceMemory) {
        set_mapped(&device, memory, false);
        device.driver.table.unmap_memory(handle, memory);
    }

    [c"vkUnmapMemory2", c"vkUnmapMemory2KHR"]
    fn unmap_memory2(device; handle: vk::Device, info: *const vk::MemoryUnmapInfo) -> Status {
        set_mapped(&device, (*info).memory, false);
        device.driver.table.unmap_memory2(handle, info)
    }

    [c"vkCreateBuffer"]
    fn create_buffer(device; handle: vk::Device, info: *const vk::BufferCreateInfo, allocator: Allocator, out: *mut vk::Buffer) -> Status {
        let arena = vk::Arena::default();
        let (info, usage) = usage::buffer_info(&arena, &*info);
        on_success(device.driver.table.create_buffer(handle, &info, allocator, out), || {
            let (can_read, can_write) = (usage.contains(BufferUsage::TRANSFER_SRC), usage.contains(BufferUsage::TRANSFER_DST));
            let buffer = Buffer { handle: *out, size: info.size, can_read, can_write, backing: Backing::default(), address: 0.into() };
            device.objects.buffers.insert(*out, buffer)
        })
    }

    [c"vkGetDeviceBufferMemoryRequirements", c"vkGetDeviceBufferMemoryRequirementsKHR"]
    fn predict_buffer(device; handle: vk::Device, query: *const vk::DeviceBufferMemoryRequirements, out: *mut vk::MemoryRequirements2) {
        let arena = vk::Arena::default();
        let (info, _) = usage::buffer_info(&arena, &*(*query).p_create_info);
        let query = vk::DeviceBufferMemoryRequirements { p_create_info: &info, ..*query };
        device.driver.table.get_device_buffer_memory_requirements(handle, &query, out);
    }

    [c"vkDestroyBuffer"]
    fn destroy_buffer(device; handle: vk::Device, buffer: vk::Buffer, allocator: Allocator) {
        device.objects.forget(&device.objects.buffers, buffer);
        device.driver.table.destroy_buffer(handle, buffer, allocator);
    }

    [c"vkBindBufferMemory"]
    fn bind_buffer(device; handle: vk::Device, buffer: vk::Buffer, memory: vk::DeviceMemory, offset: u64) -> Status {
        on_success(device.driver.table.bind_buffer_memory(handle, buffer, memory, offset), || back_buffer(&device, buffer, memory, offset))
    }

    [c"vkBindBufferMemory2", c"vkBindBufferMemory2KHR"]
    fn bind_buffers(device; handle: vk::Device, count: u32, infos: *const vk::BindBufferMemoryInfo) -> Status {
        let status = device.driver.table.bind_buffer_memory2(handle, count, infos);
        on_success(status, || vk::slice(infos, count).iter().for_each(|it| back_buffer(&device, it.buffer, it.memory, it.memory_offset)))
    }

    [c"vkGetBufferDeviceAddress", c"vkGetBufferDeviceAddressKHR", c"vkGetBufferDeviceAddressEXT"]
    fn buffer_address(device; handle: vk::Device, info: *const vk::BufferDeviceAddressInfo) -> u64 {
        let address = device.driver.table.get_buffer_device_address(handle, info);
        device.objects.buffers.get((*info).buffer).into_iter().for_each(|buffer| buffer.address.store(address, Ordering::Relaxed));
        address
    }

    [c"vkCreateBufferView"]
    fn create_buffer_view(device; handle: vk::Device, info: *const vk::BufferViewCreateInfo, allocator: Allocator, out: *mut vk::BufferView) -> Status {
        on_success(device.driver.table.create_buffer_view(handle, info, allocator, out), || {
            let buffer = device.objects.buffers.get((*info).buffer)?;
            Some(device.objects.buffer_views.insert(*out, BufferView { range: buffer.clamp((*info).offset, (*info).range), buffer, format: (*info).format }))
        })
    }

    [c"vkDestroyBufferView"]
    fn destroy_buffer_view(device; handle: vk::Device, view: vk::BufferView, allocator: Allocator) {
        device.objects.buffer_views.remove(view);
        device.driver.table.destroy_buffer_view(handle, view, allocator);
    }

    [c"vkCreateImage"]
    fn create_image(device; handle: vk::Device, original: *const vk::ImageCreateInfo, allocator: Allocator, out: *mut vk::Image) -> Status {
        let (info, usage) = usage::image_info(&device, &*original);
        on_success(device.driver.table.create_image(handle, &info, allocator, out), || {
            let shape = ImageShape { kind: info.image_type, format: info.format, extent: info.extent, mips: info.mip_levels, layers: info.array_layers, samples: info.samples };
            let mut image = Image::new(*out, shape, (*original).usage, usage);
            image.is_external = usage::is_external(&info);
            device.objects.images.insert(*out, image)
        })
    }

    [c"vkGetDeviceImageMemoryRequirements", c"vkGetDeviceImageMemoryRequirementsKHR"]
    fn predict_image(device; handle: vk::Device, query: *const vk::DeviceImageMemoryRequirements, out: *mut vk::MemoryRequirements2) {
        let (info, _) = usage::image_info(&device, &*(*query).p_create_info);
        let query = vk::DeviceImageMemoryRequirements { p_create_info: &info, ..*query };
        device.driver.table.get_device_image_memory_requirements(handle, &query, out);
    }

    [c"vkDestroyImage"]
    fn destroy_image(device; handle: vk::Device, image: vk::Image, allocator: Allocator) {
        device.objects.forget(&device.objects.images, image);
        device.driver.table.destroy_image(handle, image, allocator);
    }

    [c"vkBindImageMemory"]
    fn bind_image(device; handle: vk::Device, image: vk::Image, memory: vk::DeviceMemory, offset: u64) -> Status {
        on_success(device.driver.table.bind_image_memory(handle, image, memory, offset), || back_image(&device, image, memory, offset))
    }

    [c"vkBindImageMemory2", c"vkBindImageMemory2KHR"]
    fn bind_images(device; handle: vk::Device, count: u32, infos: *const vk::BindImageMemoryInfo) -> Status {
        let status = device.driver.table.bind_image_memory2(handle, count, infos);
        on_success(status, || vk::slice(infos, count).iter().for_each(|it| back_image(&device, it.image, it.memory, it.memory_offset)))
    }

    [c"vkTransitionImageLayout", c"vkTransitionImageLayoutEXT"]
    fn transition_on_host(device; handle: vk::Device, count: u32, infos: *const vk::HostImageLayoutTransitionInfo) -> Status {
        for it in vk::slice(infos, count) {
            device.objects.images.get(it.image).into_iter().for_each(|image| image.set_layout(&it.subresource_range, it.new_layout));
        }
        device.driver.table.transition_image_layout(handle, count, infos)
    }

    [c"vkCreateImageView"]
    fn create_view(device; handle: vk::Device, info: *const vk::ImageViewCreateInfo, allocator: Allocator, out: *mut vk::ImageView) -> Status {
        let Some(image) = device.objects.images.get((*info).image) else {
            return device.driver.table.create_image_view(handle, info, allocator, out);
        };
        let arena = vk::Arena::default();
        let info = usage::view_info(&arena, &device.driver, &*info, (image.app_usage, image.usage));
        on_success(device.driver.table.create_image_view(handle, &info, allocator, out), || {
            let range = image.shape.clamp(&info.subresource_range);
            device.objects.views.insert(*out, View { image, kind: info.view_type, format: info.format, swizzle: info.components, range })
        })
    }

    [c"vkDestroyImageView"]
    fn destroy_view(device; handle: vk::Device, view: vk::ImageView, allocator: Allocator) {
        device.objects.views.remove(view);
        device.driver.table.destroy_image_view(handle, view, allocator);
    }

    [c"vkCreateSampler"]
    fn create_sampler(device; handle: vk::Device, info: *const vk::SamplerCreateInfo, allocator: Allocator, out: *mut vk::Sampler) -> Status {
        on_success(device.driver.table.create_sampler(handle, info, allocator, out), || {
            device.objects.samplers.insert(*out, track::Sampler { described: sampler_of(&*info), exact: exact_sampler(&*info) })
        })
    }

    [c"vkDestroySampler"]
    fn destroy_sampler(device; handle: vk::Device, sampler: vk::Sampler, allocator: Allocator) {
        device.objects.samplers.remove(sampler);
        device.driver.table.destroy_sampler(handle, sampler, allocator);
    }

    [c"vkCreateSwapchainKHR"]
    fn create_swapchain(device; handle: vk::Device, original: *const vk::SwapchainCreateInfoKHR, allocator: Allocator, out: *mut vk::SwapchainKHR) -> Status {
        let info = vk::SwapchainCreateInfoKHR { image_usage: usage::swapchain_usage(&device.driver, &*original), ..*original };
        on_success(device.driver.table.create_swapchain_khr(handle, &info, allocator, out), || {
            device.turn.lock().session.expect(Boundary::Present);
            let extent = vk::Extent3D { width: info.image_extent.width, height: info.image_extent.height, depth: 1 };
            let shape = ImageShape { kind: vk::ImageType::_2D, format: info.image_format, extent, mips: 1, layers: info.image_array_layers, samples: vk::SampleCountFlags::_1 };
            let usage = if info.flags.contains(vk::SwapchainCreateFlagsKHR::PROTECTED) { Default::default() } else { info.image_usage };
            device.objects.swapchains.insert(*out, Swapchain { shape, app_usage: (*original).image_usage, usage, images: Default::default() })
        })
    }

    [c"vkGetSwapchainImagesKHR"]
    fn swapchain_images(device; handle: vk::Device, swapchain: vk::SwapchainKHR, count: *mut u32, out: *mut vk::Image) -> Status {
        let status = device.driver.table.get_swapchain_images_khr(handle, swapchain, count, out);
        if let Some(swapchain) = device.objects.swapchains.get(swapchain).filter(|_| status.0 >= 0) {
            let mut known = swapchain.images.lock();
            for &handle in vk::slice(out, *count).iter().skip(known.len()) {
                let mut image = Image::new(handle, swapchain.shape, swapchain.app_usage, swapchain.usage);
                image.is_presentable = true;
                known.push(device.objects.images.insert(handle, image));
            }
        }
        status
    }

    [c"vkDestroySwapchainKHR"]
    fn destroy_swapchain(device; handle: vk::Device, swapchain: vk::SwapchainKHR, allocator: Allocator) {
        for image in device.objects.swapchains.remove(swapchain).iter().flat_map(|it| it.images.lock().clone()) {
            device.objects.forget(&device.objects.images, image.handle);
        }
        device.driver.table.destroy_swapchain_khr(handle, swapchain, allocator);
    }
}
