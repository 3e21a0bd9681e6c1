//! Holds a build to its budget.

use std::collections::BTreeSet;

use drawscope_capture::{Draw, Frame};
use wildmatch::WildMatch;

use super::budget::{Budget, BudgetError, Limit, Measure, Scope};
use super::{CheckCase, CheckOutcome, CheckSuite};
use crate::CostUnit;
use crate::diff::{
    Level, Machine, Quantity, Side, cost_text, flaws, is_beyond_noise, newest_build, pass_name,
};
use crate::view::{FrameView, is_other_command, rasterizes};
use crate::wording::numbers::count;

/// How many of the names that there are an error lists.
const NAMES_SHOWN: usize = 12;

#[derive(Clone, Copy)]
pub struct Budgeted<'a> {
    pub frame: &'a Frame,
    /// One for each draw; may be empty unless the budget [has categories](Budget::has_categories).
    pub categories: &'a [String],
}

/// What a limit applies to in one frame.
#[derive(Default)]
struct Selection {
    /// Those that it holds whole, so that their own time counts, loads and stores included.
    passes: Vec<usize>,
    draws: Vec<usize>,
}

/// One case for each limit. `frames` are of one build, oldest first.
///
/// # Panics
/// If there are no frames.
pub fn against_budget(
    budget: &Budget,
    frames: &[Budgeted<'_>],
) -> Result<Vec<CheckCase>, BudgetError> {
    let bare: Vec<_> = frames.iter().map(|it| it.frame).collect();
    let side = Side::new(&bare);
    let mixed = newest_build(&bare).map(|it| {
        format!("its snapshots are of different work ({}), so they have no one cost", it.change)
    });
    let costs = budget.limits.iter().filter(|limit| unit_of(limit.measure).is_some()).count();
    let check = |limit: &Limit| {
        let views = side.frames.iter().map(|known| &known.view);
        let selections: Vec<_> =
            views.zip(frames).map(|(view, it)| select(limit, view, it.categories)).collect();
        let is_empty = |it: &Selection| it.passes.is_empty() && it.draws.is_empty();
        if limit.scope != Scope::Frame && selections.iter().all(is_empty) {
            return Err(matches_nothing(
                limit,
                &side.last().view,
                frames[frames.len() - 1].categories,
            ));
        }
        let (outcome, message) = match (unit_of(limit.measure), &mixed) {
            (Some(_), Some(why)) => (CheckOutcome::CannotTell, why.clone()),
            (Some(unit), None) => judge_cost(limit, &side, &selections, (unit, 1.0 / costs as f64)),
            (None, _) => judge_count(limit, &side, &selections),
        };
        Ok(CheckCase {
            suite: CheckSuite::Budget,
            name: format!("{}: {}", limit.place(), limit.measure.name()),
            outcome,
            message,
            causes: Vec::new(),
            api_id: None,
        })
    };
    budget.limits.iter().map(check).collect()
}

fn unit_of(measure: Measure) -> Option<CostUnit> {
    match measure {
        Measure::Milliseconds => Some(CostUnit::Ns),
        Measure::Clocks => Some(CostUnit::Clocks),
        _ => None,
    }
}

fn select(limit: &Limit, view: &FrameView<'_>, categories: &[String]) -> Selection {
    let pattern = WildMatch::new(&limit.pattern);
    // One label, or several in a row, as in "Main pass/Lake".
    let holds = |markers: &[String]| {
        (0..markers.len()).any(|start| {
            let mut path = String::new();
            markers[start..].iter().any(|marker| {
                path += marker;
                let is_match = pattern.matches(&path);
                path.push('/');
                is_match
            })
        })
    };
    let frame = view.frame;
    let is_whole: Vec<bool> = (frame.passes.iter())
        .map(|pass| match limit.scope {
            Scope::Frame => true,
            Scope::Pass => {
                holds(&pass.markers)
                    || pass.name.iter().chain([&pass_name(pass)]).any(|it| pattern.matches(it))
            }
            Scope::Marker => holds(&pass.markers),
            Scope::Category => false,
        })
        .collect();
    let category = WildMatch::new(&limit.pattern.to_lowercase());
    let is_selected = |at: &usize| {
        let draw = view.draw(*at);
        draw.pass_id.is_some_and(|id| is_whole[id as usize])
            || match limit.scope {
                Scope::Frame => true,
                Scope::Pass => false,
                Scope::Marker => holds(&draw.markers),
                Scope::Category => {
                    categories.get(*at).is_some_and(|it| category.matches(&it.to_lowercase()))
                }
            }
    };
    Selection {
        passes: (0..frame.passes.len()).filter(|at| is_whole[*at]).collect(),
        draws: (0..frame.draws.len()).filter(is_selected).collect(),
    }
}

fn matches_nothing(limit: &Limit, view: &FrameView<'_>, categories: &[String]) -> BudgetError {
    let frame = view.frame;
    let names: BTreeSet<String> = match limit.scope {
        Scope::Category => categories.iter().cloned().collect(),
        Scope::Marker => frame.draws.iter().flat_map(|draw| view.markers(draw)).cloned().collect(),
        _ => frame.passes.iter().map(pass_name).collect(),
    };
    // Those that begin alike come first, since a slip is more often near the end.
    let wanted = limit.pattern.to_lowercase();
    let mut names: Vec<_> = names.into_iter().collect();
    names.sort_by_cached_key(|name| {
        let shared =
            name.to_lowercase().chars().zip(wanted.chars()).take_while(|(a, b)| a == b).count();
        std::cmp::Reverse(shared)
    });
    let more = if names.len() > NAMES_SHOWN { ", and more" } else { "" };
    let shown: Vec<_> = names.iter().take(NAMES_SHOWN).map(|name| format!("\"{name}\"")).collect();
    let shown = if shown.is_empty() { "none".to_owned() } else { shown.join(", ") };
    let cause = format!("{} matches nothing; the frame has {shown}{more}", limit.place());
    BudgetError { line: limit.scope_line, cause }
}

/// A count has no noise, so the greatest among the frames is held to the limit.
fn judge_count(limit: &Limit, side: &Side<'_>, selections: &[Selection]) -> (CheckOutcome, String) {
    let (mut greatest, mut uncounted) = (0.0_f64, 0);
    for (known, selection) in side.frames.iter().zip(selections) {
        let view = &known.view;
        let of_draw = |draw: &Draw| match limit.measure {
            Measure::Dispatches => Some(f64::from(!rasterizes(draw))),
            _ if !rasterizes(draw) => Some(0.0),
            Measure::Vertices => view.vertices(draw),
            Measure::Triangles => view.triangles(draw),
            Measure::Pixels => view.pixels(draw),
            _ => Some(1.0),
        };
        let draws = selection.draws.iter().map(|at| view.draw(*at));
        let counts = draws.map(|draw| of_draw(draw).or(is_other_command(draw).then_some(0.0)));
        let total = if limit.measure == Measure::Passes {
            let drawn_in =
                selection.draws.iter().filter_map(|at| Some(view.draw(*at).pass_id? as usize));
            drawn_in.chain(selection.passes.iter().copied()).collect::<BTreeSet<_>>().len() as f64
        } else {
            uncounted = uncounted.max(counts.clone().filter(Option::is_none).count());
            counts.flatten().sum()
        };
        greatest = greatest.max(total);
    }
    let message = format!("{} of {} allowed", count(greatest), count(limit.most));
    let partial = side.frames.iter().find_map(|known| known.view.frame.partial.as_ref());
    if greatest > limit.most {
        (CheckOutcome::Failed, message)
    } else if let Some(why) = partial {
        (
            CheckOutcome::CannotTell,
            format!("{message}, but a frame is only partly captured ({why})"),
        )
    } else if uncounted > 0 {
        (
            CheckOutcome::CannotTell,
            format!("{message}, but {uncounted} of its draws were not counted"),
        )
    } else {
        (CheckOutcome::Passed, message)
    }
}

/// `weight` is this limit's part of the allowance of false alarms.
fn judge_cost(
    limit: &Limit,
    side: &Side<'_>,
    selections: &[Selection],
    (unit, weight): (CostUnit, f64),
) -> (CheckOutcome, String) {
    if let Some(flaw) = side.frames.iter().flat_map(|known| flaws(known.view.frame)).next() {
        return (CheckOutcome::CannotTell, flaw);
    }
    let (mut totals, mut missing, mut estimated, mut headroom) = (Vec::new(), None, 0.0, 0.0);
    for (at, Selection { passes, draws }) in selections.iter().enumerate() {
        let view = &side.frames[at].view;
        let is_loose = |draw: &usize| {
            view.draw(*draw).pass_id.is_none_or(|id| passes.binary_search(&(id as usize)).is_err())
        };
        let loose: Vec<usize> = draws.iter().copied().filter(is_loose).collect();
        let total = side.total(at, (passes, &loose), unit);
        let lacks = [(total.missing_draws, "draws"), (total.missing_passes, "passes")];
        missing = missing.max(lacks.into_iter().find(|(count, _)| *count > 0));
        estimated += total.estimated / selections.len() as f64;
        headroom += total.headroom / selections.len() as f64;
        totals.extend(total.cost.map(|cost| (side.runs[at], cost)));
    }
    if totals.is_empty() {
        let what = if unit == CostUnit::Ns { "GPU time" } else { "clocks" };
        return (CheckOutcome::CannotTell, format!("the capture has no {what} for it"));
    }
    let most = if unit == CostUnit::Ns { limit.most * 1e6 } else { limit.most };
    let unless_short = |message: String| match missing {
        None => (CheckOutcome::Passed, message),
        Some((count, what)) => (
            CheckOutcome::CannotTell,
            format!("{message}, but no cost is known for {count} of its {what}"),
        ),
    };
    // Draws that hide others can cost less than nothing, and then there is no logarithm.
    let level = Level::of(&totals).filter(|level| level.log.is_finite());
    let Some(level) = level else {
        let greatest = totals.iter().map(|it| it.1.value).fold(f64::MIN, f64::max);
        let [cost, allowed] = [greatest, most].map(|cost| cost_text(cost, Some(unit)));
        let message = format!("up to {cost} of {allowed} allowed");
        return if greatest > most {
            (CheckOutcome::CannotTell, message)
        } else {
            unless_short(message)
        };
    };
    let variance = Machine::new([side, side], Some(unit)).alone().variance(level, &[level]);
    let (low, high) = Quantity { value: level.log, variance }.interval();
    let [cost, low, high, allowed] =
        [level.cost(), low.exp(), high.exp(), most].map(|cost| cost_text(cost, Some(unit)));
    let message = format!("{cost} ({low} to {high}) of {allowed} allowed");
    let excess = Quantity { value: level.log - most.ln(), variance };
    if (level.cost() - estimated..level.cost() + headroom).contains(&most) {
        let part = cost_text(estimated, Some(unit));
        let message = format!(
            "{cost} of {allowed} allowed, but {part} of it is only estimated: set a budget for its pass, or raise --measure-for"
        );
        (CheckOutcome::CannotTell, message)
    } else if excess.value > 0.0 && is_beyond_noise(excess, weight) {
        (CheckOutcome::Failed, message)
    } else if excess.value > 0.0 {
        (CheckOutcome::CannotTell, format!("{message}: over, but within the noise between runs"))
    } else {
        unless_short(message)
    }
}
