//! What the cases share. They draw tiles: squares of 8 pixels in a row of eight.

use std::ffi::c_void;

pub use drawscope_demo_gles::glow::{self, *};
use drawscope_demo_gles::{Display, egl, pixels, program};

pub const SIZE: [i32; 2] = [64, 16];
pub const FRAMES: u32 = 5;
pub const EVERYTHING: u32 = COLOR_BUFFER_BIT | DEPTH_BUFFER_BIT | STENCIL_BUFFER_BIT;
pub const RED_TINT: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
pub const GREEN_TINT: [f32; 4] = [0.0, 1.0, 0.0, 1.0];

/// A tile in the bottom row, from a strip of four corners.
pub const VERTEX_100: &str = "
    attribute vec2 position; uniform vec2 place; varying vec2 uv;
    void main() { uv = position; gl_Position = vec4((place.x + position.x) / 4.0 - 1.0, position.y - 1.0, place.y, 1); }";
pub const TINT_100: &str =
    "precision mediump float; uniform vec4 tint; void main() { gl_FragColor = tint; }";
pub const CORNERS: [f32; 8] = [0.0, 0.0, 1.0, 0.0, 0.0, 1.0, 1.0, 1.0];

pub struct Kit {
    pub display: Display,
    pub context: egl::Context,
    pub surface: egl::Surface,
    pub gl: glow::Context,
    /// Draws a tile in one colour.
    pub plain: Program,
}

impl Kit {
    /// The corners are in a buffer, at attribute 0.
    pub unsafe fn new() -> Self {
        Self::with(0, Display::functions)
    }

    pub unsafe fn with(samples: i32, functions: impl Fn(&Display) -> glow::Context) -> Self {
        let display = Display::open(samples).unwrap();
        let (context, surface) =
            (display.context(2, None).unwrap(), display.surface(SIZE).unwrap());
        display.make_current(Some(context), Some(surface)).unwrap();
        let gl = functions(&display);
        let plain =
            program(&gl, &[(VERTEX_SHADER, VERTEX_100), (FRAGMENT_SHADER, TINT_100)]).unwrap();
        let kit = Self { display, context, surface, gl, plain };
        kit.buffer(ARRAY_BUFFER, bytemuck::cast_slice(&CORNERS));
        kit.gl.enable_vertex_attrib_array(0);
        kit.gl.vertex_attrib_pointer_f32(0, 2, FLOAT, false, 0, 0);
        kit
    }

    /// A program that draws a tile with this GLSL ES 3.10 fragment shader, which gets `uv`.
    pub unsafe fn shaded(&self, fragment: &str) -> Program {
        let vertex = VERTEX_100.replace("attribute", "in").replace("varying", "out");
        let vertex = format!("#version 310 es\n{vertex}");
        let fragment = format!("#version 310 es\nprecision highp float; in vec2 uv;\n{fragment}");
        program(&self.gl, &[(VERTEX_SHADER, &vertex), (FRAGMENT_SHADER, &fragment)]).unwrap()
    }

    pub unsafe fn buffer(&self, target: u32, bytes: &[u8]) -> Buffer {
        let buffer = self.gl.create_buffer().unwrap();
        self.gl.bind_buffer(target, Some(buffer));
        self.gl.buffer_data_u8_slice(target, bytes, DYNAMIC_DRAW);
        buffer
    }

    pub unsafe fn texture(&self, target: u32) -> Texture {
        let texture = self.gl.create_texture().unwrap();
        self.gl.bind_texture(target, Some(texture));
        self.gl.tex_parameter_i32(target, TEXTURE_MIN_FILTER, NEAREST as i32);
        texture
    }

    /// Leaves it bound. Each attachment is a point and a format.
    pub unsafe fn framebuffer(&self, samples: i32, attachments: &[(u32, u32)]) -> Framebuffer {
        let (gl, framebuffer) = (&self.gl, self.gl.create_framebuffer().unwrap());
        gl.bind_framebuffer(FRAMEBUFFER, Some(framebuffer));
        for &(point, format) in attachments {
            let renderbuffer = gl.create_renderbuffer().ok();
            gl.bind_renderbuffer(RENDERBUFFER, renderbuffer);
            gl.renderbuffer_storage_multisample(RENDERBUFFER, samples, format, SIZE[0], SIZE[1]);
            gl.framebuffer_renderbuffer(FRAMEBUFFER, point, RENDERBUFFER, renderbuffer);
        }
        gl.clear(EVERYTHING);
        framebuffer
    }

