//! Layouts, templates, descriptor sets and descriptor buffers.

use std::ffi::c_void;

use super::{Allocator, on_success};
use crate::device::Device;
use crate::track::{PipelineLayout, Retained, SetLayout, SetPool, Template};
use crate::vk::{self, Status};

fn with_pool(device: &Device, pool: vk::DescriptorPool, change: impl FnOnce(&mut SetPool)) {
    if let Some(pool) = device.objects.descriptor_pools.get(pool) {
        change(&mut pool.lock());
    }
}

entries! {
    [c"vkCreateDescriptorSetLayout"]
    fn create_set_layout(device; handle: vk::Device, info: *const vk::DescriptorSetLayoutCreateInfo, allocator: Allocator, out: *mut vk::DescriptorSetLayout) -> Status {
        let status = device.driver.table.create_descriptor_set_layout(handle, info, allocator, out);
        on_success(status, || device.objects.set_layouts.insert(*out, SetLayout::new(Retained::new(&device.driver, *out), &*info)))
    }

    [c"vkDestroyDescriptorSetLayout"]
    fn destroy_set_layout(device; handle: vk::Device, layout: vk::DescriptorSetLayout, allocator: Allocator) {
        match device.objects.set_layouts.remove(layout) {
            Some(layout) => layout.retained.destroy_later(allocator.as_ref()),
            None => device.driver.table.destroy_descriptor_set_layout(handle, layout, allocator),
        }
    }

    [c"vkCreatePipelineLayout"]
    fn create_pipeline_layout(device; handle: vk::Device, info: *const vk::PipelineLayoutCreateInfo, allocator: Allocator, out: *mut vk::PipelineLayout) -> Status {
        on_success(device.driver.table.create_pipeline_layout(handle, info, allocator, out), || {
            let sets = vk::slice((*info).p_set_layouts, (*info).set_layout_count).iter().map(|set| device.objects.set_layouts.get(*set));
            device.objects.pipeline_layouts.insert(*out, PipelineLayout { retained: Retained::new(&device.driver, *out), sets: sets.collect() })
        })
    }

    [c"vkDestroyPipelineLayout"]
    fn destroy_pipeline_layout(device; handle: vk::Device, layout: vk::PipelineLayout, allocator: Allocator) {
        match device.objects.pipeline_layouts.remove(layout) {
            Some(layout) => layout.retained.destroy_later(allocator.as_ref()),
            None => device.driver.table.destroy_pipeline_layout(handle, layout, allocator),
        }
    }

    [c"vkCreateDescriptorUpdateTemplate", c"vkCreateDescriptorUpdateTemplateKHR"]
    fn create_template(device; handle: vk::Device, info: *const vk::DescriptorUpdateTemplateCreateInfo, allocator: Allocator, out: *mut vk::DescriptorUpdateTemplate) -> Status {
        on_success(device.driver.table.create_descriptor_update_template(handle, info, allocator, out), || {
            let entries = vk::slice((*info).p_descriptor_update_entries, (*info).descriptor_update_entry_count).to_vec();
            let template = Template { retained: Retained::new(&device.driver, *out), entries, bind_point: (*info).pipeline_bind_point };
            device.objects.templates.insert(*out, template)
        })
    }

    [c"vkDestroyDescriptorUpdateTemplate", c"vkDestroyDescriptorUpdateTemplateKHR"]
    fn destroy_template(device; handle: vk::Device, template: vk::DescriptorUpdateTemplate, allocator: Allocator) {
        match device.objects.templates.remove(template) {
            Some(template) => template.retained.destroy_later(allocator.as_ref()),
            None => device.driver.table.destroy_descriptor_update_template(handle, template, allocator),
        }
    }

    [c"vkCreateDescriptorPool"]
    fn create_pool(device; handle: vk::Device, info: *const vk::DescriptorPoolCreateInfo, allocator: Allocator, out: *mut vk::DescriptorPool) -> Status {
        let status = device.driver.table.create_descriptor_pool(handle, info, allocator, out);
        on_success(status, || device.objects.descriptor_pools.insert(*out, Default::default()))
    }

    [c"vkAllocateDescriptorSets"]
    fn allocate_sets(device; handle: vk::Device, info: *const vk::DescriptorSetAllocateInfo, out: *mut vk::DescriptorSet) -> Status {
        on_success(device.driver.table.allocate_descriptor_sets(handle, info, out), || {
            let count = (*info).descriptor_set_count;
            let sets = vk::slice(out, count).iter().zip(vk::slice((*info).p_set_layouts, count));
            with_pool(&device, (*info).descriptor_pool, |pool| sets.for_each(|(set, layout)| pool.add(&device.objects, *set, *layout)));
        })
    }

    [c"vkFreeDescriptorSets"]
    fn free_sets(device; handle: vk::Device, pool: vk::DescriptorPool, count: u32, sets: *const vk::DescriptorSet) -> Status {
        with_pool(&device, pool, |pool| vk::slice(sets, count).iter().for_each(|set| pool.free(&device.objects, *set)));
        device.driver.table.free_descriptor_sets(handle, pool, count, sets)
    }

    [c"vkResetDescriptorPool"]
    fn reset_pool(device; handle: vk::Device, pool: vk::DescriptorPool, flags: vk::DescriptorPoolResetFlags) -> Status {
        with_pool(&device, pool, |pool| pool.reset(&device.objects));
        device.driver.table.reset_descriptor_pool(handle, pool, flags)
    }

    [c"vkDestroyDescriptorPool"]
    fn destroy_pool(device; handle: vk::Device, pool: vk::DescriptorPool, allocator: Allocator) {
        // Dropped last, since that may destroy its sets' layouts.
        let known = device.objects.descriptor_pools.remove(pool);
        known.iter().for_each(|pool| pool.lock().reset(&device.objects));
        device.driver.table.destroy_descriptor_pool(handle, pool, allocator);
    }

    [c"vkUpdateDescriptorSets"]
    fn update_sets(device; handle: vk::Device, write_count: u32, writes: *const vk::WriteDescriptorSet, copy_count: u32, copies: *const vk::CopyDescriptorSet) {
        device.driver.table.update_descriptor_sets(handle, write_count, writes, copy_count, copies);
        let sets = &device.objects.sets;
        for writes in vk::slice(writes, write_count).chunk_by(|a, b| a.dst_set == b.dst_set) {
            if let Some(set) = sets.get(writes[0].dst_set) {
                let mut contents = set.lock();
                writes.iter().for_each(|write| contents.write(write));
            }
        }
        for copy in vk::slice(copies, copy_count) {
            if let Some((source, destination)) = sets.get(copy.src_set).zip(sets.get(copy.dst_set)) {
                let values = source.lock().read_copy(copy);
                destination.lock().write_copy(copy, values);
            }
        }
    }

    [c"vkUpdateDescriptorSetWithTemplate", c"vkUpdateDescriptorSetWithTemplateKHR"]
    fn update_with_template(device; handle: vk::Device, set: vk::DescriptorSet, template: vk::DescriptorUpdateTemplate, data: *const c_void) {
        device.driver.table.update_descriptor_set_with_template(handle, set, template, data);
        if let Some((set, template)) = device.objects.sets.get(set).zip(device.objects.templates.get(template)) {
            set.lock().write_entries(&template.entries, data);
        }
    }

    [c"vkGetDescriptorEXT"]
    fn get_descriptor(device; handle: vk::Device, info: *const vk::DescriptorGetInfoEXT, size: usize, out: *mut c_void) {
        device.driver.table.get_descriptor_ext(handle, info, size, out);
        device.objects.descriptor_bytes.lock().remember(&device.objects, &*info, vk::slice(out.cast(), size as u32));
    }
}
