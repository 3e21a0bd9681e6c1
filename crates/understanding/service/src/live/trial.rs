//! Reads a shader edit's gain, and its pictures, from the frame that it was tried in.

use std::collections::VecDeque;
use std::sync::Arc;

use drawscope_assets::{png, screenshot_preview};
use drawscope_capture::{
    AttachmentRole, CaptureReader, Estimate, Experiment, ExperimentKind, Frame, Pass, Pixels,
};
use parking_lot::Mutex;

use super::messages::{TrialDifference, TrialPass, TrialResult, TrialSaving};
use crate::{Error, Result};

const PICTURE_SIDE: Option<u32> = Some(1024);
/// A shader may be in hundreds of dispatches.
const PASSES_WITH_PICTURES: usize = 8;
const KEPT_PICTURES: usize = 8 * PASSES_WITH_PICTURES;

/// The latest trials' PNG files. A trial is no snapshot, so the project keeps nothing of it.
#[derive(Default)]
pub(super) struct Pictures(Mutex<VecDeque<(u64, Arc<[u8]>)>>);

impl Pictures {
    fn add(&self, file: Vec<u8>) -> u64 {
        let mut kept = self.0.lock();
        let id = kept.back().map_or(1, |(last, _)| last + 1);
        if kept.len() == KEPT_PICTURES {
            kept.pop_front();
        }
        kept.push_back((id, file.into()));
        id
    }

    pub fn get(&self, id: u64) -> Option<Arc<[u8]>> {
        self.0.lock().iter().find(|it| it.0 == id).map(|it| Arc::clone(&it.1))
    }
}

pub(crate) fn check_source(source: &str) -> Result<()> {
    if source.trim().is_empty() {
        return Err(Error::Invalid("source is empty".to_owned()));
    }
    if has_include(source) {
        let cause = "source has an #include, but a shader sent as text cannot read files";
        return Err(Error::Invalid(cause.to_owned()));
    }
    Ok(())
}

/// The compiler would quote any file of this machine in its messages. This errs towards yes.
fn has_include(source: &str) -> bool {
    let joined: String = source.chars().filter(|it| *it != '\\' && !it.is_whitespace()).collect();
    joined.contains("#include") || joined.contains("*/include")
}

pub(super) fn result(
    shader_id: u64,
    frame: &Frame,
    capture: &CaptureReader,
    pictures: &Pictures,
) -> TrialResult {
    let is_tried = |it: &&Experiment| it.kind == ExperimentKind::Replace;
    let experiments: Vec<&Experiment> = frame.experiments.iter().filter(is_tried).collect();
    let mut warnings = Vec::new();
    let mut keep = |pixels: Option<&Pixels>| {
        let file = screenshot_preview(pixels?, capture, PICTURE_SIDE).and_then(|it| png(&it));
        let file = file.map_err(|error| warnings.push(format!("a picture is missing: {error}")));
        file.ok().map(|file| pictures.add(file))
    };
    let mut passes = Vec::new();
    for (at, experiment) in experiments.iter().enumerate() {
        let pass = &frame.passes[experiment.pass_id as usize];
        let replacement = experiment.replacement.as_ref();
        let after = replacement.and_then(|it| it.output.as_ref());
        let after = after.filter(|_| at < PASSES_WITH_PICTURES);
        passes.push(TrialPass {
            pass_id: pass.id,
            marker: pass.markers.last().cloned(),
            draw_count: experiment.api_ids.len(),
            pass_ns: pass.time.ns(),
            saving: saving(experiment.saving, experiment.reason.clone()),
            changes_other_draws: experiment.changes_other_draws,
            difference: replacement.and_then(|it| it.difference).map(|it| TrialDifference {
                pixels: it.pixels,
                changed_pixels: it.changed_pixels,
                max_difference: it.max_difference,
                rms_difference: it.root_mean_square,
            }),
            before_picture: keep(after.and_then(|after| output_like(after, pass))),
            after_picture: keep(after),
        });
    }

    // A sum that left out a pass, or a part of the frame, would pass for the whole gain.
    let savings: Option<Vec<Estimate>> = experiments.iter().map(|it| it.saving).collect();
    let total = savings.filter(|_| frame.partial.is_none()).and_then(drawscope_measure::sum);
    let reason = experiments.iter().find_map(|it| it.reason.clone()).or(frame.partial.clone());
    let frame_ns = frame.time.ns().filter(|ns| *ns > 0.0 && frame.partial.is_none());
    TrialResult {
        shader_id,
        saving: saving(total, reason),
        frame_ns,
        saving_share: total.zip(frame_ns).map(|(total, frame_ns)| total.ns / frame_ns),
        passes,
        warnings,
    }
}

fn saving(estimate: Option<Estimate>, reason: Option<String>) -> TrialSaving {
    let interval = estimate.and_then(|it| it.interval);
    TrialSaving {
        saving_ns: estimate.map(|it| it.ns),
        saving_ns_low: interval.map(|it| it.low_ns),
        saving_ns_high: interval.map(|it| it.high_ns),
        reason: reason.filter(|_| estimate.is_none()),
    }
}

/// What the app's own shader left in the attachment that `after` was read from.
fn output_like<'a>(after: &Pixels, pass: &'a Pass) -> Option<&'a Pixels> {
    let stored = pass.attachments.iter().filter(|it| it.output.is_some());
    let main = stored
        .min_by_key(|it| (it.role != AttachmentRole::Color, it.is_input, !it.is_resolve_target))?;
    let is_alike = |it: &&Pixels| (&it.format, it.width) == (&after.format, after.width);
    main.output.as_ref().filter(is_alike)
}

#[cfg(test)]
mod tests {
    use super::has_include;

    #[test]
    fn an_include_is_seen_however_it_is_spelled() {
        for source in ["#include <a>", "a\n  #\tinclude\"a\"", "#inc\\\r\nlude", "#/*\n*/ include"]
        {
            assert!(has_include(source), "{source}");
        }
        assert!(!has_include("#version 450\n// These include fog.\nbool includeFog;"));
    }
}
