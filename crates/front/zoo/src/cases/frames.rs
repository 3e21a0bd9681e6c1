//! The ways in which a frame can end.

use crate::kit::*;

/// The plainest case: one pass of three draws, never presented.
pub unsafe fn no_present() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0, 1, 2]))
}

/// Each frame waits for the one before it, while its own work is still queued.
pub unsafe fn frames_in_flight() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let fences = [gpu.new_fence()?, gpu.new_fence()?];
    for frame in frames() {
        gpu.submit(&[gpu.record_scene(&scene, &[0, 1, 2])?], fences[frame as usize % 2])?;
        if frame > 1 {
            gpu.wait(fences[(frame as usize - 1) % 2])?;
        }
    }
    gpu.report()
}

pub unsafe fn window() -> Result<()> {
    let gpu = presenting().instance_extension(khr::xcb_surface::NAME).open()?;
    present(&gpu, gpu.xcb_surface()?)
}

pub unsafe fn headless_surface() -> Result<()> {
    let gpu = presenting().instance_extension(ext::headless_surface::NAME).open()?;
    present(&gpu, gpu.headless_surface()?)
}

fn presenting() -> Needs<'static> {
    needs().instance_extension(khr::surface::NAME).extension(khr::swapchain::NAME)
}

/// Draws the scene, and then copies it to the swapchain with a draw.
unsafe fn present(gpu: &Gpu, surface: vk::SurfaceKHR) -> Result<()> {
    let swapchain = gpu.swapchain(surface)?;
    let layout = ImageLayout::SHADER_READ_ONLY_OPTIMAL;
    let spec = ImageSpec { layout, ..ImageSpec::color().also(ImageUsage::SAMPLED) };
    let canvas = gpu.image("canvas", spec)?;
    let pass = gpu.pass(&[canvas.loaded()])?;
    let scene = Scene { image: canvas, pipeline: gpu.pipeline(pass.tiles())?, pass };
    let screens = swapchain.images.iter().map(|image| gpu.pass(&[image.cleared()]));
    let screens = screens.collect::<Result<Vec<_>>>()?;
    let copy = gpu.pipeline(Graphics {
        layout: gpu.layout(&[Slot::textures(&[canvas], gpu.sampler()?)])?,
        vertex: WHOLE_TARGET,
        fragment: "
            layout(binding = 0) uniform sampler2D canvas;
            layout(location = 0) out vec4 result;
            void main() { result = texelFetch(canvas, ivec2(gl_FragCoord.xy), 0); }",
        ..screens[0].tiles()
    })?;
    for _ in frames() {
        let (acquired, drawn, chains) =
            ([gpu.semaphore()?], [gpu.semaphore()?], [swapchain.handle]);
        let (index, _) = swapchain.functions.acquire_next_image(
            chains[0],
            !0,
            acquired[0],
            vk::Fence::null(),
        )?;
        let buffers = [gpu.record(|cmd| {
            gpu.draw_scene(cmd, &scene, &[0, 1, 2]);
            gpu.in_pass(cmd, &screens[index as usize], || {
                gpu.bind(cmd, copy);
                gpu.cmd_draw(cmd, 3, 1, 0, 0);
            });
        })?];
        let batch = vk::SubmitInfo::default()
            .wait_semaphores(&acquired)
            .wait_dst_stage_mask(&[Stages::ALL_COMMANDS])
            .command_buffers(&buffers)
            .signal_semaphores(&drawn);
        gpu.queue_submit(gpu.queues[0], &[batch], gpu.fence)?;
        let info = vk::PresentInfoKHR::default().wait_semaphores(&drawn).swapchains(&chains);
        swapchain.functions.queue_present(gpu.queues[0], &info.image_indices(&[index]))?;
        gpu.wait(gpu.fence)?;
    }
    gpu.report()
}

/// Two submits make a frame, and the second says that it ends it.
pub unsafe fn frame_boundary() -> Result<()> {
    let gpu = needs()
        .extension(ext::frame_boundary::NAME)
        .feature(&mut vk::PhysicalDeviceFrameBoundaryFeaturesEXT::default().frame_boundary(true))
        .open_or_stand_in()?;
    let scene = gpu.scene()?;
    let (first, last) = (gpu.record_scene(&scene, &[0])?, [gpu.record_scene(&scene, &[1, 2])?]);
    let images = [scene.image.handle];
    for frame in frames() {
        gpu.submit_and_wait(&[first])?;
        let mut end = vk::FrameBoundaryEXT::default()
            .flags(vk::FrameBoundaryFlagsEXT::FRAME_END)
            .frame_id(frame.into())
            .images(&images);
        let batch = vk::SubmitInfo::default().command_buffers(&last).push_next(&mut end);
        gpu.queue_submit(gpu.queues[0], &[batch], gpu.fence)?;
        gpu.wait(gpu.fence)?;
    }
    gpu.report()
}

/// Two submits make a frame, and the second holds the label that XR runtimes insert.
pub unsafe fn xr_label() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene()?;
    let first = gpu.record_scene(&scene, &[0])?;
    let last = gpu.record(|cmd| {
        gpu.draw_scene(cmd, &scene, &[1, 2]);
        let end =
            vk::DebugUtilsLabelEXT::default().label_name(c"vr-marker,frame_end,type,application");
        gpu.debug.cmd_insert_debug_utils_label(cmd, &end);
    })?;
    for _ in frames() {
        gpu.submit_and_wait(&[first])?;
        gpu.submit_and_wait(&[last])?;
    }
    gpu.report()
}
