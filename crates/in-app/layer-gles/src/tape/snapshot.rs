//! Tapes a draw or a dispatch: asks the driver for everything that it is about to use.

use std::sync::Arc;

use drawscope_capture::{Draw, DrawKind, PassKind};
use drawscope_protocol::{BoundSet, BufferRange, Descriptor, Indirect, IndirectLayout, UnitDraw};

use super::{Tape, Taped};
use crate::calls::Call;
use crate::context::Context;
use crate::describe::{Describer, Pipeline, render_state};
use crate::gl::Id::*;
use crate::gl::names::*;
use crate::gl::{Kind, call_text};
use crate::state::{Machine, Slot, UniformType, Value};
use crate::track::STAGES;

impl Taped {
    /// Reads a slot, and makes it part of what the command needs.
    pub(super) fn need(&mut self, machine: &mut Machine, slot: Slot) -> Value {
        let value = machine.app(slot);
        self.settings.push((slot, value));
        value
    }
}

impl Tape {
    pub fn add_draw(&mut self, call: &Call, context: &mut Context) {
        let is_compute = self.kind == PassKind::Compute;
        if self.draws.is_empty() {
            self.markers.clone_from(&context.markers);
        }
        let shared = self.markers.iter().zip(&context.markers).take_while(|(a, b)| a == b);
        self.markers.truncate(shared.count());
        let draw = Draw {
            call: call_text(context.group.number_call(), call.id, call.arguments),
            kind: if is_compute { DrawKind::Dispatch } else { DrawKind::Draw },
            markers: context.markers.clone(),
            state_calls: std::mem::take(&mut context.state_calls),
            ..Draw::default()
        };
        let mut draw = UnitDraw { draw, ..UnitDraw::default() };
        let mut taped = Taped { draw: Some(self.draws.len() as u32), ..Taped::new(call) };
        if context.is_conditional {
            self.refuse("it is drawn under a condition");
        }
        context.describe(|describer| {
            taped.pipeline = self.add_programs(&mut taped, describer);
            match taped.pipeline.clone() {
                Some(pipeline) => self.add_resources(&pipeline, &mut taped, &mut draw, describer),
                None => draw.draw.notes.push("no program was in use".to_owned()),
            }
            if is_compute {
                self.add_groups(call, &mut taped, &mut draw, describer);
            } else {
                self.add_fixed_state(&mut taped, &mut draw, describer.machine);
                self.add_geometry(call, &mut taped, &mut draw, describer);
            }
            self.owned.extend(describer.machine.keep());
        });
        self.note_objects(&taped);
        taped.settings.sort_by_key(|setting| setting.0.rank());
        self.commands.push(taped);
        self.draws.push(draw);
    }

    fn note_objects(&mut self, taped: &Taped) {
        let objects = taped.settings.iter().filter_map(|(slot, value)| match *slot {
            Slot::Texture { .. } | Slot::Image { .. } => Some((Kind::Texture, value[0])),
            Slot::Sampler { .. } => Some((Kind::Sampler, value[0])),
            Slot::Program | Slot::Stage { .. } => Some((Kind::Program, value[0])),
            Slot::ProgramPipeline => Some((Kind::ProgramPipeline, value[0])),
            Slot::VertexArray => Some((Kind::VertexArray, value[0])),
            _ => None,
        });
        self.used.extend(objects);
    }

    fn add_programs(&self, taped: &mut Taped, describer: &mut Describer) -> Option<Arc<Pipeline>> {
        let (machine, is_compute) = (&mut *describer.machine, self.kind == PassKind::Compute);
        let mut programs = vec![(taped.need(machine, Slot::Program)[0], 0)];
        if programs[0].0 == 0 && machine.features.version >= 31 {
            let pipeline = taped.need(machine, Slot::ProgramPipeline)[0];
            let stages =
                STAGES.iter().filter(|it| pipeline != 0 && (it.0 == COMPUTE_SHADER) == is_compute);
            for &(stage, ..) in stages {
                programs.push((taped.need(machine, Slot::Stage { pipeline, stage })[0], stage));
            }
        }
        programs.retain(|it| it.0 != 0);
        (!programs.is_empty()).then(|| describer.pipeline(&programs, is_compute))
    }

