//! The two extensions for labels and names, where nothing beneath the layer has them.
//!
//! An XR runtime marks the end of a frame with a label, and Android's drivers often have neither
//! extension. So the layer offers both there, and these take the place of the driver's functions.

use std::ffi::{CStr, c_void};

use super::{Allocator, erase};
use crate::driver::Instance;
use crate::extract::Enabled;
use crate::vk::{self, Status};

pub const DEBUG_UTILS: &CStr = c"VK_EXT_debug_utils";
pub const DEBUG_MARKER: &CStr = c"VK_EXT_debug_marker";

type Any = *const c_void;

pub fn of_instance(instance: &Instance, name: &CStr) -> vk::VoidFunction {
    let function = match name.to_bytes() {
        b"vkSetDebugUtilsObjectNameEXT" | b"vkSetDebugUtilsObjectTagEXT" => accept as *const (),
        b"vkCmdBeginDebugUtilsLabelEXT"
        | b"vkCmdInsertDebugUtilsLabelEXT"
        | b"vkQueueBeginDebugUtilsLabelEXT"
        | b"vkQueueInsertDebugUtilsLabelEXT" => label as *const (),
        b"vkCmdEndDebugUtilsLabelEXT" | b"vkQueueEndDebugUtilsLabelEXT" => end_label as *const (),
        b"vkCreateDebugUtilsMessengerEXT" => create_messenger as *const (),
        b"vkDestroyDebugUtilsMessengerEXT" => destroy_messenger as *const (),
        b"vkSubmitDebugUtilsMessageEXT" => submit_message as *const (),
        _ => return None,
    };
    erase(function).filter(|_| instance.has_debug_utils)
}

/// An app may ask the instance for these, before any device has enabled them.
pub fn marker(name: &CStr) -> vk::VoidFunction {
    erase(match name.to_bytes() {
        b"vkDebugMarkerSetObjectNameEXT" | b"vkDebugMarkerSetObjectTagEXT" => accept as *const (),
        b"vkCmdDebugMarkerBeginEXT" | b"vkCmdDebugMarkerInsertEXT" => label as *const (),
        b"vkCmdDebugMarkerEndEXT" => end_label as *const (),
        _ => return None,
    })
}

pub fn of_device(instance: &Instance, enabled: &Enabled, name: &CStr) -> vk::VoidFunction {
    let has_markers =
        || enabled.extensions.iter().any(|it| it.as_bytes() == DEBUG_MARKER.to_bytes());
    of_instance(instance, name).or_else(|| marker(name).filter(|_| has_markers()))
}

extern "system" fn accept(_device: Any, _info: Any) -> Status {
    Status::SUCCESS
}

extern "system" fn label(_owner: Any, _info: Any) {}

extern "system" fn end_label(_owner: Any) {}

/// Nothing beneath has messages for it.
extern "system" fn create_messenger(_: Any, _info: Any, _: Allocator, out: &mut u64) -> Status {
    *out = 1;
    Status::SUCCESS
}

extern "system" fn destroy_messenger(_instance: Any, _messenger: u64, _: Allocator) {}

extern "system" fn submit_message(_instance: Any, _severity: u32, _kinds: u32, _data: Any) {}
