//! Compares two builds: what pairs with what, what differs, and which changes of cost are real.
//!
//! `pairing` and `differences` look only at the work, `side`, `gaps`, `speed` and `costs` at its cost.

mod builds;
mod clocks;
mod costs;
mod differences;
mod gaps;
mod identity;
mod noise;
mod pairing;
mod result;
mod side;
mod speed;
mod spike;
mod suitability;

use drawscope_capture::Frame;

pub use builds::{NewestBuild, newest_build};
pub(crate) use identity::pass_name;
pub(crate) use noise::{Quantity, is_beyond_noise};
pub use result::*;
pub use side::is_same_run;
pub(crate) use side::{Level, Side};
pub(crate) use speed::Machine;
pub use spike::{SpikeAccount, SpikeCause, SpikeKind};
pub(crate) use suitability::flaws;

use crate::view::FrameView;
use costs::Costs;
use pairing::Pairing;

/// Each side is one or more frames of one build, oldest first. Ids in the result are those of each
/// side's last frame. The frames must have passed [`Frame::validate`].
///
/// # Panics
/// If a side is empty.
pub fn diff(base: &[&Frame], new: &[&Frame]) -> Diff {
    let (base, new) = (Side::new(base), Side::new(new));
    let pairing = Pairing::of(base.last(), new.last());
    let views = [&base.last().view, &new.last().view];
    let mut draws = draw_rows(&base, &new, &pairing);
    let mut passes = pass_rows(views, &pairing);
    let costs = Costs::new(&base, &new, &pairing, &draws, &passes);
    draws.iter_mut().for_each(|draw| draw.cost = costs.of_draw(draw));
    for (slot, pass) in passes.iter_mut().enumerate() {
        (pass.cost, pass.drift) = (costs.of_pass(slot), costs.drift_of(slot));
        pass.is_same_work = costs.is_same_work(slot);
    }
    let (frame, drift) = (costs.of_frame(), costs.drift());
    let (unit, noise, mut notes) = (costs.unit, costs.noise(), costs.gaps.notes());
    notes.extend(costs.lone_passes().map(|row| {
        format!(
            "the frame's change leaves out {}, which has a time on one side alone",
            passes[row].name
        )
    }));
    passes.retain(|pass| {
        pass.base_pass_id.or(pass.new_pass_id).is_some()
            || pass.cost.is_known()
            || pass.cost.gap.is_some()
    });
    let count = |test: fn(&DrawDiff) -> bool| draws.iter().filter(|draw| test(draw)).count();
    let counts = PairCounts {
        paired: count(|draw| draw.status == PairStatus::Paired),
        added: count(|draw| draw.status == PairStatus::Added),
        removed: count(|draw| draw.status == PairStatus::Removed),
        moved: count(|draw| draw.is_moved),
        changed: count(|draw| !draw.differences.is_empty()),
    };
    draws.sort_by(|a, b| b.rank().partial_cmp(&a.rank()).unwrap_or(std::cmp::Ordering::Equal));
    Diff {
        unit,
        frame,
        drift,
        noise,
        obstacles: suitability::obstacles(&base, &new, unit),
        notes,
        counts,
        spike: spike::account((views[0].frame, views[1].frame), &passes, &draws),
        passes,
        draws,
        shader_edits: Vec::new(),
    }
}

fn draw_rows(base: &Side<'_>, new: &Side<'_>, pairing: &Pairing) -> Vec<DrawDiff> {
    let (base, new) = (base.last(), new.last());
    let moved = pairing.moved_draws();
    let place = |view: &FrameView<'_>, draw_index: usize| {
        let draw = view.draw(draw_index);
        let is_estimated = draw.time.is_estimated();
        DrawPlace { api_id: draw.api_id(), draw_index, pass_id: draw.pass_id, is_estimated }
    };
    let row = |(from, to): (Option<usize>, Option<usize>)| {
        let (view, index) = to.map_or((&base.view, from.unwrap_or(0)), |to| (&new.view, to));
        let draw = view.draw(index);
        let markers = view.markers(draw);
        DrawDiff {
            name: view.name_of(&[index]).unwrap_or(&draw.call.name).to_owned(),
            marker: (!markers.is_empty()).then(|| markers.join("/")),
            status: PairStatus::of(from, to),
            is_moved: from.is_some_and(|from| moved[from]),
            base: from.map(|at| place(&base.view, at)),
            new: to.map(|at| place(&new.view, at)),
            cost: CostChange::default(),
            differences: (from.zip(to))
                .map(|(from, to)| differences::of_draws((base, from), (new, to)))
                .unwrap_or_default(),
        }
    };
    pairing.draws.rows().map(row).collect()
}

/// The last row is for draws that are in no pass.
fn pass_rows(views: [&FrameView<'_>; 2], pairing: &Pairing) -> Vec<PassDiff> {
    let row = |(from, to): (Option<usize>, Option<usize>)| {
        let base = from.and_then(|at| views[0].frame.passes.get(at));
        let new = to.and_then(|at| views[1].frame.passes.get(at));
        let count = |view: &FrameView<'_>, at: Option<usize>| Some(view.pass_draws.get(at?)?.len());
        PassDiff {
            name: new.or(base).map_or("Outside any pass".to_owned(), pass_name),
            status: PairStatus::of(from, to),
            base_pass_id: base.map(|pass| pass.id),
            new_pass_id: new.map(|pass| pass.id),
            base_draw_count: count(views[0], from),
            new_draw_count: count(views[1], to),
            cost: CostChange::default(),
            drift: None,
            is_same_work: false,
            differences: (base.zip(new))
                .map(|(base, new)| differences::of_passes(base, new))
                .unwrap_or_default(),
        }
    };
    pairing.passes.rows().map(row).collect()
}
