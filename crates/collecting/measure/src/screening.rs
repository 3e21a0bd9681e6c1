//! Cheap looks at every draw. They say where to spend the time, and any of them may be wrong:
//! timestamps are on a GPU that bins, and a draw that runs alone is not hidden by the others.

use std::collections::HashMap;

use drawscope_capture::Estimate;
use drawscope_protocol::Variant;

use crate::statistics::level;
use crate::trials::{ComparisonId, Trials};
use crate::{DrawFacts, LEAST_SOUGHT, only};

/// The share of a pass's time after which screening stops.
const UNTIL: f64 = 0.25;
const MOST_ROUNDS: f64 = 8.0;
/// How many of the costliest run alone a few times more.
const RUN_AGAIN: usize = 16;

#[derive(Default)]
pub(crate) struct Screening {
    /// From consecutive timestamps, for each draw or for none.
    pub stamps: Vec<Estimate>,
    /// Each draw that was run alone, against the empty pass.
    pub alone: HashMap<u32, ComparisonId>,
    /// For each draw or for none: its time alone, or its share of a group that ran alone.
    pub isolated_ns: Vec<f64>,
}

pub(crate) fn screen(trials: &mut Trials, draws: &[DrawFacts]) -> Screening {
    let mut screening = Screening::default();
    let count = draws.len() as u32;
    let (full, empty) = (Variant::default(), only(&[], count));
    let (full_seconds, empty_seconds) = (trials.run_seconds(&full), trials.run_seconds(&empty));
    if count < 2 || trials.left(UNTIL) < 2.0 * full_seconds {
        return screening;
    }
    // Timestamps need three runs to be of use, and are given them only where runs are cheap.
    let repeats = (trials.left(UNTIL).min(5.0) / 10.0 / full_seconds).min(MOST_ROUNDS) as u32;
    if repeats >= 3 {
        screening.stamps = stamps(trials, draws.len(), repeats);
    }

    let round_seconds = 1.5 * full_seconds + 1.2 * f64::from(count) * empty_seconds;
    // One round finds the costly draws. More only sharpen the cheap ones, so they get less time.
    let affordable = trials.left(UNTIL) / round_seconds;
    let rounds = affordable.min(1.0 + affordable / 3.0).min(MOST_ROUNDS) as u32;
    let mut groups = if rounds >= 1 {
        let singles: Vec<Group> =
            (0..count).map(|at| Group::new(trials, vec![at], count)).collect();
        trials.sample(&ids(&singles), 1, 2.0 * UNTIL);
        trials.sample(&ids(&singles), rounds - 1, UNTIL);
        singles
    } else {
        halve_by_cost(trials, count)
    };
    if groups.len() < 2 || groups.iter().any(|group| trials.pairs(group.id) == 0) {
        return screening;
    }
    // With one or two runs, a disturbed one decides which draws look costly.
    groups.sort_by_cached_key(|group| -group.whole_ns(trials, count) as i64);
    let mut again = ids(&groups[..groups.len().min(RUN_AGAIN)]);
    again.retain(|id| trials.pairs(*id) < 4);
    trials.sample(&again, 4, trials.spent_share() + 0.04);
    screening.isolated_ns = vec![0.0; draws.len()];
    for group in groups {
        let weight = |at: &u32| draws[*at as usize].weight();
        let per_weight = group.ns(trials) / group.draws.iter().map(weight).sum::<f64>();
        for at in &group.draws {
            screening.isolated_ns[*at as usize] = per_weight * weight(at);
        }
        if let [draw] = group.draws[..] {
            screening.alone.insert(draw, group.id);
        }
    }
    screening
}

fn stamps(trials: &mut Trials, count: usize, repeats: u32) -> Vec<Estimate> {
    // A driver that refuses timestamps inside a pass only takes this shortcut away.
    let mut repeats = trials.gpu.stamp(repeats).unwrap_or_default();
    repeats.retain(|times| times.len() == count);
    let of_draw = |at: usize| level(&repeats.iter().map(|times| times[at]).collect::<Vec<_>>());
    (0..count).filter_map(of_draw).collect()
}

struct Group {
    draws: Vec<u32>,
    id: ComparisonId,
}

impl Group {
    fn new(trials: &mut Trials, draws: Vec<u32>, count: u32) -> Self {
        Self { id: trials.compare(&only(&[], count), &only(&draws, count)), draws }
    }

    /// With the empty pass's time. A disturbed run can only raise this, whereas one of the empty
    /// pass can hide a costly group in [`ns`](Self::ns).
    fn whole_ns(&self, trials: &Trials, count: u32) -> f64 {
        trials.level(&only(&self.draws, count)).map_or(0.0, |level| level.ns)
    }

    fn ns(&self, trials: &Trials) -> f64 {
        trials.increase(self.id).map_or(0.0, |increase| increase.ns.max(0.0))
    }
}

fn ids(groups: &[Group]) -> Vec<ComparisonId> {
    groups.iter().map(|group| group.id).collect()
}

/// Splits the costliest groups until they are single draws or time is up.
fn halve_by_cost(trials: &mut Trials, count: u32) -> Vec<Group> {
    const AT_ONCE: usize = 5;
    const FIRST_PARTS: usize = 8;
    let mut groups = vec![Group::new(trials, (0..count).collect(), count)];
    loop {
        // The costliest that can be split come last.
        let mut ranked: Vec<(f64, Group)> = groups
            .into_iter()
            .map(|group| {
                (if group.draws.len() > 1 { group.whole_ns(trials, count) } else { -1.0 }, group)
            })
            .collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        groups = ranked.into_iter().map(|(_, group)| group).collect();
        let splittable = groups.iter().filter(|group| group.draws.len() > 1).count();
        let kept = groups.len() - splittable.min(AT_ONCE);
        let ways = if groups.len() == 1 { FIRST_PARTS } else { 2 };
        let parts: Vec<Group> = groups[kept..]
            .iter()
            .flat_map(|group| group.draws.chunks(group.draws.len().div_ceil(ways)))
            .map(|part| Group::new(trials, part.to_vec(), count))
            .collect();
        // A second run guards against a disturbed one, where time allows.
        let rounds =
            if trials.left(UNTIL) > 12.0 * trials.run_seconds(&Variant::default()) { 2 } else { 1 };
        // A group that may still hide one of the costliest draws is worth more time.
        let pass_ns = trials.level(&Variant::default()).map_or(0.0, |level| level.ns);
        let empty_ns = trials.level(&only(&[], count)).map_or(0.0, |level| level.ns);
        let most = groups.last().map_or(0.0, |it| it.whole_ns(trials, count) - empty_ns) / pass_ns;
        let is_hiding = groups.len() == 1 || most > LEAST_SOUGHT;
        let until = if is_hiding { 1.6 * UNTIL } else { 0.6 * UNTIL };
        if parts.is_empty() || !trials.sample(&ids(&parts), rounds, until) {
            return groups;
        }
        groups.truncate(kept);
        groups.extend(parts);
    }
}
