//! Sorts the draws into groups and totals each.

use drawscope_capture::{Draw, Frame, Label};

use super::metrics::Metrics;
use super::{Group, LabelQuality, Percentiles, Statistics, Totals};
use crate::cost::sum_known;
use crate::view::{FrameView, group, is_other_command};
use crate::{CostUnit, LOW_CONFIDENCE};

/// A group before it is measured.
struct Members {
    id: Option<u64>,
    name: Option<String>,
    draws: Vec<usize>,
}

pub fn compute(view: &FrameView<'_>, labels: &[Label]) -> Statistics {
    let metrics = Metrics::new(view);
    let totals: Vec<_> = view.frame.draws.iter().map(|draw| totals_of(view, draw)).collect();
    let one = |members: Members| Group {
        metrics: metrics.of(&members.draws),
        ..measure(view, labels, &totals, members)
    };
    let each = |list: Vec<Members>| list.into_iter().map(one).collect::<Vec<_>>();
    let mut by_pass = each(passes(view));
    if view.costs.unit == Some(CostUnit::Ns) {
        for (at, (group, pass)) in by_pass.iter_mut().zip(&view.frame.passes).enumerate() {
            if let Some(ns) = pass.time.ns() {
                (group.cost, group.is_rough) =
                    (Some(ns), pass.time.is_estimated() || view.is_pass_short(at));
            }
            group.share = group.cost.and_then(|ns| view.share_of_ns(ns));
        }
    }
    let frame = one(Members { id: None, name: None, draws: (0..view.frame.draws.len()).collect() });
    // Draws' clocks add up to their frame's, as their times do not.
    let is_rough = if view.costs.unit == Some(CostUnit::Ns) {
        let Frame { time, passes, .. } = view.frame;
        let timed = passes.iter().filter(|pass| pass.time.ns().is_some()).count();
        time.ns().is_none()
            || time.is_estimated()
            || (1..passes.len()).contains(&timed)
            || (0..passes.len()).any(|at| view.is_pass_short(at))
    } else {
        frame.is_rough
    };
    Statistics {
        unit: view.costs.unit,
        frame_cost: view.costs.frame,
        is_rough,
        frame,
        by_category: by_falling_cost(each(categories(labels))),
        by_pass: by_falling_cost(by_pass),
        by_marker: by_falling_cost(each(markers(view))),
        by_pipeline: by_falling_cost(each(pipelines(view))),
        by_shader: by_falling_cost(each(shaders(view))),
        labels: quality(labels),
    }
}

fn categories(labels: &[Label]) -> Vec<Members> {
    let groups = group(labels.iter().map(|label| &label.category).zip(0..));
    groups
        .into_iter()
        .map(|(name, draws)| Members { id: None, name: Some(name.clone()), draws })
        .collect()
}

fn passes(view: &FrameView<'_>) -> Vec<Members> {
    let passes = view.frame.passes.iter().zip(&view.pass_draws);
    passes
        .map(|(pass, draws)| Members {
            id: Some(pass.id.into()),
            name: pass.markers.last().or(pass.name.as_ref()).cloned(),
            draws: draws.clone(),
        })
        .collect()
}

fn markers(view: &FrameView<'_>) -> Vec<Members> {
    let paths = view.frame.draws.iter().map(|draw| view.markers(draw)).zip(0..);
    let groups = group(paths.filter(|(path, _)| !path.is_empty()));
    groups
        .into_iter()
        .map(|(path, draws)| Members { id: None, name: Some(path.join("/")), draws })
        .collect()
}

fn pipelines(view: &FrameView<'_>) -> Vec<Members> {
    let ids =
        view.frame.draws.iter().zip(0..).filter_map(|(draw, at)| Some((draw.pipeline_id?, at)));
    let named = |(id, draws): (u64, Vec<usize>)| {
        let name = view.pipeline(view.draw(draws[0])).and_then(|pipeline| pipeline.name.clone());
        Members { id: Some(id), name, draws }
    };
    group(ids).into_iter().map(named).collect()
}