    pub unsafe fn place(&self, program: Program, tile: u32, depth: f32, tint: [f32; 4]) {
        place(&self.gl, program, tile, depth, tint);
    }

    pub unsafe fn tile(&self, program: Program, tile: u32, depth: f32, tint: [f32; 4]) {
        self.place(program, tile, depth, tint);
        self.gl.draw_arrays(TRIANGLE_STRIP, 0, 4);
    }

    /// For a function that `glow` lacks, or calls only with an offset.
    pub unsafe fn function<F: Copy>(&self, name: &str) -> F {
        function(self.display.address(name))
    }

    /// Each frame begins by clearing the surface, and ends by presenting it.
    pub unsafe fn frames(&self, mut draw: impl FnMut(u32)) {
        self.frames_without_clear(|frame| {
            self.gl.bind_framebuffer(FRAMEBUFFER, None);
            self.gl.clear(EVERYTHING);
            draw(frame);
        });
    }

    pub unsafe fn frames_without_clear(&self, mut draw: impl FnMut(u32)) {
        for frame in 1..=FRAMES {
            draw(frame);
            self.report(frame);
            self.display.egl.swap_buffers(self.display.display, self.surface).unwrap();
            self.report_state();
        }
    }

    pub unsafe fn report(&self, frame: u32) {
        println!("result frame {frame} {}", blake3::hash(&pixels(&self.gl, SIZE)));
        self.report_state();
    }

    #[rustfmt::skip]
    unsafe fn report_state(&self) {
        let gl = &self.gl;
        let mut text = format!("result errors {:?}", [gl.get_error(), gl.get_error()]);
        let of_all = [
            ACTIVE_TEXTURE, CURRENT_PROGRAM, ARRAY_BUFFER_BINDING, ELEMENT_ARRAY_BUFFER_BINDING,
            FRAMEBUFFER_BINDING, RENDERBUFFER_BINDING, TEXTURE_BINDING_2D, TEXTURE_BINDING_CUBE_MAP,
            VIEWPORT, SCISSOR_BOX, SCISSOR_TEST, BLEND, BLEND_SRC_RGB, BLEND_DST_ALPHA, COLOR_WRITEMASK,
            DEPTH_TEST, DEPTH_WRITEMASK, DEPTH_FUNC, STENCIL_TEST, STENCIL_FUNC, STENCIL_REF, CULL_FACE,
            STENCIL_PASS_DEPTH_PASS, DITHER, PACK_ALIGNMENT, COLOR_CLEAR_VALUE,
        ];
        let of_newer = [
            READ_FRAMEBUFFER_BINDING, READ_BUFFER, VERTEX_ARRAY_BINDING, SAMPLER_BINDING,
            COPY_READ_BUFFER_BINDING, COPY_WRITE_BUFFER_BINDING, UNIFORM_BUFFER_BINDING,
            SHADER_STORAGE_BUFFER_BINDING, PIXEL_PACK_BUFFER_BINDING, PACK_ROW_LENGTH,
            RASTERIZER_DISCARD, TEXTURE_BINDING_2D_ARRAY, PROGRAM_PIPELINE_BINDING, DEBUG_OUTPUT,
        ];
        for name in of_all.iter().chain(of_newer.iter().filter(|_| gl.version().major >= 3)) {
            let mut values = [0; 4];
            gl.get_parameter_i32_slice(*name, &mut values);
            text += &format!(" {name:#x}={values:?}");
        }
        let mut attribute = [0.0; 4];
        for name in [VERTEX_ATTRIB_ARRAY_BUFFER_BINDING, VERTEX_ATTRIB_ARRAY_STRIDE, VERTEX_ATTRIB_ARRAY_ENABLED] {
            gl.get_vertex_attrib_parameter_f32_slice(0, name, &mut attribute);
            text += &format!(" {name:#x}={}", attribute[0]);
        }
        println!("{text}");
    }
}

pub unsafe fn function<F: Copy>(address: *const c_void) -> F {
    std::mem::transmute_copy(&address)
}

pub unsafe fn place(gl: &glow::Context, program: Program, tile: u32, depth: f32, tint: [f32; 4]) {
    gl.use_program(Some(program));
    gl.uniform_2_f32(gl.get_uniform_location(program, "place").as_ref(), tile as f32, depth);
    gl.uniform_4_f32_slice(gl.get_uniform_location(program, "tint").as_ref(), &tint);
}
