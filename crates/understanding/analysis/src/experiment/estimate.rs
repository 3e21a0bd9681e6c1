//! Arithmetic on measured times that carries their intervals along.

use drawscope_capture::{Estimate, Interval};

/// What something that is not there costs, such as the textures of a shader that has none.
pub const NOTHING: Estimate = exactly(0.0);

pub const fn exactly(ns: f64) -> Estimate {
    Estimate { ns, interval: Some(Interval { low_ns: ns, high_ns: ns }), samples: u32::MAX }
}

/// A time whose noise is unknown proves nothing.
pub fn is_beyond_noise(estimate: &Estimate) -> bool {
    estimate.ns.is_finite() && estimate.interval.is_some_and(|interval| interval.low_ns > 0.0)
}

/// The errors of separate measurements are independent, so they add in quadrature.
pub fn plus(a: Estimate, b: Estimate) -> Estimate {
    let ns = a.ns + b.ns;
    let interval = a.interval.zip(b.interval).map(|(of_a, of_b)| Interval {
        low_ns: ns - (a.ns - of_a.low_ns).hypot(b.ns - of_b.low_ns),
        high_ns: ns + (of_a.high_ns - a.ns).hypot(of_b.high_ns - b.ns),
    });
    Estimate { ns, interval, samples: a.samples.min(b.samples) }
}

pub fn minus(a: Estimate, b: Estimate) -> Estimate {
    plus(a, scaled(b, -1.0))
}

pub fn scaled(estimate: Estimate, factor: f64) -> Estimate {
    let interval = estimate.interval.map(|interval| {
        let (a, b) = (interval.low_ns * factor, interval.high_ns * factor);
        Interval { low_ns: a.min(b), high_ns: a.max(b) }
    });
    Estimate { ns: estimate.ns * factor, interval, ..estimate }
}
