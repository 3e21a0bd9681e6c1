//! Where a trace's GPU time went.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use drawscope_perfetto::{Event, Work};
use serde::Serialize;

use crate::{Error, Result};

#[derive(Clone, Debug, Default, Serialize)]
pub struct TraceSummary {
    pub device_count: u64,
    pub frame_count: u64,
    /// These three count what has a slice: each time that it ran.
    pub dispatch_count: u64,
    pub pass_count: u64,
    pub trace_rays_count: u64,
    /// What was submitted and has no slice. The notes say why.
    pub untimed_count: u64,
    /// Of all slices, on all queues. Absent if there is none.
    pub gpu_ns: Option<u64>,
    /// Pipelines and shader objects, and the time that the calls which made them spent in the driver.
    pub pipeline_count: u64,
    pub compile_ns: u64,
    /// Both costliest first.
    pub shaders: Vec<ShaderCost>,
    pub passes: Vec<PassCost>,
    pub notes: Vec<String>,
    #[serde(skip)]
    pub unreadable_from: Option<u64>,
}

/// All dispatches of one entry point under one name.
#[derive(Clone, Debug, Default, Serialize)]
pub struct ShaderCost {
    pub process_id: Option<u32>,
    pub shader: String,
    pub entry_point: String,
    /// What the app calls its pipeline or module.
    pub name: Option<String>,
    pub count: u64,
    pub gpu_ns: u64,
    pub slowest_ns: u64,
    pub slowest_dispatch_id: u64,
}

/// All render passes, or ray traces, of one size under the same labels.
#[derive(Clone, Debug, Default, Serialize)]
pub struct PassCost {
    pub name: String,
    pub label: Option<String>,
    pub count: u64,
    pub gpu_ns: u64,
    pub slowest_ns: u64,
}

#[derive(Default)]
struct Totals {
    summary: TraceSummary,
    shaders: BTreeMap<(Option<u32>, [Option<String>; 3]), ShaderCost>,
    passes: BTreeMap<(String, Option<String>), PassCost>,
    untimed: BTreeMap<String, u64>,
    outstanding: i128,
    is_uncalibrated: bool,
}

/// Reads a trace of ours or of vulkan-shader-profiler, of any size.
pub fn summarize(path: &Path) -> Result<TraceSummary> {
    let mut totals = Totals::default();
    let contents = drawscope_perfetto::read(path, |event| totals.add(&event))
        .map_err(|error| Error::Invalid(error.to_string()))?;
    let Totals { mut summary, shaders, passes, mut untimed, outstanding, is_uncalibrated } = totals;
    if let Ok(count @ 1..) = u64::try_from(outstanding) {
        untimed.insert("the app ended while it ran, or just after".to_owned(), count);
    }
    (summary.shaders, summary.passes) =
        (shaders.into_values().collect(), passes.into_values().collect());
    summary.shaders.sort_by_key(|it| Reverse(it.gpu_ns));
    summary.passes.sort_by_key(|it| Reverse(it.gpu_ns));
    for (reason, count) in untimed {
        summary.untimed_count += count;
        summary
            .notes
            .push(format!("Dispatches and passes with no time: {count}. For each, {reason}."));
    }
    if is_uncalibrated {
        let note = "The device has no calibrated timestamps. Durations are exact, but its work is \
                    drawn as early as its submits allow.";
        summary.notes.push(note.to_owned());
    }
    Ok(TraceSummary { unreadable_from: contents.unreadable_from, ..summary })
}

impl Totals {
    fn add(&mut self, event: &Event) {
        self.outstanding += Work::outstanding(event);
        let summary = &mut self.summary;
        if let Some((work, ns)) = Work::of(event) {
            self.add_work(event, work, ns);
        } else if let Some((count, reason)) = Work::untimed(event) {
            *self.untimed.entry(reason.to_owned()).or_default() += count;
        } else if let Some(count) =
            event.number("createInfoCount").filter(|_| event.name.ends_with("-compile"))
        {
            summary.pipeline_count += count;
            summary.compile_ns += event.duration_ns().unwrap_or_default();
        } else {
            summary.device_count += u64::from(&*event.name == "vkCreateDevice");
            summary.frame_count += u64::from(event.get("boundary").is_some());
            self.is_uncalibrated |= event.number("isCalibrated") == Some(0);
        }
    }

    fn add_work(&mut self, event: &Event, work: Work, ns: u64) {
        let (summary, text) = (&mut self.summary, |key| event.text(key).map(str::to_owned));
        *summary.gpu_ns.get_or_insert(0) += ns;
        *match work {
            Work::Dispatch => &mut summary.dispatch_count,
            Work::RenderPass => &mut summary.pass_count,
            Work::TraceRays => &mut summary.trace_rays_count,
        } += 1;
        if work == Work::Dispatch {
            let key = (event.process_id, ["shader", "shader_name", "pipeline_name"].map(text));
            let cost = self.shaders.entry(key).or_insert_with(|| ShaderCost {
                process_id: event.process_id,
                shader: text("shader").unwrap_or_default(),
                entry_point: text("shader_name").unwrap_or_default(),
                name: text("pipeline_name"),
                ..ShaderCost::default()
            });
            (cost.count, cost.gpu_ns) = (cost.count + 1, cost.gpu_ns + ns);
            if ns >= cost.slowest_ns {
                (cost.slowest_ns, cost.slowest_dispatch_id) =
                    (ns, event.number("dispatchId").unwrap_or_default());
            }
        } else {
            let cost = self
                .passes
                .entry((event.name.to_string(), text("label")))
                .or_insert_with_key(|key| PassCost {
                    name: key.0.clone(),
                    label: key.1.clone(),
                    ..PassCost::default()
                });
            (cost.count, cost.gpu_ns, cost.slowest_ns) =
                (cost.count + 1, cost.gpu_ns + ns, cost.slowest_ns.max(ns));
        }
    }
}
