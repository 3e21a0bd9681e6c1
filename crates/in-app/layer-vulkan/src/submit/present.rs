//! Lets the host read the image that a captured frame presents.

use drawscope_protocol::{Event, Mode};

use super::turn::InFlight;
use crate::device::Device;
use crate::gpu::Work;
use crate::probe::serve_reads;
use crate::vk;

/// Does nothing outside a captured frame, or if the image cannot be had safely.
///
/// # Safety
/// The app must be presenting `info` on `queue`, and the driver must not have it yet.
pub unsafe fn show_to_host(
    device: &Device,
    queue: vk::Queue,
    info: &vk::PresentInfoKHR,
) -> Option<()> {
    let (queue, patience) = {
        let mut turn = device.turn.lock();
        (turn.session.mode() == Mode::Capture).then_some(())?;
        (turn.queue(queue)?.queue, turn.patience(device))
    };
    queue.flags.intersects(vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE).then_some(())?;
    // SAFETY: a present has at least one swapchain, and an index for each.
    let (swapchain, index) = unsafe { (*info.p_swapchains, *info.p_image_indices) };
    let image =
        device.objects.swapchains.get(swapchain)?.images.lock().get(index as usize)?.clone();

    // Takes each of the present's semaphores and signals it again, so the present stays as it is.
    let stages = vec![vk::PipelineStageFlags::ALL_COMMANDS; info.wait_semaphore_count as usize];
    let mut work = Work::new(&device.driver, queue).ok()?;
    work.submit_batch(&vk::SubmitInfo {
        wait_semaphore_count: info.wait_semaphore_count,
        p_wait_semaphores: info.p_wait_semaphores,
        p_wait_dst_stage_mask: stages.as_ptr(),
        signal_semaphore_count: info.wait_semaphore_count,
        p_signal_semaphores: info.p_wait_semaphores,
        ..Default::default()
    })
    .ok()?;
    let is_ready = work.mark().and_then(|()| work.wait(patience)).ok()?;

    let turn = &mut *device.turn.lock();
    if !is_ready {
        turn.keep(InFlight { work, timing: None });
        return None;
    }
    work.recycle().ok()?;
    (turn.session.mode() == Mode::Capture).then_some(())?;
    let _nothing_is_destroyed = device.objects.lifetimes.write();
    let image_id = turn.catalog.image(&image);
    turn.send_objects(&device.driver);
    turn.session.pause(&Event::Presenting { image_id }, |request| {
        serve_reads(&mut work, (&device.objects, &turn.catalog), request)
    });
    Some(())
}
