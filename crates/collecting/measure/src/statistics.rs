//! Estimates and their 95% intervals.
//!
//! Whatever disturbs a run (another process, a cold cache, a clock that has not risen yet) makes
//! it slower and never faster. So a time is the mean of the faster half of its runs, and its
//! error comes from the same runs with the slower half capped, as in Yuen's test of trimmed means.
//!
//! A disturbance that lasts slows both runs of a pair by the same factor, which may be 2. So a
//! saving is first found as a share of its baseline, which that factor does not change.

use drawscope_capture::{Estimate, Interval};

/// With fewer runs, nothing is known of the noise.
const FEWEST_FOR_INTERVAL: usize = 3;
/// With fewer, even the whole range is less than 95% sure to hold the median.
const FEWEST_FOR_RANKS: usize = 6;

/// The time of something that was run several times. `None` if it never was.
pub fn level(runs: &[f64]) -> Option<Estimate> {
    let fast = FasterHalf::of(runs)?;
    let mut estimate = with_margin(fast.mean, margin(&fast.influence), runs.len());
    if let Some(interval) = &mut estimate.interval {
        interval.low_ns = interval.low_ns.max(0.0);
        // Some noise is no disturbance, and then the faster half is a little too low.
        interval.high_ns = interval.high_ns.max(fast.median.min(1.05 * fast.mean));
    }
    Some(estimate)
}

/// How much longer `first` takes than `second`, whose runs were made in pairs.
pub(crate) fn difference(first: &[f64], second: &[f64]) -> Option<Estimate> {
    let (first, second) = (FasterHalf::of(first)?, FasterHalf::of(second)?);
    let influence: Vec<f64> =
        first.influence.iter().zip(&second.influence).map(|(a, b)| a - b).collect();
    Some(with_margin(first.mean - second.mean, margin(&influence), influence.len()))
}

/// The share of the baseline's time that a change saves, and its margin: the median over pairs.
pub(crate) fn share_saved(baseline: &[f64], changed: &[f64]) -> Option<(f64, f64)> {
    let pairs = baseline.iter().zip(changed).filter(|(baseline, _)| **baseline > 0.0);
    let mut shares: Vec<f64> = pairs.map(|(baseline, changed)| 1.0 - changed / baseline).collect();
    shares.sort_by(f64::total_cmp);
    let count = shares.len() as f64;
    let margin = match shares.len() {
        0 => return None,
        1..FEWEST_FOR_INTERVAL => f64::INFINITY,
        FEWEST_FOR_INTERVAL..FEWEST_FOR_RANKS => {
            student_t(shares.len() - 1) * deviation(&shares) / count.sqrt()
        }
        _ => {
            let [low, high] = around_median(&shares);
            (high - low) / 2.0
        }
    };
    Some((quantile(&shares, 0.5), margin))
}

/// The median of any values, and its interval if there are enough of them to give one.
pub fn median(values: &[f64]) -> Option<(f64, Option<[f64; 2]>)> {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    let interval = (sorted.len() >= FEWEST_FOR_RANKS).then(|| around_median(&sorted));
    (!sorted.is_empty()).then(|| (quantile(&sorted, 0.5), interval))
}

/// The sign test's ranks, by the normal approximation.
fn around_median(sorted: &[f64]) -> [f64; 2] {
    let count = sorted.len() as f64;
    let reach = 0.98 * count.sqrt() / (count - 1.0);
    [0.5 - reach, 0.5 + reach].map(|share| quantile(sorted, share))
}

/// The margin of a share from one pair, judged by a variant against itself: A against A.
pub(crate) fn noise_floor(runs: &[f64]) -> Option<f64> {
    /// From the median size of a normal error to the 95% margin of a median of such errors.
    const TO_MARGIN: f64 = 1.483 * 1.253 * 1.96;
    let steps = runs.windows(2).map(|pair| (pair[0] / pair[1]).ln().abs());
    let mut steps: Vec<f64> = steps.filter(|step| step.is_finite()).collect();
    steps.sort_by(f64::total_cmp);
    (steps.len() >= FEWEST_FOR_INTERVAL).then(|| TO_MARGIN * quantile(&steps, 0.5))
}

/// Adds to a saving's interval the doubt in the time that it is a share of.
pub(crate) fn widened(saving: Estimate, whole: &Estimate) -> Estimate {
    with_margin(
        saving.ns,
        margin_of(&saving).hypot(doubt(whole) * saving.ns),
        saving.samples as usize,
    )
}

