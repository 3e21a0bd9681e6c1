//! SPIR-V as text.

mod cross;
mod disassembly;
mod source;

pub use cross::{run_translator, translate_in_child};
pub use disassembly::disassemble;
pub use source::{glsl, hlsl};
