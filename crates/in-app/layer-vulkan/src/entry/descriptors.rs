//! Layouts, templates, descriptor sets and descriptor buffers.

use std::ffi::c_void;

use parking_lot::Mutex;

use super::{Allocator, on_success};
use crate::device::Device;
use crate::track::{PipelineLayout, Retained, SetContents, SetLayout, Template};
use crate::vk::{self, Status};

fn forget_pool(device: &Device, pool: vk::DescriptorPool) {
    let sets = device.objects.descriptor_pools.lock().remove(&pool);
    sets.into_iter().flatten().for_each(|set| drop(device.objects.sets.remove(set)));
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

    [c"vkAllocateDescriptorSets"]
    fn allocate_sets(device; handle: vk::Device, info: *const vk::DescriptorSetAllocateInfo, out: *mut vk::DescriptorSet) -> Status {
        on_success(device.driver.table.allocate_descriptor_sets(handle, info, out), || {
            let (objects, info) = (&device.objects, &*info);
            let sets = vk::slice(out, info.descriptor_set_count);
            objects.descriptor_pools.lock().entry(info.descriptor_pool).or_default().extend(sets);
            for (set, layout) in sets.iter().zip(vk::slice(info.p_set_layouts, info.descriptor_set_count)) {
                objects.set_layouts.get(*layout).map(|layout| objects.sets.insert(*set, Mutex::new(SetContents::new(layout))));
            }
        })
    }

    [c"vkFreeDescriptorSets"]
    fn free_sets(device; handle: vk::Device, pool: vk::DescriptorPool, count: u32, sets: *const vk::DescriptorSet) -> Status {
        for set in vk::slice(sets, count) {
            device.objects.descriptor_pools.lock().entry(pool).or_default().remove(set);
            device.objects.sets.remove(*set);
        }
        device.driver.table.free_descriptor_sets(handle, pool, count, sets)
    }

    [c"vkResetDescriptorPool"]
    fn reset_pool(device; handle: vk::Device, pool: vk::DescriptorPool, flags: vk::DescriptorPoolResetFlags) -> Status {
        forget_pool(&device, pool);
        device.driver.table.reset_descriptor_pool(handle, pool, flags)
    }

    [c"vkDestroyDescriptorPool"]
    fn destroy_pool(device; handle: vk::Device, pool: vk::DescriptorPool, allocator: Allocator) {
        forget_pool(&device, pool);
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
