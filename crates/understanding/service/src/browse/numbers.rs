//! Sums, medians and correlations, as pysdp's routes define them.

use crate::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aggregate {
    Sum,
    Mean,
    /// Midway between the middle two of an even count.
    Median,
    Min,
    Max,
    /// Over n.
    Variance,
    /// Over n − 1.
    SampleVariance,
}

impl Aggregate {
    /// From the `agg` parameter.
    pub fn named(name: Option<&str>) -> Result<Self> {
        Ok(match name.unwrap_or("sum") {
            "sum" => Self::Sum,
            "avg" => Self::Mean,
            "median" => Self::Median,
            "min" => Self::Min,
            "max" => Self::Max,
            "variance" => Self::Variance,
            other => {
                let choices = "sum, avg, median, min, max or variance";
                return Err(Error::Invalid(format!("agg is \"{other}\", and must be {choices}")));
            }
        })
    }

    /// Absent for too few values. It may reorder them.
    pub fn of(self, values: &mut [f64]) -> Option<f64> {
        let count = (!values.is_empty()).then_some(values.len() as f64)?;
        let sum = |values: &[f64]| values.iter().sum::<f64>();
        let squares = |values: &[f64]| {
            let mean = sum(values) / count;
            values.iter().map(|value| (value - mean) * (value - mean)).sum::<f64>()
        };
        let result = match self {
            Self::Sum => sum(values),
            Self::Mean => sum(values) / count,
            Self::Min => values.iter().copied().reduce(f64::min)?,
            Self::Max => values.iter().copied().reduce(f64::max)?,
            Self::Variance => squares(values) / count,
            Self::SampleVariance => squares(values) / (count - 1.0),
            Self::Median => {
                let (middle, is_odd) = (values.len() / 2, values.len() % 2 == 1);
                let (lower, upper, _) = values.select_nth_unstable_by(middle, f64::total_cmp);
                if is_odd { *upper } else { upper.midpoint(Self::Max.of(lower)?) }
            }
        };
        result.is_finite().then_some(result)
    }
}

/// Pearson's r, absent when either side does not vary, and the number of pairs.
pub fn correlation(pairs: impl Iterator<Item = (f64, f64)>) -> (Option<f64>, usize) {
    // Welford's updates, which leave a constant side at exactly 0.
    let (mut count, mut mean_x, mut mean_y) = (0_usize, 0.0, 0.0);
    let (mut xx, mut yy, mut xy) = (0.0, 0.0, 0.0);
    for (x, y) in pairs {
        count += 1;
        let (dx, dy, weight) = (x - mean_x, y - mean_y, 1.0 / count as f64);
        mean_x += dx * weight;
        mean_y += dy * weight;
        xx += dx * (x - mean_x);
        yy += dy * (y - mean_y);
        xy += dx * (y - mean_y);
    }
    let r = xy / (xx.sqrt() * yy.sqrt());
    (r.is_finite().then(|| r.clamp(-1.0, 1.0)), count)
}

pub fn round(value: f64, decimals: i32) -> f64 {
    let scale = 10_f64.powi(decimals);
    // Adding 0 turns −0 into 0.
    Some((value * scale).round() / scale + 0.0).filter(|it| it.is_finite()).unwrap_or(value)
}
