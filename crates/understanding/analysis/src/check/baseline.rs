//! Judges a comparison: only a slowdown beyond both the threshold and the noise fails.

use super::{CheckCase, CheckOutcome, CheckSuite};
use crate::diff::{CostChange, CostVerdict, Diff, Difference, DrawDiff, PairStatus, PassDiff};
use crate::wording::numbers::percent;

/// A changed frame does not pass while it could be slower than the threshold by this share more.
const MOST_BLINDNESS: f64 = 0.10;
const MORE_DATA: &str = "record each side three times, taking turns, or raise --measure-for";

struct Judge<'a> {
    diff: &'a Diff,
    threshold: f64,
}

/// One case for the frame and for each pass, and one for each draw that does not pass.
pub fn against_baseline(diff: &Diff, threshold_percent: f64) -> Vec<CheckCase> {
    if !diff.obstacles.is_empty() {
        return vec![case("frame".to_owned(), CheckOutcome::CannotTell, diff.obstacles.join("; "))];
    }
    let judge = Judge { diff, threshold: threshold_percent / 100.0 };
    let draws = diff.draws.iter().filter_map(|draw| judge.draw(draw));
    draws.chain([judge.frame()]).chain(diff.passes.iter().map(|pass| judge.pass(pass))).collect()
}

impl Judge<'_> {
    fn frame(&self) -> CheckCase {
        let (cost, name) = (&self.diff.frame, "frame".to_owned());
        let mut change = cost.describe(self.diff.unit);
        if let Some(drift) = self.diff.drift.filter(|drift| *drift > self.threshold) {
            change += &format!(", after {} was put down to a slower machine", percent(drift));
        }
        let Some((high, base)) = cost.delta_high.zip(cost.base) else {
            return case(name, CheckOutcome::CannotTell, change);
        };
        let is_same_work = self.diff.passes.iter().all(|pass| pass.is_same_work);
        if self.is_regression(cost, PairStatus::Paired) {
            case(name, CheckOutcome::Failed, change)
        } else if is_same_work {
            case(name, CheckOutcome::Passed, format!("{change}; it does the same work"))
        } else if self.is_over(cost) || high / base > self.threshold + MOST_BLINDNESS {
            let message = format!("{change}: the noise could hide a regression; {MORE_DATA}");
            case(name, CheckOutcome::CannotTell, message)
        } else {
            case(name, CheckOutcome::Passed, change)
        }
    }

    fn pass(&self, pass: &PassDiff) -> CheckCase {
        let change = pass.cost.describe(self.diff.unit);
        let share_of = |cost: Option<f64>| Some(cost? / self.diff.frame.base?);
        let drift = pass.drift.filter(|drift| {
            drift.is_unexplained
                && share_of(pass.cost.base).is_some_and(|it| it * drift.share > self.threshold)
        });
        let is_unmeasured = pass.cost.delta.is_none()
            && share_of(pass.cost.base.or(pass.cost.new)) > Some(self.threshold);
        let (outcome, message) = if self.is_regression(&pass.cost, pass.status) {
            (CheckOutcome::Failed, change)
        } else if let Some(drift) = drift {
            let message = format!(
                "all of it took {} longer, which no change in its work accounts for. The machine \
                 may have been slower: record each side three times, taking turns",
                percent(drift.share)
            );
            (CheckOutcome::CannotTell, message)
        } else if is_unmeasured {
            (CheckOutcome::CannotTell, change)
        } else {
            (CheckOutcome::Passed, change)
        };
        let causes = causes(pass.status, &pass.differences);
        CheckCase { causes, ..case(format!("pass {}", pass.name), outcome, message) }
    }

    fn draw(&self, draw: &DrawDiff) -> Option<CheckCase> {
        let change = || draw.cost.describe(self.diff.unit);
        let is_suspect = draw.status == PairStatus::Paired && draw.is_clearly_other_work();
        let (outcome, message) = if self.is_regression(&draw.cost, draw.status) {
            (CheckOutcome::Failed, change())
        } else if is_suspect && self.is_over(&draw.cost) {
            (CheckOutcome::CannotTell, format!("{}: within the noise; {MORE_DATA}", change()))
        } else {
            return None;
        };
        let name = format!("draw {}", draw.marker.as_ref().unwrap_or(&draw.name));
        Some(CheckCase {
            causes: causes(draw.status, &draw.differences),
            api_id: draw.new.map(|place| place.api_id),
            ..case(name, outcome, message)
        })
    }

    fn is_over(&self, cost: &CostChange) -> bool {
        cost.share > Some(self.threshold)
    }

    /// Added work may stand in for work that was removed, so it counts only if the frame grew too.
    fn is_regression(&self, cost: &CostChange, status: PairStatus) -> bool {
        cost.verdict == CostVerdict::Slower
            && self.is_over(cost)
            && (status == PairStatus::Paired || self.is_over(&self.diff.frame))
    }
}

fn case(name: String, outcome: CheckOutcome, message: String) -> CheckCase {
    let suite = CheckSuite::Baseline;
    CheckCase { suite, name, outcome, message, causes: Vec::new(), api_id: None }
}

fn causes(status: PairStatus, differences: &[Difference]) -> Vec<String> {
    match status {
        PairStatus::Paired => differences.iter().map(|it| it.text.clone()).collect(),
        PairStatus::Added => vec!["it is new".to_owned()],
        PairStatus::Removed => vec!["it is gone".to_owned()],
    }
}
