//! Each kind of draw, dispatch and transfer.

use crate::kit::*;

/// Three instances from a first instance, an indexed draw, and a draw of nothing.
pub unsafe fn direct_draws() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let indices = gpu.buffer("indices", BufferUsage::INDEX_BUFFER, &[9u16, 9, 0, 1, 2, 3, 4, 5])?;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            gpu.cmd_draw(cmd, 6, 3, 0, 1);
            gpu.cmd_bind_index_buffer(cmd, indices.handle, 0, vk::IndexType::UINT16);
            gpu.cmd_draw_indexed(cmd, 6, 1, 2, 30, 0);
            gpu.cmd_draw(cmd, 0, 1, 0, 0);
        });
    })
}

/// Tile 3 has a shader that takes thousands of times as long as those of tiles 2 and 4.
pub unsafe fn costly_draw() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let toil = "float toil(float x) { for (int i = 0; i < 20000; i++) x = sin(x + i); return x; }";
    let fragment = &shade(toil, "toil(uv.x) / 65536");
    let costly = gpu.pipeline(Graphics { fragment, ..scene.pass.tiles() })?;
    gpu.run(|cmd, _| {
        gpu.in_pass(cmd, &scene.pass, || {
            for (pipeline, tile) in [(scene.pipeline, 2), (costly, 3), (scene.pipeline, 4)] {
                gpu.bind(cmd, pipeline);
                gpu.draw_tiles(cmd, &[tile]);
            }
        });
    })
}

/// Tiles 0, then 1 to 3 in two commands, then 5 by index. The GPU itself writes the arguments.
pub unsafe fn indirect_draws() -> Result<()> {
    let gpu = needs().core(|features| features.multi_draw_indirect(true)).open()?;
    let scene = gpu.scene()?;
    let commands: [[u32; 5]; 4] =
        [[6, 1, 0, 0, 99], [6, 1, 6, 0, 99], [6, 2, 12, 0, 99], [6, 1, 0, 30, 0]];
    let usage = BufferUsage::INDIRECT_BUFFER | BufferUsage::TRANSFER_DST;
    let arguments = gpu.buffer("arguments", usage, &[0u32; 20])?;
    let indices = gpu.buffer("indices", BufferUsage::INDEX_BUFFER, &[0u32, 1, 2, 3, 4, 5])?;
    gpu.run(|cmd, _| {
        arguments.write(0, &[0u32; 20]);
        gpu.cmd_update_buffer(cmd, arguments.handle, 0, cast_slice(&commands));
        gpu.barrier(cmd);
        gpu.in_scene(cmd, &scene, || {
            gpu.cmd_draw_indirect(cmd, arguments.handle, 0, 1, 0);
            gpu.cmd_draw_indirect(cmd, arguments.handle, 20, 2, 20);
            gpu.cmd_bind_index_buffer(cmd, indices.handle, 0, vk::IndexType::UINT32);
            gpu.cmd_draw_indexed_indirect(cmd, arguments.handle, 60, 1, 20);
        });
    })
}

/// Three commands for tiles 0 to 2, and a count of two.
pub unsafe fn indirect_count() -> Result<()> {
    let gpu = needs()
        .core(|features| features.multi_draw_indirect(true))
        .feature(&mut vk::PhysicalDeviceVulkan12Features::default().draw_indirect_count(true))
        .open()?;
    let scene = gpu.scene()?;
    let commands = [[6u32, 1, 0, 0], [6, 1, 6, 0], [6, 1, 12, 0]];
    let arguments = gpu.buffer("arguments", BufferUsage::INDIRECT_BUFFER, &commands)?.handle;
    let count = gpu.buffer("count", BufferUsage::INDIRECT_BUFFER, &[7u32, 2])?.handle;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            gpu.cmd_draw_indirect_count(cmd, arguments, 0, count, 4, 3, 16)
        });
    })
}

/// Tiles 0 and 2 in one call, whose records have a gap between them.
pub unsafe fn multi_draw() -> Result<()> {
    let gpu = needs()
        .extension(ext::multi_draw::NAME)
        .feature(&mut vk::PhysicalDeviceMultiDrawFeaturesEXT::default().multi_draw(true))
        .open()?;
    let scene = gpu.scene()?;
    let draw_multi = gpu.functions(ext::multi_draw::Device::new).fp().cmd_draw_multi_ext;
    let records = [[0u32, 6, 99], [12, 6, 99]];
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || draw_multi(cmd, 2, records.as_ptr().cast(), 1, 0, 12))
    })
}

