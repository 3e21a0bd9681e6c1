//! Finds the draws that an experiment can do without. Noise grows with the length of a run, so a
//! slow pass is tried with as few of them as leave the experiment the same work.

use std::collections::BTreeMap;

use drawscope_capture::{Estimate, WorkCounts};

use crate::statistics::{margin_of, with_margin};
use crate::trials::Trials;
use crate::{DrawFacts, PassTimes, without};

/// Draws with less of the pass are not worth a run to see whether they can go.
const WORTH_TRYING: f64 = 0.04;
/// The share of the time allowed that one search may take.
const FOR_SEARCH: f64 = 0.05;
/// How far the subject's work may move, as a share of it.
const TOLERANCE: f64 = 0.02;
/// How far, beyond the noise, a draw's cost in a thinned pass may be from its ablation.
const AGREEMENT: f64 = 0.1;

/// The draws to leave out on both sides of the experiments on `subject`. `uncovered` is every
/// draw's work in the pass without the subject, if that can hide others.
pub(crate) fn thin(
    trials: &mut Trials,
    draws: &[DrawFacts],
    times: &PassTimes,
    subject: &[u32],
    uncovered: Option<&[WorkCounts]>,
) -> Vec<u32> {
    let until = trials.spent_share() + FOR_SEARCH;
    let work = Work::of(draws, times, subject, uncovered);
    let others: Vec<u32> = (0..draws.len() as u32).filter(|it| !subject.contains(it)).collect();
    if others.is_empty() || work.is_same_without(trials, &others) {
        return others;
    }

    let is_involved = |draw: &u32| {
        let at = *draw as usize;
        let is_uncovered = |after: &[WorkCounts]| samples(after, at) != samples(&work.intact, at);
        draws[at].may_hide_others || uncovered.is_some_and(is_uncovered)
    };
    let (involved, bystanders): (Vec<u32>, Vec<u32>) = others.into_iter().partition(is_involved);
    let mut left_out = Vec::new();
    for group in [bystanders].into_iter().chain(costly_groups(draws, times, &involved)) {
        let more = [left_out.as_slice(), &group].concat();
        if !group.is_empty() && work.is_same_without(trials, &more) {
            left_out = more;
        }
        if trials.spent_share() > until {
            break;
        }
    }
    left_out
}

/// Each costly draw by itself and the others by pipeline, the costliest first.
fn costly_groups(draws: &[DrawFacts], times: &PassTimes, among: &[u32]) -> Vec<Vec<u32>> {
    let least_ns = WORTH_TRYING * times.whole.ns().unwrap_or(0.0);
    let mut groups = BTreeMap::<_, Vec<u32>>::new();
    for &draw in among {
        let alone = (cost_ns(times, &[draw]) > least_ns).then_some(draw);
        groups.entry((draws[draw as usize].pipeline_id, alone)).or_default().push(draw);
    }
    let mut groups: Vec<Vec<u32>> = groups.into_values().collect();
    groups.retain(|group| cost_ns(times, group) > least_ns);
    groups.sort_by(|a, b| cost_ns(times, b).total_cmp(&cost_ns(times, a)));
    groups
}

fn cost_ns(times: &PassTimes, draws: &[u32]) -> f64 {
    draws.iter().filter_map(|draw| times.draws[*draw as usize].ns()).map(f64::abs).sum()
}

fn samples(counts: &[WorkCounts], at: usize) -> Option<u64> {
    counts.get(at)?.samples_passed
}

/// What a subject does in the intact pass: its own samples, and those that it spares others.
struct Work<'a> {
    subject: &'a [u32],
    intact: Vec<WorkCounts>,
    uncovered: Option<&'a [WorkCounts]>,
    ns_per_sample: Vec<f64>,
    own_ns: f64,
}

impl<'a> Work<'a> {
    fn of(
        draws: &[DrawFacts],
        times: &PassTimes,
        subject: &'a [u32],
        uncovered: Option<&'a [WorkCounts]>,
    ) -> Self {
        let intact: Vec<WorkCounts> = draws.iter().map(|draw| draw.work).collect();
        let whole_ns = times.whole.ns().unwrap_or(0.0);
        // A draw that is wholly hidden has shown no price, and might take any.
        let price = |at: usize| match samples(&intact, at) {
            Some(count) if count > 0 => cost_ns(times, &[at as u32]) / count as f64,
            _ => whole_ns,
        };
        let ns_per_sample = (0..draws.len()).map(price).collect();
        Self { subject, intact, uncovered, ns_per_sample, own_ns: cost_ns(times, subject) }
    }

    fn is_same_without(&self, trials: &mut Trials, left_out: &[u32]) -> bool {
        let counts = trials.gpu.count(&without(left_out)).unwrap_or_default();
        let own = |counts: &[WorkCounts]| -> Option<f64> {
            self.subject.iter().map(|draw| Some(samples(counts, *draw as usize)? as f64)).sum()
        };
        let pair = own(&self.intact).zip(own(&counts));
        pair.is_some_and(|(intact, thinned)| (intact - thinned).abs() <= TOLERANCE * intact)
            && self.uncovered.is_none_or(|uncovered| {
                let after = trials.gpu.count(&without(&[left_out, self.subject].concat()));
                let moved = self.spared_ns(&self.intact, uncovered)
                    - self.spared_ns(&counts, &after.unwrap_or_default());
                moved.abs() <= TOLERANCE * self.own_ns
            })
    }

    /// About what other draws take more once the subject is gone.
    fn spared_ns(&self, with: &[WorkCounts], without: &[WorkCounts]) -> f64 {
        let others = (0..self.intact.len()).filter(|at| !self.subject.contains(&(*at as u32)));
        let count = |counts, at| samples(counts, at).unwrap_or(0) as f64;
        others.map(|at| (count(without, at) - count(with, at)) * self.ns_per_sample[at]).sum()
    }
}

/// What one draw costs in both passes. They differ when its work overlaps that of the draws that
/// were left out, or shares their caches.
#[derive(Clone, Copy)]
pub(crate) struct Bend {
    pub intact: Estimate,
    pub thinned: Estimate,
}

impl Bend {
    pub fn is_too_far(self) -> bool {
        self.ns() > self.noise_ns() + AGREEMENT * self.intact.ns.abs()
    }

    fn ns(self) -> f64 {
        (self.intact.ns - self.thinned.ns).abs()
    }

    fn noise_ns(self) -> f64 {
        margin_of(&self.intact) + margin_of(&self.thinned)
    }
}

/// Widens a thinned saving's interval by what thinning may move, or by what it was seen to.
pub(crate) fn allow_for(bend: Option<Bend>, saving: Estimate) -> Estimate {
    let seen = bend.filter(|it| it.ns() > it.noise_ns()).map(|it| it.ns() / it.thinned.ns.abs());
    // As with any doubt in a scale, it cannot turn a saving into none.
    let share = seen.unwrap_or(0.0).clamp(TOLERANCE, 0.5);
    with_margin(saving.ns, margin_of(&saving) + share * saving.ns.abs(), saving.samples as usize)
}
