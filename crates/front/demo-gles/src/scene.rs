//! A lakeside in two passes. Four of its draws each have a planted problem.

use anyhow::{Error, Result};
use clap::ValueEnum;
use drawscope_demo_gles::glow::{self, HasContext};
use drawscope_demo_gles::program;
use serde::Serialize;

use crate::meshes::{self, Vertex};

#[derive(Clone, Copy, PartialEq, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Problem {
    Shader,
    Texture,
    Geometry,
    Overdraw,
}

/// The work in each problem. CPUs and GPUs are good at different things, so each has its own.
struct Amounts {
    waves: f32,
    grain_samples: f32,
    knot_triangles: u32,
    knot_ripples: f32,
    mist_layers: i32,
}

const ON_CPU: Amounts = Amounts {
    waves: 40.0,
    grain_samples: 24.0,
    knot_triangles: 20_000,
    knot_ripples: 56.0,
    mist_layers: 24,
};
const ON_GPU: Amounts = Amounts {
    waves: 96.0,
    grain_samples: 16.0,
    knot_triangles: 200_000,
    knot_ripples: 48.0,
    mist_layers: 16,
};
/// 64 MiB, which is more than the last-level cache of most CPUs and GPUs.
const HUGE_TEXTURE_SIDE: i32 = 4096;

macro_rules! shader {
    ($file:literal) => {
        concat!(
            "#version 300 es\nprecision highp float;\n",
            include_str!(concat!("../shaders/", $file))
        )
    };
}

#[derive(Clone)]
pub struct Draw {
    pub name: String,
    pub problem: Option<Problem>,
    material: Material,
    /// With its number of vertices.
    mesh: (glow::VertexArray, i32),
    instances: i32,
    texture: Option<glow::Texture>,
    is_blended: bool,
    /// Its centre, and half its width and height.
    place: [f32; 4],
    tint: [f32; 4],
    /// Its depth, and how much work its shader does.
    amounts: [f32; 2],
}

#[derive(Clone)]
struct Material {
    program: glow::Program,
    uniforms: [Option<glow::UniformLocation>; 3],
}

pub struct Scene<'a> {
    gl: &'a glow::Context,
    size: [i32; 2],
    has_labels: bool,
    framebuffer: glow::Framebuffer,
    pub draws: Vec<Draw>,
    /// How many of the draws go to `framebuffer`. The rest go to the surface.
    offscreen: usize,
}

