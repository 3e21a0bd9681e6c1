//! Perfetto traces, ours and vulkan-shader-profiler's.
//!
//! A snapshot is one frame. So a trace of an app that presents gives its typical frame and its
//! slowest, while a trace of compute work, which has no such frames, is taken whole.

mod frame;
mod outline;
mod programs;

use std::path::Path;

use drawscope_capture::{Api, Boundary, Source, SourceKind};
use drawscope_perfetto::{Event, Work};

use self::outline::{Outline, Part};
use self::programs::Programs;
use super::Conversion;
use crate::error::{Error, Result};

/// The most dispatches and passes in one snapshot.
const MAX_WORK: u64 = 200_000;

pub(super) fn import(path: &Path, out: &mut Conversion) -> Result<()> {
    let mut outline = Outline::default();
    let contents = read(path, |event| outline.add(event))?;
    let Some((key @ (process_id, _), gpu)) = outline.busiest() else {
        let why = match contents.lost_events {
            0 => "the trace holds no timed Vulkan dispatch or render pass",
            _ => {
                "the trace's ring buffer overwrote its start, and no dispatch can be read without that"
            }
        };
        return Err(Error::Empty { path: path.to_owned(), why: why.to_owned() });
    };
    let parts = gpu.parts(MAX_WORK).map_err(|count| {
        let cause = format!(
            "the trace has {count} dispatches and passes with no frame boundary between them, and a \
             snapshot holds at most {MAX_WORK}: trace a shorter run"
        );
        Error::in_file(path, cause)
    })?;

    let (mut programs, mut events) = (Programs::default(), vec![Vec::new(); parts.len()]);
    read(path, |event| {
        if event.process_id != process_id {
            return;
        }
        if Work::of(&event).is_none() && Work::untimed(&event).is_none() {
            programs.add(event);
        } else if outline.key_of(&event) == key
            && let Some(index) = parts.iter().position(|part| part.holds(&event))
        {
            events[index].push(event);
        }
    })?;

    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    let notes = outline.notes(&contents);
    for (part, events) in parts.iter().zip(events) {
        let mut writer = out.begin()?;
        let mut frame = frame::build(events, part, &programs, &mut writer)?;
        frame.source = Source {
            kind: SourceKind::Trace,
            name: stem.to_string(),
            path: Some(path.display().to_string()),
            app: process_id.and_then(|id| contents.process_name(id)).map(str::to_owned),
            api: Some(Api::Vulkan),
            device: gpu.device.clone(),
            ..Source::default()
        };
        match part {
            Part::Whole => {
                let is_damaged = contents.unreadable_from.is_some()
                    || contents.lost_events > 0
                    || outline.is_cut_short(process_id);
                frame.partial =
                    frame.partial.or(is_damaged.then(|| "a part of the trace is lost".to_owned()));
            }
            Part::Frame { role, frame: it } => {
                frame.source.name = format!("{stem} ({role} frame)");
                frame.source.frame_number = Some(it.number);
                frame.source.boundary = Some(it.boundary.unwrap_or(Boundary::Wait));
            }
        }
        frame.throttled = outline.throttled(part);
        frame.notes.extend(notes.iter().cloned());
        frame.series = outline.series(gpu, &contents);
        out.finish(writer, frame)?;
    }
    Ok(())
}

fn read(path: &Path, visit: impl FnMut(Event)) -> Result<drawscope_perfetto::Contents> {
    drawscope_perfetto::read(path, visit).map_err(|cause| Error::at("cannot import", cause))
}
