//! What an offscreen OpenGL ES program needs before it can draw. The demo and the zoo share it.
#![allow(unsafe_code, reason = "it calls the driver")]

use std::ffi::c_void;

use anyhow::{Context as _, Result, ensure};
pub use glow;
use glow::HasContext;
pub use khronos_egl as egl;

const PLATFORM_SURFACELESS: egl::Enum = 0x31DD;

/// A display that needs no window system.
pub struct Display {
    pub egl: egl::DynamicInstance<egl::EGL1_5>,
    pub display: egl::Display,
    pub config: egl::Config,
}

// SAFETY: EGL's displays and configs belong to no thread.
unsafe impl Sync for Display {}

impl Display {
    /// Its surfaces have 8-bit colour, depth and stencil, with this many samples or 0.
    pub fn open(samples: i32) -> Result<Self> {
        // SAFETY: loading EGL runs only the system's own start-up code.
        let egl = unsafe { egl::DynamicInstance::<egl::EGL1_5>::load_required() };
        let egl = egl.context("cannot load EGL 1.5")?;
        // SAFETY: the default display is no pointer.
        let candidates = unsafe {
            let none = [egl::ATTRIB_NONE];
            let surfaceless =
                egl.get_platform_display(PLATFORM_SURFACELESS, egl::DEFAULT_DISPLAY, &none);
            [surfaceless.ok(), egl.get_display(egl::DEFAULT_DISPLAY)]
        };
        let display = candidates.into_iter().flatten().find(|it| egl.initialize(*it).is_ok());
        let display = display.context("EGL has no display")?;
        let wanted = [
            [egl::SURFACE_TYPE, egl::PBUFFER_BIT],
            [egl::RENDERABLE_TYPE, egl::OPENGL_ES2_BIT],
            [egl::RED_SIZE, 8],
            [egl::ALPHA_SIZE, 8],
            [egl::DEPTH_SIZE, 24],
            [egl::STENCIL_SIZE, 8],
            [egl::SAMPLES, samples],
            [egl::NONE; 2],
        ];
        let config = egl.choose_first_config(display, wanted.as_flattened())?;
        Ok(Self { config: config.context("EGL has no fitting config")?, egl, display })
    }

    pub fn context(
        &self,
        major_version: i32,
        shares_with: Option<egl::Context>,
    ) -> Result<egl::Context> {
        let wanted = [egl::CONTEXT_MAJOR_VERSION, major_version, egl::NONE];
        let context = self.egl.create_context(self.display, self.config, shares_with, &wanted);
        context.with_context(|| format!("cannot create an OpenGL ES {major_version} context"))
    }

    pub fn surface(&self, [width, height]: [i32; 2]) -> Result<egl::Surface> {
        let wanted = [egl::WIDTH, width, egl::HEIGHT, height, egl::NONE];
        Ok(self.egl.create_pbuffer_surface(self.display, self.config, &wanted)?)
    }

    pub fn make_current(
        &self,
        context: Option<egl::Context>,
        surface: Option<egl::Surface>,
    ) -> Result<()> {
        Ok(self.egl.make_current(self.display, surface, surface, context)?)
    }

    pub fn address(&self, name: &str) -> *const c_void {
        self.egl.get_proc_address(name).map_or(std::ptr::null(), |it| it as *const c_void)
    }

    /// The functions that `eglGetProcAddress` gives. A context must be current.
    pub fn functions(&self) -> glow::Context {
        // SAFETY: EGL gives each name's own function.
        unsafe { glow::Context::from_loader_function(|name| self.address(name)) }
    }
}

/// Links shaders, each given with its type. `position` is attribute 0 and `extra` attribute 1.
pub fn program(gl: &glow::Context, shaders: &[(u32, &str)]) -> Result<glow::Program> {
    // SAFETY: these calls follow no pointer.
    unsafe {
        let program = gl.create_program().map_err(anyhow::Error::msg)?;
        let mut attached = Vec::new();
        for (kind, source) in shaders {
            let shader = gl.create_shader(*kind).map_err(anyhow::Error::msg)?;
            gl.shader_source(shader, source);
            gl.compile_shader(shader);
            ensure!(gl.get_shader_compile_status(shader), "{}", gl.get_shader_info_log(shader));
            gl.attach_shader(program, shader);
            attached.push(shader);
        }
        gl.bind_attrib_location(program, 0, "position");
        gl.bind_attrib_location(program, 1, "extra");
        gl.link_program(program);
        ensure!(gl.get_program_link_status(program), "{}", gl.get_program_info_log(program));
        for shader in attached {
            gl.detach_shader(program, shader);
            gl.delete_shader(shader);
        }
        Ok(program)
    }
}

/// Of the framebuffer that is bound for reading, as RGBA with the bottom row first.
pub fn pixels(gl: &glow::Context, [width, height]: [i32; 2]) -> Vec<u8> {
    let mut pixels = vec![0; (4 * width * height) as usize];
    let room = glow::PixelPackData::Slice(Some(&mut pixels));
    // SAFETY: that is the size of the rectangle.
    unsafe { gl.read_pixels(0, 0, width, height, glow::RGBA, glow::UNSIGNED_BYTE, room) };
    pixels
}
