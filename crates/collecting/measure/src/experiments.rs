//! Times a pass with one thing taken away from some of its draws.

use std::time::Duration;

use drawscope_capture::{Estimate, Method, WorkCounts};
use drawscope_protocol::Variant;

use crate::ablation::Goal;
use crate::masks::also_without;
use crate::statistics::{doubt, with_margin};
use crate::thinning::{Bend, allow_for, thin};
use crate::trials::{ComparisonId, FEW_PAIRS, Trials};
use crate::{DrawFacts, Gpu, OUT_OF_TIME, PassTimes, STOPPED_CLOCK, only, without};

const GOAL: Goal = Goal { precision: 0.03, most_pairs: 120 };
const FEWEST_ROUNDS: u32 = 3;
/// With time for fewer rounds of the intact pass, it is thinned.
const ENOUGH_ROUNDS: f64 = 30.0;
/// The runs in a round of four subjects, to plan by before the subjects are known.
const USUAL_RUNS: usize = 20;
/// The share of its pass from which a subject is major. A group needs twice as much.
const MAJOR: f64 = 0.08;
/// The doubt in a pass's time below which a few rounds are precise.
const QUIET: f64 = 0.005;
/// The share of the time after which thinned passes are held against the intact one.
const CHECK_AFTER: f64 = 0.5;

/// The experiments on one draw or group.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Subject {
    pub draws: Vec<u32>,
    pub control: Variant,
    pub changes: Vec<Changed>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Changed {
    pub variant: Variant,
    /// It may cover other pixels than the control does, or give them another depth.
    pub may_move_depth: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub saving: Result<Estimate, String>,
    pub changes_other_draws: bool,
    /// Other draws were left out, with and without the change.
    pub is_thinned: bool,
}

impl Outcome {
    pub fn missing(reason: String) -> Self {
        Self { saving: Err(reason), changes_other_draws: false, is_thinned: false }
    }
}

/// A subject whose sampling has begun.
struct Started {
    control: Variant,
    /// For each change: its comparison, and whether it changes other draws.
    changes: Vec<(ComparisonId, bool)>,
    /// For a thinned pass: its control against the intact pass.
    anchor: Option<ComparisonId>,
}

impl Started {
    fn ids(&self) -> impl Iterator<Item = ComparisonId> {
        self.changes.iter().map(|change| change.0).chain(self.anchor)
    }
}

/// The part of the time `allowed` for a pass to keep for its experiments. Thinned ones learn more
/// from a second than the pass's ablations do, so they get more.
pub fn share_for_experiments(allowed: Duration, pass_ns: Option<f64>, draws: usize) -> f64 {
    let will_thin = draws > 1 && pass_ns.is_some_and(|ns| is_short(allowed, USUAL_RUNS, ns));
    if will_thin { 0.55 } else { 0.35 }
}

fn is_short(allowed: Duration, runs_in_round: usize, pass_ns: f64) -> bool {
    allowed.as_secs_f64() < ENOUGH_ROUNDS * runs_in_round as f64 * pass_ns / 1e9
}