/// A direct and an indirect dispatch, before a pass.
pub unsafe fn dispatches() -> Result<()> {
    let gpu = needs().open()?;
    let (scene, counter) = (gpu.scene()?, gpu.counter()?);
    let groups = gpu.buffer("groups", BufferUsage::INDIRECT_BUFFER, &[99u32, 5, 1, 2])?;
    gpu.run(|cmd, _| {
        gpu.bind(cmd, counter);
        gpu.cmd_dispatch(cmd, 4, 3, 2);
        gpu.barrier(cmd);
        gpu.cmd_dispatch_indirect(cmd, groups.handle, 4);
        gpu.draw_scene(cmd, &scene, &[0, 1, 2]);
    })
}

/// Copies, clears and a blit between two passes. The buffer's halves shift along in each frame.
pub unsafe fn transfers() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let (source, general) = (ImageLayout::TRANSFER_SRC_OPTIMAL, ImageLayout::GENERAL);
    let spec = ImageSpec { layout: general, ..ImageSpec::color() };
    let (copy, half) = (gpu.image("copy", spec)?.handle, gpu.image("half", spec)?.handle);
    let usage = BufferUsage::TRANSFER_SRC | BufferUsage::TRANSFER_DST;
    let history = gpu.buffer("history", usage, &[0u32; 2])?.handle;
    let (canvas, layers) = (scene.image, spec.level(0).image_subresource);
    let corners = |side| [vk::Offset3D::default(), vk::Offset3D { x: side, y: side, z: 1 }];
    let whole = vk::ImageCopy::default().src_subresource(layers).dst_subresource(layers);
    let shrink = vk::ImageBlit::default().src_subresource(layers).dst_subresource(layers);
    gpu.run(|cmd, frame| {
        gpu.draw_scene(cmd, &scene, &[0]);
        let grey = vk::ClearColorValue { float32: [0.5; 4] };
        gpu.cmd_clear_color_image(cmd, half, general, &grey, &[spec.range()]);
        gpu.cmd_copy_buffer(
            cmd,
            history,
            history,
            &[vk::BufferCopy::default().dst_offset(4).size(4)],
        );
        gpu.barrier(cmd);
        gpu.transition(cmd, &canvas, canvas.spec.layout, source);
        gpu.cmd_fill_buffer(cmd, history, 0, 4, frame);
        let whole = whole.extent(spec.level(0).image_extent);
        gpu.cmd_copy_image(cmd, canvas.handle, source, copy, general, &[whole]);
        let shrink = shrink.src_offsets(corners(64)).dst_offsets(corners(32));
        gpu.cmd_blit_image(
            cmd,
            canvas.handle,
            source,
            half,
            general,
            &[shrink],
            vk::Filter::NEAREST,
        );
        gpu.transition(cmd, &canvas, source, canvas.spec.layout);
        gpu.draw_scene(cmd, &scene, &[1, 2]);
    })
}

/// State set before the first pass lasts into the second. There tile 1 is drawn whole, then cut to
/// its top 4 rows, and then culled.
pub unsafe fn dynamic_state() -> Result<()> {
    let gpu = needs().open()?;
    let dynamic = &[
        vk::DynamicState::VIEWPORT_WITH_COUNT,
        vk::DynamicState::SCISSOR_WITH_COUNT,
        vk::DynamicState::CULL_MODE,
        vk::DynamicState::FRONT_FACE,
    ];
    let image = gpu.image("canvas", ImageSpec::color())?;
    let pass = gpu.pass(&[image.loaded()])?;
    let no_viewports = vk::PipelineViewportStateCreateInfo::default();
    let pipeline = gpu.pipeline_with(Graphics { dynamic, ..pass.tiles() }, |info| {
        info.p_viewport_state = (&raw const no_viewports).cast();
    })?;
    gpu.run(|cmd, _| {
        gpu.bind(cmd, pipeline);
        gpu.cmd_set_viewport_with_count(cmd, &[VIEWPORT]);
        gpu.cmd_set_scissor_with_count(cmd, &[AREA]);
        gpu.cmd_set_cull_mode(cmd, vk::CullModeFlags::NONE);
        gpu.cmd_set_front_face(cmd, vk::FrontFace::CLOCKWISE);
        gpu.in_pass(cmd, &pass, || gpu.draw_tiles(cmd, &[0]));
        gpu.in_pass(cmd, &pass, || {
            gpu.draw_tiles(cmd, &[1]);
            gpu.cmd_set_scissor_with_count(cmd, &[AREA.extent(AREA.extent.height(4))]);
            gpu.draw_tiles(cmd, &[1]);
            gpu.cmd_set_cull_mode(cmd, vk::CullModeFlags::FRONT_AND_BACK);
            gpu.draw_tiles(cmd, &[1]);
        });
    })
}
