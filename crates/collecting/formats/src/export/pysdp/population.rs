//! Labelled draws and their counters, with pysdp's own percentiles and rounding.

use std::collections::BTreeMap;

use drawscope_capture::{Draw, Frame, Label};

#[derive(Clone, Copy)]
pub(super) struct Member<'a> {
    pub draw: &'a Draw,
    pub label: &'a Label,
}

impl Member<'_> {
    pub fn has_counters(&self) -> bool {
        self.draw.counters.iter().any(Option::is_some)
    }
}

pub(super) struct Population<'a> {
    pub frame: &'a Frame,
    /// In the frame's order.
    pub members: Vec<Member<'a>>,
    /// For each of the frame's counters, the members' values, rising.
    sorted: Vec<Vec<f64>>,
}

impl<'a> Population<'a> {
    /// pysdp counts the entries of `label.json`.
    pub fn of(frame: &'a Frame) -> Self {
        let labelled = frame
            .draws
            .iter()
            .filter_map(|draw| Some(Member { draw, label: draw.label.as_ref()? }));
        Self::new(frame, labelled.collect())
    }

    fn new(frame: &'a Frame, members: Vec<Member<'a>>) -> Self {
        let sorted = (0..frame.counters.len()).map(|column| {
            let mut values: Vec<f64> =
                members.iter().filter_map(|it| *it.draw.counters.get(column)?).collect();
            values.sort_unstable_by(f64::total_cmp);
            values
        });
        Self { frame, sorted: sorted.collect(), members }
    }

    pub fn by_category(&self) -> BTreeMap<&'a str, Self> {
        let mut groups: BTreeMap<&str, Vec<Member<'a>>> = BTreeMap::new();
        for member in &self.members {
            groups.entry(&member.label.category).or_default().push(*member);
        }
        groups.into_iter().map(|(name, members)| (name, Self::new(self.frame, members))).collect()
    }

    fn column(&self, key: &str) -> Option<usize> {
        self.frame.counters.iter().position(|counter| counter.key == key)
    }

    pub fn value(&self, member: &Member<'_>, key: &str) -> Option<f64> {
        *member.draw.counters.get(self.column(key)?)?
    }

    pub fn sorted(&self, key: &str) -> &[f64] {
        self.column(key).map_or(&[], |column| &self.sorted[column])
    }

    pub fn total(&self, key: &str) -> i64 {
        self.sorted(key).iter().sum::<f64>() as i64
    }

    /// An element of the sorted values, without interpolation. `level` is from 0 to 1.
    pub fn percentile(&self, key: &str, level: f64) -> Option<f64> {
        let values = self.sorted(key);
        values.get((level * values.len() as f64) as usize).or(values.last()).copied()
    }

    /// As the status file has it for a category, which is what attribution compares against.
    pub fn written_percentile(&self, key: &str, level: f64) -> Option<f64> {
        let value = self.percentile(key, level)?;
        Some(if is_share(key) { round(value, 2) } else { value })
    }
}

pub(super) fn is_share(key: &str) -> bool {
    key.ends_with("_pct")
        || key.starts_with("pct_")
        || key.contains("miss")
        || key.contains("stall")
}

/// As Python's `round`, which works on the exact binary value and not on a scaled one.
pub(super) fn round(value: f64, decimals: usize) -> f64 {
    format!("{value:.decimals$}").parse().unwrap_or(value)
}

pub(super) fn dc_id(draw: &Draw) -> String {
    draw.dc_id.clone().unwrap_or_else(|| draw.api_id().to_string())
}
