//! The thread that samples. It keeps to a fixed grid of times, and never waits for its consumer.

use std::collections::HashSet;
use std::mem;
use std::sync::mpsc::{self, Receiver, SyncSender, TrySendError};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::backend::read_all;
use crate::{Backend, Choice, Error, Missing, Value, clock, lock};

/// Holds the backends between runs.
pub(crate) type Shelf = Arc<Mutex<Option<Vec<Box<dyn Backend>>>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rates {
    /// From one sample to the next.
    pub sampling: Duration,
    /// From one batch to the next. It is rounded up to a whole number of samples.
    pub streaming: Duration,
    /// How many batches may wait for the consumer before more are dropped.
    pub backlog: usize,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// When reading began, on [`clock`].
    pub time_ns: i64,
    /// One for each chosen metric.
    pub values: Vec<Option<Value>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Batch {
    pub samples: Vec<Sample>,
    /// Metrics that have lost a value for the first time in this run.
    pub problems: Vec<Missing>,
    /// Samples thrown away since the last batch, because the consumer was behind.
    pub dropped: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Totals {
    pub taken: u64,
    /// Of those taken.
    pub dropped: u64,
    /// Times on the grid that went by while a read was slow or the machine was busy.
    pub missed: u64,
}

/// A run. Dropping it stops it.
pub struct Sampler {
    stop: Arc<Stop>,
    thread: Option<JoinHandle<Totals>>,
    started_ns: i64,
}

#[derive(Default)]
struct Stop {
    is_asked: Mutex<bool>,
    changed: Condvar,
}

impl Rates {
    /// Delivers each sample as it is taken.
    pub fn every(interval: Duration) -> Self {
        Self { sampling: interval, streaming: interval, backlog: 1024 }
    }
}

impl Sampler {
    pub(crate) fn start(
        shelf: &Shelf,
        choice: &Choice,
        rates: Rates,
    ) -> Result<(Self, Receiver<Batch>), Error> {
        if !(Duration::from_millis(1)..=Duration::from_secs(3600)).contains(&rates.sampling) {
            return Err(Error::BadRate);
        }
        let backends = lock(shelf).take().ok_or(Error::Running)?;
        let (sender, receiver) = mpsc::sync_channel(rates.backlog.max(1));
        let mut run = Run {
            shelf: Arc::clone(shelf),
            backends,
            choice: choice.clone(),
            positions: (0..).zip(&choice.wanted).filter_map(|(at, it)| it.then_some(at)).collect(),
            sender,
            batch: Batch::default(),
            has_failed: HashSet::new(),
            totals: Totals::default(),
        };
        run.backends.iter_mut().for_each(|backend| backend.begin());
        let (stop, started_ns, started) = (Arc::<Stop>::default(), clock::now_ns(), Instant::now());
        let asked = Arc::clone(&stop);
        let thread = thread::Builder::new()
            .name("telemetry".to_owned())
            .spawn(move || run.until(&asked, started, rates))?;
        Ok((Self { stop, thread: Some(thread), started_ns }, receiver))
    }

    /// Sample N is due N intervals after this.
    pub fn started_ns(&self) -> i64 {
        self.started_ns
    }

    /// Delivers what has been sampled so far, and leaves the backends ready for another run.
    pub fn stop(mut self) -> Totals {
        self.join()
    }

    fn join(&mut self) -> Totals {
        *lock(&self.stop.is_asked) = true;
        self.stop.changed.notify_all();
        self.thread.take().and_then(|thread| thread.join().ok()).unwrap_or_default()
    }
}

impl Drop for Sampler {
    fn drop(&mut self) {
        self.join();
    }
}

impl Stop {
    fn comes_before(&self, deadline: Instant) -> bool {
        let left = deadline.saturating_duration_since(Instant::now());
        let waited = self.changed.wait_timeout_while(lock(&self.is_asked), left, |asked| !*asked);
        *waited.unwrap_or_else(PoisonError::into_inner).0
    }
}

struct Run {
    shelf: Shelf,
    backends: Vec<Box<dyn Backend>>,
    choice: Choice,
    /// Of the chosen metrics among all, rising.
    positions: Vec<usize>,
    sender: SyncSender<Batch>,
    batch: Batch,
    has_failed: HashSet<usize>,
    totals: Totals,
}

impl Run {
    fn until(&mut self, stop: &Stop, started: Instant, rates: Rates) -> Totals {
        let period = rates.sampling.as_nanos();
        let per_batch = rates.streaming.as_nanos().div_ceil(period).max(1);
        let mut tick = 1;
        while !stop.comes_before(started + Duration::from_nanos((tick * period) as u64)) {
            self.sample();
            let next = next_tick(tick, started.elapsed().as_nanos(), period);
            self.totals.missed += (next - tick - 1) as u64;
            if (next - 1) / per_batch > (tick - 1) / per_batch {
                self.deliver();
            }
            tick = next;
        }
        self.deliver();
        self.totals
    }

    fn sample(&mut self) {
        let mut sample =
            Sample { time_ns: clock::now_ns(), values: vec![None; self.positions.len()] };
        for (position, reading) in read_all(&mut self.backends, &self.choice.wanted) {
            let Ok(at) = self.positions.binary_search(&position) else { continue };
            let reason = match reading {
                Ok(Value::Number(number)) if !number.is_finite() => format!("it read {number}"),
                Ok(value) => {
                    sample.values[at] = Some(value);
                    continue;
                }
                Err(reason) => reason,
            };
            if self.has_failed.insert(at) {
                let key = self.choice.metrics[at].key.clone();
                self.batch.problems.push(Missing { key, reason });
            }
        }
        self.totals.taken += 1;
        self.batch.samples.push(sample);
    }

    fn deliver(&mut self) {
        if self.batch == Batch::default() {
            return;
        }
        if let Err(TrySendError::Full(batch) | TrySendError::Disconnected(batch)) =
            self.sender.try_send(mem::take(&mut self.batch))
        {
            let lost = batch.samples.len() as u64;
            self.totals.dropped += lost;
            self.batch = Batch { samples: Vec::new(), dropped: batch.dropped + lost, ..batch };
        }
    }
}

impl Drop for Run {
    fn drop(&mut self) {
        *lock(&self.shelf) = Some(mem::take(&mut self.backends));
    }
}

/// Times that have gone by are skipped: catching up would give a burst of samples about nothing.
fn next_tick(tick: u128, elapsed: u128, period: u128) -> u128 {
    tick.max(elapsed / period) + 1
}

#[cfg(test)]
mod tests {
    use super::next_tick;

    #[test]
    fn the_time_that_a_read_takes_does_not_move_the_grid() {
        assert_eq!(next_tick(1, 100, 100), 2);
        assert_eq!(next_tick(1, 199, 100), 2);
        assert_eq!(next_tick(1, 450, 100), 5);
    }
}
