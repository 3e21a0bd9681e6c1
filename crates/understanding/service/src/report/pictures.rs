//! Chooses and makes the picture that shows each finding best.

use std::collections::HashSet;

use drawscope_analysis::{Cause, Finding, Picture, Pictures, Shows};
use drawscope_assets::{
    AssetError, RgbaImage, Surface, coverage_overlay, heat_map, png, screenshot_preview,
    texture_preview,
};
use drawscope_capture::{AttachmentRole, Draw, Pass, Pixels};

use crate::snapshot::Snapshot;

/// In pixels. They keep a page with twenty findings small enough to mail.
const SCREENSHOT_SIDE: Option<u32> = Some(960);
const FINDING_SIDE: Option<u32> = Some(560);
const TEXTURE_SIDE: Option<u32> = Some(256);

type Made = Result<Option<(RgbaImage, Shows)>, AssetError>;

/// What a finding is about.
pub struct FindingSubject<'a> {
    pub cause: &'a str,
    pub api_ids: &'a [u64],
    pub pass_id: Option<u32>,
    pub image_id: Option<u64>,
}

/// A picture that cannot be made is named among the problems, and costs no other.
pub fn make(snapshot: &Snapshot, findings: &[Finding]) -> Pictures {
    let mut problems = Vec::new();
    let mut encode = |subject: &str, made: Made| {
        let encoded = made.and_then(|made| {
            made.map(|(image, shows)| Ok(Picture { png: png(&image)?, shows })).transpose()
        });
        encoded.unwrap_or_else(|error| {
            problems.push(format!("{subject} has no picture: {error}"));
            None
        })
    };
    let screenshot = snapshot.frame.screenshot.as_ref();
    let screenshot =
        encode("the frame", preview(snapshot, screenshot, SCREENSHOT_SIDE, Shows::Screenshot));
    let picture = |finding: &Finding| {
        let Finding { cause, api_ids, pass_id, image_id, .. } = finding;
        let subject = FindingSubject {
            cause: cause.as_str(),
            api_ids,
            pass_id: *pass_id,
            image_id: *image_id,
        };
        let picture = encode(&format!("finding {}", finding.rank), of_finding(snapshot, &subject))?;
        Some((finding.rank, picture))
    };
    let findings = findings.iter().filter_map(picture).collect();
    Pictures { screenshot, findings, problems }
}

pub fn of_finding(snapshot: &Snapshot, finding: &FindingSubject) -> Made {
    let frame = &snapshot.frame;
    let ids: HashSet<_> = finding.api_ids.iter().collect();
    let draws: Vec<_> = frame.draws.iter().filter(|draw| ids.contains(&draw.api_id())).collect();
    let pass = finding.pass_id.and_then(|id| frame.passes.get(id as usize));
    let output = pass.and_then(|pass| output_of(pass, finding.image_id));
    let in_pass =
        || if pass.is_some() { coverage(snapshot, finding, &draws, output) } else { Ok(None) };
    let its_texture = || texture(snapshot, finding, &draws);
    let whole_pass = || preview(snapshot, output, FINDING_SIDE, Shows::PassOutput);
    let choices: [&dyn Fn() -> Made; 3] = match finding.cause == Cause::Bandwidth.as_str() {
        true => [&its_texture, &in_pass, &whole_pass],
        false => [&in_pass, &its_texture, &whole_pass],
    };
    choices.into_iter().find_map(|choice| choice().transpose()).transpose()
}

/// The attachment that the finding names, else the first in colour, else depth.
pub fn output_of(pass: &Pass, image_id: Option<u64>) -> Option<&Pixels> {
    let captured = pass.attachments.iter().filter(|target| target.output.is_some());
    let best = captured.min_by_key(|target| {
        (image_id.is_none() || target.image_id != image_id, target.role != AttachmentRole::Color)
    });
    best?.output.as_ref()
}

fn preview(snapshot: &Snapshot, pixels: Option<&Pixels>, side: Option<u32>, shows: Shows) -> Made {
    let Some(pixels) = pixels else { return Ok(None) };
    if_decodable(screenshot_preview(pixels, &snapshot.capture, side), shows)
}

fn coverage(
    snapshot: &Snapshot,
    finding: &FindingSubject,
    draws: &[&Draw],
    output: Option<&Pixels>,
) -> Made {
    let mut images = draws.iter().filter_map(|draw| draw.coverage.as_ref()).peekable();
    let Some((width, height)) = images.peek().map(|first| (first.width, first.height)) else {
        return Ok(None);
    };
    let mut counts: Vec<f32> = Vec::new();
    for image in images.filter(|image| (image.width, image.height) == (width, height)) {
        let texels = Surface::load(image, &snapshot.capture)?.texels(0)?;
        counts.resize(texels.len(), 0.0);
        counts.iter_mut().zip(texels).for_each(|(count, [red, ..])| *count += red);
    }
    if counts.iter().all(|count| *count == 0.0) {
        return Ok(None);
    }
    let bytes: Vec<u8> = counts.into_iter().flat_map(f32::to_le_bytes).collect();
    let counts = Surface::new("R32_SFLOAT", width, height, 1, bytes)?;
    if finding.cause == Cause::Overdraw.as_str() {
        return Ok(Some((heat_map(&counts, FINDING_SIDE), Shows::Layers)));
    }
    let background = preview(snapshot, output, None, Shows::PassOutput)?.map(|(image, _)| image);
    Ok(Some((coverage_overlay(&counts, background.as_ref(), FINDING_SIDE), Shows::Coverage)))
}

/// The texture that the finding names. For one that names none, the largest that its draws use
/// at least shows an artist which material it is.
fn texture(snapshot: &Snapshot, finding: &FindingSubject, draws: &[&Draw]) -> Made {
    let frame = &snapshot.frame;
    let has_other_picture = draws.iter().any(|draw| draw.coverage.is_some());
    let used = draws.iter().flat_map(|draw| &draw.textures).map(|&at| &frame.textures[at as usize]);
    let assets = frame.images.iter().filter(|image| !image.is_target || image.mips > 1);
    let assets: HashSet<_> = assets.map(|image| image.id).collect();
    let wanted = used.filter(|texture| match finding.image_id {
        Some(id) => texture.image_id == id,
        None => !has_other_picture && assets.contains(&texture.image_id),
    });
    let size = |level: &Pixels| u64::from(level.width) * u64::from(level.height);
    let captured = wanted.filter_map(|texture| Some((size(texture.levels.first()?), texture)));
    let Some((_, texture)) = captured.rev().max_by_key(|(size, _)| *size) else { return Ok(None) };
    if_decodable(texture_preview(texture, &snapshot.capture, TEXTURE_SIDE), Shows::Texture)
}

/// A format that nothing here decodes is no fault of the capture: the next choice is tried.
fn if_decodable(image: Result<RgbaImage, AssetError>, shows: Shows) -> Made {
    match image {
        Err(AssetError::UnknownFormat(_)) => Ok(None),
        image => Ok(Some((image?, shows))),
    }
}
