//! Shaders and pipelines: their code, their specialization, and how long they take to compile.

use std::ffi::c_char;
use std::sync::Arc;

use crate::device::Device;
use crate::entry::Allocator;
use crate::trace::{Call, Program, describe_code, next_shader_name, now_ns};
use crate::vk::{self, GraphicsPipelineLibraryFlagsEXT as Subset, Handle, Status};

/// The events of a call that makes pipelines.
struct Names {
    call: &'static str,
    compile: &'static str,
    specialization: &'static str,
    map_entry: &'static str,
    shader: &'static str,
}

macro_rules! names {
    ($call:literal) => {
        &Names {
            call: $call,
            compile: concat!($call, "-compile"),
            specialization: concat!($call, "-specialization"),
            map_entry: concat!($call, "-MapEntry"),
            shader: concat!($call, "-shader"),
        }
    };
}

/// One stage of a pipeline or a shader object that has been made. Its pointers are valid.
struct Stage<'a> {
    owner: u64,
    info: vk::PipelineShaderStageCreateInfo,
    /// In place of a module.
    code: Option<&'a [u8]>,
}

unsafe fn code_of<'a>(info: &vk::ShaderModuleCreateInfo) -> &'a [u8] {
    // SAFETY: the callers pass the app's valid info.
    unsafe { vk::slice(info.p_code.cast(), info.code_size as u32) }
}

/// The stages of those pipelines of a call that were made; the others are null.
unsafe fn stages_of<'a, I: 'a>(
    count: u32,
    infos: *const I,
    made: *const vk::Pipeline,
    stages: impl Fn(&'a I) -> &'a [vk::PipelineShaderStageCreateInfo],
) -> Vec<Stage<'a>> {
    // SAFETY: the callers pass a creation call's arrays, after it has returned.
    unsafe {
        let made = vk::slice(made, count).iter().zip(vk::slice(infos, count));
        let each = made.filter(|(pipeline, _)| pipeline.raw() != 0).flat_map(|(pipeline, info)| {
            stages(info).iter().map(|info| {
                let inline =
                    vk::find(info.p_next).filter(|_| info.module == vk::ShaderModule::NULL);
                Stage { owner: pipeline.raw(), info: *info, code: inline.map(|it| code_of(it)) }
            })
        });
        each.collect()
    }
}

/// A library without shaders may have garbage for its stages.
unsafe fn graphics_stages(
    info: &vk::GraphicsPipelineCreateInfo,
) -> &[vk::PipelineShaderStageCreateInfo] {
    // SAFETY: the callers pass the app's valid info, and the stages are read only if Vulkan does.
    unsafe {
        let has_stages = match vk::find::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.p_next) {
            Some(it) => {
                it.flags.intersects(Subset::PRE_RASTERIZATION_SHADERS | Subset::FRAGMENT_SHADER)
            }
            None => {
                !info.flags.contains(vk::PipelineCreateFlags::LIBRARY_KHR)
                    && vk::find::<vk::PipelineLibraryCreateInfoKHR>(info.p_next)
                        .is_none_or(|it| it.library_count == 0)
            }
        };
        vk::slice(info.p_stages, if has_stages { info.stage_count } else { 0 })
    }
}

/// Writes a call that spent from `start_ns` to `compiled_ns` in the driver.
unsafe fn add_call(
    device: &Device,
    names: &Names,
    [start_ns, compiled_ns]: [u64; 2],
    count: u32,
    stages: &[Stage],
) {
    let tracer = device.tracer();
    let prepare = |stage: &Stage<'_>| match stage.code {
        Some(_) => Program { shader: next_shader_name(), ..Program::default() },
        None => tracer
            .modules
            .read()
            .get(&stage.info.module)
            .cloned()
            .unwrap_or(Program { shader: "unknown".into(), ..Program::default() }),
    };
    let programs: Vec<_> = stages.iter().map(prepare).collect();
    let inline = stages
        .iter()
        .zip(&programs)
        .filter_map(|(stage, it)| Some(describe_code(it.shader.clone(), stage.code?)));
    let inline: Vec<_> = inline.collect();

    let mut call = Call::since(start_ns);
    call.named(names.call)
        .pointer("device", device.driver.handle.raw())
        .uint("createInfoCount", count);
    call.part(start_ns, names.compile)
        .pointer("device", device.driver.handle.raw())
        .uint("createInfoCount", count);
    call.end_part(compiled_ns);
    inline.iter().for_each(|add_code| add_code(&mut call, 0));
    for (stage, program) in stages.iter().zip(programs) {
        // SAFETY: passed on to the caller.
        let entry_point = unsafe { vk::string(stage.info.p_name) }.unwrap_or_default().into();
        let program = Program { entry_point, handle: stage.owner, ..program };
        // SAFETY: as above.
        unsafe { add_stage(&mut call, names, &stage.info, &program) };
        if stage.info.stage == vk::ShaderStageFlags::COMPUTE {
            tracer.programs.write().insert(stage.owner, Arc::new(program));
        }
    }
}

