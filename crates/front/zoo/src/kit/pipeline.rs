//! Graphics and compute pipelines. Shader modules are destroyed at once, as most engines do.

use super::*;

/// The default draws tiles with additive blending, for dynamic rendering.
#[derive(Clone, Copy)]
pub struct Graphics<'a> {
    pub pass: vk::RenderPass,
    pub subpass: u32,
    pub layout: Layout,
    /// `VERTEX` or `MESH_EXT`.
    pub first_stage: Shaders,
    /// A stage with no source is left out.
    pub vertex: &'a str,
    pub fragment: &'a str,
    pub specialization: vk::SpecializationInfo<'a>,
    pub streams: &'a [vk::VertexInputBindingDescription],
    pub attributes: &'a [vk::VertexInputAttributeDescription],
    pub assembly: vk::PipelineInputAssemblyStateCreateInfo<'a>,
    pub samples: vk::SampleCountFlags,
    pub depth: vk::PipelineDepthStencilStateCreateInfo<'a>,
    pub blend: &'a [vk::PipelineColorBlendAttachmentState],
    pub dynamic: &'a [vk::DynamicState],
}

pub const ADDITIVE: vk::PipelineColorBlendAttachmentState = vk::PipelineColorBlendAttachmentState {
    blend_enable: vk::TRUE,
    src_color_blend_factor: vk::BlendFactor::ONE,
    dst_color_blend_factor: vk::BlendFactor::ONE,
    color_blend_op: vk::BlendOp::ADD,
    src_alpha_blend_factor: vk::BlendFactor::ONE,
    dst_alpha_blend_factor: vk::BlendFactor::ONE,
    alpha_blend_op: vk::BlendOp::ADD,
    color_write_mask: vk::ColorComponentFlags::RGBA,
};

impl Default for Graphics<'_> {
    fn default() -> Self {
        Self {
            pass: vk::RenderPass::null(),
            subpass: 0,
            layout: Layout::default(),
            first_stage: Shaders::VERTEX,
            vertex: TILE_VERTEX,
            fragment: TILE_FRAGMENT,
            specialization: Default::default(),
            streams: &[],
            attributes: &[],
            assembly: vk::PipelineInputAssemblyStateCreateInfo::default()
                .topology(vk::PrimitiveTopology::TRIANGLE_LIST),
            samples: vk::SampleCountFlags::TYPE_1,
            depth: Default::default(),
            blend: &[ADDITIVE],
            dynamic: &[],
        }
    }
}

impl Pass {
    pub fn tiles(&self) -> Graphics<'static> {
        Graphics { pass: self.handle, ..Default::default() }
    }
}

/// Tests with `LESS`, and writes.
pub fn depth_test() -> vk::PipelineDepthStencilStateCreateInfo<'static> {
    let state = vk::PipelineDepthStencilStateCreateInfo::default().depth_test_enable(true);
    state.depth_write_enable(true).depth_compare_op(vk::CompareOp::LESS)
}

#[derive(Clone, Copy)]
pub struct Pipeline {
    pub handle: vk::Pipeline,
    pub point: vk::PipelineBindPoint,
    pub layout: Layout,
}

impl Gpu {
    pub unsafe fn pipeline(&self, graphics: Graphics<'_>) -> Result<Pipeline> {
        self.pipeline_with(graphics, |_| {})
    }

    /// `adjust` has the last word on the create info.
    pub unsafe fn pipeline_with(
        &self,
        graphics: Graphics<'_>,
        adjust: impl FnOnce(&mut vk::GraphicsPipelineCreateInfo<'_>),
    ) -> Result<Pipeline> {
        let mut layout = graphics.layout;
        if layout.handle == vk::PipelineLayout::null() {
            layout.handle = self.own(self.unowned_layout(&[])?, Device::destroy_pipeline_layout);
        }
        let mut stages = Vec::new();
        if !graphics.vertex.is_empty() {
            stages.push(self.stage(graphics.first_stage, graphics.vertex)?);
        }
        if !graphics.fragment.is_empty() {
            let mut stage = self.stage(Shaders::FRAGMENT, graphics.fragment)?;
            if graphics.specialization.map_entry_count > 0 {
                stage = stage.specialization_info(&graphics.specialization);
            }
            stages.push(stage);
        }
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(graphics.streams)
            .vertex_attribute_descriptions(graphics.attributes);
        let view =
            vk::PipelineViewportStateCreateInfo::default().viewports(&[VIEWPORT]).scissors(&[AREA]);
        let raster = vk::PipelineRasterizationStateCreateInfo::default().line_width(1.0);
        let samples = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(graphics.samples);
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(graphics.blend);
        let dynamic =
            vk::PipelineDynamicStateCreateInfo::default().dynamic_states(graphics.dynamic);
        let formats = [ImageSpec::color().format];
        let mut rendering =
            vk::PipelineRenderingCreateInfo::default().color_attachment_formats(&formats);
        let mut info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .viewport_state(&view)
            .rasterization_state(&raster)
            .multisample_state(&samples)
            .depth_stencil_state(&graphics.depth)
            .color_blend_state(&blend)
            .layout(layout.handle)
            .render_pass(graphics.pass)
            .subpass(graphics.subpass);
        if graphics.first_stage == Shaders::VERTEX {
            info = info.vertex_input_state(&input).input_assembly_state(&graphics.assembly);
        }
        if !graphics.dynamic.is_empty() {
            info = info.dynamic_state(&dynamic);
        }
        if graphics.pass == vk::RenderPass::null() {
            info = info.push_next(&mut rendering);
        }
        adjust(&mut info);
        let made = self.create_graphics_pipelines(vk::PipelineCache::null(), &[info], None);
        self.adopt(made, &stages, vk::PipelineBindPoint::GRAPHICS, layout)
    }

    pub unsafe fn compute(&self, layout: Layout, source: &str) -> Result<Pipeline> {
        let stage = self.stage(Shaders::COMPUTE, source)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.handle);
        let made = self.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        self.adopt(made, &[stage], vk::PipelineBindPoint::COMPUTE, layout)
    }

    /// Takes charge of a pipeline that was just made, and destroys its modules.
    pub unsafe fn adopt(
        &self,
        made: Result<Vec<vk::Pipeline>, (Vec<vk::Pipeline>, vk::Result)>,
        stages: &[vk::PipelineShaderStageCreateInfo<'_>],
        point: vk::PipelineBindPoint,
        layout: Layout,
    ) -> Result<Pipeline> {
        stages.iter().for_each(|stage| self.destroy_shader_module(stage.module, None));
        let handle = self.own(made.map_err(|(_, error)| error)?[0], Device::destroy_pipeline);
        Ok(Pipeline { handle, point, layout })
    }

    pub unsafe fn bind(&self, cmd: vk::CommandBuffer, pipeline: Pipeline) {
        let Pipeline { handle, point, layout } = pipeline;
        self.cmd_bind_pipeline(cmd, point, handle);
        if layout.set != vk::DescriptorSet::null() {
            self.cmd_bind_descriptor_sets(cmd, point, layout.handle, 0, &[layout.set], &[]);
        }
    }

    pub unsafe fn push(
        &self,
        cmd: vk::CommandBuffer,
        pipeline: Pipeline,
        offset: u32,
        bytes: &[u8],
    ) {
        self.cmd_push_constants(cmd, pipeline.layout.handle, Shaders::ALL, offset, bytes);
    }
}
