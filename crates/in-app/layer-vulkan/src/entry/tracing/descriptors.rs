//! What descriptors are set to: one instant for each, whichever call set it.

use std::ffi::c_void;

use drawscope_perfetto::EventWriter;

use crate::device::Device;
use crate::entry::{Allocator, on_success};
use crate::trace::{Call, Template, now_ns};
use crate::track::template_of;
use crate::vk::{self, DescriptorSource as Source, DescriptorType as Kind, Handle, Status};

#[derive(Clone, Copy)]
pub enum Target {
    Set(vk::DescriptorSet),
    /// With the set's number.
    Pushed(vk::CommandBuffer, vk::PipelineBindPoint, u32),
}

impl Target {
    pub fn annotate(self, event: &mut EventWriter) {
        match self {
            Self::Set(set) => event.pointer("dstSet", set.raw()),
            Self::Pushed(buffer, bind_point, set) => (event.pointer("commandBuffer", buffer.raw()))
                .uint("pipelineBindPoint", bind_point.0 as u32)
                .uint("set", set),
        };
    }
}

/// Of several, the one that matters for dispatches.
pub fn bind_point_of(stages: vk::ShaderStageFlags) -> vk::PipelineBindPoint {
    match stages.contains(vk::ShaderStageFlags::COMPUTE) {
        true => vk::PipelineBindPoint::COMPUTE,
        false => vk::PipelineBindPoint::GRAPHICS,
    }
}

/// # Safety
/// `write` must be valid.
pub unsafe fn add_writes(call: &mut Call, target: Target, write: &vk::WriteDescriptorSet) {
    // SAFETY: passed on to the caller.
    unsafe {
        let (entry, data) = template_of(write);
        add_entry(call, target, &entry, data);
    }
}

/// `data` must hold what `entry` says.
unsafe fn add_entry(
    call: &mut Call,
    target: Target,
    entry: &vk::DescriptorUpdateTemplateEntry,
    data: *const c_void,
) {
    let kind = entry.descriptor_type;
    let name = match target {
        Target::Set(_) => "vkUpdateDescriptorSets-write",
        Target::Pushed(..) => "vkCmdPushDescriptorSet-write",
    };
    // What lies in a chain is not shown, and for an inline block the count is of bytes.
    let count = if kind.source() == Source::Chain { 1 } else { entry.descriptor_count };
    for index in 0..count {
        let mut event = call.detail(name);
        target.annotate(&mut event);
        event.uint("dstBinding", entry.dst_binding).uint("descriptorCount", entry.descriptor_count);
        event
            .uint("descriptorType", kind.0 as u32)
            .uint("dstArrayElement", entry.dst_array_element + index);
        let at = data.wrapping_byte_add(entry.offset + index as usize * entry.stride);
        // SAFETY: passed on to the caller.
        unsafe {
            match kind.source() {
                Source::Image => {
                    let info = at.cast::<vk::DescriptorImageInfo>().read_unaligned();
                    if matches!(kind, Kind::SAMPLER | Kind::COMBINED_IMAGE_SAMPLER) {
                        event.pointer("sampler", info.sampler.raw());
                    }
                    if kind != Kind::SAMPLER {
                        event
                            .uint("imageLayout", info.image_layout.0 as u32)
                            .pointer("imageView", info.image_view.raw());
                    }
                }
                Source::Buffer => {
                    let info = at.cast::<vk::DescriptorBufferInfo>().read_unaligned();
                    event
                        .pointer("buffer", info.buffer.raw())
                        .uint("offset", info.offset)
                        .uint("range", info.range);
                }
                Source::TexelBuffer => {
                    _ = event
                        .pointer("bufferView", at.cast::<vk::BufferView>().read_unaligned().raw())
                }
                Source::Chain => {}
            }
        }
    }
}

