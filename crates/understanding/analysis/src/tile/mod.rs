//! Advice for tile-based GPUs, read from the frame's structure.
//!
//! None of it is proved by an experiment, so a saving is given only where the advice is to leave
//! out work that was itself timed.

mod attachments;
mod geometry;
mod machine_code;
mod shaders;
mod textures;
mod unused;

use drawscope_capture::{Estimate, GpuTime, Image, Interval, Method};
use rustc_hash::FxHashSet;

use crate::CostSplit;
use crate::finding::{Candidate, Context, Evidence, Fact, Rule};

pub fn find(context: Context<'_>, splits: &[CostSplit]) -> Vec<Candidate> {
    let mut found = unused::unread_passes(context);
    // There is no point in tuning a pass that should not run at all.
    let dead: FxHashSet<_> = found.iter().map(|finding| finding.pass_id).collect();
    let tested = Tested::new(context, splits);
    let advice = [
        unused::hidden_draws(context),
        attachments::find(context),
        textures::find(context, &tested),
        geometry::find(context, &tested),
        shaders::find(context),
        machine_code::find(context),
    ];
    found.extend(advice.into_iter().flatten().filter(|advice| !dead.contains(&advice.pass_id)));
    found
}

/// The draws on which an experiment has measured a part of the cost. A rule of thumb about that
/// part can explain the measurement, but must not overrule it.
struct Tested {
    texture: FxHashSet<usize>,
    geometry: FxHashSet<usize>,
}

impl Tested {
    fn new(context: Context<'_>, splits: &[CostSplit]) -> Self {
        let Context { view, limits, .. } = context;
        let draws = |part: fn(&CostSplit) -> Option<Estimate>| {
            let is_small = |it: Interval| {
                view.share_of_ns(it.high_ns) < Some(limits.experiments.min_saving_share)
            };
            let is_known = |split: &&CostSplit| {
                part(split)
                    .and_then(|it| it.interval)
                    .is_some_and(|it| split.is_conclusive() || is_small(it))
            };
            splits
                .iter()
                .filter(is_known)
                .flat_map(|split| view.indices_of(&split.api_ids))
                .collect()
        };
        Self { texture: draws(|split| split.texture), geometry: draws(|split| split.geometry) }
    }
}

/// Advice about draws that take at least `least_share` of the frame, or whose cost is unknown.
fn advise(
    context: Context<'_>,
    rule: Rule,
    draws: &[usize],
    least_share: f64,
) -> Option<Candidate> {
    let view = context.view;
    let is_material = view.costs.share(draws).is_none_or(|_| {
        let credible: Vec<_> =
            draws.iter().copied().filter(|&at| !is_noise(&view.draw(at).time)).collect();
        view.costs.share(&credible).unwrap_or(0.0) >= least_share
    });
    (is_material && !draws.is_empty())
        .then(|| Candidate::of_draws(view, rule, Evidence::Heuristic, draws))
}

/// On a busy machine a draw that costs nothing can be measured at a tenth of the frame, and a
/// single run can hold a driver's compile.
fn is_noise(time: &GpuTime) -> bool {
    match (time.method, time.estimate.map(|estimate| estimate.interval)) {
        (Some(Method::Imported), _) | (_, None) => false,
        (_, Some(None)) => true,
        (method, Some(Some(interval))) => {
            method != Some(Method::Estimated) && interval.low_ns <= 0.0
        }
    }
}

fn image_fact(image: &Image) -> Fact {
    let Image { id, name, format, width, height, .. } = image.clone();
    Fact::Image { id: Some(id), name, format, width, height }
}