fn shaders(view: &FrameView<'_>) -> Vec<Members> {
    let uses = view.frame.draws.iter().zip(0..).flat_map(|(draw, at)| {
        view.shaders(draw).map(move |shader| ((shader.id, shader.name.as_ref()), at))
    });
    let named = |((id, name), draws): ((u64, Option<&String>), _)| Members {
        id: Some(id),
        name: name.cloned(),
        draws,
    };
    group(uses).into_iter().map(named).collect()
}

fn totals_of(view: &FrameView<'_>, draw: &Draw) -> Totals {
    Totals {
        clocks: view.counter(draw, "clocks"),
        vertices: view.vertices(draw),
        triangles: view.triangles(draw),
        fragments: view.fragments(draw),
        read_bytes: view.counter(draw, "read_total_bytes"),
        write_bytes: view.counter(draw, "write_total_bytes"),
    }
}

fn measure(view: &FrameView<'_>, labels: &[Label], totals: &[Totals], members: Members) -> Group {
    let draws = &members.draws;
    let mut costs: Vec<f64> = draws.iter().filter_map(|&draw| view.costs.draws[draw]).collect();
    costs.sort_unstable_by(f64::total_cmp);
    let total = |of: fn(&Totals) -> Option<f64>| sum_known(draws.iter().map(|&at| of(&totals[at])));
    let confidence = sum_known(draws.iter().map(|&at| labels.get(at).map(|it| it.confidence)));
    Group {
        id: members.id,
        name: members.name,
        draw_count: draws.len() as u32,
        measured_count: costs.len() as u32,
        cost: sum_known(costs.iter().copied().map(Some)),
        is_rough: is_rough(view, draws),
        share: view.costs.signed_share(draws),
        cost_percentiles: Percentiles::of_sorted(&costs),
        totals: Totals {
            clocks: total(|it| it.clocks),
            vertices: total(|it| it.vertices),
            triangles: total(|it| it.triangles),
            fragments: total(|it| it.fragments),
            read_bytes: total(|it| it.read_bytes),
            write_bytes: total(|it| it.write_bytes),
        },
        mean_confidence: confidence.map(|sum| sum / draws.len() as f64),
        metrics: Vec::new(),
    }
}

/// A clear or a copy without a cost is not missed.
fn is_rough(view: &FrameView<'_>, draws: &[usize]) -> bool {
    let (mut all, mut estimated, mut is_short) = (None, 0.0, false);
    for &at in draws {
        let Some(cost) = view.costs.draws[at] else {
            is_short |= !is_other_command(view.draw(at));
            continue;
        };
        *all.get_or_insert(0.0) += cost;
        if view.costs.unit == Some(CostUnit::Ns) && view.draw(at).time.is_estimated() {
            estimated += cost.abs();
        }
    }
    all.is_some_and(|all: f64| is_short || estimated > all.abs() / 10.0)
}

fn by_falling_cost(mut groups: Vec<Group>) -> Vec<Group> {
    let cost = |group: &Group| group.cost.unwrap_or(f64::MIN);
    groups.sort_by(|a, b| cost(b).total_cmp(&cost(a)).then(b.draw_count.cmp(&a.draw_count)));
    groups
}

fn quality(labels: &[Label]) -> LabelQuality {
    let is_low = |label: &&Label| label.confidence < LOW_CONFIDENCE;
    LabelQuality {
        low_confidence_count: labels.iter().filter(is_low).count() as u32,
        sources: tally(labels.iter().map(|label| &label.source)),
        reason_tags: tally(labels.iter().flat_map(|label| &label.reason_tags)),
    }
}

fn tally<'a>(words: impl Iterator<Item = &'a String>) -> Vec<(String, u32)> {
    let groups = group(words.map(|word| (word, ())));
    let mut counts: Vec<_> =
        groups.into_iter().map(|(word, uses)| (word.clone(), uses.len() as u32)).collect();
    counts.sort_by_key(|(_, count)| std::cmp::Reverse(*count));
    counts
}
