//! Gathers the counters of a frame, whatever order and spelling its source has them in.

use drawscope_capture::{Counter, Frame, KNOWN_COUNTERS};
use rustc_hash::FxHashMap;

/// Every draw holds a value for each counter, so their number must be bounded.
const MAX_COUNTERS: usize = 1000;

#[derive(Default)]
pub(super) struct CounterColumns {
    counters: Vec<Counter>,
    by_spelling: FxHashMap<String, usize>,
}

impl CounterColumns {
    /// The column for a display name or a key.
    pub fn column(&mut self, name: &str) -> Result<usize, String> {
        if let Some(column) = self.by_spelling.get(name) {
            return Ok(*column);
        }
        let counter = Counter::named(name);
        if counter.key.is_empty() {
            return Err("a counter has no name".to_owned());
        }
        let column = self.position(&counter.key).unwrap_or(self.counters.len());
        if column == MAX_COUNTERS {
            return Err(format!("there are more than {MAX_COUNTERS} different counters"));
        }
        if column == self.counters.len() {
            self.counters.push(counter);
        }
        self.by_spelling.insert(name.to_owned(), column);
        Ok(column)
    }

    pub fn position(&self, key: &str) -> Option<usize> {
        self.counters.iter().position(|counter| counter.key == key)
    }

    pub fn counters(&self) -> &[Counter] {
        &self.counters
    }

    /// Drops the counters that no draw has, and puts the rest in one order: pysdp's, then by key.
    pub fn finish(self, frame: &mut Frame) {
        let mut order: Vec<usize> = (0..self.counters.len())
            .filter(|column| frame.draws.iter().any(|draw| get(&draw.counters, *column).is_some()))
            .collect();
        order.sort_by_cached_key(|column| {
            let key = &self.counters[*column].key;
            (KNOWN_COUNTERS.iter().position(|known| known.key == key).unwrap_or(usize::MAX), key)
        });
        for draw in &mut frame.draws {
            draw.counters = if draw.counters.iter().any(Option::is_some) {
                order.iter().map(|column| get(&draw.counters, *column)).collect()
            } else {
                Vec::new()
            };
        }
        frame.counters = order.iter().map(|column| self.counters[*column].clone()).collect();
    }
}

pub(super) fn get(values: &[Option<f64>], column: usize) -> Option<f64> {
    values.get(column).copied().flatten()
}

pub(super) fn set(values: &mut Vec<Option<f64>>, column: usize, value: Option<f64>) {
    if values.len() <= column {
        values.resize(column + 1, None);
    }
    values[column] = value;
}
