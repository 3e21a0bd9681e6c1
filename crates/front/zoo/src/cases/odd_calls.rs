//! Calls that are hard to copy, and one that is wrong.

use super::descriptors::Tint;
use crate::kit::*;

/// Not null, and in no mapping.
fn garbage<T>() -> *const T {
    std::ptr::without_provenance(0xdead_0000)
}

/// Garbage in each pointer and handle that Vulkan says is ignored.
pub unsafe fn ignored_pointers() -> Result<()> {
    let gpu = needs().open()?;
    let mut info = vk::BufferCreateInfo::default().size(16).usage(BufferUsage::VERTEX_BUFFER);
    (info.queue_family_index_count, info.p_queue_family_indices) = (3, garbage());
    gpu.destroy_buffer(gpu.create_buffer(&info, None)?, None);

    let tint = Tint::new(&gpu)?;
    let mut slots = tint.slots(1);
    let immutable =
        [std::mem::replace(&mut slots[1].images[0].sampler, vk::Handle::from_raw(0xbad))];
    let mut bindings = bindings(&slots);
    bindings[0].p_immutable_samplers = garbage();
    bindings[1].p_immutable_samplers = immutable.as_ptr();
    let mut layout =
        gpu.layout_from(&vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings))?;
    layout.set = gpu.empty_set(layout.set_layout, &slots, Default::default())?;
    let mut writes = writes(layout.set, &slots);
    (writes[0].p_image_info, writes[0].p_texel_buffer_view) = (garbage(), garbage());
    (writes[1].p_buffer_info, writes[1].p_texel_buffer_view) = (garbage(), garbage());
    gpu.update_descriptor_sets(&writes, &[]);

    let pass = gpu.pass(&[gpu.image("canvas", ImageSpec::color())?.loaded()])?;
    let mut view =
        vk::PipelineViewportStateCreateInfo::default().viewport_count(1).scissor_count(1);
    (view.p_viewports, view.p_scissors) = (garbage(), garbage());
    let dynamic = &[vk::DynamicState::VIEWPORT, vk::DynamicState::SCISSOR];
    let graphics = Graphics { layout, fragment: &tint.fragment, dynamic, ..pass.tiles() };
    let tiles = gpu.pipeline_with(graphics, |info| {
        info.p_viewport_state = (&raw const view).cast();
        (info.p_tessellation_state, info.p_depth_stencil_state) = (garbage(), garbage());
    })?;

    let cmd = gpu.command_buffer(gpu.pool, vk::CommandBufferLevel::PRIMARY)?;
    let begin = vk::CommandBufferBeginInfo { p_inheritance_info: garbage(), ..Default::default() };
    gpu.begin_command_buffer(cmd, &begin)?;
    let begin = vk::RenderPassBeginInfo {
        clear_value_count: 0,
        p_clear_values: garbage(),
        ..pass.begin_info()
    };
    gpu.cmd_begin_render_pass(cmd, &begin, vk::SubpassContents::INLINE);
    gpu.bind(cmd, tiles);
    gpu.cmd_set_viewport(cmd, 0, &[VIEWPORT]);
    gpu.cmd_set_scissor(cmd, 0, &[AREA]);
    gpu.draw_tiles(cmd, &[0, 1]);
    gpu.cmd_end_render_pass(cmd);
    gpu.end_command_buffer(cmd)?;
    gpu.resubmit(&[cmd])
}

/// The second draw is discarded before rasterization, so the state after that stage is garbage.
pub unsafe fn ignored_raster_state() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let discard = vk::PipelineRasterizationStateCreateInfo::default()
        .rasterizer_discard_enable(true)
        .line_width(1.0);
    let discarding =
        gpu.pipeline_with(Graphics { fragment: "", ..scene.pass.tiles() }, |info| {
            info.p_rasterization_state = (&raw const discard).cast();
            (info.p_viewport_state, info.p_multisample_state) = (garbage(), garbage());
            (info.p_depth_stencil_state, info.p_color_blend_state) = (garbage(), garbage());
        })?;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            gpu.draw_tiles(cmd, &[0]);
            gpu.bind(cmd, discarding);
            gpu.draw_tiles(cmd, &[1]);
        });
    })
}

/// The first buffer's pass begins with a struct from the future; the second buffer is ordinary.
pub unsafe fn unknown_struct() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let s_type = vk::StructureType::from_raw(1_000_999_000);
    let unknown = vk::BaseInStructure { s_type, ..Default::default() };
    let begin =
        vk::RenderPassBeginInfo { p_next: (&raw const unknown).cast(), ..scene.pass.begin_info() };
    let first = gpu.record(|cmd| {
        gpu.cmd_begin_render_pass(cmd, &begin, vk::SubpassContents::INLINE);
        gpu.bind(cmd, scene.pipeline);
        gpu.draw_tiles(cmd, &[0]);
        gpu.cmd_end_render_pass(cmd);
    })?;
    gpu.resubmit(&[first, gpu.record_scene(&scene, &[1, 2])?])
}

/// Two writes with no barrier between them, to prove that synchronization checks are on.
pub unsafe fn missing_barrier() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let buffer = gpu.buffer("filled", BufferUsage::TRANSFER_DST, &[0u32])?;
    gpu.run(|cmd, _| {
        (0..2).for_each(|_| gpu.cmd_fill_buffer(cmd, buffer.handle, 0, 4, 7));
        gpu.draw_scene(cmd, &scene, &[0]);
    })
}
