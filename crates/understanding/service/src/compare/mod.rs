//! Compares builds: `diff`, `check`, and the trend across a project's versions.

mod check;
mod details;
mod sides;
mod trend;

pub use check::{CheckRequest, Checked, read_budget};
pub use drawscope_analysis::check::{
    CheckCase, CheckOutcome, CheckReport, CheckSuite, DEFAULT_THRESHOLD_PERCENT,
};
pub use drawscope_analysis::diff::*;
use serde::Serialize;
pub use sides::{ComparedSnapshot, Reach};
pub use trend::{Trend, TrendPoint, TrendSeries};

use crate::{Result, Service};
use sides::Side;

pub const DEFAULT_DRAW_COUNT: usize = 50;

#[derive(Clone, Debug)]
pub struct DiffRequest {
    /// Ids, names, `version:NAME`, capture files or folders of them, with commas between.
    pub base: String,
    pub new: String,
    /// The most draws to list.
    pub count: usize,
    /// Also list the draws in which nothing changed.
    pub all: bool,
    pub reach: Reach,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Compared {
    /// Oldest first. The ids of draws and passes are those of each side's last snapshot.
    pub base: Vec<ComparedSnapshot>,
    pub new: Vec<ComparedSnapshot>,
    #[serde(flatten)]
    pub diff: Diff,
    /// How many more draws a larger `count` would list.
    pub unlisted_draws: usize,
}

impl Service {
    pub fn diff(&self, request: &DiffRequest) -> Result<Compared> {
        let new = self.side(Some(&request.new), request.reach, None)?;
        let base = self.side(Some(&request.base), request.reach, Some(&new))?;
        let mut compared = compare(&base, &new);
        compared.keep_draws(request.count, |draw| request.all || draw.is_notable());
        Ok(compared)
    }
}

fn compare(base: &Side, new: &Side) -> Compared {
    let base = base.clone().newest_build();
    let apart = new.without(&base);
    let is_itself = apart.is_none();
    let new = apart.unwrap_or_else(|| new.clone()).newest_build();
    let mut diff = diff(&base.frames(), &new.frames());
    if is_itself {
        diff.obstacles.push("the two sides hold the same snapshots".to_owned());
    }
    diff.notes.extend(base.notes.iter().chain(&new.notes).cloned());
    details::fill_in(&mut diff, [base.last(), new.last()]);
    Compared { base: base.listed(), new: new.listed(), diff, unlisted_draws: 0 }
}

impl Compared {
    fn keep_draws(&mut self, count: usize, is_wanted: impl FnMut(&DrawDiff) -> bool) {
        self.diff.draws.retain(is_wanted);
        self.unlisted_draws = self.diff.draws.len().saturating_sub(count);
        self.diff.draws.truncate(count);
    }
}
