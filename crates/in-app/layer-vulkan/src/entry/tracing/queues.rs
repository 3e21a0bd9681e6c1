//! Submits, presents and waits: where frames end, and where finished work is noticed.

use std::time::Duration;

use drawscope_capture::Boundary;

use super::submit::submit;
use crate::device::Device;
use crate::entry::{Allocator, on_success};
use crate::stream::Account;
use crate::submit::{Batch, ends_frame};
use crate::trace::{Call, Flight, now_ns};
use crate::vk::{self, Handle, Status};

/// Runs and writes a call on the device or on a queue, which stands for `events` if it succeeds.
fn traced(
    device: &Device,
    (name, key, handle): (&'static str, &'static str, u64),
    events: &[Boundary],
    run: impl FnOnce() -> Status,
) -> Status {
    // Before a wait the GPU is busy, so this time is free. After it the GPU waits for the app.
    let queues = &device.tracer().queues;
    queues.lock().collect(Duration::ZERO);
    let start_ns = now_ns();
    let status = run();
    let end_ns = now_ns();
    if status.0 >= 0 && status != Status::TIMEOUT {
        queues.lock().note(events, end_ns);
    }
    Call::between(start_ns, end_ns).named(name).pointer(key, handle);
    status
}

/// A wait for all work has covered our copies too, and is often an app's last call.
fn idled(device: &Device, status: Status) -> Status {
    device.tracer().queues.lock().write_now();
    status
}

/// A call that only asks gets no slice, since an app may spin on it. Finding its newest fence
/// signalled ends a frame, as a wait does.
fn polled(device: &Device, status: Status, fences: &[vk::Fence]) -> Status {
    if status == Status::SUCCESS {
        let mut queues = device.tracer().queues.lock();
        if fences.contains(&queues.last_fence) {
            queues.note(&[Boundary::Wait], now_ns());
        }
    }
    status
}

fn add_queue(device: &Device, start_ns: u64, queue: vk::Queue, family: u32, index: u32) {
    Call::since(start_ns).named("vkGetDeviceQueue").pointer("device", device.driver.handle.raw());
    device.tracer().queues.lock().add_queue(queue, family, index);
}

/// The instance hands out the labels' entry points, also for a device whose trace could not be opened.
fn add_label(device: &Device, queue: vk::Queue, label: Flight) {
    if let Some(tracer) = &device.tracer {
        tracer.queues.lock().add_label(queue, label);
    }
}

const WAIT: &[Boundary] = &[Boundary::Wait];

