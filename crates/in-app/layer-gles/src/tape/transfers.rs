//! Describes blits, copies and uploads. They are timed as they pass, and never replayed.

use drawscope_capture::Transfer;

use super::Tape;
use crate::calls::Call;
use crate::context::Context;
use crate::describe::Describer;
use crate::gl::names::*;
use crate::gl::{Id, call_text};
use crate::state::{texture_binding, whole_target};

impl Tape {
    pub fn add_upload(&mut self, call: &Call, name: u32, target: u32, context: &mut Context) {
        let destination = context.describe(|describer| image(describer, name, target));
        self.add_transfer(call, None, destination, context);
    }

    pub fn add_copy(&mut self, call: &Call, context: &mut Context) {
        let (gl, window) = (context.gl, context.window());
        let (source, destination) = context.describe(|describer| {
            let is_new = describer.machine.features.version >= 30;
            let colour = |query| if is_new { gl.integer(query) } else { COLOR_ATTACHMENT0 };
            let mut attached = |binding, point| {
                let picture = describer.attachment(binding, point, window).ok()??.picture;
                let is_known =
                    binding == DRAW_FRAMEBUFFER || picture.source.check_readable().is_ok();
                is_known.then_some(picture.image.id)
            };
            match call.twin() {
                Id::glBlitFramebuffer => {
                    let point = |query| match call.get::<u32>(8) {
                        mask if mask & COLOR_BUFFER_BIT != 0 => colour(query),
                        mask if mask & DEPTH_BUFFER_BIT != 0 => DEPTH_ATTACHMENT,
                        _ => STENCIL_ATTACHMENT,
                    };
                    let source = attached(READ_FRAMEBUFFER, point(READ_BUFFER));
                    (source, attached(DRAW_FRAMEBUFFER, point(DRAW_BUFFER0)))
                }
                Id::glCopyImageSubData => {
                    let mut named = |at: usize| image(describer, call.get(at), call.get(at + 1));
                    (named(0), named(6))
                }
                twin => {
                    let binding = if is_new { READ_FRAMEBUFFER } else { FRAMEBUFFER };
                    let is_own = twin == Id::glGenerateMipmap;
                    let source = if is_own { None } else { attached(binding, colour(READ_BUFFER)) };
                    let target = whole_target(call.get(0));
                    let name = texture_binding(target).map_or(0, |binding| gl.integer(binding));
                    let texture = image(describer, name, target);
                    (if is_own { texture } else { source }, texture)
                }
            }
        });
        self.add_transfer(call, source, destination, context);
    }

    fn add_transfer(&mut self, call: &Call, from: Option<u64>, to: Option<u64>, context: &Context) {
        self.transfers.push(Transfer {
            call: call_text(context.group.number_call(), call.id, call.arguments),
            source_image_id: from,
            destination_image_id: to,
            ..Transfer::default()
        });
    }
}

fn image(describer: &mut Describer, name: u32, target: u32) -> Option<u64> {
    let picture = match target {
        RENDERBUFFER => describer.renderbuffer(name),
        _ => describer.texture(name, target),
    };
    picture.map(|it| it.image.id)
}
