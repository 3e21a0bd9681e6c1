//! Opening a device with just what a case asks for, and cleaning up after it.

use std::cell::RefCell;
use std::ffi::{CStr, CString};
use std::ops::Deref;
use std::rc::Rc;

use anyhow::Context;

use super::*;

/// What a case needs. Nothing else is enabled, so the profiler must enable what it needs itself.
#[derive(Default)]
pub struct Needs<'a> {
    version: Option<u32>,
    instance_extensions: Vec<&'static CStr>,
    extensions: Vec<&'static CStr>,
    core: Option<vk::PhysicalDeviceFeatures>,
    chain: vk::DeviceCreateInfo<'a>,
    queues: Queues,
}

#[derive(Clone, Copy, Debug, Default)]
pub enum Queues {
    #[default]
    Graphics,
    /// Fetched with `vkGetDeviceQueue2`.
    GraphicsByInfo,
    TwoGraphics,
    ComputeOnly,
}

impl<'a> Needs<'a> {
    pub fn version(self, version: u32) -> Self {
        Self { version: Some(version), ..self }
    }

    pub fn instance_extension(mut self, name: &'static CStr) -> Self {
        self.instance_extensions.push(name);
        self
    }

    pub fn extension(mut self, name: &'static CStr) -> Self {
        self.extensions.push(name);
        self
    }

    pub fn core(
        self,
        enable: fn(vk::PhysicalDeviceFeatures) -> vk::PhysicalDeviceFeatures,
    ) -> Self {
        Self { core: Some(enable(Default::default())), ..self }
    }

    pub fn feature<T: vk::ExtendsDeviceCreateInfo>(self, feature: &'a mut T) -> Self {
        Self { chain: self.chain.push_next(feature), ..self }
    }

    pub fn queues(self, queues: Queues) -> Self {
        Self { queues, ..self }
    }

    pub unsafe fn open(&self) -> Result<Gpu> {
        self.open_on(self.instance(false)?)
    }

    pub unsafe fn open_on_stand_in(&self) -> Result<Gpu> {
        say("note", "using the stand-in layer");
        self.open_on(self.instance(true)?)
    }

    /// Uses the driver's own queues and extensions where it has them.
    pub unsafe fn open_or_stand_in(&self) -> Result<Gpu> {
        match self.open() {
            Err(error) if error.is::<Unsupported>() => self.open_on_stand_in(),
            opened => opened,
        }
    }

    unsafe fn instance(&self, with_stand_in: bool) -> Result<Rc<Instance>> {
        let version = self.version.unwrap_or(vk::API_VERSION_1_3);
        Ok(Rc::new(Instance::new(version, &self.instance_extensions, with_stand_in)?))
    }

    pub unsafe fn open_on(&self, instance: Rc<Instance>) -> Result<Gpu> {
        let (handle, physical) = (&instance.handle, instance.physical);
        if !instance.has_stand_in {
            let offered = handle.enumerate_device_extension_properties(physical)?;
            require_extensions(&self.extensions, &offered)?;
        }
        let (family, count) = self.find_queues(&instance)?;
        let priorities = vec![1.0; count as usize];
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&priorities)];
        let extensions: Vec<_> = self.extensions.iter().map(|name| name.as_ptr()).collect();
        let mut info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions);
        info.p_next = self.chain.p_next;
        if let Some(core) = &self.core {
            info = info.enabled_features(core);
        }
        let device = handle.create_device(physical, &info, None);
        let has_features = !matches!(device, Err(vk::Result::ERROR_FEATURE_NOT_PRESENT));
        require(has_features, "a device feature that is not there")?;
        let device = device.context("vkCreateDevice")?;

        let queue = |index| match self.queues {
            Queues::GraphicsByInfo => device
                .get_device_queue2(&vk::DeviceQueueInfo2::default().queue_family_index(family)),
            _ => device.get_device_queue(family, index),
        };
        let mut gpu = Gpu {
            queues: (0..count).map(queue).collect(),
            debug: ext::debug_utils::Device::new(handle, &device),
            pool: vk::CommandPool::null(),
            fence: vk::Fence::null(),
            cleanup: RefCell::default(),
            watched_buffers: RefCell::default(),
            watched_images: RefCell::default(),
            family,
            device,
            instance,
        };
        gpu.pool = gpu.command_pool()?;
        gpu.fence = gpu.new_fence()?;
        Ok(gpu)
    }

    unsafe fn find_queues(&self, instance: &Instance) -> Result<(u32, u32)> {
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let (flags, count) = match self.queues {
            Queues::Graphics | Queues::GraphicsByInfo => (both, 1),
            Queues::TwoGraphics => (both, 2),
            Queues::ComputeOnly => (vk::QueueFlags::COMPUTE, 1),
        };
        let families =
            instance.handle.get_physical_device_queue_family_properties(instance.physical);
        let family = families
            .iter()
            .position(|family| family.queue_flags & both == flags && family.queue_count >= count)
            .ok_or_else(|| Unsupported(format!("the queues {:?}", self.queues)))?;
        Ok((family as u32, count))
    }
}

