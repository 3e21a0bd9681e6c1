//! How a format's values become shades on a screen.

use std::ops::Range;

use super::Surface;
use crate::format::{Numeric, Texel};

#[derive(Clone, Copy)]
pub(super) enum Tone {
    /// The values from `low` to `high` run from black to white.
    Linear { low: f32, high: f32 },
    /// Linear light, compressed so that `white` just reaches white, then sRGB-encoded.
    Light { white: f32 },
}

impl Tone {
    /// One tone for all the slices, so that they can be compared.
    pub fn choose(surface: &Surface, slices: Range<u32>) -> Self {
        let format = surface.format();
        let colors = (format.components() as usize).min(3);
        let range_of = |is_counted: fn(f32) -> bool| {
            let texels = slices.clone().flat_map(|slice| surface.bands(slice)).flatten();
            let values = texels.flat_map(|texel| texel.into_iter().take(colors));
            let widen = |(low, high): (f32, f32), value: f32| (low.min(value), high.max(value));
            values.filter(|value| is_counted(*value)).fold((f32::MAX, f32::MIN), widen)
        };
        let stretch = |(low, high): (f32, f32)| match low < high {
            true => Self::Linear { low, high },
            false => Self::Linear { low: low.min(0.0), high: high.max(1.0) },
        };
        match format.numeric() {
            _ if format.has_depth() => {
                // Cleared pixels are left out of the range, and a margin keeps them distinct.
                let (low, high) = range_of(|depth| depth > 0.0 && depth < 1.0);
                let margin = (high - low) / 8.0;
                stretch(if low < high {
                    ((low - margin).max(0.0), (high + margin).min(1.0))
                } else {
                    (1.0, 0.0)
                })
            }
            Numeric::Unorm => Self::Linear { low: 0.0, high: 1.0 },
            Numeric::Snorm => Self::Linear { low: -1.0, high: 1.0 },
            Numeric::Uint | Numeric::Sint => stretch(range_of(f32::is_finite)),
            // One or two float channels hold distances, heights or motion, not light.
            _ if colors < 3 => stretch(range_of(f32::is_finite)),
            _ => Self::Light { white: range_of(f32::is_finite).1.max(1.0) },
        }
    }

    pub fn shade(self, texel: Texel) -> [u8; 4] {
        let color = |value: f32| match self {
            Self::Linear { low, high } => (value - low) / (high - low),
            Self::Light { white } => encode_srgb(compress(value.clamp(0.0, white), white)),
        };
        let byte = |share: f32| (share * 255.0 + 0.5) as u8;
        [byte(color(texel[0])), byte(color(texel[1])), byte(color(texel[2])), byte(texel[3])]
    }
}

/// Reinhard's curve with a white point; it changes nothing when `white` is 1.
fn compress(light: f32, white: f32) -> f32 {
    light / (1.0 + light) * (1.0 + light / white / white)
}

fn encode_srgb(light: f32) -> f32 {
    if light <= 0.003_130_8 { light * 12.92 } else { 1.055 * light.powf(1.0 / 2.4) - 0.055 }
}
