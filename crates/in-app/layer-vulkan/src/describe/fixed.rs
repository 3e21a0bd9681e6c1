//! Fixed-function state: what the pipeline states, overlaid by what commands set.

use std::collections::BTreeMap;

use drawscope_capture::{Attribute, Blend, BlendEquation, ColorTarget, Mesh, RenderState, Stream};

use crate::track::GraphicsParts;
use crate::vk::{self, Command, DynamicState as Dynamic};

#[derive(Default)]
pub struct Fixed {
    topology: vk::PrimitiveTopology,
    primitive_restart: u32,
    attributes: Vec<vk::VertexInputAttributeDescription>,
    rates: BTreeMap<u32, vk::VertexInputRate>,
    strides: BTreeMap<u32, u32>,
    cull_mode: vk::CullModeFlags,
    front_face: vk::FrontFace,
    polygon_mode: vk::PolygonMode,
    rasterizer_discard: u32,
    depth_bias: u32,
    depth_test: u32,
    depth_write: u32,
    depth_compare: vk::CompareOp,
    stencil_test: u32,
    samples: vk::SampleCountFlags,
    alpha_to_coverage: u32,
    blend_enables: BTreeMap<u32, u32>,
    blend_equations: BTreeMap<u32, vk::ColorBlendEquationEXT>,
    write_masks: BTreeMap<u32, vk::ColorComponentFlags>,
    write_enables: BTreeMap<u32, u32>,
    viewport: Option<vk::Viewport>,
    scissor: Option<vk::Rect2D>,
}

fn numbered<T: Copy>(first: u32, values: &[T]) -> impl Iterator<Item = (u32, T)> {
    (first..).zip(values.iter().copied())
}

impl Fixed {
    /// Takes over each piece of state that the pipeline does not leave dynamic.
    pub fn bind(&mut self, parts: &GraphicsParts) {
        macro_rules! unless_dynamic {
            ($($($state:ident)|+: $field:ident = $value:expr;)*) => {
                $(if $(!parts.is_dynamic(Dynamic::$state))&&+ {
                    self.$field = $value;
                })*
            };
        }
        let input = parts.state(|info| info.p_vertex_input_state).copied().unwrap_or_default();
        let assembly = parts.state(|info| info.p_input_assembly_state).copied().unwrap_or_default();
        let viewport = parts.state(|info| info.p_viewport_state).copied().unwrap_or_default();
        let raster = parts.state(|info| info.p_rasterization_state).copied().unwrap_or_default();
        let multisample = parts.state(|info| info.p_multisample_state).copied().unwrap_or_default();
        let depth = parts.state(|info| info.p_depth_stencil_state).copied().unwrap_or_default();
        let blend = parts.state(|info| info.p_color_blend_state).copied().unwrap_or_default();
        // SAFETY: these pointers are null or lead into the parts' arenas.
        unsafe {
            let bindings = vk::slice(
                input.p_vertex_binding_descriptions,
                input.vertex_binding_description_count,
            );
            let targets = || numbered(0, vk::slice(blend.p_attachments, blend.attachment_count));
            let enables = vk::find::<vk::PipelineColorWriteCreateInfoEXT>(blend.p_next)
                .copied()
                .unwrap_or_default();
            unless_dynamic! {
                PRIMITIVE_TOPOLOGY: topology = assembly.topology;
                PRIMITIVE_RESTART_ENABLE: primitive_restart = assembly.primitive_restart_enable;
                VERTEX_INPUT_EXT: attributes = vk::slice(input.p_vertex_attribute_descriptions, input.vertex_attribute_description_count).to_vec();
                VERTEX_INPUT_EXT: rates = bindings.iter().map(|it| (it.binding, it.input_rate)).collect();
                VERTEX_INPUT_EXT | VERTEX_INPUT_BINDING_STRIDE: strides = bindings.iter().map(|it| (it.binding, it.stride)).collect();
                CULL_MODE: cull_mode = raster.cull_mode;
                FRONT_FACE: front_face = raster.front_face;
                POLYGON_MODE_EXT: polygon_mode = raster.polygon_mode;
                RASTERIZER_DISCARD_ENABLE: rasterizer_discard = raster.rasterizer_discard_enable;
                DEPTH_BIAS_ENABLE: depth_bias = raster.depth_bias_enable;
                DEPTH_TEST_ENABLE: depth_test = depth.depth_test_enable;
                DEPTH_WRITE_ENABLE: depth_write = depth.depth_write_enable;
                DEPTH_COMPARE_OP: depth_compare = depth.depth_compare_op;
                STENCIL_TEST_ENABLE: stencil_test = depth.stencil_test_enable;
                RASTERIZATION_SAMPLES_EXT: samples = multisample.rasterization_samples;
                ALPHA_TO_COVERAGE_ENABLE_EXT: alpha_to_coverage = multisample.alpha_to_coverage_enable;
                COLOR_BLEND_ENABLE_EXT: blend_enables = targets().map(|(index, it)| (index, it.blend_enable)).collect();
                COLOR_BLEND_EQUATION_EXT: blend_equations = targets().map(|(index, it)| (index, equation_of(&it))).collect();
                COLOR_WRITE_MASK_EXT: write_masks = targets().map(|(index, it)| (index, it.color_write_mask)).collect();
                COLOR_WRITE_ENABLE_EXT: write_enables = numbered(0, vk::slice(enables.p_color_write_enables, enables.attachment_count)).collect();
                VIEWPORT | VIEWPORT_WITH_COUNT: viewport = viewport.p_viewports.as_ref().copied();
                SCISSOR | SCISSOR_WITH_COUNT: scissor = viewport.p_scissors.as_ref().copied();
            }
        }
    }

