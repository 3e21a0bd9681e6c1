//! Chooses which draws to leave out of the intact pass, and how often.

use std::collections::BTreeMap;

use drawscope_capture::Estimate;
use drawscope_protocol::Variant;

use crate::screening::Screening;
use crate::statistics::margin_of;
use crate::trials::{ComparisonId, FEW_PAIRS, Trials};
use crate::{DrawFacts, without};

/// The draws of a pass whose order and cost matter most.
pub(crate) const COSTLIEST: usize = 5;
/// Shares of a pass's time after which the search for costly draws, and all sampling, stop.
const SEARCH_UNTIL: f64 = 0.55;
const REFINE_UNTIL: f64 = 0.92;
const FIRST_ROUNDS: u32 = 3;

/// When a saving has been sampled enough.
#[derive(Clone, Copy)]
pub(crate) struct Goal {
    /// The margin, as a share of the saving.
    pub precision: f64,
    pub most_pairs: u32,
}

const FOR_COSTLIEST: Goal = Goal { precision: 0.02, most_pairs: 600 };
const FOR_OTHERS: Goal = Goal { precision: 0.1, most_pairs: 48 };

impl Goal {
    /// A margin of `negligible_ns` is tight enough for any saving.
    pub fn is_met(self, trials: &Trials, id: ComparisonId, negligible_ns: f64) -> bool {
        let Some(saving) = trials.saving(id) else { return false };
        let enough = (self.precision * saving.ns.abs()).max(negligible_ns);
        let is_tight = margin_of(&saving) <= enough.max(2.0 * trials.gpu.tick_ns());
        saving.samples >= self.most_pairs || (saving.samples >= FEW_PAIRS && is_tight)
    }
}

/// The comparison of each draw that was left out by itself.
pub(crate) type Singles = BTreeMap<u32, ComparisonId>;

pub(crate) fn ablate(trials: &mut Trials, draws: &[DrawFacts], screening: &Screening) -> Singles {
    let mut search = Search { trials, screening, singles: Singles::new(), groups: Vec::new() };
    let runs = search.trials.left(SEARCH_UNTIL) / search.trials.run_seconds(&Variant::default());
    let affordable = (runs / 1.2 / f64::from(FIRST_ROUNDS)) as usize;
    let mut suspects = suspects(draws, screening);
    if draws.len() > affordable.max(COSTLIEST) {
        // Some of the time is kept for what the others turn out to hide.
        let first = (affordable * 2 / 3).max(COSTLIEST.min(affordable + 2));
        search.add(suspects.split_off(first));
    }
    suspects.into_iter().for_each(|draw| search.add(vec![draw]));
    while search.sample_new() && search.split_a_group() {}
    let Search { trials, singles, .. } = search;
    refine(trials, &singles);
    singles
}

pub(crate) fn leaving_out(trials: &mut Trials, draws: &[u32]) -> ComparisonId {
    trials.compare(&Variant::default(), &without(draws))
}

/// Every draw, the most likely to be costly first. Each source of suspicion has its say, since
/// any of them may be blind to a draw.
fn suspects(draws: &[DrawFacts], screening: &Screening) -> Vec<u32> {
    let weights: Vec<f64> = draws.iter().map(DrawFacts::weight).collect();
    let stamps: Vec<f64> = screening.stamps.iter().map(|stamp| stamp.ns).collect();
    let mut places = vec![usize::MAX; draws.len()];
    // Running alone is the most often right, so it names four draws for one of the others'.
    for (scores, stride) in [(&screening.isolated_ns, 1), (&weights, 4), (&stamps, 4)] {
        let mut order: Vec<usize> = (0..scores.len()).collect();
        order.sort_by(|a, b| scores[*b].total_cmp(&scores[*a]));
        for (rank, draw) in order.into_iter().enumerate() {
            places[draw] = places[draw].min((rank + 1) * stride + stride / 2);
        }
    }
    let mut order: Vec<u32> = (0..draws.len() as u32).collect();
    order.sort_by_key(|draw| places[*draw as usize]);
    order
}

struct Search<'a, 'gpu> {
    trials: &'a mut Trials<'gpu>,
    screening: &'a Screening,
    singles: Singles,
    /// All other draws, each group with its likeliest first.
    groups: Vec<(Vec<u32>, Option<ComparisonId>)>,
}

impl Search<'_, '_> {
    fn add(&mut self, draws: Vec<u32>) {
        let id = leaving_out(self.trials, &draws);
        match draws[..] {
            [] => {}
            [draw] => drop(self.singles.insert(draw, id)),
            _ => self.groups.push((draws, Some(id))),
        }
    }

