//! Samples CPU, GPU, NPU, thermal and power figures, on this machine or through a shell on another.
//!
//! A [`Backend`] knows one source. [`Telemetry`] opens those that a [`Host`] has, and starts a
//! [`Sampler`] on the metrics that are chosen. A value that could not be read is absent and has a
//! reason; it is never 0.

// What several backends share goes unused in a build without some of them.
#![cfg_attr(
    not(all(feature = "cpu", feature = "gpu", feature = "thermal", feature = "power")),
    allow(unused)
)]

mod backend;
mod backends;
pub mod clock;
mod discovery;
mod files;
mod history;
mod sampler;
pub mod throttling;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub use backend::{Backend, Catalog, Metric, Missing, Reading, Signal, Value};
pub use backends::{BACKENDS, Kind};
pub use discovery::{Capability, Choice, Telemetry};
pub use files::Host;
pub use history::History;
pub use sampler::{Batch, Rates, Sample, Sampler, Totals};

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no backend \"{0}\"; there are {all}", all = backends::names().join(", "))]
    UnknownBackend(String),
    #[error("no metric here matches \"{0}\"")]
    UnknownMetric(String),
    /// With each reason.
    #[error("there is nothing to sample: {0}")]
    Unavailable(String),
    #[error("the sampling interval must be from 1 ms to an hour")]
    BadRate,
    #[error("these backends are being sampled already")]
    Running,
    #[error("cannot start a thread: {0}")]
    Thread(#[from] std::io::Error),
}

/// Nothing behind these locks is left half changed by a panic.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