    fn add_resources(
        &mut self,
        pipeline: &Pipeline,
        taped: &mut Taped,
        draw: &mut UnitDraw,
        describer: &mut Describer,
    ) {
        let (mut descriptors, mut unknown) = (Vec::new(), Vec::new());
        for uniform in &pipeline.uniforms {
            let (program, location, of) = (uniform.program, uniform.location, uniform.of);
            let slot = Slot::Uniform { program, location, of };
            let (binding, element) = uniform.resource;
            let blank = Descriptor { binding, element, ..Descriptor::default() };
            match of {
                UniformType::Numbers { columns, rows, .. } => {
                    let value = taped.need(describer.machine, slot);
                    let words = value[..usize::from(columns * rows)].iter();
                    draw.push_constants.extend(words.flat_map(|word| word.to_le_bytes()));
                }
                UniformType::Sampler(target) => {
                    let unit = taped.need(describer.machine, slot)[0];
                    let ids = describer.sampled(unit, target, &mut taped.settings);
                    descriptors.extend(ids.map(|(view, sampler)| Descriptor {
                        view_id: Some(view),
                        sampler_id: Some(sampler),
                        ..blank
                    }));
                    // A sampler with no texture reads black, which is known.
                    let is_bound = describer.machine.name(Slot::Texture { unit, target }) != 0;
                    unknown.extend((ids.is_none() && is_bound).then_some(binding));
                }
                UniformType::Image(target) => {
                    let unit = describer.machine.name(slot);
                    let value = taped.need(describer.machine, Slot::Image { unit });
                    let stored = describer.stored(&value, target);
                    match &stored {
                        _ if value[4] == READ_ONLY || value[0] == 0 => {}
                        Some((picture, _)) => {
                            self.before.add_storage_image(describer.machine, picture, value[1])
                        }
                        None => self.refuse("a shader stores to an image that cannot be saved"),
                    }
                    descriptors
                        .extend(stored.map(|it| Descriptor { view_id: Some(it.1), ..blank }));
                }
                UniformType::AtomicCounter => {}
            }
        }
        for block in &pipeline.blocks {
            let slot = Slot::BlockBinding { program: block.program, block: block.index };
            let index = taped.need(describer.machine, slot)[0];
            let slot = Slot::IndexedBuffer { target: UNIFORM_BUFFER, index };
            let [name, offset, size, ..] = taped.need(describer.machine, slot);
            let (offset, size) = (u64::from(offset), u64::from(size.max(block.size)));
            if name != 0 {
                self.use_bytes(name, offset..offset + size);
                let buffer = Some(BufferRange { buffer_id: describer.buffer(name), offset, size });
                descriptors.push(Descriptor {
                    binding: block.binding,
                    buffer,
                    ..Descriptor::default()
                });
            }
        }
        for &(target, index) in &pipeline.storage {
            let name = taped.need(describer.machine, Slot::IndexedBuffer { target, index })[0];
            if name != 0 && self.used.insert((Kind::Buffer, name)) {
                self.before.add_buffer(describer.machine, name);
            }
        }
        let contents_id = describer.set(descriptors, unknown);
        draw.sets.push(BoundSet { set: 0, contents_id, dynamic_offsets: Vec::new() });
        draw.draw.pipeline_id = Some(pipeline.object.id);
    }

    fn add_groups(
        &mut self,
        call: &Call,
        taped: &mut Taped,
        draw: &mut UnitDraw,
        describer: &mut Describer,
    ) {
        if call.twin() == glDispatchCompute {
            draw.draw.arguments.group_count = Some([0, 1, 2].map(|axis| call.get(axis)));
        } else {
            let name = taped.need(describer.machine, Slot::Buffer(DISPATCH_INDIRECT_BUFFER))[0];
            let (layout, buffer_id) = (IndirectLayout::Groups, describer.buffer(name));
            let offset = call.get(0);
            draw.indirect =
                Some(Indirect { layout, buffer_id, offset, stride: 12, max_count: 1, count: None });
        }
    }

