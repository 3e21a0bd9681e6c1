//! The platform's energy meters.

use std::thread;
use std::time::Duration;

use super::decode;
use super::pdh::Counter;
use crate::backends::Opened;
use crate::{Backend, Catalog, Reading, Value};

struct Power {
    catalog: Catalog,
    /// Each metric's instance.
    rails: Vec<String>,
    milliwatts: Counter,
}

pub fn open() -> Opened {
    let mut milliwatts = Counter::open("Energy Meter", "Power")?;
    // It is a rate, which needs time to have passed.
    thread::sleep(Duration::from_millis(50));
    let (mut catalog, mut rails) = (Catalog::default(), Vec::new());
    for (instance, _) in milliwatts.read()? {
        let is_new = |key: &String| catalog.metrics.iter().all(|known| known.key != *key);
        if let Some(metric) = decode::rail(&instance).filter(|metric| is_new(&metric.key)) {
            catalog.metrics.push(metric);
            rails.push(instance);
        }
    }
    Ok(Box::new(Power { catalog, rails, milliwatts }))
}

impl Backend for Power {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn begin(&mut self) {
        self.milliwatts.collect().ok();
    }

    fn read(&mut self, _: &[bool]) -> Vec<(usize, Reading)> {
        let instances = self.milliwatts.read();
        let watts = |rail: &String| {
            let found = instances.as_ref()?.iter().find(|(name, _)| name == rail);
            let (_, value) = found.ok_or_else(|| format!("the meter {rail} is gone"))?;
            Ok(Value::Number(value / 1e3))
        };
        self.rails.iter().map(watts).enumerate().collect()
    }
}
