//! What Android's loader looks for in a layer, since it reads no manifest and negotiates nothing.
//!
//! It calls these before any instance exists, and may then unload the library.

use std::ffi::{CStr, c_char};
use std::sync::atomic::{AtomicBool, Ordering};

use drawscope_layer_core::log;

use super::labels::{self, DEBUG_MARKER, DEBUG_UTILS};
use super::{erase, guarded, registry, unknown_commands};
use crate::trace;
use crate::vk::{self, Status};

/// The two lookups below are named after it.
const NAME: &str = "VK_LAYER_DRAWSCOPE_capture";
const VULKAN_1_4: u32 = 1 << 22 | 4 << 12;

static IS_IN_USE: AtomicBool = AtomicBool::new(false);

fn letters(text: &[u8]) -> [c_char; 256] {
    std::array::from_fn(|at| text.get(at).map_or(0, |byte| *byte as c_char))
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
    let layer = vk::LayerProperties {
        layer_name: letters(NAME.as_bytes()),
        spec_version: VULKAN_1_4,
        implementation_version: 1,
        description: letters(b"drawscope's capture layer"),
    };
    // SAFETY: passed on to the caller.
    unsafe { list(&[layer], count, out) }
}

unsafe fn list<T: Copy>(all: &[T], count: *mut u32, out: *mut T) -> Status {
    // SAFETY: passed on to the caller.
    unsafe {
        let length = if out.is_null() { all.len() } else { all.len().min(*count as usize) };
        if !out.is_null() {
            out.copy_from(all.as_ptr(), length);
        }
        *count = length as u32;
        if length < all.len() { Status::INCOMPLETE } else { Status::SUCCESS }
    }
}

fn extension(name: &CStr, spec_version: u32) -> vk::ExtensionProperties {
    vk::ExtensionProperties { extension_name: letters(name.to_bytes()), spec_version }
}

fn markers() -> vk::ExtensionProperties {
    extension(DEBUG_MARKER, 4)
}

/// # Safety
/// As for the layer's.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkEnumerateInstanceExtensionProperties(
    _layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> Status {
    // SAFETY: passed on to the caller.
    unsafe { list(&[extension(DEBUG_UTILS, 2)], count, out) }
}

/// # Safety
/// As for the layer's.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkEnumerateDeviceExtensionProperties(
    _gpu: vk::PhysicalDevice,
    _layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> Status {
    // SAFETY: passed on to the caller.
    unsafe { list(&[markers()], count, out) }
}

/// What the app is told. Android leaves a layer's extensions out of a device's, and keeps from the
/// driver those that it does not have.
unsafe extern "system" fn device_extensions(
    gpu: vk::PhysicalDevice,
    layer: *const c_char,
    count: *mut u32,
    out: *mut vk::ExtensionProperties,
) -> Status {
    // SAFETY: the app's arguments are valid.
    guarded(|| unsafe {
        let instance = registry::instance_of(gpu.0);
        let next = |count, out| {
            instance.table.enumerate_device_extension_properties(gpu, layer, count, out)
        };
        if !layer.is_null() {
            return next(count, out);
        }
        let mut all = match vk::enumerate(next) {
            Ok(all) => all,
            Err(status) => return status,
        };
        let name = |it: &vk::ExtensionProperties| vk::fixed_string(&it.extension_name);
        if all.iter().all(|it| name(it).as_bytes() != DEBUG_MARKER.to_bytes()) {
            all.push(markers());
        }
        list(&all, count, out)
    })
}

/// # Safety
/// Called by the loader.
#[unsafe(export_name = "VK_LAYER_DRAWSCOPE_captureGetInstanceProcAddr")]
pub unsafe extern "system" fn instance_lookup(
    instance: vk::Instance,
    c_name: *const c_char,
) -> vk::VoidFunction {
    IS_IN_USE.store(true, Ordering::Relaxed);
    // SAFETY: the loader's arguments are valid, and are passed on.
    guarded(|| unsafe {
        let (name, next) = (CStr::from_ptr(c_name), super::instance_lookup(instance, c_name));
        match name.to_bytes() {
            b"vkGetInstanceProcAddr" => erase(instance_lookup as *const ()),
            _ if instance == vk::Instance::NULL => next,
            b"vkEnumerateDeviceExtensionProperties" => erase(device_extensions as *const ()),
            _ => next.or(labels::marker(name)).map(|next| device_entry(name).unwrap_or(next)),
        }
    })
}

/// An app may ask the instance for an extension's device functions, as volk does. Other loaders then
/// give a function that goes through the device's layers, but Android's passes the question on.
fn device_entry(name: &CStr) -> vk::VoidFunction {
    if trace::is_on() {
        return super::tracking_entry(name).filter(|_| trace::open());
    }
    super::tracking_entry(name)
        .or_else(|| unknown_commands::entry(name).map_err(|it| log(format_args!("{it}"))).ok()?)
}

/// Since the instance hands out entries that track, every device must be tracked.
pub fn tracks_every_device() -> bool {
    IS_IN_USE.load(Ordering::Relaxed) && !trace::is_on()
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
