//! The Vulkan instance, with the layers that sit below the profiler's.

use std::ffi::{CStr, c_void};

use anyhow::Context;

use super::*;

pub struct Instance {
    pub entry: ash::Entry,
    pub handle: ash::Instance,
    /// A real GPU where there is one.
    pub physical: vk::PhysicalDevice,
    pub has_stand_in: bool,
    messenger: vk::DebugUtilsMessengerEXT,
}

impl Instance {
    pub unsafe fn new(version: u32, extensions: &[&CStr], with_stand_in: bool) -> Result<Self> {
        let entry = ash::Entry::load().context("loading the Vulkan loader")?;
        let offered = entry.enumerate_instance_extension_properties(None)?;
        require_extensions(extensions, &offered)?;
        let mut extensions: Vec<_> = extensions.iter().map(|name| name.as_ptr()).collect();
        extensions.push(ext::debug_utils::NAME.as_ptr());

        // Layers that the app asks for always come below those named in the environment.
        let mut layers = Vec::new();
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let application =
            vk::ApplicationInfo::default().application_name(c"zoo").api_version(version);
        let mut info = vk::InstanceCreateInfo::default().application_info(&application);
        if options().validate {
            layers.push(c"VK_LAYER_KHRONOS_validation".as_ptr());
            extensions.push(ext::validation_features::NAME.as_ptr());
            info = info.push_next(&mut checks);
        }
        if with_stand_in {
            layers.push(stand_in::install()?.as_ptr());
        }
        let info = info.enabled_layer_names(&layers).enabled_extension_names(&extensions);
        let handle = entry.create_instance(&info, None).context("vkCreateInstance")?;

        type Severity = vk::DebugUtilsMessageSeverityFlagsEXT;
        let listener = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(print_message));
        let messenger = ext::debug_utils::Instance::new(&entry, &handle)
            .create_debug_utils_messenger(&listener, None)?;
        let physical = handle.enumerate_physical_devices()?.into_iter().min_by_key(|device| {
            handle.get_physical_device_properties(*device).device_type
                == vk::PhysicalDeviceType::CPU
        });
        let physical = physical.context("there is no Vulkan device")?;
        Ok(Self { entry, handle, physical, has_stand_in: with_stand_in, messenger })
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: each `Gpu` keeps its instance alive, so no device is left.
        unsafe {
            ext::debug_utils::Instance::new(&self.entry, &self.handle)
                .destroy_debug_utils_messenger(self.messenger, None);
            self.handle.destroy_instance(None);
        }
    }
}

pub fn require_extensions(names: &[&CStr], offered: &[vk::ExtensionProperties]) -> Result<()> {
    names.iter().try_for_each(|name| {
        let is_offered = offered.iter().any(|one| one.extension_name_as_c_str() == Ok(name));
        require(is_offered, name.to_string_lossy())
    })
}

unsafe extern "system" fn print_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    let id = (*data).message_id_name_as_c_str().unwrap_or(c"unnamed").to_string_lossy();
    let text = (*data).message_as_c_str().unwrap_or_default().to_string_lossy();
    say("validation", format_args!("{id} {text:.1500}"));
    vk::FALSE
}
