//! What Android's loader looks for in a layer, since it reads no manifest and negotiates nothing.
//!
//! It calls these before any instance exists, and may then unload the library.

use std::ffi::c_char;

use crate::vk::{self, Status};

/// The two lookups below are named after it.
const NAME: &str = "VK_LAYER_DRAWSCOPE_capture";
const VULKAN_1_4: u32 = 1 << 22 | 4 << 12;

fn letters(text: &str) -> [c_char; 256] {
    std::array::from_fn(|at| text.as_bytes().get(at).map_or(0, |byte| *byte as c_char))
}

/// # Safety
/// `count` must be valid, and `out` null or have room for that many.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkEnumerateInstanceLayerProperties(
    count: *mut u32,
    out: *mut vk::LayerProperties,
) -> Status {
    // SAFETY: passed on to the caller.
    unsafe { list_layer(count, out) }
}

/// The loader shows device calls only to a layer whose two descriptions are the same bytes.
///
/// # Safety
/// As for the instance's.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkEnumerateDeviceLayerProperties(
    _gpu: vk::PhysicalDevice,
    count: *mut u32,
    out: *mut vk::LayerProperties,
) -> Status {
    // SAFETY: passed on to the caller. Calling the export above might reach the loader's own.
    unsafe { list_layer(count, out) }
}

unsafe fn list_layer(count: *mut u32, out: *mut vk::LayerProperties) -> Status {
    // SAFETY: passed on to the caller.
    unsafe {
        if !out.is_null() {
            if *count == 0 {
                return Status::INCOMPLETE;
            }
            out.write(vk::LayerProperties {
                layer_name: letters(NAME),
                spec_version: VULKAN_1_4,
                implementation_version: 1,
                description: letters("drawscope's capture layer"),
            });
        }
        *count = 1;
    }
    Status::SUCCESS
}

/// # Safety
/// `count` must be valid.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkEnumerateInstanceExtensionProperties(
    _layer: *const c_char,
    count: *mut u32,
    _out: *mut vk::ExtensionProperties,
) -> Status {
    // SAFETY: passed on to the caller.
    unsafe { *count = 0 };
    Status::SUCCESS
}

/// # Safety
/// Called by the loader.
#[unsafe(export_name = "VK_LAYER_DRAWSCOPE_captureGetInstanceProcAddr")]
pub unsafe extern "system" fn instance_lookup(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::VoidFunction {
    // SAFETY: the loader's arguments are passed on.
    unsafe { super::instance_lookup(instance, name) }
}

/// # Safety
/// Called by the loader.
#[unsafe(export_name = "VK_LAYER_DRAWSCOPE_captureGetDeviceProcAddr")]
pub unsafe extern "system" fn device_lookup(
    device: vk::Device,
    name: *const c_char,
) -> vk::VoidFunction {
    // SAFETY: the loader's arguments are passed on.
    unsafe { super::device_lookup(device, name) }
}
