//! Pipelines and shader objects: their code, and enough of their creation to compile them again.

use std::ffi::{c_char, c_void};
use std::ptr;
use std::sync::Arc;

use super::{
    GraphicsPart, GraphicsParts, Kept, Object, Objects, PipelineLayout, SetLayout, Shared,
};
use crate::vk::{self, Own};

pub struct Module {
    pub spirv: Vec<u8>,
}

impl Module {
    /// # Safety
    /// `code` must point to `size` bytes.
    pub unsafe fn new(code: *const c_void, size: usize) -> Self {
        // SAFETY: passed on to the caller.
        Self { spirv: unsafe { vk::slice(code.cast(), size as u32) }.to_vec() }
    }
}

#[derive(Clone)]
pub struct StageCode {
    pub stage: vk::ShaderStageFlags,
    /// Absent when the app gave a binary or an identifier.
    pub module: Option<Shared<Module>>,
    pub entry_point: String,
    pub specialization: Vec<(u32, u64)>,
}

impl StageCode {
    /// # Safety
    /// `info` must be valid.
    pub unsafe fn of_stage(objects: &Objects, info: &vk::PipelineShaderStageCreateInfo) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            let module = objects.modules.get(info.module).or_else(|| {
                let inline = vk::find::<vk::ShaderModuleCreateInfo>(info.p_next)?;
                let module = Object::new(Module::new(inline.p_code.cast(), inline.code_size));
                let name = vk::find::<vk::DebugUtilsObjectNameInfoEXT>(info.p_next);
                module.identity.set_name(name.and_then(|name| vk::string(name.p_object_name)));
                Some(module)
            });
            Self::new(info.stage, module, info.p_name, info.p_specialization_info)
        }
    }

    unsafe fn new(
        stage: vk::ShaderStageFlags,
        module: Option<Shared<Module>>,
        entry_point: *const c_char,
        specialization: *const vk::SpecializationInfo,
    ) -> Self {
        // SAFETY: both callers pass members of a valid create info.
        unsafe {
            let info = specialization.as_ref().copied().unwrap_or_default();
            let data = vk::slice(info.p_data.cast::<u8>(), info.data_size as u32);
            let constant = |entry: &vk::SpecializationMapEntry| {
                let bytes = data.get(entry.offset as usize..)?.get(..entry.size)?;
                Some((
                    entry.constant_id,
                    bytes.iter().rev().fold(0, |bits, byte| bits << 8 | u64::from(*byte)),
                ))
            };
            let specialization = vk::slice(info.p_map_entries, info.map_entry_count)
                .iter()
                .filter_map(constant)
                .collect();
            Self {
                stage,
                module,
                entry_point: vk::string(entry_point).unwrap_or_default(),
                specialization,
            }
        }
    }
}

pub struct Pipeline {
    /// Null for shader objects.
    pub handle: vk::Pipeline,
    /// With those of its libraries.
    pub stages: Vec<StageCode>,
    pub layout: Option<Shared<PipelineLayout>>,
    pub flags: vk::PipelineCreateFlags2,
    pub recipe: Recipe,
}

pub enum Recipe {
    Graphics(GraphicsParts),
    Compute(Kept<vk::ComputePipelineCreateInfo>),
    /// Never compiled again.
    RayTracing,
    /// The shader objects that were bound together at a draw.
    Shaders(Vec<Shared<ShaderObject>>),
}

/// # Safety
/// `chain` must be valid.
pub unsafe fn creation_flags(
    flags: vk::PipelineCreateFlags,
    chain: *const c_void,
) -> vk::PipelineCreateFlags2 {
    // SAFETY: passed on to the caller.
    let wide = unsafe { vk::find::<vk::PipelineCreateFlags2CreateInfo>(chain) };
    wide.map_or(vk::PipelineCreateFlags2(flags.0.into()), |wide| wide.flags)
}

unsafe fn libraries(
    objects: &Objects,
    info: Option<&vk::PipelineLibraryCreateInfoKHR>,
) -> Vec<Shared<Pipeline>> {
    // SAFETY: the callers pass part of a valid create info.
    let handles =
        info.map_or(&[][..], |info| unsafe { vk::slice(info.p_libraries, info.library_count) });
    handles.iter().filter_map(|library| objects.pipelines.get(*library)).collect()
}

