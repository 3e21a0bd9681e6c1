//! The OpenGL ES zoo (`crates/front/zoo-gles`) and demo. Each test also checks that the app's
//! pixels, state, errors and query results are as they are without the profiler.

mod contents;
mod demo;
mod passes;
mod replays;
mod routes;
mod side_effects;
mod spikes;
mod timers;

use std::process::Command;

use crate::harness::gles::{App, DEMO, ZOO, record};
use crate::harness::*;

/// The pixels of one tile.
const TILE: u64 = 64;
const RED: [u8; 4] = [255, 0, 0, 255];
const GREEN: [u8; 4] = [0, 255, 0, 255];

#[test]
fn every_gles_case_has_a_test() {
    let listing =
        |command: &mut Command| String::from_utf8(command.output().unwrap().stdout).unwrap();
    let tests = listing(Command::new(std::env::current_exe().unwrap()).args(["--list", "gles::"]));
    let cases = listing(&mut Command::new(&*ZOO));
    assert!(cases.lines().any(|case| case == "dlsym"), "the zoo listed {cases:?}");
    let untested = cases.lines().filter(|case| !tests.contains(&format!("::{case}: test")));
    assert_eq!(untested.collect::<Vec<_>>(), [""; 0]);
}

/// The case loads the layer by itself.
fn record_as_android(case: &str) -> Capture {
    let script = r#"export ZOO_GLES_LAYER="${LD_PRELOAD%%:*}"; unset LD_PRELOAD; exec "$@""#;
    App::new(&*ZOO, &[case]).record_through(&[], &["sh", "-c", script, "sh"])
}

#[track_caller]
fn assert_noted(notes: &[String], words: &str) {
    assert!(notes.iter().any(|note| note.contains(words)), "{notes:?}");
}

/// The bytes of the middle of a tile, which lies in the picture's bottom row.
#[track_caller]
fn tile(capture: &Capture, pixels: &Option<Pixels>, tile: usize) -> Vec<u8> {
    let pixels = pixels.as_ref().expect("the picture was read");
    let bytes = capture.blob(&pixels.blob);
    let size = bytes.len() / (pixels.width * pixels.height) as usize;
    bytes[(12 * 64 + 8 * tile + 4) * size..][..size].to_vec()
}

fn samples_passed(capture: &Capture) -> Vec<Option<u64>> {
    capture.frame.draws.iter().map(|draw| draw.work.samples_passed).collect()
}

/// A replay that gives other pixels than the app's is refused, so this shows that it gave the same.
#[track_caller]
fn assert_replayed(draws: &[Draw]) {
    assert!(!draws.is_empty());
    draws.iter().for_each(|draw| assert!(was_replayed(&draw.time), "{:?}", draw.time));
}

#[track_caller]
fn assert_refused(draw: &Draw, reason: &str) {
    assert!(draw.time.ns().is_none(), "{:?}", draw.time);
    assert!(draw.time.reason.as_ref().is_some_and(|it| it.contains(reason)), "{:?}", draw.time);
}
