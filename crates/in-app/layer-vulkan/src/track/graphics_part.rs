//! Copies a graphics pipeline's create info, following only the pointers that Vulkan reads.
//!
//! Which those are depends on the library subsets, the dynamic states, the stages and the subpass.
//! The rest may be garbage, and are null in the copy.

use std::ptr;
use std::sync::Arc;

use super::{Kept, Objects, RenderPass, Shared, StageCode};
use crate::vk::{self, DynamicState as Dynamic, GraphicsPipelineLibraryFlagsEXT as Subset};

/// One `vkCreateGraphicsPipelines` worth of state: a whole pipeline, a library, or the link step.
pub struct GraphicsPart {
    pub subsets: Subset,
    pub kept: Kept<vk::GraphicsPipelineCreateInfo>,
    /// One for each of the kept `p_stages`.
    pub stages: Vec<StageCode>,
    pub dynamic: Vec<Dynamic>,
    pub render_pass: Option<Shared<RenderPass>>,
    pub rendering: Rendering,
}

/// What dynamic rendering states instead of a render pass.
#[derive(Clone, Default)]
pub struct Rendering {
    pub view_mask: u32,
    pub colors: Vec<vk::Format>,
    pub depth: vk::Format,
    pub stencil: vk::Format,
}

#[derive(Default)]
pub struct GraphicsParts(pub Vec<Arc<GraphicsPart>>);

impl GraphicsParts {
    pub fn with(&self, subset: Subset) -> Option<&GraphicsPart> {
        self.0.iter().map(Arc::as_ref).find(|part| part.subsets.contains(subset))
    }

    /// One of the state structs, from whichever part has it.
    pub fn state<T>(
        &self,
        member: impl Fn(&vk::GraphicsPipelineCreateInfo) -> *const T,
    ) -> Option<&T> {
        // SAFETY: each pointer of a kept info is null or leads into its arena.
        self.0.iter().find_map(|part| unsafe { member(&part.kept.info).as_ref() })
    }

    pub fn is_dynamic(&self, state: Dynamic) -> bool {
        self.0.iter().any(|part| part.dynamic.contains(&state))
    }
}

impl GraphicsPart {
    /// # Safety
    /// `info` must be valid.
    pub unsafe fn new(
        objects: &Objects,
        info: &vk::GraphicsPipelineCreateInfo,
        is_whole: bool,
    ) -> Self {
        let fragment_subsets = Subset::FRAGMENT_SHADER | Subset::FRAGMENT_OUTPUT_INTERFACE;
        let all =
            Subset::VERTEX_INPUT_INTERFACE | Subset::PRE_RASTERIZATION_SHADERS | fragment_subsets;
        // SAFETY: each pointer is read only under the conditions in which Vulkan reads it.
        unsafe {
            let named = vk::find::<vk::GraphicsPipelineLibraryCreateInfoEXT>(info.p_next)
                .map(|it| it.flags);
            let mut subsets = if is_whole { all } else { named.unwrap_or_default() };
            let dynamic = (info.p_dynamic_state.as_ref().filter(|_| subsets.intersects(all)))
                .map_or(&[][..], |it| vk::slice(it.p_dynamic_states, it.dynamic_state_count));
            let discards = subsets.contains(Subset::PRE_RASTERIZATION_SHADERS)
                && !dynamic.contains(&Dynamic::RASTERIZER_DISCARD_ENABLE)
                && info
                    .p_rasterization_state
                    .as_ref()
                    .is_some_and(|it| it.rasterizer_discard_enable != 0);
            if discards {
                subsets = subsets.without(fragment_subsets);
            }
            let has_stages =
                subsets.intersects(Subset::PRE_RASTERIZATION_SHADERS | Subset::FRAGMENT_SHADER);
            let stages = vk::slice(info.p_stages, if has_stages { info.stage_count } else { 0 });
            if stages.iter().any(|stage| stage.stage == vk::ShaderStageFlags::MESH_EXT) {
                subsets = subsets.without(Subset::VERTEX_INPUT_INTERFACE);
            }
            let has_target =
                subsets.intersects(Subset::PRE_RASTERIZATION_SHADERS | fragment_subsets);
            let render_pass = objects.render_passes.get(info.render_pass).filter(|_| has_target);
            let rendering = (vk::find(info.p_next).filter(|_| render_pass.is_none()))
                .map_or_else(Rendering::default, |it| Rendering::new(it, subsets));
            let mut part = Self {
                subsets,
                kept: Kept::new(|_| Default::default()),
                stages: stages.iter().map(|stage| StageCode::of_stage(objects, stage)).collect(),
                dynamic: dynamic.to_vec(),
                render_pass,
                rendering,
            };
            part.kept = Kept::new(|arena| part.copy(arena, info, discards));
            part
        }
    }

