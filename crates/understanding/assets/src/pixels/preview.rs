//! Pictures of textures, attachments and screenshots.

use std::io::Cursor;

use drawscope_capture::{BlobSource, Pixels, Texture};
use image::{ImageFormat, RgbaImage, imageops};

use super::Surface;
use super::tone::Tone;
use crate::format::Numeric;
use crate::{AssetError, Result};

/// A sheet of many slices is shrunk to this, whatever was asked for.
const MAX_SHEET_SIDE: u32 = 8192;
const CUBE_FACES: u32 = 6;

#[derive(Clone, Copy, Debug, Default)]
pub struct PreviewOptions<'a> {
    /// The longest side that the picture may have. It is never enlarged.
    pub max_side: Option<u32>,
    /// One layer, face or depth slice. Left out, they are all laid out as a sheet, row by row.
    pub slice: Option<u32>,
    /// Four of `rgba01`, as in a view.
    pub swizzle: Option<&'a str>,
    /// For attachments and screenshots, whose alpha is seldom transparency.
    pub ignore_alpha: bool,
}

/// Normalised values are shown as stored, float colour is tone-mapped, and depth, integers and
/// other floats are stretched over the range that they use. A lone channel is grey, and a slice
/// whose alpha is 0 throughout is opaque.
pub fn preview(surface: &Surface, options: &PreviewOptions) -> Result<RgbaImage> {
    options.slice.map_or(Ok(()), |slice| surface.check_slice(slice))?;
    let slices = options.slice.map_or(0..surface.slices(), |slice| slice..slice + 1);
    let swizzle = choose_swizzle(surface, options)?;
    let tone = Tone::choose(surface, slices.clone());
    let picture = |slice| {
        let mut picture = RgbaImage::new(surface.width(), surface.height());
        for (pixel, texel) in
            picture.as_chunks_mut().0.iter_mut().zip(surface.bands(slice).flatten())
        {
            let [red, green, blue, alpha] = tone.shade(texel);
            let sources = [red, green, blue, alpha, 0, 255];
            *pixel = swizzle.map(|source| sources[source]);
        }
        if picture.pixels().all(|pixel| pixel[3] == 0) {
            picture.pixels_mut().for_each(|pixel| pixel[3] = 255);
        }
        picture
    };
    let count = slices.len() as u32;
    if count == 1 {
        return Ok(shrink(picture(slices.start), options.max_side));
    }
    let columns = if count == CUBE_FACES { 3 } else { (count - 1).isqrt() + 1 };
    let rows = count.div_ceil(columns);
    let side = options.max_side.unwrap_or(MAX_SHEET_SIDE).min(MAX_SHEET_SIDE);
    let (width, height) = fit(surface.width() * columns, surface.height() * rows, side);
    let (width, height) = ((width / columns).max(1), (height / rows).max(1));
    let mut sheet = RgbaImage::new(width * columns, height * rows);
    for (at, slice) in (0..).zip(slices) {
        let (left, top) = (at % columns * width, at / columns * height);
        imageops::replace(
            &mut sheet,
            &resize(picture(slice), width, height),
            left.into(),
            top.into(),
        );
    }
    Ok(shrink(sheet, options.max_side))
}

/// With the view's swizzle, from the smallest captured mip that fills `max_side`.
pub fn texture_preview(
    texture: &Texture,
    blobs: &(impl BlobSource + ?Sized),
    max_side: Option<u32>,
) -> Result<RgbaImage> {
    let fills =
        |level: &&Pixels| max_side.is_some_and(|side| level.width.max(level.height) >= side);
    let level = texture.levels.iter().rfind(fills).or(texture.levels.first()).ok_or_else(|| {
        AssetError::Missing(
            texture.missing.as_deref().unwrap_or("its pixels were not captured").into(),
        )
    })?;
    let swizzle = texture.view.as_ref().and_then(|view| view.swizzle.as_deref());
    preview(
        &Surface::load(level, blobs)?,
        &PreviewOptions { max_side, swizzle, ..Default::default() },
    )
}

/// An opaque picture of a screenshot or of a pass's output.
pub fn screenshot_preview(
    pixels: &Pixels,
    blobs: &(impl BlobSource + ?Sized),
    max_side: Option<u32>,
) -> Result<RgbaImage> {
    let options = PreviewOptions { max_side, ignore_alpha: true, ..Default::default() };
    preview(&Surface::load(pixels, blobs)?, &options)
}

/// Keeps the proportions, and never enlarges.
pub fn shrink(picture: RgbaImage, max_side: Option<u32>) -> RgbaImage {
    let (width, height) = fit(picture.width(), picture.height(), max_side.unwrap_or(u32::MAX));
    resize(picture, width, height)
}

pub fn png(picture: &RgbaImage) -> Result<Vec<u8>> {
    let mut file = Cursor::new(Vec::new());
    picture.write_to(&mut file, ImageFormat::Png)?;
    Ok(file.into_inner())
}

fn fit(width: u32, height: u32, max_side: u32) -> (u32, u32) {
    let scale = (f64::from(max_side) / f64::from(width.max(height))).min(1.0);
    let scaled = |side: u32| ((f64::from(side) * scale).round() as u32).max(1);
    (scaled(width), scaled(height))
}

fn resize(picture: RgbaImage, width: u32, height: u32) -> RgbaImage {
    match picture.dimensions() == (width, height) {
        true => picture,
        false => imageops::thumbnail(&picture, width, height),
    }
}

/// For each channel of the picture, a position in `rgba01`.
fn choose_swizzle(surface: &Surface, options: &PreviewOptions) -> Result<[usize; 4]> {
    const ALPHA: usize = 3;
    const ZERO: usize = 4;
    const ONE: usize = 5;
    let format = surface.format();
    let is_depth_or_stencil = format.has_depth() || format.has_stencil();
    // zink spells out what a lone channel reads as anyway, which would show as shades of red.
    let says_nothing =
        |text: &str| is_depth_or_stencil || text == "r001" && format.components() == 1;
    let text = match options.swizzle.filter(|text| !says_nothing(text)) {
        Some(text) => text,
        None if format.components() == 1 && format.has_channel('A') => "aaa1",
        None if format.components() == 1 || is_depth_or_stencil => "rrr1",
        None => "rgba",
    };
    let sources: Option<Vec<usize>> = text.chars().map(|letter| "rgba01".find(letter)).collect();
    let mut swizzle: [usize; 4] = sources
        .and_then(|sources| sources.try_into().ok())
        .ok_or_else(|| AssetError::Invalid(format!("{text:?} is not four of \"rgba01\"")))?;
    // A channel that the format lacks is 0, which a stretched range would not show as black.
    for source in &mut swizzle {
        if (format.components() as usize..ALPHA).contains(source) {
            *source = ZERO;
        }
    }
    if options.ignore_alpha || matches!(format.numeric(), Numeric::Uint | Numeric::Sint) {
        swizzle[ALPHA] = ONE;
    }
    Ok(swizzle)
}
