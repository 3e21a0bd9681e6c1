//! Chooses a device and a queue, and runs commands on them.

use std::cell::RefCell;
use std::ffi::CString;
use std::time::{Duration, Instant};

use ash::vk;
use drawscope_vksp::Resource;
use drawscope_vulkan::fixed_string;

use super::Features;
use crate::{Error, Job, Outcome, Result, Settings, cannot};

/// The newest that the tables of features know.
const MINOR_VERSION: u32 = 4;

struct Instance {
    handle: ash::Instance,
    _loader: ash::Entry,
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: its device is destroyed first.
        unsafe { self.handle.destroy_instance(None) };
    }
}

/// A device that is chosen, and not yet made.
pub struct Choice {
    pub features: Features,
    instance: Instance,
    physical: vk::PhysicalDevice,
    properties: vk::PhysicalDeviceProperties,
}

impl Choice {
    pub fn new(settings: &Settings) -> Result<Self> {
        // SAFETY: the library is the system's Vulkan loader, and outlives the instance.
        let loader = unsafe { ash::Entry::load() }
            .map_err(|cause| Error::Cannot(format!("Vulkan cannot be loaded: {cause}")))?;
        let version = vk::make_api_version(0, 1, MINOR_VERSION, 0);
        let app =
            vk::ApplicationInfo::default().application_name(c"drawscope").api_version(version);
        let info = vk::InstanceCreateInfo::default().application_info(&app);
        // SAFETY: the info lives through the call.
        let handle = unsafe { loader.create_instance(&info, None) }.map_err(|cause| {
            Error::Cannot(format!("no Vulkan driver can be used: VK_{cause:?}"))
        })?;
        let instance = Instance { handle, _loader: loader };
        // SAFETY: plain queries.
        let devices: Vec<_> = unsafe {
            let all = instance.handle.enumerate_physical_devices()?.into_iter();
            all.map(|it| (it, instance.handle.get_physical_device_properties(it))).collect()
        };
        let all: Vec<_> = devices.iter().map(|(_, properties)| *properties).collect();
        let (physical, properties) = devices[pick(&all, settings.device.as_deref())?];
        let name = fixed_string(&properties.device_name);
        let minor = vk::api_version_minor(properties.api_version).min(MINOR_VERSION);
        if minor == 0 {
            return cannot(format!("{name} has only Vulkan 1.0, and a replay needs 1.1"));
        }
        let features = Features::new(&instance.handle, physical, (name, minor))?;
        Ok(Self { features, instance, physical, properties })
    }

    /// As vksp does, it prefers a family without graphics. Depth can be copied only on one with.
    fn family(&self, job: &Job) -> Result<(u32, u32)> {
        let has_depth = job.dispatch.descriptors.iter().any(|it| {
            matches!(&it.resource, Resource::Image(it) if it.view_aspects != vk::ImageAspectFlags::COLOR.as_raw())
        });
        // SAFETY: a plain query.
        let all = unsafe {
            self.instance.handle.get_physical_device_queue_family_properties(self.physical)
        };
        let usable = (0..).zip(all).filter(|(_, it)| {
            it.queue_flags.contains(vk::QueueFlags::COMPUTE) && it.timestamp_valid_bits > 0
        });
        let best = usable
            .min_by_key(|(_, it)| it.queue_flags.contains(vk::QueueFlags::GRAPHICS) != has_depth);
        let best = best.map(|(index, family)| (index, family.timestamp_valid_bits));
        best.map_or_else(|| cannot("the device has no compute queue with timestamps"), Ok)
    }

    pub fn open(mut self, job: &Job, outcome: &mut Outcome) -> Result<Gpu> {
        let (family, timestamp_bits) = self.family(job)?;
        let mut queue = vk::DeviceQueueCreateInfo::default()
            .queue_family_index(family)
            .queue_priorities(&[1.0]);
        let mut priority = vk::DeviceQueueGlobalPriorityCreateInfoKHR::default();
        if let Some(level) = job.settings.priority {
            let names = ["VK_KHR_global_priority", "VK_EXT_global_priority"];
            if names.into_iter().any(|name| self.features.enable_extension(name)) {
                priority.global_priority =
                    vk::QueueGlobalPriorityKHR::from_raw(128 << level.min(3));
                queue = queue.push_next(&mut priority);
            } else {
                outcome.notes.push("this device has no queue priorities, so none is set".into());
            }
        }
        outcome.device = fixed_string(&self.properties.device_name);
        outcome.is_software = self.properties.device_type == vk::PhysicalDeviceType::CPU;
        outcome.tick_ns = self.properties.limits.timestamp_period.into();
        outcome.extensions = self.features.extensions.iter().map(|it| (*it).to_owned()).collect();
        outcome.features = self.features.names.iter().map(|it| (*it).to_owned()).collect();

        let names: Vec<_> = outcome.extensions.iter().flat_map(|it| CString::new(&**it)).collect();
        let (names, queues): (Vec<_>, _) = (names.iter().map(|it| it.as_ptr()).collect(), [queue]);
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&names);
        let info = vk::DeviceCreateInfo { p_next: self.features.chain(), ..info };
        let instance = &self.instance.handle;
        // SAFETY: all that the infos point to lives through each call.
        unsafe {
            let device = match instance.create_device(self.physical, &info, None) {
                Err(vk::Result::ERROR_NOT_PERMITTED_KHR) => {
                    return cannot("this user may not have a queue of that priority");
                }
                made => made?,
            };
            let mut gpu = Gpu {
                queue: device.get_device_queue(family, 0),
                memory: instance.get_physical_device_memory_properties(self.physical),
                has_addresses: self.features.names.contains("bufferDeviceAddress"),
                name: outcome.device.clone(),
                is_software: outcome.is_software,
                limits: self.properties.limits,
                physical: self.physical,
                commands: Default::default(),
                owned: Default::default(),
                timestamp_bits,
                device,
                instance: self.instance,
            };
            let info = vk::CommandPoolCreateInfo::default()
                .queue_family_index(family)
                .flags(vk::CommandPoolCreateFlags::RESET_COMMAND_BUFFER);
            let pool =
                gpu.own(gpu.create_command_pool(&info, None)?, ash::Device::destroy_command_pool);
            let info =
                vk::CommandBufferAllocateInfo::default().command_pool(pool).command_buffer_count(1);
            gpu.commands = gpu.allocate_command_buffers(&info)?[0];
            Ok(gpu)
        }
    }
}

