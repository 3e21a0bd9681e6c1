//! Gathers the counters of a frame, whatever order and spelling its source has them in.

use std::collections::HashSet;

use drawscope_capture::{Counter, Frame, KNOWN_COUNTERS};
use rustc_hash::FxHashMap;

use crate::error::{Error, Place, Result, quoted};
use crate::table_names::COUNTER_PREFIX;
use crate::text::number::{self, DecimalMark};
use crate::text::table::{Column, Row, Table};

/// Every draw holds a value for each counter, so their number must be bounded.
pub(super) const MAX_COUNTERS: usize = 1000;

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

/// A table's column, and the counter in it.
pub(super) type CounterColumn = (usize, usize);

impl CounterColumns {
    /// Takes every column but `fixed` for a counter, unless it is unknown and holds no number.
    pub fn in_table(
        &mut self,
        table: &dyn Table,
        fixed: &[Column],
        notes: &mut Vec<String>,
    ) -> Result<Vec<CounterColumn>> {
        let header = table.header();
        let candidates: Vec<usize> =
            (0..header.names.len()).filter(|column| !fixed.contains(&Some(*column))).collect();
        let (mut has_number, mut has_text) = (HashSet::new(), HashSet::new());
        table.each_row(&mut |row| {
            for &column in &candidates {
                if !has_number.contains(&column) {
                    match number::real(row.text(Some(column)), || Some(DecimalMark::Point)) {
                        Ok(Some(_)) => has_number.insert(column),
                        Ok(None) => false,
                        Err(_) => has_text.insert(column),
                    };
                }
            }
            Ok(())
        })?;
        let mut columns: Vec<CounterColumn> = Vec::new();
        for column in candidates {
            let written = header.names[column].as_str();
            let name = written.strip_prefix(COUNTER_PREFIX).unwrap_or(written);
            let is_known = Counter::named(name).known().is_some();
            if has_number.contains(&column) || (is_known && has_text.contains(&column)) {
                let place = format!("{}, column {}", header.place, column + 1);
                let counter = self.column(name).at(&place)?;
                if columns.iter().any(|(_, earlier)| *earlier == counter) {
                    return Err(Error::at(place, format!("{} is there twice", quoted(name))));
                }
                columns.push((column, counter));
            } else if has_text.contains(&column) {
                notes.push(format!(
                    "The column {} holds no numbers, and was left out.",
                    quoted(name)
                ));
            }
        }
        Ok(columns)
    }
}

pub(super) fn read_row(row: Row<'_>, columns: &[CounterColumn]) -> Result<Vec<Option<f64>>> {
    let mut values = Vec::with_capacity(columns.len());
    for (column, counter) in columns {
        set(&mut values, *counter, row.real(Some(*column))?);
    }
    Ok(values)
}