/// Returns an outcome for each change of each subject, whose most important comes first. It takes
/// about `allowed`, and up to as long again for compiling; the first subject gets three rounds
/// however little that is.
///
/// Savings are found as shares of the pass, so that they compare with the draws' `times`.
pub fn run_experiments(
    gpu: &mut dyn Gpu,
    draws: &[DrawFacts],
    times: &PassTimes,
    subjects: &[Subject],
    allowed: Duration,
) -> Vec<Vec<Outcome>> {
    let mut trials = Trials::new(gpu, allowed);
    let whole_ns = times.whole.ns().unwrap_or(0.0);
    let runs: usize = subjects.iter().map(|subject| subject.changes.len() + 1).sum();
    let thin_by = is_short(allowed, runs, whole_ns).then_some(times);
    let is_quiet = times.whole.estimate.is_some_and(|whole| doubt(&whole) < QUIET);

    let mut started: Vec<Started> = Vec::new();
    for subject in subjects {
        // A minor subject is begun only if that leaves the major ones time to be precise. It is
        // taken to need as long as those before it.
        let ns: f64 = subject.draws.iter().filter_map(|it| times.draws[*it as usize].ns()).sum();
        let is_major = ns / subject.draws.len().min(2) as f64 > MAJOR * whole_ns;
        let rounds = f64::from(match (is_major, is_quiet) {
            (true, _) => FEWEST_ROUNDS,
            (false, true) => FEWEST_ROUNDS + 1,
            (false, false) => FEW_PAIRS,
        });
        let ids: Vec<ComparisonId> = started.iter().flat_map(Started::ids).collect();
        let round = trials.round_seconds(&ids) * (1.0 + 1.0 / started.len() as f64);
        if !started.is_empty() && rounds * round > trials.left(1.0) + trials.round_seconds(&ids) {
            break;
        }
        let new = start(&mut trials, draws, thin_by, subject);
        let changes: Vec<ComparisonId> = new.changes.iter().map(|change| change.0).collect();
        trials.sample_once(&changes);
        started.push(new);
    }
    let anchors: Vec<ComparisonId> = started.iter().filter_map(|it| it.anchor).collect();
    trials.sample_once(&anchors);
    refine(&mut trials, &started, CHECK_AFTER);
    for (started, subject) in started.iter_mut().zip(subjects) {
        if bend(&trials, started, subject, times).is_some_and(Bend::is_too_far) {
            *started = start(&mut trials, draws, None, subject);
            trials.sample_once(&started.ids().collect::<Vec<_>>());
        }
    }
    refine(&mut trials, &started, 1.0);
    let first: Vec<ComparisonId> = started.iter().take(1).flat_map(Started::ids).collect();
    for _ in first.iter().map(|id| trials.pairs(*id)).min().unwrap_or(0)..FEWEST_ROUNDS {
        trials.sample_once(&first);
    }

    let outcomes = |(at, subject): (usize, &Subject)| match started.get(at) {
        Some(started) => {
            let bend = bend(&trials, started, subject, times);
            let widened = |change| match outcome(&trials, started, change, times) {
                it if it.is_thinned => {
                    Outcome { saving: it.saving.map(|it| allow_for(bend, it)), ..it }
                }
                it => it,
            };
            started.changes.iter().copied().map(widened).collect()
        }
        None => {
            let reason = trials.failure.clone().unwrap_or_else(|| OUT_OF_TIME.to_owned());
            vec![Outcome::missing(reason); subject.changes.len()]
        }
    };
    subjects.iter().enumerate().map(outcomes).collect()
}

/// With `thin_by`, the pass is thinned.
fn start(
    trials: &mut Trials,
    draws: &[DrawFacts],
    thin_by: Option<&PassTimes>,
    subject: &Subject,
) -> Started {
    for variant in subject.changes.iter().map(|it| &it.variant).chain([&subject.control]) {
        // A pipeline's first run may include a compile, and one draw is enough to cause it.
        let mut swaps = variant.swaps.clone();
        swaps.dedup_by_key(|swap| swap.1);
        let kept: Vec<u32> = swaps.iter().map(|swap| swap.0).collect();
        if !kept.is_empty() {
            trials.compile(&Variant { swaps, ..only(&kept, draws.len() as u32) });
        }
    }

    let may_hide = subject.draws.iter().any(|draw| draws[*draw as usize].may_hide_others);
    let removed = without(&subject.draws);
    let is_needed = thin_by.is_some() || subject.changes.iter().any(|it| it.may_move_depth);
    let uncovered = (may_hide && is_needed).then(|| trials.gpu.count(&removed).unwrap_or_default());
    let thinned = |times| thin(trials, draws, times, &subject.draws, uncovered.as_deref());
    let left_out = thin_by.map(thinned).unwrap_or_default();
    let control = also_without(&subject.control, &left_out);
    let compare = |change: &Changed| {
        let disturbs = uncovered.as_ref().filter(|_| change.may_move_depth).is_some_and(|known| {
            let after = if change.variant == removed {
                known.clone()
            } else {
                trials.gpu.count(&change.variant).unwrap_or_default()
            };
            changes_other_draws(draws.iter().map(|draw| draw.work), &after, &subject.draws)
        });
        (trials.compare(&control, &also_without(&change.variant, &left_out)), disturbs)
    };
    let changes = subject.changes.iter().map(compare).collect();
    let anchor = (!left_out.is_empty()).then(|| trials.compare(&Variant::default(), &control));
    Started { control, changes, anchor }
}

