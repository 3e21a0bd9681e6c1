//! Calls that change an object, which a taped draw may have used as it was.

use drawscope_capture::PassKind;
use drawscope_protocol::Mode;

use super::{Call, uploads};
use crate::context::Context;
use crate::describe::is_parameter_kept;
use crate::gl::names::*;
use crate::gl::{Id, Kind};
use crate::state::{Slot, buffer_binding, texture_binding, whole_target};
use crate::track::TextureShape;
use crate::unit::End;

pub fn buffer(call: &Call, context: &mut Context) {
    context.note_state_call(call);
    let (target, bytes) = match call.twin() {
        Id::glMapBufferRange if call.get::<u32>(3) & MAP_WRITE_BIT == 0 => {
            // What it reads may be the result of the work so far.
            return context.end_unit(End::Natural);
        }
        Id::glMapBufferRange if call.get::<u32>(3) & MAP_INVALIDATE_BUFFER_BIT == 0 => {
            (call.get(0), range(call, 1, 2))
        }
        Id::glBufferSubData => (call.get(0), range(call, 1, 2)),
        Id::glCopyBufferSubData => (call.get(1), range(call, 3, 4)),
        _ => (call.get(0), 0..u64::MAX),
    };
    let is_kept = context.with_tape(|tape, context| {
        let name = buffer_binding(target).map_or(0, |binding| call.gl.integer(binding));
        tape.keep_buffer(name, bytes, context)
    });
    if is_kept == Some(false) {
        context.end_unit(End::Cut(call.id));
    }
    uploads::watch(call, context);
}

fn range(call: &Call, offset: usize, size: usize) -> std::ops::Range<u64> {
    call.get(offset)..call.get::<u64>(offset).saturating_add(call.get(size))
}

pub fn texture(call: &Call, context: &mut Context) {
    uploads::watch(call, context);
    let shape = TextureShape::defined_by(call);
    let is_capturing = context.group.mode() == Mode::Capture;
    if shape.is_none() && !is_capturing {
        return;
    }
    let name = bound_texture(call, context);
    context.before_change(call, Kind::Texture, name);
    if let Some(shape) = shape {
        context.group.lock().objects.define_texture(name, shape);
    }
    let has_source = || uploads::has_source(call, context);
    let command = call.id.name();
    if is_capturing && (command.contains("Sub") || (command.contains("TexImage") && has_source())) {
        context.upload(call, name, whole_target(call.get(0)));
    } else {
        context.note_state_call(call);
    }
}

/// Ends the pass before a change to state that its snapshots do not hold.
pub fn state(call: &Call, context: &mut Context) {
    let Some(tape) = context.open.as_ref().and_then(|open| open.tape.as_ref()) else { return };
    let is = |start| call.id.name().starts_with(start);
    let is_kept = || is_parameter_kept(call.get(1), context.features.version);
    if is("glTexParameter") && !is_kept() {
        let name = bound_texture(call, context);
        context.before_change(call, Kind::Texture, name);
    } else if is("glSamplerParameter") && !is_kept() {
        context.before_change(call, Kind::Sampler, call.get(0));
    } else if is("glVertexAttribI4") && tape.needs(Slot::AttributeValue(call.get(0))) {
        // A snapshot holds an attribute's value as floats.
        context.end_unit(End::Cut(call.id));
    }
}

fn bound_texture(call: &Call, context: &mut Context) -> u32 {
    let binding = texture_binding(whole_target(call.get(0)));
    // An app that names a target which the context lacks has one error coming, not two.
    binding.map_or(0, |binding| match binding {
        TEXTURE_BINDING_2D | TEXTURE_BINDING_CUBE_MAP => call.gl.integer(binding),
        _ => context.aside(|_| call.gl.integer(binding)),
    })
}

pub fn copy(call: &Call, context: &mut Context) {
    if let Some(shape) = TextureShape::defined_by(call) {
        let name = bound_texture(call, context);
        context.end_unit(End::Natural);
        context.group.lock().objects.define_texture(name, shape);
    }
    if context.group.mode() != Mode::Idle {
        context.end_unit(End::Natural);
        context.begin_unit(call, PassKind::Transfer);
        context.run_in_unit(call, |tape, context| tape.add_copy(call, context));
        context.end_unit(End::Natural);
    }
}

pub fn attach(call: &Call, context: &mut Context) {
    let target = if call.twin() == Id::glDrawBuffers { DRAW_FRAMEBUFFER } else { call.get(0) };
    let is_open =
        |it: &crate::unit::Open| it.framebuffer == context.features.bound(call.gl, target);
    if context.open.as_ref().is_some_and(is_open) {
        context.end_unit(End::Natural);
    }
    context.note_state_call(call);
    let is_2d = ["glFramebufferTexture2D", "glFramebufferTexture3D"];
    let position = if is_2d.iter().any(|it| call.id.name().starts_with(it)) { 3 } else { 2 };
    if call.id.name().starts_with("glFramebufferTexture") {
        context.group.lock().objects.note_attached(call.get(position));
    }
}

pub fn delete(call: &Call, kind: Kind, context: &mut Context) {
    let names = match kind {
        Kind::Program => &[call.get(0)],
        _ => call.array::<u32>(1, call.get(0)),
    };
    if kind == Kind::Program && names[0] != 0 && call.gl.integer(CURRENT_PROGRAM) == names[0] {
        // It lives until another is used, which the layer's own work would bring about.
        context.doomed = Some(names[0]);
        return call.answer(0);
    }
    for &name in names.iter().filter(|name| **name != 0) {
        let is_target = kind == Kind::Framebuffer
            && context.open.as_ref().is_some_and(|pass| pass.framebuffer == name);
        if is_target {
            context.end_unit(End::Natural);
        }
        context.before_change(call, kind, name);
        match kind {
            Kind::Framebuffer => drop(context.framebuffer_labels.remove(&name)),
            _ => context.group.lock().objects.forget(kind, name),
        }
    }
}
