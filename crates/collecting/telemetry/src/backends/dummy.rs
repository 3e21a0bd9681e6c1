//! The reference backend: counters of every type, from no hardware. Start a new backend from here.

use super::Opened;
use crate::{Backend, Catalog, Host, Metric, Reading, Value};

const TYPES: [&str; 5] = ["flag", "unsigned", "signed", "number", "text"];

struct Dummy {
    catalog: Catalog,
    /// How many values of each type this run has given.
    counts: [u32; TYPES.len()],
}

pub fn open(_: &Host) -> Opened {
    let metric = |(at, kind)| {
        Metric::new(format!("dummy.{at}"), format!("Dummy {kind} {at}"), "")
            .described("Made up, for testing a client")
    };
    let metrics = TYPES.iter().chain(&TYPES).enumerate().map(metric).collect();
    let catalog = Catalog { metrics, ..Catalog::default() };
    Ok(Box::new(Dummy { catalog, counts: Default::default() }))
}

impl Backend for Dummy {
    fn catalog(&self) -> &Catalog {
        &self.catalog
    }

    fn begin(&mut self) {
        self.counts = Default::default();
    }

    fn read(&mut self, wanted: &[bool]) -> Vec<(usize, Reading)> {
        let read = |at: usize| {
            let count = &mut self.counts[at % TYPES.len()];
            *count = count.wrapping_add(1);
            let value = match at % TYPES.len() {
                0 => Value::Flag(true),
                1 => Value::Unsigned((*count).into()),
                2 => Value::Signed((*count).into()),
                3 => Value::Number(f64::from(*count) / 10.0),
                _ => Value::Text(format!("dummy_string_{count}")),
            };
            (at, Ok(value))
        };
        (0..wanted.len()).filter(|at| wanted[*at]).map(read).collect()
    }
}
