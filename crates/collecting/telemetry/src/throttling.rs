//! Tells from samples whether a device ran slower than it can.

use std::ops::RangeInclusive;

use crate::{Metric, Sample, Signal};

/// A governor lowers the clock of a GPU with time to spare. Above this load, none does.
const BUSY_PERCENT: f64 = 80.0;
/// Boost clocks wander by a few percent.
const LEAST_FALL: f64 = 0.05;
/// Drivers average the load over as much as a second, so for that long an idle GPU can look busy.
const LEAST_FALL_NS: i64 = 1_200_000_000;

/// Each entry is a clause, to follow "throttled: ".
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Verdict {
    pub reasons: Vec<String>,
    /// Limits that never moved, as when the user has locked a clock.
    pub steady_limits: Vec<String>,
}

type Points = Vec<(i64, f64)>;

/// Judges the time `during_ns` by the metrics that are relevant. Samples from before it show what
/// the device could do.
pub fn judge(
    metrics: &[Metric],
    samples: &[Sample],
    during_ns: RangeInclusive<i64>,
    is_relevant: impl Fn(&Metric) -> bool,
) -> Verdict {
    let points = |key: &str| -> Points {
        let Some(at) = metrics.iter().position(|metric| metric.key == key) else { return vec![] };
        let point = |it: &Sample| Some((it.time_ns, it.values[at].as_ref()?.number()?));
        samples.iter().filter(|it| it.time_ns <= *during_ns.end()).filter_map(point).collect()
    };
    let mut verdict = Verdict::default();
    for metric in metrics.iter().filter(|metric| is_relevant(metric)) {
        let Some(signal) = &metric.signal else { continue };
        let (all, name) = (points(&metric.key), &metric.name);
        let during = || all.iter().filter(|(ns, _)| during_ns.contains(ns)).map(|(_, it)| *it);
        let Some((low, high)) = during().reduce(f64::min).zip(during().reduce(f64::max)) else {
            continue;
        };
        let reason = match signal {
            Signal::Cooling if high <= 0.0 => None,
            Signal::Cooling if metric.unit == "%" => Some(format!("{name} reached {high:.0}%")),
            Signal::Cooling => Some(format!("{name} was on")),
            Signal::Allowance => (low < 100.0).then(|| format!("{name} fell to {low:.0}%")),
            Signal::GpuClockLimit { top } => {
                let highest = all.iter().map(|(_, it)| *it).fold(high, f64::max);
                if let Some(top) = top.filter(|top| low == highest && low < *top) {
                    let limit = format!("{name} stayed at {low:.0} of {top:.0} MHz");
                    verdict.steady_limits.push(limit);
                }
                (low < highest).then(|| format!("{name} fell from {highest:.0} to {low:.0} MHz"))
            }
            Signal::GpuClock { load, limit } => {
                let loads = points(load);
                // Without the load, a fall may be mere idling, and the limit is the better witness.
                let fall = (!loads.is_empty() || points(limit).is_empty())
                    .then(|| fall(&all, &loads, *during_ns.start()));
                let when = if loads.is_empty() { "" } else { " under load" };
                let words = |(from, to)| format!("{name} fell from {from:.0} to {to:.0} MHz{when}");
                fall.flatten().map(words)
            }
        };
        verdict.reasons.extend(reason);
    }
    verdict
}

/// The highest clock of a busy GPU, and the lowest that it then kept to while still busy.
fn fall(clocks: &Points, loads: &Points, from_ns: i64) -> Option<(f64, f64)> {
    let is_busy = |ns: i64| {
        let at = loads.binary_search_by_key(&ns, |(ns, _)| *ns);
        loads.is_empty() || at.is_ok_and(|at| loads[at].1 >= BUSY_PERCENT)
    };
    let (mut peak, mut low_since, mut worst) = (0.0, None, None::<(f64, f64)>);
    for &(ns, clock) in clocks {
        if !is_busy(ns) {
            low_since = None;
        } else if clock > peak * (1.0 - LEAST_FALL) {
            (peak, low_since) = (clock.max(peak), None);
        } else if ns - *low_since.get_or_insert(ns) >= LEAST_FALL_NS
            && ns >= from_ns
            && worst.is_none_or(|(_, lowest)| clock < lowest)
        {
            worst = Some((peak, clock));
        }
    }
    worst
}
