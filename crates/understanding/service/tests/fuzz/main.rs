//! Mutates valid input for each parser, and hands what is accepted to all that would use it.
//!
//! A case fails if it panics, even where the product catches that, or if it takes too much memory
//! or never ends. Each case follows from its number alone. `DRAWSCOPE_FUZZ_CASES=100..5000` runs
//! others than the first few, and `DRAWSCOPE_FUZZ_SECONDS=60` goes on from there for that long.
//! With `DRAWSCOPE_FUZZ_PARSERS_ONLY` set, imports stop short of the project, for many more cases.

#[allow(dead_code, reason = "the importer's own tests use the rest")]
#[path = "../../../../collecting/formats/tests/it/archive.rs"]
mod archive;
#[allow(dead_code, reason = "the importer's own tests use the rest")]
#[path = "../../../../collecting/formats/tests/it/scratch.rs"]
mod scratch;

mod frames;
mod harness;
mod imports;
mod mutate;
mod project;
mod protocol;
mod shaders;

use std::path::{Path, PathBuf};

use drawscope_capture::CaptureReader;

fn seed_path(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz/seeds").join(name)
}

fn seed(name: &str) -> Vec<u8> {
    std::fs::read(seed_path(name)).unwrap()
}

/// A recording of the demo.
fn recording() -> CaptureReader {
    let path = "../../../python/tests/fixtures/v1/valley.drawscope";
    CaptureReader::open(&Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}
