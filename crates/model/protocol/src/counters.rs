//! Hardware counters, whichever way a layer reaches them.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CounterList {
    /// For a reader: "VK_KHR_performance_query".
    pub route: String,
    /// Of an Adreno, if its kernel driver was asked.
    pub chip_id: Option<u32>,
    /// Empty if the device has no route. Requests name a counter by its position here.
    pub counters: Vec<CounterInfo>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct CounterInfo {
    pub name: String,
    pub group: String,
    /// It can be read around one draw, and not only around a whole run.
    pub is_per_draw: bool,
    /// It is a count, so that one run's can be taken from another's.
    pub is_additive: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counted {
    pub rows: Vec<Vec<Option<f64>>>,
    /// Each reason why some counters could not be had at all, as a lower-case clause.
    pub gaps: Vec<String>,
}
