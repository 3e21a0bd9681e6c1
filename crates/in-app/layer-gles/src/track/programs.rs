//! A program's shaders.

use drawscope_capture::Stage;

use crate::gl::names::*;
use crate::gl::{Gl, Id};

/// Each type of shader, its bit in a program pipeline, and its stage.
pub const STAGES: [(u32, u32, Stage); 6] = [
    (VERTEX_SHADER, VERTEX_SHADER_BIT, Stage::Vertex),
    (TESS_CONTROL_SHADER, TESS_CONTROL_SHADER_BIT, Stage::TessellationControl),
    (TESS_EVALUATION_SHADER, TESS_EVALUATION_SHADER_BIT, Stage::TessellationEvaluation),
    (GEOMETRY_SHADER, GEOMETRY_SHADER_BIT, Stage::Geometry),
    (FRAGMENT_SHADER, FRAGMENT_SHADER_BIT, Stage::Fragment),
    (COMPUTE_SHADER, COMPUTE_SHADER_BIT, Stage::Compute),
];

pub fn stage_bit(shader_type: u32) -> u32 {
    STAGES.iter().find(|it| it.0 == shader_type).map_or(0, |it| it.1)
}

/// Each shader's type and source. One that came as a binary is left out.
pub fn attached_sources(gl: Gl, program: u32) -> Vec<(u32, String)> {
    let (mut shaders, mut count) = ([0; STAGES.len()], 0);
    // SAFETY: the driver writes no more names than it is told there is room for.
    unsafe {
        gl.glGetAttachedShaders(program, shaders.len() as i32, &mut count, shaders.as_mut_ptr())
    };
    let source = |&shader: &u32| {
        let get = |name| gl.value(Id::glGetShaderiv, &[shader, name]);
        (get(SHADER_TYPE), gl.text(Id::glGetShaderSource, &[shader], get(SHADER_SOURCE_LENGTH)))
    };
    shaders.iter().take(count as usize).map(source).filter(|it| !it.1.is_empty()).collect()
}
