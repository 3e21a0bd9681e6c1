//! Judges a comparison: only a slowdown beyond both the threshold and the noise fails.

use super::{CheckCase, CheckOutcome, CheckSuite};
use crate::diff::{
    CostChange, CostVerdict, Diff, Difference, DrawDiff, PairStatus, PassDiff, cost_text,
};
use crate::wording::numbers::percent;

/// A changed frame does not pass while it could be slower than the threshold by this share more.
const MOST_BLINDNESS: f64 = 0.10;
const MORE_DATA: &str = "record each side three times, taking turns, or raise --measure-for";
/// Of the changed draws in a pass that does not pass.
const MOST_SUSPECTS: usize = 3;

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
    let mut draws: Vec<_> = diff.draws.iter().filter_map(|draw| judge.draw(draw)).collect();
    let is_blamed = draws.iter().any(|case| case.outcome == CheckOutcome::Failed);
    if let Some(only) = judge.only_suspect().filter(|_| !is_blamed) {
        draws.retain(|case| case.api_id != only.api_id);
        draws.insert(0, only);
    }
    let passes = diff.passes.iter().map(|pass| judge.pass(pass, draws.is_empty()));
    let rest: Vec<_> = [judge.frame()].into_iter().chain(passes).collect();
    [draws, rest].concat()
}

