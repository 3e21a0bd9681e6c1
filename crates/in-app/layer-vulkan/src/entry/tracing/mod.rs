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

use super::unknown_commands;
use crate::trace::{Sharing, Tracer};
use crate::vk;

/// While a dispatch's slice is open, any command that may take time must be seen, to end it.
pub fn find_for(tracer: &Tracer, name: &CStr) -> vk::VoidFunction {
    let starts = |start: &str| name.to_bytes().starts_with(start.as_bytes());
    let is_state =
        ["vkCmdBind", "vkCmdPush", "vkCmdSet"].into_iter().any(starts) && !starts("vkCmdSetEvent");
    let may_end_slice = tracer.stamps.sharing() != Sharing::Never && starts("vkCmd") && !is_state;
    let unknown =
        || unknown_commands::entry(name).map_err(|_| tracer.stamps.stop_sharing()).ok()?;
    let watched = || vk::recording_entry::<commands::Follower>(name).or_else(unknown);
    find(name).or_else(|| may_end_slice.then(watched)?)
}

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