/// How far off a time may be, as a share of it. However unsure a scale is, it cannot turn a saving
/// into a loss, so this stays well under 1.
pub(crate) fn doubt(time: &Estimate) -> f64 {
    time.interval.map_or(f64::INFINITY, |it| it.high_ns / time.ns - 1.0).min(0.5)
}

fn quantile(sorted: &[f64], share: f64) -> f64 {
    let at = share.clamp(0.0, 1.0) * (sorted.len() - 1) as f64;
    let (below, above) = (sorted[at.floor() as usize], sorted[at.ceil() as usize]);
    below + (above - below) * at.fract()
}

/// The total of times. Their bounds are added too, since one disturbance can move them all.
pub fn sum(parts: impl IntoIterator<Item = Estimate>) -> Option<Estimate> {
    parts.into_iter().reduce(|a, b| Estimate {
        ns: a.ns + b.ns,
        interval: a
            .interval
            .zip(b.interval)
            .map(|(a, b)| Interval { low_ns: a.low_ns + b.low_ns, high_ns: a.high_ns + b.high_ns }),
        samples: a.samples.min(b.samples),
    })
}

/// Half the width of its interval, or infinity if it has none.
pub(crate) fn margin_of(estimate: &Estimate) -> f64 {
    estimate.interval.map_or(f64::INFINITY, |interval| (interval.high_ns - interval.low_ns) / 2.0)
}

pub(crate) fn with_margin(ns: f64, margin: f64, samples: usize) -> Estimate {
    let interval = Interval { low_ns: ns - margin, high_ns: ns + margin };
    Estimate { ns, interval: margin.is_finite().then_some(interval), samples: samples as u32 }
}

struct FasterHalf {
    mean: f64,
    /// Of all runs.
    median: f64,
    /// For each run, in order: how it moves the mean.
    influence: Vec<f64>,
}

impl FasterHalf {
    fn of(runs: &[f64]) -> Option<Self> {
        let mut sorted = runs.to_vec();
        sorted.sort_by(f64::total_cmp);
        let kept = runs.len().div_ceil(2);
        // Capping at the first run left out, not the last one kept, is safer with few runs.
        let cap = *sorted.get(kept).or(sorted.last())?;
        let scale = runs.len() as f64 / kept as f64;
        Some(Self {
            mean: sorted[..kept].iter().sum::<f64>() / kept as f64,
            median: quantile(&sorted, 0.5),
            influence: runs.iter().map(|run| run.min(cap) * scale).collect(),
        })
    }
}

fn margin(influence: &[f64]) -> f64 {
    if influence.len() < FEWEST_FOR_INTERVAL {
        return f64::INFINITY;
    }
    student_t(influence.len().div_ceil(2)) * deviation(influence) / (influence.len() as f64).sqrt()
}

fn deviation(values: &[f64]) -> f64 {
    let count = values.len() as f64;
    let mean = values.iter().sum::<f64>() / count;
    (values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() / (count - 1.0)).sqrt()
}

/// The 97.5th percentile of Student's t, as a series that is within 1% from 2 degrees of freedom.
fn student_t(freedom: usize) -> f64 {
    let x = 1.0 / freedom as f64;
    1.959_96 + x * (2.372_27 + x * (2.822_5 + x * (2.555_8 + x * 1.589_5)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_series_matches_the_table_of_t() {
        for (freedom, t) in [(2, 4.303), (3, 3.182), (5, 2.571), (10, 2.228), (100, 1.984)] {
            assert!((student_t(freedom) / t - 1.0).abs() < 0.01, "{freedom}");
        }
    }

    #[test]
    fn a_share_is_the_same_under_any_lasting_load_and_ignores_a_stall() {
        let baseline = [100.0, 100.0, 200.0, 240.0, 900.0, 160.0, 100.0];
        let changed = [75.0, 75.0, 150.0, 180.0, 75.0, 120.0, 75.0];
        assert_eq!(share_saved(&baseline, &changed).unwrap().0, 0.25);
        assert_eq!(share_saved(&[0.0; 4], &[0.0; 4]), None);
    }

    #[test]
    fn slow_runs_do_not_move_a_time_and_few_runs_have_no_interval() {
        assert_eq!(level(&[10.0, 900.0, 12.0, 14.0, 500.0, 15.0]).unwrap().ns, 12.0);
        assert_eq!(level(&[7.0]), Some(Estimate { ns: 7.0, interval: None, samples: 1 }));
        assert_eq!(level(&[7.0, 8.0]).unwrap().interval, None);
        assert_eq!(level(&[]), None);
    }
}
