//! Three queues made out of one, and the loss of the device.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex};

use ash::vk::{self, Handle};

use crate::{next_device, next_instance};

/// A queue's handle points at a word that the loader overwrites; a driver leaves this value there.
const LOADER_MAGIC: usize = 0x01CD_C0DE;
static HANDLES: [AtomicUsize; 3] = [const { AtomicUsize::new(LOADER_MAGIC) }; 3];

static REAL_QUEUE: Mutex<()> = Mutex::new(());
static SUBMITS: AtomicU32 = AtomicU32::new(0);
static LOST_AT: LazyLock<Option<u32>> =
    LazyLock::new(|| std::env::var("DRAWSCOPE_ZOO_LOST_AT").ok()?.parse().ok());

unsafe fn list<T>(
    physical: vk::PhysicalDevice,
    count: *mut u32,
    out: *mut T,
    store: fn(&mut T, vk::QueueFamilyProperties),
) {
    let real = next_instance().get_physical_device_queue_family_properties(physical)[0];
    let compute = vk::QueueFlags::COMPUTE | vk::QueueFlags::TRANSFER;
    let families = [
        real.queue_flags(compute | vk::QueueFlags::GRAPHICS).queue_count(2),
        real.queue_flags(compute).queue_count(1),
    ];
    if out.is_null() {
        *count = 2;
    } else {
        *count = (*count).min(2);
        (0..*count as usize).for_each(|index| store(&mut *out.add(index), families[index]));
    }
}

pub unsafe extern "system" fn families(
    physical: vk::PhysicalDevice,
    count: *mut u32,
    out: *mut vk::QueueFamilyProperties,
) {
    list(physical, count, out, |slot, family| *slot = family);
}

pub unsafe extern "system" fn families2(
    physical: vk::PhysicalDevice,
    count: *mut u32,
    out: *mut vk::QueueFamilyProperties2<'_>,
) {
    list(physical, count, out, |slot, family| slot.queue_family_properties = family);
}

pub unsafe extern "system" fn create_command_pool(
    device: vk::Device,
    info: *const vk::CommandPoolCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pool: *mut vk::CommandPool,
) -> vk::Result {
    let info = (*info).queue_family_index(0);
    (next_device().fp_v1_0().create_command_pool)(device, &info, allocator, pool)
}

pub unsafe extern "system" fn get(_: vk::Device, family: u32, index: u32, queue: *mut vk::Queue) {
    *queue = vk::Queue::from_raw(HANDLES[(2 * family + index) as usize].as_ptr() as u64);
}

pub unsafe extern "system" fn get2(
    device: vk::Device,
    info: *const vk::DeviceQueueInfo2<'_>,
    queue: *mut vk::Queue,
) {
    get(device, (*info).queue_family_index, (*info).queue_index, queue);
}

pub unsafe extern "system" fn submit(
    _: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    SUBMITS.fetch_add(1, Ordering::SeqCst);
    on_real_queue(|queue| (next_device().fp_v1_0().queue_submit)(queue, count, batches, fence))
}

pub unsafe extern "system" fn submit2(
    _: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo2<'_>,
    fence: vk::Fence,
) -> vk::Result {
    SUBMITS.fetch_add(1, Ordering::SeqCst);
    on_real_queue(|queue| (next_device().fp_v1_3().queue_submit2)(queue, count, batches, fence))
}

pub unsafe extern "system" fn wait_idle(_: vk::Queue) -> vk::Result {
    on_real_queue(|queue| (next_device().fp_v1_0().queue_wait_idle)(queue))
}

pub unsafe extern "system" fn wait_for_fences(
    device: vk::Device,
    count: u32,
    fences: *const vk::Fence,
    all: vk::Bool32,
    timeout: u64,
) -> vk::Result {
    unless_lost(|| (next_device().fp_v1_0().wait_for_fences)(device, count, fences, all, timeout))
}

pub unsafe extern "system" fn fence_status(device: vk::Device, fence: vk::Fence) -> vk::Result {
    unless_lost(|| (next_device().fp_v1_0().get_fence_status)(device, fence))
}

unsafe fn on_real_queue(call: impl FnOnce(vk::Queue) -> vk::Result) -> vk::Result {
    let _turn = REAL_QUEUE.lock();
    unless_lost(|| call(next_device().get_device_queue(0, 0)))
}

unsafe fn unless_lost(call: impl FnOnce() -> vk::Result) -> vk::Result {
    if LOST_AT.is_none_or(|lost_at| SUBMITS.load(Ordering::SeqCst) < lost_at) {
        return call();
    }
    // A lost device runs nothing, so what it was given may be freed.
    next_device().device_wait_idle().ok();
    vk::Result::ERROR_DEVICE_LOST
}
