//! The one measure of cost that a frame is compared by.

use drawscope_capture::Frame;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CostUnit {
    /// GPU time.
    Ns,
    /// GPU cycles, for captures that have counters and no times.
    Clocks,
}

pub struct Costs {
    /// Absent when nothing was measured.
    pub unit: Option<CostUnit>,
    /// By draw index.
    pub draws: Vec<Option<f64>>,
    /// Positive. A time includes the passes' own overhead, which no draw has.
    pub frame: Option<f64>,
}

impl Costs {
    /// Takes the unit that more draws were measured in.
    pub fn of(frame: &Frame) -> Self {
        let column = frame.counters.iter().position(|counter| counter.key == "clocks");
        let finite = |cost: Option<f64>| cost.filter(|cost| cost.is_finite());
        let times: Vec<_> = frame.draws.iter().map(|draw| finite(draw.time.ns())).collect();
        let clocks: Vec<_> =
            frame.draws.iter().map(|draw| finite(*draw.counters.get(column?)?)).collect();
        let known = |costs: &[Option<f64>]| costs.iter().flatten().count();
        if known(&clocks) > known(&times) {
            let total = positive_sum(clocks.iter().copied());
            return Self { unit: Some(CostUnit::Clocks), draws: clocks, frame: total };
        }
        let total = frame_ns(frame);
        let unit = (total.is_some() || known(&times) > 0).then_some(CostUnit::Ns);
        Self { unit, draws: times, frame: total }
    }

    /// The part of the frame that these draws take, if any of them was measured.
    pub fn share(&self, draws: &[usize]) -> Option<f64> {
        self.signed_share(draws).map(|share| share.clamp(0.0, 1.0))
    }

    /// To show beside their cost, which can be below 0 or above the frame's.
    pub fn signed_share(&self, draws: &[usize]) -> Option<f64> {
        Some(sum_known(draws.iter().map(|&draw| self.draws[draw]))? / self.frame?)
    }
}

/// The frame's GPU time, from the coarsest measurement that it has.
pub fn frame_ns(frame: &Frame) -> Option<f64> {
    positive_sum([frame.time.ns()])
        .or_else(|| positive_sum(frame.passes.iter().map(|pass| pass.time.ns())))
        .or_else(|| positive_sum(frame.draws.iter().map(|draw| draw.time.ns())))
}

/// Absent, and not 0, when no value is known.
pub fn sum_known(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    values.into_iter().flatten().reduce(|sum, value| sum + value)
}

fn positive_sum(values: impl IntoIterator<Item = Option<f64>>) -> Option<f64> {
    sum_known(values).filter(|sum| sum.is_finite() && *sum > 0.0)
}
