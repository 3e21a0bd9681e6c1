//! The loader's interface to layers (`vk_layer.h`), which the registry does not describe.

use std::ffi::{CStr, c_char, c_void};

use crate::vk;

pub const INTERFACE_VERSION: u32 = 2;
const LINK_INFO: i32 = 0;

#[repr(C)]
pub struct Negotiation {
    s_type: i32,
    p_next: *mut c_void,
    pub version: u32,
    pub instance_lookup: vk::VoidFunction,
    pub device_lookup: vk::VoidFunction,
    pub physical_device_lookup: vk::VoidFunction,
}

/// The next layer's lookups. In an instance's list, the second is for physical devices instead.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct NextLayer {
    after: *const NextLayer,
    pub instance_lookup: unsafe extern "system" fn(vk::Instance, *const c_char) -> vk::VoidFunction,
    pub device_lookup:
        Option<unsafe extern "system" fn(vk::Device, *const c_char) -> vk::VoidFunction>,
}

#[repr(C)]
struct LoaderLink {
    header: vk::Link,
    function: i32,
    layers: *const NextLayer,
}

/// Takes the next layer off the loader's list, so that it will find its own successor first.
///
/// # Safety
/// `chain` must be that of a create info which the loader passed down.
pub unsafe fn take_next_layer(chain: *const c_void, tag: vk::StructureType) -> Option<NextLayer> {
    // SAFETY: links with this tag are the loader's, and it means layers to advance them.
    unsafe {
        let mut links = vk::links(chain)
            .filter(|(found, _)| *found == tag)
            .map(|(_, link)| link.cast::<LoaderLink>().cast_mut());
        let link = links.find(|link| (**link).function == LINK_INFO)?;
        let next = *(*link).layers.as_ref()?;
        (*link).layers = next.after;
        Some(next)
    }
}

/// `VK_EXT_debug_utils` is an instance extension with functions of devices.
pub fn is_asked_of_instance(name: &CStr) -> bool {
    name.to_str().is_ok_and(|name| name.contains("DebugUtils"))
}
