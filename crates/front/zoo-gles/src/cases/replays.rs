//! Passes whose replays could go wrong, or could not be undone.

use std::ffi::{c_char, c_void};
use std::sync::atomic::{AtomicPtr, AtomicU8, Ordering::Relaxed};

use drawscope_demo_gles::{Display, program};
use libloading::os::unix::Library;

use crate::kit::*;

const GREEN: [u8; 4] = [0, 255, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const SAMPLING_100: &str = "precision mediump float; uniform sampler2D picture;
    void main() { gl_FragColor = texture2D(picture, vec2(5)); }";

unsafe fn one_texel(kit: &Kit) -> Program {
    kit.texture(TEXTURE_2D);
    let texel = PixelUnpackData::Slice(Some(&GREEN));
    kit.gl.tex_image_2d(TEXTURE_2D, 0, RGBA as i32, 1, 1, 0, RGBA, UNSIGNED_BYTE, texel);
    program(&kit.gl, &[(VERTEX_SHADER, VERTEX_100), (FRAGMENT_SHADER, SAMPLING_100)]).unwrap()
}

/// Draws a tile while the texel is green, and makes it blue before the pass ends. The C library's
/// own `dlsym` gives the function for that, so no preloaded library sees the change.
unsafe fn tile_then_hidden_change(kit: &Kit, program: Program) {
    type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *const c_void;
    type Upload = extern "C" fn(u32, i32, i32, i32, i32, i32, u32, u32, *const u8);
    let dlsym = *Library::new("libc.so.6").unwrap().get::<Dlsym>(b"dlsym").unwrap();
    let driver = Library::new("libGLESv2.so.2").unwrap().into_raw();
    let upload: Upload = function(dlsym(driver, c"glTexSubImage2D".as_ptr()));
    let set =
        |texel: [u8; 4]| upload(TEXTURE_2D, 0, 0, 0, 1, 1, RGBA, UNSIGNED_BYTE, texel.as_ptr());
    set(GREEN);
    kit.tile(program, 0, 0.0, RED_TINT);
    set(BLUE);
    kit.gl.flush();
}

/// Each pass shows the change in one place: its second colour, its depth, a colour that began
/// invalidated, and a storage buffer.
pub unsafe fn hidden_change() {
    let kit = Kit::new();
    let (gl, sampling) = (&kit.gl, one_texel(&kit));
    let shaded = |declared: &str, body: &str| {
        kit.shaded(&format!(
            "uniform sampler2D picture; layout(location = 0) out vec4 first; {declared}
            void main() {{ vec4 texel = texture(picture, uv); first = vec4(1); {body} }}"
        ))
    };
    let second = shaded("layout(location = 1) out vec4 second;", "second = texel;");
    let depth = shaded("", "gl_FragDepth = texel.b / 2.0;");
    let storing =
        shaded("layout(std430, binding = 0) buffer Kept { vec4 kept; };", "kept = texel;");
    gl.bind_buffer_base(
        SHADER_STORAGE_BUFFER,
        0,
        Some(kit.buffer(SHADER_STORAGE_BUFFER, &[0; 16])),
    );
    let two = kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8), (COLOR_ATTACHMENT1, RGBA8)]);
    gl.draw_buffers(&[COLOR_ATTACHMENT0, COLOR_ATTACHMENT1]);
    let deep =
        kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8), (DEPTH_ATTACHMENT, DEPTH_COMPONENT16)]);
    let flat = kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8)]);
    gl.enable(DEPTH_TEST);
    kit.frames_without_clear(|_| {
        for (target, program) in [(two, second), (deep, depth), (flat, sampling), (flat, storing)] {
            gl.bind_framebuffer(FRAMEBUFFER, Some(target));
            match program == sampling {
                true => gl.invalidate_framebuffer(FRAMEBUFFER, &[COLOR_ATTACHMENT0]),
                false => gl.clear(EVERYTHING),
            }
            tile_then_hidden_change(&kit, program);
        }
        gl.bind_framebuffer(FRAMEBUFFER, Some(two));
        gl.read_buffer(COLOR_ATTACHMENT1);
    });
}

unsafe fn hidden_change_on_surface(samples: i32) {
    let kit = Kit::with(samples, Display::functions);
    let sampling = one_texel(&kit);
    kit.frames(|_| tile_then_hidden_change(&kit, sampling));
}

pub unsafe fn hidden_change_in_samples() {
    hidden_change_on_surface(4);
}

/// To be run with the driver held to OpenGL ES 2.0.
pub unsafe fn hidden_change_in_version_2() {
    hidden_change_on_surface(0);
}

