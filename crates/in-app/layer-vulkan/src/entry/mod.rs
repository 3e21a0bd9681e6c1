//! The functions that the loader and the app call.

/// Declares entry points, and a `find` that looks them up by their C names. The name before the
/// semicolon is bound to the [`Device`] that owns the first argument.
macro_rules! entries {
    ($($(#[$meta:meta])* [$($c_name:literal),+] fn $name:ident($device:ident; $first:ident: $first_kind:ty $(, $parameter:ident: $kind:ty)*) $(-> $returns:ty)? $body:block)*) => {
        $(
            $(#[$meta])*
            unsafe extern "system" fn $name($first: $first_kind $(, $parameter: $kind)*) $(-> $returns)? {
                $crate::entry::guarded(|| {
                    // SAFETY: the app's arguments are valid by Vulkan's rules. The body passes them
                    // on, and reads only what those rules let the driver read.
                    unsafe {
                        let $device = $crate::entry::registry::device_of($first.0);
                        $body
                    }
                })
            }
        )*

        pub fn find(name: &std::ffi::CStr) -> $crate::vk::VoidFunction {
            $(if $(name == $c_name)||+ {
                return $crate::entry::erase($name as *const ());
            })*
            None
        }
    };
}

mod android;
mod commands;
mod descriptors;
mod device;
mod instance;
mod labels;
mod loader;
mod measuring;
mod names;
mod pipelines;
mod queues;
mod registry;
mod resources;
mod tracing;
mod unknown_commands;
mod usage;
#[cfg(all(target_arch = "x86_64", any(windows, test)))]
mod windows_forwarding;

use std::ffi::{CStr, c_char};

use drawscope_layer_core::{guard, log};

use crate::vk::{self, Status};

type Allocator = *const vk::AllocationCallbacks;

/// What an entry point returns when it panics.
trait Fault {
    const VALUE: Self;
}

impl Fault for () {
    const VALUE: Self = ();
}

impl Fault for Status {
    const VALUE: Self = Self::ERROR_UNKNOWN;
}

impl Fault for u64 {
    const VALUE: Self = 0;
}

impl Fault for vk::VoidFunction {
    const VALUE: Self = None;
}

/// No panic may unwind into the app.
#[inline]
fn guarded<T: Fault>(work: impl FnOnce() -> T) -> T {
    guard(work).unwrap_or_else(|fault| {
        log(format_args!("{fault}"));
        T::VALUE
    })
}

fn erase(function: *const ()) -> vk::VoidFunction {
    // SAFETY: the loader casts it back to the type of the name that it asked for.
    unsafe { std::mem::transmute::<*const (), vk::VoidFunction>(function) }
}

/// Runs `track` if a creation succeeded, and hands the status back.
fn on_success<R>(status: Status, track: impl FnOnce() -> R) -> Status {
    if status == Status::SUCCESS {
        track();
    }
    status
}

/// # Safety
/// Called by the loader.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn vkNegotiateLoaderLayerInterfaceVersion(
    interface: *mut loader::Negotiation,
) -> Status {
    // SAFETY: the loader passes a valid struct.
    let interface = unsafe { &mut *interface };
    if interface.version < loader::INTERFACE_VERSION {
        return Status::ERROR_INITIALIZATION_FAILED;
    }
    interface.version = loader::INTERFACE_VERSION;
    interface.instance_lookup = erase(instance_lookup as *const ());
    interface.device_lookup = erase(device_lookup as *const ());
    interface.physical_device_lookup = None;
    Status::SUCCESS
}

/// Our entry point for a function of a device, a queue or a command buffer.
fn tracking_entry(name: &CStr) -> vk::VoidFunction {
    if crate::trace::is_on() {
        return tracing::find(name);
    }
    let families = [
        commands::find,
        descriptors::find,
        names::find,
        pipelines::find,
        queues::find,
        resources::find,
    ];
    families
        .iter()
        .find_map(|find| find(name))
        .or_else(|| vk::recording_entry::<commands::Taper>(name))
}

unsafe extern "system" fn instance_lookup(
    instance: vk::Instance,
    c_name: *const c_char,
) -> vk::VoidFunction {
    // SAFETY: the loader passes a C string, and an instance of ours or none.
    guarded(|| unsafe {
        match CStr::from_ptr(c_name).to_bytes() {
            b"vkGetInstanceProcAddr" => erase(instance_lookup as *const ()),
            b"vkGetDeviceProcAddr" => erase(device_lookup as *const ()),
            b"vkCreateInstance" => erase(instance::create as *const ()),
            b"vkDestroyInstance" => erase(instance::destroy as *const ()),
            b"vkCreateDevice" => erase(device::create as *const ()),
            b"vkDestroyDevice" => erase(device::destroy as *const ()),
            _ if instance == vk::Instance::NULL => None,
            _ => {
                let (name, known) = (CStr::from_ptr(c_name), registry::instance_of(instance.0));
                let next = (known.next_lookup)(instance, c_name);
                let next = next.or_else(|| labels::of_instance(&known, name))?;
                // The loader asks the instance for these, though they belong to a device.
                tracking_entry(name).filter(|_| loader::is_asked_of_instance(name)).or(Some(next))
            }
        }
    })
}

unsafe extern "system" fn device_lookup(
    device: vk::Device,
    c_name: *const c_char,
) -> vk::VoidFunction {
    // SAFETY: the loader passes a C string and a device of ours.
    guarded(|| unsafe {
        let (name, known) = (CStr::from_ptr(c_name), registry::device_of(device.0));
        match name.to_bytes() {
            b"vkGetDeviceProcAddr" => erase(device_lookup as *const ()),
            b"vkDestroyDevice" => erase(device::destroy as *const ()),
            _ => {
                let ours = || labels::of_device(&known.driver.instance, &known.enabled, name);
                let next = (known.next_lookup)(device, c_name).or_else(ours)?;
                if let Some(tracer) = &known.tracer {
                    return tracing::find_for(tracer, name).or(Some(next));
                }
                let unknown = || {
                    unknown_commands::entry(name)
                        .map_err(|cause| known.turn.lock().session.fail(cause))
                        .ok()?
                };
                let ours = || tracking_entry(name).or_else(unknown);
                known.is_tracked.then(ours).flatten().or(Some(next))
            }
        }
    })
}