    fn sample_new(&mut self) -> bool {
        let all = self.singles.values().chain(self.groups.iter().flat_map(|group| &group.1));
        let new: Vec<_> = all.copied().filter(|id| self.trials.pairs(*id) < FIRST_ROUNDS).collect();
        self.trials.sample(&new, FIRST_ROUNDS, REFINE_UNTIL) && self.trials.left(SEARCH_UNTIL) > 0.0
    }

    /// Splits the group most likely to hide one of the costliest draws, if any may.
    fn split_a_group(&mut self) -> bool {
        let ranked = ranked(self.trials, &self.singles);
        let bar = ranked.get(COSTLIEST - 1).map_or(0.0, |(_, saving)| saving.ns.max(0.0));
        let isolated = |draw: &u32| self.screening.isolated_ns.get(*draw as usize).copied();

        // A draw that is costly alone, now that others have turned out cheaper than they looked.
        let members = self.groups.iter().enumerate().flat_map(|(at, group)| {
            group.0.iter().filter_map(move |draw| Some((isolated(draw)?, at, *draw)))
        });
        let likeliest =
            members.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|best| best.0 > 0.7 * bar);

        // Time that the draws of a group do not show when they run alone.
        let unexplained = self.groups.iter().enumerate().filter_map(|(at, (draws, id))| {
            let saving = self.trials.saving((*id)?)?;
            let explained: f64 = draws.iter().filter_map(isolated).sum();
            Some((saving.ns - margin_of(&saving) / 2.0 - 1.1 * explained, at))
        });
        let hiding =
            unexplained.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|most| most.0 > 0.7 * bar);

        if let Some((_, at)) = hiding {
            let (mut draws, _) = self.groups.swap_remove(at);
            self.add(draws.split_off(draws.len() / 2));
            self.add(draws);
        } else if let Some((_, at, draw)) = likeliest {
            // Nothing in the group is unexplained, so what remains need not be measured again.
            self.groups[at].0.retain(|other| *other != draw);
            self.groups[at].1 = None;
            self.add(vec![draw]);
        }
        hiding.is_some() || likeliest.is_some()
    }
}

/// The costliest first.
pub(crate) fn ranked(trials: &Trials, singles: &Singles) -> Vec<(u32, Estimate)> {
    let savings = singles.iter().filter_map(|(draw, id)| Some((*draw, trials.saving(*id)?)));
    let mut ranked: Vec<_> = savings.collect();
    ranked.sort_by(|a, b| b.1.ns.total_cmp(&a.1.ns));
    ranked
}

/// Samples the draws that are or may be among the costliest until they are tight, then the others.
fn refine(trials: &mut Trials, singles: &Singles) {
    const MOST_CONTENDERS: usize = 12;
    loop {
        let pass_ns = trials.level(&Variant::default()).map_or(0.0, |level| level.ns);
        let ranked = ranked(trials, singles);
        let bar = ranked.get(COSTLIEST - 1).map_or(0.0, |(_, saving)| saving.ns);
        let is_open = |goal: Goal, id: &ComparisonId| !goal.is_met(trials, *id, 0.001 * pass_ns);
        let contenders = ranked
            .iter()
            .enumerate()
            .filter(|(rank, (_, saving))| *rank < COSTLIEST || saving.ns + margin_of(saving) > bar);
        let mut open: Vec<ComparisonId> = contenders
            .map(|(_, (draw, _))| singles[draw])
            .filter(|id| is_open(FOR_COSTLIEST, id))
            .take(MOST_CONTENDERS)
            .collect();
        // The others keep a fraction of the pace, since the costliest may never become tight.
        let pace = open.iter().map(|id| trials.pairs(*id)).min().unwrap_or(u32::MAX);
        let lag = (singles.len() as u32 / 3).max(3);
        let is_behind = |id: &ComparisonId| trials.pairs(*id) < pace / lag;
        let behind =
            singles.values().copied().filter(|id| is_behind(id) && is_open(FOR_OTHERS, id));
        let behind: Vec<ComparisonId> = behind.collect();
        if !behind.is_empty() {
            open = behind;
        }
        // Looking less often as runs pile up keeps a lucky streak from ending the sampling.
        let rounds = open.iter().map(|id| trials.pairs(*id)).min().map(|least| (least / 3).max(1));
        if !rounds.is_some_and(|rounds| trials.sample(&open, rounds, REFINE_UNTIL)) {
            return;
        }
    }
}
