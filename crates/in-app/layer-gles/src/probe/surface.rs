//! Framebuffers and textures of the layer's own, and copies between them and the app's.

use crate::describe::Source;
use crate::formats::Format;
use crate::gl::names::*;
use crate::gl::{Id, Kind};
use crate::state::{Machine, Slot};

/// Binds a temporary framebuffer for drawing, with one layer of an image attached. For the window
/// it is framebuffer 0.
pub fn framebuffer_of(
    machine: &mut Machine,
    source: Source,
    format: Format,
    mip: u32,
    layer: u32,
) -> u32 {
    let framebuffer = if matches!(source, Source::Window { .. }) {
        0
    } else {
        machine.temporary(Kind::Framebuffer)
    };
    machine.set(Slot::Framebuffer(DRAW_FRAMEBUFFER), [framebuffer]);
    attach(machine, source, format.attachment_point(), mip, layer);
    framebuffer
}

/// To the framebuffer that is bound for drawing.
pub fn attach(machine: &Machine, source: Source, point: u32, mip: u32, layer: u32) {
    let (gl, mip) = (machine.gl, mip as i32);
    match source {
        Source::Window { .. } => {}
        Source::Renderbuffer(name) => {
            gl.glFramebufferRenderbuffer(FRAMEBUFFER, point, RENDERBUFFER, name)
        }
        Source::Texture { name, target: target @ (TEXTURE_2D | TEXTURE_2D_MULTISAMPLE) } => {
            gl.glFramebufferTexture2D(FRAMEBUFFER, point, target, name, mip);
        }
        Source::Texture { name, target: TEXTURE_CUBE_MAP } => {
            gl.glFramebufferTexture2D(
                FRAMEBUFFER,
                point,
                TEXTURE_CUBE_MAP_POSITIVE_X + layer,
                name,
                mip,
            );
        }
        Source::Texture { name, .. } => {
            gl.glFramebufferTextureLayer(FRAMEBUFFER, point, name, mip, layer as i32)
        }
    }
}

/// `samples` is 1 without multisampling.
pub fn renderbuffer(machine: &mut Machine, format: Format, size: [u32; 2], samples: u32) -> u32 {
    let name = machine.temporary(Kind::Renderbuffer);
    machine.set(Slot::Renderbuffer, [name]);
    let (gl, format, [width, height]) = (machine.gl, storable(format), size.map(u32::cast_signed));
    match samples as i32 {
        ..2 => gl.glRenderbufferStorage(RENDERBUFFER, format, width, height),
        samples => {
            gl.glRenderbufferStorageMultisample(RENDERBUFFER, samples, format, width, height)
        }
    }
    name
}

pub fn texture(machine: &mut Machine, format: Format, [width, height]: [u32; 2]) -> u32 {
    let name = machine.temporary(Kind::Texture);
    machine.set(Slot::Texture { unit: 0, target: TEXTURE_2D }, [name]);
    machine.set(Slot::ActiveTexture, [TEXTURE0]);
    let (gl, [width, height]) = (machine.gl, [width, height].map(u32::cast_signed));
    if format.internal == DEPTH_COMPONENT32_OES {
        // Mesa gives windows this format, and has no other way to ask for it.
        machine.set(Slot::Buffer(PIXEL_UNPACK_BUFFER), [0]);
        let (depth, none) = (DEPTH_COMPONENT, std::ptr::null());
        // SAFETY: null asks for storage with no contents.
        unsafe {
            gl.glTexImage2D(
                TEXTURE_2D,
                0,
                depth as i32,
                width,
                height,
                0,
                depth,
                UNSIGNED_INT,
                none,
            )
        };
    } else {
        gl.glTexStorage2D(TEXTURE_2D, 1, storable(format), width, height);
    }
    name
}

/// Something to attach that a blit from an image of this format can fill.
pub fn image_like(machine: &mut Machine, format: Format, size: [u32; 2]) -> Source {
    match format.internal {
        DEPTH_COMPONENT32_OES => {
            Source::Texture { name: texture(machine, format, size), target: TEXTURE_2D }
        }
        _ => Source::Renderbuffer(renderbuffer(machine, format, size, 1)),
    }
}

fn storable(format: Format) -> u32 {
    if format.internal == BGRA8_EXT { RGBA8 } else { format.internal }
}

pub fn bind_for_reading(machine: &mut Machine, framebuffer: u32) {
    if framebuffer == 0 && machine.features.version >= 30 {
        machine.set(Slot::WindowReadBuffer, [BACK]);
    }
    // OpenGL ES 2.0 has one binding for both.
    let target = if machine.features.version >= 30 { READ_FRAMEBUFFER } else { DRAW_FRAMEBUFFER };
    machine.set(Slot::Framebuffer(target), [framebuffer]);
}

/// Resolves a multisampled source.
pub fn blit(machine: &mut Machine, from: u32, to: u32, aspects: u32, size: [u32; 2]) {
    bind_for_reading(machine, from);
    machine.set(Slot::Framebuffer(DRAW_FRAMEBUFFER), [to]);
    for capability in [SCISSOR_TEST, RASTERIZER_DISCARD, DITHER] {
        machine.set(Slot::Enabled(capability), [FALSE]);
    }
    let [width, height] = size.map(u32::cast_signed);
    machine.gl.glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, aspects, NEAREST);
}

/// Sets up for writing every pixel of a rectangle of the bound framebuffer as it is.
pub fn write_plainly(machine: &mut Machine, rectangle: [u32; 4]) {
    let switches = [SCISSOR_TEST, RASTERIZER_DISCARD, DITHER, CULL_FACE, DEPTH_TEST, STENCIL_TEST];
    switches.into_iter().for_each(|it| machine.set(Slot::Enabled(it), [FALSE]));
    machine.set(Slot::Blend(0), [FALSE, ONE, ZERO, ONE, ZERO, FUNC_ADD, FUNC_ADD, 1, 1, 1, 1]);
    machine.set(Slot::Arguments(Id::glViewport), rectangle);
}

/// The bottom row comes first. `pixel_type` is `UNSIGNED_BYTE`, or `UNSIGNED_INT` for integers.
pub fn read_pixels(
    machine: &mut Machine,
    framebuffer: u32,
    [width, height]: [u32; 2],
    pixel_type: u32,
) -> Vec<u8> {
    bind_for_reading(machine, framebuffer);
    machine.set(Slot::PixelStore(PACK_ALIGNMENT), [4]);
    if machine.features.version >= 30 {
        machine.set(Slot::Buffer(PIXEL_PACK_BUFFER), [0]);
    }
    if machine.features.version >= 30 || machine.features.has("GL_NV_pack_subimage") {
        for name in [PACK_ROW_LENGTH, PACK_SKIP_PIXELS, PACK_SKIP_ROWS] {
            machine.set(Slot::PixelStore(name), [0]);
        }
    }
    if machine.features.has("GL_ANGLE_pack_reverse_row_order") {
        machine.set(Slot::PixelStore(PACK_REVERSE_ROW_ORDER_ANGLE), [FALSE]);
    }
    let (format, bytes) = if pixel_type == UNSIGNED_INT { (RGBA_INTEGER, 16) } else { (RGBA, 4) };
    let mut pixels = vec![0u8; width as usize * height as usize * bytes];
    // SAFETY: with the packing set above, that is the size of the rectangle.
    unsafe {
        machine.gl.glReadPixels(
            0,
            0,
            width as i32,
            height as i32,
            format,
            pixel_type,
            pixels.as_mut_ptr().cast(),
        );
    }
    pixels
}
