//! Chooses which draws to leave out of the intact pass, and how often.

use std::collections::BTreeMap;

use drawscope_capture::Estimate;
use drawscope_protocol::Variant;

use crate::screening::Screening;
use crate::statistics::margin_of;
use crate::trials::{ComparisonId, FEW_PAIRS, Trials};
use crate::{DrawFacts, LEAST_SOUGHT, only, without};

/// The draws of a pass whose order and cost matter most.
pub(crate) const COSTLIEST: usize = 5;
/// Shares of a pass's time after which the search for hidden cost, and all sampling, stop.
const SEARCH_UNTIL: f64 = 0.75;
const SAMPLE_UNTIL: f64 = 0.94;
const FIRST_ROUNDS: u32 = 3;
/// How many draws are left out singly at first, when not all can be.
const FIRST_SUSPECTS: usize = 8;
/// A margin beyond this share of a saving is worked on before narrower ones.
const VAGUE: f64 = 0.06;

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
    let runs = trials.left(SAMPLE_UNTIL) / trials.run_seconds(&Variant::default());
    let affordable = (runs / 1.2 / f64::from(FIRST_ROUNDS)) as usize;
    let mut search = Search {
        trials,
        screening,
        count: draws.len() as u32,
        singles: Singles::new(),
        groups: Vec::new(),
    };
    let mut suspects = suspects(draws, screening);
    // Most of the time must remain for the costliest.
    if draws.len() > (affordable / 5).max(COSTLIEST + 1) {
        search.add(
            suspects.split_off((affordable * 2 / 3).clamp(1, FIRST_SUSPECTS.min(draws.len()))),
        );
    }
    suspects.into_iter().for_each(|draw| search.add(vec![draw]));
    while search.step() {}
    search.singles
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
    count: u32,
    singles: Singles,
    /// All other draws.
    groups: Vec<Group>,
}

/// Draws that are left out together, to see whether they hide more cost than they show alone.
struct Group {
    /// The likeliest first.
    draws: Vec<u32>,
    id: ComparisonId,
    /// What the draws that `id` leaves out took alone. Some may since have become singles.
    explained_ns: f64,
    /// The same draws alone, together: over many draws, the noise in their times adds up.
    alone: ComparisonId,
}

impl Search<'_, '_> {
    fn add(&mut self, draws: Vec<u32>) {
        let id = leaving_out(self.trials, &draws);
        let explained_ns = draws.iter().filter_map(|draw| self.isolated_ns(*draw)).sum();
        match draws[..] {
            [] => {}
            [draw] => drop(self.singles.insert(draw, id)),
            _ => {
                let alone = self.trials.compare(&only(&[], self.count), &only(&draws, self.count));
                self.groups.push(Group { draws, id, explained_ns, alone });
            }
        }
    }

    fn isolated_ns(&self, draw: u32) -> Option<f64> {
        self.screening.isolated_ns.get(draw as usize).copied()
    }

    /// Does the most useful thing next. Returns false when nothing is left, or no time.
    fn step(&mut self) -> bool {
        let all = self
            .singles
            .values()
            .copied()
            .chain(self.groups.iter().flat_map(|it| [it.id, it.alone]));
        let new: Vec<_> = all.filter(|id| self.trials.pairs(*id) < FIRST_ROUNDS).collect();
        if !new.is_empty() {
            return self.trials.sample(&new, FIRST_ROUNDS, SAMPLE_UNTIL);
        }
        let pass_ns = self.trials.level(&Variant::default()).map_or(0.0, |level| level.ns);
        let ranked = ranked(self.trials, &self.singles);
        let fifth_ns = ranked.get(COSTLIEST - 1).map_or(0.0, |(_, saving)| saving.ns);
        let sought_ns = 0.7 * fifth_ns.max(LEAST_SOUGHT * pass_ns);
        let is_searching = self.trials.left(SEARCH_UNTIL) > 0.0;
        if self.promote(sought_ns, 2) || (is_searching && self.split(sought_ns)) {
            return true;
        }

        let is_open =
            |goal: Goal, id: &ComparisonId| !goal.is_met(self.trials, *id, 0.001 * pass_ns);
        let mut open = self.contenders(&ranked, fifth_ns);
        open.retain(|id| is_open(FOR_COSTLIEST, id));
        let occluders = ranked.iter().rev().take(2).filter(|(_, saving)| saving.ns < -sought_ns);
        open.extend(
            occluders.map(|(draw, _)| self.singles[draw]).filter(|id| is_open(FOR_OTHERS, id)),
        );
        let pace = open.iter().map(|id| self.trials.pairs(*id)).min().unwrap_or(u32::MAX);
        if is_searching {
            // A group that probably hides a costly draw is settled first, within reason.
            let doubtful = |doubt: f64, most_pairs: u32| -> Vec<ComparisonId> {
                let groups = self.groups.iter().filter(|group| {
                    let (ns, margin) = self.unexplained(group);
                    ns + doubt * margin > sought_ns && self.trials.pairs(group.id) < most_pairs
                });
                groups.map(|group| group.id).collect()
            };
            let probable = doubtful(0.0, pace.clamp(FEW_PAIRS, FOR_OTHERS.most_pairs));
            if !probable.is_empty() {
                return self.trials.sample(&probable, 2, SAMPLE_UNTIL);
            }
            open.extend(doubtful(1.0, FOR_OTHERS.most_pairs));
        }
        // The smaller of the costliest need more runs for the same precision.
        let is_vague = |id: &ComparisonId| {
            self.trials
                .saving(*id)
                .is_some_and(|it| it.ns > sought_ns && margin_of(&it) > VAGUE * it.ns)
        };
        let mut vague: Vec<ComparisonId> = open.iter().copied().filter(is_vague).collect();
        vague.retain(|id| pace >= FEW_PAIRS && self.trials.pairs(*id) / 5 < pace);
        if !vague.is_empty() && vague.len() <= open.len() / 2 {
            open = vague;
        }
        // The others keep a fraction of the pace, since the costliest may never become tight.
        let lag = (self.singles.len() as u32 / 2).max(4);
        let is_behind =
            |id: &ComparisonId| self.trials.pairs(*id) < pace / lag && is_open(FOR_OTHERS, id);
        let behind: Vec<ComparisonId> = self.singles.values().copied().filter(is_behind).collect();
        if !behind.is_empty() {
            open = behind;
        }
        match open.iter().map(|id| self.trials.pairs(*id)).min() {
            // Looking less often as runs pile up keeps a lucky streak from ending the sampling.
            Some(least) => self.trials.sample(&open, (least / 3).max(1), SAMPLE_UNTIL),
            // With time to spare, twice as many draws are left out singly while that tells anything.
            None => {
                let unclear =
                    ranked.iter().filter(|(_, saving)| saving.ns.abs() < margin_of(saving));
                unclear.count() < ranked.len() / 4 && self.promote(-1.0, ranked.len())
            }
        }
    }