    pub fn take(&mut self, command: Command) {
        // SAFETY: the command is on a tape.
        unsafe {
            match command {
                Command::SetPrimitiveTopology(it) => self.topology = it.primitive_topology,
                Command::SetPrimitiveRestartEnable(it) => {
                    self.primitive_restart = it.primitive_restart_enable
                }
                Command::SetVertexInputEXT(it) => self.set_vertex_input(
                    vk::slice(
                        it.p_vertex_binding_descriptions,
                        it.vertex_binding_description_count,
                    ),
                    vk::slice(
                        it.p_vertex_attribute_descriptions,
                        it.vertex_attribute_description_count,
                    ),
                ),
                Command::BindVertexBuffers2(it) => {
                    let strides =
                        numbered(it.first_binding, vk::slice(it.p_strides, it.binding_count));
                    self.strides.extend(strides.map(|(binding, stride)| (binding, stride as u32)));
                }
                Command::SetCullMode(it) => self.cull_mode = it.cull_mode,
                Command::SetFrontFace(it) => self.front_face = it.front_face,
                Command::SetPolygonModeEXT(it) => self.polygon_mode = it.polygon_mode,
                Command::SetRasterizerDiscardEnable(it) => {
                    self.rasterizer_discard = it.rasterizer_discard_enable
                }
                Command::SetDepthBiasEnable(it) => self.depth_bias = it.depth_bias_enable,
                Command::SetDepthTestEnable(it) => self.depth_test = it.depth_test_enable,
                Command::SetDepthWriteEnable(it) => self.depth_write = it.depth_write_enable,
                Command::SetDepthCompareOp(it) => self.depth_compare = it.depth_compare_op,
                Command::SetStencilTestEnable(it) => self.stencil_test = it.stencil_test_enable,
                Command::SetRasterizationSamplesEXT(it) => self.samples = it.rasterization_samples,
                Command::SetAlphaToCoverageEnableEXT(it) => {
                    self.alpha_to_coverage = it.alpha_to_coverage_enable
                }
                Command::SetColorBlendEnableEXT(it) => {
                    self.blend_enables.extend(numbered(
                        it.first_attachment,
                        vk::slice(it.p_color_blend_enables, it.attachment_count),
                    ));
                }
                Command::SetColorBlendEquationEXT(it) => {
                    self.blend_equations.extend(numbered(
                        it.first_attachment,
                        vk::slice(it.p_color_blend_equations, it.attachment_count),
                    ));
                }
                Command::SetColorWriteMaskEXT(it) => {
                    self.write_masks.extend(numbered(
                        it.first_attachment,
                        vk::slice(it.p_color_write_masks, it.attachment_count),
                    ));
                }
                Command::SetColorWriteEnableEXT(it) => {
                    self.write_enables.extend(numbered(
                        0,
                        vk::slice(it.p_color_write_enables, it.attachment_count),
                    ));
                }
                Command::SetViewport(it) if it.first_viewport == 0 => {
                    self.viewport = it.p_viewports.as_ref().copied()
                }
                Command::SetViewportWithCount(it) => {
                    self.viewport = it.p_viewports.as_ref().copied()
                }
                Command::SetScissor(it) if it.first_scissor == 0 => {
                    self.scissor = it.p_scissors.as_ref().copied()
                }
                Command::SetScissorWithCount(it) => self.scissor = it.p_scissors.as_ref().copied(),
                _ => {}
            }
        }
    }

