//! The shapes of a submit, and what it waits for.

use crate::kit::*;

/// Two batches joined by a semaphore; the frame ends in `vkQueueWaitIdle`.
pub unsafe fn queue_submit2() -> Result<()> {
    let gpu = needs()
        .feature(&mut vk::PhysicalDeviceVulkan13Features::default().synchronization2(true))
        .open()?;
    let scene = gpu.scene()?;
    let work = |cmd| [vk::CommandBufferSubmitInfo::default().command_buffer(cmd)];
    let first = work(gpu.record_scene(&scene, &[0])?);
    let second = work(gpu.record(|cmd| {
        let barrier = [vk::MemoryBarrier2::default()
            .src_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)
            .dst_stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
        gpu.cmd_pipeline_barrier2(cmd, &vk::DependencyInfo::default().memory_barriers(&barrier));
        gpu.draw_scene(cmd, &scene, &[1, 2]);
    })?);
    let between = [vk::SemaphoreSubmitInfo::default()
        .semaphore(gpu.semaphore()?)
        .stage_mask(vk::PipelineStageFlags2::ALL_COMMANDS)];
    let batches = [
        vk::SubmitInfo2::default().command_buffer_infos(&first).signal_semaphore_infos(&between),
        vk::SubmitInfo2::default().wait_semaphore_infos(&between).command_buffer_infos(&second),
    ];
    for _ in frames() {
        gpu.queue_submit2(gpu.queues[0], &batches, vk::Fence::null())?;
        gpu.queue_wait_idle(gpu.queues[0])?;
    }
    gpu.report()
}

/// Submits with no batch, batches with no buffer and a buffer with no command, among real work.
pub unsafe fn empty_and_batched_submits() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let first = [gpu.record(|_| {})?, gpu.record_scene(&scene, &[0])?];
    let second = [gpu.record_scene(&scene, &[1, 2])?];
    let (start, between) = ([gpu.semaphore()?], [gpu.semaphore()?]);
    let after = |semaphore| {
        let batch = vk::SubmitInfo::default().wait_semaphores(semaphore);
        batch.wait_dst_stage_mask(&[Stages::ALL_COMMANDS])
    };
    let batches = [
        vk::SubmitInfo::default().signal_semaphores(&start),
        after(&start).command_buffers(&first).signal_semaphores(&between),
        vk::SubmitInfo::default(),
        after(&between).command_buffers(&second),
    ];
    for _ in frames() {
        gpu.queue_submit(gpu.queues[0], &[], vk::Fence::null())?;
        gpu.queue_submit(gpu.queues[0], &batches, vk::Fence::null())?;
        gpu.queue_submit(gpu.queues[0], &[], gpu.fence)?;
        gpu.wait(gpu.fence)?;
    }
    gpu.report()
}

/// The work waits for a value that the app signals only after the submit has returned, so a layer
/// that waits inside the submit never comes back.
pub unsafe fn timeline_wait_before_signal() -> Result<()> {
    let gpu = needs()
        .feature(&mut vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true))
        .open()?;
    let scene = gpu.scene()?;
    let work = [gpu.record_scene(&scene, &[0, 1, 2])?];
    let mut kind =
        vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
    let timeline =
        gpu.create_semaphore(&vk::SemaphoreCreateInfo::default().push_next(&mut kind), None)?;
    let timeline = [gpu.own(timeline, Device::destroy_semaphore)];
    for frame in frames().map(u64::from) {
        let (start, end) = ([2 * frame], [2 * frame + 1]);
        let mut values = vk::TimelineSemaphoreSubmitInfo::default()
            .wait_semaphore_values(&start)
            .signal_semaphore_values(&end);
        let batch = vk::SubmitInfo::default()
            .wait_semaphores(&timeline)
            .wait_dst_stage_mask(&[Stages::ALL_COMMANDS])
            .command_buffers(&work)
            .signal_semaphores(&timeline)
            .push_next(&mut values);
        gpu.queue_submit(gpu.queues[0], &[batch], vk::Fence::null())?;
        gpu.signal_semaphore(
            &vk::SemaphoreSignalInfo::default().semaphore(timeline[0]).value(start[0]),
        )?;
        gpu.wait_semaphores(
            &vk::SemaphoreWaitInfo::default().semaphores(&timeline).values(&end),
            !0,
        )?;
    }
    gpu.report()
}

/// One call runs a buffer twice in its first batch and once more in its second.
pub unsafe fn repeated_in_submit() -> Result<()> {
    let gpu = needs().open()?;
    let counter = gpu.counter()?;
    let cmd = gpu.command_buffer(gpu.pool, vk::CommandBufferLevel::PRIMARY)?;
    let simultaneous = vk::CommandBufferUsageFlags::SIMULTANEOUS_USE;
    gpu.begin_command_buffer(cmd, &vk::CommandBufferBeginInfo::default().flags(simultaneous))?;
    gpu.bind(cmd, counter);
    gpu.cmd_dispatch(cmd, 2, 1, 1);
    gpu.barrier(cmd);
    gpu.end_command_buffer(cmd)?;
    let (twice, between) = ([cmd; 2], [gpu.semaphore()?]);
    let batches = [
        vk::SubmitInfo::default().command_buffers(&twice).signal_semaphores(&between),
        vk::SubmitInfo::default()
            .wait_semaphores(&between)
            .wait_dst_stage_mask(&[Stages::ALL_COMMANDS])
            .command_buffers(&twice[..1]),
    ];
    for _ in frames() {
        gpu.queue_submit(gpu.queues[0], &batches, gpu.fence)?;
        gpu.wait(gpu.fence)?;
    }
    gpu.report()
}

/// The second of a frame's two submits binds tile memory, which the stand-in pretends to have.
pub unsafe fn tile_memory() -> Result<()> {
    type Bind = unsafe extern "system" fn(vk::CommandBuffer, *const std::ffi::c_void);
    let gpu = needs().open_on_stand_in()?;
    let name = c"vkCmdBindTileMemoryQCOM";
    let bind = gpu.instance.handle.get_device_proc_addr(gpu.handle(), name.as_ptr());
    let bind = std::mem::transmute::<vk::PFN_vkVoidFunction, Option<Bind>>(bind);
    let bind = bind.ok_or_else(|| Unsupported(format!("{name:?}")))?;
    let scene = gpu.scene()?;
    let first = gpu.record_scene(&scene, &[0])?;
    let second = gpu.record(|cmd| {
        bind(cmd, std::ptr::null());
        gpu.draw_scene(cmd, &scene, &[1, 2]);
    })?;
    for _ in frames() {
        gpu.submit(&[first], vk::Fence::null())?;
        gpu.submit_and_wait(&[second])?;
    }
    gpu.report()
}
