//! Calls that give the GPU work, and the rules for where a pass begins and ends.

use drawscope_capture::{Boundary, PassKind};
use drawscope_protocol::Mode;

use super::Call;
use crate::context::Context;
use crate::gl::Id;
use crate::gl::names::*;
use crate::unit::End;

pub fn draw(call: &Call, context: &mut Context) {
    context.tally.draws += 1;
    if context.group.mode() != Mode::Idle {
        let is_over = context.open.as_ref().is_some_and(|pass| pass.is_discarded);
        context.enter_pass(call, is_over);
        context.run_in_unit(call, |tape, context| tape.add_draw(call, context));
        context.add_draw(call);
    }
}

pub fn dispatch(call: &Call, context: &mut Context) {
    context.tally.dispatches += 1;
    if context.group.mode() != Mode::Idle {
        context.end_unit(End::Natural);
        context.begin_unit(call, PassKind::Compute);
        context.run_in_unit(call, |tape, context| tape.add_draw(call, context));
        context.add_draw(call);
        context.end_unit(End::Natural);
    }
}

/// Clearing all of the colour after draws begins a new pass. Lesser clears are part of the pass.
pub fn clear(call: &Call, context: &mut Context) {
    if context.group.mode() != Mode::Idle {
        let has_colour = match call.twin() {
            Id::glClear => call.get::<u32>(0) & COLOR_BUFFER_BIT != 0,
            _ => call.get::<u32>(0) == COLOR,
        };
        let is_whole = has_colour && call.gl.glIsEnabled(SCISSOR_TEST) == 0;
        let is_over = |pass: &crate::unit::Open| pass.is_discarded || (is_whole && pass.draws > 0);
        context.enter_pass(call, context.open.as_ref().is_some_and(is_over));
        context.run_in_unit(call, |tape, context| tape.add_clear(call, context));
    }
}

/// Before the draws it spares a load, and after them a store.
pub fn invalidate(call: &Call, context: &mut Context) {
    let is_for_drawing = call.get::<u32>(0) != READ_FRAMEBUFFER;
    match &context.open {
        _ if context.group.mode() == Mode::Idle => {}
        Some(pass) if pass.framebuffer == context.features.bound(call.gl, call.get(0)) => {
            if is_for_drawing {
                context.run_in_unit(call, |tape, context| tape.add_invalidate(call, context));
                context.open.iter_mut().for_each(|pass| pass.is_discarded |= pass.draws > 0);
            } else {
                context.end_unit(End::Natural);
            }
        }
        _ if is_for_drawing => {
            context.enter_pass(call, false);
            context.run_in_unit(call, |tape, context| tape.add_invalidate(call, context));
        }
        _ => {}
    }
}

pub fn barrier(call: &Call, context: &mut Context) {
    context.note_state_call(call);
    if let Some(tape) = context.open.as_mut().and_then(|pass| pass.tape.as_mut()) {
        tape.add_barrier(call);
    }
}

pub fn flush(call: &Call, context: &mut Context) {
    let waits = match call.twin() {
        Id::glFinish | Id::glClientWaitSync => true,
        Id::glReadPixels | Id::glReadnPixels => {
            context.features.version < 30 || call.gl.integer(PIXEL_PACK_BUFFER_BINDING) == 0
        }
        _ => false,
    };
    context.flush(if waits { Boundary::Wait } else { Boundary::Submit }, || _ = call.run());
}
