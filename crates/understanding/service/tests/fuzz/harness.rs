//! Runs cases, and watches them for panics, memory and hangs.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, Once};
use std::time::{Duration, Instant};
use std::{env, mem, process, ptr, thread};

use fastrand::Rng;

/// Several hundred times the largest seed.
const MEMORY_CAP: isize = 512 << 20;
/// Here the run ends, before the machine suffers.
const MEMORY_END: isize = 3 << 30;
/// Only there to end a case that hangs.
const PATIENCE: Duration = Duration::from_secs(200);

/// Of threads that the product started. Where tests run side by side, any of them may get the blame.
static STRAY_PANICS: Mutex<Vec<(String, String)>> = Mutex::new(Vec::new());

thread_local! {
    static RUNS_CASES: Cell<bool> = const { Cell::new(false) };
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
    RUNS_CASES.set(true);
    collect_panics();
    let seconds = env::var("DRAWSCOPE_FUZZ_SECONDS").ok().map(|it| it.parse::<f64>().unwrap());
    let chosen = env::var("DRAWSCOPE_FUZZ_CASES").ok().map(|text| {
        let (first, end) = text.split_once("..").expect("cases are given as 100..5000");
        first.parse::<u64>().unwrap()..end.parse().unwrap_or(u64::MAX)
    });
    let is_quick = chosen.is_none() && seconds.is_none();
    // A few that are looked into may well all be refused.
    let is_selection =
        chosen.as_ref().is_some_and(|it| it.end.saturating_sub(it.start) < quick_cases);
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
        let strays = mem::take(&mut *STRAY_PANICS.lock().unwrap());
        for (place, message) in PANICS.take().into_iter().chain(strays) {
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
    assert!(is_selection || accepted > 0, "no case was accepted");
}

fn collect_panics() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        let usual = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            let place = panic.location().map(ToString::to_string).unwrap_or_default();
            let message = panic.to_string().lines().skip(1).collect();
            if CASE.get().is_none() {
                if !RUNS_CASES.get() {
                    STRAY_PANICS.lock().unwrap().push((place, message));
                }
                return usual(panic);
            }
            // One message for each place is enough, unless cases were chosen to be looked into.
            if env::var("DRAWSCOPE_FUZZ_CASES").is_ok_and(|it| !it.ends_with("..")) {
                usual(panic);
            }
            PANICS.with_borrow_mut(|panics| panics.push((place, message)));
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

/// Each in a process of its own, where no other test can get the blame.
#[test]
fn a_panic_on_another_thread_fails_a_run_and_so_does_accepting_nothing() {
    const FAULT: &str = "DRAWSCOPE_FUZZ_OWN_FAULT";
    match env::var(FAULT).as_deref() {
        Ok("thread") => return fuzz("", 1, |_| thread::spawn(|| panic!("lost")).join().is_err()),
        Ok(_) => return fuzz("", 1, |_| false),
        Err(_) => {}
    }
    for (fault, message) in [("thread", "case 0: lost"), ("refusals", "no case was accepted")] {
        let run = process::Command::new(env::current_exe().unwrap())
            .args(["--nocapture", "--exact", thread::current().name().unwrap()])
            .envs([(FAULT, fault), ("DRAWSCOPE_FUZZ_CASES", "0..9")])
            .env_remove("DRAWSCOPE_FUZZ_SECONDS")
            .output()
            .unwrap();
        let said = String::from_utf8_lossy(&run.stderr);
        assert!(!run.status.success() && said.contains(message), "{said}");
    }
}
