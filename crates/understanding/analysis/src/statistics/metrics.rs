//! The distribution of each metric in each group, and how closely it follows cost.

use drawscope_capture::{KnownCounter, WorkCounts};

use super::{Metric, Percentiles};
use crate::view::FrameView;

/// With fewer draws a percentile is just one of them, and a correlation is chance.
const MIN_DRAWS: usize = 5;

type WorkCount = fn(&WorkCounts) -> Option<u64>;
const WORK_COUNTS: [(&str, WorkCount); 7] = [
    ("vertices", |work| work.vertices),
    ("vertex_invocations", |work| work.vertices_shaded),
    ("primitives", |work| work.primitives),
    ("primitives_rasterized", |work| work.primitives_rasterized),
    ("fragment_invocations", |work| work.fragments),
    ("samples_passed", |work| work.samples_passed),
    ("compute_invocations", |work| work.compute_invocations),
];

/// The metrics of each list of draws.
pub fn summarize(view: &FrameView<'_>, groups: &[&[usize]]) -> Vec<Vec<Metric>> {
    let draws = &view.frame.draws;
    let mut table = Table::new(view, groups);
    for (key, count) in WORK_COUNTS {
        table.add(key, true, draws.iter().map(|draw| count(&draw.work).map(|it| it as f64)));
    }
    for (column, counter) in view.frame.counters.iter().enumerate() {
        let values = draws.iter().map(|draw| draw.counters.get(column).copied().flatten());
        table.add(&counter.key, counter.known().is_some_and(KnownCounter::is_additive), values);
    }
    table.metrics
}

struct Table<'a> {
    costs: &'a [Option<f64>],
    /// For each draw, the groups that it is in.
    memberships: Vec<Vec<usize>>,
    samples: Vec<Sample>,
    metrics: Vec<Vec<Metric>>,
}

impl<'a> Table<'a> {
    fn new(view: &'a FrameView<'_>, groups: &[&[usize]]) -> Self {
        let mut memberships = vec![Vec::new(); view.frame.draws.len()];
        for (group, draws) in groups.iter().enumerate().filter(|(_, it)| it.len() >= MIN_DRAWS) {
            draws.iter().for_each(|&draw| memberships[draw].push(group));
        }
        Self {
            costs: &view.costs.draws,
            memberships,
            samples: vec![Sample::default(); groups.len()],
            metrics: vec![Vec::new(); groups.len()],
        }
    }

    /// Sorts the column once and deals it out, so that every group receives its values in order.
    fn add(&mut self, key: &str, is_additive: bool, values: impl Iterator<Item = Option<f64>>) {
        let known =
            |(draw, value): (usize, Option<f64>)| Some((value.filter(|it| it.is_finite())?, draw));
        let mut column: Vec<_> = values.enumerate().filter_map(known).collect();
        column.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        for (value, draw) in column {
            for &group in &self.memberships[draw] {
                self.samples[group].push(value, self.costs[draw]);
            }
        }
        for (sample, metrics) in self.samples.iter_mut().zip(&mut self.metrics) {
            metrics.extend(sample.summary(key, is_additive));
            sample.values.clear();
            sample.pairs.clear();
        }
    }
}

#[derive(Clone, Default)]
struct Sample {
    values: Vec<f64>,
    /// Value and cost, of the draws that have both.
    pairs: Vec<(f64, f64)>,
}

impl Sample {
    fn push(&mut self, value: f64, cost: Option<f64>) {
        self.values.push(value);
        self.pairs.extend(cost.map(|cost| (value, cost)));
    }

    fn summary(&self, key: &str, is_additive: bool) -> Option<Metric> {
        let percentiles = Percentiles::of_sorted(&self.values)?;
        let total: f64 = self.values.iter().sum();
        Some(Metric {
            key: key.to_owned(),
            count: self.values.len() as u32,
            total: is_additive.then_some(total),
            mean: total / self.values.len() as f64,
            percentiles,
            correlation: correlation(&self.pairs),
        })
    }
}

fn correlation(pairs: &[(f64, f64)]) -> Option<f64> {
    // Measured from the first pair, a constant column is exactly 0 and not rounding noise.
    let &(x0, y0) = pairs.first().filter(|_| pairs.len() >= MIN_DRAWS)?;
    let (mut sx, mut sy, mut sxx, mut syy, mut sxy) = (0.0, 0.0, 0.0, 0.0, 0.0);
    for (x, y) in pairs.iter().map(|(x, y)| (x - x0, y - y0)) {
        (sx, sy) = (sx + x, sy + y);
        (sxx, syy, sxy) = (sxx + x * x, syy + y * y, sxy + x * y);
    }
    let n = pairs.len() as f64;
    let r = (n * sxy - sx * sy) / ((n * sxx - sx * sx).sqrt() * (n * syy - sy * sy).sqrt());
    r.is_finite().then(|| r.clamp(-1.0, 1.0))
}

impl Percentiles {
    pub(super) fn of_sorted(values: &[f64]) -> Option<Self> {
        let last = values.len().checked_sub(1)?;
        let at = |p: f64| values[((p * values.len() as f64) as usize).min(last)];
        Some(Self {
            min: values[0],
            p50: at(0.5),
            p60: at(0.6),
            p70: at(0.7),
            p80: at(0.8),
            p90: at(0.9),
            p95: at(0.95),
            p99: at(0.99),
            max: values[last],
        })
    }
}
