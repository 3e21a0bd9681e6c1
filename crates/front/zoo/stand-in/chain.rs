//! The loader's list of the layers below, which it chains to a create info.

use std::ffi::c_void;

use ash::vk;

/// The start of both `VkLayerInstanceLink` and `VkLayerDeviceLink`.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct Link {
    next: *mut Link,
    pub instance_lookup: vk::PFN_vkGetInstanceProcAddr,
    /// Of a device link only.
    pub device_lookup: vk::PFN_vkGetDeviceProcAddr,
}

#[repr(C)]
struct LoaderInfo {
    kind: vk::StructureType,
    next: *mut LoaderInfo,
    function: u32,
    link: *mut Link,
}

const LINK_INFO: u32 = 0;

/// Returns this layer's link and leaves the next layer's in its place.
pub unsafe fn take_link(chain: *const c_void, kind: vk::StructureType) -> Link {
    let mut info = chain as *mut LoaderInfo;
    while (*info).kind != kind || (*info).function != LINK_INFO {
        info = (*info).next;
    }
    let link = *(*info).link;
    (*info).link = link.next;
    link
}
