//! Runs each program of the zoo (`crates/front/zoo`) alone and then under `drawscope record`, on
//! every driver at hand. The app's results must not change, the validation layer must have nothing
//! new to say, and the capture must be right or say what is missing.
//!
//! | Variable | Meaning |
//! |---|---|
//! | `DRAWSCOPE_TEST_PREFIX` | A conda prefix whose lavapipe and validation layer are also tested |
//! | `DRAWSCOPE_TEST_BINARY` | The `drawscope` to test, instead of the one Cargo built |
//! | `DRAWSCOPE_ZOO_BINARY` | `drawscope-zoo`, with its stand-in layer beside it; else Cargo builds it |
//! | `DRAWSCOPE_GLES_PROGRAMS` | A folder with `drawscope-zoo-gles` and `drawscope-demo-gles`; else Cargo builds them |
//! | `DRAWSCOPE_ZOO_CACHE` | Compiled shaders; the default is `zoo-cache` beside `drawscope-zoo` |
//! | `DRAWSCOPE_TEST_NO_VALIDATION` | For a machine that has no validation layer |
#![cfg(target_os = "linux")]

mod harness;

mod commands;
mod descriptors;
mod frames;
mod gles;
mod kernels;
mod labels;
mod meshes;
mod passes;
mod pipelines;
mod processes;
mod recording;
mod side_effects;
mod submits;
mod textures;
mod trace_endings;
mod tracing;

use std::process::Command;

use harness::{BlobId, Case, picture};

#[test]
fn every_case_has_a_test() {
    let listing =
        |command: &mut Command| String::from_utf8(command.output().unwrap().stdout).unwrap();
    let tests = listing(Command::new(std::env::current_exe().unwrap()).arg("--list"));
    let cases = listing(&mut Command::new(harness::zoo()));
    assert!(cases.lines().any(|case| case == "no_present"), "the zoo listed {cases:?}");
    let untested = cases.lines().filter(|case| !tests.contains(&format!("::{case}: test")));
    assert_eq!(untested.collect::<Vec<_>>(), [""; 0]);
}

/// Shows, with no profiler involved, that the tests' idea of the tiles is the driver's.
#[test]
fn tiles_are_as_described() {
    for (case, tiles) in [
        ("direct_draws", &[1, 2, 3, 5][..]),
        ("indirect_draws", &[0, 1, 2, 3, 5]),
        ("secondary_many_times", &[1, 2, 1, 1, 1]),
        ("conditional_rendering", &[0, 3]),
        ("packed_attributes", &[1]),
    ] {
        Case { frames: Some(3), ..Case::named(case) }.on_each_driver(|_, alone| {
            let expected = BlobId::of(picture(&tiles.repeat(3)).as_flattened());
            assert_eq!(alone.said("result canvas"), [expected.as_str()]);
        });
    }
}
