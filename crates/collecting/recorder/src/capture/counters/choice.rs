//! Which of a driver's counters to read, and what they mean.

use drawscope_adreno::{Chip, Countable, metrics};
use drawscope_capture::{Counter, Device};
use drawscope_protocol::{CounterInfo, CounterList};

/// Some drivers list thousands, and each few dozen cost another run of the pass.
const MOST_COUNTERS: usize = 64;
/// Turnip divides these by another amount than Snapdragon Profiler, whose keys they would take.
const UNLIKE_THE_PROFILERS: [&str; 5] = [
    "alu_per_fragment",
    "efu_per_fragment",
    "alu_per_vertex",
    "efu_per_vertex",
    "gpu_pct_utilization",
];

pub(super) struct Choice {
    /// Positions in the layer's list.
    pub counters: Vec<u32>,
    pub is_per_draw: bool,
    /// What a reader of the values should know.
    pub notes: Vec<String>,
    meaning: Meaning,
}

enum Meaning {
    Adreno(Chip, Vec<Countable>),
    /// As the driver names them.
    Named(Vec<Counter>),
}

impl Choice {
    pub fn new(list: &CounterList, device: &Device) -> Option<Self> {
        let name = device.gpu.as_deref().unwrap_or_default();
        let chip = list.chip_id.and_then(|id| Chip::by_id(id.into()));
        let chip = chip.or_else(|| Chip::detect(device.vendor_id, device.device_id, name));
        let mut choice = chip
            .and_then(|chip| Self::of_adreno(chip, &list.counters))
            .or_else(|| Self::as_named(&list.counters, chip.is_some()))?;
        let route = &list.route;
        choice.notes.insert(0, match choice.is_per_draw {
            true => format!("hardware counters were read around each draw, through {route}"),
            false => format!(
                "hardware counters were read through {route}: a draw's are those of its pass up to \
                 and with it, less those up to and without it"
            ),
        });
        Some(choice)
    }

    fn of_adreno(chip: Chip, listed: &[CounterInfo]) -> Option<Self> {
        let find = |it: Countable| {
            let at = listed.iter().position(|info| it.is_listed_as(&info.group, &info.name))?;
            Some((at as u32, it))
        };
        let (counters, countables): (Vec<u32>, Vec<Countable>) =
            Countable::all(chip.generation).into_iter().filter_map(find).unzip();
        (!counters.is_empty()).then(|| Self {
            is_per_draw: counters.iter().all(|at| listed[*at as usize].is_per_draw),
            counters,
            notes: Vec::new(),
            meaning: Meaning::Adreno(chip, countables),
        })
    }

    fn as_named(listed: &[CounterInfo], is_adreno: bool) -> Option<Self> {
        let is_per_draw = listed.iter().any(|info| info.is_per_draw);
        let (mut counters, mut named, mut left_out) = (Vec::new(), Vec::<Counter>::new(), 0);
        for (at, info) in (0..).zip(listed) {
            let counter = Counter::named(&info.name);
            let is_readable = if is_per_draw { info.is_per_draw } else { info.is_additive };
            let misleads = is_adreno && UNLIKE_THE_PROFILERS.contains(&counter.key.as_str());
            if !is_readable || misleads || counter.key.is_empty() {
                continue;
            }
            if named.len() == MOST_COUNTERS {
                left_out += 1;
            } else if named.iter().all(|other| other.key != counter.key) {
                counters.push(at);
                named.push(counter);
            }
        }
        let note = format!(
            "the driver's first {MOST_COUNTERS} counters were read, and {left_out} more were not"
        );
        let notes = (left_out > 0).then_some(note).into_iter().collect();
        (!named.is_empty()).then_some(Self {
            counters,
            is_per_draw,
            notes,
            meaning: Meaning::Named(named),
        })
    }

    /// `values` follow `counters`.
    pub fn metrics(&self, values: &[Option<f64>]) -> Vec<(Counter, f64)> {
        let values = values.iter().copied();
        let all: Vec<(Counter, f64)> = match &self.meaning {
            Meaning::Adreno(chip, countables) => {
                let counts: Vec<_> = countables.iter().copied().zip(values).collect();
                let derived = metrics(*chip, &counts).into_iter();
                derived.map(|(key, value)| (Counter::named(key), value)).collect()
            }
            Meaning::Named(named) => named
                .iter()
                .zip(values)
                .filter_map(|(it, value)| Some((it.clone(), value?)))
                .collect(),
        };
        let whole = |(counter, value): (Counter, f64)| {
            let is_count = counter.known().is_some_and(|known| known.is_additive());
            (counter, if is_count { value.round() } else { value })
        };
        all.into_iter().filter(|(_, value)| value.is_finite()).map(whole).collect()
    }
}
