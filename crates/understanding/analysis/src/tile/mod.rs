//! Advice for tile-based GPUs, read from the frame's structure.
//!
//! None of it is proved by an experiment, so a saving is given only where the advice is to leave
//! out work that was itself timed.

mod attachments;
mod geometry;
mod shaders;
mod textures;
mod unused;

use drawscope_capture::{Image, Method};
use rustc_hash::FxHashSet;

use crate::CostSplit;
use crate::finding::{Candidate, Context, Evidence, Fact, Rule};
use crate::view::FrameView;

pub fn find(context: Context<'_>, splits: &[CostSplit]) -> Vec<Candidate> {
    let mut found = unused::unread_passes(context);
    // There is no point in tuning a pass that should not run at all.
    let dead: FxHashSet<_> = found.iter().map(|finding| finding.pass_id).collect();
    let tested = Tested::new(context.view, splits);
    let advice = [
        unused::hidden_draws(context),
        attachments::find(context),
        textures::find(context, &tested),
        geometry::find(context, &tested),
        shaders::find(context),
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
    fn new(view: &FrameView<'_>, splits: &[CostSplit]) -> Self {
        let draws = |has: fn(&&CostSplit) -> bool| {
            splits
                .iter()
                .filter(|split| split.is_conclusive())
                .filter(has)
                .flat_map(|split| view.indices_of(&split.api_ids))
                .collect()
        };
        Self {
            texture: draws(|it| it.texture.is_some()),
            geometry: draws(|it| it.geometry.is_some()),
        }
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
        let credible: Vec<_> = draws.iter().copied().filter(|&at| !is_noise(view, at)).collect();
        view.costs.share(&credible).unwrap_or(0.0) >= least_share
    });
    (is_material && !draws.is_empty())
        .then(|| Candidate::of_draws(view, rule, Evidence::Heuristic, draws))
}

/// On a busy machine, a draw that costs nothing can be measured at a tenth of the frame.
fn is_noise(view: &FrameView<'_>, draw: usize) -> bool {
    let time = &view.draw(draw).time;
    let interval = time.estimate.and_then(|estimate| estimate.interval);
    time.method != Some(Method::Estimated) && interval.is_some_and(|it| it.low_ns <= 0.0)
}

fn image_fact(image: &Image) -> Fact {
    let Image { id, name, format, width, height, .. } = image.clone();
    Fact::Image { id: Some(id), name, format, width, height }
}
