//! Images that count fragments: a pass's overdraw and a draw's coverage.

use image::{Rgba, RgbaImage};
use serde::Serialize;

use super::{Surface, shrink};

/// Fragment counts and their colours; counts between them are blended. The scale is fixed, so
/// that two maps can be compared, and gets brighter throughout, so that it reads without hue.
pub const HEAT_COLORS: [(u32, [u8; 3]); 7] = [
    (0, [0, 0, 0]),
    (1, [32, 40, 120]),
    (2, [112, 48, 160]),
    (4, [208, 64, 104]),
    (8, [248, 136, 32]),
    (16, [252, 220, 64]),
    (32, [255, 255, 255]),
];
const HIGHLIGHT: [u8; 3] = [255, 48, 200];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct OverdrawStatistics {
    pub pixels: u64,
    /// Pixels that at least one fragment reached.
    pub covered_pixels: u64,
    pub fragments: u64,
    pub most_in_a_pixel: u32,
}

/// These three read the first slice.
pub fn overdraw_statistics(counts: &Surface) -> OverdrawStatistics {
    counts_in(counts).fold(OverdrawStatistics::default(), |total, count| OverdrawStatistics {
        pixels: total.pixels + 1,
        covered_pixels: total.covered_pixels + u64::from(count > 0),
        fragments: total.fragments + u64::from(count),
        most_in_a_pixel: total.most_in_a_pixel.max(count),
    })
}

pub fn heat_map(counts: &Surface, max_side: Option<u32>) -> RgbaImage {
    let (most, _) = HEAT_COLORS[HEAT_COLORS.len() - 1];
    let colors: Vec<_> = (0..=most).map(heat_color).collect();
    let mut map = RgbaImage::new(counts.width(), counts.height());
    for (pixel, count) in map.pixels_mut().zip(counts_in(counts)) {
        *pixel = colors[count.min(most) as usize];
    }
    shrink(map, max_side)
}

/// Tints the covered pixels of a full-size picture of the pass, and dims the rest. Both start at
/// the framebuffer's corner, though coverage may end before the picture does.
pub fn coverage_overlay(
    coverage: &Surface,
    background: Option<&RgbaImage>,
    max_side: Option<u32>,
) -> RgbaImage {
    let (width, height) = (coverage.width(), coverage.height());
    let covered: Vec<bool> = counts_in(coverage).map(|count| count > 0).collect();
    let mut picture = background.cloned().unwrap_or_else(|| RgbaImage::new(width, height));
    for (x, y, pixel) in picture.enumerate_pixels_mut() {
        let [red, green, blue, _] = pixel.0;
        let grey = ((u32::from(red) * 3 + u32::from(green) * 6 + u32::from(blue)) / 10) as u8;
        *pixel = match x < width && y < height && covered[(y * width + x) as usize] {
            true => blend([red, green, blue], HIGHLIGHT, 0.6),
            false => blend([grey; 3], [0; 3], 0.45),
        };
    }
    shrink(picture, max_side)
}

/// Rounded up, since resolving multisampled counts leaves fractions at edges.
fn counts_in(counts: &Surface) -> impl Iterator<Item = u32> {
    counts.bands(0).flatten().map(|texel| texel[0].ceil() as u32)
}

fn heat_color(count: u32) -> Rgba<u8> {
    let next = HEAT_COLORS.partition_point(|(at, _)| *at < count).max(1);
    let ((low, from), (high, to)) = (HEAT_COLORS[next - 1], HEAT_COLORS[next]);
    blend(from, to, (count - low) as f32 / (high - low) as f32)
}

fn blend(from: [u8; 3], to: [u8; 3], share: f32) -> Rgba<u8> {
    let mix = |at: usize| (f32::from(from[at]) * (1.0 - share) + f32::from(to[at]) * share).round();
    Rgba([mix(0) as u8, mix(1) as u8, mix(2) as u8, 255])
}
