//! Textures that move more bytes than their picture needs.

use drawscope_capture::{Draw, Image, Texture, TextureUsage};

use super::{Tested, advise, image_fact};
use crate::finding::{Candidate, Context, Fact, Rule};
use crate::texel_format::{bytes_per_texel, color_channels, is_float, is_integer};
use crate::view::{FrameView, group};

pub fn find(context: Context<'_>, tested: &Tested) -> Vec<Candidate> {
    let view = context.view;
    let uses = view.frame.draws.iter().enumerate().flat_map(|(index, draw)| {
        let sampled = view.textures(draw).filter(|texture| texture.usage == TextureUsage::Sampled);
        sampled.map(move |texture| (texture.image_id, (index, texture)))
    });
    let mut found = Vec::new();
    for (id, mut uses) in group(uses) {
        let Some(image) = view.image(id).filter(|image| is_large_asset(context, image)) else {
            continue;
        };
        uses.dedup_by_key(|(draw, _)| *draw);
        let advice = [unmipped(context, image, &uses), uncompressed(context, image, &uses)];
        found.extend(advice.into_iter().flatten().map(|advice| Candidate {
            image_id: Some(id),
            only_explains: advice.draws.iter().all(|draw| tested.texture.contains(draw)),
            ..advice
        }));
    }
    found
}

fn texels(image: &Image) -> f64 {
    f64::from(image.width) * f64::from(image.height)
}

/// What the app renders can be neither compressed nor mipmapped beforehand. Translation layers
/// mark every image as a target, so one with mips that this frame never writes counts as an asset,
/// unless it holds floats, as a reflection probe that was rendered earlier does.
fn is_large_asset(context: Context<'_>, image: &Image) -> bool {
    texels(image) >= context.limits.advice.min_texture_texels
        && (!image.is_target || (image.mips > 1 && !is_float(&image.format)))
        && !image.is_external
        && !context.flow.is_written(image.id)
}

fn uncompressed(
    context: Context<'_>,
    image: &Image,
    uses: &[(usize, &Texture)],
) -> Option<Candidate> {
    let is_picture = color_channels(&image.format) >= 3 && !is_integer(&image.format);
    let texel = bytes_per_texel(&image.format).filter(|_| is_picture)?;
    let draws: Vec<_> = uses.iter().map(|(draw, _)| *draw).collect();
    let advice =
        advise(context, Rule::UncompressedTexture, &draws, context.limits.advice.min_cost_share)?;
    let bytes =
        texel * texels(image) * f64::from(image.layers.max(1)) * f64::from(image.depth.max(1));
    Some(advice.with([image_fact(image), Fact::TextureBytes { bytes }]))
}

fn unmipped(context: Context<'_>, image: &Image, uses: &[(usize, &Texture)]) -> Option<Candidate> {
    let (view, limits) = (context.view, &context.limits.advice);
    let is_minified = |(draw, texture): &&(usize, &Texture)| {
        let has_one_level = image.mips == 1
            || texture.view.as_ref().is_some_and(|view| view.mips == 1)
            || texture.sampler.as_ref().is_some_and(|sampler| sampler.max_lod < 1.0);
        let draw = view.draw(*draw);
        let is_small = |pixels| pixels > 0.0 && texels(image) >= pixels * limits.texels_per_pixel;
        has_one_level && is_in_world(view, draw) && view.pixels(draw).is_some_and(is_small)
    };
    let draws: Vec<_> = uses.iter().filter(is_minified).map(|(draw, _)| *draw).collect();
    let advice = advise(context, Rule::UnmippedTexture, &draws, limits.min_cost_share)?;
    let pixels_each = view.total(&draws, FrameView::pixels)? / draws.len() as f64;
    let minified = Fact::Minified { texels_per_pixel: texels(image) / pixels_each };
    Some(advice.with([image_fact(image), minified]))
}

/// UI draws a small part of a large atlas at its own size, which needs no mips.
fn is_in_world(view: &FrameView<'_>, draw: &Draw) -> bool {
    let has_depth =
        || view.pass(draw).is_some_and(|it| !it.attachments.iter().all(crate::view::is_color));
    view.state(draw).map_or_else(has_depth, |state| state.depth_compare.is_some())
}
