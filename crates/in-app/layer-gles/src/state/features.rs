//! What a context can do.

use crate::gl::Gl;
use crate::gl::names::*;

pub struct Features {
    /// 20, 30, 31 or 32.
    pub version: u32,
    pub renderer: String,
    pub driver: String,
    pub extensions: Vec<String>,
    /// The "GPU" is a rasteriser on the CPU.
    pub is_software: bool,
    pub has_debug: bool,
    pub has_timers: bool,
    pub has_vertex_arrays: bool,
    pub has_anisotropy: bool,
    pub has_srgb_switch: bool,
    pub draw_buffers: u32,
}

impl Features {
    /// Of the current context. `None` for desktop OpenGL and OpenGL ES 1.
    pub fn of(gl: Gl) -> Option<Self> {
        let text = gl.string(VERSION);
        let (number, driver) = text.strip_prefix("OpenGL ES ")?.split_at_checked(3)?;
        let version = number.replace('.', "").parse().ok().filter(|it| *it >= 20)?;
        let extensions: Vec<_> = gl.string(EXTENSIONS).split_whitespace().map(From::from).collect();
        let has = |name: &str| extensions.iter().any(|it: &String| it == name);
        let renderer = gl.string(RENDERER);
        let software = ["llvmpipe", "softpipe", "SwiftShader"];
        Some(Self {
            version,
            driver: driver.trim().to_owned(),
            is_software: software.iter().any(|name| renderer.contains(name)),
            has_debug: version >= 32 || has("GL_KHR_debug"),
            has_timers: has("GL_EXT_disjoint_timer_query"),
            has_vertex_arrays: version >= 30 || has("GL_OES_vertex_array_object"),
            has_anisotropy: has("GL_EXT_texture_filter_anisotropic"),
            has_srgb_switch: has("GL_EXT_sRGB_write_control"),
            draw_buffers: if version >= 30 { gl.integer(MAX_DRAW_BUFFERS).min(8) } else { 1 },
            renderer,
            extensions,
        })
    }

    pub fn has(&self, extension: &str) -> bool {
        self.extensions.iter().any(|it| it == extension)
    }

    /// The framebuffer at a target.
    pub fn bound(&self, gl: Gl, target: u32) -> u32 {
        let is_read = target == READ_FRAMEBUFFER && self.version >= 30;
        gl.integer(if is_read { READ_FRAMEBUFFER_BINDING } else { FRAMEBUFFER_BINDING })
    }
}