/// Absent for a group, and for a draw that was not left out of both passes.
fn bend(trials: &Trials, started: &Started, subject: &Subject, times: &PassTimes) -> Option<Bend> {
    started.anchor?;
    let [draw] = subject.draws[..] else { return None };
    let time = &times.draws[draw as usize];
    let intact = time.estimate.filter(|_| time.method == Some(Method::Ablation))?;
    let removal = subject.changes.iter().position(|it| it.variant == without(&[draw]))?;
    let thinned = outcome(trials, started, started.changes[removal], times).saving.ok()?;
    Some(Bend { intact, thinned })
}

/// Samples all of a subject's experiments together, so that their savings can be compared, until
/// each is tight beside the greatest of them or `share` of the time is spent.
fn refine(trials: &mut Trials, started: &[Started], share: f64) {
    loop {
        let is_open = |subject: &&Started| {
            let savings = subject.changes.iter().filter_map(|change| trials.saving(change.0));
            let greatest = savings.map(|saving| saving.ns.abs()).fold(0.0, f64::max);
            !subject.ids().all(|id| GOAL.is_met(trials, id, greatest * GOAL.precision))
        };
        let open: Vec<ComparisonId> =
            started.iter().filter(is_open).flat_map(Started::ids).collect();
        let rounds = open.iter().map(|id| trials.pairs(*id)).min().map(|least| (least / 3).max(1));
        if !rounds.is_some_and(|rounds| trials.sample(&open, rounds, share)) {
            return;
        }
    }
}

fn outcome(
    trials: &Trials,
    started: &Started,
    (id, changes_other_draws): (ComparisonId, bool),
    times: &PassTimes,
) -> Outcome {
    let saving = || {
        let (share, margin) = trials.share(id)?;
        let whole = times
            .whole
            .estimate
            .or_else(|| trials.level(&started.control).filter(|_| started.anchor.is_none()))?;
        let (thinned_away, thinning_margin) =
            started.anchor.map_or(Some((0.0, 0.0)), |anchor| trials.share(anchor))?;
        let scale_ns = whole.ns * (1.0 - thinned_away);
        let scale_doubt = doubt(&whole).hypot(thinning_margin / (1.0 - thinned_away)).min(0.5);
        let margin = (scale_ns * margin.hypot(scale_doubt * share)).max(trials.gpu.tick_ns());
        Some(with_margin(share * scale_ns, margin, trials.pairs(id) as usize))
    };
    let reason = || trials.failure.clone().unwrap_or_else(|| STOPPED_CLOCK.to_owned());
    Outcome {
        saving: saving().ok_or_else(reason),
        changes_other_draws,
        is_thinned: started.anchor.is_some(),
    }
}

/// Whether draws outside `subject` passed a number of samples that differs by more than a
/// hundredth of the subject's own.
pub(crate) fn changes_other_draws(
    before: impl Iterator<Item = WorkCounts>,
    after: &[WorkCounts],
    subject: &[u32],
) -> bool {
    let (mut own, mut moved) = (0, 0);
    for (draw, (before, after)) in (0..).zip(before.zip(after)) {
        if subject.contains(&draw) {
            own += before.samples_passed.unwrap_or(0);
        } else if let (Some(before), Some(after)) = (before.samples_passed, after.samples_passed) {
            moved += before.abs_diff(after);
        }
    }
    moved > own / 100
}
