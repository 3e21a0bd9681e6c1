//! The trace export: a timeline of many frames, of which one typical frame gives the passes.

use std::ops::Range;

use drawscope_capture::{Estimate, Frame, GpuTime, Method, Pass, PassKind};

use crate::error::{Error, Result, counted};
use crate::import::series::SeriesSet;
use crate::text::table::{Table, same_name};

const GPU_GROUP: &str = "GPU Stages";
const BUSY_SERIES: &str = "GPU Busy Time / Frame (ms)";

struct Span {
    ns: Range<i64>,
    track: String,
    name: String,
    extra: String,
}

impl Span {
    fn is_surface(&self) -> bool {
        same_name(&self.track, "Surfaces")
    }
}

pub(super) fn read(table: &dyn Table) -> Result<Frame> {
    let header = table.header();
    let [group, track, start] = header.require(["Group", "Track", "TimestampStart"])?;
    let [end, name, value, extra, pid] =
        header.columns(["TimestampEnd", "Block Name", "Value", "Extra Data", "Process ID"]);
    let (mut set, mut spans, mut swaps, mut others) = (SeriesSet::default(), vec![], vec![], 0);
    table.each_row(&mut |row| {
        let time = |column| match row.whole::<i64>(column)? {
            Some(_) => row.nanoseconds(column).map(Some),
            None => Ok(None),
        };
        let (from, to) = (time(start)?, time(end)?);
        let ns = from.or(to).ok_or_else(|| row.error(start, "a time is needed here"))?;
        if detail(row.text(extra), "Flush Reason").is_some_and(|it| it.starts_with("Swap")) {
            swaps.push(ns);
            return Ok(());
        }
        match from.zip(to) {
            None => {
                let counter = row.text(track).trim_end_matches(" - CounterValue:");
                if let Some(value) = row.real(value)? {
                    let process = row.whole::<i64>(pid)?.map(|pid| pid.to_string());
                    set.add(&process.unwrap_or_default(), row.text(group), counter, ns, value);
                }
            }
            Some((from, to)) if to < from => return Err(row.error(end, "it ends before it starts")),
            Some((from, to))
                if from < to
                    && same_name(row.text(group), GPU_GROUP)
                    && !same_name(row.text(track), "Flush Markers") =>
            {
                let [track, name, extra] = [track, name, extra].map(|it| row.text(it).to_owned());
                spans.push(Span { ns: from..to, track, name, extra });
            }
            Some(_) => others += 1,
        }
        Ok(())
    })?;
    spans.sort_by_key(|span| span.ns.start);
    swaps.sort_unstable();

    // A span belongs to the frame in which it starts. Only a frame between two swaps is whole.
    let first_from = |ns: i64| spans.partition_point(|span| span.ns.start < ns);
    let mut frames: Vec<&[Span]> = (swaps.windows(2))
        .map(|two| &spans[first_from(two[0])..first_from(two[1])])
        .filter(|frame| !frame.is_empty())
        .collect();
    for spans in &frames {
        set.add("", GPU_GROUP, BUSY_SERIES, spans[0].ns.start, busy_ns(spans.iter()) / 1e6);
    }
    let mut frame = Frame { series: set.finish(), ..Frame::default() };
    if spans.is_empty() && frame.series.is_empty() {
        return Err(Error::at(&header.place, "this trace has no GPU stages and no counters"));
    }
    frames.sort_by_cached_key(|spans| busy_ns(spans.iter()) as i64);
    let shown = frames.get(frames.len().saturating_sub(1) / 2).copied().unwrap_or(&spans);
    frame.notes.push(match shown.first() {
        None => "This trace has counters over time, and no GPU stages.".to_owned(),
        Some(_) if frames.is_empty() => "A trace has no draws. No two swaps enclose a frame, so \
                                         the passes and the GPU time are those of the whole trace."
            .to_owned(),
        Some(first) => format!(
            "A trace has no draws. It has {}; the passes are those of the one with the median \
             GPU time, which starts at {} µs.",
            counted(frames.len(), "whole frame"),
            first.ns.start / 1000
        ),
    });
    if others > 0 {
        let others = counted(others, "event");
        frame
            .notes
            .push(format!("Left out: {others} that are no GPU work, such as CPU scheduling."));
    }
    frame.time = match shown {
        [] => GpuTime::missing("the trace has no GPU stages"),
        _ => imported(busy_ns(shown.iter())),
    };
    frame.passes = passes(shown);
    Ok(frame)
}

