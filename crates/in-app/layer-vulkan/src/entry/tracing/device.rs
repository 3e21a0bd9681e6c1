//! The start of a device's trace, and the end of one that the app never destroys.

use std::ffi::{CStr, c_int};
use std::sync::{Arc, Once};
use std::time::Duration;

use crate::driver::{Driver, Instance};
use crate::entry::guarded;
use crate::entry::instance::is_listed;
use crate::entry::registry::DEVICES;
use crate::trace::{self, Calibration, Call, Sharing, Tracer};
use crate::vk::{self, Handle};

/// Work that the app has waited for is copied within this. Other work must not hold up its exit.
const EXIT_WAIT: Duration = Duration::from_millis(200);

/// Adds an extension for calibrated timestamps to `info`, if the device `offers` one.
///
/// # Safety
/// `info` must be valid for `physical`, and is so afterwards while `arena` lives.
pub unsafe fn prepare(
    (instance, physical): (&Instance, vk::PhysicalDevice),
    offers: impl Fn(&CStr) -> bool,
    arena: &vk::Arena,
    info: &mut vk::DeviceCreateInfo,
) -> Calibration {
    // SAFETY: passed on to the caller.
    unsafe {
        let names = vk::slice(info.pp_enabled_extension_names, info.enabled_extension_count);
        let [new, old] = Calibration::EXTENSIONS;
        if let Some((_, function)) = [new, old].into_iter().find(|it| is_listed(names, it.0)) {
            return Calibration::of(instance, physical, function);
        }
        // Older loaders and layers know only the older name.
        let Some((extension, function)) = [old, new].into_iter().find(|it| offers(it.0)) else {
            return Calibration::None;
        };
        info.pp_enabled_extension_names =
            arena.keep_all(&[names, &[extension.as_ptr()]].concat()).as_ptr();
        info.enabled_extension_count += 1;
        Calibration::of(instance, physical, function)
    }
}

/// # Safety
/// `info` must be what the app made the device with.
pub unsafe fn start(
    driver: &Arc<Driver>,
    (properties, driver_name): (&vk::PhysicalDeviceProperties, Option<&str>),
    info: &vk::DeviceCreateInfo,
    calibration: Calibration,
    start_ns: u64,
) -> Tracer {
    static HANDLERS: Once = Once::new();
    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> c_int;
    }
    HANDLERS.call_once(|| {
        // Handlers run newest first, so the driver's have not run yet when this one does.
        atexit(wind_up);
        // SAFETY: the handler only clears two pointers, and the layer is never unloaded.
        #[cfg(unix)]
        unsafe {
            libc::pthread_atfork(None, None, Some(trace::forget_parent))
        };
    });

    // SAFETY: passed on to the caller.
    let (extensions, group) = unsafe {
        let names = vk::slice(info.pp_enabled_extension_names, info.enabled_extension_count);
        let dotted = names.iter().map(|name| format!(".{}", vk::string(*name).unwrap_or_default()));
        (dotted.collect::<String>(), vk::find::<vk::DeviceGroupDeviceCreateInfo>(info.p_next))
    };
    let mut call = Call::since(start_ns).urgent();
    call.named("vkCreateDevice");
    (call.detail("vkCreateDevice-enabled"))
        .pointer("device", driver.handle.raw())
        .text("ppEnabledExtensionNames", &extensions)
        // SAFETY: passed on to the caller.
        .uint("robustness", unsafe { crate::extract::Enabled::of(info) }.robustness as u32);
    drop(call);
    Tracer::new(
        driver,
        properties,
        calibration,
        Sharing::choose(driver_name),
        group.is_some_and(|it| it.physical_device_count > 1),
    )
}

/// The driver is unloaded with its instance, so devices that the app has left must end now.
pub fn close_devices_of(instance: vk::Instance) {
    for device in DEVICES.all().iter().filter(|it| it.driver.instance.handle == instance) {
        device.tracer.iter().for_each(Tracer::close);
    }
}

extern "C" fn wind_up() {
    guarded(|| {
        // Windows has ended all other threads by now, the driver's too, and may have unloaded it.
        if cfg!(unix) {
            DEVICES.all().iter().flat_map(|it| &it.tracer).for_each(|it| it.wind_up(EXIT_WAIT));
        }
        trace::flush();
    });
}