entries! {
    [c"vkGetDeviceQueue"]
    fn get_queue(device; handle: vk::Device, family: u32, index: u32, out: *mut vk::Queue) {
        let start = now_ns();
        device.driver.table.get_device_queue(handle, family, index, out);
        add_queue(&device, start, *out, family, index);
    }

    [c"vkGetDeviceQueue2"]
    fn get_queue2(device; handle: vk::Device, info: *const vk::DeviceQueueInfo2, out: *mut vk::Queue) {
        let start = now_ns();
        device.driver.table.get_device_queue2(handle, info, out);
        add_queue(&device, start, *out, (*info).queue_family_index, (*info).queue_index);
    }

    [c"vkQueueSubmit"]
    fn queue_submit(device; queue: vk::Queue, count: u32, infos: *const vk::SubmitInfo, fence: vk::Fence) -> Status {
        submit(&device, (queue, fence), vk::slice(infos, count).iter().map(Batch::One), || device.driver.table.queue_submit(queue, count, infos, fence))
    }

    [c"vkQueueSubmit2", c"vkQueueSubmit2KHR"]
    fn queue_submit2(device; queue: vk::Queue, count: u32, infos: *const vk::SubmitInfo2, fence: vk::Fence) -> Status {
        submit(&device, (queue, fence), vk::slice(infos, count).iter().map(Batch::Two), || device.driver.table.queue_submit2(queue, count, infos, fence))
    }

    [c"vkCreateSwapchainKHR"]
    fn create_swapchain(device; handle: vk::Device, info: *const vk::SwapchainCreateInfoKHR, allocator: Allocator, out: *mut vk::SwapchainKHR) -> Status {
        let create = || device.driver.table.create_swapchain_khr(handle, info, allocator, out);
        let status = traced(&device, ("vkCreateSwapchainKHR", "device", handle.raw()), &[], create);
        on_success(status, || device.tracer().queues.lock().frames.expect(Boundary::Present))
    }

    [c"vkAcquireNextImageKHR"]
    fn acquire(device; handle: vk::Device, swapchain: vk::SwapchainKHR, timeout: u64, semaphore: vk::Semaphore, fence: vk::Fence, out: *mut u32) -> Status {
        let acquire = || device.driver.table.acquire_next_image_khr(handle, swapchain, timeout, semaphore, fence, out);
        traced(&device, ("vkAcquireNextImageKHR", "device", handle.raw()), &[], acquire)
    }

    [c"vkAcquireNextImage2KHR"]
    fn acquire2(device; handle: vk::Device, info: *const vk::AcquireNextImageInfoKHR, out: *mut u32) -> Status {
        traced(&device, ("vkAcquireNextImageKHR", "device", handle.raw()), &[], || device.driver.table.acquire_next_image2_khr(handle, info, out))
    }

    [c"vkQueuePresentKHR"]
    fn present(device; queue: vk::Queue, info: *const vk::PresentInfoKHR) -> Status {
        let events = if ends_frame((*info).p_next) { &[Boundary::Label, Boundary::Present][..] } else { &[Boundary::Present] };
        traced(&device, ("vkQueuePresentKHR", "queue", queue.raw()), events, || device.driver.table.queue_present_khr(queue, info))
    }

    [c"vkQueueWaitIdle"]
    fn wait_for_queue(device; queue: vk::Queue) -> Status {
        idled(&device, traced(&device, ("vkQueueWaitIdle", "queue", queue.raw()), WAIT, || device.driver.table.queue_wait_idle(queue)))
    }

    [c"vkDeviceWaitIdle"]
    fn wait_for_device(device; handle: vk::Device) -> Status {
        idled(&device, traced(&device, ("vkDeviceWaitIdle", "device", handle.raw()), WAIT, || device.driver.table.device_wait_idle(handle)))
    }

    [c"vkWaitForFences"]
    fn wait_for_fences(device; handle: vk::Device, count: u32, fences: *const vk::Fence, all: u32, timeout: u64) -> Status {
        let wait = || device.driver.table.wait_for_fences(handle, count, fences, all, timeout);
        if timeout == 0 { polled(&device, wait(), vk::slice(fences, count)) } else { traced(&device, ("vkWaitForFences", "device", handle.raw()), WAIT, wait) }
    }

    [c"vkGetFenceStatus"]
    fn fence_status(device; handle: vk::Device, fence: vk::Fence) -> Status {
        polled(&device, device.driver.table.get_fence_status(handle, fence), &[fence])
    }

    [c"vkWaitSemaphores", c"vkWaitSemaphoresKHR"]
    fn wait_for_semaphores(device; handle: vk::Device, info: *const vk::SemaphoreWaitInfo, timeout: u64) -> Status {
        let wait = || device.driver.table.wait_semaphores(handle, info, timeout);
        if timeout == 0 { polled(&device, wait(), &[]) } else { traced(&device, ("vkWaitSemaphores", "device", handle.raw()), WAIT, wait) }
    }

    [c"vkQueueBeginDebugUtilsLabelEXT"]
    fn begin_label(device; queue: vk::Queue, info: *const vk::DebugUtilsLabelEXT) {
        let text = vk::string((*info).p_label_name).unwrap_or_default();
        add_label(&device, queue, Flight::BeginQueueLabel(text.into()));
        device.driver.table.queue_begin_debug_utils_label_ext(queue, info);
    }

    [c"vkQueueEndDebugUtilsLabelEXT"]
    fn end_label(device; queue: vk::Queue) {
        add_label(&device, queue, Flight::EndQueueLabel);
        device.driver.table.queue_end_debug_utils_label_ext(queue);
    }

    [c"vkQueueInsertDebugUtilsLabelEXT"]
    fn insert_label(device; queue: vk::Queue, info: *const vk::DebugUtilsLabelEXT) {
        device.driver.table.queue_insert_debug_utils_label_ext(queue, info);
        if Account::is_frame_end((*info).p_label_name) && let Some(tracer) = &device.tracer {
            tracer.queues.lock().note(&[Boundary::Label], now_ns());
        }
    }
}
