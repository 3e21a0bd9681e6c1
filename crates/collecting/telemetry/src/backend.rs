//! What a source of telemetry has to provide.

use std::fmt;

/// An open source. Its metrics are named by their position in its catalog.
pub trait Backend: Send {
    /// Fixed once the backend is open.
    fn catalog(&self) -> &Catalog;

    /// Called one interval before the first sample of each run, to take the base of a difference.
    fn begin(&mut self) {}

    /// Takes one sample. It may leave out a metric that has nothing new, and those not `wanted`.
    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)>;
}

/// A value, or why there is none.
pub type Reading = Result<Value, String>;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Catalog {
    pub metrics: Vec<Metric>,
    /// What the backend would offer, and cannot here.
    pub missing: Vec<Missing>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Metric {
    /// Words with dots between them, the same on every device: `cpu.3.load`.
    pub key: String,
    pub name: String,
    pub unit: &'static str,
    pub description: String,
    /// It is about one core, zone or rail, of which there may be hundreds.
    pub is_detail: bool,
    pub signal: Option<Signal>,
}

/// What a metric says about throttling.
#[derive(Clone, Debug, PartialEq)]
pub enum Signal {
    /// A GPU's clock, with the keys of that GPU's load and clock limit.
    GpuClock { load: String, limit: String },
    /// The highest clock that a GPU may use now, and the highest that it has.
    GpuClockLimit { top: Option<f64> },
    /// Above 0 while something slows a processor or the memory down.
    Cooling,
    /// Below 100 while something does.
    Allowance,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Missing {
    pub key: String,
    pub reason: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Number(f64),
    Flag(bool),
    Unsigned(u64),
    Signed(i64),
    Text(String),
}

impl Metric {
    pub fn new(key: impl Into<String>, name: impl Into<String>, unit: &'static str) -> Self {
        let (key, name) = (key.into(), name.into());
        Self { key, name, unit, description: String::new(), is_detail: false, signal: None }
    }

    pub fn described(self, description: impl Into<String>) -> Self {
        Self { description: description.into(), ..self }
    }

    pub fn detail(self) -> Self {
        Self { is_detail: true, ..self }
    }

    pub fn signalling(self, signal: impl Into<Option<Signal>>) -> Self {
        Self { signal: signal.into(), ..self }
    }
}

impl Catalog {
    pub fn lacks(&mut self, key: impl Into<String>, reason: impl Into<String>) {
        self.missing.push(Missing { key: key.into(), reason: reason.into() });
    }

    pub fn extend(&mut self, other: &Self) {
        self.metrics.extend_from_slice(&other.metrics);
        self.missing.extend_from_slice(&other.missing);
    }
}

impl Value {
    /// For a chart: a flag is 0 or 1, and text is nothing.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            Self::Flag(flag) => Some(f64::from(flag)),
            Self::Unsigned(number) => Some(number as f64),
            Self::Signed(number) => Some(number as f64),
            Self::Text(_) => None,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(out),
            Self::Flag(flag) => flag.fmt(out),
            Self::Unsigned(number) => number.fmt(out),
            Self::Signed(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
        }
    }
}

/// Two backends as one.
pub(crate) struct Joined {
    parts: [Box<dyn Backend>; 2],
    catalog: Catalog,
}

impl Joined {
    pub fn new(first: impl Backend + 'static, second: impl Backend + 'static) -> Self {
        let mut catalog = first.catalog().clone();
        catalog.extend(second.catalog());
        Self { parts: [Box::new(first), Box::new(second)], catalog }
    }
}

impl Backend for Joined {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn begin(&mut self) {
        self.parts.iter_mut().for_each(|part| part.begin());
    }

    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)> {
        read_all(&mut self.parts, wanted)
    }
}

/// Reads backends whose metrics are numbered one after another, skipping those not wanted at all.
pub(crate) fn read_all(
    backends: &mut [Box<dyn Backend>],
    wanted: &[bool],
) -> Vec<(usize, Reading)> {
    let (mut readings, mut first) = (Vec::new(), 0);
    for backend in backends {
        let own = &wanted[first..first + backend.catalog().metrics.len()];
        if own.contains(&true) {
            let read = backend.read(own).into_iter().filter(|(at, _)| own[*at]);
            readings.extend(read.map(|(at, reading)| (first + at, reading)));
        }
        first += own.len();
    }
    readings
}

/// A device's own name for something, as one word of a key.
pub(crate) fn key_word(name: &str) -> String {
    name.trim().to_ascii_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}
