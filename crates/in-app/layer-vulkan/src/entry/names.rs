//! Object names and queue labels.

use std::ffi::c_char;

use drawscope_capture::Boundary;

use crate::device::Device;
use crate::stream::{Account, push_label};
use crate::submit;
use crate::vk::{self, Status};

unsafe fn name(device: &Device, kind: vk::ObjectType, raw: u64, text: *const c_char) {
    // SAFETY: the callers pass the app's string, which is valid or null.
    device.objects.identity(kind, raw, |identity| identity.set_name(unsafe { vk::string(text) }));
}

entries! {
    [c"vkSetDebugUtilsObjectNameEXT"]
    fn set_name(device; handle: vk::Device, info: *const vk::DebugUtilsObjectNameInfoEXT) -> Status {
        name(&device, (*info).object_type, (*info).object_handle, (*info).p_object_name);
        device.driver.table.set_debug_utils_object_name_ext(handle, info)
    }

    [c"vkDebugMarkerSetObjectNameEXT"]
    fn set_marker_name(device; handle: vk::Device, info: *const vk::DebugMarkerObjectNameInfoEXT) -> Status {
        // The two enums agree on the object types of Vulkan 1.0.
        name(&device, vk::ObjectType((*info).object_type.0), (*info).object, (*info).p_object_name);
        device.driver.table.debug_marker_set_object_name_ext(handle, info)
    }

    [c"vkQueueBeginDebugUtilsLabelEXT"]
    fn begin_label(device; queue: vk::Queue, info: *const vk::DebugUtilsLabelEXT) {
        if let Some(state) = device.turn.lock().queue(queue) {
            push_label(&mut state.queue_labels, vk::string((*info).p_label_name).unwrap_or_default());
        }
        device.driver.table.queue_begin_debug_utils_label_ext(queue, info);
    }

    [c"vkQueueEndDebugUtilsLabelEXT"]
    fn end_label(device; queue: vk::Queue) {
        device.turn.lock().queue(queue).map(|state| state.queue_labels.pop());
        device.driver.table.queue_end_debug_utils_label_ext(queue);
    }

    [c"vkQueueInsertDebugUtilsLabelEXT"]
    fn insert_label(device; queue: vk::Queue, info: *const vk::DebugUtilsLabelEXT) {
        device.driver.table.queue_insert_debug_utils_label_ext(queue, info);
        if Account::is_frame_end((*info).p_label_name) {
            submit::note(&device, Status::SUCCESS, &[Boundary::Label]);
        }
    }
}
