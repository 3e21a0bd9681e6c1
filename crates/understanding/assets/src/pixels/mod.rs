//! Pixels as numbers and as pictures.

mod compare;
mod counts;
mod preview;
mod surface;
mod tone;

pub use compare::difference;
pub use counts::{
    HEAT_COLORS, OverdrawStatistics, coverage_overlay, heat_map, overdraw_statistics,
};
pub use preview::{PreviewOptions, png, preview, screenshot_preview, shrink, texture_preview};
pub use surface::Surface;
