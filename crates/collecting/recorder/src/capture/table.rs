//! A list that holds each value once.

use std::collections::HashMap;
use std::fmt::Debug;

pub(super) struct Table<T> {
    pub values: Vec<T>,
    /// By their printed form, since values with floating-point fields have no hash.
    positions: HashMap<String, u32>,
}

impl<T> Default for Table<T> {
    fn default() -> Self {
        Self { values: Vec::new(), positions: HashMap::new() }
    }
}

impl<T: Debug> Table<T> {
    /// Returns the value's position.
    pub fn add(&mut self, value: T) -> u32 {
        self.add_then(value, |_| {})
    }

    /// Like [`add`](Self::add), but a value that is new is completed by `finish`.
    pub fn add_then(&mut self, mut value: T, finish: impl FnOnce(&mut T)) -> u32 {
        *self.positions.entry(format!("{value:?}")).or_insert_with(|| {
            finish(&mut value);
            self.values.push(value);
            self.values.len() as u32 - 1
        })
    }
}
