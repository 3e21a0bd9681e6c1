//! The distribution of each metric in each group, and how closely it follows cost.

use drawscope_capture::{Draw, Frame, KnownCounter, WorkCounts};

use super::{Metric, Percentiles};
use crate::CostUnit;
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

/// Every metric as a column, which is how each group reads them.
pub struct Metrics<'a> {
    /// Without estimates: those are made from the very counts that they would be held against.
    costs: Vec<Option<f64>>,
    columns: Vec<Column<'a>>,
}

struct Column<'a> {
    key: &'a str,
    is_additive: bool,
    /// By draw; NaN where a draw has none.
    values: Vec<f64>,
}

impl<'a> Metrics<'a> {
    pub fn new(view: &'a FrameView<'_>) -> Self {
        let Frame { draws, counters, .. } = view.frame;
        let column =
            |key, is_additive| Column { key, is_additive, values: Vec::with_capacity(draws.len()) };
        let counted = counters
            .iter()
            .map(|it| column(&it.key, it.known().is_some_and(KnownCounter::is_additive)));
        let mut columns: Vec<_> =
            WORK_COUNTS.iter().map(|(key, _)| column(key, true)).chain(counted).collect();
        for draw in draws {
            let work =
                WORK_COUNTS.iter().map(|(_, count)| count(&draw.work).map(|count| count as f64));
            let mut values = work.chain(draw.counters.iter().copied());
            for column in &mut columns {
                column.values.push(values.next().flatten().unwrap_or(f64::NAN));
            }
        }
        columns.retain(|column| column.values.iter().any(|value| value.is_finite()));
        let is_timed = view.costs.unit == Some(CostUnit::Ns);
        let measured = |(cost, draw): (&Option<f64>, &Draw)| {
            cost.filter(|_| !is_timed || !draw.time.is_estimated())
        };
        Self { costs: view.costs.draws.iter().zip(draws).map(measured).collect(), columns }
    }

    pub fn of(&self, draws: &[usize]) -> Vec<Metric> {
        if draws.len() < MIN_DRAWS {
            return Vec::new();
        }
        let (mut values, mut pairs) = (Vec::new(), Vec::new());
        let summary = |column: &Column<'_>| {
            values.clear();
            pairs.clear();
            for &draw in draws {
                let value = column.values[draw];
                if value.is_finite() {
                    values.push(value);
                    pairs.extend(self.costs[draw].map(|cost| (value, cost)));
                }
            }
            values.sort_unstable_by(f64::total_cmp);
            let total: f64 = values.iter().sum();
            Some(Metric {
                percentiles: Percentiles::of_sorted(&values)?,
                key: column.key.to_owned(),
                count: values.len() as u32,
                total: column.is_additive.then_some(total),
                mean: total / values.len() as f64,
                correlation: correlation(&pairs),
            })
        };
        self.columns.iter().filter_map(summary).collect()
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