    /// The draws that are, or may be, among the costliest.
    fn contenders(&self, ranked: &[(u32, Estimate)], fifth_ns: f64) -> Vec<ComparisonId> {
        const MOST: usize = 9;
        let may_be = |(rank, (draw, saving)): &(usize, &(u32, Estimate))| {
            // Noise alone makes no contender of a draw that is cheap by itself.
            let is_explained = |ns: f64| ns < 0.5 * fifth_ns && saving.ns - margin_of(saving) < ns;
            let is_cheap = self.isolated_ns(*draw).is_some_and(is_explained);
            *rank < COSTLIEST || (saving.ns + margin_of(saving) > fifth_ns && !is_cheap)
        };
        ranked
            .iter()
            .enumerate()
            .filter(may_be)
            .map(|(_, (draw, _))| self.singles[draw])
            .take(MOST)
            .collect()
    }

    /// Makes singles of up to `most` of the groups' draws that took more than `ns` alone.
    fn promote(&mut self, ns: f64, most: usize) -> bool {
        let members = self.groups.iter().flat_map(|group| &group.draws);
        let mut likely: Vec<(f64, u32)> =
            members.map(|draw| (self.isolated_ns(*draw).unwrap_or(0.0), *draw)).collect();
        likely.retain(|(own_ns, _)| *own_ns > ns);
        likely.sort_by(|a, b| b.0.total_cmp(&a.0));
        likely.truncate(most);
        likely.iter().for_each(|(_, draw)| self.add(vec![*draw]));
        for group in &mut self.groups {
            group.draws.retain(|draw| !self.singles.contains_key(draw));
        }
        self.groups.retain(|group| !group.draws.is_empty());
        !likely.is_empty()
    }

    /// What a group saves beyond what its draws took alone, and the margin of that. A group
    /// whose absence slows the pass holds an occluder, which is worth finding too.
    fn unexplained(&self, group: &Group) -> (f64, f64) {
        let saving = self.trials.saving(group.id).unwrap_or_default();
        let alone_ns = self.trials.increase(group.alone).map_or(f64::INFINITY, |it| it.ns.max(0.0));
        ((saving.ns - 1.1 * group.explained_ns.min(alone_ns)).max(-saving.ns), margin_of(&saving))
    }

    /// Halves the group that most surely hides more than `ns`, if any does.
    fn split(&mut self, ns: f64) -> bool {
        let hidden = self.groups.iter().map(|group| self.unexplained(group)).enumerate();
        let sure = hidden.filter(|(_, (hidden_ns, margin))| *hidden_ns > ns.max(margin / 2.0));
        let Some((at, _)) = sure.max_by(|a, b| a.1.0.total_cmp(&b.1.0)) else { return false };
        let mut draws = self.groups.swap_remove(at).draws;
        self.add(draws.split_off(draws.len() / 2));
        self.add(draws);
        true
    }
}

/// The costliest first.
pub(crate) fn ranked(trials: &Trials, singles: &Singles) -> Vec<(u32, Estimate)> {
    let savings = singles.iter().filter_map(|(draw, id)| Some((*draw, trials.saving(*id)?)));
    let mut ranked: Vec<_> = savings.collect();
    ranked.sort_by(|a, b| b.1.ns.total_cmp(&a.1.ns));
    ranked
}
