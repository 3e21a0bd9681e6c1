//! Compiles changed copies of the app's pipelines and shader objects.

use std::ffi::{CString, c_void};
use std::ptr;
use std::sync::Arc;

use drawscope_protocol::Change;

use super::count_pass::{self, CountPass};
use super::replay::bind_shaders;
use crate::describe::stage_flag;
use crate::driver::{Driver, Owned};
use crate::gpu::Recording;
use crate::stream::Targets;
use crate::track::{GraphicsParts, Pipeline, Recipe, ShaderObject, Shared, StageCode};
use crate::vk::{
    self, DynamicState as Dynamic, GraphicsPipelineLibraryFlagsEXT as Subset,
    PipelineCreateFlags2 as Flags, ShaderStageFlags as Stages, cmd,
};

/// They speak of libraries, caches or parents, which a copy compiled whole does not have.
const DROPPED_FLAGS: [Flags; 7] = [
    Flags::LIBRARY_KHR,
    Flags::LINK_TIME_OPTIMIZATION_EXT,
    Flags::RETAIN_LINK_TIME_OPTIMIZATION_INFO_EXT,
    Flags::DERIVATIVE,
    Flags::FAIL_ON_PIPELINE_COMPILE_REQUIRED,
    Flags::EARLY_RETURN_ON_FAILURE,
    Flags::CAPTURE_DATA_KHR,
];

pub struct Built {
    /// Of the pipeline that this is a copy of.
    pub pipeline_id: u64,
    pub counts_fragments: bool,
    /// The scissor to set around each draw, where the pipeline cannot hold it.
    pub dynamic_scissor: Option<vk::Rect2D>,
    pub program: Program,
}

pub enum Program {
    Pipeline(vk::PipelineBindPoint, Owned<vk::Pipeline>),
    Shaders(Vec<(Stages, Owned<vk::ShaderEXT>)>),
}

struct Builder<'a> {
    driver: &'a Arc<Driver>,
    pipeline: &'a Pipeline,
    change: &'a Change,
    scissor: Option<vk::Rect2D>,
    count_pass: Option<&'a CountPass>,
    flags: Flags,
    arena: vk::Arena,
    modules: Vec<Owned<vk::ShaderModule>>,
}

impl Built {
    pub fn new(
        driver: &Arc<Driver>,
        pipeline: &Shared<Pipeline>,
        change: &Change,
        targets: Option<&Targets>,
        count_pass: Option<&CountPass>,
        added_flags: Flags,
    ) -> Result<Self, String> {
        let pixel = |targets: &Targets| vk::Rect2D {
            offset: targets.area.offset,
            extent: vk::Extent2D { width: 1, height: 1 },
        };
        let scissor = targets.filter(|_| change.one_pixel_scissor).map(pixel);
        let flags = DROPPED_FLAGS.into_iter().fold(pipeline.flags, Flags::without) | added_flags;
        let mut builder = Builder {
            driver,
            pipeline,
            change,
            scissor,
            count_pass,
            flags,
            arena: vk::Arena::default(),
            modules: Vec::new(),
        };
        let (program, is_scissor_dynamic) = match &pipeline.recipe {
            Recipe::Graphics(parts) => (
                builder.graphics(parts)?,
                parts.is_dynamic(Dynamic::SCISSOR) || parts.is_dynamic(Dynamic::SCISSOR_WITH_COUNT),
            ),
            Recipe::Compute(kept) => (builder.compute(kept.whole()?)?, false),
            Recipe::Shaders(shaders) => (builder.shaders(shaders)?, true),
            Recipe::RayTracing => {
                return Err("ray tracing pipelines are not compiled again".to_owned());
            }
        };
        Ok(Self {
            pipeline_id: pipeline.id(),
            counts_fragments: count_pass.is_some(),
            dynamic_scissor: scissor.filter(|_| is_scissor_dynamic),
            program,
        })
    }