    unsafe fn copy(
        &self,
        arena: &vk::Arena,
        info: &vk::GraphicsPipelineCreateInfo,
        discards: bool,
    ) -> vk::GraphicsPipelineCreateInfo {
        let has = |subset| self.subsets.contains(subset);
        let is_static = |state| !self.dynamic.contains(&state);
        let (has_input, has_geometry) =
            (has(Subset::VERTEX_INPUT_INTERFACE), has(Subset::PRE_RASTERIZATION_SHADERS));
        let (has_fragment, has_output) =
            (has(Subset::FRAGMENT_SHADER), has(Subset::FRAGMENT_OUTPUT_INTERFACE));
        let is_tessellated =
            self.stages.iter().any(|it| it.stage == vk::ShaderStageFlags::TESSELLATION_CONTROL);
        let (uses_color, uses_depth) = self.attachment_use(info.subpass);
        let has_blends = [Dynamic::COLOR_BLEND_ENABLE_EXT, Dynamic::COLOR_WRITE_MASK_EXT]
            .into_iter()
            .any(is_static)
            || [Dynamic::COLOR_BLEND_EQUATION_EXT, Dynamic::COLOR_BLEND_ADVANCED_EXT]
                .into_iter()
                .all(is_static);
        // SAFETY: each pointer is read only under the conditions in which Vulkan reads it.
        unsafe {
            let viewport =
                when(has_geometry && !discards, info.p_viewport_state).as_ref().map(|it| {
                    let has_viewports =
                        is_static(Dynamic::VIEWPORT) && is_static(Dynamic::VIEWPORT_WITH_COUNT);
                    let has_scissors =
                        is_static(Dynamic::SCISSOR) && is_static(Dynamic::SCISSOR_WITH_COUNT);
                    &*arena.keep(vk::PipelineViewportStateCreateInfo {
                        p_next: arena.chain(it.p_next),
                        p_viewports: arena
                            .slice(when(has_viewports, it.p_viewports), it.viewport_count as usize),
                        p_scissors: arena
                            .slice(when(has_scissors, it.p_scissors), it.scissor_count as usize),
                        ..*it
                    })
                });
            let multisample =
                when(has_fragment || has_output, info.p_multisample_state).as_ref().map(|it| {
                    let p_sample_mask = when(is_static(Dynamic::SAMPLE_MASK_EXT), it.p_sample_mask);
                    arena.one(&vk::PipelineMultisampleStateCreateInfo { p_sample_mask, ..*it })
                });
            let blend =
                when(has_output && uses_color, info.p_color_blend_state).as_ref().map(|it| {
                    arena.one(&vk::PipelineColorBlendStateCreateInfo {
                        p_attachments: when(has_blends, it.p_attachments),
                        ..*it
                    })
                });
            vk::GraphicsPipelineCreateInfo {
                p_next: arena.chain(info.p_next),
                stage_count: self.stages.len() as u32,
                p_stages: arena.slice(info.p_stages, self.stages.len()),
                p_vertex_input_state: arena.one(when(
                    has_input && is_static(Dynamic::VERTEX_INPUT_EXT),
                    info.p_vertex_input_state,
                )),
                p_input_assembly_state: arena.one(when(has_input, info.p_input_assembly_state)),
                p_tessellation_state: arena.one(when(is_tessellated, info.p_tessellation_state)),
                p_viewport_state: viewport.map_or(ptr::null(), ptr::from_ref),
                p_rasterization_state: arena.one(when(has_geometry, info.p_rasterization_state)),
                p_multisample_state: multisample.unwrap_or(ptr::null()),
                p_depth_stencil_state: arena
                    .one(when(has_fragment && uses_depth, info.p_depth_stencil_state)),
                p_color_blend_state: blend.unwrap_or(ptr::null()),
                subpass: info.subpass,
                ..Default::default()
            }
        }
    }

    /// Whether Vulkan reads the blend state, and the depth and stencil state.
    fn attachment_use(&self, subpass: u32) -> (bool, bool) {
        let is_used = |format: &vk::Format| *format != vk::Format::UNDEFINED;
        match self.render_pass.as_ref().and_then(|pass| pass.subpasses.get(subpass as usize)) {
            Some(subpass) => (subpass.colors.iter().any(Option::is_some), subpass.depth.is_some()),
            // A library without the output subset cannot know the formats, so it gives depth state.
            None if !self.subsets.contains(Subset::FRAGMENT_OUTPUT_INTERFACE) => (false, true),
            None => (
                self.rendering.colors.iter().any(is_used),
                is_used(&self.rendering.depth) || is_used(&self.rendering.stencil),
            ),
        }
    }
}

impl Rendering {
    unsafe fn new(info: &vk::PipelineRenderingCreateInfo, subsets: Subset) -> Self {
        if !subsets.contains(Subset::FRAGMENT_OUTPUT_INTERFACE) {
            return Self { view_mask: info.view_mask, ..Self::default() };
        }
        Self {
            view_mask: info.view_mask,
            // SAFETY: with the output subset the formats are valid.
            colors: unsafe {
                vk::slice(info.p_color_attachment_formats, info.color_attachment_count)
            }
            .to_vec(),
            depth: info.depth_attachment_format,
            stencil: info.stencil_attachment_format,
        }
    }
}

fn when<T>(is_read: bool, pointer: *const T) -> *const T {
    if is_read { pointer } else { ptr::null() }
}
