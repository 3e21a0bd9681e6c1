//! Command pools and buffers, and the recording of commands.

use std::ffi::c_void;

use super::registry::device_of;
use super::{Allocator, guarded, on_success};
use crate::tape::{Tapes, with_tape};
use crate::vk::{self, Arguments, Status, cmd};

pub struct Taper;

impl vk::Recorder for Taper {
    #[inline]
    unsafe fn record<A: Arguments>(buffer: vk::CommandBuffer, arguments: A) {
        // SAFETY: the app's call is valid, and gives it sole use of the buffer.
        guarded(|| unsafe {
            let taped = with_tape(buffer, |device, tape| {
                arguments.call(&device.driver.table, buffer);
                tape.push(&device.objects, arguments);
            });
            taped.unwrap_or_else(|| arguments.call(&device_of(buffer.0).driver.table, buffer));
        });
    }
}

entries! {
    [c"vkAllocateCommandBuffers"]
    fn allocate(device; handle: vk::Device, info: *const vk::CommandBufferAllocateInfo, out: *mut vk::CommandBuffer) -> Status {
        on_success(device.driver.table.allocate_command_buffers(handle, info, out), || {
            let buffers = vk::slice(out, (*info).command_buffer_count);
            device.objects.command_pools.lock().entry((*info).command_pool).or_default().extend(buffers);
            buffers.iter().for_each(|buffer| Tapes::add(&device, *buffer));
        })
    }

    [c"vkFreeCommandBuffers"]
    fn free(device; handle: vk::Device, pool: vk::CommandPool, count: u32, buffers: *const vk::CommandBuffer) {
        for buffer in vk::slice(buffers, count) {
            device.objects.command_pools.lock().entry(pool).or_default().remove(buffer);
        }
        Tapes::remove(vk::slice(buffers, count).iter().copied());
        device.driver.table.free_command_buffers(handle, pool, count, buffers);
    }

    [c"vkDestroyCommandPool"]
    fn destroy_pool(device; handle: vk::Device, pool: vk::CommandPool, allocator: Allocator) {
        let buffers = device.objects.command_pools.lock().remove(&pool);
        Tapes::remove(buffers.into_iter().flatten());
        device.driver.table.destroy_command_pool(handle, pool, allocator);
    }

    /// Resetting needs no entry point: a reset buffer must begin again before it can be submitted.
    [c"vkBeginCommandBuffer"]
    fn begin(device; buffer: vk::CommandBuffer, info: *const vk::CommandBufferBeginInfo) -> Status {
        let status = device.driver.table.begin_command_buffer(buffer, info);
        with_tape(buffer, |_, tape| {
            tape.reset();
            if let Some((tag, _)) = vk::links((*info).p_next).next() {
                tape.miss(format!("a chained struct of type {tag}"));
            }
        });
        status
    }

    [c"vkCmdPushDescriptorSetWithTemplate", c"vkCmdPushDescriptorSetWithTemplateKHR"]
    fn push_with_template(device; buffer: vk::CommandBuffer, template: vk::DescriptorUpdateTemplate, layout: vk::PipelineLayout, set: u32, data: *const c_void) {
        device.driver.table.cmd_push_descriptor_set_with_template(buffer, template, layout, set, data);
        with_tape(buffer, |_, tape| {
            let p_data = tape.template_data(&device.objects, template, data);
            tape.push(&device.objects, cmd::PushDescriptorSetWithTemplate { descriptor_update_template: template, layout, set, p_data });
        });
    }

    [c"vkCmdPushDescriptorSetWithTemplate2", c"vkCmdPushDescriptorSetWithTemplate2KHR"]
    fn push_with_template2(device; buffer: vk::CommandBuffer, info: *const vk::PushDescriptorSetWithTemplateInfo) {
        device.driver.table.cmd_push_descriptor_set_with_template2(buffer, info);
        with_tape(buffer, |_, tape| {
            let p_data = tape.template_data(&device.objects, (*info).descriptor_update_template, (*info).p_data);
            let info = vk::PushDescriptorSetWithTemplateInfo { p_data, ..*info };
            tape.push(&device.objects, cmd::PushDescriptorSetWithTemplate2 { p_push_descriptor_set_with_template_info: &info });
        });
    }
}
