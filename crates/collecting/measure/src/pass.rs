//! The plan for one pass: baseline, screening, ablation, verdict.

use std::time::Duration;

use drawscope_capture::{GpuTime, Method};
use drawscope_protocol::Variant;

use crate::statistics::widened;
use crate::trials::Trials;
use crate::{DrawFacts, Gpu, STOPPED_CLOCK, ablation, only, screening, verdict};

/// A GPU raises its clocks within this much steady work.
const WARM_UP_SECONDS: f64 = 0.1;
/// A pass that is shorter is run three times, however little time is allowed.
const SHORT_RUN_SECONDS: f64 = 0.3;

#[derive(Clone, Debug, PartialEq)]
pub struct PassTimes {
    /// The intact pass.
    pub whole: GpuTime,
    /// The pass with no draws.
    pub empty: GpuTime,
    pub draws: Vec<GpuTime>,
}

impl PassTimes {
    pub fn missing(reason: &str, draws: usize) -> Self {
        let time = GpuTime::missing(reason);
        Self { whole: time.clone(), empty: time.clone(), draws: vec![time; draws] }
    }
}

/// It takes about `allowed`, or less when the intervals are tight. However little is allowed, it
/// runs the pass with its draws and without.
pub fn measure_pass(gpu: &mut dyn Gpu, draws: &[DrawFacts], allowed: Duration) -> PassTimes {
    let mut trials = Trials::new(gpu, allowed);
    let (full, empty) = (Variant::default(), only(&[], draws.len() as u32));
    let all = trials.compare(&full, &empty);
    // A driver may compile other code for a timed run than for a counted one, or the app's own.
    trials.compile(&full);
    trials.sample_once(&[all]);
    let warm_up = WARM_UP_SECONDS.min(trials.left(0.05));
    if warm_up > 4.0 * trials.run_seconds(&full) {
        // The first runs overstate what a run takes, so the second half is planned anew.
        trials.warm_up(&full, warm_up / 2.0);
        trials.warm_up(&full, warm_up / 2.0);
        trials.forget_runs();
        trials.sample_once(&[all]);
    }
    trials.sample(&[all], 7, 0.05);
    // A single run may hold a stall or a compile many times its own length.
    let pairs = trials.pairs(all);
    for _ in pairs..3 {
        if trials.run_seconds(&full) < SHORT_RUN_SECONDS {
            trials.sample_once(&[all]);
        }
    }
    match trials.level(&full) {
        Some(whole) if whole.ns > 0.0 => {}
        Some(_) => return PassTimes::missing(STOPPED_CLOCK, draws.len()),
        None => return PassTimes::missing(&trials.failure.unwrap_or_default(), draws.len()),
    }

    let screening = screening::screen(&mut trials, draws);
    let singles = ablation::ablate(&mut trials, draws, &screening);
    let mut draws = verdict::decide(&mut trials, draws, &screening, &singles);
    let whole = trials.level(&full).unwrap_or_default();
    for time in draws.iter_mut().filter(|time| time.method == Some(Method::Ablation)) {
        time.estimate = time.estimate.map(|saving| widened(saving, &whole));
    }
    let replayed = |variant| match trials.level(variant).filter(|level| level.ns > 0.0) {
        Some(level) => GpuTime::measured(level, Method::Replay),
        None => GpuTime::missing("it is shorter than a tick of the GPU's clock"),
    };
    PassTimes { whole: replayed(&full), empty: replayed(&empty), draws }
}
