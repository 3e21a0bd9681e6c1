//! A replay's raw times as figures. The JSON of these types is what `shader run --json` prints.

use drawscope_measure::median;
use drawscope_runner::{Job, Outcome, ShaderOutcome};
use serde::Serialize;

use super::Equality;
use crate::Summary;

/// Two pipelines with the same code can differ by this much, by where they lie in memory.
const LEAST_REAL_CHANGE: f64 = 0.01;

#[derive(Clone, Debug, Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub dispatch: Summary,
    pub workgroup_size: Option<[u32; 3]>,
    pub device: String,
    pub is_software: bool,
    /// What the replay enabled.
    pub extensions: Vec<String>,
    pub features: Vec<String>,
    pub restores_inputs: bool,
    /// The wall time of the timed runs' submits, and of waiting for them.
    pub submit_ns: f64,
    pub wait_ns: f64,
    /// Absent when no run was asked for.
    pub gpu: Option<Times>,
    pub sections: Vec<Section>,
    /// Against the outputs that were given as expected.
    pub expected: Option<Equality>,
    pub comparison: Option<Comparison>,
    /// The files that were written.
    pub files: Vec<String>,
    pub notes: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Times {
    pub cold_runs: usize,
    pub hot_runs: usize,
    /// Sums over those runs.
    pub cold_ns: f64,
    pub hot_ns: f64,
    /// Of one hot run, like the rest.
    pub mean_ns: f64,
    pub median_ns: f64,
    /// The median's 95% interval; absent with fewer than 6 runs.
    pub median_ns_low: Option<f64>,
    pub median_ns_high: Option<f64>,
}

/// What lies between a `StartCounter` and its stops.
#[derive(Clone, Debug, Serialize)]
pub struct Section {
    pub name: String,
    /// Of the entry point's ticks on the shader clock. Absent if that clock did not advance.
    pub share: Option<f64>,
    pub ticks_per_invocation: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Of the other shader.
    pub gpu: Option<Times>,
    pub sections: Vec<Section>,
    /// The original's time over the other's: the median of pairs of runs, and its 95% interval.
    pub speed_up: Option<f64>,
    pub speed_up_low: Option<f64>,
    pub speed_up_high: Option<f64>,
    pub verdict: Verdict,
    pub outputs: Equality,
    /// Two runs of the original left the same bytes.
    pub is_repeatable: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Faster,
    Slower,
    /// The interval reaches to within 1% of no change.
    NoClearDifference,
    /// There is no interval.
    Unknown,
}

impl Report {
    pub(super) fn of(
        dispatch: Summary,
        job: &Job,
        outcome: &Outcome,
        mut notes: Vec<String>,
    ) -> Self {
        let first = &outcome.shaders[0];
        if first.cold_ns.is_empty() && (1..6).contains(&first.hot_ns.len()) {
            let note = "the first run may include compiling and warming up: add -m 3 -n 20, or --measure-for 1";
            notes.push(note.to_owned());
        }
        if outcome.shaders.iter().any(|it| it.sections.is_some()) {
            let note = "a section's share includes waiting for other subgroups, so it is not its share of the work";
            notes.push(note.to_owned());
        }
        Self {
            dispatch,
            workgroup_size: job.shaders[0].workgroup_size,
            device: outcome.device.clone(),
            is_software: outcome.is_software,
            extensions: outcome.extensions.clone(),
            features: outcome.features.clone(),
            restores_inputs: job.settings.restores,
            submit_ns: outcome.submit_ns,
            wait_ns: outcome.wait_ns,
            gpu: Times::of(first, outcome.tick_ns),
            sections: sections(first, &mut notes),
            expected: None,
            comparison: None,
            files: Vec::new(),
            notes,
        }
    }
}

impl Times {
    fn of(runs: &ShaderOutcome, tick_ns: f64) -> Option<Self> {
        let (median_ns, interval) = median(&runs.hot_ns)?;
        let total = |runs: &[f64]| runs.iter().fold(0.0, |sum, ns| sum + ns);
        Some(Self {
            cold_runs: runs.cold_ns.len(),
            hot_runs: runs.hot_ns.len(),
            cold_ns: total(&runs.cold_ns),
            hot_ns: total(&runs.hot_ns),
            mean_ns: total(&runs.hot_ns) / runs.hot_ns.len() as f64,
            median_ns,
            // Many runs may read the same number of ticks.
            median_ns_low: interval.map(|[low, _]| low.min(median_ns - tick_ns).max(0.0)),
            median_ns_high: interval.map(|[_, high]| high.max(median_ns + tick_ns)),
        })
    }
}

