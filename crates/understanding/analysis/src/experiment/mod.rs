//! Findings proved by timing the real pass with one thing taken away.

mod coverage;
pub(crate) mod estimate;
mod judge;
mod split;
mod unproven;

use drawscope_capture::{BlobSource, ExperimentKind};
use rustc_hash::FxHashMap;
pub use split::CostSplit;
pub(crate) use split::split_costs;

use self::judge::Judge;
use crate::finding::{Candidate, Context, Evidence, Fact, Rule};
use crate::work::Yardstick;

/// No saving is reported twice: a group's finding replaces those of its draws, or leaves them out.
pub(crate) fn find(
    context: Context<'_>,
    splits: &[CostSplit],
    blobs: &dyn BlobSource,
) -> Result<Vec<Candidate>, String> {
    let yardstick = Yardstick::new(context.view, |draw| draw.time.ns());
    let judge = Judge { context, blobs, yardstick: &yardstick };
    let mut singles: FxHashMap<u64, (&CostSplit, Vec<Candidate>)> = FxHashMap::default();
    for split in splits.iter().filter(|split| split.api_ids.len() == 1) {
        singles.insert(split.api_ids[0], (split, judge.findings(split)?));
    }
    let mut found = Vec::new();
    for group in splits.iter().filter(|split| split.api_ids.len() > 1) {
        for whole in judge.findings(group)? {
            let own = |api_id: &u64| {
                let (split, findings) = singles.get(api_id)?;
                Some((*split, findings.iter().find(|it| it.rule == whole.rule)?))
            };
            let members: Vec<_> = group.api_ids.iter().filter_map(own).collect();
            let explained: f64 = members.iter().map(|(_, finding)| saving_ns(finding)).sum();
            let enough = saving_ns(&whole) * context.limits.experiments.explained_share;
            // One edit fixes a shader for all its draws, but each mesh needs its own.
            let is_one_fix = whole.rule == Rule::CostlyShader && members.len() > 1;
            if explained >= enough && !is_one_fix {
                let parts: Vec<_> = members.iter().map(|(split, _)| *split).collect();
                let rest = judge.findings(&group.without(&parts))?.into_iter();
                let rest = rest.filter(|rest| rest.rule == whole.rule);
                found.extend(rest.map(|rest| rest.with([Fact::RestOfGroup])));
            } else {
                for api_id in &group.api_ids {
                    if let Some((_, findings)) = singles.get_mut(api_id) {
                        findings.retain(|finding| finding.rule != whole.rule);
                    }
                }
                found.push(whole);
            }
        }
    }
    found.extend(singles.into_values().flat_map(|(_, findings)| findings));
    found.extend(unproven::find(context, splits, &found, &yardstick, blobs)?);
    found.extend(replacements(context));
    found.sort_by_key(|finding| (finding.draws.first().copied(), finding.rule));
    Ok(found)
}

fn saving_ns(finding: &Candidate) -> f64 {
    finding.saving.map_or(0.0, |saving| saving.ns)
}

/// The user asked for these, so any gain beyond the noise is reported, however small.
fn replacements(context: Context<'_>) -> impl Iterator<Item = Candidate> {
    let view = context.view;
    let replaced = view.frame.experiments.iter().filter(|it| it.kind == ExperimentKind::Replace);
    replaced.filter_map(move |experiment| {
        let saving = experiment.saving.filter(estimate::is_beyond_noise)?;
        let replacement = experiment.replacement.as_ref()?;
        let difference = replacement.difference.map(|it| Fact::ImageDifference {
            changed_share: it.changed_pixels as f64 / it.pixels.max(1) as f64,
            max_difference: it.max_difference,
        });
        let draws = view.indices_of(&experiment.api_ids);
        let finding = Candidate::of_draws(view, Rule::ReplacedShader, Evidence::Experiment, &draws);
        let file = Fact::Replacement { file: replacement.file.clone() };
        Some(finding.saving(view, Some(saving)).with([file]).with(difference))
    })
}
