//! Several frames of one build, as repeated measurements of the last one's passes and draws.

use drawscope_capture::{Estimate, Frame, GpuTime, Method, SourceKind};

use super::identity::Known;
use super::noise::{Quantity, mean, scatter};
use super::pairing::Pairing;
use crate::CostUnit;
use crate::view::is_other_command;

/// A draw's share of its pass differs between runs by at least this part of itself.
const LEAST_DRAW_NOISE: f64 = 0.005;
/// Of a pass that was timed once or twice.
const UNREPEATED_PASS_NOISE: f64 = 0.5;

pub struct Side<'a> {
    /// Oldest first.
    pub frames: Vec<Known<'a>>,
    /// For each frame, the run of the app that it came from, counted from 0.
    pub runs: Vec<usize>,
    /// Of the last frame with each of the others.
    pairings: Vec<Pairing>,
}

/// The cost of a pass, as a logarithm: a machine's speed multiplies it.
#[derive(Clone, Copy)]
pub struct Level {
    pub log: f64,
    /// Of the run in which it cost the least.
    pub least_log: f64,
    /// Of `log`, from the noise within recordings.
    pub own_variance: f64,
    /// Of `log`, going by how its frames scatter.
    pub seen_variance: f64,
    /// The sum of squares among its runs, and that sum's degrees of freedom.
    pub run_scatter: (f64, f64),
}

pub struct Measures {
    /// By slot.
    pub passes: Vec<Option<Level>>,
    /// Each draw's share of its pass, which the machine's speed does not change.
    pub shares: Vec<Option<Quantity>>,
}

#[derive(Default)]
pub struct Total {
    /// If any part was measured.
    pub cost: Option<Quantity>,
    /// The part of it that is estimates, whose errors do not cancel as those of measurements do.
    pub estimated: f64,
    /// How much more the estimates could come to.
    pub headroom: f64,
    /// A clear or a copy without a cost is not missed.
    pub missing_draws: usize,
    /// Passes that have neither a time nor draws, or whose time lacks a command.
    pub missing_passes: usize,
}

/// One frame's costs.
struct Sample {
    /// By slot, with whether it was timed in the same replays as its draws.
    passes: Vec<Option<(Quantity, bool)>>,
    draws: Vec<Option<Quantity>>,
}

impl<'a> Side<'a> {
    pub fn new(frames: &[&'a Frame]) -> Self {
        let mut runs = vec![0];
        for pair in frames.windows(2) {
            runs.push(runs[runs.len() - 1] + usize::from(!is_same_run(pair[0], pair[1])));
        }
        let frames: Vec<_> = frames.iter().map(|frame| Known::new(frame)).collect();
        let (last, others) = frames.split_last().expect("a side has a frame");
        let pairings = others.iter().map(|other| Pairing::of(last, other)).collect();
        Self { frames, runs, pairings }
    }

    pub fn last(&self) -> &Known<'a> {
        &self.frames[self.frames.len() - 1]
    }

    pub fn run_count(&self) -> usize {
        self.runs[self.runs.len() - 1] + 1
    }

    /// Whether its frames record enough of each draw for "no difference" to mean much.
    pub fn is_detailed(&self) -> bool {
        let frame = self.last().view.frame;
        frame.source.kind == SourceKind::Recorded && frame.pacing.is_none()
    }

    pub fn has(&self, unit: CostUnit) -> bool {
        let view = &self.last().view;
        let mut draws = 0..view.frame.draws.len();
        draws.any(|at| self.last_cost(at, unit).is_some())
            || (unit == CostUnit::Ns && view.frame.passes.iter().any(|it| it.time.ns().is_some()))
    }

    /// The cost of a draw of the last frame, in that frame alone.
    pub fn last_cost(&self, draw: usize, unit: CostUnit) -> Option<f64> {
        draw_cost(self.last(), draw, unit, 0.0).map(|cost| cost.value)
    }

    /// The cost of a draw of the last frame, in the newest frame that has one for it.
    pub fn any_cost(&self, draw: usize, unit: CostUnit, imported_noise: f64) -> Option<Quantity> {
        let mut frames = self.frames.iter().enumerate().rev();
        frames.find_map(|(at, known)| draw_cost(known, self.place(at, draw)?, unit, imported_noise))
    }

    /// Whether the pass of a draw of the last frame has no cost but the sum of its draws'.
    pub fn is_summed(&self, draw: usize, unit: CostUnit) -> bool {
        let view = &self.last().view;
        unit != CostUnit::Ns || view.pass(view.draw(draw)).is_none_or(|it| it.time.ns().is_none())
    }

