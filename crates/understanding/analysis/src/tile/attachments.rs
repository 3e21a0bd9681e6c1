//! Loads and stores between tile memory and main memory that the frame does not need.

use drawscope_capture::{Attachment, LoadOp, Pass, PassKind, Stage, StoreOp};

use crate::finding::{Candidate, Context, Fact, Rule};
use crate::flow::{Origin, Output};
use crate::texel_format::bytes_per_texel;
use crate::view::{FrameView, is_color, pass_area};

pub fn find(context: Context<'_>) -> Vec<Candidate> {
    let mut found = mergeable(context);
    for pass in &context.view.frame.passes {
        for (target, output) in context.flow.outputs(pass) {
            let bytes = traffic(pass, target);
            if bytes < context.limits.advice.min_attachment_bytes {
                continue;
            }
            let load = needless_load(context.view, pass, target, output);
            let store = is_needless_store(context, target, output).then_some(Fact::NeverRead);
            let problems = match is_unused_depth(context.view, pass, target) {
                true => vec![(Rule::UnusedAttachment, Some(Fact::NeverTested))],
                false => vec![(Rule::NeedlessLoad, load), (Rule::NeedlessStore, store)],
            };
            for (rule, reason) in problems {
                found.extend(reason.map(|reason| {
                    let advice = advice(context.view, rule, pass, bytes);
                    let facts =
                        [describe(context.view, target), reason].into_iter().chain(advice.facts);
                    Candidate { image_id: target.image_id, facts: facts.collect(), ..advice }
                }));
            }
        }
    }
    found
}

/// One load or one store, before any framebuffer compression.
fn traffic(pass: &Pass, target: &Attachment) -> f64 {
    let texel = bytes_per_texel(&target.format).unwrap_or(0.0) * f64::from(target.samples.max(1));
    texel * pass_area(pass).unwrap_or(0.0)
}

fn describe(view: &FrameView<'_>, target: &Attachment) -> Fact {
    let Attachment { image_id: id, width, height, .. } = *target;
    let name = id.and_then(|id| view.image(id)?.name.clone());
    Fact::Image { id, name, format: target.format.clone(), width, height }
}

fn advice(view: &FrameView<'_>, rule: Rule, pass: &Pass, bytes: f64) -> Candidate {
    let overhead = pass.overhead.ns().filter(|ns| *ns > 0.0);
    let stake = overhead.and_then(|ns| view.share_of_ns(ns)).unwrap_or(0.0);
    Candidate { stake, ..Candidate::of_pass(rule, pass.id) }
        .with([Fact::Traffic { bytes }])
        .with(overhead.map(|ns| Fact::PassOverhead { ns }))
}

fn is_needless_store(context: Context<'_>, target: &Attachment, output: &Output) -> bool {
    context.flow.is_complete
        && target.image_id.is_some()
        && target.store == Some(StoreOp::Store)
        && !target.is_read_only
        && !output.is_read
        && !output.is_loaded
}

/// A depth buffer that stays attached through post-processing is moved in and out each time.
fn is_unused_depth(view: &FrameView<'_>, pass: &Pass, target: &Attachment) -> bool {
    let draws = &view.pass_draws[pass.id as usize];
    let ignores_it = |&index: &usize| {
        let state = view.state(view.draw(index));
        state.is_some_and(|state| state.depth_compare.is_none() && !state.stencil_test)
    };
    !is_color(target)
        && !target.is_input
        && target.load == Some(LoadOp::Load)
        && !draws.is_empty()
        && draws.iter().all(ignores_it)
}

fn needless_load(
    view: &FrameView<'_>,
    pass: &Pass,
    target: &Attachment,
    output: &Output,
) -> Option<Fact> {
    match output.origin {
        _ if target.load != Some(LoadOp::Load) => None,
        Origin::Discarded => Some(Fact::LoadsUndefined),
        Origin::Cleared => Some(Fact::LoadsCleared),
        _ => is_overwritten(view, pass, target).then_some(Fact::LoadsOverwritten),
    }
}

/// The pass begins with a quad that was seen to replace every pixel of its only colour target.
fn is_overwritten(view: &FrameView<'_>, pass: &Pass, target: &Attachment) -> bool {
    let Some(&first) = view.pass_draws[pass.id as usize].first() else { return false };
    let draw = view.draw(first);
    let replaces = view.state(draw).is_some_and(|state| {
        matches!(&state.color_targets[..], [only] if only.blend.is_none() && only.write_mask == 0b1111)
    });
    let keeps_all =
        view.shader_statistics(draw, Stage::Fragment).is_some_and(|code| !code.discards);
    is_color(target)
        && !target.is_input
        && pass.subpass_count <= 1
        && replaces
        && keeps_all
        && view.triangles(draw).is_some_and(|triangles| triangles <= 2.0)
        && draw.work.samples_passed.is_some()
        && view.pixels(draw) == pass_area(pass)
}

/// Runs of neighbouring passes in which each stores what the next one loads straight back.
fn mergeable(context: Context<'_>) -> Vec<Candidate> {
    let view = context.view;
    let runs = view.frame.passes.chunk_by(|before, after| continues(view, before, after));
    let advise = |run: &[Pass]| {
        let reloaded = run[1..].iter().flat_map(|pass| {
            let loaded = pass.attachments.iter().filter(|it| it.load == Some(LoadOp::Load));
            loaded.map(move |target| traffic(pass, target))
        });
        let bytes = 2.0 * reloaded.sum::<f64>();
        let same = Fact::SameAttachments { first_pass: run[0].id, passes: run.len() as u32 };
        let advice = Candidate::of_pass(Rule::MergeablePasses, run[1].id);
        (bytes >= context.limits.advice.min_attachment_bytes)
            .then(|| advice.with([same, Fact::Traffic { bytes }]))
    };
    runs.filter(|run| run.len() > 1).filter_map(advise).collect()
}

fn continues(view: &FrameView<'_>, before: &Pass, after: &Pass) -> bool {
    let place = |it: &Attachment| (it.image_id, it.mip, it.base_layer);
    let is_kept = |target: &Attachment| {
        target.image_id.is_some() && before.attachments.iter().any(|it| place(it) == place(target))
    };
    let samples_target = || {
        let draws = view.pass_draws[after.id as usize].iter();
        let mut sampled = draws.flat_map(|&index| view.textures(view.draw(index)));
        sampled
            .any(|it| before.attachments.iter().any(|target| target.image_id == Some(it.image_id)))
    };
    let shape = |it: &Pass| (it.kind, it.queue, it.width, it.height, it.view_mask);
    after.kind == PassKind::Render
        && shape(before) == shape(after)
        && after
            .attachments
            .iter()
            .any(|target| target.load == Some(LoadOp::Load) && is_kept(target))
        && after.attachments.iter().all(is_kept)
        && !samples_target()
}