unsafe fn add_stage(
    call: &mut Call,
    names: &Names,
    info: &vk::PipelineShaderStageCreateInfo,
    program: &Program,
) {
    // SAFETY: the callers pass the app's valid info.
    unsafe {
        if let Some(it) = info.p_specialization_info.as_ref() {
            (call.detail(names.specialization))
                .uint("mapEntryCount", it.map_entry_count)
                .uint("dataSize", it.data_size as u64)
                .hex("pData", vk::slice(it.p_data.cast(), it.data_size as u32))
                .pointer("pipeline", program.handle);
            for entry in vk::slice(it.p_map_entries, it.map_entry_count) {
                (call.detail(names.map_entry))
                    .uint("constantID", entry.constant_id)
                    .uint("offset", entry.offset)
                    .uint("size", entry.size as u64)
                    .pointer("pipeline", program.handle);
            }
        }
        let mut event = call.detail(names.shader);
        event
            .pointer("module", info.module.raw())
            .text("pName", &program.entry_point)
            .pointer("pipeline", program.handle);
        event
            .uint("stage", info.stage.0)
            .text("shader", &program.shader)
            .uint("stageCreateFlags", info.flags.0);
        vk::find::<vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo>(info.p_next)
            .map(|it| event.uint("requiredSubgroupSize", it.required_subgroup_size));
    }
}

unsafe fn name_object(device: &Device, kind: vk::ObjectType, raw: u64, text: *const c_char) {
    // SAFETY: the callers pass the app's string, which is valid or null.
    let name = || unsafe { vk::string(text) }.filter(|it| !it.is_empty()).map(Into::into);
    // The instance hands out this entry point, also for a device whose trace could not be opened.
    let Some(tracer) = &device.tracer else { return };
    if kind == vk::ObjectType::SHADER_MODULE {
        tracer.modules.write().entry(Handle::from_raw(raw)).and_modify(|it| it.name = name());
    } else if matches!(kind, vk::ObjectType::PIPELINE | vk::ObjectType::SHADER_EXT) {
        tracer.programs.write().entry(raw).and_modify(|it| Arc::make_mut(it).name = name());
    }
}