fn sections(runs: &ShaderOutcome, notes: &mut Vec<String>) -> Vec<Section> {
    let Some(counted) = &runs.sections else { return Vec::new() };
    if counted.left_out > 0 {
        let (left_out, all) = (counted.left_out, counted.left_out + counted.invocations);
        notes.push(format!("the sections leave out {left_out} of {all} invocations, in which the shader clock wrapped"));
    }
    let ratio = |ticks: u64, whole: u64| {
        (counted.entry_point_ticks > 0).then(|| ticks as f64 / whole as f64)
    };
    let section = |(name, ticks): &(String, u64)| Section {
        name: name.clone(),
        share: ratio(*ticks, counted.entry_point_ticks),
        ticks_per_invocation: ratio(*ticks, counted.invocations),
    };
    counted.ticks.iter().map(section).collect()
}

impl Comparison {
    pub(super) fn of(
        outcome: &Outcome,
        outputs: Equality,
        is_repeatable: bool,
        notes: &mut Vec<String>,
    ) -> Self {
        let (original, other) = (&outcome.shaders[0], &outcome.shaders[1]);
        let (speed_up, interval) =
            speed_up(&original.hot_ns, &other.hot_ns, outcome.tick_ns).unzip();
        let interval = interval.flatten();
        Self {
            gpu: Times::of(other, outcome.tick_ns),
            sections: sections(other, notes),
            speed_up,
            speed_up_low: interval.map(|[low, _]| low),
            speed_up_high: interval.map(|[_, high]| high),
            verdict: verdict(interval),
            outputs,
            is_repeatable,
        }
    }
}

/// A lasting disturbance slows both runs of a pair alike, and leaves their ratio as it is.
fn speed_up(original: &[f64], other: &[f64], tick_ns: f64) -> Option<(f64, Option<[f64; 2]>)> {
    let pairs = original.iter().zip(other).filter(|(a, b)| **a > 0.0 && **b > 0.0);
    let (ratios, shorter): (Vec<f64>, Vec<f64>) = pairs.map(|(a, b)| (a / b, a.min(*b))).unzip();
    let ((ratio, interval), (shorter, _)) = median(&ratios).zip(median(&shorter))?;
    let one_tick = 1.0 + tick_ns / shorter;
    Some((
        ratio,
        interval.map(|[low, high]| [low.min(ratio / one_tick), high.max(ratio * one_tick)]),
    ))
}

fn verdict(interval: Option<[f64; 2]>) -> Verdict {
    match interval {
        None => Verdict::Unknown,
        Some([low, _]) if low > 1.0 + LEAST_REAL_CHANGE => Verdict::Faster,
        Some([_, high]) if high < 1.0 - LEAST_REAL_CHANGE => Verdict::Slower,
        Some(_) => Verdict::NoClearDifference,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_speed_up_outlasts_load_and_a_stall_and_is_never_surer_than_the_clock() {
        let original = [100.0, 100.0, 200.0, 240.0, 900.0, 160.0, 100.0, 100.0, 100.0, 100.0];
        let other = [50.0, 50.0, 100.0, 120.0, 50.0, 80.0, 50.0, 50.0, 50.0, 50.0];
        let (ratio, interval) = speed_up(&original, &other, 1.0).unwrap();
        assert_eq!((ratio, verdict(interval)), (2.0, Verdict::Faster));
        assert_eq!(verdict(speed_up(&other, &original, 1.0).unwrap().1), Verdict::Slower);

        let one_tick_apart = speed_up(&[156.0; 50], &[104.0; 50], 52.0).unwrap();
        assert_eq!(verdict(one_tick_apart.1), Verdict::NoClearDifference);
        assert_eq!(
            verdict(speed_up(&original[..5], &other[..5], 1.0).unwrap().1),
            Verdict::Unknown
        );
        assert_eq!(speed_up(&[0.0; 9], &[0.0; 9], 1.0), None);
    }
}
