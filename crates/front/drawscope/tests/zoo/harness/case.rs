//! What is asked of every case.

use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind};

use super::machine::{self, Display, Driver};
use super::*;

const UNSUPPORTED: i32 = 77;

/// Runs the case alone, recorded and traced, checks what holds for all cases, and then calls `expect`.
pub fn check(name: &'static str, expect: impl Fn(&Capture)) {
    Case::named(name).check(expect);
}

/// How a case differs from the usual.
#[derive(Default)]
pub struct Case {
    pub name: &'static str,
    /// The validation messages that the case may cause by itself.
    pub complaints: &'static [&'static str],
    pub skips_validation: bool,
    pub needs_display: bool,
    /// Instead of the zoo's default.
    pub frames: Option<u32>,
    /// A draw may give a reason instead of a time.
    pub may_be_untimed: bool,
    pub may_be_opaque: bool,
}

impl Case {
    pub fn named(name: &'static str) -> Self {
        Self { name, ..Self::default() }
    }

    pub fn check(&self, expect: impl Fn(&Capture)) {
        self.on_each_driver(|bench, alone| {
            assert!(
                alone.status.success(),
                "alone, {}:\n{}{}",
                alone.status,
                alone.log,
                alone.terminal
            );
            let recorded = bench.start_recording(&[]).finish();
            recorded.assert_undisturbed(alone);
            let capture = Capture::open(bench, recorded);
            self.assert_complete(&capture.frame);
            expect(&capture);
            let trace = Trace::of(bench, alone);
            if !self.may_be_opaque {
                trace.assert_agrees_with(&capture.frame);
            }
        });
    }

    fn assert_complete(&self, frame: &Frame) {
        assert_eq!(frame.partial, None);
        assert_eq!(frame.source.frame_number, Some(3));
        assert!(frame.time.ns().is_some(), "the frame has no time: {:?}", frame.time);
        for pass in &frame.passes {
            assert!(self.may_be_opaque || pass.kind != Opaque, "opaque: {:?}", pass.notes);
            assert!(pass.time.ns().is_some(), "pass {} has no time: {:?}", pass.id, pass.time);
        }
        for Draw { time, call, .. } in &frame.draws {
            let says_why = time.reason.as_ref().is_some_and(|why| !why.is_empty());
            assert!(
                was_replayed(time) || (self.may_be_untimed && says_why),
                "{call:?} has {time:?}"
            );
        }
    }

    /// Calls `judge` with the run of the case alone. One driver's failure does not hide another's.
    pub fn on_each_driver(&self, judge: impl Fn(&Bench, &Run)) {
        self.on_each_bench(|bench| self.judge_with_run_alone(bench, &judge));
    }

    /// For a test that needs no run of the case alone.
    pub fn on_each_bench(&self, judge: impl Fn(&Bench)) {
        let mut failures = Vec::new();
        for driver in machine::drivers() {
            println!("{} on {}:", self.name, driver.name);
            let folder = tempfile::Builder::new().prefix("zoo-").tempdir().unwrap();
            let attempt = AssertUnwindSafe(|| self.on(&driver, folder.path(), &judge));
            if catch_unwind(attempt).is_err() {
                failures.push(format!("{} (see {})", driver.name, folder.keep().display()));
            }
        }
        assert!(failures.is_empty(), "{} failed on {}", self.name, failures.join(" and "));
    }

    fn on(&self, driver: &Driver, folder: &std::path::Path, judge: &impl Fn(&Bench)) {
        let (environment, arguments) = (driver.environment(folder), vec![self.name.into()]);
        let mut bench =
            Bench { folder: folder.to_owned(), driver: driver.name, environment, arguments };
        if machine::has_validation() && !self.skips_validation {
            bench.arguments.push("--validate".into());
        }
        bench.arguments.extend(self.frames.map(|frames| format!("--frames={frames}").into()));
        let display = if self.needs_display { Display::start() } else { None };
        match &display {
            Some(display) => bench.environment.push(("DISPLAY", display.name.clone().into())),
            None if self.needs_display => return skip(self.name, driver.name, "needs Xvfb"),
            None => {}
        }
        judge(&bench);
    }

    fn judge_with_run_alone(&self, bench: &Bench, judge: &impl Fn(&Bench, &Run)) {
        let alone = bench.start_alone().finish();
        if alone.status.code() == Some(UNSUPPORTED) {
            return skip(self.name, bench.driver, &alone.said("unsupported").concat());
        }
        // An older loader draws this one from a newer validation layer, whatever the case does.
        let of_the_driver = ["WARNING-vkGetDeviceProcAddr-device"];
        alone.assert_no_complaints_but(
            &self.complaints.iter().copied().chain(of_the_driver).collect(),
        );
        judge(bench, &alone);
    }
}

/// The test harness hides what `eprintln!` prints in a passing test, but not this.
pub fn skip(case: &str, driver: &str, why: &str) {
    let line = format!("SKIPPED {case} on {driver}: {why}\n");
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

pub use machine::has_validation;

/// It has a time, or lacks one only because a busy machine drowned a draw of microseconds.
pub fn was_replayed(time: &GpuTime) -> bool {
    let is_drowned = |why: &String| why.contains("from the noise") || why.contains("time allowed");
    match time.ns() {
        Some(ns) => ns.is_finite() && time.method.is_some(),
        None => time.reason.as_ref().is_some_and(is_drowned),
    }
}
