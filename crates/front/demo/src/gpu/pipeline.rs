//! Graphics and compute pipelines.

use anyhow::Result;
use ash::vk::{self, ShaderStageFlags as Stage};

use super::{Binding, Gpu, Shader, Target, descriptor::Layout};

/// One vertex buffer. Attributes are packed in order, and locations run on across streams.
#[derive(Clone, Copy)]
pub struct Stream {
    pub stride: usize,
    pub rate: vk::VertexInputRate,
    /// Format and size in bytes.
    pub attributes: &'static [(vk::Format, u32)],
}

#[derive(Clone, Copy, PartialEq)]
pub enum Blend {
    Off,
    Alpha,
    Add,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Depth {
    Off,
    Test,
    /// Tests and writes depth, and culls back faces.
    Solid,
}

#[derive(Clone, Copy)]
pub struct PipelineSpec<'a> {
    pub vertex: Shader,
    pub fragment: Option<Shader>,
    pub streams: &'a [Stream],
    pub blend: Blend,
    pub depth: Depth,
}

/// A pipeline with its descriptors.
#[derive(Clone, Copy)]
pub struct Material {
    pub name: &'static str,
    pub(super) pipeline: vk::Pipeline,
    pub(super) layout: Layout,
    pub(super) set: Option<vk::DescriptorSet>,
}

impl Gpu {
    pub fn material(
        &self,
        name: &'static str,
        target: Target,
        spec: PipelineSpec,
        bindings: &[Binding],
    ) -> Result<Material> {
        let layout = self.layout(name, bindings)?;
        let mut stages = vec![self.stage_of(spec.vertex, Stage::VERTEX)?];
        if let Some(fragment) = spec.fragment {
            stages.push(self.stage_of(fragment, Stage::FRAGMENT)?);
        }
        let (streams, attributes) = vertex_input(spec.streams);
        let input = vk::PipelineVertexInputStateCreateInfo::default()
            .vertex_binding_descriptions(&streams)
            .vertex_attribute_descriptions(&attributes);
        let assembly = vk::PipelineInputAssemblyStateCreateInfo::default()
            .topology(vk::PrimitiveTopology::TRIANGLE_LIST);
        let viewport =
            vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
        let (solid, depth_only) = (spec.depth == Depth::Solid, target.output.is_depth());
        let raster = vk::PipelineRasterizationStateCreateInfo::default()
            .cull_mode(if solid { vk::CullModeFlags::BACK } else { vk::CullModeFlags::NONE })
            .depth_bias_enable(depth_only)
            .depth_bias_constant_factor(8.0)
            .depth_bias_slope_factor(2.0)
            .line_width(1.0);
        let multisample = vk::PipelineMultisampleStateCreateInfo::default()
            .rasterization_samples(vk::SampleCountFlags::TYPE_1);
        let depth = vk::PipelineDepthStencilStateCreateInfo::default()
            .depth_test_enable(spec.depth != Depth::Off)
            .depth_write_enable(solid)
            .depth_compare_op(vk::CompareOp::LESS_OR_EQUAL);
        let colours = if depth_only { Vec::new() } else { vec![blend_state(spec.blend)] };
        let blend = vk::PipelineColorBlendStateCreateInfo::default().attachments(&colours);
        let dynamic = vk::PipelineDynamicStateCreateInfo::default()
            .dynamic_states(&[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR]);
        let info = vk::GraphicsPipelineCreateInfo::default()
            .stages(&stages)
            .vertex_input_state(&input)
            .input_assembly_state(&assembly)
            .viewport_state(&viewport)
            .rasterization_state(&raster)
            .multisample_state(&multisample)
            .depth_stencil_state(&depth)
            .color_blend_state(&blend)
            .dynamic_state(&dynamic)
            .layout(layout.pipeline)
            .render_pass(target.pass);
        // SAFETY: the create-info is complete, and the shaders are written for these bindings.
        let pipeline = unsafe {
            let made = self.device.create_graphics_pipelines(Default::default(), &[info], None);
            self.own(made.map_err(|(_, error)| error)?[0], name, ash::Device::destroy_pipeline)
        };
        self.rebind(Material { name, pipeline, layout, set: None }, bindings)
    }

    pub fn compute(
        &self,
        name: &'static str,
        shader: Shader,
        bindings: &[Binding],
    ) -> Result<Material> {
        let layout = self.layout(name, bindings)?;
        let stage = self.stage_of(shader, Stage::COMPUTE)?;
        let info = vk::ComputePipelineCreateInfo::default().stage(stage).layout(layout.pipeline);
        // SAFETY: the create-info is complete, and the shader is written for these bindings.
        let pipeline = unsafe {
            let made = self.device.create_compute_pipelines(Default::default(), &[info], None);
            self.own(made.map_err(|(_, error)| error)?[0], name, ash::Device::destroy_pipeline)
        };
        self.rebind(Material { name, pipeline, layout, set: None }, bindings)
    }

    /// The same pipeline with other descriptors of the same kinds.
    pub fn rebind(&self, material: Material, bindings: &[Binding]) -> Result<Material> {
        Ok(Material {
            set: self.descriptor_set(material.name, material.layout, bindings)?,
            ..material
        })
    }
}

fn vertex_input(
    streams: &[Stream],
) -> (Vec<vk::VertexInputBindingDescription>, Vec<vk::VertexInputAttributeDescription>) {
    let (mut bindings, mut attributes) = (Vec::new(), Vec::new());
    for (binding, stream) in (0..).zip(streams) {
        let (stride, input_rate) = (stream.stride as u32, stream.rate);
        bindings.push(vk::VertexInputBindingDescription { binding, stride, input_rate });
        let mut offset = 0;
        for &(format, size) in stream.attributes {
            let location = attributes.len() as u32;
            attributes.push(vk::VertexInputAttributeDescription {
                location,
                binding,
                format,
                offset,
            });
            offset += size;
        }
    }
    (bindings, attributes)
}

fn blend_state(blend: Blend) -> vk::PipelineColorBlendAttachmentState {
    let state = vk::PipelineColorBlendAttachmentState::default()
        .color_write_mask(vk::ColorComponentFlags::RGBA);
    let kept = match blend {
        Blend::Off => return state,
        Blend::Alpha => vk::BlendFactor::ONE_MINUS_SRC_ALPHA,
        Blend::Add => vk::BlendFactor::ONE,
    };
    state
        .blend_enable(true)
        .src_color_blend_factor(vk::BlendFactor::SRC_ALPHA)
        .dst_color_blend_factor(kept)
        .src_alpha_blend_factor(vk::BlendFactor::ZERO)
        .dst_alpha_blend_factor(vk::BlendFactor::ONE)
}
