//! The layer's own programs: changed copies of the app's, and those that it draws with.

use std::ffi::CString;

use drawscope_capture::Stage;
use drawscope_protocol::Change;
use rustc_hash::FxHashMap;

use crate::describe::Pipeline;
use crate::gl::names::*;
use crate::gl::{Gl, Id};
use crate::state::{Machine, Setting, Slot, value};
use crate::track::STAGES;

/// The host's own rewrites declare it.
const OWN_UNIFORM: &str = "drawscope_zero";

/// They last for one captured frame.
#[derive(Default)]
pub struct Programs {
    built: Vec<Built>,
    /// By the source of the fragment shader.
    own: FxHashMap<String, u32>,
}

pub struct Built {
    pipeline_id: u64,
    pub change: Change,
    /// Absent when no shader changes, so that the app's program serves.
    program: Option<u32>,
    /// Where the copy has each of the app's uniforms and blocks that it still uses.
    slots: FxHashMap<Slot, Slot>,
    /// The locations that only the copy reads. Their arrays may point anywhere.
    pub unfed_attributes: Vec<u32>,
}

impl Programs {
    pub fn build(
        &mut self,
        machine: &Machine,
        pipeline: &Pipeline,
        change: Change,
    ) -> Result<u64, String> {
        let pipeline_id = pipeline.object.id;
        let is_same = |it: &Built| it.pipeline_id == pipeline_id && it.change == change;
        if let Some(known) = self.built.iter().position(is_same) {
            return Ok(known as u64);
        }
        let mut built = Built {
            pipeline_id,
            change,
            program: None,
            slots: FxHashMap::default(),
            unfed_attributes: Vec::new(),
        };
        if !built.change.shaders.is_empty() {
            built.link(machine.gl, machine.features.version, pipeline)?;
        }
        self.built.push(built);
        Ok(self.built.len() as u64 - 1)
    }

    pub fn get(&self, id: u64) -> Result<&Built, String> {
        self.built.get(id as usize).ok_or_else(|| "no such program was built".to_owned())
    }

    /// The copy of a pipeline that counts its fragments, if the host has had one built.
    pub fn counter_of(&self, pipeline_id: u64) -> Option<&Built> {
        self.built.iter().find(|it| it.pipeline_id == pipeline_id && it.change.counts_fragments)
    }

    /// A program that runs this fragment shader, which has no `#version`, on the whole viewport.
    pub fn own(&mut self, gl: Gl, version: u32, fragment: &str) -> Result<u32, String> {
        const VERTEX: &str = "void main() { gl_Position = vec4(gl_VertexID == 1 ? 3 : -1, gl_VertexID == 2 ? 3 : -1, 0, 1); }";
        if let Some(known) = self.own.get(fragment) {
            return Ok(*known);
        }
        let sources = [(Stage::Vertex, VERTEX), (Stage::Fragment, fragment)]
            .map(|(stage, body)| (stage, format!("#version {version}0 es\n{body}")));
        let program = link(gl, &sources, &[])?;
        Ok(*self.own.entry(fragment.to_owned()).or_insert(program))
    }

    pub fn release(self, gl: Gl) {
        let programs = self.built.iter().filter_map(|it| it.program).chain(self.own.into_values());
        programs.for_each(|program| gl.glDeleteProgram(program));
    }
}

impl Built {
    fn link(&mut self, gl: Gl, version: u32, pipeline: &Pipeline) -> Result<(), String> {
        let source = |(stage, original): &(Stage, Option<String>)| {
            let changed = self.change.shaders.iter().find(|it| it.0 == *stage);
            let source =
                changed.map(|it| String::from_utf8_lossy(&it.2).into_owned()).or(original.clone());
            Ok((*stage, source.ok_or("the app gave the driver a program binary")?))
        };
        let sources =
            pipeline.object.stages.iter().map(source).collect::<Result<Vec<_>, String>>()?;
        let copy = *self.program.insert(link(gl, &sources, &pipeline.attributes)?);
        let is_own = sources.iter().any(|(_, source)| source.contains(OWN_UNIFORM));
        self.unfed_attributes = pipeline.fit(gl, copy, version, is_own).map_err(|cause| {
            gl.glDeleteProgram(copy);
            format!("the replacement does not fit the shader that it replaces: {cause}")
        })?;
        for uniform in &pipeline.uniforms {
            let slot = |program, location| Slot::Uniform { program, location, of: uniform.of };
            let found = gl.find(Id::glGetUniformLocation, copy, &uniform.name);
            self.slots
                .extend(found.map(|it| (slot(uniform.program, uniform.location), slot(copy, it))));
        }
        for block in &pipeline.blocks {
            let slot = |program, block| Slot::BlockBinding { program, block };
            let found = gl.find(Id::glGetUniformBlockIndex, copy, &block.name);
            self.slots.extend(found.map(|it| (slot(block.program, block.index), slot(copy, it))));
        }
        Ok(())
    }

    /// What a draw's setting becomes when the draw uses this copy.
    pub fn adapt(&self, (slot, old): Setting) -> Option<Setting> {
        let new = match (slot, self.program) {
            (Slot::Enabled(SCISSOR_TEST), _) if self.change.one_pixel_scissor => value([TRUE]),
            (Slot::Arguments(Id::glScissor), _) if self.change.one_pixel_scissor => {
                value([0, 0, 1, 1])
            }
            (Slot::Program, Some(copy)) => value([copy]),
            (Slot::Uniform { .. } | Slot::BlockBinding { .. }, Some(_)) => {
                return Some((*self.slots.get(&slot)?, old));
            }
            _ => old,
        };
        Some((slot, new))
    }
}

pub fn link(
    gl: Gl,
    sources: &[(Stage, String)],
    attributes: &[(String, u32, u32)],
) -> Result<u32, String> {
    const LONGEST_LOG: u32 = 4096;
    let (program, mut failure) = (gl.glCreateProgram(), None);
    for (stage, source) in sources {
        let shader_type = STAGES.iter().find(|it| it.2 == *stage).map_or(0, |it| it.0);
        let shader = gl.glCreateShader(shader_type);
        // SAFETY: it reads one pointer, and as many bytes there as the length says.
        unsafe { gl.glShaderSource(shader, 1, &source.as_ptr(), &(source.len() as i32)) };
        gl.glCompileShader(shader);
        if gl.value(Id::glGetShaderiv, &[shader, COMPILE_STATUS]) == 0 {
            let log = gl.text(Id::glGetShaderInfoLog, &[shader], LONGEST_LOG);
            failure = Some(format!("the {stage} shader does not compile: {}", log.trim()));
        }
        gl.glAttachShader(program, shader);
        gl.glDeleteShader(shader);
    }
    for (name, location, _) in attributes {
        let name = CString::new(name.as_str()).unwrap_or_default();
        // SAFETY: the name is a C string.
        unsafe { gl.glBindAttribLocation(program, *location, name.as_ptr().cast()) };
    }
    gl.glLinkProgram(program);
    if gl.value(Id::glGetProgramiv, &[program, LINK_STATUS]) != 0 {
        return Ok(program);
    }
    let log = gl.text(Id::glGetProgramInfoLog, &[program], LONGEST_LOG);
    gl.glDeleteProgram(program);
    Err(failure.unwrap_or_else(|| format!("the shaders do not link: {}", log.trim())))
}
