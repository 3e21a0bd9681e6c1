//! Tells a slower pass from a slower machine.
//!
//! A pass's change can be read in two ways. Its time, run against run, is open to the machine's
//! drift. Its draws' shares are not: if the rest of the pass does the same work, then that rest's
//! shrinking share says how much the whole has grown. Each reading is weighted by its precision, so
//! a steady GPU goes by its times and a shared CPU by its shares.

use std::f64::consts::FRAC_PI_2;

use drawscope_capture::SourceKind;

use super::noise::{Quantity, is_beyond_noise};
use super::side::{Level, Side};
use super::{PassDrift, RunNoise};
use crate::CostUnit;

/// The noise between runs that is assumed until runs show otherwise: of a CPU, a GPU, and clocks.
const SOFTWARE_NOISE: f64 = 0.10;
const GPU_NOISE: f64 = 0.03;
const CLOCKS_NOISE: f64 = 0.01;
/// The assumption counts for as much as this many runs.
const ASSUMED_RUNS: f64 = 2.0;
/// The unchanged work must be this much of a pass to stand for the machine's speed.
const LEAST_REST: f64 = 0.15;
/// The same work is taken to cost the same to within this: its neighbours share caches with it.
const REST_NOISE: f64 = 0.005;
/// The most draws of a pass that are set apart for a change of cost that nothing accounts for.
const MOST_OUTLIERS: usize = 8;
/// A share of fewer deviations than this is too vague to take a ratio of.
const CLEAR_SHARE: f64 = 4.0;
/// CI records again while it cannot tell, so one build's drift is tested about this many times.
const LOOKS: f64 = 4.0;

/// What is known of the machine.
#[derive(Clone, Copy)]
pub struct Machine {
    assumed_noise: f64,
    runs: [usize; 2],
    is_interleaved: bool,
    /// Its speed cannot be what differs: costs are in clocks, or the sides are of one run.
    is_ruled_out: bool,
}

