//! The names and totals that rows carry and the frame model does not spell out.

use std::collections::HashMap;

use drawscope_capture::{Draw, Frame, GpuTime, Pass, PassKind, Pipeline, Stage};

pub struct Names<'a> {
    frame: &'a Frame,
    pipelines: HashMap<u64, &'a str>,
    images: HashMap<u64, &'a str>,
}

impl<'a> Names<'a> {
    pub fn of(frame: &'a Frame) -> Self {
        let shaders: HashMap<u64, &str> =
            frame.shaders.iter().filter_map(|it| Some((it.id, given(&it.name)?))).collect();
        let pipeline_name = |pipeline: &'a Pipeline| {
            // The fragment shader says the most about a material.
            let mut stages: Vec<_> = pipeline.stages.iter().collect();
            stages.sort_by_key(|stage| stage.stage != Stage::Fragment);
            let of_shader = || stages.iter().find_map(|it| shaders.get(&it.shader_id?).copied());
            Some((pipeline.id, given(&pipeline.name).or_else(of_shader)?))
        };
        Self {
            frame,
            pipelines: frame.pipelines.iter().filter_map(pipeline_name).collect(),
            images: frame.images.iter().filter_map(|it| Some((it.id, given(&it.name)?))).collect(),
        }
    }

    /// Its debug labels, else its pipeline's or shader's name, else its call. Labels that only
    /// name the whole pass do not tell its draws apart, so there the pipeline's name follows.
    pub fn draw(&self, draw: &Draw) -> String {
        let pipeline = draw.pipeline_id.and_then(|id| self.pipelines.get(&id));
        let pass = draw.pass_id.map(|id| &self.frame.passes[id as usize]);
        let has_own_label = pass.is_none_or(|pass| pass.markers != draw.markers);
        match (marker(&draw.markers), pipeline) {
            (Some(path), Some(pipeline)) if !has_own_label => format!("{path} ({pipeline})"),
            (Some(path), _) => path,
            (None, Some(pipeline)) => (*pipeline).to_owned(),
            (None, None) => draw.call.name.clone(),
        }
    }

    /// Its debug labels, else its own or its target's name, else what kind of pass it is.
    pub fn pass(&self, pass: &Pass) -> String {
        let target = || pass.attachments.iter().find_map(|it| self.images.get(&it.image_id?));
        let name = || given(&pass.name).or_else(|| target().copied()).map(str::to_owned);
        marker(&pass.markers).or_else(name).unwrap_or_else(|| match pass.kind {
            PassKind::Opaque => "command buffers timed whole".to_owned(),
            kind => format!("{kind} pass"),
        })
    }
}

/// The path of debug labels, outermost first.
pub fn marker(markers: &[String]) -> Option<String> {
    markers.iter().any(|marker| !marker.is_empty()).then(|| markers.join("/"))
}

/// A time that is missing always has a reason.
pub fn reason(time: &GpuTime) -> Option<&str> {
    let is_missing = !time.ns().is_some_and(f64::is_finite);
    time.reason.as_deref().or(is_missing.then_some("the capture has no time for it"))
}

/// Each draw that has clocks, with them.
pub fn clocks(frame: &Frame) -> impl Iterator<Item = (&Draw, f64)> {
    let column = frame.counters.iter().position(|counter| counter.key == "clocks");
    frame.draws.iter().filter_map(move |draw| {
        Some((draw, draw.counters.get(column?)?.filter(|clocks| clocks.is_finite())?))
    })
}

pub fn total_clocks(frame: &Frame) -> Option<f64> {
    clocks(frame).map(|(_, clocks)| clocks).reduce(|sum, clocks| sum + clocks)
}

fn given(name: &Option<String>) -> Option<&str> {
    name.as_deref().filter(|name| !name.is_empty())
}
