//! CPU, GPU, NPU, thermal and power figures: as they are now, and as a snapshot holds them.

mod counters;
mod live;
mod stored;

pub use counters::CounterFile;
pub(crate) use counters::CountersBesideApp;

use drawscope_target::android::{Device, Leftovers};
use drawscope_telemetry::{BACKENDS, Capability, Host, Missing};
pub use drawscope_telemetry::{Batch, Choice, Metric, Rates, Sample, Telemetry, Value, throttling};
pub use live::LiveTelemetry;
pub(crate) use live::Watches;
use serde::Serialize;
pub use stored::{SeriesSamples, SeriesSummary, SnapshotTelemetry};

use crate::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Machine {
    #[default]
    Local,
    /// The serial is needed only to choose among several devices.
    Android { serial: Option<String> },
}

/// A machine's open backends. It needs no project.
pub struct Monitor {
    /// About what an earlier run has left on the device.
    pub warning: Option<String>,
    pub telemetry: Telemetry,
    host: Host,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TelemetryBackend {
    pub backend: String,
    /// Why it offers nothing here; null if it does.
    pub unavailable: Option<String>,
    pub metrics: Vec<TelemetryMetric>,
    pub missing: Vec<MissingMetric>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TelemetryMetric {
    pub key: String,
    pub name: String,
    pub unit: String,
    pub description: String,
    /// It is about one core, zone or rail.
    pub is_detail: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MissingMetric {
    pub key: String,
    pub reason: String,
}

impl Monitor {
    /// With no `backends` named, all that are on by default.
    pub fn open(machine: &Machine, backends: &[String]) -> Result<Self> {
        let device = match machine {
            Machine::Local => None,
            Machine::Android { serial } => Some(
                Device::choose(serial.as_deref()).map_err(|it| Error::Conflict(it.to_string()))?,
            ),
        };
        let host = drawscope_recorder::telemetry::host(device.as_ref()).map_err(Error::Conflict)?;
        let warning = device.and_then(|device| match device.leftovers() {
            Leftovers::Stuck(message) => Some(message.clone()),
            _ => None,
        });
        Ok(Self { telemetry: Telemetry::open(&host, backends)?, host, warning })
    }

    pub fn backend_names() -> impl Iterator<Item = &'static str> {
        BACKENDS.iter().map(|kind| kind.name)
    }

    pub fn backends(&self) -> Vec<TelemetryBackend> {
        let describe =
            |Capability { backend, unavailable, catalog }: &Capability| TelemetryBackend {
                backend: (*backend).to_owned(),
                unavailable: unavailable.clone(),
                metrics: catalog.metrics.iter().map(Into::into).collect(),
                missing: catalog.missing.iter().cloned().map(Into::into).collect(),
            };
        self.telemetry.capabilities().iter().map(describe).collect()
    }

    /// Why the device can no longer be read, once that is so.
    pub fn lost(&self) -> Option<String> {
        self.host.lost()
    }

    /// A file of Perfetto counters, on the machine's own clock.
    pub fn counter_file(&self, path: &std::path::Path, metrics: &[Metric]) -> Result<CounterFile> {
        let file = drawscope_perfetto::TraceFile::create(path);
        let opened = file.and_then(|file| CounterFile::new(file, &self.host, metrics));
        opened.map_err(|cause| Error::Invalid(format!("cannot write {}: {cause}", path.display())))
    }
}

/// No sensor is finer than this, and a quotient has sixteen digits.
pub fn rounded(value: f64) -> f64 {
    if value.abs() < 1e12 { (value * 1e3).round() / 1e3 } else { value }
}

impl From<&Metric> for TelemetryMetric {
    fn from(metric: &Metric) -> Self {
        let Metric { key, name, unit, description, is_detail, .. } = metric.clone();
        Self { key, name, unit: unit.to_owned(), description, is_detail }
    }
}

impl From<Missing> for MissingMetric {
    fn from(Missing { key, reason }: Missing) -> Self {
        Self { key, reason }
    }
}

impl From<drawscope_telemetry::Error> for Error {
    fn from(error: drawscope_telemetry::Error) -> Self {
        use drawscope_telemetry::Error::*;
        match error {
            Thread(_) => Self::Failed(error.into()),
            Unavailable(_) | Running => Self::Conflict(error.to_string()),
            UnknownBackend(_) | UnknownMetric(_) | BadRate => Self::Invalid(error.to_string()),
        }
    }
}