    /// Of the last frame.
    pub fn draws_in(&self, slot: usize) -> Vec<usize> {
        let last = self.last();
        let loose = || (0..last.draws.len()).filter(|at| last.slot_of(*at) == slot).collect();
        last.view.pass_draws.get(slot).map_or_else(loose, Vec::clone)
    }

    /// Where a draw of the last frame is in one of the frames.
    fn place(&self, frame: usize, draw: usize) -> Option<usize> {
        self.pairings.get(frame).map_or(Some(draw), |it| it.draws.partners[0][draw])
    }

    /// `imported_noise` is that of a cost from another tool, which has no interval, as a share of it.
    pub fn measure(
        &self,
        unit: CostUnit,
        imported_noise: f64,
        is_left_out: impl Fn(usize) -> bool,
    ) -> Measures {
        let last = self.last().view.frame;
        let known_costs: Vec<_> =
            (0..last.draws.len()).map(|draw| self.any_cost(draw, unit, imported_noise)).collect();
        let sample = |(frame, known): (usize, &Known<'_>)| {
            let draws = draw_costs(known, unit, imported_noise);
            // A cost that this frame alone lacks is that of another, or its sum would be short.
            let mut terms = draws.clone();
            for (draw, elsewhere) in known_costs.iter().enumerate() {
                if let Some(at) = self.place(frame, draw) {
                    terms[at] = terms[at].or(*elsewhere).filter(|_| !is_left_out(draw));
                }
            }
            Sample { passes: pass_costs(known, &terms, unit, imported_noise), draws }
        };
        let samples: Vec<_> = self.frames.iter().enumerate().map(sample).collect();
        let level = |slot: usize| {
            let found = |(at, sample): (usize, &Sample)| {
                let slot =
                    self.pairings.get(at).map_or(Some(slot), |it| it.passes.partners[0][slot])?;
                Some((self.runs[at], sample.passes[slot]?.0))
            };
            Level::of(&samples.iter().enumerate().filter_map(found).collect::<Vec<_>>())
        };
        let share = |draw: usize| {
            let found = |(at, sample): (usize, &Sample)| {
                let draw = self.place(at, draw).filter(|_| !is_left_out(draw))?;
                let (pass, is_replayed) = sample.passes[self.frames[at].slot_of(draw)]?;
                let mut share = sample.draws[draw]?.times(1.0 / pass.value);
                // An ablation is found as a share of the replayed pass, and its interval then takes
                // in the doubt in that pass's time, which is no doubt in the share.
                let of_pass = pass.times(share.value / pass.value).variance;
                let method = self.frames[at].view.draw(draw).time.method;
                if !is_replayed {
                    share.variance += of_pass;
                } else if method == Some(Method::Ablation) {
                    share.variance = (share.variance - of_pass).max(share.variance / 2.0);
                }
                Some(share)
            };
            let all: Vec<_> = samples.iter().enumerate().filter_map(found).collect();
            let mut share = Quantity::pooled(&all)?;
            share.variance += (LEAST_DRAW_NOISE * share.value).powi(2) / self.run_count() as f64;
            Some(share)
        };
        Measures {
            passes: (0..=last.passes.len()).map(level).collect(),
            shares: (0..last.draws.len()).map(share).collect(),
        }
    }

    /// The cost of some passes and draws in one of the frames.
    pub fn total(
        &self,
        frame: usize,
        (passes, draws): (&[usize], &[usize]),
        unit: CostUnit,
    ) -> Total {
        let known = &self.frames[frame];
        let (view, of_draws) = (&known.view, draw_costs(known, unit, 0.0));
        let of_passes = pass_costs(known, &of_draws, unit, 0.0);
        let is_timed =
            |at: &usize| unit == CostUnit::Ns && view.frame.passes[*at].time.ns().is_some();
        let (timed, summed): (Vec<usize>, Vec<usize>) = passes.iter().copied().partition(is_timed);
        let mut total = Total::default();
        let mut costs = Vec::new();
        for at in timed {
            costs.extend(of_passes[at].map(|(cost, _)| cost));
            total.missing_passes += usize::from(view.is_pass_short(at));
        }
        for &at in &summed {
            total.missing_passes +=
                usize::from(unit == CostUnit::Ns && view.pass_draws[at].is_empty());
        }
        for &at in summed.iter().flat_map(|at| &view.pass_draws[*at]).chain(draws) {
            let draw = view.draw(at);
            costs.extend(of_draws[at]);
            total.missing_draws += usize::from(of_draws[at].is_none() && !is_other_command(draw));
            let is_estimated = unit == CostUnit::Ns && draw.time.is_estimated();
            if let Some(Estimate { ns, interval, .. }) = draw.time.estimate.filter(|_| is_estimated)
            {
                total.estimated += ns;
                total.headroom += interval.map_or(0.0, |it| it.high_ns - ns);
            }
        }
        Total { cost: (!costs.is_empty()).then(|| costs.into_iter().sum()), ..total }
    }
}

