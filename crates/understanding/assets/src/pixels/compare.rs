//! How much two renderings differ.

use drawscope_capture::ImageDifference;

use super::Surface;
use crate::{AssetError, Result};

/// Over all slices, and over the channels that the format has, alpha included. A value that is
/// infinite or NaN in only one of them counts as a difference of 1.
pub fn difference(before: &Surface, after: &Surface) -> Result<ImageDifference> {
    let size = |surface: &Surface| (surface.width(), surface.height(), surface.slices());
    if size(before) != size(after) {
        let (before, after) = (size(before), size(after));
        return Err(AssetError::Invalid(format!(
            "the images' sizes differ: {before:?} and {after:?}"
        )));
    }
    let mut result = ImageDifference::default();
    let mut sum_of_squares = 0.0;
    for slice in 0..before.slices() {
        for (old, new) in before.bands(slice).flatten().zip(after.bands(slice).flatten()) {
            let distances = [0, 1, 2, 3].map(|at| distance(old[at], new[at]));
            let most = distances.into_iter().fold(0.0, f64::max);
            result.pixels += 1;
            result.changed_pixels += u64::from(most > 0.0);
            result.max_difference = result.max_difference.max(most);
            sum_of_squares += distances.iter().map(|distance| distance * distance).sum::<f64>();
        }
    }
    let components = before.format().components().max(after.format().components());
    result.root_mean_square =
        (sum_of_squares / result.pixels as f64 / f64::from(components)).sqrt();
    Ok(result)
}

fn distance(old: f32, new: f32) -> f64 {
    if old == new || old.is_nan() && new.is_nan() {
        0.0
    } else if old.is_finite() && new.is_finite() {
        (f64::from(old) - f64::from(new)).abs()
    } else {
        1.0
    }
}