/// A draw in a pair of passes.
#[derive(Clone, Copy)]
pub struct Member {
    /// Its share of the pass on each side: 0 where it is absent, `None` where it was not measured.
    pub shares: [Option<Quantity>; 2],
    pub work: Work,
    /// Its part of the allowance of false alarms.
    pub weight: f64,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Work {
    Same,
    /// It differs as in an animation, or the capture records too little to know.
    Similar,
    Other,
}

/// How a pair of passes compares.
pub struct Fit {
    /// The logarithm of the new cost over the base cost, at the base side's speed.
    pub growth: Quantity,
    pub drift: Option<PassDrift>,
    /// The member that alone differs, and so accounts for all of `growth`.
    pub sole_suspect: Option<usize>,
    /// The growth that the draws' shares are scaled by.
    scale: Quantity,
    /// For each side, how much `scale` moves with the share of a draw that is set apart.
    leverage: [f64; 2],
    is_apart: Vec<bool>,
}

impl Machine {
    pub fn new(sides: [&Side<'_>; 2], unit: Option<CostUnit>) -> Self {
        // A table of draws does not say what ran them, so the noisier machine is assumed.
        let is_software = sides.iter().map(|side| &side.last().view.frame.source).any(|it| {
            it.device.is_software || (it.kind == SourceKind::Export && it.device.gpu.is_none())
        });
        let counts_clocks = unit == Some(CostUnit::Clocks);
        let spans = sides.map(|side| {
            let times = side.frames.iter().map(|it| it.view.frame.source.captured_at.as_ref());
            times.clone().min().flatten().zip(times.max().flatten())
        });
        let runs = sides.map(Side::run_count);
        let overlap = spans[0].zip(spans[1]).is_some_and(|(a, b)| a.0 < b.1 && b.0 < a.1);
        Self {
            assumed_noise: match (counts_clocks, is_software) {
                (true, _) => CLOCKS_NOISE,
                (_, true) => SOFTWARE_NOISE,
                _ => GPU_NOISE,
            },
            runs,
            is_interleaved: overlap && runs[0].min(runs[1]) >= 2,
            is_ruled_out: counts_clocks
                || sides.iter().all(|it| it.last().view.frame.pacing.is_some()),
        }
    }

    /// For one side against a fixed limit, where no other side's moment matters.
    pub fn alone(self) -> Self {
        Self { is_interleaved: true, ..self }
    }

    /// The variance of the speed from run to run. Runs made in a batch share their moment, so their
    /// agreement says nothing of another batch: they can raise the assumption but not lower it.
    fn run_variance(self, levels: &[Level]) -> f64 {
        let assumed = self.assumed_noise.powi(2);
        let squares: f64 = levels.iter().map(|level| level.run_scatter.0).sum();
        let freedom: f64 = levels.iter().map(|level| level.run_scatter.1).sum();
        let learned = (squares + ASSUMED_RUNS * assumed) / (freedom + ASSUMED_RUNS);
        if self.is_interleaved { learned } else { learned.max(assumed) }
    }

    /// Of one side's level, among these levels of the same pass.
    pub fn variance(self, level: Level, among: &[Level]) -> f64 {
        let runs = if self.is_interleaved { level.run_scatter.1 + 1.0 } else { 1.0 };
        (self.run_variance(among) / runs).max(level.seen_variance) + level.own_variance
    }

    /// From the levels of the pass that costs the most.
    pub fn noise(self, levels: &[Level]) -> RunNoise {
        RunNoise {
            base_runs: self.runs[0],
            new_runs: self.runs[1],
            is_interleaved: self.is_interleaved,
            deviation: self.run_variance(levels).sqrt(),
        }
    }

    /// Whether the runs are enough to blame the build when such work takes longer throughout.
    fn can_blame_build(self, work: Work) -> bool {
        self.is_ruled_out
            || match work {
                Work::Same => self.is_interleaved && self.runs[0].min(self.runs[1]) >= 3,
                _ => self.runs[0].max(self.runs[1]) >= 2,
            }
    }
}

impl Fit {
    /// `work` is the pass's own, without its draws; `weight` its part of the false alarms.
    pub fn new(
        machine: Machine,
        levels: [Level; 2],
        (work, weight): (Work, f64),
        members: &[Member],
    ) -> Self {
        let timed = Quantity {
            value: levels[1].log - levels[0].log,
            variance: levels.iter().map(|level| machine.variance(*level, &levels)).sum(),
        };
        let by_time = || Self {
            growth: timed,
            drift: None,
            sole_suspect: None,
            scale: timed,
            leverage: [0.0; 2],
            is_apart: vec![false; members.len()],
        };
        let against = |likeness: Work| {
            let fit = Self::against_rest(timed, members, likeness).filter(|_| work <= likeness)?;
            Some((fit, likeness))
        };
        let Some(((mut fit, by_shares), likeness)) =
            against(Work::Same).or_else(|| against(Work::Similar))
        else {
            return by_time();
        };
        let drift = [timed, by_shares.times(-1.0)].into_iter().sum::<Quantity>();
        let is_unexplained = is_beyond_noise(drift, weight);
        let looks = if likeness == Work::Same && !machine.is_ruled_out { LOOKS } else { 1.0 };
        if machine.can_blame_build(likeness) && is_beyond_noise(drift, weight / looks) {
            return by_time();
        }
        if is_unexplained {
            fit = Self::weighing(timed, members, fit.is_apart.clone(), true).map_or(fit, |it| it.0);
        }
        // Unchanged draws that all moved together show that the machine did not slow all work alike.
        let common = change_of_peers(members, |at| !fit.is_apart[at]);
        if let Some(common) = common.map(|it| [it, fit.scale].into_iter().sum::<Quantity>()) {
            fit.scale.variance += (common.value.powi(2) - common.variance).max(0.0);
        }
        fit.drift =
            Some(PassDrift { share: (timed.value - fit.scale.value).exp_m1(), is_unexplained });
        if likeness == Work::Similar {
            // The rest may truly have grown, so the pass as a whole goes by its time alone.
            let doubt = if is_unexplained { (drift.value / 2.0).powi(2) } else { 0.0 };
            fit.growth = Quantity { variance: timed.variance.max(doubt), ..timed };
        } else {
            let mut apart = (0..members.len()).filter(|at| fit.is_apart[*at]);
            fit.sole_suspect = apart.next().filter(|_| apart.next().is_none());
        }
        fit
    }

    /// Measures against the draws whose work is this alike. One whose cost changed all the same is
    /// set apart too, or it would make the others seem to have changed the other way.
    fn against_rest(
        timed: Quantity,
        members: &[Member],
        likeness: Work,
    ) -> Option<(Self, Quantity)> {
        let is_apart = members.iter().map(|member| member.work > likeness).collect();
        let mut best = Self::weighing(timed, members, is_apart, false)?;
        for _ in 0..MOST_OUTLIERS {
            // By shares alone, so that a slow machine does not make every draw an outlier.
            let (fit, _) = Self::weighing(timed, members, best.0.is_apart.clone(), true)?;
            let score = |(at, member): (usize, &Member)| {
                let change = fit.change_of(at, member).filter(|_| !fit.is_apart[at])?;
                is_beyond_noise(change, member.weight).then(|| (at, change.value.abs()))
            };
            let outliers = members.iter().enumerate().filter_map(score);
            let Some((at, _)) = outliers.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let mut is_apart = fit.is_apart;
            is_apart[at] = true;
            // Or each that is set apart makes the next look slower, until only overhead is left.
            let peers = change_of_peers(members, |at| !is_apart[at]);
            if peers.is_some_and(|peers| !stands_out(&members[at], peers)) {
                break;
            }
            best = Self::weighing(timed, members, is_apart, false)?;
        }
        Some(best)
    }

