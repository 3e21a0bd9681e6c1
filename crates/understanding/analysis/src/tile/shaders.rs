//! Fragment shaders that give up what mobile GPUs do best.

use drawscope_capture::Stage;

use super::advise;
use crate::finding::{Candidate, Context, Fact, Rule};
use crate::view::FrameView;

pub fn find(context: Context<'_>) -> Vec<Candidate> {
    let groups = context.view.pipeline_groups.iter();
    groups
        .flat_map(|draws| [full_precision(context, draws), late_depth(context, draws)])
        .flatten()
        .collect()
}

/// Counters say what ran, a driver's statistics what was compiled, and the code what was written.
fn full_precision(context: Context<'_>, draws: &[usize]) -> Option<Candidate> {
    let (view, limits) = (context.view, &context.limits.advice);
    let code = view.shader_statistics(view.draw(draws[0]), Stage::Fragment);
    let written = code.map(|code| (f64::from(code.full_precision), f64::from(code.half_precision)));
    let (full, half) = counted_precision(view, draws)
        .or(super::machine_code::precision(view, draws))
        .or(written)
        .filter(|(full, _)| *full >= limits.min_float_operations)?;
    let share = Some(half / (full + half)).filter(|share| *share < limits.half_precision_share)?;
    view.costs.share(draws)?;
    let advice = advise(context, Rule::FullPrecision, draws, limits.min_shader_share)?;
    Some(advice.with([Fact::HalfPrecision { share }]))
}

/// Full and half instructions for each fragment, over the draws that have all the counters.
fn counted_precision(view: &FrameView<'_>, draws: &[usize]) -> Option<(f64, f64)> {
    let counts = |&index: &usize| {
        let count = |key| view.counter(view.draw(index), key);
        let (full, half) = (count("fragment_alu_instr_full")?, count("fragment_alu_instr_half")?);
        Some((full, half, count("fragments_shaded")?))
    };
    let (full, half, fragments) =
        draws.iter().filter_map(counts).reduce(|a, b| (a.0 + b.0, a.1 + b.1, a.2 + b.2))?;
    (fragments > 0.0).then(|| (full / fragments, half / fragments))
}

/// A discard delays only the depth write, so it is harmless in a draw that writes none.
fn late_depth(context: Context<'_>, draws: &[usize]) -> Option<Candidate> {
    let view = context.view;
    let code = view.shader_statistics(view.draw(draws[0]), Stage::Fragment)?;
    let is_late = |index: &usize| {
        let draw = view.draw(*index);
        let is_tested = |compare: &String| compare != "ALWAYS";
        view.writes_color(draw)
            && view.state(draw).is_some_and(|state| {
                state.depth_compare.as_ref().is_some_and(is_tested)
                    && (code.writes_depth || (code.discards && state.depth_write))
            })
    };
    let draws: Vec<_> =
        draws.iter().copied().filter(|it| !code.forces_early_tests && is_late(it)).collect();
    let advice = advise(context, Rule::LateDepth, &draws, context.limits.advice.min_shader_share)?;
    Some(advice.with([if code.writes_depth { Fact::WritesDepth } else { Fact::Discards }]))
}
