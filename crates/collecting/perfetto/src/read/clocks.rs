//! Converts the times of any clock in a trace to those of the trace's own.

use rustc_hash::FxHashMap;

use crate::Clock;
use crate::schema::clock;
use crate::wire::{Field, Malformed, fields};

const BOOTTIME: u64 = Clock::Boottime as u64;
/// Each sequence has its own clocks of these numbers.
const SEQUENCE_CLOCKS: std::ops::Range<u64> = 64..128;

#[derive(Default)]
pub struct Clocks(FxHashMap<(u64, u64), Reading>);

/// A clock at its latest snapshot.
#[derive(Clone, Copy)]
struct Reading {
    id: u64,
    value: u64,
    unit_ns: u64,
    is_incremental: bool,
    trace_ns: u64,
}

fn key(sequence: u64, id: u64) -> (u64, u64) {
    (if SEQUENCE_CLOCKS.contains(&id) { sequence } else { 0 }, id)
}

impl Clocks {
    pub fn snapshot(&mut self, sequence: u64, snapshot: &[u8]) -> Result<(), Malformed> {
        let mut readings = Vec::new();
        for field in fields(snapshot) {
            let (clock::CLOCKS, Field::Bytes(bytes)) = field? else { continue };
            let mut it =
                Reading { id: 0, value: 0, unit_ns: 1, is_incremental: false, trace_ns: 0 };
            for field in fields(bytes) {
                match field? {
                    (clock::ID, Field::Number(id)) => it.id = id,
                    (clock::TIMESTAMP, Field::Number(value)) => it.value = value,
                    (clock::IS_INCREMENTAL, Field::Number(flag)) => it.is_incremental = flag != 0,
                    (clock::UNIT_NS, Field::Number(unit)) => it.unit_ns = unit,
                    _ => {}
                }
            }
            readings.push(it);
        }
        let boottime = readings.iter().find(|it| it.id == BOOTTIME).map(|it| it.value);
        // Where the system has no such clock, the snapshot's first shared clock stands in.
        let by_another = || {
            let it = readings.iter().find(|it| !SEQUENCE_CLOCKS.contains(&it.id))?;
            Some(self.convert(sequence, Some(it.id), it.value).unwrap_or(it.value))
        };
        if let Some(trace_ns) = boottime.or_else(by_another) {
            self.0.extend(
                readings.iter().map(|it| (key(sequence, it.id), Reading { trace_ns, ..*it })),
            );
        }
        Ok(())
    }

    /// Must be called once for every packet with a time, since some clocks count from the last.
    pub fn convert(&mut self, sequence: u64, id: Option<u64>, value: u64) -> Option<u64> {
        let Some(id) = id.filter(|id| *id != BOOTTIME) else { return Some(value) };
        let it = self.0.get_mut(&key(sequence, id))?;
        if it.is_incremental {
            it.trace_ns = it.trace_ns.wrapping_add(value.wrapping_mul(it.unit_ns));
            return Some(it.trace_ns);
        }
        Some(it.trace_ns.wrapping_add(value.wrapping_sub(it.value).wrapping_mul(it.unit_ns)))
    }
}
