//! SPIR-V as text.

mod cross;
mod source;

pub use cross::{run_translator, translate_in_child};
pub use source::{glsl, hlsl};

use crate::error::{Result, guarded};

/// The whole module as assembly, with every entry point and its debug information.
pub fn disassemble(spirv: &[u8]) -> Result<String> {
    guarded(|| Ok(drawscope_spirv::disassemble(spirv)?))
}
