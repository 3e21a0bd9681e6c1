//! Work that leaves more behind than its attachments, which a replay must not repeat.

use crate::kit::*;

/// The fragment shader counts in a buffer and in a storage image.
pub unsafe fn storage_writes() -> Result<()> {
    let gpu = needs().core(|features| features.fragment_stores_and_atomics(true)).open()?;
    let total = gpu.buffer("total", BufferUsage::STORAGE_BUFFER, &[0u32])?;
    let (format, layout) = (vk::Format::R32_UINT, ImageLayout::GENERAL);
    let spec = ImageSpec { format, layout, ..ImageSpec::color().also(ImageUsage::STORAGE) };
    let visits = Slot::image(vk::DescriptorType::STORAGE_IMAGE, gpu.image("visits", spec)?);
    let fragment = "
        layout(binding = 0) buffer Total { uint total; };
        layout(binding = 1, r32ui) uniform uimage2D visits;
        layout(location = 0) flat in vec4 color;
        layout(location = 0) out vec4 result;
        void main() {
            atomicAdd(total, 1);
            imageAtomicAdd(visits, ivec2(gl_FragCoord.xy), 1);
            result = color;
        }";
    let scene = gpu.shaded_scene(gpu.layout(&[Slot::storage(total), visits])?, fragment)?;
    gpu.run(|cmd, _| gpu.in_scene(cmd, &scene, || gpu.cmd_draw(cmd, 6, 3, 0, 0)))
}

/// A dispatch and a draw both count through a pointer in their push constants.
pub unsafe fn buffer_device_address() -> Result<()> {
    let gpu = needs()
        .core(|features| features.fragment_stores_and_atomics(true))
        .feature(&mut vk::PhysicalDeviceVulkan12Features::default().buffer_device_address(true))
        .open()?;
    let total = gpu.buffer("total", BufferUsage::SHADER_DEVICE_ADDRESS, &[0u32; 4])?;
    let pointer = "
        #extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Total { uint value; };
        layout(push_constant) uniform Pointer { Total total; };
        float count() { atomicAdd(total.value, 1); return 0; }";
    let scene = gpu.shaded_scene(Layout::default(), &shade(pointer, "count()"))?;
    let source = format!("{pointer} layout(local_size_x = 8) in; void main() {{ count(); }}");
    let counter = gpu.compute(scene.pipeline.layout, &source)?;
    gpu.run(|cmd, _| {
        gpu.push(cmd, counter, 0, bytes_of(&total.address));
        gpu.bind(cmd, counter);
        gpu.cmd_dispatch(cmd, 4, 1, 1);
        gpu.draw_scene(cmd, &scene, &[0, 1, 2]);
    })
}

/// Each frame appends its vertices where the counter says that the last frame stopped.
pub unsafe fn transform_feedback() -> Result<()> {
    let gpu = needs()
        .extension(ext::transform_feedback::NAME)
        .feature(
            &mut vk::PhysicalDeviceTransformFeedbackFeaturesEXT::default().transform_feedback(true),
        )
        .open()?;
    let functions = gpu.functions(ext::transform_feedback::Device::new).fp().clone();
    let usage = BufferUsage::TRANSFORM_FEEDBACK_BUFFER_EXT;
    let vertices = gpu.buffer("vertices", usage, &[0u32; 4096])?;
    let counter =
        gpu.buffer("counter", BufferUsage::TRANSFORM_FEEDBACK_COUNTER_BUFFER_EXT, &[0u32])?;
    let vertex =
        &TILE_VERTEX.replace("location = 0", "location = 0, xfb_buffer = 0, xfb_offset = 0");
    let scene = gpu.scene_of(Graphics { vertex, ..Default::default() })?;
    let size = vertices.size as u64;
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            (functions.cmd_bind_transform_feedback_buffers_ext)(
                cmd,
                0,
                1,
                &vertices.handle,
                &0,
                &size,
            );
            (functions.cmd_begin_transform_feedback_ext)(cmd, 0, 1, &counter.handle, &0);
            gpu.draw_tiles(cmd, &[0, 1, 2]);
            (functions.cmd_end_transform_feedback_ext)(cmd, 0, 1, &counter.handle, &0);
        });
    })
}

/// An occlusion query around the second draw, and timestamps inside the pass.
pub unsafe fn queries_in_a_pass() -> Result<()> {
    let gpu = needs().core(|features| features.occlusion_query_precise(true)).open()?;
    let scene = gpu.scene()?;
    let samples = query_pool(&gpu, vk::QueryType::OCCLUSION, 1)?;
    let stamps = query_pool(&gpu, vk::QueryType::TIMESTAMP, 2)?;
    let results = query_results(&gpu)?;
    gpu.run(|cmd, frame| {
        gpu.cmd_reset_query_pool(cmd, samples, 0, 1);
        gpu.cmd_reset_query_pool(cmd, stamps, 0, 2);
        gpu.in_scene(cmd, &scene, || {
            gpu.cmd_write_timestamp(cmd, Stages::TOP_OF_PIPE, stamps, 0);
            gpu.draw_tiles(cmd, &[0]);
            gpu.cmd_begin_query(cmd, samples, 0, vk::QueryControlFlags::PRECISE);
            gpu.draw_tiles(cmd, &[1]);
            gpu.cmd_end_query(cmd, samples, 0);
            gpu.draw_tiles(cmd, &[2]);
            gpu.cmd_write_timestamp(cmd, Stages::BOTTOM_OF_PIPE, stamps, 1);
        });
        keep_result(&gpu, cmd, samples, results, frame);
    })?;
    // Without WAIT, this fails if either timestamp was never written.
    Ok(gpu.get_query_pool_results(stamps, 0, &mut [0u64; 2], vk::QueryResultFlags::TYPE_64)?)
}

