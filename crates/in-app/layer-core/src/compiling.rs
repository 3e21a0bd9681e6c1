//! The time that an app spends creating shaders and pipelines.

use std::cell::Cell;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// A pipeline that the driver has cached takes less time than the layouts and names made for it,
/// so a gap this short between one thread's calls counts as part of them.
const LONGEST_GAP: Duration = Duration::from_micros(500);

thread_local! {
    static LAST_END: Cell<Option<Instant>> = const { Cell::new(None) };
}

/// Adds the time that `create` takes to `total_ns`.
pub fn time_compiling<T>(total_ns: &AtomicU64, create: impl FnOnce() -> T) -> T {
    let started = Instant::now();
    let made = create();
    let ended = Instant::now();
    let spent = spent(LAST_END.replace(Some(ended)), started, ended);
    total_ns.fetch_add(spent.as_nanos() as u64, Ordering::Relaxed);
    made
}

fn spent(last_end: Option<Instant>, started: Instant, ended: Instant) -> Duration {
    ended - last_end.filter(|last| started - *last <= LONGEST_GAP).unwrap_or(started)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_short_gap_between_calls_counts_and_a_long_one_does_not() {
        let origin = Instant::now();
        let at = |microseconds| origin + Duration::from_micros(microseconds);
        let spent = |last: Option<u64>| spent(last.map(at), at(1000), at(1030)).as_micros();
        assert_eq!([None, Some(900), Some(400)].map(spent), [30, 130, 30]);
    }
}
