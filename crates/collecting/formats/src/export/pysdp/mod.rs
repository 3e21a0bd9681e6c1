//! One snapshot as a pysdp analysis folder, in the current layout.

mod assets;
mod entries;
mod folder;
mod population;
mod rules;
mod status;
mod topdc;

use std::path::Path;

use drawscope_capture::{Draw, Frame, Source};
use serde_json::{Value, json};

use self::assets::Assets;
use self::folder::{Folder, WRITTEN_BY};
use self::population::{Population, dc_id};
pub use self::rules::AttributionRules;
use super::{Exportable, Written};
use crate::error::{Result, quoted};
use crate::pysdp_names::{FrameExtension, without_pixels};

type Entry = fn(&Frame, &Draw, &Assets<'_>) -> Value;

const PER_DRAW_FILES: [(&str, Entry); 6] = [
    ("dc", entries::dc),
    ("metrics", entries::metrics),
    ("shaders", entries::shaders),
    ("textures", entries::textures),
    ("buffers", entries::buffers),
    ("label", entries::label),
];

/// Writes `dc.json` and the rest straight into `destination`.
pub fn export_pysdp(
    subject: &Exportable<'_>,
    rules: &AttributionRules,
    destination: &Path,
) -> Result<Written> {
    let frame = subject.frame;
    let mut folder = Folder::begin(destination)?;
    let assets = Assets::write(subject, &mut folder)?;
    // pysdp reads the id 1 as "all snapshots", and its own begin at 2.
    let id = frame.source.frame_number.unwrap_or(0).max(2);
    let generated_at = format!("{:.0}", jiff::Timestamp::now());
    let root = |version: &str, members: Value| {
        let head = json!({
            "written_by": WRITTEN_BY,
            "schema_version": version,
            "snapshot_id": id,
            "sdp_name": frame.source.name,
            "generated_at": generated_at,
        });
        merged(head, members)
    };

    let mut products = json!({});
    for (name, entry) in PER_DRAW_FILES {
        let mut envelope = root("3.0", json!({"total_dc_count": frame.draws.len()}));
        if name == "dc" {
            envelope["drawscope"] = json!(extension(frame));
        }
        let entries = frame.draws.iter().map(|draw| (draw, entry(frame, draw, &assets)));
        let entries = entries.filter(|(_, entry)| !entry.is_null()).map(|(draw, entry)| {
            merged(json!({"dc_id": dc_id(draw), "api_id": draw.api_id()}), entry)
        });
        let file = format!("{name}.json");
        folder.write_with(&file, |out| {
            // The envelope is left open, so that the entries need not all be in memory.
            let envelope = envelope.to_string();
            write!(out, "{},\"draw_calls\":[", &envelope[..envelope.len() - 1])?;
            for (position, entry) in entries.enumerate() {
                write!(out, "{}\n{entry}", if position == 0 { "" } else { "," })?;
            }
            out.write_all(b"\n]}\n")
        })?;
        products[name] = json!(file);
    }
    let population = Population::of(frame);
    let summaries = [
        ("status", status::status(&population, rules)),
        ("topdc", topdc::topdc(&population, rules)),
    ];
    for (name, members) in summaries {
        let file = format!("snapshot_{id}_{name}.json");
        folder.write_json(&file, &root("2.0", members))?;
        products[name] = json!(file);
    }
    if let Some(description) = &frame.description {
        folder.write(&format!("snapshot_{id}_scene_description.md"), description.as_bytes())?;
    }
    folder.write_json(
        &format!("snapshot_{id}_index.json"),
        &root("1.0", json!({"products": products})),
    )?;

    let mut written = Written { file_count: folder.file_count, notes: assets.notes };
    if population.sorted("clocks").is_empty() {
        let note = "No draw has clocks, so pysdp will rank none and show totals of 0. Measured times \
                    are in dc.json, under \"drawscope\".";
        written.notes.push(note.to_owned());
    }
    for key in rules.unknown_counters(&frame.counters) {
        written.notes.push(format!("The rules name {}, which is no counter.", quoted(key)));
    }
    folder.finish()?;
    Ok(written)
}

fn extension(frame: &Frame) -> FrameExtension {
    FrameExtension {
        // Paths and arguments tell of this machine, and the folder may be passed on.
        source: Source { path: None, command: Vec::new(), ..frame.source.clone() },
        time: frame.time.clone(),
        partial: frame.partial.clone(),
        throttled: frame.throttled.clone(),
        passes: frame.passes.iter().cloned().map(without_pixels).collect(),
        counters: frame.counters.clone(),
        series: frame.series.clone(),
        measured_during: frame.measured_during,
    }
}

fn merged(mut first: Value, second: Value) -> Value {
    if let (Value::Object(first), Value::Object(second)) = (&mut first, second) {
        first.extend(second);
    }
    first
}
