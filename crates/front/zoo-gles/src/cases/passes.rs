//! Framebuffers, and what begins and ends a pass.

use drawscope_demo_gles::Display;

use crate::kit::*;

/// Nothing is ever cleared, so colour, depth and stencil each build up from frame to frame.
pub unsafe fn loaded_attachments() {
    let kit = Kit::new();
    let gl = &kit.gl;
    kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8), (DEPTH_STENCIL_ATTACHMENT, DEPTH24_STENCIL8)]);
    [BLEND, DEPTH_TEST, STENCIL_TEST].into_iter().for_each(|it| gl.enable(it));
    gl.blend_func(ONE, ONE);
    kit.frames_without_clear(|frame| {
        // It passes only if depth and stencil are as the frame before left them.
        gl.stencil_func(EQUAL, frame as i32 - 1, 0xff);
        gl.stencil_op(KEEP, KEEP, INCR);
        kit.tile(kit.plain, 0, -0.1 * frame as f32, [0.2, 0.0, 0.0, 0.2]);
        gl.stencil_func(ALWAYS, 7, 0xff);
        gl.stencil_op(KEEP, KEEP, KEEP);
        kit.tile(kit.plain, 0, 0.5, GREEN_TINT);
    });
}

/// Two colours and depth, then colour and stencil alone.
pub unsafe fn separate_attachments() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let attachments = [
        (COLOR_ATTACHMENT0, RGBA8),
        (COLOR_ATTACHMENT1, RGBA16F),
        (DEPTH_ATTACHMENT, DEPTH_COMPONENT16),
    ];
    let deferred = kit.framebuffer(0, &attachments);
    gl.draw_buffers(&[COLOR_ATTACHMENT0, COLOR_ATTACHMENT1]);
    let masked =
        kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8), (STENCIL_ATTACHMENT, STENCIL_INDEX8)]);
    let two = kit.shaded(
        "uniform vec4 tint; layout(location = 0) out vec4 first; layout(location = 1) out vec4 second;
        void main() { first = tint; second = tint * 4.0; }",
    );
    [DEPTH_TEST, STENCIL_TEST].into_iter().for_each(|it| gl.enable(it));
    gl.stencil_func(ALWAYS, 5, 0xff);
    gl.stencil_op(KEEP, KEEP, REPLACE);
    kit.frames_without_clear(|_| {
        gl.bind_framebuffer(FRAMEBUFFER, Some(deferred));
        (0..2).for_each(|at| gl.clear_buffer_f32_slice(COLOR, at, &[0.0; 4]));
        gl.clear_buffer_f32_slice(DEPTH, 0, &[1.0]);
        kit.tile(two, 0, 0.0, RED_TINT);
        gl.bind_framebuffer(FRAMEBUFFER, Some(masked));
        gl.clear(EVERYTHING);
        kit.tile(kit.plain, 1, 0.0, GREEN_TINT);
        // Clearing again begins another pass.
        gl.clear(COLOR_BUFFER_BIT);
        kit.tile(kit.plain, 2, 0.0, GREEN_TINT);
    });
}

/// Its samples build up, its depth is thrown away, and a blit resolves it.
pub unsafe fn multisampled() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let samples =
        kit.framebuffer(4, &[(COLOR_ATTACHMENT0, RGBA8), (DEPTH_ATTACHMENT, DEPTH_COMPONENT24)]);
    let resolved = kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8)]);
    [BLEND, DEPTH_TEST].into_iter().for_each(|it| gl.enable(it));
    gl.blend_func(ONE, ONE);
    kit.frames_without_clear(|_| {
        gl.bind_framebuffer(FRAMEBUFFER, Some(samples));
        gl.clear(DEPTH_BUFFER_BIT);
        kit.tile(kit.plain, 0, 0.0, [0.2, 0.0, 0.0, 0.2]);
        gl.invalidate_framebuffer(FRAMEBUFFER, &[DEPTH_ATTACHMENT]);
        gl.bind_framebuffer(DRAW_FRAMEBUFFER, Some(resolved));
        gl.blit_framebuffer(
            0,
            0,
            SIZE[0],
            SIZE[1],
            0,
            0,
            SIZE[0],
            SIZE[1],
            COLOR_BUFFER_BIT,
            NEAREST,
        );
        gl.bind_framebuffer(FRAMEBUFFER, Some(resolved));
    });
}

/// A surface's samples cannot be copied. Its first pass begins with a clear, and its second not.
pub unsafe fn multisampled_surface() {
    let kit = Kit::with(4, Display::functions);
    kit.gl.enable(BLEND);
    kit.gl.blend_func(ONE, ONE);
    kit.frames(|_| {
        kit.tile(kit.plain, 0, 0.0, [0.2, 0.0, 0.0, 0.2]);
        // Its edge is slanted, and shows where the samples lie.
        kit.place(kit.plain, 2, 0.0, GREEN_TINT);
        kit.gl.draw_arrays(TRIANGLES, 0, 3);
        kit.gl.invalidate_framebuffer(FRAMEBUFFER, &[DEPTH, STENCIL]);
        kit.gl.flush();
        kit.tile(kit.plain, 0, 0.0, [0.2, 0.0, 0.0, 0.2]);
    });
}

pub unsafe fn labels() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let push: unsafe extern "C" fn(i32, *const std::ffi::c_char) =
        kit.function("glPushGroupMarkerEXT");
    let pop: unsafe extern "C" fn() = kit.function("glPopGroupMarkerEXT");
    let framebuffer = kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8)]);
    gl.object_label(FRAMEBUFFER, framebuffer.0.get(), Some("Canvas"));
    gl.object_label(PROGRAM, kit.plain.0.get(), Some("Plain «tint»"));
    kit.frames_without_clear(|_| {
        gl.push_debug_group(DEBUG_SOURCE_APPLICATION, 0, "World");
        gl.clear(EVERYTHING);
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
        push(0, c"Trees".as_ptr());
        kit.tile(kit.plain, 1, 0.0, RED_TINT);
        pop();
        gl.pop_debug_group();
    });
}

/// Two uploads from a pixel buffer, the first from its start, and then storage with no pixels.
pub unsafe fn pixel_buffer() {
    let kit = Kit::new();
    let gl = &kit.gl;
    kit.texture(TEXTURE_2D);
    let buffer = kit.buffer(PIXEL_UNPACK_BUFFER, &[7; 80]);
    kit.frames_without_clear(|_| {
        for (source, offset) in [(Some(buffer), 0), (Some(buffer), 16), (None, 0)] {
            gl.bind_buffer(PIXEL_UNPACK_BUFFER, source);
            let pixels = PixelUnpackData::BufferOffset(offset);
            gl.tex_image_2d(TEXTURE_2D, 0, RGBA8 as i32, 4, 4, 0, RGBA, UNSIGNED_BYTE, pixels);
        }
        gl.clear(EVERYTHING);
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
    });
}
