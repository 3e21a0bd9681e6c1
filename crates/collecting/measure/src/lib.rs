//! Finds what each draw of a pass costs, by replaying the pass with draws left out.
//!
//! This crate decides what to time next, when to stop, and how sure a result is. It knows no
//! graphics API: it works through [`Gpu`]. The method is described in `docs/measuring.md`.

mod ablation;
mod experiments;
mod masks;
mod pass;
mod screening;
mod statistics;
mod subjects;
mod thinning;
mod trials;
mod verdict;

use std::time::Duration;

use drawscope_capture::{Method, WorkCounts};
use drawscope_protocol::Variant;
pub use experiments::{Changed, Outcome, Subject, run_experiments, share_for_experiments};
pub use masks::{only, without};
pub use pass::{PassTimes, measure_pass};
pub use statistics::{level, median, sum};
pub use subjects::choose_subjects;

/// Why a GPU's times cannot be used although it gave them.
pub const STOPPED_CLOCK: &str = "the GPU's clock did not advance";
pub const OUT_OF_TIME: &str = "the time allowed for measuring ran out";
/// A draw with less of its pass is not searched for, even if few draws have more.
const LEAST_SOUGHT: f64 = 0.02;

/// Replays one paused unit of work. An error is a reason that a user can read.
pub trait Gpu {
    /// Runs `variants[i]` for each `i` in `order`, and returns the nanoseconds of each run.
    fn time(&mut self, variants: &[Variant], order: &[u32]) -> Result<Vec<f64>, String>;
    /// For each repeat, for each draw: nanoseconds since the timestamp before it.
    fn stamp(&mut self, repeats: u32) -> Result<Vec<Vec<f64>>, String>;
    /// What [`stamp`](Self::stamp) reads: `Timestamp`, or `Elapsed` for a timer that sums over tiles.
    fn stamp_method(&self) -> Method;
    fn count(&mut self, variant: &Variant) -> Result<Vec<WorkCounts>, String>;
    /// The wall-clock time since any fixed moment.
    fn now(&self) -> Duration;
    /// The length of a timestamp tick.
    fn tick_ns(&self) -> f64;
}

/// What is known of a draw before it is timed.
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawFacts {
    pub pipeline_id: Option<u64>,
    /// In the intact pass.
    pub work: WorkCounts,
    /// It writes depth or stencil, so the pass may be slower without it.
    pub may_hide_others: bool,
}

impl DrawFacts {
    /// A rough amount of work, in shaded pixels. Only its ratio between draws is used.
    fn weight(&self) -> f64 {
        const PER_DRAW: f64 = 200.0;
        const PER_VERTEX: f64 = 4.0;
        let work = &self.work;
        let number = |count: Option<u64>| count.unwrap_or(0) as f64;
        // Some drivers count fragments that an early depth test then rejects.
        let pixels = 0.75 * number(work.samples_passed.or(work.fragments))
            + 0.25 * number(work.fragments.or(work.samples_passed));
        PER_DRAW + PER_VERTEX * number(work.vertices) + pixels + number(work.compute_invocations)
    }
}
