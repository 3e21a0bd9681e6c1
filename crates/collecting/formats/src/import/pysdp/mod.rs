//! One snapshot of a pysdp analysis folder.

mod assets;
mod draft;
mod entries;

use std::path::Path;

use drawscope_capture::{CounterUnit, Frame, GpuTime, Source, SourceKind};

use self::draft::Draft;
use super::listing::{Listing, capture_id, name_of, time_of_run};
use super::{Conversion, draws, images};
use crate::error::{Error, Result, counted};
use crate::pysdp_names::{FrameExtension, without_pixels};
use crate::text;

const DETAIL_FILES: [&str; 5] =
    ["metrics.json", "shaders.json", "textures.json", "buffers.json", "label.json"];

/// The file that lists a folder's draws: `dc.json`, or the old extractor's merged file.
pub(super) fn draw_list(listing: &Listing) -> Option<&Path> {
    listing.file("dc.json").or_else(|| listing.file_ending("_raw.json"))
}

pub(super) fn is_per_draw_file(name: &str) -> bool {
    let name = name.to_lowercase();
    name == "dc.json" || name.ends_with("_raw.json") || DETAIL_FILES.contains(&name.as_str())
}

pub(super) fn import(folder: &Path, out: &mut Conversion) -> Result<()> {
    let listing = Listing::of(folder)?;
    let list = draw_list(&listing).ok_or_else(|| Error::in_file(folder, "there is no dc.json"))?;
    let (mut draft, envelope) = Draft::begin(list)?;
    for path in DETAIL_FILES.iter().filter_map(|name| listing.file(name)) {
        draft.join(path)?;
    }

    let Draft { draws, links, pipelines, images, counters, passes, notes, .. } = draft;
    let time = GpuTime::missing(draws::NO_TIME);
    let mut frame = Frame { draws, notes, time, ..Frame::default() };
    frame.notes.extend(listing.note_on_links());
    counters.finish(&mut frame);
    passes.finish(&mut frame);
    match envelope.extension {
        Some(exported) => restore(&mut frame, exported, &links),
        None => frame.notes.extend(note_on_added_rows(&frame)),
    }
    // The run is the folder above, unless this one has been renamed or moved.
    let number = capture_id(&name_of(folder));
    let run = folder.parent().filter(|_| number.is_some()).unwrap_or(folder);
    let name = envelope.sdp_name.unwrap_or_else(|| name_of(run));
    frame.source = Source {
        kind: SourceKind::PysdpFolder,
        path: Some(folder.display().to_string()),
        captured_at: frame.source.captured_at.or_else(|| time_of_run(&name)),
        name,
        frame_number: envelope.snapshot_id.or(number),
        api: frame.source.api.or_else(|| draws::api_of(&frame.draws)),
        ..frame.source
    };
    frame.description = description(&listing)?;

    let mut writer = out.begin()?;
    let folders = assets::Folders::of(folder, &listing)?;
    folders.add_shaders(pipelines, &mut frame, &mut writer)?;
    folders.add_textures(images, &links, &mut frame, &mut writer)?;
    folders.add_meshes(&links, &mut frame, &mut writer)?;
    let names = listing.files.keys().map(String::as_str);
    let read = |name: &str| text::read_bytes(&listing.files[name]);
    images::add_screenshot(&mut frame, names, read, &mut writer)?;
    out.finish(writer, frame)
}

/// Gives a frame from an archive the labels and the description of pysdp's analysis of it.
/// Changes nothing, and returns false, if the folder describes other draws.
pub(super) fn lend_labels(folder: &Path, frame: &mut Frame) -> Result<bool> {
    let listing = Listing::of(folder)?;
    let Some(list) = draw_list(&listing) else { return Ok(false) };
    let (mut draft, _) = Draft::begin(list)?;
    if let Some(labels) = listing.file("label.json") {
        draft.join(labels)?;
    }
    let positions: rustc_hash::FxHashMap<(u64, &str), usize> = (frame.draws.iter().enumerate())
        .map(|(position, draw)| ((draw.api_id(), draw.call.name.as_str()), position))
        .collect();
    let matches = draft.draws.iter().map(|draw| positions.get(&(draw.api_id(), &draw.call.name)));
    let Some(matches) = matches.map(Option::<&_>::copied).collect::<Option<Vec<_>>>() else {
        return Ok(false);
    };
    for (position, analysed) in matches.into_iter().zip(draft.draws) {
        frame.draws[position].label = analysed.label;
    }
    frame.description = description(&listing)?;
    Ok(true)
}

fn description(listing: &Listing) -> Result<Option<String>> {
    let Some(path) = listing.file_ending("scene_description.md") else { return Ok(None) };
    let text = text::decode(text::read_bytes(path)?);
    Ok(Some(text.trim().to_owned()).filter(|text| !text.is_empty()))
}

/// Puts back what drawscope's own export kept beside pysdp's fields.
fn restore(frame: &mut Frame, exported: FrameExtension, links: &[draft::Links]) {
    (frame.source, frame.time, frame.partial) = (exported.source, exported.time, exported.partial);
    frame.throttled = exported.throttled;
    (frame.series, frame.measured_during) = (exported.series, exported.measured_during);
    for counter in &mut frame.counters {
        if let Some(named) = exported.counters.iter().find(|named| named.key == counter.key) {
            counter.name.clone_from(&named.name);
        }
    }
    let passes = exported.passes;
    let is_whole = (0..).zip(&passes).all(|(position, pass)| pass.id == position)
        && links
            .iter()
            .filter_map(|link| link.exported_pass)
            .all(|id| (id as usize) < passes.len());
    if is_whole {
        frame.passes = passes.into_iter().map(without_pixels).collect();
        for (draw, link) in frame.draws.iter_mut().zip(links) {
            draw.pass_id = link.exported_pass;
        }
    }
}

fn note_on_added_rows(frame: &Frame) -> Option<String> {
    let is_percent: Vec<bool> = (frame.counters.iter())
        .map(|counter| counter.known().is_some_and(|known| known.unit == CounterUnit::Percent))
        .collect();
    let inflated = frame.draws.iter().filter(|draw| {
        let mut values = draw.counters.iter().zip(&is_percent);
        values.any(|(value, is_percent)| *is_percent && value.is_some_and(|value| value > 101.0))
    });
    let count = inflated.count();
    (count > 0).then(|| {
        format!(
            "A percentage is over 100 in {}. pysdp's extractor adds up the counters of draws in \
             different command buffers: import the .sdp archive to keep them apart.",
            counted(count, "draw")
        )
    })
}
