//! Samples a machine for as long as someone keeps asking, however many do.

use std::collections::HashMap;
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use drawscope_telemetry::{History, Sample, clock, throttling};
use parking_lot::Mutex;
use serde::Serialize;

use super::{Machine, MissingMetric, Monitor, TelemetryMetric, rounded};
use crate::{Error, Result, Service};

const INTERVAL: Duration = Duration::from_millis(250);
const SPAN: Duration = Duration::from_secs(120);
/// Sampling stops once nobody has asked for this long.
const LINGER: Duration = Duration::from_secs(10);
/// How far back throttling is still told of.
const RECENT_NS: i64 = 5_000_000_000;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LiveTelemetry {
    pub interval_ms: u64,
    /// On the server's clock, which counts from its boot.
    pub times_ms: Vec<i64>,
    pub series: Vec<LiveSeries>,
    /// Why the machine has run slower than it can in the last five seconds, if it has.
    pub throttled: Option<String>,
    /// The backends that offer nothing, by their names, and the metrics that have lost a value.
    pub problems: Vec<MissingMetric>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct LiveSeries {
    #[serde(flatten)]
    pub metric: TelemetryMetric,
    /// One for each time; null where it could not be read.
    pub values: Vec<Option<f64>>,
}

#[derive(Default)]
pub(crate) struct Watches(Arc<ByMachine>);

type ByMachine = Mutex<HashMap<Machine, Watch>>;

struct Watch {
    history: History,
    monitor: Monitor,
    asked: Instant,
}

impl Service {
    /// The last two minutes' samples that came after `after_ms`. The first call starts the sampling.
    pub fn live_telemetry(
        &self,
        machine: &Machine,
        after_ms: Option<i64>,
        with_details: bool,
    ) -> Result<LiveTelemetry> {
        let watches = &self.watches.0;
        // A phone that is slow to answer must not hold up those who watch another machine.
        let started = !watches.lock().contains_key(machine);
        let started = started.then(|| Watch::start(machine)).transpose()?;
        let mut all = watches.lock();
        if let Some(watch) = started.filter(|_| !all.contains_key(machine)) {
            all.insert(machine.clone(), watch);
            let (watches, machine) = (Arc::downgrade(watches), machine.clone());
            thread::spawn(move || end_when_forgotten(&watches, &machine));
        }
        let Some(watch) = all.get_mut(machine) else {
            drop(all);
            return self.live_telemetry(machine, after_ms, with_details);
        };
        if let Some(reason) = watch.monitor.lost() {
            all.remove(machine);
            return Err(Error::Conflict(reason));
        }
        watch.asked = Instant::now();
        Ok(watch.report(after_ms, with_details))
    }
}

impl Watch {
    fn start(machine: &Machine) -> Result<Self> {
        let monitor = Monitor::open(machine, &[])?;
        let telemetry = &monitor.telemetry;
        let history = History::start(telemetry, telemetry.choose(|_| true)?, INTERVAL, SPAN)?;
        Ok(Self { history, monitor, asked: Instant::now() })
    }

    fn report(&self, after_ms: Option<i64>, with_details: bool) -> LiveTelemetry {
        let (metrics, all) = (self.history.metrics(), self.history.samples(0..=i64::MAX));
        let ms = |sample: &Sample| sample.time_ns / 1_000_000;
        let new = &all[all.partition_point(|sample| Some(ms(sample)) <= after_ms)..];
        let shown = metrics.iter().enumerate().filter(|(_, it)| with_details || !it.is_detail);
        let series = shown.map(|(at, metric)| LiveSeries {
            metric: metric.into(),
            values: new.iter().map(|it| it.values[at].as_ref()?.number().map(rounded)).collect(),
        });
        let recently = clock::now_ns() - RECENT_NS..=i64::MAX;
        let reasons = throttling::judge(metrics, &all, recently, |_| true).reasons;
        let unavailable = self.monitor.telemetry.capabilities().iter().filter_map(|it| {
            Some(MissingMetric { key: it.backend.to_owned(), reason: it.unavailable.clone()? })
        });
        LiveTelemetry {
            interval_ms: INTERVAL.as_millis() as u64,
            times_ms: new.iter().map(ms).collect(),
            series: series.collect(),
            throttled: (!reasons.is_empty()).then(|| reasons.join("; ")),
            problems: unavailable
                .chain(self.history.problems().into_iter().map(Into::into))
                .collect(),
        }
    }
}

fn end_when_forgotten(watches: &Weak<ByMachine>, machine: &Machine) {
    loop {
        thread::sleep(LINGER / 4);
        let Some(watches) = watches.upgrade() else { return };
        let mut all = watches.lock();
        if all.get(machine).is_none_or(|watch| watch.asked.elapsed() >= LINGER) {
            let watch = all.remove(machine);
            drop(all);
            return drop(watch);
        }
    }
}
