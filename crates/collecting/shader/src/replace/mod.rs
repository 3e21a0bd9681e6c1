//! A user's own shader in the place of one of the app's.

mod check;
mod tools;

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

pub use check::check_replacement;
pub use tools::{assemble, compile as compile_text, validate};

use crate::ShaderCode;
use crate::error::{Result, ShaderError, guarded};
use crate::ir::{Module, Operands, Program, is_spirv, stage_of};

const MAX_FILE_BYTES: u64 = 64 << 20;

/// Reads GLSL, HLSL or SPIR-V (binary or text), compiles it for the original's stage and SPIR-V
/// version, and checks that it fits. The result has the original's entry point name.
pub fn compile_replacement(path: &Path, original: &ShaderCode) -> Result<Vec<u8>> {
    let bytes = read(path).map_err(|cause| ShaderError::Io { path: path.to_owned(), cause })?;
    let version = guarded(|| Module::load(original.spirv))?.version;
    let spirv = match is_spirv(&bytes) {
        true => bytes,
        false => tools::compile(path, &encoding_rs::UTF_8.decode(&bytes).0, original, version)?,
    };
    let spirv = guarded(|| with_entry_point_of(original, &spirv))?;
    check_replacement(original, &spirv)?;
    // The app's own shader may use things that an old validator does not know.
    match tools::validate(&spirv) {
        Some(messages) if tools::validate(original.spirv).is_none() => {
            Err(ShaderError::Compile { path: path.to_owned(), messages })
        }
        _ => Ok(spirv),
    }
}

/// For a driver that compiles GLSL itself.
pub fn replacement_text(path: &Path) -> Result<String> {
    let bytes = read(path).map_err(|cause| ShaderError::Io { path: path.to_owned(), cause })?;
    if is_spirv(&bytes) {
        return Err(ShaderError::Mismatch(vec!["OpenGL ES takes GLSL, not SPIR-V".to_owned()]));
    }
    Ok(encoding_rs::UTF_8.decode(&bytes).0.into_owned())
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    match File::open(path)?.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 {
        0 => Err(io::Error::other("the file is empty")),
        1..=MAX_FILE_BYTES => Ok(bytes),
        _ => Err(io::Error::other("the file is over the limit of 64 MiB")),
    }
}

/// Keeps the entry point that is named like the original's, else the only one of its stage.
fn with_entry_point_of(original: &ShaderCode, spirv: &[u8]) -> Result<Vec<u8>> {
    let module = Module::load(spirv)?;
    let (stage, wanted) = (original.stage, original.entry_point);
    let of_stage = module.entry_points.iter().filter(|it| stage_of(it) == Some(stage));
    let names: Vec<&str> = of_stage.map(|it| it.text(2)).collect();
    let mismatch = |cause| Err(ShaderError::Mismatch(vec![cause]));
    let name = match names[..] {
        [only] => only,
        _ if names.contains(&wanted) => wanted,
        [] => return mismatch(format!("it is not a {stage} shader")),
        _ => {
            return mismatch(format!(
                "it has several {stage} entry points, and none is {wanted:?}"
            ));
        }
    };
    let mut alone = Program::new(&module, &ShaderCode::new(spirv, stage, name))?.extract();
    alone.entry_points[0].operands[2] = wanted.into();
    Ok(alone.to_bytes())
}
