//! Bound buffers, images and samplers in vksp's terms, cut down to what the shader is shown.

use std::ops::Range;

use drawscope_protocol::{BufferRange, Contents, Descriptor, Read};
use drawscope_vksp::{self as vksp, Kind, TexelBlock};

use crate::track::{Buffer, Shared, View};
use crate::vk::{self, ImageAspectFlags as Aspect};

/// An inline uniform block becomes a uniform buffer.
pub(super) fn buffer(
    kind: Kind,
    bound: &Descriptor,
    range: Option<BufferRange>,
) -> Result<(vksp::Buffer, Contents), String> {
    let (size, contents) = match (&bound.inline, range) {
        (Some(bytes), _) => (bytes.len() as u64, Contents::Given(bytes.clone())),
        (None, Some(range)) => (range.size, Contents::of_buffer(range)),
        (None, None) => return Err("it holds no buffer".to_owned()),
    };
    let mut buffer = vksp::Buffer::of_window(kind, size)?;
    if kind.has_texel_buffer() {
        buffer.view_format = bound.texel_format.ok_or("its format is not known")?;
    }
    Ok((buffer, contents))
}

/// Two buffers may lie in the same memory.
pub(super) fn window(
    position: usize,
    buffer: &Shared<Buffer>,
    range: BufferRange,
) -> (usize, u64, Range<u64>) {
    let backing = buffer.backing.0.get();
    let (memory, start) = backing.map_or((buffer.id(), 0), |(memory, at)| (memory.id(), *at));
    (position, memory, start + range.offset..start + range.offset + range.size)
}

pub(super) fn image(view: &View) -> Result<(vksp::Image, Contents), String> {
    let (shape, range, swizzle) = (view.image.shape, view.range, view.swizzle);
    let stored = view.format.of_aspect(range.aspect_mask).info().filter(|info| !info.is_planar);
    let stored = stored.ok_or("an image with a planar or unknown format cannot be stored")?;
    if shape.format.info().is_none_or(|info| info.block_extent != stored.block_extent) {
        return Err("an uncompressed view of a compressed image cannot be stored".to_owned());
    }
    let is_cube = [vk::ImageViewType::CUBE, vk::ImageViewType::CUBE_ARRAY].contains(&view.kind);
    let whole = vksp::Image {
        layout: view.image.layout(range.aspect_mask, range.base_mip_level, range.base_array_layer).0
            as u32,
        flags: if is_cube { vk::ImageCreateFlags::CUBE_COMPATIBLE.0 } else { 0 },
        kind: shape.kind.0 as u32,
        width: shape.extent.width,
        height: shape.extent.height,
        depth: shape.extent.depth,
        mips: shape.mips,
        layers: shape.layers,
        samples: shape.samples.0,
        usage: view.image.app_usage.0,
        view_aspects: range.aspect_mask.0,
        view_base_mip: range.base_mip_level,
        view_mips: range.level_count,
        view_base_layer: range.base_array_layer,
        view_layers: range.layer_count,
        view_kind: view.kind.0 as u32,
        view_format: view.format.0 as u32,
        swizzle_r: swizzle.r.0 as u32,
        swizzle_g: swizzle.g.0 as u32,
        swizzle_b: swizzle.b.0 as u32,
        swizzle_a: swizzle.a.0 as u32,
        ..Default::default()
    };
    let read = |mip| Read::Image {
        image_id: view.image.id(),
        mip,
        base_layer: range.base_array_layer,
        layers: range.layer_count,
        stencil: range.aspect_mask == Aspect::STENCIL,
    };
    let block = TexelBlock { bytes: stored.block_bytes, extent: stored.block_extent };
    Ok((whole.of_view(block)?, Contents::Reads(whole.shown().0.map(read).collect())))
}

/// `None` for a sampler that vksp's format cannot describe.
///
/// # Safety
/// `info` must be valid.
pub unsafe fn exact_sampler(info: &vk::SamplerCreateInfo) -> Option<vksp::Sampler> {
    // SAFETY: passed on to the caller.
    let (conversion, reduction) = unsafe {
        (
            vk::find::<vk::SamplerYcbcrConversionInfo>(info.p_next),
            vk::find::<vk::SamplerReductionModeCreateInfo>(info.p_next),
        )
    };
    let modes = [info.address_mode_u, info.address_mode_v, info.address_mode_w];
    let has_border = modes.contains(&vk::SamplerAddressMode::CLAMP_TO_BORDER);
    let border_color = if has_border { info.border_color.0 as u32 } else { 0 };
    let is_plain =
        conversion.is_none() && border_color <= vk::BorderColor::INT_OPAQUE_WHITE.0 as u32;
    is_plain.then(|| vksp::Sampler {
        flags: 0,
        mag_filter: info.mag_filter.0 as u32,
        min_filter: info.min_filter.0 as u32,
        mipmap_mode: info.mipmap_mode.0 as u32,
        address_u: modes[0].0 as u32,
        address_v: modes[1].0 as u32,
        address_w: modes[2].0 as u32,
        lod_bias: info.mip_lod_bias.to_bits(),
        is_anisotropic: info.anisotropy_enable,
        max_anisotropy: info.max_anisotropy.to_bits(),
        compares: info.compare_enable,
        compare_op: info.compare_op.0 as u32,
        min_lod: info.min_lod.to_bits(),
        max_lod: info.max_lod.to_bits(),
        border_color,
        is_unnormalized: info.unnormalized_coordinates,
        reduction: reduction.map_or(0, |it| it.reduction_mode.0 as u32),
    })
}
