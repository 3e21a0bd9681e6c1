//! Shaders, pipelines, render passes and framebuffers.

use std::sync::atomic::Ordering;

use drawscope_layer_core::time_compiling;

use super::{Allocator, on_success};
use crate::device::Device;
use crate::track::{Framebuffer, Module, Pipeline, RenderPass, Retained, ShaderObject};
use crate::vk::{self, Handle, Status};

/// Some of a call's objects may be made even when it fails; the others are null.
unsafe fn each_created<I, H: Handle>(
    device: &Device,
    count: u32,
    infos: *const I,
    handles: *const H,
    track: impl Fn(H, &I),
) {
    device.pipelines_created.fetch_add(count, Ordering::Relaxed);
    // SAFETY: the callers pass a creation call's arrays, after it has returned.
    let created = unsafe { vk::slice(handles, count).iter().zip(vk::slice(infos, count)) };
    created
        .filter(|(handle, _)| **handle != H::default())
        .for_each(|(handle, info)| track(*handle, info));
}

entries! {
    [c"vkCreateShaderModule"]
    fn create_module(device; handle: vk::Device, info: *const vk::ShaderModuleCreateInfo, allocator: Allocator, out: *mut vk::ShaderModule) -> Status {
        let status = time_compiling(&device.compile_ns, || device.driver.table.create_shader_module(handle, info, allocator, out));
        on_success(status, || device.objects.modules.insert(*out, Module::new((*info).p_code.cast(), (*info).code_size)))
    }

    [c"vkDestroyShaderModule"]
    fn destroy_module(device; handle: vk::Device, module: vk::ShaderModule, allocator: Allocator) {
        device.objects.modules.remove(module);
        device.driver.table.destroy_shader_module(handle, module, allocator);
    }

    [c"vkCreateGraphicsPipelines"]
    fn create_graphics(device; handle: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::GraphicsPipelineCreateInfo, allocator: Allocator, out: *mut vk::Pipeline) -> Status {
        let (status, objects) = (time_compiling(&device.compile_ns, || device.driver.table.create_graphics_pipelines(handle, cache, count, infos, allocator, out)), &device.objects);
        each_created(&device, count, infos, out, |made, info| drop(objects.pipelines.insert(made, Pipeline::graphics(objects, made, info))));
        status
    }

    [c"vkCreateComputePipelines"]
    fn create_compute(device; handle: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::ComputePipelineCreateInfo, allocator: Allocator, out: *mut vk::Pipeline) -> Status {
        let (status, objects) = (time_compiling(&device.compile_ns, || device.driver.table.create_compute_pipelines(handle, cache, count, infos, allocator, out)), &device.objects);
        each_created(&device, count, infos, out, |made, info| drop(objects.pipelines.insert(made, Pipeline::compute(objects, made, info))));
        status
    }

    [c"vkCreateRayTracingPipelinesKHR"]
    fn create_ray_tracing(device; handle: vk::Device, deferral: vk::DeferredOperationKHR, cache: vk::PipelineCache, count: u32, infos: *const vk::RayTracingPipelineCreateInfoKHR, allocator: Allocator, out: *mut vk::Pipeline) -> Status {
        let (status, objects) = (time_compiling(&device.compile_ns, || device.driver.table.create_ray_tracing_pipelines_khr(handle, deferral, cache, count, infos, allocator, out)), &device.objects);
        // Deferred pipelines get their handles later, and stay unknown to us.
        if status != Status::OPERATION_DEFERRED_KHR {
            each_created(&device, count, infos, out, |made, info| drop(objects.pipelines.insert(made, Pipeline::ray_tracing(objects, made, info))));
        }
        status
    }

    [c"vkDestroyPipeline"]
    fn destroy_pipeline(device; handle: vk::Device, pipeline: vk::Pipeline, allocator: Allocator) {
        // Dropped last, since that may destroy its layout and render pass.
        let _known = device.objects.pipelines.remove(pipeline);
        device.driver.table.destroy_pipeline(handle, pipeline, allocator);
    }

    [c"vkCreateShadersEXT"]
    fn create_shaders(device; handle: vk::Device, count: u32, infos: *const vk::ShaderCreateInfoEXT, allocator: Allocator, out: *mut vk::ShaderEXT) -> Status {
        let (status, objects) = (time_compiling(&device.compile_ns, || device.driver.table.create_shaders_ext(handle, count, infos, allocator, out)), &device.objects);
        each_created(&device, count, infos, out, |made, info| drop(objects.shaders.insert(made, ShaderObject::new(objects, made, info))));
        status
    }

    [c"vkDestroyShaderEXT"]
    fn destroy_shader(device; handle: vk::Device, shader: vk::ShaderEXT, allocator: Allocator) {
        let _known = device.objects.shaders.remove(shader);
        device.driver.table.destroy_shader_ext(handle, shader, allocator);
    }

    [c"vkCreateRenderPass"]
    fn create_render_pass(device; handle: vk::Device, info: *const vk::RenderPassCreateInfo, allocator: Allocator, out: *mut vk::RenderPass) -> Status {
        let status = device.driver.table.create_render_pass(handle, info, allocator, out);
        on_success(status, || device.objects.render_passes.insert(*out, RenderPass::from_version_1(Retained::new(&device.driver, *out), &*info)))
    }

    [c"vkCreateRenderPass2", c"vkCreateRenderPass2KHR"]
    fn create_render_pass2(device; handle: vk::Device, info: *const vk::RenderPassCreateInfo2, allocator: Allocator, out: *mut vk::RenderPass) -> Status {
        let status = device.driver.table.create_render_pass2(handle, info, allocator, out);
        on_success(status, || device.objects.render_passes.insert(*out, RenderPass::from_version_2(Retained::new(&device.driver, *out), &*info)))
    }

    [c"vkDestroyRenderPass"]
    fn destroy_render_pass(device; handle: vk::Device, pass: vk::RenderPass, allocator: Allocator) {
        match device.objects.render_passes.remove(pass) {
            Some(pass) => pass.retained.destroy_later(allocator.as_ref()),
            None => device.driver.table.destroy_render_pass(handle, pass, allocator),
        }
    }

    [c"vkCreateFramebuffer"]
    fn create_framebuffer(device; handle: vk::Device, info: *const vk::FramebufferCreateInfo, allocator: Allocator, out: *mut vk::Framebuffer) -> Status {
        on_success(device.driver.table.create_framebuffer(handle, info, allocator, out), || {
            let count = if (*info).flags.contains(vk::FramebufferCreateFlags::IMAGELESS) { 0 } else { (*info).attachment_count };
            let views = vk::slice((*info).p_attachments, count).iter().map(|view| device.objects.views.get(*view)).collect();
            device.objects.framebuffers.insert(*out, Framebuffer { views, layers: (*info).layers })
        })
    }

    [c"vkDestroyFramebuffer"]
    fn destroy_framebuffer(device; handle: vk::Device, framebuffer: vk::Framebuffer, allocator: Allocator) {
        device.objects.framebuffers.remove(framebuffer);
        device.driver.table.destroy_framebuffer(handle, framebuffer, allocator);
    }
}
