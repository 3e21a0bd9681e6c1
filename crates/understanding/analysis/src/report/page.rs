//! Everything that the templates show, already worded and rounded.

use base64::Engine;
use drawscope_capture::{Counter, Draw, Estimate, Frame};
use serde::Serialize;

use super::charts::Timeline;
use super::findings::{self, Card};
use super::narrative::Section;
use super::tables::{self, Correlation, DrawRow, Table, marked};
use super::words::Words;
use super::{Picture, Pictures, Report, Shows};
use crate::view::{FrameView, is_other_command, rasterizes};
use crate::wording::numbers::{bytes, count, ends, time, time_unit};
use crate::{Analysis, CostUnit, StageFailure};

#[derive(Serialize)]
pub struct Page<'a> {
    name: &'a str,
    about: Vec<String>,
    figures: Vec<Figure>,
    screenshot: Option<Embedded>,
    failures: &'a [StageFailure],
    partial: Option<&'a str>,
    throttled: Option<&'a str>,
    is_software: bool,
    /// "3 / 40", if any experiments could not run.
    experiments_missed: Option<String>,
    /// The key of what to say when there are no findings.
    nothing_found: &'static str,
    narrative: Option<Section<'a>>,
    findings: Vec<Card>,
    timeline: Option<Timeline>,
    tables: Vec<Table>,
    costliest: Vec<DrawRow>,
    correlations: Vec<Correlation>,
    notes: Vec<String>,
    version: &'static str,
    t: Words,
}

/// What every part of the page is made from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub view: &'a FrameView<'a>,
    pub analysis: &'a Analysis,
    pub words: &'a Words,
}

#[derive(Serialize)]
struct Figure {
    /// A key of the words.
    label: &'static str,
    value: Option<String>,
    range: Option<String>,
}

#[derive(Serialize)]
pub struct Embedded {
    uri: String,
    shows: Shows,
}

impl From<&Picture> for Embedded {
    fn from(picture: &Picture) -> Self {
        let data = base64::prelude::BASE64_STANDARD.encode(&picture.png);
        Self { uri: format!("data:image/png;base64,{data}"), shows: picture.shows }
    }
}

impl<'a> Page<'a> {
    pub fn new(report: &Report<'a>, pictures: &'a Pictures) -> Self {
        let Report { name, frame, analysis, language, narrative } = *report;
        let (view, words) = (FrameView::new(frame), Words::new(language));
        let sources = Sources { view: &view, analysis, words: &words };
        let timeline = Timeline::new(sources);
        let findings = findings::cards(sources, language, pictures, timeline.as_ref());
        let of_time = frame.time.reason.as_ref().filter(|_| view.costs.unit == Some(CostUnit::Ns));
        let of_time = of_time.map(|reason| format!("{}: {reason}", words.term("gpu", "time")));
        Self {
            name,
            about: about(frame, &words),
            figures: figures(sources),
            screenshot: pictures.screenshot.as_ref().map(Embedded::from),
            failures: &analysis.failures,
            partial: frame.partial.as_deref(),
            throttled: frame.throttled.as_deref(),
            is_software: frame.source.device.is_software,
            experiments_missed: experiments_missed(frame),
            nothing_found: if !analysis.failures.is_empty() {
                "no_findings_failed"
            } else if analysis.splits.is_empty() && !frame.counters.iter().any(tells_of_work) {
                "no_findings_unmeasured"
            } else {
                "no_findings"
            },
            narrative: narrative.map(|narrative| Section::new(narrative, &findings)),
            findings,
            timeline,
            tables: tables::breakdowns(sources),
            costliest: tables::costliest(sources),
            correlations: tables::correlations(sources),
            notes: of_time
                .into_iter()
                .chain(frame.notes.iter().chain(&pictures.problems).cloned())
                .collect(),
            version: env!("CARGO_PKG_VERSION"),
            t: words,
        }
    }
}

fn tells_of_work(counter: &Counter) -> bool {
    counter.known().is_some() && counter.key != "clocks"
}

fn experiments_missed(frame: &Frame) -> Option<String> {
    let missed = frame.experiments.iter().filter(|experiment| experiment.saving.is_none()).count();
    (missed > 0).then(|| format!("{missed} / {}", frame.experiments.len()))
}

fn about(frame: &Frame, words: &Words) -> Vec<String> {
    let source = &frame.source;
    let parts = [
        source.app.clone(),
        source.frame_number.map(|number| format!("{} {number}", words.term("object", "frame"))),
        source.api.map(|api| api.to_string()),
        source.device.model.clone(),
        source.device.gpu.clone(),
        source.captured_at.as_ref().map(|at| at.chars().take("2000-01-01".len()).collect()),
    ];
    parts.into_iter().flatten().collect()
}

fn figures(sources: Sources<'_>) -> Vec<Figure> {
    let Sources { view, analysis, .. } = sources;
    let frame = view.frame;
    let figure = |label, value| Figure { label, value, range: None };
    let is_rough = analysis.statistics.as_ref().is_some_and(|it| it.is_rough);
    let cost = |text: fn(f64) -> String| view.costs.frame.map(|it| marked(is_rough, text(it)));
    let headline = match view.costs.unit {
        Some(CostUnit::Clocks) => figure("gpu_clocks", cost(count)),
        _ => {
            Figure { range: frame.time.estimate.and_then(range), ..figure("gpu_time", cost(time)) }
        }
    };
    let totals = analysis.statistics.as_ref().map(|it| it.frame.totals).unwrap_or_default();
    let total = |text: Option<String>, of: &dyn Fn(&Draw) -> Option<f64>| {
        let mut draws = frame.draws.iter().filter(|it| rasterizes(it) && !is_other_command(it));
        let is_short = draws.any(|draw| of(draw).is_none());
        text.map(|text| if is_short { format!("≥ {text}") } else { text })
    };
    let memory = totals.read_bytes.zip(totals.write_bytes).map(|it| bytes(it.0 + it.1));
    let others = [
        ("draws", Some(count(frame.draws.len() as f64))),
        ("passes", Some(count(frame.passes.len() as f64))),
        ("triangles", total(totals.triangles.map(count), &|it| view.triangles(it))),
        ("fragments", total(totals.fragments.map(count), &|it| view.fragments(it))),
        ("memory", total(memory, &|it| view.counter(it, "read_total_bytes"))),
    ];
    let known = others.into_iter().filter(|(_, value)| value.is_some());
    [headline].into_iter().chain(known.map(|(label, value)| figure(label, value))).collect()
}

/// The interval in the unit of the estimate: "1.20 – 1.34 ms".
pub fn range(estimate: Estimate) -> Option<String> {
    let (size, unit) = time_unit(estimate.ns);
    let interval = estimate.interval?;
    let [low, high] = ends(interval.low_ns / size, interval.high_ns / size);
    Some(format!("{low} – {high} {unit}"))
}
