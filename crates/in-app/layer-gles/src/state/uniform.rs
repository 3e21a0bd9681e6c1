//! The types that uniforms and attributes can have.

use drawscope_capture::Scalar;

use crate::gl::names::*;
use crate::gl::{Gl, Id, enumerant_name};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum UniformType {
    Numbers {
        scalar: Scalar,
        columns: u8,
        rows: u8,
    },
    /// With the target of its texture.
    Sampler(u32),
    Image(u32),
    AtomicCounter,
}

impl UniformType {
    /// The registry's names say all that is needed: `FLOAT_MAT2x3`, `INT_SAMPLER_2D_ARRAY`.
    pub fn of(enumerant: u32) -> Option<Self> {
        let name = enumerant_name(enumerant, "UniformType")?;
        let targets = [
            ("MULTISAMPLE_ARRAY", TEXTURE_2D_MULTISAMPLE_ARRAY),
            ("MULTISAMPLE", TEXTURE_2D_MULTISAMPLE),
            ("CUBE_MAP_ARRAY", TEXTURE_CUBE_MAP_ARRAY),
            ("CUBE", TEXTURE_CUBE_MAP),
            ("2D_ARRAY", TEXTURE_2D_ARRAY),
            ("EXTERNAL", TEXTURE_EXTERNAL_OES),
            ("3D", TEXTURE_3D),
            ("BUFFER", TEXTURE_BUFFER),
        ];
        let target = targets.iter().find(|it| name.contains(it.0)).map_or(TEXTURE_2D, |it| it.1);
        let scalar = match name.split('_').next()? {
            _ if name.contains("SAMPLER") => return Some(Self::Sampler(target)),
            _ if name.contains("IMAGE") => return Some(Self::Image(target)),
            _ if name.contains("ATOMIC") => return Some(Self::AtomicCounter),
            "FLOAT" => Scalar::Float,
            "INT" => Scalar::Signed,
            "UNSIGNED" => Scalar::Unsigned,
            "BOOL" => Scalar::Bool,
            _ => return None,
        };
        let sides: Vec<u8> = name.bytes().filter(u8::is_ascii_digit).map(|it| it - b'0').collect();
        let rows = sides.last().copied().unwrap_or(1);
        let columns = if name.contains("MAT") { sides[0] } else { 1 };
        (rows <= 4 && columns <= 4).then_some(Self::Numbers { scalar, columns, rows })
    }

    pub fn read(self, gl: Gl, program: u32, location: u32) -> [u32; 16] {
        let query = match self {
            Self::Numbers { scalar: Scalar::Float, .. } => Id::glGetUniformfv,
            Self::Numbers { scalar: Scalar::Unsigned, .. } => Id::glGetUniformuiv,
            _ => Id::glGetUniformiv,
        };
        gl.values(query, &[program, location])
    }

    /// To the program in use.
    pub fn write(self, gl: Gl, location: u32, value: &[u32; 16]) {
        use Id::*;
        let Self::Numbers { scalar, columns, rows } = self else {
            return gl.give(glUniform1iv, &[location, 1], value);
        };
        let by_rows = match (scalar, columns) {
            (_, 2) => {
                [glUniform1fv, glUniformMatrix2fv, glUniformMatrix2x3fv, glUniformMatrix2x4fv]
            }
            (_, 3) => {
                [glUniform1fv, glUniformMatrix3x2fv, glUniformMatrix3fv, glUniformMatrix3x4fv]
            }
            (_, 4) => {
                [glUniform1fv, glUniformMatrix4x2fv, glUniformMatrix4x3fv, glUniformMatrix4fv]
            }
            (Scalar::Float, _) => [glUniform1fv, glUniform2fv, glUniform3fv, glUniform4fv],
            (Scalar::Unsigned, _) => [glUniform1uiv, glUniform2uiv, glUniform3uiv, glUniform4uiv],
            _ => [glUniform1iv, glUniform2iv, glUniform3iv, glUniform4iv],
        };
        // A matrix also takes whether it is transposed.
        let arguments = &[location, 1, FALSE][..if columns > 1 { 3 } else { 2 }];
        gl.give(by_rows[usize::from(rows) - 1], arguments, value);
    }
}
