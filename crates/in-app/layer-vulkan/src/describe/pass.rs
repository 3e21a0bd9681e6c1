//! Describes attachments and transfers.

use drawscope_capture::{Attachment, AttachmentRole, Call, LoadOp, Pass, StoreOp, Transfer};

use super::Catalog;
use crate::stream::{Target, Targets};
use crate::track::Objects;
use crate::vk::{self, Command, ImageAspectFlags as Aspect};

pub fn fill(pass: &mut Pass, targets: &Targets, catalog: &mut Catalog) {
    if let Some((render_pass, framebuffer)) = &targets.objects {
        pass.name = render_pass.identity.name().or_else(|| framebuffer.identity.name());
        (pass.render_pass_id, pass.framebuffer_id) =
            (Some(render_pass.id()), Some(framebuffer.id()));
    }
    (pass.width, pass.height) = (Some(targets.area.extent.width), Some(targets.area.extent.height));
    pass.layers = Some(targets.layers.max(1));
    pass.view_mask = targets.view_mask();
    pass.subpass_count = targets.subpasses.len() as u32;
    pass.attachments = (0..)
        .zip(&targets.attachments)
        .map(|(index, target)| attachment(index, target, catalog))
        .collect();
}

fn attachment(index: u32, target: &Target, catalog: &mut Catalog) -> Attachment {
    let (view, usage) = (&target.view, &target.usage);
    let extent = view.image.shape.mip_extent(view.range.base_mip_level);
    let (has_main, has_stencil) =
        (target.aspects != Aspect::STENCIL, target.aspects.contains(Aspect::STENCIL));
    Attachment {
        index,
        role: match target.aspects {
            Aspect::COLOR => AttachmentRole::Color,
            Aspect::DEPTH => AttachmentRole::Depth,
            Aspect::STENCIL => AttachmentRole::Stencil,
            _ => AttachmentRole::DepthStencil,
        },
        image_id: Some(view.image.id()),
        view_id: Some(catalog.view(view)),
        format: view.format.short_name(),
        width: extent.width,
        height: extent.height,
        samples: view.image.shape.samples.0,
        mip: view.range.base_mip_level,
        base_layer: view.range.base_array_layer,
        load: has_main.then(|| load_op(usage.load[0])),
        store: has_main.then(|| store_op(usage.store[0])),
        stencil_load: has_stencil.then(|| load_op(usage.load[1])),
        stencil_store: has_stencil.then(|| store_op(usage.store[1])),
        is_resolve_target: usage.is_resolve_target,
        is_input: usage.is_input,
        is_read_only: !usage.is_rendered_to,
        ..Attachment::default()
    }
}

fn load_op(op: vk::AttachmentLoadOp) -> LoadOp {
    match op {
        vk::AttachmentLoadOp::LOAD => LoadOp::Load,
        vk::AttachmentLoadOp::CLEAR => LoadOp::Clear,
        vk::AttachmentLoadOp::DONT_CARE => LoadOp::DontCare,
        _ => LoadOp::None,
    }
}

fn store_op(op: vk::AttachmentStoreOp) -> StoreOp {
    match op {
        vk::AttachmentStoreOp::STORE => StoreOp::Store,
        vk::AttachmentStoreOp::DONT_CARE => StoreOp::DontCare,
        _ => StoreOp::None,
    }
}

pub fn transfer(
    objects: &Objects,
    command: Command,
    call: Call,
    catalog: &mut Catalog,
) -> Transfer {
    let none = vk::Image::NULL;
    // SAFETY: the command is on a tape, and each info is required.
    let (source, destination) = unsafe {
        match command {
            Command::CopyImage(it) => (it.src_image, it.dst_image),
            Command::BlitImage(it) => (it.src_image, it.dst_image),
            Command::ResolveImage(it) => (it.src_image, it.dst_image),
            Command::CopyBufferToImage(it) => (none, it.dst_image),
            Command::CopyImageToBuffer(it) => (it.src_image, none),
            Command::ClearColorImage(it) => (none, it.image),
            Command::ClearDepthStencilImage(it) => (none, it.image),
            Command::CopyImage2(it) => {
                ((*it.p_copy_image_info).src_image, (*it.p_copy_image_info).dst_image)
            }
            Command::BlitImage2(it) => {
                ((*it.p_blit_image_info).src_image, (*it.p_blit_image_info).dst_image)
            }
            Command::ResolveImage2(it) => {
                ((*it.p_resolve_image_info).src_image, (*it.p_resolve_image_info).dst_image)
            }
            Command::CopyBufferToImage2(it) => (none, (*it.p_copy_buffer_to_image_info).dst_image),
            Command::CopyImageToBuffer2(it) => ((*it.p_copy_image_to_buffer_info).src_image, none),
            _ => (none, none),
        }
    };
    let mut id = |image| objects.images.get(image).map(|image| catalog.image(&image));
    Transfer {
        call,
        source_image_id: id(source),
        destination_image_id: id(destination),
        bytes: bytes_from_buffer(objects, command),
        ..Transfer::default()
    }
}

pub fn bytes_from_buffer(objects: &Objects, command: Command) -> Option<u64> {
    let texels = |image, extent: vk::Extent3D, layers: u32| {
        let shape = objects.images.get(image)?.shape;
        let format = shape.format.info()?;
        let sides = [extent.width, extent.height, extent.depth].into_iter();
        let blocks = sides.zip(format.block_extent).map(|(side, block)| side.div_ceil(block));
        let factors = blocks.chain([layers.min(shape.layers), format.block_bytes]);
        Some(factors.map(u64::from).product::<u64>())
    };
    // SAFETY: the command is on a tape, and each info is required.
    unsafe {
        match command {
            Command::UpdateBuffer(it) => Some(it.data_size),
            Command::CopyBuffer(it) => {
                Some(vk::slice(it.p_regions, it.region_count).iter().map(|it| it.size).sum())
            }
            Command::CopyBuffer2(it) => {
                let info = &*it.p_copy_buffer_info;
                Some(vk::slice(info.p_regions, info.region_count).iter().map(|it| it.size).sum())
            }
            Command::CopyBufferToImage(info) => (vk::slice(info.p_regions, info.region_count))
                .iter()
                .map(|it| texels(info.dst_image, it.image_extent, it.image_subresource.layer_count))
                .sum(),
            Command::CopyBufferToImage2(it) => {
                let info = &*it.p_copy_buffer_to_image_info;
                let regions = vk::slice(info.p_regions, info.region_count).iter();
                let sizes = regions.map(|it| (it.image_extent, it.image_subresource.layer_count));
                sizes.map(|(extent, layers)| texels(info.dst_image, extent, layers)).sum()
            }
            _ => None,
        }
    }
}
