//! A median with an interval that assumes nothing about the shape of the noise.

use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Estimate {
    pub ns: f64,
    /// The 95% interval.
    pub low_ns: f64,
    pub high_ns: f64,
    pub samples: usize,
}

impl Estimate {
    /// Needs six samples or more: with fewer, even their whole range is less than 95% sure.
    pub fn median(samples_ns: &[f64]) -> Self {
        let mut sorted = samples_ns.to_vec();
        sorted.sort_by(f64::total_cmp);
        let count = sorted.len();
        let outside = samples_outside_interval(count);
        Self {
            ns: (sorted[(count - 1) / 2] + sorted[count / 2]) / 2.0,
            low_ns: sorted[outside],
            high_ns: sorted[count - 1 - outside],
            samples: count,
        }
    }
}

/// The sign test: the largest `k` for which `k` or fewer heads in `count` tosses is 2.5% likely.
fn samples_outside_interval(count: usize) -> usize {
    // In logarithms, since 2^-count underflows.
    let mut log_chance = -(count as f64) * std::f64::consts::LN_2;
    let mut tail = 0.0;
    for heads in 0..count {
        tail += log_chance.exp();
        if tail > 0.025 {
            return heads.saturating_sub(1);
        }
        log_chance += ((count - heads) as f64 / (heads + 1) as f64).ln();
    }
    0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_have_the_ranks_of_the_sign_test() {
        for (count, low, high) in
            [(6, 1.0, 6.0), (10, 2.0, 9.0), (31, 10.0, 22.0), (100, 40.0, 61.0)]
        {
            let ranks: Vec<f64> = (1..=count).rev().map(f64::from).collect();
            let estimate = Estimate::median(&ranks);
            assert_eq!((estimate.low_ns, estimate.high_ns), (low, high), "{count} samples");
            assert_eq!(estimate.ns, f64::from(count + 1) / 2.0);
        }
    }

    #[test]
    fn stalls_in_either_half_of_a_pair_do_not_move_the_estimate() {
        let mut samples = vec![500.0; 21];
        samples.extend([9e9, -9e9].repeat(5));
        let expected = Estimate { ns: 500.0, low_ns: 500.0, high_ns: 500.0, samples: 31 };
        assert_eq!(Estimate::median(&samples), expected);
    }
}
