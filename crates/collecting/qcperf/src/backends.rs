//! Each backend id: where its figures come from, and which requests it takes.

use drawscope_telemetry::Metric;

use crate::Result;
use crate::abi::{Code, Request};
use crate::names::{self, Named};

pub struct Backend {
    pub id: u8,
    /// Telemetry's name for it.
    pub source: &'static str,
    pub is_for_this_system: bool,
    pub capability: &'static str,
    /// Two are the ends of a range.
    pub sampling_ms: &'static [u16],
    pub streaming_ms: &'static [u16],
    /// From a metric and its position. `None` leaves the metric out.
    pub name: fn(usize, &Metric) -> Option<Named>,
    pub manners: Manners,
}

/// libqcperf's backends do not agree on what they check, or in which order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manners {
    Usual,
    WindowsThermal,
    /// Takes any request, and any number of data callbacks.
    Lenient,
}

/// What a request is checked against.
#[derive(Clone, Copy)]
pub struct State {
    pub capabilities: usize,
    pub has_callback: bool,
    pub is_running: bool,
}

const FAST: &[u16] = &[1, 5, 10, 50, 100, 200];
const TENTHS: &[u16] = &[100, 200, 300, 400, 500, 600, 700, 800, 900, 1000];
const TWENTY_TENTHS: &[u16] = &[
    100, 200, 300, 400, 500, 600, 700, 800, 900, 1000, 1100, 1200, 1300, 1400, 1500, 1600, 1700,
    1800, 1900, 2000,
];

pub const DUMMY: u8 = 0;

pub const BACKENDS: &[Backend] = &[
    Backend {
        sampling_ms: &[1, 10, 50, 100, 200, 500, 1000],
        streaming_ms: TWENTY_TENTHS,
        name: names::dummy,
        ..own(DUMMY, "dummy")
    },
    Backend {
        is_for_this_system: !cfg!(windows),
        sampling_ms: &[50, 100, 200],
        streaming_ms: &[200, 500, 1000],
        name: names::linux_cpu,
        ..own(1, "cpu")
    },
    Backend { sampling_ms: FAST, streaming_ms: TENTHS, name: names::npu, ..own(2, "npu") },
    Backend {
        is_for_this_system: cfg!(windows),
        capability: "wos-power-metrics",
        sampling_ms: &[100, 1000],
        streaming_ms: &[200, 1000],
        name: names::windows_power,
        manners: Manners::Lenient,
        ..own(3, "power")
    },
    Backend {
        is_for_this_system: cfg!(windows),
        sampling_ms: &[50, 1000],
        streaming_ms: &[200, 1000],
        name: names::windows_thermal,
        manners: Manners::WindowsThermal,
        ..own(4, "thermal")
    },
    Backend {
        is_for_this_system: cfg!(windows),
        sampling_ms: &[100, 200, 500],
        streaming_ms: &[200, 500, 1000],
        name: names::windows_cpu,
        manners: Manners::Lenient,
        ..own(5, "cpu")
    },
    Backend {
        is_for_this_system: !cfg!(windows),
        sampling_ms: &[50, 100, 200, 500, 1000],
        streaming_ms: &[200, 500, 1000, 2000],
        name: names::linux_thermal,
        ..own(6, "thermal")
    },
    Backend {
        is_for_this_system: !cfg!(windows),
        sampling_ms: FAST,
        streaming_ms: TENTHS,
        name: names::linux_gpu,
        ..own(7, "gpu")
    },
    own(64, "cpu"),
    own(65, "gpu"),
    own(66, "thermal"),
    own(67, "power"),
    own(68, "nvidia"),
    own(69, "adsp"),
];

/// One of telemetry's backends as it is.
const fn own(id: u8, source: &'static str) -> Backend {
    Backend {
        id,
        source,
        is_for_this_system: true,
        capability: source,
        sampling_ms: &[1, u16::MAX],
        streaming_ms: &[1, u16::MAX],
        name: names::by_key,
        manners: Manners::Usual,
    }
}

impl Backend {
    pub fn with_id(id: u32) -> Option<&'static Self> {
        BACKENDS.iter().find(|backend| u32::from(backend.id) == id)
    }

    /// The request as it will be carried out.
    pub fn accept(&self, request: Request, state: State) -> Result<Request> {
        let offers = |rates: &[u16], rate| match rates {
            [least, most] => (*least..=*most).contains(&rate),
            _ => rates.contains(&rate),
        };
        let Request { capability_id, streaming_ms, sampling_ms } = request;
        let has_capability = usize::from(capability_id) < state.capabilities;
        let has_rates =
            offers(self.sampling_ms, sampling_ms) && offers(self.streaming_ms, streaming_ms);
        let capability = (has_capability, Code::CapabilityNotFound);
        let rates = (has_rates, Code::InvalidArguments);
        let callback = (state.has_callback, Code::Failed);
        let idle = (!state.is_running, Code::AlreadyInitialized);
        let checks: &[_] = match self.manners {
            Manners::Usual => &[capability, rates, callback, idle],
            Manners::WindowsThermal => &[idle, callback, capability, rates],
            Manners::Lenient => &[
                (state.has_callback, Code::InvalidArguments),
                idle,
                (sampling_ms > 0, Code::InvalidArguments),
            ],
        };
        if let Some((_, code)) = checks.iter().find(|(holds, _)| !holds) {
            return Err(*code);
        }
        Ok(match self.manners {
            Manners::Lenient => Request {
                capability_id: if has_capability { capability_id } else { 0 },
                streaming_ms: streaming_ms / sampling_ms * sampling_ms,
                sampling_ms,
            },
            _ => request,
        })
    }
}

/// The Windows backends, which the C client cannot reach here.
#[cfg(test)]
mod tests {
    use super::*;

    fn accept(
        id: u32,
        [capability, streaming, sampling]: [u16; 3],
        state: [bool; 2],
    ) -> Result<u16> {
        let request = Request {
            capability_id: capability as u8,
            streaming_ms: streaming,
            sampling_ms: sampling,
        };
        let state = State { capabilities: 1, has_callback: state[0], is_running: state[1] };
        Ok(Backend::with_id(id).unwrap().accept(request, state)?.streaming_ms)
    }

    #[test]
    fn thermal_checks_its_state_first_and_takes_any_rate_in_its_range() {
        assert_eq!(accept(4, [9, 0, 0], [false, true]), Err(Code::AlreadyInitialized));
        assert_eq!(accept(4, [9, 0, 0], [false, false]), Err(Code::Failed));
        assert_eq!(accept(4, [9, 0, 0], [true, false]), Err(Code::CapabilityNotFound));
        assert_eq!(accept(4, [0, 200, 49], [true, false]), Err(Code::InvalidArguments));
        assert_eq!(accept(4, [0, 333, 77], [true, false]), Ok(333));
    }

    #[test]
    fn power_and_cpu_take_any_request_and_round_the_batch_down() {
        for id in [3, 5] {
            assert_eq!(accept(id, [0, 200, 100], [false, true]), Err(Code::InvalidArguments));
            assert_eq!(accept(id, [0, 200, 100], [true, true]), Err(Code::AlreadyInitialized));
            assert_eq!(accept(id, [0, 200, 0], [true, false]), Err(Code::InvalidArguments));
            assert_eq!(accept(id, [9, 250, 70], [true, false]), Ok(210));
        }
    }
}
