//! Everything that the host knows about SPIR-V, and does to it.
//!
//! - [`reflect`] says what an entry point reads and writes, and counts its work.
//! - [`flat_shader`], [`counting_shader`] and [`one_texel_shader`] make the experiments' variants.
//! - [`glsl`], [`hlsl`] and [`disassemble`] print it.
//! - [`ir3`] reads the machine code of Adreno GPUs.
//! - [`compile_replacement`] turns a user's file into code that fits in the original's place.
//!
//! SPIR-V goes in and out as bytes. Every shader that is made here has the entry point name of the
//! one that it stands in for. Only compiling, assembling and validating need other programs.

mod error;
mod flow;
mod ir;
pub mod ir3;
mod reflect;
mod replace;
mod rewrite;
mod text;

use drawscope_capture::Stage;
pub use error::ShaderError;
pub use reflect::{
    ImageShape, InterfaceSlot, Reflection, Resource, ResourceKind, SamplerUse, reflect,
};
pub use replace::{
    assemble, check_replacement, compile_replacement, compile_text, replacement_text, validate,
};
pub use rewrite::{Alpha, counting_shader, flat_shader, minimal_counting_shader, one_texel_shader};
pub use text::{disassemble, glsl, hlsl, run_translator, translate_in_child};

/// One entry point of a module, as a pipeline uses it.
#[derive(Clone, Copy, Debug)]
pub struct ShaderCode<'a> {
    pub spirv: &'a [u8],
    pub stage: Stage,
    pub entry_point: &'a str,
    /// Each constant's id and its bytes, little-endian. Others keep their defaults.
    pub specialization: &'a [(u32, u64)],
}

impl<'a> ShaderCode<'a> {
    /// With no specialization.
    pub fn new(spirv: &'a [u8], stage: Stage, entry_point: &'a str) -> Self {
        Self { spirv, stage, entry_point, specialization: &[] }
    }
}
