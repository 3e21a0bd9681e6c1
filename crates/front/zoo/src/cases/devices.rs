//! Instances, devices and queues.

use crate::kit::*;

/// Nothing newer than Vulkan 1.0 may be used on this device.
pub unsafe fn vulkan_1_0() -> Result<()> {
    let gpu = needs().version(vk::API_VERSION_1_0).open()?;
    let scene = gpu.scene()?;
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0, 1, 2]))
}

/// Looks at the GPU as engines do: an instance alone, then one with a device, then the real one.
pub unsafe fn throwaway_instance() -> Result<()> {
    drop(Instance::new(vk::API_VERSION_1_1, &[], false)?);
    drop(needs().open()?);
    super::frames::no_present()
}

/// Two devices of one instance take turns. The first draws tiles 0 and 1, the second 2 and 3.
pub unsafe fn several_devices() -> Result<()> {
    let first = needs().open()?;
    let second = needs().open_on(first.instance.clone())?;
    let first_work = first.record_scene(&first.scene()?, &[0, 1])?;
    let second_work = second.record_scene(&second.scene()?, &[2, 3])?;
    for _ in frames() {
        first.submit_and_wait(&[first_work])?;
        second.submit_and_wait(&[second_work])?;
    }
    first.report()?;
    second.report()
}

/// Its features come in the chain, so the profiler must add its own there.
pub unsafe fn get_device_queue2() -> Result<()> {
    let gpu = needs()
        .queues(Queues::GraphicsByInfo)
        .feature(&mut vk::PhysicalDeviceFeatures2::default())
        .feature(&mut vk::PhysicalDeviceVulkan12Features::default())
        .open()?;
    let scene = gpu.scene()?;
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0, 1, 2]))
}

pub unsafe fn compute_only_queue() -> Result<()> {
    let gpu = needs().queues(Queues::ComputeOnly).open_or_stand_in()?;
    let counter = gpu.counter()?;
    gpu.run(|cmd, _| {
        gpu.bind(cmd, counter);
        gpu.cmd_dispatch(cmd, 4, 1, 1);
    })
}

/// The second queue draws over what the first drew, after a semaphore.
pub unsafe fn several_queues() -> Result<()> {
    let gpu = needs().queues(Queues::TwoGraphics).open_or_stand_in()?;
    let scene = gpu.scene()?;
    let (first, second) = ([gpu.record_scene(&scene, &[0])?], [gpu.record_scene(&scene, &[1, 2])?]);
    let drawn = [gpu.semaphore()?];
    for _ in frames() {
        let batch = vk::SubmitInfo::default().command_buffers(&first).signal_semaphores(&drawn);
        gpu.queue_submit(gpu.queues[0], &[batch], vk::Fence::null())?;
        let batch = vk::SubmitInfo::default()
            .wait_semaphores(&drawn)
            .wait_dst_stage_mask(&[Stages::ALL_COMMANDS])
            .command_buffers(&second);
        gpu.queue_submit(gpu.queues[1], &[batch], gpu.fence)?;
        gpu.wait(gpu.fence)?;
    }
    gpu.report()
}
