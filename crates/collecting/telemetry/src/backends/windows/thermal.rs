//! ACPI thermal zones. Their descriptions and temperatures come from ETW, which needs rights;
//! without those, performance counters give the temperatures.

use std::collections::BTreeSet;

use super::decode::{self, Instances, Zones};
use super::etw::Session;
use super::pdh::Counter;
use crate::backends::Opened;
use crate::{Backend, Catalog, Metric, Reading, Signal, Value};

const OBJECT: &str = "Thermal Zone Information";

struct Thermal {
    catalog: Catalog,
    /// Each metric's zone, and whether it is the temperature.
    sources: Vec<(String, bool)>,
    session: Result<Session, String>,
    temperatures: Result<Counter, String>,
    limits: Result<Counter, String>,
}

pub fn open() -> Opened {
    let session = Session::start();
    let mut temperatures = Counter::open(OBJECT, "High Precision Temperature");
    let mut limits = Counter::open(OBJECT, "% Passive Limit");
    let (zones, counted, limited) = (zones(&session), read(&mut temperatures), read(&mut limits));
    let mut words: BTreeSet<String> = zones.0.keys().cloned().collect();
    words.extend(counted.iter().flatten().map(|(name, _)| decode::zone_word(name)));
    if words.is_empty() {
        let reasons = [session.err(), counted.err()].into_iter().flatten();
        let reasons: Vec<_> =
            ["Windows tells of no thermal zone".to_owned()].into_iter().chain(reasons).collect();
        return Err(reasons.join("; "));
    }

    let (mut catalog, mut sources) = (Catalog::default(), Vec::new());
    if let Err(reason) = &session {
        catalog.lacks("thermal.descriptions", reason);
    }
    for word in words {
        let description = zones.0.get(&word).and_then(|zone| zone.description.clone());
        let name = description.unwrap_or_else(|| format!("Zone {}", word.to_uppercase()));
        let heat = Metric::new(format!("thermal.zone.{word}"), format!("{name} temperature"), "°C")
            .described("One thermal zone");
        let limit =
            Metric::new(format!("cooling.zone.{word}"), format!("{name} passive limit"), "%")
                .described("What the zone allows its devices; 100 is no limit")
                .signalling(Signal::Allowance);
        let values = [temperature(&word, &zones, &counted), of_zone(&word, &limited)];
        for (at, (metric, value)) in [heat, limit.detail()].into_iter().zip(values).enumerate() {
            if let Err(reason) = value {
                catalog.lacks(metric.key, reason);
            } else {
                catalog.metrics.push(metric);
                sources.push((word.clone(), at == 0));
            }
        }
    }
    Ok(Box::new(Thermal { catalog, sources, session, temperatures, limits }))
}

impl Backend for Thermal {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn read(&mut self, _: &[bool]) -> Vec<(usize, Reading)> {
        let zones = zones(&self.session);
        let (counted, limited) = (read(&mut self.temperatures), read(&mut self.limits));
        let value = |(word, is_temperature): &(String, bool)| match is_temperature {
            true => temperature(word, &zones, &counted),
            false => of_zone(word, &limited),
        };
        self.sources.iter().map(|source| value(source).map(Value::Number)).enumerate().collect()
    }
}

fn zones(session: &Result<Session, String>) -> Zones {
    session.as_ref().map(Session::zones).unwrap_or_default()
}

fn read(counter: &mut Result<Counter, String>) -> Result<Instances, String> {
    counter.as_mut().map_err(|reason| reason.clone())?.read()
}

fn temperature(
    word: &str,
    zones: &Zones,
    counted: &Result<Instances, String>,
) -> Result<f64, String> {
    let told = zones.0.get(word).and_then(|zone| zone.tenths_of_kelvin);
    decode::celsius(told.map_or_else(|| of_zone(word, counted), |it| Ok(it.into()))?)
}

fn of_zone(word: &str, instances: &Result<Instances, String>) -> Result<f64, String> {
    let found = instances.as_ref()?.iter().find(|(name, _)| decode::zone_word(name) == word);
    found.map(|(_, value)| *value).ok_or_else(|| format!("the zone {word} has no such counter"))
}
