//! SPIR-V as text.

mod disassembly;
mod source;

pub use disassembly::disassemble;
pub use source::{glsl, hlsl};