    pub fn bind(&self, recording: &Recording) {
        match &self.program {
            Program::Pipeline(point, pipeline) => recording
                .add(cmd::BindPipeline { pipeline_bind_point: *point, pipeline: pipeline.handle }),
            Program::Shaders(shaders) => {
                bind_shaders(
                    recording,
                    shaders.iter().map(|(stage, shader)| (*stage, shader.handle)),
                );
                if self.counts_fragments {
                    count_pass::set_blending(recording);
                }
            }
        }
    }
}

impl Builder<'_> {
    /// A stage's SPIR-V, its size in bytes, and its entry point, in the arena.
    fn code(
        &self,
        stage: Stages,
        own: Option<&StageCode>,
    ) -> Result<(*const c_void, usize, *const std::ffi::c_char), String> {
        let (entry_point, spirv) =
            match self.change.shaders.iter().find(|(changed, ..)| stage_flag(*changed) == stage) {
                Some((_, entry_point, spirv)) => (entry_point, spirv.as_slice()),
                None => (own.and_then(|own| {
                    Some((&own.entry_point, own.module.as_ref()?.spirv.as_slice()))
                }))
                .ok_or("the app gave the driver a binary or an identifier instead of SPIR-V")?,
            };
        let entry_point = CString::new(entry_point.as_str())
            .map_err(|_| "the entry point's name holds a zero byte")?;
        // SAFETY: both are live and of the stated size.
        unsafe {
            Ok((
                self.arena.bytes(spirv.as_ptr().cast(), spirv.len()),
                spirv.len(),
                self.arena.string(entry_point.as_ptr()),
            ))
        }
    }

    /// Stages that the change has and the pipeline lacks.
    fn added_stages(&self) -> Vec<Stages> {
        let changed = self.change.shaders.iter().map(|(stage, ..)| stage_flag(*stage));
        changed.filter(|stage| self.pipeline.stages.iter().all(|own| own.stage != *stage)).collect()
    }

    fn stage(
        &mut self,
        info: vk::PipelineShaderStageCreateInfo,
        own: Option<&StageCode>,
    ) -> Result<vk::PipelineShaderStageCreateInfo, String> {
        let (code, code_size, p_name) = self.code(info.stage, own)?;
        let module =
            vk::ShaderModuleCreateInfo { code_size, p_code: code.cast(), ..Default::default() };
        let (table, device) = (&self.driver.table, self.driver.handle);
        // SAFETY: the code is the app's, or the host's rewriting of it.
        let module = self.driver.create(|out| unsafe {
            table.create_shader_module(device, &module, ptr::null(), out)
        })?;
        let info = vk::PipelineShaderStageCreateInfo { module: module.handle, p_name, ..info };
        self.modules.push(module);
        Ok(info)
    }

    fn layout(&self) -> Result<vk::PipelineLayout, String> {
        Ok(self.pipeline.layout.as_ref().ok_or("the pipeline has no layout")?.retained.handle)
    }

    /// Flags beyond 32 bits need a link of their own.
    fn with_flags(&self, p_next: *const c_void) -> (vk::PipelineCreateFlags, *const c_void) {
        match u32::try_from(self.flags.0) {
            Ok(narrow) => (vk::PipelineCreateFlags(narrow), p_next),
            Err(_) => {
                let wide = self.arena.keep(vk::PipelineCreateFlags2CreateInfo {
                    p_next,
                    flags: self.flags,
                    ..Default::default()
                });
                (Default::default(), ptr::from_ref(wide).cast())
            }
        }
    }

    fn compute(&mut self, kept: &vk::ComputePipelineCreateInfo) -> Result<Program, String> {
        let stage = self.stage(kept.stage, self.pipeline.stages.first())?;
        let (flags, p_next) = self.with_flags(kept.p_next);
        let info = vk::ComputePipelineCreateInfo {
            p_next,
            flags,
            stage,
            layout: self.layout()?,
            ..Default::default()
        };
        let (table, device) = (&self.driver.table, self.driver.handle);
        // SAFETY: the info is the app's own, with a retained layout and a new module.
        let pipeline = self.driver.create(|out| unsafe {
            table.create_compute_pipelines(device, Default::default(), 1, &info, ptr::null(), out)
        })?;
        Ok(Program::Pipeline(vk::PipelineBindPoint::COMPUTE, pipeline))
    }

    fn graphics(&mut self, parts: &GraphicsParts) -> Result<Program, String> {
        let geometry = parts
            .with(Subset::PRE_RASTERIZATION_SHADERS)
            .ok_or("the layer does not know one of its libraries")?;
        let mut stages = Vec::new();
        for part in &parts.0 {
            let kept = part.kept.whole()?;
            // SAFETY: the stages are in the part's arena.
            let infos = unsafe { vk::slice(kept.p_stages, kept.stage_count) };
            for (info, own) in infos.iter().zip(&part.stages) {
                stages.push(self.stage(*info, Some(own))?);
            }
        }
        // A pipeline that discards all primitives may have no fragment stage.
        for stage in self
            .added_stages()
            .into_iter()
            .filter(|_| parts.with(Subset::FRAGMENT_SHADER).is_some())
        {
            stages.push(
                self.stage(
                    vk::PipelineShaderStageCreateInfo { stage, ..Default::default() },
                    None,
                )?,
            );
        }
        let mut dynamic = Vec::new();
        for state in parts.0.iter().flat_map(|part| &part.dynamic) {
            dynamic.extend((!dynamic.contains(state)).then_some(*state));
        }
        let mut rendering =
            parts.with(Subset::FRAGMENT_OUTPUT_INTERFACE).unwrap_or(geometry).rendering.clone();
        let subpass = geometry
            .render_pass
            .as_ref()
            .and_then(|pass| pass.subpasses.get(geometry.kept.info.subpass as usize));
        macro_rules! state {
            ($member:ident) => {
                parts.state(|info| info.$member).map_or(ptr::null(), ptr::from_ref)
            };
        }
        let mut info = vk::GraphicsPipelineCreateInfo {
            stage_count: stages.len() as u32,
            p_stages: stages.as_ptr(),
            p_vertex_input_state: state!(p_vertex_input_state),
            p_input_assembly_state: state!(p_input_assembly_state),
            p_tessellation_state: state!(p_tessellation_state),
            p_viewport_state: self.viewport_state(parts),
            p_rasterization_state: state!(p_rasterization_state),
            p_multisample_state: state!(p_multisample_state),
            p_depth_stencil_state: self
                .arena
                .keep(parts.state(|info| info.p_depth_stencil_state).copied().unwrap_or_default()),
            p_color_blend_state: self
                .blend_state(parts, subpass.map_or(rendering.colors.len(), |it| it.colors.len())),
            layout: self.layout()?,
            render_pass: geometry
                .render_pass
                .as_ref()
                .map_or(vk::RenderPass::NULL, |pass| pass.retained.handle),
            subpass: geometry.kept.info.subpass,
            ..Default::default()
        };
        if let Some(count_pass) = self.count_pass {
            count_pass.adapt(&self.arena, &mut info, &mut dynamic, &mut rendering)?;
        }
        info.p_dynamic_state = self.arena.keep(vk::PipelineDynamicStateCreateInfo {
            dynamic_state_count: dynamic.len() as u32,
            p_dynamic_states: dynamic.as_ptr(),
            ..Default::default()
        });
        let formats = vk::PipelineRenderingCreateInfo {
            p_next: self.merged_chain(parts),
            view_mask: geometry.rendering.view_mask,
            color_attachment_count: rendering.colors.len() as u32,
            p_color_attachment_formats: rendering.colors.as_ptr(),
            depth_attachment_format: rendering.depth,
            stencil_attachment_format: rendering.stencil,
            ..Default::default()
        };
        (info.flags, info.p_next) = self.with_flags(if geometry.render_pass.is_some() {
            formats.p_next
        } else {
            (&raw const formats).cast()
        });
        let (table, device) = (&self.driver.table, self.driver.handle);
        // SAFETY: the info is put together from the app's own, whose objects are retained.
        let pipeline = self.driver.create(|out| unsafe {
            table.create_graphics_pipelines(device, Default::default(), 1, &info, ptr::null(), out)
        })?;
        Ok(Program::Pipeline(vk::PipelineBindPoint::GRAPHICS, pipeline))
    }

    fn viewport_state(&self, parts: &GraphicsParts) -> *const vk::PipelineViewportStateCreateInfo {
        let Some(mut state) = parts.state(|info| info.p_viewport_state).copied() else {
            return ptr::null();
        };
        if let Some(pixel) = self.scissor.filter(|_| !state.p_scissors.is_null()) {
            state.p_scissors =
                self.arena.keep_all(&vec![pixel; state.scissor_count as usize]).as_ptr();
        }
        self.arena.keep(state)
    }

    /// Complete even where Vulkan ignores it, since older layers below us do not.
    fn blend_state(
        &self,
        parts: &GraphicsParts,
        color_count: usize,
    ) -> *const vk::PipelineColorBlendStateCreateInfo {
        let mut state = parts.state(|info| info.p_color_blend_state).copied().unwrap_or_default();
        if state.p_attachments.is_null() {
            state.attachment_count = color_count as u32;
            state.p_attachments =
                self.arena.keep_all(&vec![Default::default(); color_count]).as_ptr();
        }
        self.arena.keep(state)
    }

    /// One link of each type that any part has.
    fn merged_chain(&self, parts: &GraphicsParts) -> *const c_void {
        let mut taken = if self.count_pass.is_some() {
            count_pass::UNWANTED_LINKS.to_vec()
        } else {
            Vec::new()
        };
        let mut chain = ptr::null();
        // SAFETY: the chains are in the parts' arenas.
        unsafe {
            for (tag, link) in parts.0.iter().flat_map(|part| vk::links(part.kept.info.p_next)) {
                if let Some(copy) = self.arena.link(link).filter(|_| !taken.contains(&tag)) {
                    taken.push(tag);
                    copy.p_next = chain;
                    chain = ptr::from_mut(copy).cast_const().cast();
                }
            }
        }
        chain
    }

    /// Linked shaders can only be bound together, so every stage is made again, unlinked.
    fn shaders(&mut self, shaders: &[Shared<ShaderObject>]) -> Result<Program, String> {
        let mut infos = Vec::new();
        for shader in shaders {
            infos.push((*shader.kept.whole()?, Some(&shader.code)));
        }
        let like = infos.first().ok_or("no shader is bound")?.0;
        for stage in self.added_stages() {
            let (flags, next_stage) = Default::default();
            infos.push((
                vk::ShaderCreateInfoEXT {
                    stage,
                    flags,
                    next_stage,
                    p_next: ptr::null(),
                    p_specialization_info: ptr::null(),
                    ..like
                },
                None,
            ));
        }
        let last_geometry =
            [Stages::MESH_EXT, Stages::GEOMETRY, Stages::TESSELLATION_EVALUATION, Stages::VERTEX]
                .into_iter()
                .find(|stage| infos.iter().any(|(info, _)| info.stage == *stage));
        let create = |(mut info, own): (vk::ShaderCreateInfoEXT, _)| {
            (info.p_code, info.code_size, info.p_name) = self.code(info.stage, own)?;
            info.code_type = vk::ShaderCodeTypeEXT::SPIRV;
            info.flags = info.flags.without(vk::ShaderCreateFlagsEXT::LINK_STAGE);
            if Some(info.stage) == last_geometry {
                info.next_stage = info.next_stage | Stages::FRAGMENT;
            }
            let (table, device) = (&self.driver.table, self.driver.handle);
            // SAFETY: the info is the app's own, whose set layouts are retained.
            Ok((
                info.stage,
                self.driver.create(|out| unsafe {
                    table.create_shaders_ext(device, 1, &info, ptr::null(), out)
                })?,
            ))
        };
        infos.into_iter().map(create).collect::<Result<_, String>>().map(Program::Shaders)
    }
}