fn pick(all: &[vk::PhysicalDeviceProperties], wanted: Option<&str>) -> Result<usize> {
    let names: Vec<String> = all.iter().map(|it| fixed_string(&it.device_name)).collect();
    let found = match wanted {
        None => (0..all.len()).min_by_key(|at| all[*at].device_type == vk::PhysicalDeviceType::CPU),
        Some(wanted) => match wanted.parse::<usize>() {
            // A larger number is part of a name, such as 4090.
            Ok(number @ 0..=99) => (number < all.len()).then_some(number),
            _ => names.iter().position(|name| name.to_lowercase().contains(&wanted.to_lowercase())),
        },
    };
    let listed: Vec<_> =
        names.iter().enumerate().map(|(at, name)| format!("{at} ({name})")).collect();
    match (found, wanted) {
        (Some(found), _) => Ok(found),
        (None, Some(wanted)) if !all.is_empty() => {
            cannot(format!("there is no device {wanted:?}, only {}", listed.join(", ")))
        }
        _ => cannot("Vulkan finds no device"),
    }
}

type Destroy<T> = unsafe fn(&ash::Device, T, Option<&vk::AllocationCallbacks<'_>>);
type Owned = Box<dyn FnOnce(&ash::Device)>;

pub struct Gpu {
    device: ash::Device,
    instance: Instance,
    pub(super) physical: vk::PhysicalDevice,
    pub(super) name: String,
    pub(super) limits: vk::PhysicalDeviceLimits,
    pub(super) memory: vk::PhysicalDeviceMemoryProperties,
    pub(super) has_addresses: bool,
    pub(super) is_software: bool,
    pub(super) timestamp_bits: u32,
    queue: vk::Queue,
    commands: vk::CommandBuffer,
    owned: RefCell<Vec<Owned>>,
}

impl std::ops::Deref for Gpu {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.device
    }
}

impl Gpu {
    pub(super) fn instance(&self) -> &ash::Instance {
        &self.instance.handle
    }

    pub(super) fn own<T: Copy + 'static>(&self, handle: T, destroy: Destroy<T>) -> T {
        // SAFETY: it runs once, when the device is idle.
        self.owned
            .borrow_mut()
            .push(Box::new(move |device| unsafe { destroy(device, handle, None) }));
        handle
    }

    pub(super) fn check(&self, what: impl std::fmt::Display, asked: u64, limit: u32) -> Result<()> {
        if asked <= limit.into() {
            return Ok(());
        }
        cannot(format!("{what} is {asked}, over the limit of {limit} on {}", self.name))
    }

    /// Records, submits and waits. Gives the time of the submit and of the wait.
    pub(super) fn run(&self, record: impl FnOnce(vk::CommandBuffer)) -> Result<[Duration; 2]> {
        let (commands, once) = ([self.commands], vk::CommandBufferUsageFlags::ONE_TIME_SUBMIT);
        // SAFETY: the buffer is idle, since every submit is waited for.
        unsafe {
            self.begin_command_buffer(
                self.commands,
                &vk::CommandBufferBeginInfo::default().flags(once),
            )?;
            record(self.commands);
            self.barrier(self.commands);
            self.end_command_buffer(self.commands)?;
            let started = Instant::now();
            let submit = vk::SubmitInfo::default().command_buffers(&commands);
            self.queue_submit(self.queue, &[submit], vk::Fence::null())?;
            let submitted = started.elapsed();
            self.queue_wait_idle(self.queue)?;
            Ok([submitted, started.elapsed() - submitted])
        }
    }

    /// Between everything before and everything after, the host's reads included.
    pub(super) fn barrier(&self, commands: vk::CommandBuffer) {
        use vk::{AccessFlags as Access, PipelineStageFlags as Stages};
        let barrier = vk::MemoryBarrier::default()
            .src_access_mask(Access::MEMORY_WRITE)
            .dst_access_mask(Access::MEMORY_READ | Access::MEMORY_WRITE | Access::HOST_READ);
        let (before, after) = (Stages::ALL_COMMANDS, Stages::ALL_COMMANDS | Stages::HOST);
        // SAFETY: the buffer is being recorded.
        unsafe {
            self.cmd_pipeline_barrier(
                commands,
                before,
                after,
                Default::default(),
                &[barrier],
                &[],
                &[],
            )
        };
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        self.owned.take().into_iter().rev().for_each(|destroy| destroy(&self.device));
        // SAFETY: nothing of it is left, and its queue is idle or lost.
        unsafe { self.device.destroy_device(None) };
    }
}