    /// The state that draws and clears share.
    pub(super) fn add_output_state(&self, taped: &mut Taped, machine: &mut Machine) {
        let features = machine.features;
        let mut slots = vec![
            Slot::Framebuffer(DRAW_FRAMEBUFFER),
            Slot::Enabled(SCISSOR_TEST),
            Slot::Enabled(DITHER),
            Slot::Arguments(glScissor),
            Slot::Arguments(glDepthMask),
            Slot::Blend(0),
        ];
        let others = self.target.colours().map(|it| it.draw_buffer);
        slots.extend(others.filter(|at| *at > 0 && features.version >= 32).map(Slot::Blend));
        slots.extend((features.version >= 30).then_some(Slot::Enabled(RASTERIZER_DISCARD)));
        slots.extend(features.has_srgb_switch.then_some(Slot::Enabled(FRAMEBUFFER_SRGB_EXT)));
        if self.target.has(STENCIL_BUFFER_BIT) {
            slots.extend([FRONT, BACK].map(|face| Slot::Stencil(glStencilMaskSeparate, face)));
        }
        slots.into_iter().for_each(|slot| _ = taped.need(machine, slot));
    }

    #[rustfmt::skip]
    fn add_fixed_state(&mut self, taped: &mut Taped, draw: &mut UnitDraw, machine: &mut Machine) {
        self.add_output_state(taped, machine);
        let (gl, version) = (machine.gl, machine.features.version);
        let switches = [CULL_FACE, DEPTH_TEST, POLYGON_OFFSET_FILL, SAMPLE_ALPHA_TO_COVERAGE, SAMPLE_COVERAGE, STENCIL_TEST];
        let commands = [glViewport, glDepthFunc, glDepthRangef, glCullFace, glFrontFace, glBlendColor, glLineWidth, glPolygonOffset, glSampleCoverage];
        let mut slots: Vec<Slot> = switches.map(Slot::Enabled).into_iter().chain(commands.map(Slot::Arguments)).collect();
        let newer = [
            (30, Slot::Enabled(PRIMITIVE_RESTART_FIXED_INDEX)),
            (31, Slot::Enabled(SAMPLE_MASK)),
            (31, Slot::SampleMask),
            (32, Slot::Enabled(SAMPLE_SHADING)),
            (32, Slot::Arguments(glMinSampleShading)),
            (32, Slot::Arguments(glPatchParameteri)),
        ];
        slots.extend(newer.iter().filter(|it| version >= it.0).map(|it| it.1));
        // The driver clamps the reference to the bits of the bound framebuffer when asked for it.
        if self.target.has(STENCIL_BUFFER_BIT) {
            for command in [glStencilFuncSeparate, glStencilOpSeparate] {
                slots.extend([FRONT, BACK].map(|face| Slot::Stencil(command, face)));
            }
        }
        slots.into_iter().for_each(|slot| _ = taped.need(machine, slot));
        if version >= 30 && gl.integer(TRANSFORM_FEEDBACK_ACTIVE) != 0 {
            self.refuse("it writes transform feedback");
        }

        let state = render_state(machine, &self.target);
        let depth = if state.depth_write { DEPTH_BUFFER_BIT } else { 0 };
        let tested_depth = if machine.name(Slot::Enabled(DEPTH_TEST)) != 0 { DEPTH_BUFFER_BIT } else { 0 };
        let stencil = if state.stencil_test { STENCIL_BUFFER_BIT } else { 0 };
        for bound in &mut self.target.attachments {
            bound.written |= bound.aspects & (COLOR_BUFFER_BIT | depth | stencil);
            bound.tested |= bound.aspects & (tested_depth | stencil);
        }
        let position = self.states.iter().position(|it| *it == state).unwrap_or_else(|| {
            self.states.push(state);
            self.states.len() - 1
        });
        draw.draw.state = Some(position as u32);
    }
}
