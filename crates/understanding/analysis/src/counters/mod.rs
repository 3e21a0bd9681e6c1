//! Findings read from hardware counters, for draws that had no experiments.

mod diagnosis;
mod reading;

use rustc_hash::FxHashSet;

use self::diagnosis::{Norms, diagnose};
use self::reading::Reading;
use crate::CostSplit;
use crate::cost::{CostUnit, sum_known};
use crate::finding::{Candidate, Context, Evidence};
use crate::view::FrameView;
use crate::work::Yardstick;

/// Judges each costly draw, and then the rest of each pipeline's draws as one, so that a material
/// that is slow everywhere shows up although none of its draws stands out.
pub fn find(context: Context<'_>, splits: &[CostSplit]) -> Vec<Candidate> {
    let (view, limits) = (context.view, &context.limits.counters);
    let clocks = |index: usize| view.counter(view.draw(index), "clocks");
    let all = 0..view.frame.draws.len();
    let Some(frame_clocks) = sum_known(all.clone().map(clocks)).filter(|sum| *sum > 0.0) else {
        return Vec::new();
    };
    // A recording may have counters for its costliest draws alone, but has times for all.
    let is_partial =
        view.costs.unit == Some(CostUnit::Ns) && all.clone().any(|index| clocks(index).is_none());
    let yardstick = Yardstick::new(view, |draw| view.counter(draw, "clocks"));
    let median_vertices: Vec<_> =
        view.pass_draws.iter().map(|it| median_vertices(view, it)).collect();
    let judge = |draws: &[usize], least_share: f64| {
        let own_clocks = sum_known(draws.iter().map(|&index| clocks(index)))?;
        let share = if is_partial { view.costs.share(draws)? } else { own_clocks / frame_clocks };
        if share <= 0.0 || share < least_share {
            return None;
        }
        let first = view.draw(draws[0]);
        let norms = Norms {
            fragment_clocks: yardstick.beside(first),
            vertices: first.pass_id.and_then(|pass| median_vertices[pass as usize]),
        };
        let found = diagnose(&Reading::new(view, draws)?, &norms, limits)?;
        let saving_share = found.avoidable.map(|part| part * share);
        let candidate = Candidate::of_draws(view, found.rule, Evidence::Counters, draws);
        let is_material = saving_share.is_none_or(|saving| saving >= least_share);
        is_material.then(|| Candidate { saving_share, ..candidate.with(found.facts) })
    };

    let mut settled: FxHashSet<usize> =
        splits.iter().flat_map(|split| view.indices_of(&split.api_ids)).collect();
    let open = all.filter(|index| !settled.contains(index));
    let mut found: Vec<_> =
        open.filter_map(|index| judge(&[index], limits.min_saving_share)).collect();
    settled.extend(found.iter().flat_map(|finding| &finding.draws));
    for group in &view.pipeline_groups {
        let is_open = |index: &usize| !settled.contains(index) && clocks(*index).is_some();
        let rest: Vec<_> = group.iter().copied().filter(is_open).collect();
        if rest.len() > 1 {
            found.extend(judge(&rest, limits.min_group_saving_share));
        }
    }
    found
}

fn median_vertices(view: &FrameView<'_>, draws: &[usize]) -> Option<f64> {
    let mut counts: Vec<_> = draws.iter().filter_map(|&at| view.vertices(view.draw(at))).collect();
    counts.sort_unstable_by(f64::total_cmp);
    counts.get(counts.len() / 2).copied()
}
