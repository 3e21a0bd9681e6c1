//! Creating a device, with the features that measuring needs, and destroying it.

use std::ffi::CStr;
use std::ptr;
use std::sync::Arc;

use drawscope_capture::Api;
use drawscope_layer_core::{Session, is_host_named};
use drawscope_protocol::Capabilities;
use parking_lot::Mutex;

use super::registry::{DEVICES, instance_of};
use super::{Allocator, guarded, loader, measuring, tracing};
use crate::device::Device;
use crate::driver::{Driver, Features, Instance};
use crate::extract::{Enabled, Snapshot};
use crate::submit::Turn;
use crate::tape::Tapes;
use crate::trace;
use crate::vk::{self, Status};

const EXECUTABLES: &CStr = c"VK_KHR_pipeline_executable_properties";

pub unsafe extern "system" fn create(
    physical: vk::PhysicalDevice,
    info: *const vk::DeviceCreateInfo,
    allocator: Allocator,
    out: *mut vk::Device,
) -> Status {
    // SAFETY: the loader passes the app's valid arguments, with its own links in the chain.
    guarded(|| unsafe {
        let instance = instance_of(physical.0);
        let next =
            loader::take_next_layer((*info).p_next, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
        let Some(next_lookup) = next.and_then(|next| next.device_lookup) else {
            return Status::ERROR_INITIALIZATION_FAILED;
        };
        let gpu = Gpu::new(&instance, physical);
        let enabled = Arc::new(Enabled::of(&*info));
        let (arena, asked, mut info) = (vk::Arena::default(), &*info, *info);
        let start_ns = trace::now_ns();
        let calibration = trace::open().then(|| {
            tracing::prepare((&instance, physical), |name| gpu.offers(name), &arena, &mut info)
        });
        let features = if is_host_named() {
            gpu.enable_features(&arena, &mut info)
        } else {
            Features::default()
        };
        let status = instance.table.create_device(physical, &info, allocator, out);
        if status != Status::SUCCESS {
            return status;
        }
        let handle = *out;
        let lookup = |name: &CStr| {
            let of_instance = || {
                loader::is_asked_of_instance(name)
                    .then(|| (instance.next_lookup)(instance.handle, name.as_ptr()))?
            };
            let ours = || super::labels::of_device(&instance, &enabled, name);
            next_lookup(handle, name.as_ptr()).or_else(of_instance).or_else(ours)
        };
        let driver = Arc::new(gpu.driver(handle, vk::DeviceTable::load(&lookup), features));
        let tracer = calibration.map(|it| {
            let name = gpu.describe().driver;
            tracing::start(&driver, (&gpu.properties, name.as_deref()), asked, it, start_ns)
        });
        let capabilities = Capabilities {
            tick_ns: driver.tick_ns,
            pipeline_statistics: features.pipeline_statistics,
            executables: features.executables,
            elapsed_timer: features.elapsed_timer,
        };
        let session = Session::open(
            Api::Vulkan,
            instance.application.clone(),
            Some(gpu.describe()),
            capabilities,
        );
        let snapshot = if session.is_connected() { None } else { Snapshot::asked_for() };
        let device = Device {
            driver,
            tracer,
            next_lookup,
            is_tracked: session.is_connected()
                || snapshot.is_some()
                || super::android::tracks_every_device(),
            enabled,
            objects: Default::default(),
            pipelines_created: Default::default(),
            compile_ns: Default::default(),
            turn: Mutex::new(Turn::new(session, snapshot)),
        };
        DEVICES.add(handle.0, device);
        status
    })
}

pub unsafe extern "system" fn destroy(handle: vk::Device, allocator: Allocator) {
    // SAFETY: the app's arguments are valid, and it has stopped using the device.
    guarded(|| unsafe {
        let Some(device) = DEVICES.remove(handle.0) else { return };
        device.tracer.iter().for_each(trace::Tracer::close);
        device.turn.lock().close(&device);
        Tapes::remove(device.objects.command_pools.lock().drain().flat_map(|(_, buffers)| buffers));
        device.objects.clear();
        device.driver.abandon();
        device.driver.table.destroy_device(handle, allocator);
    });
}

/// A physical device, whose handle is valid while this lives.
struct Gpu<'a> {
    instance: &'a Arc<Instance>,
    handle: vk::PhysicalDevice,
    properties: vk::PhysicalDeviceProperties,
    extensions: Vec<String>,
}

impl<'a> Gpu<'a> {
    unsafe fn new(instance: &'a Arc<Instance>, handle: vk::PhysicalDevice) -> Self {
        let (table, mut properties) = (&instance.table, Default::default());
        // SAFETY: plain queries on the caller's valid handle.
        let extensions = unsafe {
            table.get_physical_device_properties(handle, &mut properties);
            vk::enumerate(|count, out| {
                table.enumerate_device_extension_properties(handle, ptr::null(), count, out)
            })
        };
        let extensions = extensions
            .unwrap_or_default()
            .iter()
            .map(|it| vk::fixed_string(&it.extension_name))
            .collect();
        Self { instance, handle, properties, extensions }
    }

    /// Only extensions that rest on chained queries are asked about.
    fn offers(&self, extension: &CStr) -> bool {
        self.instance.has_chained_queries
            && self.extensions.iter().any(|name| name.as_bytes() == extension.to_bytes())
    }

