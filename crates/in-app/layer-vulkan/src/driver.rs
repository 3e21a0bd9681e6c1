//! The device as the next layer offers it, and the objects that we must destroy on it.

use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::shape::ImageShape;
use crate::vk::{self, Handle};

pub struct Instance {
    pub handle: vk::Instance,
    pub table: vk::InstanceTable,
    pub next_lookup:
        unsafe extern "system" fn(vk::Instance, *const std::ffi::c_char) -> vk::VoidFunction,
    pub application: Option<String>,
    /// Vulkan 1.1 or `VK_KHR_get_physical_device_properties2`.
    pub has_chained_queries: bool,
    pub has_debug_utils: bool,
}

pub struct Driver {
    pub instance: Arc<Instance>,
    pub physical: vk::PhysicalDevice,
    pub handle: vk::Device,
    pub table: vk::DeviceTable,
    pub features: Features,
    pub tick_ns: f64,
    pub memory_types: Vec<vk::MemoryPropertyFlags>,
    pub families: Vec<vk::QueueFamilyProperties>,
    /// A software rasteriser writes a timestamp whenever it next draws, so without barriers one
    /// pass's time lands on another. And it waits for the whole device before it gives any query's
    /// result, which would never end while some work waits for the app.
    pub is_software: bool,
    /// Our work may never finish, or the device is gone: from here on nothing is destroyed.
    pub is_abandoned: AtomicBool,
}

/// What is enabled on the device, by the app or by us.
#[derive(Clone, Copy, Default)]
pub struct Features {
    pub pipeline_statistics: bool,
    pub precise_occlusion: bool,
    pub executables: bool,
    pub performance_query: bool,
    /// Its performance query cannot select anything on Qualcomm's kernel driver.
    #[cfg_attr(not(unix), allow(dead_code, reason = "that kernel driver is Linux's"))]
    pub is_turnip: bool,
    pub elapsed_timer: bool,
    pub imageless_framebuffers: bool,
    pub separate_stencil_layouts: bool,
}

impl Driver {
    /// Wraps the handle that `create` writes.
    pub fn create<H: Handle>(
        self: &Arc<Self>,
        create: impl FnOnce(*mut H) -> vk::Status,
    ) -> Result<Owned<H>, vk::Status> {
        let mut handle = H::default();
        create(&mut handle).ok()?;
        Ok(Owned { driver: self.clone(), handle })
    }

    /// # Safety
    /// The object must belong to this device, be idle, and have been made with `allocator`.
    pub unsafe fn destroy<H: Handle>(&self, handle: H, allocator: *const vk::AllocationCallbacks) {
        macro_rules! destroy_by_type {
            ($($kind:ident => $function:ident,)*) => {
                match H::OBJECT_TYPE {
                    // SAFETY: passed on to the caller.
                    $(vk::ObjectType::$kind => unsafe {
                        self.table.$function(self.handle, Handle::from_raw(handle.raw()), allocator)
                    },)*
                    other => unreachable!("the layer destroys no {other}"),
                }
            };
        }
        destroy_by_type! {
            BUFFER => destroy_buffer,
            COMMAND_POOL => destroy_command_pool,
            DESCRIPTOR_SET_LAYOUT => destroy_descriptor_set_layout,
            DESCRIPTOR_UPDATE_TEMPLATE => destroy_descriptor_update_template,
            DEVICE_MEMORY => free_memory,
            FENCE => destroy_fence,
            FRAMEBUFFER => destroy_framebuffer,
            IMAGE => destroy_image,
            IMAGE_VIEW => destroy_image_view,
            PIPELINE => destroy_pipeline,
            PIPELINE_LAYOUT => destroy_pipeline_layout,
            QUERY_POOL => destroy_query_pool,
            RENDER_PASS => destroy_render_pass,
            SHADER_EXT => destroy_shader_ext,
            SHADER_MODULE => destroy_shader_module,
        }
    }

    /// Whether an image can be made so, leaving its chain aside.
    pub fn supports_image(&self, info: &vk::ImageCreateInfo) -> bool {
        let mut limits = vk::ImageFormatProperties::default();
        // SAFETY: a plain query.
        let status = unsafe {
            self.instance.table.get_physical_device_image_format_properties(
                self.physical,
                info.format,
                info.image_type,
                info.tiling,
                info.usage,
                info.flags,
                &mut limits,
            )
        };
        status == vk::Status::SUCCESS
            && limits.sample_counts.contains(info.samples)
            && limits.max_mip_levels >= info.mip_levels
            && limits.max_array_layers >= info.array_layers
            && limits.max_extent.width >= info.extent.width
            && limits.max_extent.height >= info.extent.height
            && limits.max_extent.depth >= info.extent.depth
    }

    /// Widens a range to depth and stencil together, unless their layouts are separate, and to all
    /// slices of a 3D image, which `maintenance9` counts as layers.
    pub fn barrier_range(
        &self,
        shape: &ImageShape,
        range: vk::ImageSubresourceRange,
    ) -> vk::ImageSubresourceRange {
        let aspect_mask = if self.features.separate_stencil_layouts {
            range.aspect_mask
        } else {
            shape.format.aspects()
        };
        let layer_count =
            if shape.kind == vk::ImageType::_3D { vk::REMAINING_LEVELS } else { range.layer_count };
        vk::ImageSubresourceRange { aspect_mask, layer_count, ..range }
    }

    pub fn abandon(&self) {
        self.is_abandoned.store(true, Ordering::Relaxed);
    }

    pub fn is_abandoned(&self) -> bool {
        self.is_abandoned.load(Ordering::Relaxed)
    }
}

/// An object of the layer's own. Whoever submits work with it waits before dropping it.
pub struct Owned<H: Handle> {
    driver: Arc<Driver>,
    pub handle: H,
}

impl<H: Handle> Drop for Owned<H> {
    fn drop(&mut self) {
        if !self.driver.is_abandoned() {
            // SAFETY: we made it, without an allocator, and every wait that fails abandons the device.
            unsafe { self.driver.destroy(self.handle, ptr::null()) };
        }
    }
}
