//! An event as it is read back.

use std::sync::Arc;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// Empty for a counter's sample.
    pub name: Arc<str>,
    pub kind: Kind,
    pub start_ns: u64,
    /// A key of [`super::Contents::tracks`].
    pub track: u64,
    pub process_id: Option<u32>,
    /// Counts events in the order that they begin in the file, which settles ties in time.
    pub position: u64,
    pub annotations: Vec<(Arc<str>, Value)>,
    /// The flows that start, pass or end here.
    pub flows: Vec<u64>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Slice {
        duration_ns: u64,
    },
    /// A slice whose end is not in the file.
    Unfinished,
    Instant,
    Sample(f64),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Also pointers and booleans.
    Unsigned(u64),
    Signed(i64),
    Double(f64),
    Text(String),
}

impl Event {
    pub fn duration_ns(&self) -> Option<u64> {
        match self.kind {
            Kind::Slice { duration_ns } => Some(duration_ns),
            _ => None,
        }
    }

    pub fn get(&self, key: &str) -> Option<&Value> {
        self.annotations.iter().find(|(known, _)| **known == *key).map(|(_, value)| value)
    }

    /// A whole number of any kind. A negative one wraps.
    pub fn number(&self, key: &str) -> Option<u64> {
        match self.get(key)? {
            Value::Unsigned(value) => Some(*value),
            Value::Signed(value) => Some(*value as u64),
            _ => None,
        }
    }

    pub fn double(&self, key: &str) -> Option<f64> {
        match self.get(key)? {
            Value::Double(value) => Some(*value),
            _ => None,
        }
    }

    pub fn text(&self, key: &str) -> Option<&str> {
        match self.get(key)? {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    /// The bytes of a text with two digits for each.
    pub fn hex(&self, key: &str) -> Option<Vec<u8>> {
        hex::decode(self.text(key)?).ok()
    }

    /// Sorts events by time.
    pub fn order(&self) -> (u64, u64) {
        (self.start_ns, self.position)
    }
}
