//! A small Vulkan 1.1 renderer: just what the scenes need.

#![allow(unsafe_code, reason = "this module calls the driver")]

mod buffer;
mod descriptor;
mod device;
mod frame;
mod image;
mod pipeline;
mod record;
mod spirv;
mod target;
mod timer;

pub use buffer::{Buffer, HostBuffer};
pub use descriptor::Binding;
pub use device::{Gpu, Labels};
pub use frame::{Constants, Draw, Frame, Geometry, Step};
pub use image::{Filter, Image};
pub use pipeline::{Blend, Depth, Material, PipelineSpec, Stream};
pub use spirv::Shader;
pub(crate) use spirv::shader;
pub use target::{Load, Target};
pub use timer::Timer;
