//! Holds a build to a baseline and to a budget.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use drawscope_analysis::check::{
    Budget, BudgetError, Budgeted, CheckCase, CheckOutcome, CheckReport, DEFAULT_THRESHOLD_PERCENT,
    against_baseline, against_budget,
};
use serde::Serialize;

use super::sides::{ComparedSnapshot, Reach, Side};
use super::{Compared, DEFAULT_DRAW_COUNT, compare};
use crate::{Error, Result, Service};

const MAX_BUDGET_BYTES: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct CheckRequest {
    /// A side, as for `diff`; with none, the frames of the newest recording.
    pub snapshot: Option<String>,
    pub baseline: Option<String>,
    /// In percent of the baseline's frame.
    pub threshold: Option<f64>,
    /// What errors call the budget, and its TOML.
    pub budget: Option<(String, String)>,
    pub reach: Reach,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Checked {
    /// The worst of the cases'.
    pub outcome: CheckOutcome,
    pub snapshots: Vec<ComparedSnapshot>,
    /// In percent of the baseline's frame; null without a baseline.
    pub threshold: Option<f64>,
    pub cases: Vec<CheckCase>,
    pub comparison: Option<Compared>,
}

impl Service {
    pub fn check(&self, request: &CheckRequest) -> Result<Checked> {
        let threshold = request.threshold.unwrap_or(DEFAULT_THRESHOLD_PERCENT);
        if !(0.0..f64::INFINITY).contains(&threshold) {
            return Err(Error::Invalid(format!(
                "the threshold is {threshold}, and must be 0 or more"
            )));
        } else if request.baseline.is_none() && request.budget.is_none() {
            let cause = "there is nothing to check against: give a baseline, a budget, or both";
            return Err(Error::Invalid(cause.to_owned()));
        }
        let in_budget = |error: BudgetError| {
            let name = request.budget.as_ref().map_or("", |(name, _)| name);
            Error::Invalid(format!("{name}, {error}"))
        };
        let budget = request.budget.as_ref().map(|(_, text)| Budget::parse(text));
        let budget = budget.transpose().map_err(in_budget)?;
        let new = self.side(request.snapshot.as_deref(), request.reach, None)?;

        let (mut cases, mut comparison) = (Vec::new(), None);
        if let Some(baseline) = &request.baseline {
            let base = self.side(Some(baseline), request.reach, Some(&new))?;
            let mut compared = compare(&base, &new);
            let diff = &mut compared.diff;
            let is_alike = !diff.draws.iter().any(|draw| draw.is_clearly_other_work());
            if request.snapshot.is_none() && base.overlaps && is_alike && diff.obstacles.is_empty()
            {
                diff.obstacles.push(format!(
                    "the newest recording is one of \"{baseline}\" and looks like the others, so \
                     the new build may not have been recorded: name the snapshot to check"
                ));
            }
            cases = against_baseline(&compared.diff, threshold);
            compared.keep_draws(DEFAULT_DRAW_COUNT, |draw| draw.is_notable());
            comparison = Some(compared);
        }
        if let Some(budget) = &budget {
            let categories = self.categories(&new, budget.has_categories())?;
            let frames = new.frames().into_iter().zip(&categories);
            let frames: Vec<_> =
                frames.map(|(frame, categories)| Budgeted { frame, categories }).collect();
            cases.extend(against_budget(budget, &frames).map_err(in_budget)?);
        }
        Ok(Checked {
            outcome: CheckOutcome::of(&cases),
            snapshots: new.listed(),
            threshold: comparison.as_ref().map(|_| threshold),
            cases,
            comparison,
        })
    }

    /// Of each draw of each snapshot, with the user's corrections.
    fn categories(&self, side: &Side, is_wanted: bool) -> Result<Vec<Vec<String>>> {
        let of = |(snapshot, _): &(std::sync::Arc<crate::snapshot::Snapshot>, String)| {
            if !is_wanted {
                return Ok(Vec::new());
            }
            let columns = self.reader_of(snapshot)?.draw_columns()?;
            let category = |at| columns.category.get(at).unwrap_or_default().to_owned();
            Ok((0..snapshot.frame.draws.len()).map(category).collect())
        };
        side.snapshots.iter().map(of).collect()
    }
}

impl Checked {
    pub fn report(&self) -> CheckReport<'_> {
        CheckReport {
            name: self.snapshots.last().map_or("", |snapshot| &snapshot.name),
            cases: &self.cases,
            diff: self.comparison.as_ref().map(|compared| &compared.diff),
        }
    }
}

/// For [`CheckRequest::budget`].
pub fn read_budget(path: &Path) -> Result<(String, String)> {
    let wrong = |cause: &dyn std::fmt::Display| {
        Error::Invalid(format!("cannot read the budget {}: {cause}", path.display()))
    };
    let mut bytes = Vec::new();
    let read =
        File::open(path).and_then(|file| file.take(MAX_BUDGET_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| wrong(&cause))? as u64 > MAX_BUDGET_BYTES {
        return Err(wrong(&"it is over the limit of 1 MiB"));
    }
    Ok((path.display().to_string(), encoding_rs::UTF_8.decode(&bytes).0.into_owned()))
}
