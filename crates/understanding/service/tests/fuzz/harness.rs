//! Runs cases, and watches them for panics, memory and hangs.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{env, process, ptr, thread};

use fastrand::Rng;

/// Several hundred times the largest seed.
const MEMORY_CAP: isize = 512 << 20;
/// Here the run ends, before the machine suffers.
const MEMORY_END: isize = 3 << 30;
/// Only there to end a case that hangs.
const PATIENCE: Duration = Duration::from_secs(200);

thread_local! {
    static CASE: Cell<Option<u64>> = const { Cell::new(None) };
    static HELD: Cell<isize> = const { Cell::new(0) };
    static PEAK: Cell<isize> = const { Cell::new(0) };
    static PANICS: RefCell<Vec<(String, String)>> = const { RefCell::new(Vec::new()) };
}

/// Counts what each thread holds. What C libraries and other threads take is not seen.
struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: every block comes from `System` and goes back to it, with the caller's layout.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let held = HELD.get() + layout.size().cast_signed();
        if held > MEMORY_END
            && let Some(case) = CASE.take()
        {
            let _ = writeln!(io::stderr(), "case {case} asked for {held} bytes");
            return ptr::null_mut();
        }
        HELD.set(held);
        PEAK.set(PEAK.get().max(held));
        // SAFETY: the caller's promises are the ones that `System` needs.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        HELD.set(HELD.get() - layout.size().cast_signed());
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// `case` says whether its input was accepted. Some must be, or only the first check is tested.
pub fn fuzz(name: &'static str, quick_cases: u64, mut case: impl FnMut(&mut Rng) -> bool) {
    collect_panics();
    let seconds = env::var("DRAWSCOPE_FUZZ_SECONDS").ok().map(|it| it.parse::<f64>().unwrap());
    let chosen = env::var("DRAWSCOPE_FUZZ_CASES").ok().map(|text| {
        let (first, end) = text.split_once("..").expect("cases are given as 100..5000");
        first.parse().unwrap()..end.parse().unwrap_or(u64::MAX)
    });
    let is_quick = chosen.is_none() && seconds.is_none();
    let cases = chosen.unwrap_or(0..if is_quick { quick_cases } else { u64::MAX });

    let (watchdog, started) = (watchdog(name), Instant::now());
    let (mut faults, mut count, mut accepted) = (BTreeMap::new(), 0, 0);
    let (mut most_memory, mut slowest) = (0, (Duration::ZERO, 0));
    for number in
        cases.take_while(|_| seconds.is_none_or(|it| started.elapsed().as_secs_f64() < it))
    {
        watchdog.send(number).unwrap();
        let began = Instant::now();
        HELD.set(0);
        PEAK.set(0);
        CASE.set(Some(number));
        let outcome = panic::catch_unwind(AssertUnwindSafe(|| case(&mut Rng::with_seed(number))));
        CASE.set(None);
        for (place, message) in PANICS.take() {
            // The product expects this library to panic on a malformed module.
            if outcome.is_err() || !place.contains("rspirv-") {
                faults.entry(place).or_insert(format!("case {number}: {message}"));
            }
        }
        if PEAK.get() > MEMORY_CAP {
            faults.insert(format!("case {number}"), format!("it took {} MiB", PEAK.get() >> 20));
        }
        count += 1;
        accepted += u64::from(outcome.unwrap_or(false));
        most_memory = most_memory.max(PEAK.get() >> 20);
        slowest = slowest.max((began.elapsed(), number));
    }
    println!(
        "{name}: {count} cases, {accepted} accepted, {most_memory} MiB at most, {:.1?} for case {}",
        slowest.0, slowest.1
    );
    assert!(faults.is_empty(), "{faults:#?}");
    assert!(!is_quick || accepted > 0, "no case was accepted");
}

fn collect_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let (Some(_), Some(place)) = (CASE.get(), panic.location()) else {
                return usual(panic);
            };
            // One message for each place is enough, unless cases were chosen to be looked into.
            if env::var("DRAWSCOPE_FUZZ_CASES").is_ok_and(|it| !it.ends_with("..")) {
                usual(panic);
            }
            let message = panic.to_string().lines().skip(1).collect();
            PANICS.with_borrow_mut(|panics| panics.push((place.to_string(), message)));
        }));
    });
}

/// Send it the number of each case that begins.
fn watchdog(name: &'static str) -> mpsc::Sender<u64> {
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || {
        let mut case = 0;
        loop {
            match receiver.recv_timeout(PATIENCE) {
                Ok(next) => case = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    let _ = writeln!(io::stderr(), "{name}: case {case} hangs");
                    process::exit(1);
                }
            }
        }
    });
    sender
}
