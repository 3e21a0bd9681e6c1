//! How and when command buffers are recorded.

use vk::{CommandBufferLevel as Level, CommandBufferUsageFlags as Usage};

use crate::kit::*;

/// Recorded once, long before the captured frame. State is bound before the first pass only.
pub unsafe fn resubmission() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    gpu.resubmit(&[gpu.record(|cmd| {
        gpu.bind(cmd, scene.pipeline);
        gpu.in_pass(cmd, &scene.pass, || gpu.draw_tiles(cmd, &[0]));
        gpu.in_pass(cmd, &scene.pass, || gpu.draw_tiles(cmd, &[1, 2]));
    })?])
}

/// In each frame, four threads reset their pools and each record one tile, many times over.
pub unsafe fn many_threads() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let pools = (0..4).map(|_| gpu.command_pool()).collect::<Result<Vec<_>>>()?;
    let buffers = pools.iter().map(|pool| gpu.command_buffer(*pool, Level::SECONDARY));
    let buffers = buffers.collect::<Result<Vec<_>>>()?;
    let (device, pass, pipeline) = (&gpu.device, scene.pass.handle, scene.pipeline);
    gpu.run(|cmd, _| {
        std::thread::scope(|threads| {
            for (tile, (pool, buffer)) in (0..).zip(pools.iter().zip(&buffers)) {
                threads.spawn(move || {
                    for _ in 0..50 {
                        device.reset_command_pool(*pool, Default::default()).expect("resetting");
                        record_tile(device, *buffer, pass, pipeline, tile).expect("recording");
                    }
                });
            }
        });
        execute(&gpu, cmd, &scene.pass, &buffers);
    })
}

/// One secondary runs twice in each of two passes, with another between its runs in the first.
pub unsafe fn secondary_many_times() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let secondary = |tile| -> Result<_> {
        let cmd = gpu.command_buffer(gpu.pool, Level::SECONDARY)?;
        record_tile(&gpu, cmd, scene.pass.handle, scene.pipeline, tile)?;
        Ok(cmd)
    };
    let (often, once) = (secondary(1)?, secondary(2)?);
    gpu.run(|cmd, _| {
        execute(&gpu, cmd, &scene.pass, &[often, once, often]);
        execute(&gpu, cmd, &scene.pass, &[often, often]);
    })
}

/// A secondary that runs outside any pass, and holds two dispatches.
pub unsafe fn secondary_dispatches() -> Result<()> {
    let gpu = needs().open()?;
    let counter = gpu.counter()?;
    let secondary = gpu.command_buffer(gpu.pool, Level::SECONDARY)?;
    let inherited = vk::CommandBufferInheritanceInfo::default();
    let info = vk::CommandBufferBeginInfo::default().inheritance_info(&inherited);
    gpu.begin_command_buffer(secondary, &info)?;
    gpu.bind(secondary, counter);
    gpu.cmd_dispatch(secondary, 1, 1, 1);
    gpu.barrier(secondary);
    gpu.cmd_dispatch(secondary, 2, 1, 1);
    gpu.end_command_buffer(secondary)?;
    gpu.run(|cmd, _| gpu.cmd_execute_commands(cmd, &[secondary]))
}

unsafe fn record_tile(
    device: &Device,
    cmd: vk::CommandBuffer,
    pass: vk::RenderPass,
    pipeline: Pipeline,
    tile: u32,
) -> Result<()> {
    let inherited = vk::CommandBufferInheritanceInfo::default().render_pass(pass);
    let usage = Usage::RENDER_PASS_CONTINUE | Usage::SIMULTANEOUS_USE;
    let info = vk::CommandBufferBeginInfo::default().flags(usage).inheritance_info(&inherited);
    device.begin_command_buffer(cmd, &info)?;
    device.cmd_bind_pipeline(cmd, pipeline.point, pipeline.handle);
    device.cmd_draw(cmd, 6, 1, 6 * tile, 0);
    Ok(device.end_command_buffer(cmd)?)
}

unsafe fn execute(gpu: &Gpu, cmd: vk::CommandBuffer, pass: &Pass, buffers: &[vk::CommandBuffer]) {
    let contents = vk::SubpassContents::SECONDARY_COMMAND_BUFFERS;
    gpu.cmd_begin_render_pass(cmd, &pass.begin_info(), contents);
    gpu.cmd_execute_commands(cmd, buffers);
    gpu.cmd_end_render_pass(cmd);
}

/// Destroys all that Vulkan allows once a buffer is recorded: the pipeline's render pass, modules
/// and layouts. Then it makes different objects, which are likely to get the same handles.
pub unsafe fn destroyed_after_recording() -> Result<()> {
    let gpu = needs().open()?;
    let tint = super::descriptors::Tint::new(&gpu)?;
    let slots = tint.slots(1);
    let lasting = gpu.layout(&slots)?;
    let canvas = gpu.image("canvas", ImageSpec::color())?;
    let pass = gpu.pass(&[canvas.loaded()])?;

    let bindings = bindings(&slots);
    let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
    let set_layout = gpu.create_descriptor_set_layout(&info, None)?;
    let layout = Layout { handle: gpu.unowned_layout(&[set_layout])?, ..lasting };
    let subpass = [Subpass { color: Some(0), ..Default::default() }];
    let twin = gpu.unowned_render_pass(&[canvas.cleared()], &subpass)?;
    let fragment = &tint.fragment;
    let pipeline = gpu.pipeline(Graphics { pass: twin, layout, fragment, ..Default::default() })?;
    let work = gpu.record_scene(&Scene { image: canvas, pass, pipeline }, &[0, 1, 2])?;
    gpu.destroy_render_pass(twin, None);
    gpu.destroy_pipeline_layout(layout.handle, None);
    gpu.destroy_descriptor_set_layout(set_layout, None);

    let decoy = gpu.pass(&[gpu.image("decoy", ImageSpec::depth())?.cleared()])?;
    gpu.pipeline(Graphics { fragment: "", blend: &[], ..decoy.tiles() })?;
    gpu.counter()?;
    gpu.resubmit(&[work])
}

/// Each frame makes its own pass, pipeline and command buffer, and then destroys them, so
/// one handle means something new in every frame. Frame `n` draws tile `n`.
pub unsafe fn handles_reused() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    for frame in frames() {
        let mark = gpu.mark();
        let pass = gpu.pass(&[scene.image.loaded()])?;
        let pipeline = gpu.pipeline(pass.tiles())?;
        gpu.name(pipeline.handle, format!("pipeline of frame {frame}"))?;
        let work = [gpu.record_scene(&Scene { image: scene.image, pass, pipeline }, &[frame % 7])?];
        gpu.submit_and_wait(&work)?;
        gpu.free_command_buffers(gpu.pool, &work);
        gpu.destroy_since(mark);
    }
    gpu.report()
}
