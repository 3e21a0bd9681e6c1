//! Variants of a shader with one kind of work taken away.

mod editor;
mod flat;
mod never;
mod one_texel;
mod sweep;

pub use flat::{Alpha, counting_shader, flat_shader, minimal_counting_shader};
pub use one_texel::one_texel_shader;
