//! Turns a frame into commands.

use std::ffi::CString;

use ash::vk::{self, AccessFlags as Access, PipelineStageFlags as Stage};

use super::{Draw, Frame, Gpu, Material, Step, Target, descriptor::CONSTANT_STAGES};

impl Gpu {
    pub fn record(&self, frame: &Frame) {
        for step in &frame.steps {
            match step {
                Step::Pass { target, draws } => {
                    self.labelled(target.name, || self.pass(target, draws))
                }
                Step::Dispatch { material, groups, .. } => self.labelled(material.name, || {
                    self.bind(vk::PipelineBindPoint::COMPUTE, material, None);
                    // SAFETY: a compute pipeline and its descriptors are bound.
                    unsafe { self.device.cmd_dispatch(self.commands, *groups, 1, 1) };
                    self.barrier(
                        (Stage::COMPUTE_SHADER, Access::SHADER_WRITE),
                        (Stage::TRANSFER, Access::TRANSFER_READ),
                    );
                }),
                Step::Copy { name, from, to } => self.labelled(name, || {
                    self.copy(*from, *to);
                    self.barrier(
                        (Stage::TRANSFER, Access::TRANSFER_WRITE),
                        (Stage::VERTEX_INPUT, Access::VERTEX_ATTRIBUTE_READ),
                    );
                }),
            }
        }
        if let Some(debug) = self.debug.as_ref().filter(|_| self.labels.frame_end) {
            let label = vk::DebugUtilsLabelEXT::default()
                .label_name(c"vr-marker,frame_end,type,application");
            // SAFETY: the command buffer is recording.
            unsafe { debug.cmd_insert_debug_utils_label(self.commands, &label) };
        }
    }

    fn pass(&self, target: &Target, draws: &[Draw]) {
        let extent = vk::Extent2D { width: target.output.width, height: target.output.height };
        let black = vk::ClearValue { color: vk::ClearColorValue { float32: [0.0, 0.0, 0.0, 1.0] } };
        let far =
            vk::ClearValue { depth_stencil: vk::ClearDepthStencilValue { depth: 1.0, stencil: 0 } };
        let clears = if target.output.is_depth() { vec![far] } else { vec![black, far] };
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(target.pass)
            .framebuffer(target.framebuffer)
            .render_area(extent.into())
            .clear_values(&clears);
        let viewport = vk::Viewport::default()
            .width(extent.width as f32)
            .height(extent.height as f32)
            .max_depth(1.0);
        // SAFETY: the framebuffer was made for this pass, and the area is its size.
        unsafe {
            self.device.cmd_begin_render_pass(self.commands, &info, vk::SubpassContents::INLINE);
            self.device.cmd_set_viewport(self.commands, 0, &[viewport]);
            self.device.cmd_set_scissor(self.commands, 0, &[extent.into()]);
        }
        let mut bound = None;
        for draw in draws {
            self.labelled(&draw.name, || {
                self.bind(vk::PipelineBindPoint::GRAPHICS, &draw.material, bound);
                self.draw(draw);
            });
            bound = Some(&draw.material);
        }
        // SAFETY: the pass was begun above.
        unsafe { self.device.cmd_end_render_pass(self.commands) };
    }

    fn bind(&self, point: vk::PipelineBindPoint, material: &Material, bound: Option<&Material>) {
        let new_set = material.set.filter(|&set| bound.is_none_or(|it| it.set != Some(set)));
        // SAFETY: the pipeline and the set were both made for this layout.
        unsafe {
            if bound.is_none_or(|it| it.pipeline != material.pipeline) {
                self.device.cmd_bind_pipeline(self.commands, point, material.pipeline);
            }
            if let Some(set) = new_set {
                self.device.cmd_bind_descriptor_sets(
                    self.commands,
                    point,
                    material.layout.pipeline,
                    0,
                    &[set],
                    &[],
                );
            }
        }
    }

    fn draw(&self, Draw { material, geometry, constants, .. }: &Draw) {
        let (device, commands) = (&self.device, self.commands);
        let streams: Vec<_> = geometry.streams.iter().map(|buffer| buffer.handle).collect();
        let (first, count) = (geometry.first, geometry.count);
        let (first_instance, instances) =
            (geometry.instances.start, geometry.instances.len() as u32);
        // SAFETY: a pass is open with the draw's pipeline bound, and a geometry's counts come from
        // the data in its buffers.
        unsafe {
            let constants = bytemuck::bytes_of(constants);
            device.cmd_push_constants(
                commands,
                material.layout.pipeline,
                CONSTANT_STAGES,
                0,
                constants,
            );
            if !streams.is_empty() {
                device.cmd_bind_vertex_buffers(commands, 0, &streams, &vec![0; streams.len()]);
            }
            if let Some(indices) = geometry.indices {
                device.cmd_bind_index_buffer(commands, indices.handle, 0, vk::IndexType::UINT32);
                device.cmd_draw_indexed(commands, count, instances, first, 0, first_instance);
            } else {
                device.cmd_draw(commands, count, instances, first, first_instance);
            }
        }
    }

    fn labelled(&self, name: &str, record: impl FnOnce()) {
        let (Some(debug), Ok(name)) = (self.namer(), CString::new(name)) else {
            return record();
        };
        let label = vk::DebugUtilsLabelEXT::default().label_name(&name);
        // SAFETY: the command buffer is recording.
        unsafe { debug.cmd_begin_debug_utils_label(self.commands, &label) };
        record();
        // SAFETY: ends the label begun above.
        unsafe { debug.cmd_end_debug_utils_label(self.commands) };
    }

    /// Makes everything recorded later wait for everything recorded earlier.
    pub fn full_barrier(&self) {
        self.barrier(
            (Stage::ALL_COMMANDS, Access::MEMORY_WRITE),
            (Stage::ALL_COMMANDS, Access::MEMORY_READ | Access::MEMORY_WRITE),
        );
    }

    pub(super) fn barrier(&self, from: (Stage, Access), to: (Stage, Access)) {
        let memory = [vk::MemoryBarrier::default().src_access_mask(from.1).dst_access_mask(to.1)];
        let flags = vk::DependencyFlags::empty();
        // SAFETY: the command buffer is recording, outside a render pass.
        unsafe {
            self.device.cmd_pipeline_barrier(self.commands, from.0, to.0, flags, &memory, &[], &[]);
        }
    }
}
