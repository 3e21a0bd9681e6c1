//! Draws that have no cost, in passes whose cost is the sum of their draws'.
//!
//! Counted as 0, such a draw would look like a change. So it is left out of both sides' sums, and
//! what is left out is kept to say how far the true change may lie from the one that was found.

use super::side::Side;
use super::{CostChange, CostGap, CostVerdict, DrawDiff};
use crate::CostUnit;
use crate::view::is_other_command;

pub struct Gaps {
    /// For each side, by draw: what it adds to the gap of its pass.
    of_draws: [Vec<CostGap>; 2],
    /// Draws that do the same work on both sides, and have a cost on neither.
    never_measured: usize,
    pub of_frame: CostGap,
}

impl Gaps {
    pub fn new(sides: [&Side<'_>; 2], draws: &[DrawDiff], unit: Option<CostUnit>) -> Self {
        let of_draws = sides.map(|side| vec![CostGap::default(); side.last().draws.len()]);
        let mut gaps = Self { of_draws, never_measured: 0, of_frame: CostGap::default() };
        if let Some(unit) = unit {
            draws.iter().for_each(|draw| gaps.add(sides, draw, unit));
        }
        let all = |side: usize| (0..sides[side].last().draws.len()).map(move |at| (side, at));
        gaps.of_frame = gaps.of((0..2).flat_map(all));
        gaps
    }

    fn add(&mut self, sides: [&Side<'_>; 2], draw: &DrawDiff, unit: CostUnit) {
        let places = draw.places();
        let is_summed = [0, 1].map(|it| places[it].is_some_and(|at| sides[it].is_summed(at, unit)));
        let cost = |side: usize| sides[side].any_cost(places[side]?, unit, 0.0).map(|it| it.value);
        for side in (0..2).filter(|side| is_summed[*side] && cost(*side).is_none()) {
            let (at, other) = (places[side].unwrap_or_default(), 1 - side);
            let is_draw = !is_other_command(sides[side].last().view.draw(at));
            let is_in_other_total =
                places[other].is_some() && (!is_summed[other] || cost(other).is_some());
            if !(is_in_other_total || is_draw && draw.is_clearly_other_work()) {
                self.never_measured += usize::from(is_draw && side == 0);
                continue;
            }
            let own = &mut self.of_draws[side][at];
            *[&mut own.base_draws, &mut own.new_draws][side] = 1;
            if let Some((at, cost)) = places[other].zip(cost(other)).filter(|_| is_summed[other]) {
                let theirs = &mut self.of_draws[other][at];
                *[&mut theirs.base_cost, &mut theirs.new_cost][other] = cost;
            }
        }
    }

    /// Whether the sum of its pass does without this draw.
    pub fn leaves_out(&self, side: usize, draw: usize) -> bool {
        self.of_draws[side][draw] != CostGap::default()
    }

    /// Of the draws that are given by their side and their place in it.
    pub fn of(&self, draws: impl IntoIterator<Item = (usize, usize)>) -> CostGap {
        let add = |a: CostGap, b: CostGap| CostGap {
            base_draws: a.base_draws + b.base_draws,
            new_draws: a.new_draws + b.new_draws,
            base_cost: a.base_cost + b.base_cost,
            new_cost: a.new_cost + b.new_cost,
        };
        draws.into_iter().map(|(side, at)| self.of_draws[side][at]).fold(CostGap::default(), add)
    }

    pub fn notes(&self) -> Vec<String> {
        let gap = Some(self.of_frame).filter(|gap| *gap != CostGap::default());
        let gap = gap.map(|gap| format!("every change leaves out {}", gap.describe()));
        let never = (self.never_measured > 0).then(|| {
            format!(
                "every cost leaves out {} with no cost on either side, and the same work on both",
                super::result::draws_text(self.never_measured)
            )
        });
        gap.into_iter().chain(never).collect()
    }
}

impl CostGap {
    /// Gives the two costs back what was left out of them, and keeps the verdict only if it holds
    /// whatever the missing costs are.
    pub(super) fn qualify(self, change: CostChange) -> CostChange {
        if self == Self::default() {
            return change;
        }
        let with = |cost: Option<f64>, more: f64| match cost {
            Some(cost) => Some(cost + more),
            None => (more != 0.0).then_some(more),
        };
        let holds = match change.verdict {
            CostVerdict::Slower => self.base_draws == 0 && change.delta_low > Some(self.base_cost),
            CostVerdict::Faster => self.new_draws == 0 && change.delta_high < Some(-self.new_cost),
            _ => false,
        };
        CostChange {
            base: with(change.base, self.base_cost),
            new: with(change.new, self.new_cost),
            // It is only ever held against `base`.
            least_new: change.least_new.map(|least| least + self.base_cost),
            verdict: if holds { change.verdict } else { CostVerdict::Unmeasured },
            reason: (!holds).then(|| self.describe()),
            gap: Some(self),
            ..change
        }
    }
}
