//! The ways in which an app reaches the driver, and the kinds of context.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Barrier;

use drawscope_demo_gles::{Display, egl};
use libloading::Library;

use crate::kit::*;

unsafe fn two_tiles(kit: &Kit) {
    kit.frames(|_| {
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
        kit.tile(kit.plain, 2, 0.0, GREEN_TINT);
    });
}

pub unsafe fn proc_address() {
    two_tiles(&Kit::new());
}

pub unsafe fn dlsym() {
    let library = Library::new("libGLESv2.so.2").unwrap();
    let address = |name: &str| {
        library.get::<*const c_void>(name.as_bytes()).map_or(std::ptr::null(), |it| *it)
    };
    two_tiles(&Kit::with(0, |_| glow::Context::from_loader_function(address)));
}

/// It takes each function from whatever library is loaded already, and else from EGL.
pub unsafe fn dlsym_next() {
    unsafe extern "C" {
        fn dlsym(handle: isize, name: *const c_char) -> *const c_void;
    }
    const RTLD_NEXT: isize = -1;
    let address = |display: &Display, name: &CStr| match dlsym(RTLD_NEXT, name.as_ptr()) {
        found if found.is_null() => display.address(name.to_str().unwrap()),
        found => found,
    };
    two_tiles(&Kit::with(0, |it| {
        glow::Context::from_loader_function_cstr(|name| address(it, name))
    }));
}

/// To be run with the driver held to OpenGL ES 2.0.
pub unsafe fn version_2() {
    let kit = Kit::new();
    assert_eq!(kit.gl.version().major, 2);
    kit.gl.enable(DEPTH_TEST);
    two_tiles(&kit);
}

pub unsafe fn android_loader() {
    crate::loader::two_tiles(|_, real| real, |_, draw| draw());
}

/// Its frames end when it reads them back.
pub unsafe fn no_surface() {
    let kit = Kit::new();
    kit.display.make_current(Some(kit.context), None).unwrap();
    kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8)]);
    for frame in 1..=FRAMES {
        kit.gl.clear(EVERYTHING);
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
        kit.tile(kit.plain, 2, 0.0, GREEN_TINT);
        kit.report(frame);
    }
}

/// Each frame, another thread draws a texture with a shared program, and the first shows it.
pub unsafe fn shared_contexts() {
    let kit = Kit::new();
    let (display, plain, barrier) = (&kit.display, kit.plain, Barrier::new(2));
    let shared = display.context(2, Some(kit.context)).unwrap().as_ptr() as usize;
    let corners = kit.buffer(ARRAY_BUFFER, bytemuck::cast_slice(&CORNERS));
    let texture = kit.texture(TEXTURE_2D);
    kit.gl.tex_storage_2d(TEXTURE_2D, 1, RGBA8, SIZE[0], SIZE[1]);
    let showing = kit.shaded("uniform sampler2D drawn; out vec4 colour; void main() { colour = texture(drawn, uv / 8.0); }");
    kit.gl.finish();
    std::thread::scope(|scope| {
        scope.spawn(|| {
            display
                .make_current(Some(egl::Context::from_ptr(shared as *mut c_void)), None)
                .unwrap();
            let gl = display.functions();
            gl.bind_framebuffer(FRAMEBUFFER, gl.create_framebuffer().ok());
            gl.framebuffer_texture_2d(FRAMEBUFFER, COLOR_ATTACHMENT0, TEXTURE_2D, Some(texture), 0);
            gl.viewport(0, 0, SIZE[0], SIZE[1]);
            gl.bind_buffer(ARRAY_BUFFER, Some(corners));
            gl.enable_vertex_attrib_array(0);
            gl.vertex_attrib_pointer_f32(0, 2, FLOAT, false, 0, 0);
            for frame in 1..=FRAMES {
                barrier.wait();
                gl.clear(COLOR_BUFFER_BIT);
                place(&gl, plain, 0, 0.0, [0.0, 0.0, frame as f32 / 3.0, 1.0]);
                gl.draw_arrays(TRIANGLE_STRIP, 0, 4);
                gl.finish();
                barrier.wait();
            }
        });
        kit.frames_without_clear(|_| {
            barrier.wait();
            barrier.wait();
            kit.gl.clear(EVERYTHING);
            kit.gl.bind_texture(TEXTURE_2D, Some(texture));
            kit.tile(showing, 1, 0.0, RED_TINT);
        });
    });
}
