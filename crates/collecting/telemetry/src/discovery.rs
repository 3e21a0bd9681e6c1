//! Opens backends, and chooses among their metrics.

use std::sync::mpsc::Receiver;
use std::sync::{Arc, Mutex};

use crate::backends::{BACKENDS, Kind};
use crate::sampler::Shelf;
use crate::{Backend, Batch, Catalog, Error, Host, Metric, Rates, Sampler};

/// Some open backends, which can be sampled any number of times, one run after another.
pub struct Telemetry {
    capabilities: Vec<Capability>,
    backends: Shelf,
}

/// What one backend offers here.
#[derive(Clone, Debug, PartialEq)]
pub struct Capability {
    pub backend: &'static str,
    /// Why it offers nothing, if so.
    pub unavailable: Option<String>,
    pub catalog: Catalog,
}

/// The metrics to sample, in the order of a sample's values.
#[derive(Clone, Debug)]
pub struct Choice {
    pub metrics: Vec<Metric>,
    /// For each metric that there is.
    pub(crate) wanted: Vec<bool>,
}

impl Telemetry {
    /// Opens the backends with these names; with none, all that are on by default.
    pub fn open(host: &Host, names: &[String]) -> Result<Self, Error> {
        if let Some(name) = names.iter().find(|name| Kind::named(name).is_none()) {
            return Err(Error::UnknownBackend(name.clone()));
        }
        let is_asked_for = |kind: &&Kind| match names {
            [] => kind.is_default,
            _ => names.iter().any(|name| name == kind.name),
        };
        Ok(Self::of(BACKENDS.iter().filter(is_asked_for).map(|kind| (kind.name, kind.open(host)))))
    }

    /// From backends that the caller has tried to open.
    pub fn of(
        opened: impl IntoIterator<Item = (&'static str, Result<Box<dyn Backend>, String>)>,
    ) -> Self {
        let (mut capabilities, mut backends) = (Vec::new(), Vec::new());
        for (name, opened) in opened {
            let catalog = opened.as_ref().map(|it| it.catalog().clone()).unwrap_or_default();
            let unavailable = match opened {
                Ok(_) if catalog.metrics.is_empty() => {
                    let first = catalog.missing.first().map(|missing| missing.reason.clone());
                    Some(first.unwrap_or_else(|| "it found nothing to read".to_owned()))
                }
                Ok(backend) => {
                    backends.push(backend);
                    None
                }
                Err(reason) => Some(reason),
            };
            capabilities.push(Capability { backend: name, unavailable, catalog });
        }
        Self { capabilities, backends: Arc::new(Mutex::new(Some(backends))) }
    }

    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    pub fn metrics(&self) -> impl Iterator<Item = &Metric> {
        self.capabilities.iter().flat_map(|capability| &capability.catalog.metrics)
    }

    pub fn choose(&self, is_wanted: impl FnMut(&Metric) -> bool) -> Result<Choice, Error> {
        let wanted: Vec<bool> = self.metrics().map(is_wanted).collect();
        let chosen = self.metrics().zip(&wanted).filter(|(_, is_wanted)| **is_wanted);
        let metrics: Vec<Metric> = chosen.map(|(metric, _)| metric.clone()).collect();
        if metrics.is_empty() {
            let reason =
                |it: &Capability| Some(format!("{}: {}", it.backend, it.unavailable.as_ref()?));
            let reasons: Vec<_> = self.capabilities.iter().filter_map(reason).collect();
            return Err(Error::Unavailable(reasons.join("; ")));
        }
        Ok(Choice { metrics, wanted })
    }

    /// A pattern is a key or its first words, in which `*` stands for any one word. With no
    /// pattern, all metrics are chosen.
    pub fn choose_matching(&self, patterns: &[String]) -> Result<Choice, Error> {
        for pattern in patterns {
            if !self.metrics().any(|metric| matches(pattern, &metric.key)) {
                return Err(self.why_none_matches(pattern));
            }
        }
        self.choose(|metric| {
            patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, &metric.key))
        })
    }

    fn why_none_matches(&self, pattern: &str) -> Error {
        let reason = self.capabilities.iter().find_map(|it| {
            let missing = it.catalog.missing.iter().find(|missing| matches(pattern, &missing.key));
            let is_its_own = pattern.split('.').next() == Some(it.backend);
            missing.map(|it| &it.reason).or(it.unavailable.as_ref().filter(|_| is_its_own))
        });
        match reason {
            Some(reason) => Error::Unavailable(format!("{pattern}: {reason}")),
            None => Error::UnknownMetric(pattern.to_owned()),
        }
    }

    /// Starts sampling in the background. The batches end once the sampler has stopped.
    pub fn start(
        &self,
        choice: &Choice,
        rates: Rates,
    ) -> Result<(Sampler, Receiver<Batch>), Error> {
        Sampler::start(&self.backends, choice, rates)
    }
}

fn matches(pattern: &str, key: &str) -> bool {
    let mut words = key.split('.');
    (pattern.trim().split('.'))
        .all(|part| words.next().is_some_and(|word| part == "*" || part.eq_ignore_ascii_case(word)))
}
