//! Tapes clears and invalidates, which decide what a pass loads and stores.

use super::{Tape, Taped};
use crate::calls::Call;
use crate::context::Context;
use crate::describe::Bound;
use crate::gl::Id::*;
use crate::gl::names::*;
use crate::state::{Machine, Slot};

impl Tape {
    pub fn add_clear(&mut self, call: &Call, context: &mut Context) {
        context.note_state_call(call);
        let machine = &mut Machine::new(context.gl, &context.features);
        let mut taped = Taped::new(call);
        self.add_output_state(&mut taped, machine);
        let (aspects, draw_buffer) = if call.twin() == glClear {
            for command in [glClearColor, glClearDepthf, glClearStencil] {
                taped.need(machine, Slot::Arguments(command));
            }
            (call.get(0), None)
        } else {
            let (aspects, values) = match call.get(0) {
                COLOR => (COLOR_BUFFER_BIT, 4),
                DEPTH => (DEPTH_BUFFER_BIT, 1),
                STENCIL => (STENCIL_BUFFER_BIT, 1),
                _ => (DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT, 0),
            };
            if call.twin() != glClearBufferfi {
                taped.keep(2, call.array::<u8>(2, 4 * values).iter().copied().chain([0; 16]));
            }
            (aspects, Some(call.get::<u32>(1)))
        };
        let [x, y, width, height, ..] =
            machine.app(Slot::Arguments(glScissor)).map(u32::cast_signed);
        let is_scissored = machine.name(Slot::Enabled(SCISSOR_TEST)) != 0;
        for bound in &mut self.target.attachments {
            let reached = match draw_buffer {
                Some(at) if at != bound.draw_buffer => 0,
                _ => aspects & bound.aspects,
            };
            bound.written |= reached;
            let [across, up] = bound.size().map(u32::cast_signed);
            let covers = x <= 0
                && y <= 0
                && x.saturating_add(width) >= across
                && y.saturating_add(height) >= up;
            if self.draws.is_empty() && (covers || !is_scissored) {
                bound.cleared |= reached & unmasked(machine, bound);
            }
        }
        taped.settings.sort_by_key(|setting| setting.0.rank());
        self.commands.push(taped);
    }

    pub fn add_invalidate(&mut self, call: &Call, context: &mut Context) {
        context.note_state_call(call);
        let points = call.array::<u32>(2, call.get(1));
        let mut taped = Taped { invalidated: Some(points.to_vec()), ..Taped::new(call) };
        let slot = Slot::Framebuffer(DRAW_FRAMEBUFFER);
        taped.need(&mut Machine::new(context.gl, &context.features), slot);
        self.commands.push(taped);
        for bound in &mut self.target.attachments {
            let aspects = points.iter().map(|&point| match point {
                DEPTH | DEPTH_ATTACHMENT => DEPTH_BUFFER_BIT,
                STENCIL | STENCIL_ATTACHMENT => STENCIL_BUFFER_BIT,
                DEPTH_STENCIL_ATTACHMENT => DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT,
                _ if point == COLOR || point == bound.point => COLOR_BUFFER_BIT,
                _ => 0,
            });
            let aspects = aspects.fold(0, |all, bit| all | bit) & bound.aspects;
            if self.draws.is_empty() {
                bound.undefined |= aspects;
                bound.cleared &= !aspects;
            } else {
                bound.discarded |= aspects;
            }
        }
    }
}

/// The aspects of an attachment that a clear would write in full.
fn unmasked(machine: &mut Machine, bound: &Bound) -> u32 {
    let draw_buffer = if machine.features.version >= 32 { bound.draw_buffer } else { 0 };
    let colour = machine.app(Slot::Blend(draw_buffer))[7..11] == [1; 4];
    let depth = machine.name(Slot::Arguments(glDepthMask)) != 0;
    let stencil = machine.name(Slot::Stencil(glStencilMaskSeparate, FRONT)) & 0xff == 0xff;
    let aspects =
        [(colour, COLOR_BUFFER_BIT), (depth, DEPTH_BUFFER_BIT), (stencil, STENCIL_BUFFER_BIT)];
    aspects.iter().filter(|it| it.0).map(|it| it.1).sum()
}
