//! Times a pass with one thing taken away from some of its draws.

use std::collections::BTreeMap;
use std::time::Duration;

use drawscope_capture::{Estimate, GpuTime, WorkCounts};
use drawscope_protocol::Variant;

use crate::ablation::Goal;
use crate::statistics::{margin_of, widened, with_margin};
use crate::trials::{ComparisonId, Trials};
use crate::{DrawFacts, Gpu, STOPPED_CLOCK};

const MOST_SINGLES: usize = 5;
const MOST_GROUPS: usize = 4;
const GOAL: Goal = Goal { precision: 0.03, most_pairs: 120 };

/// One experiment.
#[derive(Clone, Debug, PartialEq)]
pub struct Trial {
    /// The draws that it changes.
    pub subject: Vec<u32>,
    pub control: Variant,
    pub changed: Variant,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Outcome {
    pub saving: Result<Estimate, String>,
    pub changes_other_draws: bool,
}

/// The draws, and groups of draws with one pipeline, that cost at least `least_ns`: the costliest
/// first.
pub fn choose_subjects(draws: &[DrawFacts], times: &[GpuTime], least_ns: f64) -> Vec<Vec<u32>> {
    let ns = |draw: &u32| times[*draw as usize].ns().unwrap_or(0.0);
    let total = |subject: &Vec<u32>| subject.iter().map(ns).sum::<f64>();
    let costliest = |mut subjects: Vec<Vec<u32>>, most: usize| {
        subjects.retain(|subject| total(subject) >= least_ns && total(subject) > 0.0);
        subjects.sort_by(|a, b| total(b).total_cmp(&total(a)));
        subjects.truncate(most);
        subjects
    };
    let mut by_pipeline: BTreeMap<u64, Vec<u32>> = BTreeMap::new();
    for (draw, facts) in (0..).zip(draws) {
        if let Some(id) = facts.pipeline_id {
            by_pipeline.entry(id).or_default().push(draw);
        }
    }
    // A group that is nearly all one draw would only repeat that draw's experiments.
    let is_spread = |group: &Vec<u32>| group.iter().all(|draw| ns(draw) < 0.8 * total(group));
    let groups = costliest(by_pipeline.into_values().filter(is_spread).collect(), MOST_GROUPS);
    let singles = costliest((0..draws.len() as u32).map(|draw| vec![draw]).collect(), MOST_SINGLES);
    costliest([singles, groups].concat(), usize::MAX)
}

/// Runs `experiments`, whose most important come first. It takes about `allowed`; the first
/// subject's get three rounds however little that is.
///
/// Savings are given as shares of `whole`, the pass's time when its draws were measured, so that
/// they compare with the draws' times.
pub fn run_experiments(
    gpu: &mut dyn Gpu,
    experiments: &[Trial],
    whole: Option<Estimate>,
    allowed: Duration,
) -> Vec<Outcome> {
    const FEWEST_ROUNDS: u32 = 3;
    let mut trials = Trials::new(gpu, allowed);
    let mut outcomes = Vec::new();
    let mut ids: Vec<ComparisonId> = Vec::new();
    let mut control_counts: Option<(&Variant, Vec<WorkCounts>)> = None;
    for subject in experiments.chunk_by(|a, b| a.subject == b.subject) {
        let new: Vec<_> =
            subject.iter().map(|trial| trials.compare(&trial.control, &trial.changed)).collect();
        let planned = trials.round_seconds(&[&ids[..], &new[..]].concat());
        if !ids.is_empty() && planned * f64::from(FEWEST_ROUNDS + 1) > trials.left(1.0) {
            break;
        }
        // Counting is also each variant's first run, which may include a compile.
        for trial in subject {
            let before = match control_counts.take() {
                Some((control, counts)) if *control == trial.control => counts,
                _ => trials.gpu.count(&trial.control).unwrap_or_default(),
            };
            let after = trials.gpu.count(&trial.changed).unwrap_or_default();
            outcomes.push(changes_other_draws(before.iter().copied(), &after, &trial.subject));
            control_counts = Some((&trial.control, before));
        }
        trials.sample_once(&new);
        if ids.is_empty() {
            (1..FEWEST_ROUNDS).for_each(|_| trials.sample_once(&new));
        }
        ids.extend(new);
    }
    refine(&mut trials, experiments, &ids);

    let outcome = |(at, trial): (usize, &Trial)| {
        let control = trials.level(&trial.control);
        let saving = ids.get(at).and_then(|id| trials.saving(*id)).zip(control);
        let saving = match (saving, &trials.failure) {
            (Some((saving, control)), _) => {
                Ok(rescaled(saving, &control, &whole.unwrap_or(control)))
            }
            (None, _) if control.is_some_and(|level| level.ns <= 0.0) => {
                Err(STOPPED_CLOCK.to_owned())
            }
            (None, Some(failure)) => Err(failure.clone()),
            (None, None) => Err("the time allowed for measuring ran out".to_owned()),
        };
        Outcome { saving, changes_other_draws: outcomes.get(at) == Some(&true) }
    };
    experiments.iter().enumerate().map(outcome).collect()
}

fn rescaled(saving: Estimate, from: &Estimate, to: &Estimate) -> Estimate {
    let factor = if from.ns > 0.0 { to.ns / from.ns } else { 1.0 };
    widened(
        with_margin(saving.ns * factor, margin_of(&saving) * factor, saving.samples as usize),
        to,
    )
}

/// Samples all of a subject's experiments together, so that their savings can be compared, until
/// each is tight beside the greatest of them.
fn refine(trials: &mut Trials, experiments: &[Trial], ids: &[ComparisonId]) {
    let started: Vec<(&Trial, ComparisonId)> =
        experiments.iter().zip(ids.iter().copied()).collect();
    loop {
        let mut open = Vec::new();
        for subject in started.chunk_by(|a, b| a.0.subject == b.0.subject) {
            let savings = subject.iter().filter_map(|(_, id)| trials.saving(*id));
            let greatest = savings.map(|saving| saving.ns.abs()).fold(0.0, f64::max);
            if !subject.iter().all(|(_, id)| GOAL.is_met(trials, *id, greatest * GOAL.precision)) {
                open.extend(subject.iter().map(|(_, id)| *id));
            }
        }
        let rounds = open.iter().map(|id| trials.pairs(*id)).min().map(|least| (least / 3).max(1));
        if !rounds.is_some_and(|rounds| trials.sample(&open, rounds, 1.0)) {
            return;
        }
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
