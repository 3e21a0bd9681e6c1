//! Shares the time for measuring among a frame's units, which arrive one at a time.

use std::time::Duration;

use drawscope_capture::PassKind;
use drawscope_protocol::{Unit, UnitTime};

use crate::survey::Survey;

pub(super) struct Budget {
    total: Duration,
    spent: Duration,
    /// The units of a surveyed frame, which this one is expected to repeat.
    expected: Option<Vec<UnitTime>>,
    /// How many of those have gone by.
    passed: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Share {
    pub time: Duration,
    /// What the survey says that the unit and the whole frame take.
    pub unit_ns: Option<f64>,
    pub frame_ns: Option<f64>,
}

impl Budget {
    pub fn new(total: Duration) -> Self {
        Self { total, spent: Duration::ZERO, expected: None, passed: 0 }
    }

    /// To be called for every unit, in order. What one leaves unspent goes to those after it.
    pub fn share_for(&mut self, unit: &Unit, survey: &Survey) -> Share {
        let surveyed = || survey.latest_starting_with(unit.shape).unwrap_or_default().to_vec();
        let expected = self.expected.get_or_insert_with(surveyed);
        let ahead = &expected[self.passed..];
        let next = ahead.first().filter(|time| time.shape == unit.shape).map(|_| 0);
        let found = next
            .or_else(|| ahead.iter().position(|time| time.signature == unit.signature))
            .or_else(|| ahead.iter().position(|time| time.shape == unit.shape));
        let frame_ns =
            Some(expected.iter().map(|time| time.ns).sum::<f64>()).filter(|ns| *ns > 0.0);

        let draws = unit.draws.len() as f64;
        let part = match found.zip(frame_ns) {
            Some((at, frame_ns)) => {
                // Even the shortest run costs a submit and a wait.
                let weight = |time: &UnitTime| time.ns + 0.15 * frame_ns / expected.len() as f64;
                let (own, later) =
                    (weight(&ahead[at]), ahead[at + 1..].iter().map(weight).sum::<f64>());
                // Telling many draws apart takes more runs than timing one.
                let own = own * (0.5 + 2.0 * draws / (draws + 20.0));
                own / (own + later)
            }
            None if unit.pass.kind == PassKind::Render => 0.1 + 0.7 * draws / (draws + 15.0),
            None => 0.05,
        };
        let unit_ns = found.map(|at| ahead[at].ns);
        self.passed += found.map_or(0, |at| at + 1);
        Share { time: self.total.saturating_sub(self.spent).mul_f64(part), unit_ns, frame_ns }
    }

    pub fn spend(&mut self, time: Duration) {
        self.spent += time;
    }

    pub fn spent(&self) -> Duration {
        self.spent
    }

    /// By surveyed time; 0 with no survey.
    pub fn share_of_frame_done(&self) -> f64 {
        let expected = self.expected.as_deref().unwrap_or_default();
        let ns = |times: &[UnitTime]| times.iter().map(|time| time.ns).sum::<f64>();
        ns(&expected[..self.passed]) / ns(expected).max(1.0)
    }
}
