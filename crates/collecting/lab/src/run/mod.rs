//! Replays an extraction, alone or against another shader.

mod child;
mod elements;
mod equality;
mod fit;
mod report;

use std::collections::{BTreeMap, BTreeSet};

pub use child::RunnerProgram;
use drawscope_runner::{Job, Runs, Settings, Shader};
use drawscope_vksp::buffers::Records;
use drawscope_vksp::{Descriptor, Resource, Slot};
pub use elements::Element;
pub use equality::{Equality, Match, Tolerance};
pub use report::*;

use self::equality::Judge;
use crate::{Candidate, Extraction, Result, code};

pub struct RunRequest {
    pub settings: Settings,
    /// Bindings to give back as they are after the last run.
    pub outputs: Vec<Slot>,
    pub candidate: Option<Candidate>,
    pub tolerance: Tolerance,
    pub validates: bool,
}

/// Checks the results against the extraction's `outputs`, if it has them. Also gives the bindings
/// that were asked for.
pub fn run(
    extraction: Extraction,
    request: RunRequest,
    runner: &RunnerProgram,
) -> Result<(Report, Records)> {
    let summary = extraction.summary();
    let Extraction { module, dispatch, inputs, outputs: expected, mut notes } = extraction;
    let RunRequest { mut settings, outputs: asked, candidate, tolerance, validates } = request;
    let (records, sizes) = (inputs.unwrap_or_default(), dispatch.record_sizes());
    if let Some(slot) = asked.iter().find(|slot| !sizes.contains_key(slot)) {
        return Err(format!(
            "the module has no buffer or image at binding {slot}, only: {}",
            listed(sizes.keys())
        ));
    }
    let empty: Vec<&Slot> = sizes.keys().filter(|slot| !records.contains_key(slot)).collect();
    if !empty.is_empty() {
        notes.push(format!("there is no data for {}, so zeros are used", listed(empty)));
    }
    let is_raw = |it: &&Descriptor| {
        matches!(&it.resource, Resource::Image(image) if !image.is_packed)
            && records.contains_key(&it.slot)
    };
    notes.extend(dispatch.descriptors.iter().find(is_raw).map(|it| {
        format!(
            "binding {} is an image's raw memory, which is right only on the driver that wrote it",
            it.slot
        )
    }));

    let mut sources = vec![(String::new(), module, dispatch.launch.clone())];
    if let Some(candidate) = &candidate {
        let (module, launch) = candidate.build(&sources[0].1, &dispatch.launch)?;
        sources.push((format!("{}: ", candidate.path.display()), module, launch));
        // The first run of a pipeline may compile it.
        settings.cold_runs = settings.cold_runs.max(1);
    }
    let (mut shaders, mut written, mut array_lengths) =
        (Vec::new(), BTreeSet::new(), BTreeMap::new());
    for (prefix, module, launch) in &mut sources {
        let mut checked = || {
            if validates {
                code::check(module, &mut notes)?;
            }
            let reflection = code::reflection(module, launch)?;
            fit::check(module, &reflection, launch, &dispatch, &mut notes).map(|()| reflection)
        };
        let reflection = checked().map_err(|cause| format!("{prefix}{cause}"))?;
        written.extend(drawscope_recorder::written_by(&reflection, &dispatch));
        if let Some(expected) = expected.as_ref().filter(|_| shaders.is_empty()) {
            let missing: Vec<&Slot> =
                written.iter().filter(|it| !expected.contains_key(it)).collect();
            if !missing.is_empty() {
                return Err(format!(
                    "the expected outputs lack what the shader writes: {}",
                    listed(missing)
                ));
            }
        }
        for resource in &reflection.resources {
            let last_used =
                resource.elements.iter().flatten().max().map(|last| last.saturating_add(1));
            if let Some(length) = resource.count.max(last_used).filter(|length| *length > 1) {
                let known =
                    array_lengths.entry(Slot { set: resource.set, binding: resource.binding });
                known.and_modify(|known: &mut u32| *known = length.max(*known)).or_insert(length);
            }
        }
        let workgroup_size = reflection.statistics.workgroup_size;
        shaders.push(Shader {
            spirv: module.to_bytes().into(),
            launch: launch.clone(),
            workgroup_size,
        });
    }

    if written.is_empty() && (candidate.is_some() || expected.is_some()) {
        return Err("the shader writes no binding, so there are no outputs to compare".to_owned());
    }
    let compared = written.iter().filter(|_| candidate.is_some());
    let outputs = asked.iter().chain(compared).chain(expected.iter().flat_map(Records::keys));
    let outputs = outputs.copied().collect();
    let job = Job { dispatch, records, shaders, written, outputs, array_lengths, settings };
    let mut outcome = runner.run(&job)?;
    notes.append(&mut outcome.notes);
    let mut report = Report::of(summary, &job, &outcome, notes);
    if job.settings.hot_runs == Runs::Count(0) {
        return Ok((report, Records::new()));
    }

    let judge = Judge::new(&job, &sources[0].1, tolerance);
    let first = &outcome.shaders[0].outputs;
    report.expected = expected.map(|it| judge.equality(&it, first, it.keys(), &mut report.notes));
    if let [_, second] = &outcome.shaders[..] {
        let outputs = judge.equality(first, &second.outputs, &job.written, &mut report.notes);
        let is_repeatable = outcome.repeated_outputs.as_ref() == Some(first);
        if !is_repeatable {
            let note = "the original's outputs differ from run to run, so a difference may not be the edit's";
            report.notes.push(note.to_owned());
        }
        report.comparison =
            Some(Comparison::of(&outcome, outputs, is_repeatable, &mut report.notes));
    }
    let mut records = outcome.shaders.swap_remove(0).outputs;
    records.retain(|slot, _| asked.contains(slot));
    Ok((report, records))
}

fn listed<'a>(slots: impl IntoIterator<Item = &'a Slot>) -> String {
    slots.into_iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
}
