//! A framebuffer like the app's, for replaying a pass whose results could not be put back.

use drawscope_capture::Image;

use super::surface::{attach, renderbuffer};
use crate::describe::{Bound, Picture, Source, Target};
use crate::formats::Format;
use crate::gl::names::*;
use crate::gl::{Id, Kind};
use crate::state::{Machine, Slot};

/// Its objects are the machine's temporaries, which the caller must keep.
pub struct Scratch {
    pub framebuffer: u32,
    /// For each of the target's attachments, under the same id. Each has one mip and one layer.
    pub pictures: Vec<Picture>,
}

impl Scratch {
    pub fn like(machine: &mut Machine, target: &Target) -> Result<Self, String> {
        let (gl, version) = (machine.gl, machine.features.version);
        if target.is_layered() || (version < 30 && target.samples > 1) {
            return Err("the layer cannot make a framebuffer like it".to_owned());
        }
        gl.take_errors();
        let framebuffer = machine.temporary(Kind::Framebuffer);
        machine.set(Slot::Framebuffer(DRAW_FRAMEBUFFER), [framebuffer]);
        let add = |bound| add_attachment(machine, bound, target.samples);
        let pictures = target.attachments.iter().map(add).collect();
        if version >= 30 {
            let mut points = vec![NONE; machine.features.draw_buffers as usize];
            target
                .colours()
                .for_each(|it| points[it.draw_buffer as usize] = attachment_point(it.point));
            gl.give(Id::glDrawBuffers, &[points.len() as u32], &points);
        }
        let is_complete = gl.glCheckFramebufferStatus(FRAMEBUFFER) == FRAMEBUFFER_COMPLETE;
        gl.check("a framebuffer like it")?;
        is_complete
            .then_some(Self { framebuffer, pictures })
            .ok_or_else(|| "the driver refused a framebuffer like it".to_owned())
    }
}

fn add_attachment(machine: &mut Machine, bound: &Bound, samples: u32) -> Picture {
    let format = match bound.format.internal {
        // No renderbuffer has it.
        DEPTH_COMPONENT32_OES => Format::of(DEPTH_COMPONENT24, 0).unwrap_or(bound.format),
        _ => bound.format,
    };
    let source = Source::Renderbuffer(renderbuffer(machine, format, bound.size(), samples));
    let points = [
        (COLOR_BUFFER_BIT, attachment_point(bound.point)),
        (DEPTH_BUFFER_BIT, DEPTH_ATTACHMENT),
        (STENCIL_BUFFER_BIT, STENCIL_ATTACHMENT),
    ];
    for (_, point) in points.into_iter().filter(|it| bound.aspects & it.0 != 0) {
        attach(machine, source, point, 0, 0);
    }
    let ([width, height], is_target) = (bound.size(), bound.picture.is_read_from_top());
    let image = Image { width, height, samples, is_target, ..bound.picture.image.clone() };
    Picture { source, image, format: Some(format) }
}

/// A window has other names for its attachments.
pub fn attachment_point(point: u32) -> u32 {
    match point {
        BACK | COLOR => COLOR_ATTACHMENT0,
        DEPTH => DEPTH_ATTACHMENT,
        STENCIL => STENCIL_ATTACHMENT,
        point => point,
    }
}