impl<'a> Scene<'a> {
    pub fn new(
        gl: &'a glow::Context,
        size: [i32; 2],
        is_cpu: bool,
        fixed: &[Problem],
        wants_labels: bool,
    ) -> Result<Self> {
        let has_labels = wants_labels && gl.supports_debug();
        let (amounts, maker) = (if is_cpu { ON_CPU } else { ON_GPU }, Maker { gl, has_labels });
        let planted = |problem| (!fixed.contains(&problem)).then_some(problem);
        let on_mesh = |name, fragment| maker.material(name, shader!("place.vert"), fragment);
        let (lit, panel) =
            (on_mesh("Lit", shader!("lit.frag"))?, on_mesh("Panel", shader!("panel.frag"))?);
        let (square, hills, cone) = (
            maker.mesh(&meshes::square())?,
            maker.mesh(&meshes::hills())?,
            maker.mesh(&meshes::cone())?,
        );
        let draw = |name: &str, material: &Material, mesh, place, tint, depth| Draw {
            name: name.to_owned(),
            problem: None,
            material: material.clone(),
            mesh,
            instances: 1,
            texture: None,
            is_blended: false,
            place,
            tint,
            amounts: [depth, 0.0],
        };
        let working =
            |draw: Draw, problem, work| Draw { problem, amounts: [draw.amounts[0], work], ..draw };

        // Back to front, so that leaving out a draw uncovers no other.
        let sky = on_mesh("Sky", shader!("sky.frag"))?;
        let mut draws = vec![
            draw("Sky", &sky, square, [0.0, 0.5, 1.0, 0.5], [0.3, 0.5, 0.9, 1.0], 0.9),
            draw("Far hills", &lit, hills, [0.3, 0.25, 1.4, 0.35], [0.45, 0.5, 0.65, 1.0], 0.8),
            draw("Near hills", &lit, hills, [-0.2, 0.0, 1.3, 0.3], [0.3, 0.5, 0.3, 1.0], 0.7),
        ];
        draws.extend((0..12).map(|at| {
            let (x, height) = (at as f32 / 6.0 - 0.92, 0.1 + 0.03 * (at as f32 * 2.4).sin());
            let place = [x, height - 0.25, 0.035, height];
            draw(&format!("Tree {at}"), &lit, cone, place, [0.1, 0.4, 0.2, 1.0], 0.6)
        }));

        let water = on_mesh("Water", shader!("water.frag"))?;
        let lake = draw("Lake", &water, square, [0.0, -0.65, 1.0, 0.35], [0.1, 0.3, 0.5, 1.0], 0.5);
        let problem = planted(Problem::Shader);
        draws.push(working(lake, problem, problem.map_or(2.0, |_| amounts.waves)));

        let (granite, problem) =
            (on_mesh("Granite", shader!("granite.frag"))?, planted(Problem::Texture));
        let texture = Some(maker.noise(problem.map_or(16, |_| HUGE_TEXTURE_SIDE))?);
        let stone = draw("Standing stone", &granite, cone, [-0.55, -0.1, 0.25, 0.6], [0.7; 4], 0.4);
        draws.push(working(Draw { texture, ..stone }, problem, amounts.grain_samples));

        let gold = maker.material("Gold", shader!("gold.vert"), shader!("lit.frag"))?;
        let problem = planted(Problem::Geometry);
        let mesh = maker.mesh(&meshes::knot(problem.map_or(500, |_| amounts.knot_triangles)))?;
        let knot =
            draw("Golden knot", &gold, mesh, [0.55, 0.1, 0.09, 0.16], [1.0, 0.8, 0.2, 1.0], 0.3);
        draws.push(working(knot, problem, amounts.knot_ripples));

        let (haze, problem) = (on_mesh("Haze", shader!("mist.frag"))?, planted(Problem::Overdraw));
        let (instances, height) = problem.map_or((1, 0.1), |_| (amounts.mist_layers, 0.9));
        let tint = [0.9, 0.8, 0.8, 0.25 / instances as f32];
        let mist = draw("Mist", &haze, square, [0.0, -0.1, 1.0, height], tint, 0.2);
        draws.push(Draw { instances, is_blended: true, problem, ..mist });

        let (offscreen, (framebuffer, picture)) = (draws.len(), maker.target(size)?);
        let grade = on_mesh("Grade", shader!("grade.frag"))?;
        let graded = draw("Colour grade", &grade, square, [0.0, 0.0, 1.0, 1.0], [1.0; 4], 0.0);
        draws.push(Draw { texture: Some(picture), ..graded });
        draws.extend((0..4).map(|at| {
            let place = [0.45 + 0.15 * at as f32, -0.85, 0.06, 0.09];
            let button =
                draw(&format!("Button {at}"), &panel, square, place, [0.05, 0.05, 0.1, 0.7], 0.0);
            Draw { is_blended: true, ..button }
        }));
        Ok(Self { gl, size, has_labels, framebuffer, draws, offscreen })
    }

    pub fn draw(&self, left_out: Option<usize>) {
        let gl = self.gl;
        let passes = [
            ("Lakeside", Some(self.framebuffer), 0..self.offscreen),
            ("Grade and interface", None, self.offscreen..self.draws.len()),
        ];
        for (name, framebuffer, draws) in passes {
            // SAFETY: a context is current, and every array is in a buffer.
            self.labelled(name, || unsafe {
                gl.bind_framebuffer(glow::FRAMEBUFFER, framebuffer);
                gl.viewport(0, 0, self.size[0], self.size[1]);
                gl.depth_mask(true);
                gl.clear(
                    glow::COLOR_BUFFER_BIT | glow::DEPTH_BUFFER_BIT | glow::STENCIL_BUFFER_BIT,
                );
                self.switch(glow::DEPTH_TEST, framebuffer.is_some());
                gl.blend_func_separate(
                    glow::SRC_ALPHA,
                    glow::ONE_MINUS_SRC_ALPHA,
                    glow::ZERO,
                    glow::ONE,
                );
                for draw in draws.filter(|at| Some(*at) != left_out).map(|at| &self.draws[at]) {
                    let [place, tint, amounts] = &draw.material.uniforms;
                    gl.use_program(Some(draw.material.program));
                    gl.uniform_4_f32_slice(place.as_ref(), &draw.place);
                    gl.uniform_4_f32_slice(tint.as_ref(), &draw.tint);
                    gl.uniform_2_f32_slice(amounts.as_ref(), &draw.amounts);
                    gl.bind_texture(glow::TEXTURE_2D, draw.texture);
                    gl.bind_vertex_array(Some(draw.mesh.0));
                    self.switch(glow::BLEND, draw.is_blended);
                    gl.depth_mask(!draw.is_blended);
                    let run = || {
                        gl.draw_arrays_instanced(glow::TRIANGLES, 0, draw.mesh.1, draw.instances)
                    };
                    self.labelled(&draw.name, run);
                }
                if framebuffer.is_some() {
                    gl.invalidate_framebuffer(glow::FRAMEBUFFER, &[glow::DEPTH_ATTACHMENT]);
                }
            });
        }
    }

    fn switch(&self, capability: u32, is_on: bool) {
        // SAFETY: a context is current.
        unsafe { if is_on { self.gl.enable(capability) } else { self.gl.disable(capability) } }
    }

