//! The entry points of trace mode. Every other call goes straight to the driver.
//!
//! Events and annotations that vulkan-shader-profiler has keep its names.

mod buffers;
mod commands;
mod descriptors;
mod device;
mod pipelines;
mod queues;
mod resources;
mod submit;

use std::ffi::CStr;

pub use device::{close_devices_of, prepare, start};

use crate::vk;

pub fn find(name: &CStr) -> vk::VoidFunction {
    let families = [
        buffers::find,
        // Before the commands, since it has those that push with a template.
        descriptors::find,
        commands::find,
        pipelines::find,
        queues::find,
        resources::find,
    ];
    families.iter().find_map(|find| find(name))
}
