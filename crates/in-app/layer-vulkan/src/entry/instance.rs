//! Creating and destroying an instance.

use std::ffi::{CStr, c_char};

use drawscope_capture::Api;
use drawscope_layer_core::{Session, is_host_named};

use super::registry::INSTANCES;
use super::{Allocator, guarded, labels, loader};
use crate::driver::Instance;
use crate::vk::{self, Status};

pub const VULKAN_1_1: u32 = 1 << 22 | 1 << 12;

type Create = unsafe extern "system" fn(
    *const vk::InstanceCreateInfo,
    Allocator,
    *mut vk::Instance,
) -> Status;

pub unsafe extern "system" fn create(
    info: *const vk::InstanceCreateInfo,
    allocator: Allocator,
    out: *mut vk::Instance,
) -> Status {
    // SAFETY: the loader passes the app's valid arguments, with its own links in the chain.
    guarded(|| unsafe {
        let next =
            loader::take_next_layer((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
        let Some((next_lookup, create)) = next.and_then(|next| {
            Some((
                next.instance_lookup,
                (next.instance_lookup)(vk::Instance::NULL, c"vkCreateInstance".as_ptr())?,
            ))
        }) else {
            return Status::ERROR_INITIALIZATION_FAILED;
        };
        let status = std::mem::transmute::<unsafe extern "system" fn(), Create>(create)(
            info, allocator, out,
        );
        if status != Status::SUCCESS {
            return status;
        }
        let (handle, info) = (*out, &*info);
        let app = info.p_application_info.as_ref().copied().unwrap_or_default();
        let extensions = vk::slice(info.pp_enabled_extension_names, info.enabled_extension_count);
        let instance = Instance {
            handle,
            table: vk::InstanceTable::load(&|name| next_lookup(handle, name.as_ptr())),
            next_lookup,
            application: vk::string(app.p_application_name),
            has_chained_queries: app.api_version >= VULKAN_1_1
                || is_listed(extensions, c"VK_KHR_get_physical_device_properties2"),
            has_debug_utils: is_listed(extensions, labels::DEBUG_UTILS),
        };
        if is_host_named() {
            // Lets the host tell an app that found no device from one that never used Vulkan.
            Session::open(Api::Vulkan, instance.application.clone(), None, Default::default());
        }
        INSTANCES.add(handle.0, instance);
        status
    })
}

pub unsafe extern "system" fn destroy(handle: vk::Instance, allocator: Allocator) {
    // SAFETY: the app's arguments are valid.
    guarded(|| unsafe {
        super::tracing::close_devices_of(handle);
        INSTANCES
            .remove(handle.0)
            .into_iter()
            .for_each(|it| it.table.destroy_instance(handle, allocator))
    });
}

/// # Safety
/// Each of `names` must be a C string.
pub unsafe fn is_listed(names: &[*const c_char], wanted: &CStr) -> bool {
    // SAFETY: passed on to the caller.
    names.iter().any(|name| unsafe { CStr::from_ptr(*name) } == wanted)
}