    fn labelled(&self, name: &str, work: impl FnOnce()) {
        if !self.has_labels {
            return work();
        }
        // SAFETY: a context is current.
        unsafe {
            self.gl.push_debug_group(glow::DEBUG_SOURCE_APPLICATION, 0, name);
            work();
            self.gl.pop_debug_group();
        }
    }
}

struct Maker<'a> {
    gl: &'a glow::Context,
    has_labels: bool,
}

impl Maker<'_> {
    fn material(&self, name: &str, vertex: &str, fragment: &str) -> Result<Material> {
        let program =
            program(self.gl, &[(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)])?;
        // SAFETY: a context is current.
        unsafe {
            if self.has_labels {
                self.gl.object_label(glow::PROGRAM, program.0.get(), Some(name));
            }
            let uniforms =
                ["place", "tint", "amounts"].map(|it| self.gl.get_uniform_location(program, it));
            Ok(Material { program, uniforms })
        }
    }

    fn mesh(&self, vertices: &[Vertex]) -> Result<(glow::VertexArray, i32)> {
        let gl = self.gl;
        // SAFETY: a context is current, and the pointers are offsets into the buffer.
        unsafe {
            let array = gl.create_vertex_array().map_err(Error::msg)?;
            gl.bind_vertex_array(Some(array));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(gl.create_buffer().map_err(Error::msg)?));
            gl.buffer_data_u8_slice(
                glow::ARRAY_BUFFER,
                bytemuck::cast_slice(vertices),
                glow::STATIC_DRAW,
            );
            for index in 0..2 {
                gl.enable_vertex_attrib_array(index);
                gl.vertex_attrib_pointer_f32(index, 3, glow::FLOAT, false, 24, 12 * index as i32);
            }
            Ok((array, vertices.len() as i32))
        }
    }

    /// Leaves it bound.
    fn texture(&self, name: &str, [width, height]: [i32; 2]) -> Result<glow::Texture> {
        let gl = self.gl;
        // SAFETY: a context is current.
        unsafe {
            let texture = gl.create_texture().map_err(Error::msg)?;
            gl.bind_texture(glow::TEXTURE_2D, Some(texture));
            gl.tex_storage_2d(glow::TEXTURE_2D, 1, glow::RGBA8, width, height);
            for filter in [glow::TEXTURE_MIN_FILTER, glow::TEXTURE_MAG_FILTER] {
                gl.tex_parameter_i32(glow::TEXTURE_2D, filter, glow::NEAREST as i32);
            }
            if self.has_labels {
                gl.object_label(glow::TEXTURE, texture.0.get(), Some(name));
            }
            Ok(texture)
        }
    }

    /// One tile of white noise, repeated.
    fn noise(&self, side: i32) -> Result<glow::Texture> {
        let (texture, tile) = (self.texture("Granite grain", [side; 2])?, side.min(256));
        let mut texels = vec![0; (4 * tile * tile) as usize];
        blake3::Hasher::new().finalize_xof().fill(&mut texels);
        for at in 0..(side / tile).pow(2) {
            let (x, y) = (at % (side / tile) * tile, at / (side / tile) * tile);
            let texels = glow::PixelUnpackData::Slice(Some(&texels));
            // SAFETY: that is the size of a tile.
            unsafe {
                self.gl.tex_sub_image_2d(
                    glow::TEXTURE_2D,
                    0,
                    x,
                    y,
                    tile,
                    tile,
                    glow::RGBA,
                    glow::UNSIGNED_BYTE,
                    texels,
                );
            }
        }
        Ok(texture)
    }

    fn target(&self, size: [i32; 2]) -> Result<(glow::Framebuffer, glow::Texture)> {
        let (gl, picture) = (self.gl, self.texture("Lakeside", size)?);
        // SAFETY: a context is current.
        unsafe {
            let (framebuffer, depth) = (gl.create_framebuffer(), gl.create_renderbuffer());
            let (framebuffer, depth) =
                (framebuffer.map_err(Error::msg)?, depth.map_err(Error::msg)?);
            gl.bind_renderbuffer(glow::RENDERBUFFER, Some(depth));
            gl.renderbuffer_storage(glow::RENDERBUFFER, glow::DEPTH_COMPONENT24, size[0], size[1]);
            gl.bind_framebuffer(glow::FRAMEBUFFER, Some(framebuffer));
            gl.framebuffer_texture_2d(
                glow::FRAMEBUFFER,
                glow::COLOR_ATTACHMENT0,
                glow::TEXTURE_2D,
                Some(picture),
                0,
            );
            gl.framebuffer_renderbuffer(
                glow::FRAMEBUFFER,
                glow::DEPTH_ATTACHMENT,
                glow::RENDERBUFFER,
                Some(depth),
            );
            Ok((framebuffer, picture))
        }
    }
}