    /// Adds what we need to `info`, without writing to the app's memory.
    unsafe fn enable_features(
        &self,
        arena: &vk::Arena,
        info: &mut vk::DeviceCreateInfo,
    ) -> Features {
        let mut offered = vk::PhysicalDeviceFeatures::default();
        // SAFETY: the info is valid, and all that is put into it lives in the arena.
        unsafe {
            self.instance.table.get_physical_device_features(self.handle, &mut offered);
            let core = if vk::find::<vk::PhysicalDeviceFeatures2>(info.p_next).is_some() {
                arena
                    .edit::<vk::PhysicalDeviceFeatures2>(&mut info.p_next)
                    .map(|link| &mut link.features)
            } else {
                let copy =
                    arena.keep(info.p_enabled_features.as_ref().copied().unwrap_or_default());
                info.p_enabled_features = copy;
                Some(copy)
            };
            let mut features = Features::default();
            if let Some(core) = core {
                core.pipeline_statistics_query |= offered.pipeline_statistics_query;
                core.occlusion_query_precise |= offered.occlusion_query_precise;
                features.pipeline_statistics = offered.pipeline_statistics_query != 0;
                features.precise_occlusion = offered.occlusion_query_precise != 0;
            }
            let version_1_2 = vk::find::<vk::PhysicalDeviceVulkan12Features>(info.p_next)
                .copied()
                .unwrap_or_default();
            features.imageless_framebuffers = version_1_2.imageless_framebuffer != 0
                || vk::find::<vk::PhysicalDeviceImagelessFramebufferFeatures>(info.p_next)
                    .is_some_and(|it| it.imageless_framebuffer != 0);
            features.separate_stencil_layouts = version_1_2.separate_depth_stencil_layouts != 0
                || vk::find::<vk::PhysicalDeviceSeparateDepthStencilLayoutsFeatures>(info.p_next)
                    .is_some_and(|it| it.separate_depth_stencil_layouts != 0);
            features.executables = self.offers(EXECUTABLES) && enable_executables(arena, info);
            features.is_turnip = self.describe().driver.is_some_and(|it| it.contains("turnip"));
            measuring::enable(|name| self.offers(name), arena, info, &mut features);
            features
        }
    }

    fn describe(&self) -> drawscope_capture::Device {
        let properties = &self.properties;
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        if self.offers(c"VK_KHR_driver_properties") {
            let mut chained = vk::PhysicalDeviceProperties2 {
                p_next: (&raw mut driver).cast(),
                ..Default::default()
            };
            // SAFETY: a plain query, with a struct that the driver says it knows.
            unsafe {
                self.instance.table.get_physical_device_properties2(self.handle, &mut chained)
            };
        }
        let named = format!(
            "{} {}",
            vk::fixed_string(&driver.driver_name),
            vk::fixed_string(&driver.driver_info)
        );
        let version = properties.api_version;
        drawscope_capture::Device {
            gpu: Some(vk::fixed_string(&properties.device_name)),
            vendor_id: Some(properties.vendor_id),
            device_id: Some(properties.device_id),
            driver: Some(if named.trim().is_empty() {
                format!("version {:#x}", properties.driver_version)
            } else {
                named.trim().to_owned()
            }),
            api_version: Some(format!(
                "{}.{}.{}",
                version >> 22 & 0x7f,
                version >> 12 & 0x3ff,
                version & 0xfff
            )),
            is_software: properties.device_type == vk::PhysicalDeviceType::CPU,
            platform: Some(std::env::consts::OS.to_owned()),
            ..Default::default()
        }
    }

    fn driver(&self, handle: vk::Device, table: vk::DeviceTable, features: Features) -> Driver {
        let mut memory = vk::PhysicalDeviceMemoryProperties::default();
        // SAFETY: plain queries.
        let families = unsafe {
            self.instance.table.get_physical_device_memory_properties(self.handle, &mut memory);
            vk::enumerate(|count, out| {
                self.instance.table.get_physical_device_queue_family_properties(
                    self.handle,
                    count,
                    out,
                );
                Status::SUCCESS
            })
        };
        Driver {
            instance: self.instance.clone(),
            physical: self.handle,
            handle,
            table,
            features,
            tick_ns: self.properties.limits.timestamp_period.into(),
            memory_types: memory
                .memory_types
                .iter()
                .take(memory.memory_type_count as usize)
                .map(|it| it.property_flags)
                .collect(),
            families: families.unwrap_or_default(),
            is_software: self.properties.device_type == vk::PhysicalDeviceType::CPU,
            is_abandoned: Default::default(),
        }
    }
}

/// The extension's one feature comes with it.
unsafe fn enable_executables(arena: &vk::Arena, info: &mut vk::DeviceCreateInfo) -> bool {
    type Feature = vk::PhysicalDevicePipelineExecutablePropertiesFeaturesKHR;
    // SAFETY: the info is valid, and all that is put into it lives in the arena.
    unsafe {
        if vk::find::<Feature>(info.p_next).is_none() {
            info.p_next =
                ptr::from_ref(arena.keep(Feature { p_next: info.p_next, ..Default::default() }))
                    .cast();
        }
        let Some(feature) = arena.edit::<Feature>(&mut info.p_next) else { return false };
        feature.pipeline_executable_info = 1;
        measuring::add_extension(arena, info, EXECUTABLES);
        true
    }
}