impl Pipeline {
    /// # Safety
    /// `info` must be valid.
    pub unsafe fn graphics(
        objects: &Objects,
        handle: vk::Pipeline,
        info: &vk::GraphicsPipelineCreateInfo,
    ) -> Self {
        // SAFETY: passed on to the caller.
        let (flags, libraries) = unsafe {
            (creation_flags(info.flags, info.p_next), libraries(objects, vk::find(info.p_next)))
        };
        let mut parts = GraphicsParts::default();
        for library in &libraries {
            if let Recipe::Graphics(inherited) = &library.recipe {
                parts.0.extend(inherited.0.iter().cloned());
            }
        }
        let is_whole =
            libraries.is_empty() && !flags.contains(vk::PipelineCreateFlags2::LIBRARY_KHR);
        // SAFETY: passed on to the caller.
        parts.0.push(Arc::new(unsafe { GraphicsPart::new(objects, info, is_whole) }));
        Self {
            handle,
            stages: parts.0.iter().flat_map(|part| part.stages.clone()).collect(),
            layout: (objects.pipeline_layouts.get(info.layout))
                .or_else(|| libraries.iter().find_map(|library| library.layout.clone())),
            flags: libraries.iter().fold(flags, |flags, library| flags | library.flags),
            recipe: Recipe::Graphics(parts),
        }
    }

    /// # Safety
    /// `info` must be valid.
    pub unsafe fn compute(
        objects: &Objects,
        handle: vk::Pipeline,
        info: &vk::ComputePipelineCreateInfo,
    ) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            Self {
                handle,
                stages: vec![StageCode::of_stage(objects, &info.stage)],
                layout: objects.pipeline_layouts.get(info.layout),
                flags: creation_flags(info.flags, info.p_next),
                recipe: Recipe::Compute(Kept::new(|arena| *arena.one(info))),
            }
        }
    }

    /// # Safety
    /// `info` must be valid.
    pub unsafe fn ray_tracing(
        objects: &Objects,
        handle: vk::Pipeline,
        info: &vk::RayTracingPipelineCreateInfoKHR,
    ) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            let own = vk::slice(info.p_stages, info.stage_count)
                .iter()
                .map(|stage| StageCode::of_stage(objects, stage));
            let linked = libraries(objects, info.p_library_info.as_ref());
            Self {
                handle,
                stages: own
                    .chain(linked.iter().flat_map(|library| library.stages.clone()))
                    .collect(),
                layout: objects.pipeline_layouts.get(info.layout),
                flags: creation_flags(info.flags, info.p_next),
                recipe: Recipe::RayTracing,
            }
        }
    }

    pub fn of_shaders(shaders: Vec<Shared<ShaderObject>>) -> Self {
        Self {
            handle: vk::Pipeline::NULL,
            stages: shaders.iter().map(|shader| shader.code.clone()).collect(),
            layout: None,
            flags: vk::PipelineCreateFlags2::default(),
            recipe: Recipe::Shaders(shaders),
        }
    }
}

pub struct ShaderObject {
    pub handle: vk::ShaderEXT,
    pub code: StageCode,
    /// Without its code.
    pub kept: Kept<vk::ShaderCreateInfoEXT>,
    _set_layouts: Vec<Shared<SetLayout>>,
}

impl ShaderObject {
    /// # Safety
    /// `info` must be valid.
    pub unsafe fn new(
        objects: &Objects,
        handle: vk::ShaderEXT,
        info: &vk::ShaderCreateInfoEXT,
    ) -> Self {
        // SAFETY: passed on to the caller.
        unsafe {
            let is_spirv = info.code_type == vk::ShaderCodeTypeEXT::SPIRV;
            let module = is_spirv.then(|| Object::new(Module::new(info.p_code, info.code_size)));
            let layouts = vk::slice(info.p_set_layouts, info.set_layout_count);
            Self {
                handle,
                code: StageCode::new(info.stage, module, info.p_name, info.p_specialization_info),
                kept: Kept::new(|arena| {
                    let mut info = vk::ShaderCreateInfoEXT { p_code: ptr::null(), ..*info };
                    info.own(arena);
                    info
                }),
                _set_layouts: layouts
                    .iter()
                    .filter_map(|layout| objects.set_layouts.get(*layout))
                    .collect(),
            }
        }
    }
}
