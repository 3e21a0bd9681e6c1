//! A draw's counts, from counters that can be read only around a whole run.
//!
//! The pass is run up to and with the draw, and up to and without it. Unlike a draw that runs
//! alone, it then meets the depth that the draws before it left. Unlike one that is left out, it
//! uncovers no draw after it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use drawscope_protocol::{Unit, Variant};

pub(super) type Row = Vec<Option<f64>>;

const REPEATS: usize = 3;
const DRAWS_AT_ONCE: usize = 4;
/// A difference is dropped if the runs that it comes from vary by more than this part of it.
const MOST_NOISE: f64 = 0.25;

/// Other processes can only add to a count, so the least of the runs is the truest.
#[derive(Clone, Copy)]
struct Level {
    least: f64,
    /// From there to the median.
    noise: f64,
}

/// A row for each draw that there was time for, and always for the costliest few.
pub(super) fn of_costliest(
    unit: &Unit,
    allowed: Duration,
    mut read: impl FnMut(Vec<Variant>) -> Result<Vec<Row>, String>,
) -> Result<Vec<Option<Row>>, String> {
    let (started, count) = (Instant::now(), unit.draws.len());
    let ns = |at: &usize| unit.draws[*at].draw.time.ns().unwrap_or(0.0);
    let mut order: Vec<usize> = (0..count).collect();
    order.sort_by(|a, b| ns(b).total_cmp(&ns(a)));

    // By how many draws ran.
    let mut levels: HashMap<usize, Vec<Option<Level>>> = HashMap::new();
    let mut rows = vec![None; count];
    for draws in order.chunks(DRAWS_AT_ONCE) {
        let mut lengths: Vec<usize> = draws.iter().flat_map(|at| [*at, at + 1]).collect();
        lengths.sort_unstable();
        lengths.dedup();
        lengths.retain(|length| !levels.contains_key(length));
        let first = |length: &usize| Variant {
            skipped: std::iter::once(*length as u32..count as u32).collect(),
            ..Variant::default()
        };
        // In turns, so that one burst of other work cannot touch all runs of a length.
        let runs: Vec<Variant> = lengths.repeat(REPEATS).iter().map(first).collect();
        let results = if runs.is_empty() { Vec::new() } else { read(runs)? };
        for (at, length) in lengths.iter().enumerate() {
            let repeats: Vec<&Row> = results.iter().skip(at).step_by(lengths.len()).collect();
            let columns = 0..repeats.first().map_or(0, |row| row.len());
            levels.insert(*length, columns.map(|column| level(&repeats, column)).collect());
        }
        for at in draws {
            let pairs = levels[at].iter().zip(&levels[&(at + 1)]);
            rows[*at] =
                Some(pairs.map(|(without, with)| difference((*without)?, (*with)?)).collect());
        }
        if started.elapsed() > allowed {
            break;
        }
    }
    Ok(rows)
}

fn level(repeats: &[&Row], column: usize) -> Option<Level> {
    let mut counts: Vec<f64> = repeats.iter().filter_map(|row| *row.get(column)?).collect();
    counts.sort_by(f64::total_cmp);
    Some(Level { least: *counts.first()?, noise: counts.get(REPEATS / 2)? - counts[0] })
}

fn difference(without: Level, with: Level) -> Option<f64> {
    let difference = with.least - without.least;
    (without.noise + with.noise <= MOST_NOISE * difference).then_some(difference)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_of_other_work_is_ignored_and_steady_noise_leaves_a_gap() {
        let unit = Unit { draws: vec![Default::default(); 2], ..Unit::default() };
        let read = |runs: Vec<Variant>| {
            let row = |(number, run): (u32, &Variant)| {
                let own = f64::from([7, 107, 110][run.skipped[0].start as usize]);
                let burst = if number < 3 { 5000.0 } else { 0.0 };
                vec![Some(own + burst), Some(own + f64::from(number / 3)), Some(0.0), None]
            };
            Ok((0..).zip(&runs).map(row).collect())
        };
        let rows = of_costliest(&unit, Duration::ZERO, read).unwrap();
        assert_eq!(rows[0], Some(vec![Some(100.0), Some(100.0), Some(0.0), None]));
        assert_eq!(rows[1], Some(vec![Some(3.0), None, Some(0.0), None]));
    }
}