impl Judge<'_> {
    fn frame(&self) -> CheckCase {
        let (cost, name) = (&self.diff.frame, "frame".to_owned());
        let mut change = cost.describe(self.diff.unit);
        let Some((high, base)) = cost.delta_high.zip(cost.base) else {
            return case(name, CheckOutcome::CannotTell, change);
        };
        if let Some(drift) = self.diff.drift.filter(|drift| drift.abs() > self.threshold) {
            let (size, way) = (percent(drift.abs()), if drift > 0.0 { "slower" } else { "faster" });
            change += &format!(", after {size} was put down to a {way} machine");
        }
        let is_unchanged = self.diff.passes.iter().all(|pass| pass.is_same_work);
        if self.is_regression(cost, PairStatus::Paired) {
            case(name, CheckOutcome::Failed, change)
        } else if self.gap_may_hide(cost)
            || (cost.verdict == CostVerdict::Unmeasured && cost.gap.is_none())
        {
            case(name, CheckOutcome::CannotTell, change)
        } else if self.is_over(cost) {
            case(name, CheckOutcome::CannotTell, hidden_by_noise(&change))
        } else if self.stayed_slower(cost) {
            case(name, CheckOutcome::CannotTell, self.machine_or_build(cost))
        } else if is_unchanged {
            case(name, CheckOutcome::Passed, format!("{change}; nothing that is compared differs"))
        } else if high / base > self.threshold + MOST_BLINDNESS {
            case(name, CheckOutcome::CannotTell, hidden_by_noise(&change))
        } else {
            case(name, CheckOutcome::Passed, change)
        }
    }

    fn pass(&self, pass: &PassDiff, names_draws: bool) -> CheckCase {
        let change = pass.cost.describe(self.diff.unit);
        let share_of = |cost: Option<f64>| Some(cost? / self.diff.frame.base?);
        let is_unexplained = pass.drift.is_some_and(|drift| {
            drift.is_unexplained
                && share_of(pass.cost.base).is_some_and(|it| it * drift.share > self.threshold)
        });
        let is_unmeasured = pass.cost.delta.is_none()
            && share_of(pass.cost.base.or(pass.cost.new)) > Some(self.threshold);
        let (outcome, message) = if self.is_regression(&pass.cost, pass.status) {
            (CheckOutcome::Failed, change)
        } else if self.gap_may_hide(&pass.cost) {
            (CheckOutcome::CannotTell, change)
        } else if is_unexplained || self.stayed_slower(&pass.cost) {
            (CheckOutcome::CannotTell, self.machine_or_build(&pass.cost))
        } else if is_unmeasured {
            (CheckOutcome::CannotTell, change)
        } else {
            (CheckOutcome::Passed, change)
        };
        let mut causes = causes(pass.status, &pass.differences);
        if names_draws && outcome != CheckOutcome::Passed {
            let changed = self.diff.draws.iter().filter(|it| it.is_other_work() && it.is_in(pass));
            causes.extend(changed.take(MOST_SUSPECTS).map(DrawDiff::summary));
        }
        if outcome == CheckOutcome::CannotTell && pass.cost.gap.is_some() {
            let lacking =
                self.diff.draws.iter().filter(|it| it.cost.gap.is_some() && it.is_in(pass));
            causes.extend(lacking.take(MOST_SUSPECTS).map(without_cost));
        }
        CheckCase { causes, ..case(format!("pass {}", pass.name), outcome, message) }
    }

    fn draw(&self, draw: &DrawDiff) -> Option<CheckCase> {
        let change = || draw.cost.describe(self.diff.unit);
        let is_suspect = draw.status == PairStatus::Paired && draw.is_clearly_other_work();
        if self.is_regression(&draw.cost, draw.status) {
            Some(draw_case(draw, CheckOutcome::Failed, change()))
        } else if is_suspect && self.is_over(&draw.cost) {
            let message = format!("{}: within the noise; {MORE_DATA}", change());
            Some(draw_case(draw, CheckOutcome::CannotTell, message))
        } else {
            None
        }
    }

    /// What a change costs need not fall on its own draw: a larger texture evicts its neighbours'
    /// data from the caches. So where a pass or the frame fails, its one changed draw is named.
    fn only_suspect(&self) -> Option<CheckCase> {
        let passes = self.diff.passes.iter();
        let failed: Vec<_> = passes.filter(|it| self.is_regression(&it.cost, it.status)).collect();
        let (whole, cost) = match failed[..] {
            [pass] if pass.differences.is_empty() => ("its pass", &pass.cost),
            _ if self.diff.passes.iter().any(|pass| !pass.differences.is_empty()) => return None,
            _ => ("the frame", &self.diff.frame),
        };
        let is_within = |draw: &DrawDiff| failed.len() != 1 || draw.is_in(failed[0]);
        let mut changed = self.diff.draws.iter().filter(|it| it.is_other_work() && is_within(it));
        let draw = changed.next().filter(|it| it.new.is_some() && changed.next().is_none())?;
        let [own, all] = [&draw.cost, cost].map(|it| it.describe(self.diff.unit));
        let message = format!(
            "it is the only draw that changed in {whole}, which is {all}; its own part is {own}"
        );
        (self.is_regression(cost, PairStatus::Paired) && draw.cost.verdict != CostVerdict::Faster)
            .then(|| draw_case(draw, CheckOutcome::Failed, message))
    }

    /// Shares are blind to what slows all draws alike, and a capture does not record every cause of
    /// that. So a longer time passes as drift only after a run in which the new side kept up.
    fn stayed_slower(&self, cost: &CostChange) -> bool {
        let added = cost.least_new.zip(cost.base).map(|(new, base)| new - base);
        added.zip(self.diff.frame.base).is_some_and(|(added, all)| added > self.threshold * all)
    }

    fn machine_or_build(&self, cost: &CostChange) -> String {
        let [base, new] = [cost.base, cost.new].map(Option::unwrap_or_default);
        let [from, to] = [base, new].map(|it| cost_text(it, self.diff.unit));
        format!(
            "it took {} longer ({from} → {to}), and a slower build cannot be told from a slower \
             machine: record both sides again, taking turns",
            percent(new / base - 1.0)
        )
    }

    fn is_over(&self, cost: &CostChange) -> bool {
        cost.share > Some(self.threshold)
    }

    /// Whether it is over whatever the draws without a cost took: at the least nothing, and at the
    /// most anything.
    fn is_surely_over(&self, cost: &CostChange) -> bool {
        let Some(gap) = cost.gap else { return self.is_over(cost) };
        let least = |(share, delta): (f64, f64)| share * (1.0 - gap.base_cost / delta);
        gap.base_draws == 0 && cost.share.zip(cost.delta).map(least) > Some(self.threshold)
    }

    /// Whether the draws without a cost could take it over.
    fn gap_may_hide(&self, cost: &CostChange) -> bool {
        cost.gap.is_some_and(|gap| {
            let most = cost.delta.unwrap_or(0.0) + gap.new_cost;
            gap.new_draws > 0 || most > self.threshold * self.diff.frame.base.unwrap_or(0.0)
        })
    }

    /// Added work may stand in for work that was removed, so it counts only if the frame grew too.
    fn is_regression(&self, cost: &CostChange, status: PairStatus) -> bool {
        cost.verdict == CostVerdict::Slower
            && self.is_surely_over(cost)
            && (status == PairStatus::Paired || self.is_surely_over(&self.diff.frame))
    }
}

fn hidden_by_noise(change: &str) -> String {
    format!("{change}: the noise could hide a regression; {MORE_DATA}")
}

fn without_cost(draw: &DrawDiff) -> String {
    let is_new = draw.cost.gap.is_some_and(|gap| gap.new_draws > 0);
    let (side, place) = if is_new { ("new", draw.new) } else { ("base", draw.base) };
    let id = place.map(|place| place.api_id).unwrap_or_default();
    format!("{} (draw {id}) has no cost on the {side} side", draw.name)
}

fn draw_case(draw: &DrawDiff, outcome: CheckOutcome, message: String) -> CheckCase {
    let name = format!("draw {}", draw.marker.as_ref().unwrap_or(&draw.name));
    CheckCase {
        causes: causes(draw.status, &draw.differences),
        api_id: draw.new.map(|place| place.api_id),
        ..case(name, outcome, message)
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