/// After each draw it changes rare state that the draw used: a texture's border, a sampler's, and
/// an attribute's integer value.
pub unsafe fn rare_state() {
    let kit = Kit::new();
    let (gl, sampling) = (&kit.gl, one_texel(&kit));
    let sampler = gl.create_sampler().unwrap();
    gl.tex_parameter_i32(TEXTURE_2D, TEXTURE_WRAP_S, CLAMP_TO_BORDER as i32);
    gl.sampler_parameter_i32(sampler, TEXTURE_WRAP_S, CLAMP_TO_BORDER as i32);
    let vertex = VERTEX_100.replace("attribute", "in ivec4 extra; in").replace("varying", "out");
    let vertex = format!("#version 300 es\n{}", vertex.replace("place.x", "float(extra.x)"));
    let fragment = "#version 300 es\nout lowp vec4 colour; void main() { colour = vec4(1); }";
    let placed = program(gl, &[(VERTEX_SHADER, &vertex), (FRAGMENT_SHADER, fragment)]).unwrap();
    kit.frames(|_| {
        gl.bind_sampler(0, None);
        gl.tex_parameter_f32_slice(TEXTURE_2D, TEXTURE_BORDER_COLOR, &GREEN_TINT);
        kit.tile(sampling, 0, 0.0, RED_TINT);
        gl.tex_parameter_f32_slice(TEXTURE_2D, TEXTURE_BORDER_COLOR, &RED_TINT);
        gl.bind_sampler(0, Some(sampler));
        gl.sampler_parameter_f32_slice(sampler, TEXTURE_BORDER_COLOR, &GREEN_TINT);
        kit.tile(sampling, 1, 0.0, RED_TINT);
        gl.sampler_parameter_f32_slice(sampler, TEXTURE_BORDER_COLOR, &RED_TINT);
        for tile in [2, 3] {
            gl.vertex_attrib_4_i32(1, tile, 0, 0, 0);
            kit.tile(placed, 0, 0.0, RED_TINT);
        }
    });
}

/// One pass begins by invalidating its colour, and the next throws it away.
pub unsafe fn invalidated() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let [covered, unused] = [(); 2].map(|()| kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8)]));
    kit.frames_without_clear(|_| {
        gl.bind_framebuffer(FRAMEBUFFER, Some(covered));
        gl.invalidate_framebuffer(FRAMEBUFFER, &[COLOR_ATTACHMENT0]);
        gl.viewport(0, 0, 8 * SIZE[0], 2 * SIZE[1]);
        kit.tile(kit.plain, 0, 0.0, GREEN_TINT);
        gl.bind_framebuffer(FRAMEBUFFER, Some(unused));
        gl.clear(EVERYTHING);
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
        gl.invalidate_framebuffer(FRAMEBUFFER, &[COLOR_ATTACHMENT0]);
        gl.bind_framebuffer(FRAMEBUFFER, Some(covered));
    });
}

/// As a screen recorder does, it draws to one surface while it reads from another.
pub unsafe fn read_surface() {
    let kit = Kit::new();
    let (gl, display, other) = (&kit.gl, &kit.display, kit.display.surface(SIZE).unwrap());
    let bind = |draw, read| {
        let context = Some(kit.context);
        display.egl.make_current(display.display, Some(draw), Some(read), context).unwrap();
    };
    bind(other, other);
    gl.clear_color(0.0, 0.0, 1.0, 1.0);
    gl.clear(EVERYTHING);
    gl.clear_color(0.0, 0.0, 0.0, 0.0);
    bind(kit.surface, kit.surface);
    kit.frames_without_clear(|_| {
        bind(kit.surface, other);
        gl.clear(EVERYTHING);
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
        gl.flush();
        kit.tile(kit.plain, 1, 0.0, GREEN_TINT);
        bind(kit.surface, kit.surface);
        kit.tile(kit.plain, 2, 0.0, GREEN_TINT);
    });
}

/// As on a GPU that bins, what is invalidated and not drawn holds something else each time.
pub unsafe fn left_undefined() {
    static CLEAR: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
    static CALLS: AtomicU8 = AtomicU8::new(0);
    unsafe extern "C" fn invalidate(_: u32, _: i32, _: *const u32) {
        let clear: extern "C" fn(u32, i32, *const f32) = function(CLEAR.load(Relaxed));
        clear(COLOR, 0, [f32::from(CALLS.fetch_add(1, Relaxed)) / 255.0; 4].as_ptr());
    }
    let driver = |name: &str, real: *const c_void| {
        if name == "glClearBufferfv" {
            CLEAR.store(real.cast_mut(), Relaxed);
        }
        if name == "glInvalidateFramebuffer" { invalidate as _ } else { real }
    };
    crate::loader::two_tiles(driver, |address, draw| {
        draw();
        CALLS.store(0, Relaxed);
        let invalidate: extern "C" fn(u32, i32, *const u32) =
            function(address("glInvalidateFramebuffer"));
        invalidate(FRAMEBUFFER, 1, &COLOR);
        function::<extern "C" fn(u32, i32, i32)>(address("glDrawArrays"))(TRIANGLE_STRIP, 0, 4);
    });
}
