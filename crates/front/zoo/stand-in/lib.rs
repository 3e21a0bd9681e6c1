//! A test-only Vulkan layer that sits just above the driver and lends it what lavapipe lacks.
//!
//! - It shows two graphics queues and a compute-only family, all served in turn by the driver's
//!   first queue. So a case must submit a signal before the wait for it.
//! - With `DRAWSCOPE_ZOO_LOST_AT=N`, the device is lost from the Nth submit on.
//! - Its manifest offers `VK_EXT_frame_boundary`, which asks nothing of a driver.
//! - It has a `vkCmdBindTileMemoryQCOM` that does nothing.
//! - With `DRAWSCOPE_ZOO_DROP_DRAWS` set, draws and their state never reach the driver, whose time
//!   would drown that of the layers above.
//!
//! It serves one instance and one device. Its functions are `unsafe` because they trust the loader
//! and the layers above to pass what Vulkan says they must.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

mod chain;
mod queues;

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::OnceLock;

use ash::vk;

struct NextInstance {
    lookup: vk::PFN_vkGetInstanceProcAddr,
    instance: ash::Instance,
}

struct NextDevice {
    lookup: vk::PFN_vkGetDeviceProcAddr,
    device: ash::Device,
}

static INSTANCE: OnceLock<NextInstance> = OnceLock::new();
static DEVICE: OnceLock<NextDevice> = OnceLock::new();

#[unsafe(export_name = "vkGetInstanceProcAddr")]
unsafe extern "system" fn instance_function(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    let own = match CStr::from_ptr(name).to_bytes() {
        b"vkCreateInstance" => create_instance as *const (),
        b"vkCreateDevice" => create_device as _,
        b"vkGetPhysicalDeviceQueueFamilyProperties" => queues::families as _,
        b"vkGetPhysicalDeviceQueueFamilyProperties2"
        | b"vkGetPhysicalDeviceQueueFamilyProperties2KHR" => queues::families2 as _,
        _ => return (INSTANCE.get()?.lookup)(instance, name),
    };
    transmute::<*const (), vk::PFN_vkVoidFunction>(own)
}

#[unsafe(export_name = "vkGetDeviceProcAddr")]
unsafe extern "system" fn device_function(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    unsafe extern "system" fn bind_tile_memory(_: vk::CommandBuffer, _: *const std::ffi::c_void) {}
    if CStr::from_ptr(name) == c"vkCmdBindTileMemoryQCOM" {
        return transmute::<*const (), vk::PFN_vkVoidFunction>(bind_tile_memory as _);
    }
    let next = (DEVICE.get()?.lookup)(device, name)?;
    let own = match CStr::from_ptr(name).to_bytes() {
        b"vkGetDeviceProcAddr" => device_function as *const (),
        b"vkCreateCommandPool" => queues::create_command_pool as _,
        b"vkGetDeviceQueue" => queues::get as _,
        b"vkGetDeviceQueue2" => queues::get2 as _,
        b"vkQueueSubmit" => queues::submit as _,
        b"vkQueueSubmit2" | b"vkQueueSubmit2KHR" => queues::submit2 as _,
        b"vkQueueWaitIdle" => queues::wait_idle as _,
        b"vkWaitForFences" => queues::wait_for_fences as _,
        b"vkGetFenceStatus" => queues::fence_status as _,
        b"vkCmdBindPipeline"
        | b"vkCmdSetScissor"
        | b"vkCmdBindVertexBuffers"
        | b"vkCmdBindIndexBuffer"
        | b"vkCmdBindDescriptorSets"
        | b"vkCmdPushConstants"
        | b"vkCmdDrawIndexed"
            if std::env::var_os("DRAWSCOPE_ZOO_DROP_DRAWS").is_some() =>
        {
            ignore as _
        }
        _ => return Some(next),
    };
    transmute::<*const (), vk::PFN_vkVoidFunction>(own)
}

/// Fits any command, since on every 64-bit system it is the caller that removes the arguments.
extern "system" fn ignore() {}

unsafe extern "system" fn create_instance(
    info: *const vk::InstanceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    instance: *mut vk::Instance,
) -> vk::Result {
    let link = chain::take_link((*info).p_next, vk::StructureType::LOADER_INSTANCE_CREATE_INFO);
    let lookup = link.instance_lookup;
    let create = lookup(vk::Instance::null(), c"vkCreateInstance".as_ptr());
    let create = transmute::<vk::PFN_vkVoidFunction, vk::PFN_vkCreateInstance>(create);
    let result = create(info, allocator, instance);
    if result == vk::Result::SUCCESS {
        let instance =
            ash::Instance::load(&ash::StaticFn { get_instance_proc_addr: lookup }, *instance);
        assert!(INSTANCE.set(NextInstance { lookup, instance }).is_ok(), "a second instance");
    }
    result
}

unsafe extern "system" fn create_device(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    device: *mut vk::Device,
) -> vk::Result {
    let link = chain::take_link((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
    let lookup = link.device_lookup;
    let one_queue = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = (*info).queue_create_infos(&one_queue);
    let result = (next_instance().fp_v1_0().create_device)(physical, &info, allocator, device);
    if result == vk::Result::SUCCESS {
        let handle = *device;
        let find = |name: &CStr| lookup(handle, name.as_ptr()).map_or(std::ptr::null(), |f| f as _);
        let device = ash::Device::load_with(find, handle);
        assert!(DEVICE.set(NextDevice { lookup, device }).is_ok(), "a second device");
    }
    result
}

fn next_instance() -> &'static ash::Instance {
    &INSTANCE.get().expect("an instance was created").instance
}

fn next_device() -> &'static ash::Device {
    &DEVICE.get().expect("a device was created").device
}
