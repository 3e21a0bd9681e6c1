//! The small Vulkan program that the checks start. It runs in a process of its own.
#![allow(unsafe_code)]

use std::ffi::{CStr, OsString};
use std::path::Path;
use std::{fs, io};

use ash::vk;
use serde::{Deserialize, Serialize};

#[derive(Serialize, Deserialize)]
pub enum Survey {
    NoLoader(String),
    NoInstance { loader: String, error: String },
    Devices { loader: String, devices: Vec<Device> },
}

#[derive(Serialize, Deserialize)]
pub struct Device {
    pub name: String,
    pub api_version: String,
    pub is_software: bool,
    /// The length of a tick; absent when no queue that draws or dispatches has timestamps.
    pub tick_ns: Option<f32>,
    pub has_pipeline_statistics: bool,
    pub has_driver_statistics: bool,
    /// Why a logical device could not be made.
    pub error: Option<String>,
}

/// Makes a logical device on each GPU, and writes what it learned to the file named in `args`.
/// Drivers and layers print to stdout, so that cannot carry it.
pub fn run_vulkan_helper(mut args: impl Iterator<Item = OsString>) -> io::Result<()> {
    let file = args.next().ok_or_else(|| io::Error::other("name a file to write"))?;
    fs::write(Path::new(&file), serde_json::to_vec(&survey())?)
}

fn survey() -> Survey {
    // SAFETY: the library is the system's Vulkan loader, and `entry` outlives all that it makes.
    let entry = match unsafe { ash::Entry::load() } {
        Ok(entry) => entry,
        Err(error) => return Survey::NoLoader(error.to_string()),
    };
    // SAFETY: the call has no requirements.
    let loader = unsafe { entry.try_enumerate_instance_version() }.ok().flatten();
    let loader = loader.unwrap_or(vk::API_VERSION_1_0);
    let application = vk::ApplicationInfo::default().api_version(loader.min(vk::API_VERSION_1_1));
    let info = vk::InstanceCreateInfo::default().application_info(&application);
    let loader = version(loader);
    // SAFETY: `info` and what it points to live through the call.
    let instance = match unsafe { entry.create_instance(&info, None) } {
        Ok(instance) => instance,
        Err(error) => return Survey::NoInstance { loader, error: format!("{error:?}") },
    };
    // SAFETY: the instance is alive.
    let gpus = unsafe { instance.enumerate_physical_devices() }.unwrap_or_default();
    let devices = gpus.into_iter().map(|gpu| examine(&instance, gpu)).collect();
    // SAFETY: `examine` has destroyed each device that it made.
    unsafe { instance.destroy_instance(None) };
    Survey::Devices { loader, devices }
}

fn examine(instance: &ash::Instance, gpu: vk::PhysicalDevice) -> Device {
    // SAFETY: `gpu` came from this instance, and these calls only read.
    let (properties, features, families, extensions) = unsafe {
        (
            instance.get_physical_device_properties(gpu),
            instance.get_physical_device_features(gpu),
            instance.get_physical_device_queue_family_properties(gpu),
            instance.enumerate_device_extension_properties(gpu).unwrap_or_default(),
        )
    };
    let has = |name: &CStr| extensions.iter().any(|it| it.extension_name_as_c_str() == Ok(name));
    let has_timestamps = families.iter().any(|family| {
        family.queue_flags.intersects(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE)
            && family.timestamp_valid_bits > 0
    });

    let queues = [vk::DeviceQueueCreateInfo::default().queue_priorities(&[1.0])];
    let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
    // SAFETY: every GPU has a first family with a queue, and the device is destroyed unused.
    let made =
        unsafe { instance.create_device(gpu, &info, None).map(|it| it.destroy_device(None)) };
    Device {
        name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned(),
        api_version: version(properties.api_version),
        is_software: properties.device_type == vk::PhysicalDeviceType::CPU,
        tick_ns: has_timestamps.then_some(properties.limits.timestamp_period),
        has_pipeline_statistics: features.pipeline_statistics_query == vk::TRUE,
        has_driver_statistics: has(ash::khr::pipeline_executable_properties::NAME),
        error: made.err().map(|error| format!("{error:?}")),
    }
}

fn version(packed: u32) -> String {
    let (major, minor) = (vk::api_version_major(packed), vk::api_version_minor(packed));
    format!("{major}.{minor}.{}", vk::api_version_patch(packed))
}
