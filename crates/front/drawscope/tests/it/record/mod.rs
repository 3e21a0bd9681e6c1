//! `record` and `demo`, with the demo's program on the machine's Vulkan driver as the app.

mod bad_input;
mod comparing;
mod contents;
mod labelling;
mod triggers;

use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use drawscope_capture::{CaptureReader, Frame};

use crate::project::Project;

const PROGRAM: &str = env!("CARGO_BIN_EXE_drawscope");
/// One pass of 40 draws, five of them heavy.
const CARDS: &[&str] = &[PROGRAM, "demo-app", "--scene", "blended", "--size", "192x128"];
const VALLEY: &[&str] = &[PROGRAM, "demo-app", "--size", "160x96", "--load", "0.1"];

/// The arguments that record `app` briefly. `flags` and `app_flags` are split at spaces.
fn record<'a>(flags: &'a str, app: &[&'a str], app_flags: &'a str) -> Vec<&'a str> {
    let brief = if flags.contains("--measure-for") { "record" } else { "record --measure-for 0.2" };
    let own = [brief, flags, "--"].into_iter().flat_map(str::split_whitespace);
    own.chain(app.iter().copied()).chain(app_flags.split_whitespace()).collect()
}

fn open(project: &Project, file: &str) -> (Frame, CaptureReader) {
    let capture = CaptureReader::open(&project.scratch().join(file)).unwrap();
    (capture.frame().unwrap(), capture)
}

/// The text of a file, once another process has written a whole line to it.
fn eventually_read(path: &Path) -> String {
    let started = Instant::now();
    loop {
        match fs::read_to_string(path) {
            Ok(text) if text.ends_with('\n') => return text,
            _ => assert!(started.elapsed().as_secs() < 200, "{} was never written", path.display()),
        }
        std::thread::sleep(Duration::from_millis(20));
    }
}