/// A statistics query around two passes, between which a buffer may therefore not be cut.
pub unsafe fn query_around_passes() -> Result<()> {
    let gpu = needs().core(|features| features.pipeline_statistics_query(true)).open()?;
    let scene = gpu.scene()?;
    let vertices = query_pool(&gpu, vk::QueryType::PIPELINE_STATISTICS, 1)?;
    let results = query_results(&gpu)?;
    gpu.run(|cmd, frame| {
        gpu.cmd_reset_query_pool(cmd, vertices, 0, 1);
        gpu.cmd_begin_query(cmd, vertices, 0, Default::default());
        gpu.draw_scene(cmd, &scene, &[0]);
        gpu.draw_scene(cmd, &scene, &[1]);
        gpu.cmd_end_query(cmd, vertices, 0);
        keep_result(&gpu, cmd, vertices, results, frame);
        gpu.draw_scene(cmd, &scene, &[2]);
    })
}

unsafe fn query_pool(gpu: &Gpu, kind: vk::QueryType, count: u32) -> Result<vk::QueryPool> {
    let info = vk::QueryPoolCreateInfo::default().query_type(kind).query_count(count);
    let info = info.pipeline_statistics(vk::QueryPipelineStatisticFlags::INPUT_ASSEMBLY_VERTICES);
    Ok(gpu.own(gpu.create_query_pool(&info, None)?, Device::destroy_query_pool))
}

unsafe fn query_results(gpu: &Gpu) -> Result<Buffer> {
    gpu.buffer("queries", BufferUsage::TRANSFER_DST, &vec![0u64; options().frames as usize + 1])
}

unsafe fn keep_result(
    gpu: &Gpu,
    cmd: vk::CommandBuffer,
    pool: vk::QueryPool,
    to: Buffer,
    frame: u32,
) {
    let flags = vk::QueryResultFlags::TYPE_64 | vk::QueryResultFlags::WAIT;
    gpu.cmd_copy_query_pool_results(cmd, pool, 0, 1, to.handle, 8 * u64::from(frame), 8, flags);
}

/// Inside the first pass, tile 0 is allowed and tile 1 refused. The whole second pass, with
/// tile 2, is refused from outside. The third draws tile 3 freely.
pub unsafe fn conditional_rendering() -> Result<()> {
    let mut feature =
        vk::PhysicalDeviceConditionalRenderingFeaturesEXT::default().conditional_rendering(true);
    let gpu = needs().extension(ext::conditional_rendering::NAME).feature(&mut feature).open()?;
    let functions = gpu.functions(ext::conditional_rendering::Device::new).fp().clone();
    let scene = gpu.scene()?;
    let answers = gpu.buffer("answers", BufferUsage::CONDITIONAL_RENDERING_EXT, &[0u32, 1])?;
    let when = |cmd, is_allowed: bool, record: &dyn Fn()| {
        let info = vk::ConditionalRenderingBeginInfoEXT::default().buffer(answers.handle);
        (functions.cmd_begin_conditional_rendering_ext)(
            cmd,
            &info.offset(4 * u64::from(is_allowed)),
        );
        record();
        (functions.cmd_end_conditional_rendering_ext)(cmd);
    };
    gpu.run(|cmd, _| {
        gpu.in_scene(cmd, &scene, || {
            when(cmd, true, &|| gpu.draw_tiles(cmd, &[0]));
            when(cmd, false, &|| gpu.draw_tiles(cmd, &[1]));
        });
        when(cmd, false, &|| gpu.draw_scene(cmd, &scene, &[2]));
        gpu.draw_scene(cmd, &scene, &[3]);
    })
}

/// An event is set after one dispatch and waited for before the next, with a pass between them.
pub unsafe fn events() -> Result<()> {
    let gpu = needs().open()?;
    let (scene, counter) = (gpu.scene()?, gpu.counter()?);
    let event = gpu.own(gpu.create_event(&Default::default(), None)?, Device::destroy_event);
    let compute = Stages::COMPUTE_SHADER;
    let written = [vk::MemoryBarrier::default()
        .src_access_mask(vk::AccessFlags::SHADER_WRITE)
        .dst_access_mask(vk::AccessFlags::SHADER_READ | vk::AccessFlags::SHADER_WRITE)];
    for _ in frames() {
        gpu.run_once(|cmd| {
            gpu.bind(cmd, counter);
            gpu.cmd_dispatch(cmd, 1, 1, 1);
            gpu.cmd_set_event(cmd, event, compute);
            gpu.draw_scene(cmd, &scene, &[0, 1, 2]);
            gpu.cmd_wait_events(cmd, &[event], compute, compute, &written, &[], &[]);
            gpu.cmd_dispatch(cmd, 2, 1, 1);
        })?;
        ensure!(gpu.get_event_status(event)?, "the event was not set");
        gpu.reset_event(event)?;
    }
    gpu.report()
}
