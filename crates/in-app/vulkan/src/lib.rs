//! Vulkan as a layer needs it, generated from one version of `vk.xml`.
//!
//! Names follow the C API without its prefixes: `VkImageType`'s `VK_IMAGE_TYPE_2D` is
//! `ImageType::_2D`, and `VkResult` is [`Status`]. Each `vkCmd*` that a tape can hold has a struct
//! of arguments in [`cmd`] and a variant of [`Command`], which can be copied into an [`Arena`],
//! replayed, and shown as text. Nothing here knows what the commands mean.

// This crate is the boundary with C.
#![allow(unsafe_code)]

#[macro_use]
mod macros;

mod arena;
mod chain;
mod command;
mod format;
mod irregular;
mod text;

#[rustfmt::skip]
#[allow(clippy::all, clippy::undocumented_unsafe_blocks, non_upper_case_globals)]
mod generated {
    pub mod commands;
    pub mod copies;
    pub mod formats;
    pub mod tables;
    pub mod types;
}

/// What the generated code and its macros use.
mod prelude {
    pub use std::ffi::{CStr, c_char, c_void};

    pub use crate::command::Selector;
    pub use crate::text::{Show, Text};
    pub use crate::*;
}

pub use arena::{Arena, Own};
pub use chain::{Chained, Link, enumerate, find, fixed_string, links, slice, string};
pub use command::{Arguments, Recorder};
pub use format::FormatInfo;
pub use generated::commands::{Command, cmd, recording_entry};
pub use generated::tables::{DeviceTable, InstanceTable};
pub use generated::types::*;
pub use irregular::DescriptorSource;
pub use text::Namer;

pub type VoidFunction = Option<unsafe extern "system" fn()>;

pub const WHOLE_SIZE: u64 = !0;
/// Also `VK_REMAINING_ARRAY_LAYERS`.
pub const REMAINING_LEVELS: u32 = !0;
pub const QUEUE_FAMILY_IGNORED: u32 = !0;
/// `VK_QUEUE_FAMILY_EXTERNAL` lies just above it.
pub const QUEUE_FAMILY_FOREIGN: u32 = !2;

pub trait Handle: Copy + Default + Eq {
    const OBJECT_TYPE: ObjectType;
    fn raw(self) -> u64;
    fn from_raw(raw: u64) -> Self;
}

impl Status {
    /// Positive codes such as `TIMEOUT` count as errors here.
    pub fn ok(self) -> Result<(), Status> {
        if self == Self::SUCCESS { Ok(()) } else { Err(self) }
    }
}

impl From<Status> for String {
    fn from(status: Status) -> Self {
        format!("the driver returned VK_{status}")
    }
}
