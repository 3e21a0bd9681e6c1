//! Splits the cost of a draw or group into the parts that its experiments tell apart.

use drawscope_capture::{Draw, Estimate, Experiment, ExperimentKind, Method, Stage};
use serde::{Deserialize, Serialize};

use super::estimate::{NOTHING, minus};
use crate::view::{FrameView, group};

/// A part is absent when an experiment that it needs did not run. Parts are signed, and one whose
/// interval holds 0 is noise.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct CostSplit {
    pub pass_id: u32,
    /// One draw, or several that share a pipeline.
    pub api_ids: Vec<u64>,
    /// What leaving the draws out saves.
    pub total: Option<Estimate>,
    /// What a 1×1 scissor saves: `fill`, `shader` and `texture` together.
    pub per_pixel: Option<Estimate>,
    /// `total` less `per_pixel`.
    pub geometry: Option<Estimate>,
    /// Rasterising, testing and blending: `per_pixel` less what a flat shader saves.
    pub fill: Option<Estimate>,
    /// What a flat shader saves, less `texture` if that is known.
    pub shader: Option<Estimate>,
    /// What sampling one texel saves.
    pub texture: Option<Estimate>,
    /// Taking the draws away uncovered others, so `total`, `per_pixel` and `fill` read low.
    pub uncovers_others: bool,
}

pub fn split_costs(view: &FrameView<'_>) -> Vec<CostSplit> {
    let experiments = view.frame.experiments.iter().filter(|it| it.kind != ExperimentKind::Replace);
    let by_subject = experiments.map(|experiment| {
        let mut draws = view.indices_of(&experiment.api_ids);
        draws.sort_unstable();
        draws.dedup();
        (draws, experiment)
    });
    let subjects = group(by_subject).into_iter().filter(|(draws, _)| !draws.is_empty());
    subjects.filter_map(|(draws, experiments)| split(view, &draws, &experiments)).collect()
}

fn split(view: &FrameView<'_>, draws: &[usize], experiments: &[&Experiment]) -> Option<CostSplit> {
    experiments.iter().find(|experiment| experiment.saving.is_some())?;
    let saving = |kind| experiments.iter().filter(|it| it.kind == kind).find_map(|it| it.saving);
    let first = view.draw(draws[0]);
    let ablated = first.time.estimate.filter(|_| first.time.method == Some(Method::Ablation));
    let total = saving(ExperimentKind::Remove).or(ablated.filter(|_| draws.len() == 1));
    let per_pixel = saving(ExperimentKind::Scissor);
    let is_unshaded = has_no_fragment_shader(view, first);
    let code = view.shader_statistics(first, Stage::Fragment);
    let is_untextured = is_unshaded || code.is_some_and(|code| code.texture_samples == 0);
    let flat = saving(ExperimentKind::FlatShader).or(is_unshaded.then_some(NOTHING));
    let texture = saving(ExperimentKind::OneTexel).or(is_untextured.then_some(NOTHING));
    Some(CostSplit {
        pass_id: experiments[0].pass_id,
        api_ids: draws.iter().map(|&index| view.draw(index).api_id()).collect(),
        total,
        per_pixel,
        geometry: difference(total, per_pixel),
        fill: difference(per_pixel, flat),
        shader: difference(flat, texture.or(Some(NOTHING))),
        texture,
        uncovers_others: experiments.iter().any(|experiment| experiment.changes_other_draws),
    })
}

fn has_no_fragment_shader(view: &FrameView<'_>, draw: &Draw) -> bool {
    let has =
        |stage| view.pipeline(draw).is_some_and(|it| it.stages.iter().any(|it| it.stage == stage));
    has(Stage::Vertex) && !has(Stage::Fragment)
}

fn difference(a: Option<Estimate>, b: Option<Estimate>) -> Option<Estimate> {
    Some(minus(a?, b?))
}

impl CostSplit {
    /// Every part is known to within a quarter of the whole, so a cause would have shown.
    pub(crate) fn is_conclusive(&self) -> bool {
        let costs = [self.total, self.per_pixel, self.shader, self.texture];
        let whole = costs.into_iter().flatten().map(|it| it.ns).fold(0.0, f64::max);
        [self.geometry, self.fill, self.shader].into_iter().all(|part| {
            let interval = part.and_then(|part| part.interval);
            interval.is_some_and(|it| it.high_ns - it.low_ns <= whole / 2.0)
        })
    }

    /// What is left of a group without some of its draws.
    pub(super) fn without(&self, draws: &[&Self]) -> Self {
        let rest = |part: fn(&Self) -> Option<Estimate>| {
            draws.iter().fold(part(self), |rest, draw| difference(rest, part(draw)))
        };
        let stays = |api_id: &u64| draws.iter().all(|draw| !draw.api_ids.contains(api_id));
        Self {
            api_ids: self.api_ids.iter().copied().filter(stays).collect(),
            total: rest(|split| split.total),
            per_pixel: rest(|split| split.per_pixel),
            geometry: rest(|split| split.geometry),
            fill: rest(|split| split.fill),
            shader: rest(|split| split.shader),
            texture: rest(|split| split.texture),
            ..*self
        }
    }
}
