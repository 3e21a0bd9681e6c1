//! Makes frames of the model from outlines.

use std::collections::{BTreeMap, HashMap};

use drawscope_capture::{
    Arguments, Call, Draw, Estimate, Frame, GpuTime, Method, Pacing, Pass, PassKind, Pipeline,
    SPIKE_REASON, Source,
};
use drawscope_measure::{level, sum};
use drawscope_protocol::{Counts, Outline, OutlinedDraw};

use super::watch::{Spike, Watched, median};
use crate::survey::method_in_passing;

const NOT_REPLAYED: &str =
    "a frame that was only watched is not replayed, so only its passes have times";

/// The normal frame, and the spike.
pub fn both(spike: &Spike, source: &Source) -> [Frame; 2] {
    // The latest with the usual number of units, since an app may do some work only now and then.
    let usual = median(spike.normal.iter().map(|it| it.times.len() as u64).collect());
    let normal =
        spike.normal.iter().rfind(|it| it.times.len() as u64 == usual).unwrap_or(&spike.normal[0]);
    let alike: Vec<_> = spike.normal.iter().filter(|it| shapes(it) == shapes(normal)).collect();
    let wall_ns = median(alike.iter().map(|it| it.wall_ns()).collect());
    let sides =
        [(normal, alike, wall_ns, false), (&spike.slow, vec![&spike.slow], spike.wall_ns, true)];
    sides.map(|(watched, timed, wall_ns, is_spike)| {
        let method = if is_spike { method_in_passing(source) } else { Method::Survey };
        let mut frame = assemble(watched, &timed, method);
        frame.source = Source {
            name: format!("{} ({})", source.name, if is_spike { "spike" } else { "normal" }),
            frame_number: Some(watched.number),
            captured_at: watched.ended_at.map(|time| format!("{time:.3}")),
            boundary: watched.summary.map(|summary| summary.boundary),
            ..source.clone()
        };
        frame.pacing = Some(Pacing {
            is_spike,
            limit_ns: spike.limit_ns,
            wall_ns,
            pipelines_created: watched.summary.map_or(0, |summary| summary.pipelines_created),
            compile_ns: watched.compile_ns,
            upload_bytes: watched.upload_bytes,
            upload_ns: watched.upload_ns,
        });
        if is_spike {
            frame.time.reason = Some(SPIKE_REASON.to_owned());
        }
        frame
    })
}

fn shapes(watched: &Watched) -> BTreeMap<u32, u64> {
    watched.times.iter().map(|time| (time.index, time.shape)).collect()
}

/// The work of `watched`, with its times from the `timed` frames.
fn assemble(watched: &Watched, timed: &[&Watched], method: Method) -> Frame {
    let mut runs: HashMap<u32, Vec<f64>> = HashMap::new();
    for time in timed.iter().flat_map(|frame| &frame.times) {
        runs.entry(time.index).or_default().push(time.ns);
    }
    let mut frame = Frame::default();
    let (mut estimates, mut pipelines, mut ids) =
        (Vec::<Vec<Estimate>>::new(), BTreeMap::new(), 1..);
    for outline in &watched.outlines {
        pipelines.extend(outline.pipelines.iter().cloned());
        for unit in &outline.units {
            let markers = markers(outline, unit.label);
            let continues = |pass: &Pass| {
                matches!(unit.kind, PassKind::Transfer | PassKind::Compute)
                    && (pass.kind, &pass.markers) == (unit.kind, &markers)
            };
            if !frame.passes.last().is_some_and(continues) {
                let (id, (width, height)) = (frame.passes.len() as u32, unit.size.unzip());
                frame.passes.push(Pass {
                    id,
                    kind: unit.kind,
                    markers,
                    name: unit.name.clone(),
                    width,
                    height,
                    ..Pass::default()
                });
                estimates.push(Vec::new());
            }
            let at = frame.passes.len() - 1;
            let estimate = runs.get(&unit.index).and_then(|runs| level(runs));
            estimates[at].extend(estimate);
            for mut transfer in unit.transfer.clone().into_iter() {
                (transfer.call.id, transfer.time) =
                    (ids.next().unwrap_or(0), time(estimate, method));
                frame.passes[at].transfers.push(transfer);
            }
            let draws = unit.draws.iter().zip(&mut ids);
            frame.draws.extend(
                draws.map(|(it, id)| Draw { pass_id: Some(at as u32), ..draw(outline, it, id) }),
            );
        }
    }
    for (pass, estimates) in frame.passes.iter_mut().zip(&estimates) {
        (pass.time, pass.overhead) =
            (time(sum(estimates.iter().copied()), method), GpuTime::missing(NOT_REPLAYED));
    }
    frame.time = time(sum(estimates.into_iter().flatten()), method);
    frame.pipelines = pipelines
        .into_iter()
        .map(|(id, name)| Pipeline { id, name, ..Pipeline::default() })
        .collect();
    frame.notes.push(NOT_REPLAYED.to_owned());
    frame
}

fn time(estimate: Option<Estimate>, method: Method) -> GpuTime {
    let estimate = estimate.filter(|it| it.ns > 0.0);
    estimate.map_or_else(
        || GpuTime::missing("the layer could not time it"),
        |it| GpuTime::measured(it, method),
    )
}

fn draw(outline: &Outline, draw: &OutlinedDraw, id: u64) -> Draw {
    let (name, kind) = outline.commands.get(draw.command as usize).cloned().unwrap_or_default();
    let mut arguments = Arguments::default();
    match draw.counts {
        Counts::Vertices(count, instances) => {
            (arguments.vertex_count, arguments.instance_count) = (Some(count), Some(instances))
        }
        Counts::Indices(count, instances) => {
            (arguments.index_count, arguments.instance_count) = (Some(count), Some(instances))
        }
        Counts::Groups(counts) => arguments.group_count = Some(counts),
        Counts::Unknown => {}
    }
    Draw {
        call: Call { id, name, parameters: String::new() },
        kind,
        markers: markers(outline, draw.label),
        arguments,
        pipeline_id: draw.pipeline.and_then(|at| outline.pipelines.get(at as usize)).map(|it| it.0),
        time: GpuTime::missing(NOT_REPLAYED),
        ..Draw::default()
    }
}

/// Outermost first. An app that never ends its labels would nest them without end.
fn markers(outline: &Outline, innermost: Option<u32>) -> Vec<String> {
    const DEEPEST: usize = 64;
    let label = |at: Option<u32>| outline.labels.get(at? as usize);
    let labels = std::iter::successors(label(innermost), |(outer, _)| label(*outer)).take(DEEPEST);
    let mut markers: Vec<_> =
        labels.map(|(_, text)| text.clone()).filter(|it| !it.is_empty()).collect();
    markers.reverse();
    markers
}
