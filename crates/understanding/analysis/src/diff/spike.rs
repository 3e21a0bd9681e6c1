//! Says what made one frame slow, beside a normal frame of the same run.

use std::collections::{BTreeMap, HashSet};

use drawscope_capture::{Frame, Pass, PassKind};
use serde::Serialize;

use super::{DrawDiff, PairStatus, PassDiff};
use crate::wording::numbers::{bytes, count, time};

/// What explains less of the spike than this is left out.
const LEAST_SHARE: f64 = 0.1;
/// A pass has extra draws, or a transfer extra bytes, when it has this many times its usual number.
const CLEARLY_MORE: f64 = 1.2;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SpikeAccount {
    pub frame_number: Option<u64>,
    /// From one frame's end to the next, or the frame's GPU time if that is longer.
    pub ns: f64,
    pub normal_ns: f64,
    pub limit_ns: f64,
    /// The greatest first.
    pub causes: Vec<SpikeCause>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SpikeCause {
    pub kind: SpikeKind,
    /// The time that it added.
    pub ns: f64,
    /// In the spike's snapshot.
    pub pass_id: Option<u32>,
    /// It holds the app's own names.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum SpikeKind {
    /// A pass took longer, or ran only in this frame.
    Pass,
    Draws,
    Compile,
    Upload,
    /// Time in which the GPU was not working for the app and no pipeline was created.
    Cpu,
    /// GPU times are missing, so it may have gone by on either side.
    Unknown,
}

/// `None` unless `slow` is a spike and `normal` was watched too.
pub fn account(
    (normal, slow): (&Frame, &Frame),
    passes: &[PassDiff],
    draws: &[DrawDiff],
) -> Option<SpikeAccount> {
    let (usual, pacing) = (normal.pacing?, slow.pacing.filter(|it| it.is_spike)?);
    let length = |frame: &Frame, wall_ns: u64| frame.time.ns().unwrap_or(0.0).max(wall_ns as f64);
    let (normal_ns, ns) = (length(normal, usual.wall_ns), length(slow, pacing.wall_ns));
    let known: HashSet<u64> = normal.pipelines.iter().map(|it| it.id).collect();
    let fresh =
        slow.pipelines.iter().filter(|it| pacing.pipelines_created > 0 && !known.contains(&it.id));
    let fresh: BTreeMap<u64, Option<&String>> = fresh.map(|it| (it.id, it.name.as_ref())).collect();

    let of_pass = |row: &PassDiff| {
        let pass = &slow.passes[row.new_pass_id? as usize];
        let before = row.base_pass_id.map(|id| &normal.passes[id as usize]);
        let added_ns = pass.time.ns()? - before.map_or(Some(0.0), |it| it.time.ns())?;
        if added_ns < LEAST_SHARE * (ns - normal_ns) {
            return None;
        }
        let own: Vec<_> = draws
            .iter()
            .filter(|it| it.new.is_some_and(|it| it.pass_id == Some(pass.id)))
            .collect();
        let is_fresh = |it: &&DrawDiff| {
            let pipeline = it.new.and_then(|place| slow.draws[place.draw_index].pipeline_id);
            pipeline.is_some_and(|id| fresh.contains_key(&id))
        };
        let (kind, what) = upload(before, pass)
            .or_else(|| extra_draws(row, &own))
            .or_else(|| first_use(own.iter().copied().find(is_fresh)?))
            .unwrap_or_else(|| slower_pass(row, &own));
        let times = match before.and_then(|it| it.time.ns()) {
            Some(usual) => {
                format!("{} instead of {}", time((usual + added_ns).round()), time(usual.round()))
            }
            None => time(added_ns.round()),
        };
        let text = format!("{} took {times}: {what}", row.name);
        Some(SpikeCause { kind, ns: added_ns, pass_id: Some(pass.id), text })
    };
    let mut causes: Vec<_> = passes.iter().filter_map(of_pass).collect();

    let gpu_times = slow.time.ns().zip(normal.time.ns());
    let on_gpu = gpu_times.map_or(0.0, |(slow, usual)| (slow - usual).max(0.0));
    let elsewhere = (ns - normal_ns - on_gpu).max(0.0);
    // Threads may have compiled side by side, or beside the frame.
    let compiling = (pacing.compile_ns.saturating_sub(usual.compile_ns) as f64).min(elsewhere);
    let mut names: Vec<_> = fresh.values().flatten().map(|name| name.as_str()).collect();
    names.dedup();
    let among = if names.is_empty() {
        String::new()
    } else {
        format!(", among them {}", names[..names.len().min(3)].join(", "))
    };
    let created = format!(
        "creating shaders and pipelines took {}: the app made {} {}{among}",
        time(pacing.compile_ns as f64),
        count(pacing.pipelines_created.into()),
        if pacing.pipelines_created == 1 { "pipeline" } else { "pipelines" }
    );
    let uploading =
        (pacing.upload_ns.saturating_sub(usual.upload_ns) as f64).min(elsewhere - compiling);
    let uploaded = format!(
        "calls that upload took {}, for {} where a normal frame has {}",
        time(pacing.upload_ns as f64),
        bytes(pacing.upload_bytes as f64),
        bytes(usual.upload_bytes as f64)
    );
    let rest = elsewhere - compiling - uploading;
    let beside =
        if pacing.pipelines_created > 0 { ", in a frame that created pipelines" } else { "" };
    let idle = format!(
        "{} more went by outside the GPU's work{beside}: the app's own code, the driver, or a wait",
        time(rest.round())
    );
    let is_timed = |frame: &Frame, id: u32| frame.passes[id as usize].time.ns().is_some();
    let has_lost_time = passes.iter().any(|row| {
        row.new_pass_id.is_some_and(|id| !is_timed(slow, id))
            && row.base_pass_id.is_none_or(|id| is_timed(normal, id))
    });
    let (rest_kind, rest_text) = if gpu_times.is_some() && !has_lost_time {
        (SpikeKind::Cpu, idle)
    } else {
        untimed(normal, slow, rest)
    };
    let others = [
        (SpikeKind::Compile, compiling, created),
        (SpikeKind::Upload, uploading, uploaded),
        (rest_kind, rest, rest_text),
    ];
    let others = others.into_iter().filter(|it| it.1 > LEAST_SHARE * (ns - normal_ns));
    causes.extend(others.map(|(kind, ns, text)| SpikeCause { kind, ns, pass_id: None, text }));
    let named: f64 = causes.iter().filter(|it| it.pass_id.is_some()).map(|it| it.ns).sum();
    if on_gpu - named > 2.0 * LEAST_SHARE * (ns - normal_ns) {
        let text = format!("{} more was spread over many passes", time((on_gpu - named).round()));
        causes.push(SpikeCause { kind: SpikeKind::Pass, ns: on_gpu - named, pass_id: None, text });
    }
    causes.sort_by(|a, b| b.ns.total_cmp(&a.ns));
    let limit_ns = pacing.limit_ns as f64;
    Some(SpikeAccount { frame_number: slow.source.frame_number, ns, normal_ns, limit_ns, causes })
}

type Reason = (SpikeKind, String);

fn untimed(normal: &Frame, slow: &Frame, ns: f64) -> Reason {
    let text = format!("{} more went by, on the GPU or off it", time(ns.round()));
    let [usual, drawn] = [normal, slow].map(|frame| frame.draws.len() as f64);
    if drawn > CLEARLY_MORE * usual {
        let (usual, drawn) = (count(usual), count(drawn));
        return (SpikeKind::Draws, format!("{text}: it had {drawn} draws instead of {usual}"));
    }
    (SpikeKind::Unknown, format!("{text}: not all its passes could be timed"))
}

fn upload(before: Option<&Pass>, pass: &Pass) -> Option<Reason> {
    let total = |pass: &Pass| pass.transfers.iter().filter_map(|it| it.bytes).sum::<u64>() as f64;
    let (usual, moved) = (before.map_or(0.0, total), total(pass));
    let largest = pass.transfers.iter().max_by_key(|it| it.bytes)?;
    let usually = if usual > 0.0 { format!(" instead of {}", bytes(usual)) } else { String::new() };
    let text = format!("it uploaded {}{usually}, with {}", bytes(moved), largest.call.name);
    (pass.kind == PassKind::Transfer && moved > CLEARLY_MORE * usual)
        .then_some((SpikeKind::Upload, text))
}

fn extra_draws(row: &PassDiff, own: &[&DrawDiff]) -> Option<Reason> {
    let (usual, drawn) = (row.base_draw_count? as f64, row.new_draw_count? as f64);
    let mut tally: BTreeMap<&str, usize> = BTreeMap::new();
    for draw in own.iter().filter(|it| it.status == PairStatus::Added) {
        *tally.entry(&draw.name).or_default() += 1;
    }
    let (name, times) = tally.into_iter().max_by_key(|(_, times)| *times)?;
    let [usual_text, drawn_text, times] = [usual, drawn, times as f64].map(count);
    let text = format!(
        "it had {drawn_text} draws instead of {usual_text}; {times} of the extra ones are {name}"
    );
    (drawn > CLEARLY_MORE * usual).then_some((SpikeKind::Draws, text))
}

/// Some drivers finish compiling when a pipeline is first drawn with.
fn first_use(draw: &DrawDiff) -> Option<Reason> {
    Some((
        SpikeKind::Compile,
        format!(
            "{} draws with a pipeline that normal frames do not use, and pipelines were created in this one",
            draw.name
        ),
    ))
}

fn slower_pass(row: &PassDiff, own: &[&DrawDiff]) -> Reason {
    let changed = own.iter().find(|it| it.is_clearly_other_work());
    let text = match (row.status, row.differences.first(), changed) {
        (PairStatus::Added, ..) => "normal frames do not have this pass".to_owned(),
        (_, Some(difference), _) => difference.text.clone(),
        (_, _, Some(draw)) => match draw.differences.first() {
            Some(difference) => format!("{} has {}", draw.name, difference.text),
            None => format!("normal frames do not draw {}", draw.name),
        },
        _ => "it had the same draws, so their data, or other work on the GPU, made it slower"
            .to_owned(),
    };
    (SpikeKind::Pass, text)
}
