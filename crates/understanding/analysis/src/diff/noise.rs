//! Values with their noise, and the test of whether one is more than noise.

use std::iter::Sum;

use distrs::StudentsT;

/// Timings have heavier tails than the normal curve, and their variances are only estimates.
const FREEDOM: f64 = 20.0;
/// The 97.5th percentile of Student's t with that freedom.
const REACH: f64 = 2.086;
/// The chance that noise passes for a slowdown anywhere in one family of tests, such as passes.
const FALSE_ALARMS: f64 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Quantity {
    pub value: f64,
    pub variance: f64,
}

impl Quantity {
    pub fn new(value: f64, deviation: f64) -> Self {
        Self { value, variance: deviation * deviation }
    }

    pub fn deviation(self) -> f64 {
        self.variance.sqrt()
    }

    /// The 95% interval.
    pub fn interval(self) -> (f64, f64) {
        let margin = REACH * self.deviation();
        (self.value - margin, self.value + margin)
    }

    pub fn times(self, factor: f64) -> Self {
        Self { value: self.value * factor, variance: self.variance * factor * factor }
    }

    /// The mean of measurements of one thing, each weighted by its precision. If they scatter more
    /// than their own noise accounts for, it is that much less sure.
    pub fn pooled(all: &[Self]) -> Option<Self> {
        let weight = |it: &Self| 1.0 / it.variance.max(1e-18);
        let total: f64 = all.iter().map(weight).reduce(|a, b| a + b)?;
        let value = all.iter().map(|it| it.value * weight(it)).sum::<f64>() / total;
        let scatter: f64 = all.iter().map(|it| (it.value - value).powi(2) * weight(it)).sum();
        let excess = (scatter / (all.len() as f64 - 1.0).max(1.0)).max(1.0);
        Some(Self { value, variance: excess / total })
    }
}

/// For independent noise.
impl Sum for Quantity {
    fn sum<I: Iterator<Item = Self>>(all: I) -> Self {
        all.fold(Self::default(), |sum, it| Self {
            value: sum.value + it.value,
            variance: sum.variance + it.variance,
        })
    }
}

/// Whether a change differs from 0. `weight` is its part of the family's allowance of false alarms,
/// so the weights of a family must add up to 1 at most (Bonferroni's rule, with weights).
pub fn is_beyond_noise(change: Quantity, weight: f64) -> bool {
    let score = change.value.abs() / change.deviation();
    score > REACH && StudentsT::cdf(-score.min(1e6), FREEDOM) < FALSE_ALARMS * weight.min(1.0)
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The sum of squared distances from the mean.
pub fn scatter(values: &[f64]) -> f64 {
    let mean = mean(values);
    values.iter().map(|value| (value - mean).powi(2)).sum()
}

/// The standard deviation of most of the values, whatever a few others do.
pub fn robust_deviation(mut values: Vec<f64>) -> f64 {
    let median =
        |values: &mut [f64]| *values.select_nth_unstable_by(values.len() / 2, f64::total_cmp).1;
    let middle = median(&mut values);
    values.iter_mut().for_each(|value| *value = (*value - middle).abs());
    1.4826 * median(&mut values)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reach_is_students() {
        assert!((StudentsT::ppf(0.975, FREEDOM) - REACH).abs() < 1e-3);
    }

    #[test]
    fn a_small_part_of_the_frame_needs_more_evidence() {
        let change = Quantity::new(3.5, 1.0);
        assert!(is_beyond_noise(change, 0.5));
        assert!(!is_beyond_noise(change, 0.01));
        assert!(!is_beyond_noise(Quantity::default(), 1.0));
    }

    #[test]
    fn a_pool_follows_its_precise_members_and_widens_when_they_disagree() {
        let pooled = Quantity::pooled(&[Quantity::new(10.0, 1.0), Quantity::new(20.0, 100.0)]);
        assert!((pooled.unwrap().value - 10.0).abs() < 0.01);
        let pooled = Quantity::pooled(&[Quantity::new(10.0, 1.0), Quantity::new(20.0, 1.0)]);
        assert_eq!(pooled, Some(Quantity::new(15.0, 5.0)));
    }
}