/// Writes the slice of a call that has just used a template. `data` must be valid for that.
unsafe fn add_template(
    (device, start_ns, name): (&Device, u64, &'static str),
    handle: vk::DescriptorUpdateTemplate,
    target: impl FnOnce(vk::PipelineBindPoint) -> Target,
    data: *const c_void,
) {
    let (end_ns, templates) = (now_ns(), device.tracer().templates.read());
    let Some(template) = templates.get(&handle) else { return };
    let (mut call, target) = (Call::between(start_ns, end_ns), target(template.bind_point));
    target.annotate(&mut call.named(name));
    // SAFETY: passed on to the caller.
    template.entries.iter().for_each(|entry| unsafe { add_entry(&mut call, target, entry, data) });
}

entries! {
    [c"vkUpdateDescriptorSets"]
    fn update_sets(device; handle: vk::Device, write_count: u32, writes: *const vk::WriteDescriptorSet, copy_count: u32, copies: *const vk::CopyDescriptorSet) {
        let start = now_ns();
        device.driver.table.update_descriptor_sets(handle, write_count, writes, copy_count, copies);
        let mut call = Call::since(start);
        call.named("vkUpdateDescriptorSets").pointer("device", handle.raw()).uint("descriptorWriteCount", write_count).uint("descriptorCopyCount", copy_count);
        vk::slice(writes, write_count).iter().for_each(|write| add_writes(&mut call, Target::Set(write.dst_set), write));
        for it in vk::slice(copies, copy_count) {
            let mut event = call.detail("vkUpdateDescriptorSets-copy");
            event.pointer("srcSet", it.src_set.raw()).uint("srcBinding", it.src_binding).uint("srcArrayElement", it.src_array_element);
            event.pointer("dstSet", it.dst_set.raw()).uint("dstBinding", it.dst_binding).uint("dstArrayElement", it.dst_array_element);
            event.uint("descriptorCount", it.descriptor_count);
        }
    }

    [c"vkCreateDescriptorUpdateTemplate", c"vkCreateDescriptorUpdateTemplateKHR"]
    fn create_template(device; handle: vk::Device, info: *const vk::DescriptorUpdateTemplateCreateInfo, allocator: Allocator, out: *mut vk::DescriptorUpdateTemplate) -> Status {
        on_success(device.driver.table.create_descriptor_update_template(handle, info, allocator, out), || {
            let entries = vk::slice((*info).p_descriptor_update_entries, (*info).descriptor_update_entry_count).to_vec();
            device.tracer().templates.write().insert(*out, Template { entries, bind_point: (*info).pipeline_bind_point })
        })
    }

    [c"vkDestroyDescriptorUpdateTemplate", c"vkDestroyDescriptorUpdateTemplateKHR"]
    fn destroy_template(device; handle: vk::Device, template: vk::DescriptorUpdateTemplate, allocator: Allocator) {
        device.tracer().templates.write().remove(&template);
        device.driver.table.destroy_descriptor_update_template(handle, template, allocator);
    }

    [c"vkUpdateDescriptorSetWithTemplate", c"vkUpdateDescriptorSetWithTemplateKHR"]
    fn update_with_template(device; handle: vk::Device, set: vk::DescriptorSet, template: vk::DescriptorUpdateTemplate, data: *const c_void) {
        let call = (&**device, now_ns(), "vkUpdateDescriptorSetWithTemplate");
        device.driver.table.update_descriptor_set_with_template(handle, set, template, data);
        add_template(call, template, |_| Target::Set(set), data);
    }

    [c"vkCmdPushDescriptorSetWithTemplate", c"vkCmdPushDescriptorSetWithTemplateKHR"]
    fn push_with_template(device; buffer: vk::CommandBuffer, template: vk::DescriptorUpdateTemplate, layout: vk::PipelineLayout, set: u32, data: *const c_void) {
        let call = (&**device, now_ns(), "vkCmdPushDescriptorSetWithTemplate");
        device.driver.table.cmd_push_descriptor_set_with_template(buffer, template, layout, set, data);
        add_template(call, template, |bind_point| Target::Pushed(buffer, bind_point, set), data);
    }

    [c"vkCmdPushDescriptorSetWithTemplate2", c"vkCmdPushDescriptorSetWithTemplate2KHR"]
    fn push_with_template2(device; buffer: vk::CommandBuffer, info: *const vk::PushDescriptorSetWithTemplateInfo) {
        let call = (&**device, now_ns(), "vkCmdPushDescriptorSetWithTemplate");
        device.driver.table.cmd_push_descriptor_set_with_template2(buffer, info);
        add_template(call, (*info).descriptor_update_template, |bind_point| Target::Pushed(buffer, bind_point, (*info).set), (*info).p_data);
    }
}
