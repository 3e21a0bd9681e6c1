//! Calls that the layer keeps a record of, or has a part in answering.

use drawscope_capture::Boundary;

use super::{Call, compiling, timers, writes};
use crate::context::Context;
use crate::gl::names::*;
use crate::gl::{Id, Kind};
use crate::state::is_in_snapshots;
use crate::unit::End;

/// What XR runtimes insert at the end of a frame.
const FRAME_LABEL: &str = "vr-marker,frame_end,type,application";
/// An app that pushes and never pops must not fill the memory.
const MOST_MARKERS: usize = 64;

pub fn state(call: &Call, context: &mut Context) {
    if call.is_indexed_blend() && context.features.version < 32 {
        context.obstacle = Some("it blends each draw buffer apart, before OpenGL ES 3.2");
    }
    writes::state(call, context);
    context.note_state_call(call);
}

pub fn handle(call: &Call, context: &mut Context) {
    let gl = call.gl;
    match call.twin() {
        Id::glGetError if !context.errors.is_empty() => {
            // An error that has come again since is still one flag.
            context.aside(|_| {});
            call.answer(context.errors.remove(0).into());
        }
        Id::glGetIntegerv | Id::glGetInteger64v | Id::glGetBooleanv | Id::glGetFloatv
            if call.get::<u32>(0) == GPU_DISJOINT_EXT && context.features.has_timers =>
        {
            timers::answer_disjoint(call, context);
        }
        Id::glGetQueryObjectuiv
        | Id::glGetQueryObjectivEXT
        | Id::glGetQueryObjecti64vEXT
        | Id::glGetQueryObjectui64vEXT => timers::answer_result(call, context),
        Id::glQueryCounterEXT => timers::begin(call, context),
        Id::glGetProgramiv
            if call.get::<u32>(1) == DELETE_STATUS && context.doomed == Some(call.get(0)) =>
        {
            call.write(2, TRUE);
        }
        Id::glGetProgramiv if call.get::<u32>(1) == LINK_STATUS => compiling::handle(call, context),
        Id::glUseProgram => {
            context.note_state_call(call);
            if let Some(doomed) = context.doomed.filter(|it| *it != call.get::<u32>(0)) {
                context.before_change(call, Kind::Program, doomed);
                context.doomed = None;
                gl.glDeleteProgram(doomed);
                context.group.lock().objects.forget(Kind::Program, doomed);
            }
        }
        Id::glObjectLabel | Id::glLabelObjectEXT => {
            if let Some(kind) = Kind::labelled_as(call.get(0)) {
                context.label(kind, call.get(1), call.text(3, call.get(2)));
            }
        }
        Id::glPushDebugGroup => push(context, call.text(3, call.get(2))),
        Id::glPushGroupMarkerEXT => push(context, call.text(1, call.get(0))),
        Id::glPopDebugGroup | Id::glPopGroupMarkerEXT => drop(context.markers.pop()),
        Id::glDebugMessageInsert => insert(context, &call.text(5, call.get(4))),
        Id::glInsertEventMarkerEXT => insert(context, &call.text(1, call.get(0))),
        Id::glBeginQuery => {
            // A pass that is over must be replayed before the query could count that.
            if context.open.as_ref().is_some_and(|it| !it.is_bound(gl)) {
                context.end_unit(End::Natural);
            }
            timers::begin(call, context);
            context.note_state_call(call);
        }
        Id::glBeginTransformFeedback | Id::glBeginConditionalRenderNV => {
            context.end_unit(End::Cut(call.id));
            context.note_state_call(call);
            context.is_conditional |= call.twin() == Id::glBeginConditionalRenderNV;
        }
        Id::glEndTransformFeedback | Id::glEndConditionalRenderNV => {
            call.run();
            context.is_conditional &= call.twin() != Id::glEndConditionalRenderNV;
            context.end_unit(End::Cut(call.id));
        }
        Id::glEnable | Id::glDisable => {
            let capability = call.get(0);
            let is_changed = || (gl.glIsEnabled(capability) != 0) != (call.twin() == Id::glEnable);
            if context.open.is_some()
                && !is_in_snapshots(capability)
                && context.aside(|_| is_changed())
            {
                context.end_unit(End::Cut(call.id));
            }
            context.note_state_call(call);
        }
        _ => {}
    }
}

fn push(context: &mut Context, marker: String) {
    if context.markers.len() == MOST_MARKERS {
        context.markers.remove(0);
    }
    context.markers.push(marker);
}

fn insert(context: &mut Context, message: &str) {
    if message == FRAME_LABEL {
        context.flush(Boundary::Label, || {});
    }
}
