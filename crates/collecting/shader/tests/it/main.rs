//! Shaders are compiled by glslangValidator or spirv-as as the tests run, and checked by spirv-val.

mod driver;
mod equivalence;
mod flat;
mod ir3;
mod malformed;
mod one_texel;
mod reflection;
mod replacement;
mod support;
mod text;
mod writes;
