//! Decides whether a build passes: against a baseline, against a budget, or both.

mod baseline;
mod budget;
mod limits;
mod output;

use serde::Serialize;

pub use baseline::against_baseline;
pub use budget::{Budget, BudgetError};
pub use limits::{Budgeted, against_budget};
pub use output::CheckReport;

/// The least slowdown that fails a check, in percent of the base frame.
pub const DEFAULT_THRESHOLD_PERCENT: f64 = 2.0;

/// The worse comes later.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CheckOutcome {
    Passed,
    CannotTell,
    Failed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CheckSuite {
    Baseline,
    Budget,
}

/// One thing that was checked. Its texts hold the app's own names.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CheckCase {
    pub suite: CheckSuite,
    /// "frame", "pass Shadows", "draw Main pass/Lake", "category UI: draws".
    pub name: String,
    pub outcome: CheckOutcome,
    pub message: String,
    /// What differs in its work.
    pub causes: Vec<String>,
    /// Of a draw, on the new side.
    pub api_id: Option<u64>,
}

impl CheckOutcome {
    pub fn of(cases: &[CheckCase]) -> Self {
        cases.iter().map(|case| case.outcome).max().unwrap_or(Self::CannotTell)
    }

    pub fn words(self) -> &'static str {
        match self {
            Self::Passed => "passed",
            Self::CannotTell => "cannot tell",
            Self::Failed => "failed",
        }
    }
}
