//! Keys that name the same problem in another capture of the same app.
//!
//! Ids and positions shift from frame to frame, so a key is made of what does not: debug labels,
//! object names and formats, and, where the app names nothing, its shaders' code.

use drawscope_capture::{Draw, Pass};
use rustc_hash::FxHashMap;

use super::{Candidate, Evidence, Rule};
use crate::view::{FrameView, blends};

const HASH_DIGITS: usize = 12;

/// One key for each candidate. Look-alikes are numbered in execution order, which unlike their
/// rank does not depend on noise.
pub fn assign(view: &FrameView<'_>, candidates: &[Candidate]) -> Vec<String> {
    let mut keys: Vec<_> = candidates.iter().map(|candidate| key(view, candidate)).collect();
    let mut order: Vec<_> = (0..candidates.len()).collect();
    order.sort_by_key(|&at| (candidates[at].draws.first(), candidates[at].pass_id));
    let mut seen: FxHashMap<String, u32> = FxHashMap::default();
    for at in order {
        let count = seen.entry(keys[at].clone()).or_default();
        *count += 1;
        if *count > 1 {
            keys[at] = format!("{}-{count}", keys[at]);
        }
    }
    keys
}

fn key(view: &FrameView<'_>, candidate: &Candidate) -> String {
    let mut parts = Vec::new();
    let is_about_image = candidate.evidence == Evidence::Heuristic;
    let image = candidate.image_id.filter(|_| is_about_image).and_then(|id| view.image(id));
    if let Some(image) = image {
        parts.push(format!("{:?} {}", image.name, image.format));
    }
    if matches!(candidate.rule, Rule::UncompressedTexture | Rule::UnmippedTexture) {
        parts.extend(image.map(|image| format!("{}x{}", image.width, image.height)));
    } else {
        if let Some(id) = candidate.pass_id {
            describe_pass(&view.frame.passes[id as usize], &mut parts);
        }
        // Which draws are hidden changes with the camera, so that finding goes by its pass.
        if candidate.rule != Rule::NoPixels {
            describe_draws(view, &candidate.draws, &mut parts);
        }
    }
    let hash = blake3::hash(parts.join("\0").as_bytes()).to_hex();
    format!("{}:{}", candidate.rule, &hash[..HASH_DIGITS])
}

fn describe_pass(pass: &Pass, parts: &mut Vec<String>) {
    parts.extend(pass.markers.iter().map(|marker| without_frame_number(marker)));
    parts.extend(pass.name.clone());
    parts.extend(pass.attachments.iter().map(|attachment| attachment.format.clone()));
}

fn describe_draws(view: &FrameView<'_>, draws: &[usize], parts: &mut Vec<String>) {
    let Some(&first) = draws.first() else { return };
    let draw = view.draw(first);
    let markers = view.shared_markers(draws);
    parts.extend(markers.iter().map(|marker| without_frame_number(marker)));
    let has_own_marker = markers.len() > view.pass(draw).map_or(0, |pass| pass.markers.len());
    match view.pipeline(draw).and_then(|pipeline| pipeline.name.clone()) {
        Some(name) => parts.push(name),
        None if has_own_marker => {}
        None => parts.extend(code_hashes(view, draw)),
    }
    // A mesh keeps its size, but particles and UI, which blend, are rebuilt in every frame.
    let is_rebuilt = view.state(draw).is_some_and(blends);
    if draws.len() == 1 && !has_own_marker && !is_rebuilt {
        parts.push(format!("{:?}", view.elements(draw)));
    }
}

fn code_hashes(view: &FrameView<'_>, draw: &Draw) -> Vec<String> {
    let code = view.shaders(draw).filter_map(|shader| shader.code.first());
    code.map(|code| code.blob.to_string()).collect()
}

/// Engines open each frame with a label such as "Frame 1041".
pub fn without_frame_number(marker: &str) -> String {
    let counts_frames = marker.to_lowercase().contains("frame");
    marker.chars().filter(|c| !(counts_frames && c.is_ascii_digit())).collect()
}
