//! Kinds of render pass and attachment.

use crate::kit::*;

pub unsafe fn open_with_dynamic_rendering(needs: Needs<'_>) -> Result<Gpu> {
    let mut features = vk::PhysicalDeviceVulkan13Features::default().dynamic_rendering(true);
    needs.feature(&mut features).open()
}

pub unsafe fn dynamic_rendering() -> Result<()> {
    let gpu = open_with_dynamic_rendering(needs())?;
    let canvas = gpu.image("canvas", ImageSpec::color())?;
    let pipeline = gpu.pipeline(Graphics::default())?;
    gpu.run(|cmd, _| {
        gpu.bind(cmd, pipeline);
        gpu.in_rendering(cmd, &canvas, Default::default(), || gpu.draw_tiles(cmd, &[0, 1, 2]));
    })
}

/// One pass that is suspended in one buffer and resumed in the next.
pub unsafe fn suspend_and_resume() -> Result<()> {
    let gpu = open_with_dynamic_rendering(needs())?;
    let canvas = gpu.image("canvas", ImageSpec::color())?;
    let pipeline = gpu.pipeline(Graphics::default())?;
    let part = |flags, tiles: &[u32]| {
        gpu.record(|cmd| {
            gpu.in_rendering(cmd, &canvas, flags, || {
                gpu.bind(cmd, pipeline);
                gpu.draw_tiles(cmd, tiles);
            });
        })
    };
    gpu.resubmit(&[
        part(vk::RenderingFlags::SUSPENDING, &[0])?,
        part(vk::RenderingFlags::RESUMING, &[1, 2])?,
        gpu.record(|cmd| gpu.barrier(cmd))?,
    ])
}

/// Loads colour, depth and stencil, and changes all three. The tiles come nearer in each frame, so
/// depth that a replay left behind would fail the real draws. Tile 0 hides a part of tile 1.
pub unsafe fn loaded_depth_and_stencil() -> Result<()> {
    let gpu = needs().open()?;
    let spec = ImageSpec { format: vk::Format::D32_SFLOAT_S8_UINT, ..ImageSpec::depth() };
    let depth =
        gpu.image("depth", spec.also(ImageUsage::TRANSFER_SRC | ImageUsage::TRANSFER_DST))?;
    let pass = gpu.pass(&[gpu.image("canvas", ImageSpec::color())?.loaded(), depth.loaded()])?;
    let count = vk::StencilOpState::default()
        .compare_op(vk::CompareOp::ALWAYS)
        .pass_op(vk::StencilOp::INCREMENT_AND_WRAP)
        .write_mask(0xff);
    let pipeline = gpu.pipeline(Graphics {
        depth: depth_test().stencil_test_enable(true).front(count).back(count),
        dynamic: &[vk::DynamicState::VIEWPORT],
        ..pass.tiles()
    })?;
    gpu.run(|cmd, frame| {
        gpu.in_pass(cmd, &pass, || {
            gpu.bind(cmd, pipeline);
            let near = 0.5f32.powi(frame as i32);
            gpu.cmd_set_viewport(cmd, 0, &[VIEWPORT.min_depth(near).max_depth(2.0 * near)]);
            gpu.draw_tiles(cmd, &[0, 1]);
        });
    })
}

/// The first subpass draws the tiles into "layer", and the second adds that to the canvas.
pub unsafe fn input_attachment() -> Result<()> {
    through_input_attachment(ImageUsage::empty(), Image::cleared)
}

/// The same through a transient image, which may have no transfer usage.
pub unsafe fn transient_attachment() -> Result<()> {
    through_input_attachment(ImageUsage::TRANSIENT_ATTACHMENT, Image::cleared_and_discarded)
}

unsafe fn through_input_attachment(
    usage: ImageUsage,
    attach: fn(Image) -> Attachment,
) -> Result<()> {
    let gpu = needs().open()?;
    let usage = usage | ImageUsage::COLOR_ATTACHMENT | ImageUsage::INPUT_ATTACHMENT;
    let layout = ImageLayout::SHADER_READ_ONLY_OPTIMAL;
    let layer = gpu.image("layer", ImageSpec { usage, layout, ..ImageSpec::color() })?;
    let pass = gpu.pass_of(
        &[gpu.image("canvas", ImageSpec::color())?.loaded(), attach(layer)],
        &[
            Subpass { color: Some(1), ..Default::default() },
            Subpass { color: Some(0), input: Some(1), ..Default::default() },
        ],
    )?;
    let tiles = gpu.pipeline(pass.tiles())?;
    let compose = gpu.pipeline(Graphics {
        subpass: 1,
        layout: gpu.layout(&[Slot::image(vk::DescriptorType::INPUT_ATTACHMENT, layer)])?,
        vertex: WHOLE_TARGET,
        fragment: "
            layout(input_attachment_index = 0, binding = 0) uniform subpassInput layer;
            layout(location = 0) out vec4 result;
            void main() { result = subpassLoad(layer); }",
        ..pass.tiles()
    })?;
    gpu.run(|cmd, _| {
        gpu.in_pass(cmd, &pass, || {
            gpu.bind(cmd, tiles);
            gpu.draw_tiles(cmd, &[0, 1]);
            gpu.cmd_next_subpass(cmd, vk::SubpassContents::INLINE);
            gpu.bind(cmd, compose);
            gpu.cmd_draw(cmd, 3, 1, 0, 0);
        });
    })
}

