//! Command pools and buffers.

use crate::entry::{Allocator, on_success};
use crate::trace::{AUTHORS, Author, Call, CommandPool, now_ns};
use crate::vk::{self, Handle, Status};

entries! {
    [c"vkCreateCommandPool"]
    fn create_pool(device; handle: vk::Device, info: *const vk::CommandPoolCreateInfo, allocator: Allocator, out: *mut vk::CommandPool) -> Status {
        on_success(device.driver.table.create_command_pool(handle, info, allocator, out), || {
            let untimed_cause = device.tracer().untimed_cause(&device.driver, &*info);
            device.tracer().command_pools.lock().insert(*out, CommandPool { buffers: Default::default(), untimed_cause })
        })
    }

    [c"vkDestroyCommandPool"]
    fn destroy_pool(device; handle: vk::Device, pool: vk::CommandPool, allocator: Allocator) {
        let known = device.tracer().command_pools.lock().remove(&pool);
        AUTHORS.remove(known.into_iter().flat_map(|it| it.buffers));
        device.driver.table.destroy_command_pool(handle, pool, allocator);
    }

    [c"vkAllocateCommandBuffers"]
    fn allocate(device; handle: vk::Device, info: *const vk::CommandBufferAllocateInfo, out: *mut vk::CommandBuffer) -> Status {
        let (start, tracer) = (now_ns(), device.tracer());
        let status = device.driver.table.allocate_command_buffers(handle, info, out);
        Call::since(start).named("vkAllocateCommandBuffers").pointer("device", handle.raw());
        if status == Status::SUCCESS && let Some(pool) = tracer.command_pools.lock().get_mut(&(*info).command_pool) {
            let is_secondary = (*info).level == vk::CommandBufferLevel::SECONDARY;
            for &buffer in vk::slice(out, (*info).command_buffer_count) {
                pool.buffers.insert(buffer);
                AUTHORS.add(&device, buffer, Author::new(&tracer.stamps, buffer, is_secondary, pool.untimed_cause));
            }
        }
        status
    }

    [c"vkFreeCommandBuffers"]
    fn free(device; handle: vk::Device, pool: vk::CommandPool, count: u32, buffers: *const vk::CommandBuffer) {
        if let Some(pool) = device.tracer().command_pools.lock().get_mut(&pool) {
            vk::slice(buffers, count).iter().for_each(|buffer| _ = pool.buffers.remove(buffer));
        }
        AUTHORS.remove(vk::slice(buffers, count).iter().copied());
        let start = now_ns();
        device.driver.table.free_command_buffers(handle, pool, count, buffers);
        Call::since(start).named("vkFreeCommandBuffers").pointer("device", handle.raw()).uint("commandBufferCount", count);
    }

    /// Resetting needs no entry point: a reset buffer must begin again before it can be submitted.
    [c"vkBeginCommandBuffer"]
    fn begin(device; buffer: vk::CommandBuffer, info: *const vk::CommandBufferBeginInfo) -> Status {
        let start = now_ns();
        let status = device.driver.table.begin_command_buffer(buffer, info);
        Call::since(start).named("vkBeginCommandBuffer").pointer("commandBuffer", buffer.raw());
        AUTHORS.write(buffer, |_, author| author.begin((*info).flags));
        status
    }

    [c"vkEndCommandBuffer"]
    fn end(device; buffer: vk::CommandBuffer) -> Status {
        AUTHORS.write(buffer, |_, author| author.end());
        let start = now_ns();
        let status = device.driver.table.end_command_buffer(buffer);
        Call::since(start).named("vkEndCommandBuffer").pointer("commandBuffer", buffer.raw());
        status
    }
}
