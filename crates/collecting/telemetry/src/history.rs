//! Keeps the latest samples of a run, for whoever asks later.

use std::collections::VecDeque;
use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use crate::{Choice, Error, Metric, Missing, Rates, Sample, Sampler, Telemetry, lock};

/// Dropping it stops the sampling.
pub struct History {
    metrics: Vec<Metric>,
    kept: Arc<Mutex<Kept>>,
    running: Option<(Sampler, JoinHandle<()>)>,
}

#[derive(Default)]
struct Kept {
    samples: VecDeque<Sample>,
    problems: Vec<Missing>,
}

impl History {
    /// Samples at each `interval`, and forgets what is older than `span`.
    pub fn start(
        telemetry: &Telemetry,
        choice: Choice,
        interval: Duration,
        span: Duration,
    ) -> Result<Self, Error> {
        let (sampler, batches) = telemetry.start(&choice, Rates::every(interval))?;
        let most = (span.as_nanos() / interval.as_nanos()).max(1) as usize;
        let kept = Arc::<Mutex<Kept>>::default();
        let filled = Arc::clone(&kept);
        let thread =
            thread::Builder::new().name("telemetry-history".to_owned()).spawn(move || {
                for batch in batches {
                    let mut kept = lock(&filled);
                    kept.samples.extend(batch.samples);
                    kept.problems.extend(batch.problems);
                    let excess = kept.samples.len().saturating_sub(most);
                    kept.samples.drain(..excess);
                }
            })?;
        Ok(Self { metrics: choice.metrics, kept, running: Some((sampler, thread)) })
    }

    /// In the order of a sample's values.
    pub fn metrics(&self) -> &[Metric] {
        &self.metrics
    }

    pub fn samples(&self, during_ns: RangeInclusive<i64>) -> Vec<Sample> {
        let kept = lock(&self.kept);
        kept.samples.iter().filter(|it| during_ns.contains(&it.time_ns)).cloned().collect()
    }

    /// The first reason why each metric lost a value.
    pub fn problems(&self) -> Vec<Missing> {
        lock(&self.kept).problems.clone()
    }
}

impl Drop for History {
    fn drop(&mut self) {
        if let Some((sampler, thread)) = self.running.take() {
            sampler.stop();
            thread.join().ok();
        }
    }
}
