//! The load of any GPU, as the graphics kernel counts it.

use super::decode;
use super::pdh::Counter;
use crate::backends::Opened;
use crate::{Backend, Catalog, Metric, Reading, Value};

struct Gpu {
    catalog: Catalog,
    engines: Counter,
}

pub fn open() -> Opened {
    let engines = Counter::open("GPU Engine", "Utilization Percentage")?;
    let load = Metric::new("gpu.load", "GPU load", "%").described("That of the busiest engine");
    Ok(Box::new(Gpu { catalog: Catalog { metrics: vec![load], ..Catalog::default() }, engines }))
}

impl Backend for Gpu {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn begin(&mut self) {
        self.engines.collect().ok();
    }

    fn read(&mut self, _: &[bool]) -> Vec<(usize, Reading)> {
        let load = self.engines.read().map(|mut instances| {
            // A process that has just started has no rate yet.
            instances.retain(|(_, value)| value.is_finite());
            Value::Number(decode::gpu_load(&instances))
        });
        vec![(0, load)]
    }
}
