//! The series that a snapshot holds: those sampled beside a recording, or imported.

use drawscope_capture::{Frame, Series};
use serde::Serialize;

use crate::{Result, Service, SnapshotId};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SnapshotTelemetry {
    /// Why the device ran slower than it can while the frame was measured, if it did.
    pub throttled: Option<String>,
    /// How long the frame was measured for; null for an import.
    pub measured_s: Option<f64>,
    pub series: Vec<SeriesSummary>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SeriesSummary {
    pub series_id: usize,
    /// Null for an imported series, as is `unit`.
    pub key: Option<String>,
    pub name: String,
    pub unit: Option<String>,
    pub category: Option<String>,
    pub process: Option<String>,
    pub sample_count: usize,
    /// While the frame was measured, or over all of an import. Null if no sample fell then.
    pub min: Option<f64>,
    pub mean: Option<f64>,
    pub max: Option<f64>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct SeriesSamples {
    pub series_id: usize,
    /// From when measuring began, or for an import from its first sample.
    pub times_s: Vec<f64>,
    pub values: Vec<f64>,
}

impl Service {
    pub fn telemetry(&self, id: SnapshotId) -> Result<SnapshotTelemetry> {
        let frame = &self.cached_snapshot(id)?.frame;
        let (from, to) = frame.measured_during.unwrap_or((i64::MIN, i64::MAX));
        let summary = |(series_id, series): (usize, &Series)| {
            let during = series.samples.iter().filter(|(ns, _)| (from..=to).contains(ns));
            let values: Vec<f64> = during.map(|(_, value)| *value).collect();
            let (count, values) = (values.len() as f64, values.iter().copied());
            SeriesSummary {
                series_id,
                key: series.key.clone(),
                name: series.name.clone(),
                unit: series.unit.clone(),
                category: series.category.clone(),
                process: series.process.clone(),
                sample_count: series.samples.len(),
                min: values.clone().reduce(f64::min),
                mean: values.clone().map(|value| value / count).reduce(|sum, part| sum + part),
                max: values.reduce(f64::max),
            }
        };
        Ok(SnapshotTelemetry {
            throttled: frame.throttled.clone(),
            measured_s: frame.measured_during.map(|_| seconds(from, to)),
            series: frame.series.iter().enumerate().map(summary).collect(),
        })
    }

    /// Of one series, or of all. A longer series than `max_points` is thinned, and keeps its peaks.
    pub fn telemetry_samples(
        &self,
        id: SnapshotId,
        series_id: Option<usize>,
        max_points: usize,
    ) -> Result<Vec<SeriesSamples>> {
        let frame = &self.cached_snapshot(id)?.frame;
        if let Some(absent) = series_id.filter(|it| *it >= frame.series.len()) {
            return Err(crate::Error::NotFound(format!("the snapshot has no series_id {absent}")));
        }
        let origin = origin(frame);
        let chosen =
            frame.series.iter().enumerate().filter(|(at, _)| series_id.is_none_or(|it| it == *at));
        let samples = chosen.map(|(series_id, series)| {
            let points = thinned(&series.samples, max_points).into_iter();
            let (times_s, values) = points.map(|(ns, value)| (seconds(origin, ns), value)).unzip();
            SeriesSamples { series_id, times_s, values }
        });
        Ok(samples.collect())
    }
}

fn origin(frame: &Frame) -> i64 {
    let first = || frame.series.iter().filter_map(|it| Some(it.samples.first()?.0)).min();
    frame.measured_during.map(|(from, _)| from).or_else(first).unwrap_or(0)
}

fn seconds(from_ns: i64, to_ns: i64) -> f64 {
    to_ns.saturating_sub(from_ns) as f64 / 1e9
}

/// The lowest and the highest of each stretch.
fn thinned(samples: &[(i64, f64)], most: usize) -> Vec<(i64, f64)> {
    if samples.len() <= most {
        return samples.to_vec();
    }
    let extremes = |stretch: &[(i64, f64)]| {
        let by_value = |a: &&(i64, f64), b: &&(i64, f64)| a.1.total_cmp(&b.1);
        let ends = [stretch.iter().min_by(by_value), stretch.iter().max_by(by_value)];
        let mut ends: Vec<_> = ends.into_iter().flatten().copied().collect();
        ends.sort_by_key(|(ns, _)| *ns);
        ends.dedup();
        ends
    };
    samples.chunks(samples.len().div_ceil((most / 2).max(1))).flat_map(extremes).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn thinning_keeps_a_single_spike_and_a_single_dip_in_their_order() {
        let mut samples: Vec<_> = (0..1001).map(|ns| (ns, 5.0)).collect();
        (samples[333].1, samples[334].1) = (99.0, -1.0);
        for most in [2, 3, 10, 1000] {
            let thin = super::thinned(&samples, most);
            assert!(thin.len() <= most && thin.is_sorted_by_key(|(ns, _)| *ns));
            assert!(thin.contains(&(333, 99.0)) && thin.contains(&(334, -1.0)));
        }
    }
}