/// The four samples are loaded and stored, and resolved into the canvas.
pub unsafe fn msaa_resolve() -> Result<()> {
    let gpu = needs().open()?;
    let samples = vk::SampleCountFlags::TYPE_4;
    let usage = ImageUsage::COLOR_ATTACHMENT | ImageUsage::TRANSFER_DST;
    let many = gpu.image("samples", ImageSpec { samples, usage, ..ImageSpec::color() })?;
    let pass = gpu.pass_of(
        &[many.loaded(), gpu.image("canvas", ImageSpec::color())?.overwritten()],
        &[Subpass { color: Some(0), resolve: Some(1), ..Default::default() }],
    )?;
    let pipeline = gpu.pipeline(Graphics { samples, ..pass.tiles() })?;
    let scene = Scene { image: many, pass, pipeline };
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0, 1, 2]))
}

/// The framebuffer names its images' exact usage, so usage that a layer adds must be added here too.
pub unsafe fn imageless_framebuffer() -> Result<()> {
    let gpu = needs()
        .feature(&mut vk::PhysicalDeviceVulkan12Features::default().imageless_framebuffer(true))
        .open()?;
    let images =
        [gpu.image("canvas", ImageSpec::color())?, gpu.image("depth", ImageSpec::depth())?];
    let mut pass = gpu.pass(&[images[0].loaded(), images[1].cleared()])?;
    let described = images.each_ref().map(|image| {
        let info = vk::FramebufferAttachmentImageInfo::default().usage(image.spec.usage);
        let formats = std::slice::from_ref(&image.spec.format);
        info.width(SIZE).height(SIZE).layer_count(1).view_formats(formats)
    });
    let mut described =
        vk::FramebufferAttachmentsCreateInfo::default().attachment_image_infos(&described);
    let info = vk::FramebufferCreateInfo::default().flags(vk::FramebufferCreateFlags::IMAGELESS);
    pass.framebuffer =
        gpu.framebuffer(pass.handle, info.attachment_count(2).push_next(&mut described))?;
    let pipeline = gpu.pipeline(Graphics { depth: depth_test(), ..pass.tiles() })?;
    let views = images.map(|image| image.view);
    gpu.run(|cmd, _| {
        let mut views = vk::RenderPassAttachmentBeginInfo::default().attachments(&views);
        let (begin, inline) =
            (pass.begin_info().push_next(&mut views), vk::SubpassBeginInfo::default());
        gpu.cmd_begin_render_pass2(cmd, &begin, &inline);
        gpu.bind(cmd, pipeline);
        gpu.draw_tiles(cmd, &[2, 1, 0]);
        gpu.cmd_end_render_pass2(cmd, &Default::default());
    })
}

/// Two views, of which the second shows each tile's successor.
pub unsafe fn multiview() -> Result<()> {
    let gpu = needs()
        .feature(&mut vk::PhysicalDeviceVulkan11Features::default().multiview(true))
        .open()?;
    let kind = vk::ImageViewType::TYPE_2D_ARRAY;
    let image = gpu.image("canvas", ImageSpec { kind, layers: 2, ..ImageSpec::color() })?;
    let subpass = Subpass { color: Some(0), view_mask: 0b11, ..Default::default() };
    let pass = gpu.pass_of(&[image.loaded()], &[subpass])?;
    let vertex = TILE_VERTEX.replace("gl_InstanceIndex", "gl_ViewIndex");
    let vertex = &format!("#extension GL_EXT_multiview : require\n{vertex}");
    let scene = Scene { image, pipeline: gpu.pipeline(Graphics { vertex, ..pass.tiles() })?, pass };
    gpu.run(|cmd, _| gpu.draw_scene(cmd, &scene, &[0, 2]))
}
