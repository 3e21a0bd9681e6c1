//! Work whose result nobody sees.

use drawscope_capture::{Draw, Estimate, GpuTime, Pass, PassKind};

use super::advise;
use crate::CostUnit;
use crate::experiment::estimate::{is_beyond_noise, plus};
use crate::finding::{Candidate, Context, Fact, Rule};
use crate::view::{FrameView, rasterizes};

pub fn unread_passes(context: Context<'_>) -> Vec<Candidate> {
    let Context { view, flow, limits } = context;
    let is_unread = |pass: &&Pass| {
        let draws = &view.pass_draws[pass.id as usize];
        let mut written = flow.outputs(pass).filter(|(target, _)| !target.is_read_only).peekable();
        pass.kind == PassKind::Render
            && written.peek().is_some()
            && written
                .all(|(it, output)| it.image_id.is_some() && !output.is_read && !output.is_loaded)
            && !draws.is_empty()
            && !draws.iter().any(|&index| view.writes_storage(view.draw(index)))
    };
    let advise = |pass: &Pass| {
        let share = pass.time.ns().and_then(|ns| view.share_of_ns(ns));
        let advice = Candidate {
            stake: share.unwrap_or(0.0),
            ..Candidate::of_pass(Rule::UnreadOutput, pass.id)
        };
        let advice =
            advice.with(share.map(|share| Fact::CostShare { share })).with([Fact::NeverRead]);
        let is_material = share.is_none_or(|share| share >= limits.advice.min_cost_share);
        is_material.then(|| advice.saving(view, measured(&pass.time).filter(is_beyond_noise)))
    };
    // Without the frame's final image, the pass that makes it would look unread too.
    let can_tell = flow.is_complete && view.frame.final_image_id.is_some();
    view.frame.passes.iter().filter(|_| can_tell).filter(is_unread).filter_map(advise).collect()
}

pub fn hidden_draws(context: Context<'_>) -> Vec<Candidate> {
    let view = context.view;
    let in_pass = |draws: &Vec<usize>| {
        let hidden: Vec<_> =
            draws.iter().copied().filter(|&at| is_hidden(view, view.draw(at))).collect();
        let advice =
            advise(context, Rule::NoPixels, &hidden, context.limits.advice.min_cost_share)?;
        let advice = advice.with([Fact::NoSamples { draws: hidden.len() as u32 }]);
        if view.costs.unit == Some(CostUnit::Clocks) {
            return Some(Candidate { saving_share: view.costs.share(&hidden), ..advice });
        }
        let times: Option<Vec<_>> =
            hidden.iter().map(|&at| measured(&view.draw(at).time)).collect();
        let saving = times.and_then(|times| times.into_iter().reduce(plus));
        Some(advice.saving(view, saving.filter(is_beyond_noise)))
    };
    view.pass_draws.iter().filter_map(in_pass).collect()
}

fn measured(time: &GpuTime) -> Option<Estimate> {
    time.estimate.filter(|_| !time.is_estimated())
}

/// Occlusion probes, stencil volumes and transform feedback pass no samples by design.
fn is_hidden(view: &FrameView<'_>, draw: &Draw) -> bool {
    let has_other_purpose = view.state(draw).is_some_and(|state| {
        state.rasterizer_discard || !(view.writes_color(draw) || state.depth_write)
    });
    rasterizes(draw)
        && view.pixels(draw) == Some(0.0)
        && !has_other_purpose
        && !view.writes_storage(draw)
}
