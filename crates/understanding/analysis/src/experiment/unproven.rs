//! Draws that are plainly too costly, but whose experiments did not run or were lost in noise.
//!
//! Saying nothing about them would pass the frame off as healthy.

use drawscope_capture::BlobSource;
use rustc_hash::FxHashSet;

use super::estimate::is_beyond_noise;
use super::{CostSplit, coverage};
use crate::finding::{Candidate, Context, Evidence, Fact, Rule};
use crate::view::rasterizes;
use crate::work::Yardstick;

pub fn find(
    context: Context<'_>,
    splits: &[CostSplit],
    proven: &[Candidate],
    yardstick: &Yardstick,
    blobs: &dyn BlobSource,
) -> Result<Vec<Candidate>, String> {
    let (view, limits) = (context.view, &context.limits.experiments);
    let cleared = splits.iter().filter(|split| split.is_conclusive());
    let mut settled: FxHashSet<_> = cleared.flat_map(|it| view.indices_of(&it.api_ids)).collect();
    settled.extend(proven.iter().flat_map(|finding| &finding.draws));
    let mut found = Vec::new();
    for (index, draw) in view.frame.draws.iter().enumerate() {
        let time = draw.time.estimate.filter(|_| !draw.time.is_estimated());
        let Some(time) = time.filter(is_beyond_noise) else { continue };
        let is_costly = view.share_of_ns(time.ns) >= Some(limits.min_unproven_share);
        // Where there are counters, they give the cause.
        if !is_costly || !rasterizes(draw) || settled.contains(&index) || !draw.counters.is_empty()
        {
            continue;
        }
        let layers = coverage::layers(view, &[index], blobs)?;
        let each = view.needed_fragments(draw).filter(|count| *count > 0.0).map(|it| time.ns / it);
        let ratio = each.zip(yardstick.beside(draw)).map(|(each, ordinary)| each / ordinary);
        let (rule, sign) = match (layers, ratio) {
            (Some((layers, fact)), _) if layers >= limits.layers => (Rule::Overdraw, fact),
            (_, Some(ratio)) if ratio >= limits.shader_cost_ratio => {
                (Rule::UnexplainedCost, Fact::FragmentCost { ratio })
            }
            _ => continue,
        };
        let finding = Candidate::of_draws(view, rule, Evidence::Heuristic, &[index]);
        found.push(finding.with([sign, Fact::Untested]));
    }
    Ok(found)
}
