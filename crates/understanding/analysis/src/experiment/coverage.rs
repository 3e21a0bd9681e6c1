//! How many times draws paint each pixel that they touch.

use drawscope_capture::{BlobSource, Pixels};
use half::f16;

use crate::cost::sum_known;
use crate::finding::Fact;
use crate::view::FrameView;

/// From the draws' coverage images. Without them the whole target stands in for the covered
/// pixels, which can only understate the layers, as a draw with no count does.
pub fn layers(
    view: &FrameView<'_>,
    draws: &[usize],
    blobs: &dyn BlobSource,
) -> Result<Option<(f64, Fact)>, String> {
    let first = view.draw(draws[0]);
    let pixels = sum_known(draws.iter().map(|&index| view.pixels(view.draw(index))));
    let over_target = pixels.zip(view.target_area(first)).map(|(pixels, area)| pixels / area);
    let mut counts: Vec<f32> = Vec::new();
    let mut seen = 0;
    for draw in draws.iter().map(|&index| view.draw(index)) {
        if let Some(image) = draw.coverage.as_ref().filter(|image| image.format == "R16_SFLOAT") {
            add(&mut counts, image, blobs)
                .map_err(|cause| format!("the coverage of draw {}: {cause}", draw.api_id()))?;
            seen += 1;
        }
    }
    let covered = counts.iter().filter(|count| **count > 0.0).count();
    let painted: f64 = counts.iter().map(|&count| f64::from(count)).sum();
    let measured = (covered > 0).then(|| painted / covered as f64);
    // The images of only some of the draws understate the layers too: take the better bound.
    let is_best = |layers: &f64| seen == draws.len() || over_target.is_none_or(|it| *layers >= it);
    Ok(match measured.filter(is_best) {
        Some(layers) => Some((layers, Fact::Layers { layers })),
        None => over_target.map(|layers| (layers, Fact::TargetLayers { layers })),
    })
}

fn add(counts: &mut Vec<f32>, image: &Pixels, blobs: &dyn BlobSource) -> Result<(), String> {
    let bytes = blobs.blob(&image.blob).map_err(|cause| cause.to_string())?;
    let (texels, _) = bytes.as_chunks::<2>();
    counts.resize(counts.len().max(texels.len()), 0.0);
    for (count, texel) in counts.iter_mut().zip(texels).filter(|(_, texel)| **texel != [0, 0]) {
        *count += f16::from_le_bytes(*texel).to_f32();
    }
    Ok(())
}
