//! The instance, the device and its one queue.

use std::{cell::RefCell, ffi::CString};

use anyhow::{Context, Result};
use ash::{ext::debug_utils, vk};

/// What the program tells debuggers and profilers about itself.
#[derive(Clone, Copy)]
pub struct Labels {
    /// Debug labels, object names and the names inside shaders.
    pub names: bool,
    /// The label with which XR runtimes mark the end of a frame.
    pub frame_end: bool,
}

type Destructor = Box<dyn FnOnce(&ash::Device)>;

/// Owns every Vulkan object made through it, so a handle is valid for as long as the `Gpu` lives.
pub struct Gpu {
    pub name: String,
    pub is_cpu: bool,
    pub(super) labels: Labels,
    pub(super) device: ash::Device,
    pub(super) debug: Option<debug_utils::Device>,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    pub(super) timestamp_bits: u32,
    /// Always recording. All uploads share one submit, and after it each submit is one frame.
    pub(super) commands: vk::CommandBuffer,
    queue: vk::Queue,
    fence: vk::Fence,
    destructors: RefCell<Vec<Destructor>>,
    instance: ash::Instance,
    _loader: ash::Entry,
}

impl Gpu {
    /// Opens the most capable device: a real GPU if there is one.
    pub fn open(labels: Labels) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted, and is kept loaded until the end.
        let loader = unsafe { ash::Entry::load() }.context("cannot load Vulkan")?;
        let (instance, has_debug) = create_instance(&loader, labels)?;
        let (physical, family) = choose_device(&instance)?;
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        // SAFETY: the physical device and the queue family come from this instance.
        let mut gpu = unsafe {
            let properties = instance.get_physical_device_properties(physical);
            let families = instance.get_physical_device_queue_family_properties(physical);
            let device = instance.create_device(physical, &info, None)?;
            Self {
                name: properties.device_name_as_c_str()?.to_string_lossy().into_owned(),
                is_cpu: properties.device_type == vk::PhysicalDeviceType::CPU,
                labels,
                debug: has_debug.then(|| debug_utils::Device::new(&instance, &device)),
                limits: properties.limits,
                memory: instance.get_physical_device_memory_properties(physical),
                timestamp_bits: families[family as usize].timestamp_valid_bits,
                commands: vk::CommandBuffer::null(),
                queue: device.get_device_queue(family, 0),
                fence: vk::Fence::null(),
                destructors: RefCell::default(),
                device,
                instance,
                _loader: loader,
            }
        };
        gpu.create_commands(family)?;
        Ok(gpu)
    }

    fn create_commands(&mut self, family: u32) -> Result<()> {
        let info = vk::CommandPoolCreateInfo::default()
            .queue_family_index(family)
            .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
        // SAFETY: each object is made on this device from a complete create-info.
        unsafe {
            let pool = self.device.create_command_pool(&info, None)?;
            self.own(pool, "Commands", ash::Device::destroy_command_pool);
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            self.commands = self.device.allocate_command_buffers(&info)?[0];
            let fence = self.device.create_fence(&Default::default(), None)?;
            self.fence = self.own(fence, "Frame done", ash::Device::destroy_fence);
        }
        self.begin()
    }

    fn begin(&self) -> Result<()> {
        let info = vk::CommandBufferBeginInfo::default()
            .flags(vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is new, or `submit` has waited for it.
        Ok(unsafe { self.device.begin_command_buffer(self.commands, &info) }?)
    }

    /// Runs what has been recorded and waits for it.
    pub fn submit(&self) -> Result<()> {
        let commands = [self.commands];
        let submit = vk::SubmitInfo::default().command_buffers(&commands);
        // SAFETY: the buffer is recording, the fence is unsignalled, and `Gpu` is not `Sync`.
        unsafe {
            self.device.end_command_buffer(self.commands)?;
            self.device.queue_submit(self.queue, &[submit], self.fence)?;
            self.device.wait_for_fences(&[self.fence], true, u64::MAX)?;
            self.device.reset_fences(&[self.fence])?;
        }
        self.begin()
    }

    /// Names an object, and destroys it when the `Gpu` is dropped.
    ///
    /// # Safety
    /// `handle` was made on this device, is not yet owned, and `destroy` is its destructor.
    pub(super) unsafe fn own<H: vk::Handle + Copy + 'static>(
        &self,
        handle: H,
        name: &str,
        destroy: unsafe fn(&ash::Device, H, Option<&vk::AllocationCallbacks>),
    ) -> H {
        // SAFETY: by this function's contract; `drop` waits for the device first.
        let destructor = move |device: &ash::Device| unsafe { destroy(device, handle, None) };
        self.destructors.borrow_mut().push(Box::new(destructor));
        if let (Some(debug), Ok(name)) = (self.namer(), CString::new(name)) {
            let info =
                vk::DebugUtilsObjectNameInfoEXT::default().object_handle(handle).object_name(&name);
            // SAFETY: the handle is live. A name that cannot be set changes nothing that is drawn.
            let _ = unsafe { debug.set_debug_utils_object_name(&info) };
        }
        handle
    }

    pub(super) fn namer(&self) -> Option<&debug_utils::Device> {
        self.debug.as_ref().filter(|_| self.labels.names)
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: the device is idle or lost, and objects go in reverse order of creation.
        unsafe {
            let _ = self.device.device_wait_idle();
            for destroy in self.destructors.take().into_iter().rev() {
                destroy(&self.device);
            }
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}

fn create_instance(loader: &ash::Entry, labels: Labels) -> Result<(ash::Instance, bool)> {
    // SAFETY: takes no handles.
    let offered = unsafe { loader.enumerate_instance_extension_properties(None) }?;
    let has_debug = (labels.names || labels.frame_end)
        && offered.iter().any(|it| it.extension_name_as_c_str() == Ok(debug_utils::NAME));
    let extensions = if has_debug { vec![debug_utils::NAME.as_ptr()] } else { Vec::new() };
    let application = vk::ApplicationInfo::default()
        .application_name(c"drawscope-demo")
        .api_version(vk::API_VERSION_1_1);
    let info = vk::InstanceCreateInfo::default()
        .application_info(&application)
        .enabled_extension_names(&extensions);
    // SAFETY: the extension names are static strings.
    let instance = unsafe { loader.create_instance(&info, None) }
        .context("cannot start Vulkan; is a Vulkan driver installed?")?;
    Ok((instance, has_debug))
}

fn choose_device(instance: &ash::Instance) -> Result<(vk::PhysicalDevice, u32)> {
    let needed = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
    let mut usable = Vec::new();
    // SAFETY: every physical device queried comes from this instance.
    unsafe {
        for device in instance.enumerate_physical_devices().context("found no Vulkan device")? {
            let properties = instance.get_physical_device_properties(device);
            let families = instance.get_physical_device_queue_family_properties(device);
            let family = families.iter().position(|it| it.queue_flags.contains(needed));
            let rank = match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => 0,
                vk::PhysicalDeviceType::CPU => 2,
                _ => 1,
            };
            if let Some(family) = family.filter(|_| properties.api_version >= vk::API_VERSION_1_1) {
                usable.push((rank, device, family as u32));
            }
        }
    }
    let best = usable.into_iter().min_by_key(|&(rank, ..)| rank);
    let (_, device, family) = best.context("found no Vulkan 1.1 device that can draw")?;
    Ok((device, family))
}
