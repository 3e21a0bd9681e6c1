//! Submits, presents, waits and semaphores.

use drawscope_capture::Boundary;

use super::{Allocator, on_success};
use crate::device::Device;
use crate::gpu::Queue;
use crate::submit::{self, Batch};
use crate::vk::{self, Status};

/// Only a wait that was meant to block, and that succeeded, says that the app's frame is over.
fn waited(device: &Device, status: Status, is_final: bool) -> Status {
    submit::note(
        device,
        status,
        if status == Status::SUCCESS && is_final { &[Boundary::Wait] } else { &[] },
    )
}

/// An app may also spin on its newest fence.
fn is_newest(device: &Device, status: Status, fences: &[vk::Fence]) -> bool {
    status == Status::SUCCESS && fences.contains(&device.turn.lock().last_fence)
}

entries! {
    [c"vkGetDeviceQueue"]
    fn get_queue(device; handle: vk::Device, family: u32, index: u32, out: *mut vk::Queue) {
        device.driver.table.get_device_queue(handle, family, index, out);
        device.turn.lock().add_queue(Queue::new(&device.driver, *out, family));
    }

    [c"vkGetDeviceQueue2"]
    fn get_queue2(device; handle: vk::Device, info: *const vk::DeviceQueueInfo2, out: *mut vk::Queue) {
        device.driver.table.get_device_queue2(handle, info, out);
        device.turn.lock().add_queue(Queue::new(&device.driver, *out, (*info).queue_family_index));
    }

    [c"vkQueueSubmit"]
    fn queue_submit(device; queue: vk::Queue, count: u32, infos: *const vk::SubmitInfo, fence: vk::Fence) -> Status {
        let batches = vk::slice(infos, count).iter().map(Batch::One);
        submit::submit(&device, queue, batches, fence, || device.driver.table.queue_submit(queue, count, infos, fence))
    }

    [c"vkQueueSubmit2", c"vkQueueSubmit2KHR"]
    fn queue_submit2(device; queue: vk::Queue, count: u32, infos: *const vk::SubmitInfo2, fence: vk::Fence) -> Status {
        let batches = vk::slice(infos, count).iter().map(Batch::Two);
        submit::submit(&device, queue, batches, fence, || device.driver.table.queue_submit2(queue, count, infos, fence))
    }

    [c"vkQueuePresentKHR"]
    fn present(device; queue: vk::Queue, info: *const vk::PresentInfoKHR) -> Status {
        submit::show_to_host(&device, queue, &*info);
        let events = if submit::ends_frame((*info).p_next) { &[Boundary::Label, Boundary::Present][..] } else { &[Boundary::Present] };
        submit::note(&device, device.driver.table.queue_present_khr(queue, info), events)
    }

    [c"vkQueueWaitIdle"]
    fn wait_for_queue(device; queue: vk::Queue) -> Status {
        let status = on_success(device.driver.table.queue_wait_idle(queue), || device.turn.lock().note_idle(Some(queue)));
        waited(&device, status, true)
    }

    [c"vkDeviceWaitIdle"]
    fn wait_for_device(device; handle: vk::Device) -> Status {
        let status = on_success(device.driver.table.device_wait_idle(handle), || device.turn.lock().note_idle(None));
        waited(&device, status, true)
    }

    [c"vkWaitForFences"]
    fn wait_for_fences(device; handle: vk::Device, count: u32, fences: *const vk::Fence, all: u32, timeout: u64) -> Status {
        let status = device.driver.table.wait_for_fences(handle, count, fences, all, timeout);
        waited(&device, status, timeout > 0 || is_newest(&device, status, vk::slice(fences, count)))
    }

    [c"vkGetFenceStatus"]
    fn fence_status(device; handle: vk::Device, fence: vk::Fence) -> Status {
        let status = device.driver.table.get_fence_status(handle, fence);
        waited(&device, status, is_newest(&device, status, &[fence]))
    }

    [c"vkWaitSemaphores", c"vkWaitSemaphoresKHR"]
    fn wait_for_semaphores(device; handle: vk::Device, info: *const vk::SemaphoreWaitInfo, timeout: u64) -> Status {
        waited(&device, device.driver.table.wait_semaphores(handle, info, timeout), timeout > 0)
    }

    [c"vkGetSemaphoreCounterValue", c"vkGetSemaphoreCounterValueKHR"]
    fn semaphore_value(device; handle: vk::Device, semaphore: vk::Semaphore, out: *mut u64) -> Status {
        let status = device.driver.table.get_semaphore_counter_value(handle, semaphore, out);
        if status == Status::SUCCESS && device.objects.timelines.lock().is_final(semaphore, *out) {
            device.turn.lock().session.note_poll();
        }
        waited(&device, status, false)
    }

    [c"vkCreateSemaphore"]
    fn create_semaphore(device; handle: vk::Device, info: *const vk::SemaphoreCreateInfo, allocator: Allocator, out: *mut vk::Semaphore) -> Status {
        on_success(device.driver.table.create_semaphore(handle, info, allocator, out), || {
            let kind = vk::find::<vk::SemaphoreTypeCreateInfo>((*info).p_next).filter(|it| it.semaphore_type == vk::SemaphoreType::TIMELINE);
            kind.map(|kind| device.objects.timelines.lock().add(*out, kind.initial_value))
        })
    }

    [c"vkSignalSemaphore", c"vkSignalSemaphoreKHR"]
    fn signal_semaphore(device; handle: vk::Device, info: *const vk::SemaphoreSignalInfo) -> Status {
        device.objects.timelines.lock().note_signal((*info).semaphore, (*info).value);
        device.driver.table.signal_semaphore(handle, info)
    }

    [c"vkDestroySemaphore"]
    fn destroy_semaphore(device; handle: vk::Device, semaphore: vk::Semaphore, allocator: Allocator) {
        device.objects.timelines.lock().remove(semaphore);
        device.driver.table.destroy_semaphore(handle, semaphore, allocator);
    }
}