pub fn needs<'a>() -> Needs<'a> {
    Needs::default()
}

pub struct Gpu {
    pub device: Device,
    pub instance: Rc<Instance>,
    pub debug: ext::debug_utils::Device,
    pub family: u32,
    pub queues: Vec<vk::Queue>,
    pub pool: vk::CommandPool,
    pub fence: vk::Fence,
    pub(super) watched_buffers: RefCell<Vec<(String, Buffer)>>,
    pub(super) watched_images: RefCell<Vec<(String, Image)>>,
    cleanup: RefCell<Vec<Cleanup>>,
}

type Cleanup = Box<dyn FnOnce(&Device)>;
type Destroy<H> = unsafe fn(&Device, H, Option<&vk::AllocationCallbacks<'_>>);

impl Gpu {
    /// Destroys the object with the device, where the validation layer then reports any leak.
    pub unsafe fn own<H: Copy + 'static>(&self, handle: H, destroy: Destroy<H>) -> H {
        self.on_drop(move |device| destroy(device, handle, None));
        handle
    }

    pub fn on_drop(&self, cleanup: impl FnOnce(&Device) + 'static) {
        self.cleanup.borrow_mut().push(Box::new(cleanup));
    }

    /// A point to go back to with [`Self::destroy_since`].
    pub fn mark(&self) -> usize {
        self.cleanup.borrow().len()
    }

    pub unsafe fn destroy_since(&self, mark: usize) {
        self.cleanup.borrow_mut().drain(mark..).rev().for_each(|cleanup| cleanup(&self.device));
    }

    /// An extension's functions: `gpu.functions(ext::mesh_shader::Device::new)`.
    pub fn functions<T>(&self, load: fn(&ash::Instance, &Device) -> T) -> T {
        load(&self.instance.handle, &self.device)
    }

    pub unsafe fn properties<T: vk::ExtendsPhysicalDeviceProperties2 + Default>(&self) -> T {
        let mut wanted = T::default();
        let mut all = vk::PhysicalDeviceProperties2::default().push_next(&mut wanted);
        self.instance.handle.get_physical_device_properties2(self.instance.physical, &mut all);
        wanted
    }

    pub unsafe fn name<H: vk::Handle + Copy>(
        &self,
        handle: H,
        name: impl AsRef<[u8]>,
    ) -> Result<H> {
        let name = CString::new(name.as_ref())?;
        let info = vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle);
        self.debug.set_debug_utils_object_name(&info.object_name(&name))?;
        Ok(handle)
    }

    /// Prints the hash of every buffer, and of every image that can be copied from.
    pub unsafe fn report(&self) -> Result<()> {
        self.device_wait_idle()?;
        for (name, image) in self.watched_images.take() {
            say_hash("result", &name, &self.read_image(&image)?);
        }
        for (name, buffer) in self.watched_buffers.take() {
            say_hash("result", &name, buffer.bytes());
        }
        Ok(())
    }
}

impl Deref for Gpu {
    type Target = Device;

    fn deref(&self) -> &Device {
        &self.device
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: the device is idle or lost, and objects go in the reverse order of their making.
        unsafe {
            self.device_wait_idle().ok();
            self.destroy_since(0);
            self.destroy_device(None);
        }
    }
}
