//! The clock of every sample: `CLOCK_BOOTTIME`, which Perfetto's traces are on too, or on Windows
//! the performance counter.
#![allow(unsafe_code)]

use std::time::Instant;

#[cfg(unix)]
pub fn now_ns() -> i64 {
    #[cfg(any(target_os = "linux", target_os = "android"))]
    const CLOCK: libc::clockid_t = libc::CLOCK_BOOTTIME;
    #[cfg(not(any(target_os = "linux", target_os = "android")))]
    const CLOCK: libc::clockid_t = libc::CLOCK_MONOTONIC;
    // SAFETY: a timespec is plain numbers, and the call only fills it in.
    let time = unsafe {
        let mut time: libc::timespec = std::mem::zeroed();
        libc::clock_gettime(CLOCK, &mut time);
        time
    };
    std::time::Duration::new(time.tv_sec as u64, time.tv_nsec as u32).as_nanos() as i64
}

#[cfg(windows)]
pub fn now_ns() -> i64 {
    use windows_sys::Win32::System::Performance::*;
    let (mut ticks, mut per_second) = (0, 1);
    // SAFETY: each call only fills in its number.
    unsafe {
        QueryPerformanceCounter(&mut ticks);
        QueryPerformanceFrequency(&mut per_second);
    }
    ticks_to_ns(ticks, per_second)
}

/// A moment in the past, on this clock.
pub fn ns_at(moment: Instant) -> i64 {
    now_ns() - moment.elapsed().as_nanos() as i64
}

/// In 64 bits the product would overflow after a quarter of an hour at 10 MHz.
#[cfg(any(windows, test))]
fn ticks_to_ns(ticks: i64, per_second: i64) -> i64 {
    (i128::from(ticks) * 1_000_000_000 / i128::from(per_second)) as i64
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_year_of_ticks_is_exact_at_any_frequency() {
        const YEAR: i64 = 365 * 86_400;
        for per_second in [10_000_000, 19_200_000] {
            assert_eq!(super::ticks_to_ns(YEAR * per_second, per_second), YEAR * 1_000_000_000);
        }
    }
}