entries! {
    [c"vkCreateShaderModule"]
    fn create_module(device; handle: vk::Device, info: *const vk::ShaderModuleCreateInfo, allocator: Allocator, out: *mut vk::ShaderModule) -> Status {
        let (shader, size, start) = (next_shader_name(), (*info).code_size as u64, now_ns());
        let status = device.driver.table.create_shader_module(handle, info, allocator, out);
        let compiled = now_ns();
        let add_code = describe_code(shader.clone(), code_of(&*info));
        let mut call = Call::since(start);
        call.named("vkCreateShaderModule").pointer("device", handle.raw()).text("shader", &shader).uint("flags", (*info).flags.0).uint("code_size", size);
        call.part(start, "vkCreateShaderModule-compile").pointer("device", handle.raw()).text("shader", &shader).uint("code_size", size);
        call.end_part(compiled);
        add_code(&mut call, if status == Status::SUCCESS { (*out).raw() } else { 0 });
        if status == Status::SUCCESS {
            device.tracer().modules.write().insert(*out, Program { shader, ..Program::default() });
        }
        status
    }

    [c"vkDestroyShaderModule"]
    fn destroy_module(device; handle: vk::Device, module: vk::ShaderModule, allocator: Allocator) {
        device.tracer().modules.write().remove(&module);
        device.driver.table.destroy_shader_module(handle, module, allocator);
    }

    [c"vkCreateComputePipelines"]
    fn create_compute(device; handle: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::ComputePipelineCreateInfo, allocator: Allocator, out: *mut vk::Pipeline) -> Status {
        let start = now_ns();
        let status = device.driver.table.create_compute_pipelines(handle, cache, count, infos, allocator, out);
        add_call(&device, names!("vkCreateComputePipelines"), [start, now_ns()], count, &stages_of(count, infos, out, |it| std::slice::from_ref(&it.stage)));
        status
    }

    [c"vkCreateGraphicsPipelines"]
    fn create_graphics(device; handle: vk::Device, cache: vk::PipelineCache, count: u32, infos: *const vk::GraphicsPipelineCreateInfo, allocator: Allocator, out: *mut vk::Pipeline) -> Status {
        let start = now_ns();
        let status = device.driver.table.create_graphics_pipelines(handle, cache, count, infos, allocator, out);
        add_call(&device, names!("vkCreateGraphicsPipelines"), [start, now_ns()], count, &stages_of(count, infos, out, |it| graphics_stages(it)));
        status
    }

    [c"vkCreateRayTracingPipelinesKHR"]
    fn create_ray_tracing(device; handle: vk::Device, deferral: vk::DeferredOperationKHR, cache: vk::PipelineCache, count: u32, infos: *const vk::RayTracingPipelineCreateInfoKHR, allocator: Allocator, out: *mut vk::Pipeline) -> Status {
        let start = now_ns();
        let status = device.driver.table.create_ray_tracing_pipelines_khr(handle, deferral, cache, count, infos, allocator, out);
        // Deferred pipelines are compiled, and get their handles, later.
        if status != Status::OPERATION_DEFERRED_KHR {
            add_call(&device, names!("vkCreateRayTracingPipelinesKHR"), [start, now_ns()], count, &stages_of(count, infos, out, |it| vk::slice(it.p_stages, it.stage_count)));
        }
        status
    }

    [c"vkCreateShadersEXT"]
    fn create_shaders(device; handle: vk::Device, count: u32, infos: *const vk::ShaderCreateInfoEXT, allocator: Allocator, out: *mut vk::ShaderEXT) -> Status {
        let start = now_ns();
        let status = device.driver.table.create_shaders_ext(handle, count, infos, allocator, out);
        let times = [start, now_ns()];
        let made = vk::slice(out, count).iter().zip(vk::slice(infos, count)).filter(|(shader, _)| shader.raw() != 0);
        let stages = made.map(|(shader, it)| Stage {
            owner: shader.raw(),
            info: vk::PipelineShaderStageCreateInfo { p_next: it.p_next, stage: it.stage, p_name: it.p_name, p_specialization_info: it.p_specialization_info, ..Default::default() },
            code: (it.code_type == vk::ShaderCodeTypeEXT::SPIRV).then(|| vk::slice(it.p_code.cast(), it.code_size as u32)),
        });
        add_call(&device, names!("vkCreateShadersEXT"), times, count, &stages.collect::<Vec<_>>());
        status
    }

    [c"vkDestroyPipeline"]
    fn destroy_pipeline(device; handle: vk::Device, pipeline: vk::Pipeline, allocator: Allocator) {
        device.tracer().programs.write().remove(&pipeline.raw());
        device.driver.table.destroy_pipeline(handle, pipeline, allocator);
    }

    [c"vkDestroyShaderEXT"]
    fn destroy_shader(device; handle: vk::Device, shader: vk::ShaderEXT, allocator: Allocator) {
        device.tracer().programs.write().remove(&shader.raw());
        device.driver.table.destroy_shader_ext(handle, shader, allocator);
    }

    [c"vkSetDebugUtilsObjectNameEXT"]
    fn set_name(device; handle: vk::Device, info: *const vk::DebugUtilsObjectNameInfoEXT) -> Status {
        name_object(&device, (*info).object_type, (*info).object_handle, (*info).p_object_name);
        device.driver.table.set_debug_utils_object_name_ext(handle, info)
    }

    [c"vkDebugMarkerSetObjectNameEXT"]
    fn set_marker_name(device; handle: vk::Device, info: *const vk::DebugMarkerObjectNameInfoEXT) -> Status {
        // The two enums agree on the object types of Vulkan 1.0.
        name_object(&device, vk::ObjectType((*info).object_type.0), (*info).object, (*info).p_object_name);
        device.driver.table.debug_marker_set_object_name_ext(handle, info)
    }
}