/// A pass for each surface, and one for each run of overlapping stages outside all surfaces.
fn passes(spans: &[Span]) -> Vec<Pass> {
    let (surfaces, stages): (Vec<&Span>, Vec<&Span>) = spans.iter().partition(|it| it.is_surface());
    let mut binning: Vec<Vec<&Span>> = vec![Vec::new(); surfaces.len()];
    let mut runs: Vec<(Range<i64>, Vec<&str>)> = Vec::new();
    for stage in stages {
        let latest = surfaces.partition_point(|it| it.ns.start <= stage.ns.start).checked_sub(1);
        if let Some(around) = latest.filter(|at| stage.ns.start < surfaces[*at].ns.end) {
            binning[around].extend(same_name(&stage.track, "Binning").then_some(stage));
        } else if let Some((ns, names)) = runs.last_mut().filter(|it| stage.ns.start < it.0.end) {
            ns.end = ns.end.max(stage.ns.end);
            if !names.contains(&&*stage.track) {
                names.push(&stage.track);
            }
        } else {
            runs.push((stage.ns.clone(), vec![&stage.track]));
        }
    }
    let surfaces =
        surfaces.iter().zip(binning).map(|(it, bins)| (it.ns.clone(), surface(it, &bins)));
    let runs = runs.into_iter().map(|(ns, names)| {
        (ns, Pass { kind: PassKind::Opaque, name: Some(names.join(" + ")), ..Pass::default() })
    });
    let mut passes: Vec<(Range<i64>, Pass)> = surfaces.chain(runs).collect();
    passes.sort_by_key(|(ns, _)| ns.start);
    // Time that two passes share is charged to the first, so that passes add up to the frame.
    let mut charged_until = i64::MIN;
    let passes = passes.into_iter().zip(0..).map(|((ns, mut pass), id)| {
        let start = ns.start.max(charged_until).min(ns.end);
        pass.time = imported(ns.end.abs_diff(start) as f64);
        if start > ns.start {
            let shared = start.abs_diff(ns.start) / 1000;
            pass.time.reason = Some(format!("without {shared} µs beside the pass before"));
        }
        charged_until = charged_until.max(ns.end);
        Pass { id, overhead: GpuTime::missing("a trace has no draws"), ..pass }
    });
    passes.collect()
}

fn surface(span: &Span, binning: &[&Span]) -> Pass {
    let number = |text: &str| text.trim().split(|c: char| !c.is_ascii_digit()).next()?.parse().ok();
    let in_name = span.name.split_once('[').and_then(|(_, size)| size.split_once(','));
    let size = |key, in_name: Option<&str>| detail(&span.extra, key).or(in_name).and_then(number);
    let mut notes: Vec<String> =
        ["Render Mode", "MSAA", "Number of Bins", "Bin Width", "Bin Height"]
            .iter()
            .filter_map(|key| Some(format!("{key}: {}", detail(&span.extra, key)?)))
            .collect();
    if !binning.is_empty() {
        let share = busy_ns(binning.iter().copied()) / span.ns.end.abs_diff(span.ns.start) as f64;
        notes.push(format!("Binning: {:.0}% of the pass", 100.0 * share));
    }
    Pass {
        name: Some(span.name.clone()).filter(|name| !name.is_empty()),
        width: size("Surface Width", in_name.map(|size| size.0)),
        height: size("Surface Height", in_name.map(|size| size.1)),
        notes,
        ..Pass::default()
    }
}

/// Lanes overlap, so this is the union of the spans, which come by rising start.
fn busy_ns<'a>(spans: impl Iterator<Item = &'a Span>) -> f64 {
    let (mut busy, mut until) = (0.0, i64::MIN);
    for span in spans {
        if span.ns.end > until {
            busy += span.ns.end.abs_diff(span.ns.start.max(until)) as f64;
            until = span.ns.end;
        }
    }
    busy
}

fn imported(ns: f64) -> GpuTime {
    GpuTime::measured(Estimate { ns, interval: None, samples: 1 }, Method::Imported)
}

/// The word after `key:` in the extra data, whose pairs only spaces separate.
fn detail<'a>(extra: &'a str, key: &str) -> Option<&'a str> {
    extra.split_once(&format!("{key}:"))?.1.split_whitespace().next()
}