impl Level {
    /// From each frame's run and cost, in the order of the runs.
    pub fn of(costs: &[(usize, Quantity)]) -> Option<Self> {
        let logs = |costs: &[(usize, Quantity)]| -> Vec<f64> {
            costs.iter().map(|(_, cost)| cost.value.ln()).collect()
        };
        let runs: Vec<f64> =
            costs.chunk_by(|a, b| a.0 == b.0).map(|run| mean(&logs(run))).collect();
        let own: Vec<f64> = costs.iter().map(|(_, it)| it.variance / it.value.powi(2)).collect();
        let count = costs.len() as f64;
        (!costs.is_empty()).then(|| Self {
            log: mean(&runs),
            least_log: runs.iter().copied().fold(f64::INFINITY, f64::min),
            // The frames of one run may share their surveyed times, so they count as one.
            own_variance: mean(&own) / runs.len() as f64,
            seen_variance: scatter(&logs(costs)) / (count - 1.0).max(1.0) / count,
            run_scatter: (scatter(&runs), runs.len() as f64 - 1.0),
        })
    }

    pub fn cost(self) -> f64 {
        self.log.exp()
    }
}

/// As in [`Sample::passes`]. A pass with no time of its own costs the sum of these `draws`.
fn pass_costs(
    known: &Known<'_>,
    draws: &[Option<Quantity>],
    unit: CostUnit,
    imported_noise: f64,
) -> Vec<Option<(Quantity, bool)>> {
    let frame = known.view.frame;
    let mut sums = vec![Quantity::default(); frame.passes.len() + 1];
    for (at, cost) in draws.iter().enumerate() {
        let sum = &mut sums[known.slot_of(at)];
        *sum = cost.iter().copied().chain([*sum]).sum();
    }
    // A spike happened once, so its one time is the very thing that is asked about.
    let is_spike = frame.pacing.is_some_and(|pacing| pacing.is_spike);
    let unrepeated_noise = if is_spike { 0.0 } else { UNREPEATED_PASS_NOISE };
    let pass = |(slot, sum): (usize, Quantity)| {
        let time = frame.passes.get(slot).map(|it| &it.time).filter(|_| unit == CostUnit::Ns);
        let timed = time.and_then(|time| {
            let cost = quantity(time, imported_noise, unrepeated_noise)?;
            Some((cost, time.method == Some(Method::Replay)))
        });
        Some(timed.unwrap_or((sum, false))).filter(|(cost, _)| cost.value > 0.0)
    };
    sums.into_iter().enumerate().map(pass).collect()
}

fn draw_costs(known: &Known<'_>, unit: CostUnit, imported_noise: f64) -> Vec<Option<Quantity>> {
    (0..known.draws.len()).map(|at| draw_cost(known, at, unit, imported_noise)).collect()
}

fn draw_cost(
    known: &Known<'_>,
    at: usize,
    unit: CostUnit,
    imported_noise: f64,
) -> Option<Quantity> {
    let draw = known.view.draw(at);
    match unit {
        CostUnit::Ns => quantity(&draw.time, imported_noise, 1.0),
        CostUnit::Clocks => {
            known.view.counter(draw, "clocks").map(|it| Quantity::new(it, imported_noise * it))
        }
    }
}

/// A lopsided interval counts by its longer arm.
fn quantity(time: &GpuTime, imported_noise: f64, unrepeated_noise: f64) -> Option<Quantity> {
    let Estimate { ns, interval, .. } = time.estimate?;
    let deviation = match interval {
        Some(interval) => (interval.high_ns - ns).max(ns - interval.low_ns) / 1.96,
        None if time.method == Some(Method::Imported) => imported_noise * ns,
        None => unrepeated_noise * ns,
    };
    Some(Quantity::new(ns, deviation))
}

/// Frames in a row from one start of the app, or captures from one imported file.
pub fn is_same_run(earlier: &Frame, later: &Frame) -> bool {
    let (a, b) = (&earlier.source, &later.source);
    let follows =
        a.frame_number.zip(b.frame_number).is_some_and(|(a, b)| b.checked_sub(a) == Some(1));
    // In these, each frame has a path of its own.
    let is_single = |kind| matches!(kind, SourceKind::Export | SourceKind::PysdpFolder);
    let is_one_source = a.path == b.path || (is_single(a.kind) && is_single(b.kind));
    follows && is_one_source && (&a.command, &a.name) == (&b.command, &b.name)
}
