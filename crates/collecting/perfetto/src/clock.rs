//! The system's clocks and thread numbers, as Perfetto's other data sources see them.

#![allow(unsafe_code)]

/// Perfetto's numbers for the system's clocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    Realtime = 1,
    Monotonic = 3,
    /// Unlike the monotonic clock, it runs on while the system is suspended.
    Boottime = 6,
}

/// The trace's own clock.
#[inline]
pub fn now_ns() -> u64 {
    Clock::Boottime.now_ns()
}

impl Clock {
    #[inline]
    pub fn now_ns(self) -> u64 {
        match self {
            Self::Realtime => {
                std::time::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_nanos() as u64)
            }
            _ => system::steady_ns(self),
        }
    }
}

pub use system::thread_id;

#[cfg(any(target_os = "linux", target_os = "android"))]
mod system {
    use super::Clock;

    #[inline]
    pub fn steady_ns(clock: Clock) -> u64 {
        let id =
            if clock == Clock::Boottime { libc::CLOCK_BOOTTIME } else { libc::CLOCK_MONOTONIC };
        let mut time = libc::timespec { tv_sec: 0, tv_nsec: 0 };
        // SAFETY: it only fills in `time`.
        unsafe { libc::clock_gettime(id, &mut time) };
        time.tv_sec as u64 * 1_000_000_000 + time.tv_nsec as u64
    }

    pub fn thread_id() -> u32 {
        // SAFETY: it takes nothing and cannot fail.
        unsafe { libc::syscall(libc::SYS_gettid) as u32 }
    }
}

#[cfg(windows)]
mod system {
    use std::sync::LazyLock;

    #[link(name = "kernel32")]
    unsafe extern "system" {
        safe fn QueryPerformanceCounter(ticks: &mut i64) -> i32;
        safe fn QueryPerformanceFrequency(hertz: &mut i64) -> i32;
        safe fn GetCurrentThreadId() -> u32;
    }

    /// Windows has one steady clock, which stands for both.
    pub fn steady_ns(_: super::Clock) -> u64 {
        static HERTZ: LazyLock<u64> = LazyLock::new(|| {
            let mut hertz = 1;
            QueryPerformanceFrequency(&mut hertz);
            hertz as u64
        });
        let mut ticks = 0;
        QueryPerformanceCounter(&mut ticks);
        let (seconds, rest) = (ticks as u64 / *HERTZ, ticks as u64 % *HERTZ);
        seconds * 1_000_000_000 + rest * 1_000_000_000 / *HERTZ
    }

    pub fn thread_id() -> u32 {
        GetCurrentThreadId()
    }
}