    /// Also gives the growth by shares alone.
    fn weighing(
        timed: Quantity,
        members: &[Member],
        is_apart: Vec<bool>,
        ignores_time: bool,
    ) -> Option<(Self, Quantity)> {
        let rest = |side: usize| {
            let apart = members.iter().zip(&is_apart).filter(|(_, is_apart)| **is_apart);
            let taken: Quantity = apart.map(|(it, _)| it.shares[side]).sum::<Option<_>>()?;
            Some(Quantity { value: 1.0 - taken.value, ..taken }).filter(|it| it.value >= LEAST_REST)
        };
        let rests = [rest(0)?, rest(1)?];
        let doubts = rests.iter().map(|rest| rest.variance / rest.value.powi(2));
        let by_shares = Quantity {
            value: (rests[0].value / rests[1].value).ln(),
            variance: doubts.sum::<f64>() + REST_NOISE.powi(2),
        };
        let part =
            if ignores_time { 1.0 } else { timed.variance / (timed.variance + by_shares.variance) };
        let scale = Quantity {
            value: part * by_shares.value + (1.0 - part) * timed.value,
            variance: part * by_shares.variance,
        };
        let leverage = rests.map(|rest| part / rest.value);
        Some((
            Self { growth: scale, drift: None, sole_suspect: None, scale, leverage, is_apart },
            by_shares,
        ))
    }

    /// The change of the member at this position, as a share of the base pass.
    pub fn change_of(&self, at: usize, member: &Member) -> Option<Quantity> {
        let (base, new) = (member.shares[0]?, member.shares[1]?);
        let factor = self.scale.value.exp();
        let scaled = new.times(factor);
        let mut variance =
            base.variance + scaled.variance + scaled.value.powi(2) * self.scale.variance;
        if self.is_apart[at] {
            // An error in its share is an error in the rest's too, and both push the same way.
            let shared =
                self.leverage[0] * base.variance + self.leverage[1] * factor * new.variance;
            variance += 2.0 * scaled.value.max(0.0) * shared;
            // The slope halfway, as for the pass, so that the two agree on a change that is one.
            variance /= factor.max(1.0);
        }
        Some(Quantity { value: scaled.value - base.value, variance })
    }
}

/// The logarithm of the factor by which most of these members' shares changed, if several are
/// clear: a median, weighted by precision, so that a few that truly changed do not move it.
fn change_of_peers(members: &[Member], is_peer: impl Fn(usize) -> bool) -> Option<Quantity> {
    let logarithm = |share: Option<Quantity>| {
        let share = share.filter(|it| it.value > CLEAR_SHARE * it.deviation())?;
        Some(Quantity::new(share.value.ln(), share.deviation() / share.value))
    };
    let change = |(_, member): (usize, &Member)| {
        let [base, new] = member.shares.map(logarithm);
        Some([new?, base?.times(-1.0)].into_iter().sum())
    };
    let peers = members.iter().enumerate().filter(|(at, _)| is_peer(*at));
    let mut changes: Vec<Quantity> = peers.filter_map(change).collect();
    changes.sort_by(|a, b| a.value.total_cmp(&b.value));
    let weight = |change: &Quantity| 1.0 / change.deviation();
    let (total, mut below) = (changes.iter().map(weight).sum::<f64>(), 0.0);
    let middle = changes.iter().find(|change| {
        below += weight(change);
        2.0 * below >= total
    })?;
    let variance = FRAC_PI_2 * changes.len() as f64 / total.powi(2);
    (changes.len() >= 2).then_some(Quantity { value: middle.value, variance })
}

/// Whether its share changed otherwise than those of its peers did.
fn stands_out(member: &Member, peers: Quantity) -> bool {
    let [Some(base), Some(new)] = member.shares else { return false };
    let mut expected = base.times(peers.value.exp());
    expected.variance += expected.value.powi(2) * peers.variance;
    is_beyond_noise([new, expected.times(-1.0)].into_iter().sum(), member.weight)
}
