//! Chooses the draws that are worth experiments.

use std::collections::BTreeMap;

use drawscope_capture::GpuTime;

use crate::DrawFacts;

const MOST_SINGLES: usize = 5;
const MOST_GROUPS: usize = 4;

/// The draws, and groups of draws with one pipeline, that cost at least `least_ns`: the most
/// promising first.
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
    let is_spread = |group: &Vec<u32>| {
        let most_ns = 0.8 * total(group);
        group.iter().all(|draw| ns(draw) < most_ns)
    };
    let groups = costliest(by_pipeline.into_values().filter(is_spread).collect(), MOST_GROUPS);
    let singles = costliest((0..draws.len() as u32).map(|draw| vec![draw]).collect(), MOST_SINGLES);
    // One draw is easier to fix than many, and cheaper to try, so a group counts for half.
    let worth = |subject: &Vec<u32>| total(subject) / subject.len().min(2) as f64;
    let mut subjects = [singles, groups].concat();
    subjects.sort_by(|a, b| worth(b).total_cmp(&worth(a)));
    subjects
}