    fn set_vertex_input(
        &mut self,
        bindings: &[vk::VertexInputBindingDescription2EXT],
        attributes: &[vk::VertexInputAttributeDescription2EXT],
    ) {
        self.rates = bindings.iter().map(|it| (it.binding, it.input_rate)).collect();
        self.strides.extend(bindings.iter().map(|it| (it.binding, it.stride)));
        self.attributes = (attributes.iter())
            .map(|it| vk::VertexInputAttributeDescription {
                location: it.location,
                binding: it.binding,
                format: it.format,
                offset: it.offset,
            })
            .collect();
    }

    /// Without ranges or data.
    pub fn mesh(&self) -> Mesh {
        let attribute = |it: &vk::VertexInputAttributeDescription| Attribute {
            location: it.location,
            name: None,
            binding: it.binding,
            format: it.format.short_name(),
            offset: it.offset,
        };
        let stream = |(binding, rate): (&u32, &vk::VertexInputRate)| Stream {
            binding: *binding,
            stride: self.strides.get(binding).copied().unwrap_or_default(),
            per_instance: *rate == vk::VertexInputRate::INSTANCE,
            ..Stream::default()
        };
        let mut attributes: Vec<_> = self.attributes.iter().map(attribute).collect();
        attributes.sort_by_key(|attribute| attribute.location);
        let is_read = |(binding, _): &(&u32, _)| {
            attributes.iter().any(|attribute| attribute.binding == **binding)
        };
        Mesh {
            topology: self.topology.to_string(),
            primitive_restart: self.primitive_restart != 0,
            streams: self.rates.iter().filter(is_read).map(stream).collect(),
            attributes,
            ..Mesh::default()
        }
    }

    pub fn render_state(&self, (color_count, has_depth): (usize, bool)) -> RenderState {
        let tests_depth = has_depth && self.depth_test != 0;
        RenderState {
            depth_compare: tests_depth.then(|| self.depth_compare.to_string()),
            depth_write: tests_depth && self.depth_write != 0,
            depth_bias: self.depth_bias != 0,
            stencil_test: has_depth && self.stencil_test != 0,
            cull_mode: self.cull_mode.to_string(),
            front_face: self.front_face.to_string(),
            polygon_mode: self.polygon_mode.to_string(),
            rasterizer_discard: self.rasterizer_discard != 0,
            samples: self.samples.0.max(1),
            alpha_to_coverage: self.alpha_to_coverage != 0,
            color_targets: (0..color_count as u32).map(|index| self.color_target(index)).collect(),
            viewport: self
                .viewport
                .map(|it| [it.x, it.y, it.width, it.height])
                .filter(|it| it.iter().all(|value| value.is_finite())),
            scissor: self.scissor.map(|it| {
                [
                    it.offset.x.into(),
                    it.offset.y.into(),
                    it.extent.width.into(),
                    it.extent.height.into(),
                ]
            }),
        }
    }

    fn color_target(&self, index: u32) -> ColorTarget {
        let equation = |source: vk::BlendFactor,
                        destination: vk::BlendFactor,
                        operation: vk::BlendOp| BlendEquation {
            source: source.to_string(),
            destination: destination.to_string(),
            operation: operation.to_string(),
        };
        let blend = |it: &vk::ColorBlendEquationEXT| Blend {
            color: equation(
                it.src_color_blend_factor,
                it.dst_color_blend_factor,
                it.color_blend_op,
            ),
            alpha: equation(
                it.src_alpha_blend_factor,
                it.dst_alpha_blend_factor,
                it.alpha_blend_op,
            ),
        };
        let is_written = self.write_enables.get(&index) != Some(&0);
        let blends = self.blend_enables.get(&index).is_some_and(|enable| *enable != 0);
        ColorTarget {
            write_mask: self
                .write_masks
                .get(&index)
                .filter(|_| is_written)
                .map_or(0, |mask| mask.0),
            blend: self.blend_equations.get(&index).filter(|_| blends).map(blend),
        }
    }
}

pub fn equation_of(it: &vk::PipelineColorBlendAttachmentState) -> vk::ColorBlendEquationEXT {
    vk::ColorBlendEquationEXT {
        src_color_blend_factor: it.src_color_blend_factor,
        dst_color_blend_factor: it.dst_color_blend_factor,
        color_blend_op: it.color_blend_op,
        src_alpha_blend_factor: it.src_alpha_blend_factor,
        dst_alpha_blend_factor: it.dst_alpha_blend_factor,
        alpha_blend_op: it.alpha_blend_op,
    }
}
