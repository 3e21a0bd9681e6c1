//! What the cases are built from. A [`Gpu`] owns every object made through it.

mod buffer;
mod commands;
mod descriptors;
mod device;
mod image;
mod instance;
mod pass;
mod pipeline;
mod run;
mod scene;
mod shader;
mod stand_in;
mod window;

pub use anyhow::{Result, ensure};
pub use ash::{Device, ext, khr, vk};
pub use bytemuck::{bytes_of, cast_slice};
pub use vk::{BufferUsageFlags as BufferUsage, ImageLayout, ImageUsageFlags as ImageUsage};
pub use vk::{PipelineStageFlags as Stages, ShaderStageFlags as Shaders};

pub use buffer::*;
pub use descriptors::*;
pub use device::*;
pub use image::*;
pub use instance::*;
pub use pass::*;
pub use pipeline::*;
pub use run::*;
pub use scene::*;
pub use shader::*;
