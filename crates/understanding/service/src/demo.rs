//! Records the built-in scene.

use std::ffi::OsString;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

use crate::record::{Options, RecordRequest, Trigger};

/// The scene never changes, and this leaves ten frames to survey after the one that loads it.
const FRAME: u64 = 12;

/// A real GPU needs far less.
pub const DEMO_MEASURE_FOR: Duration = Duration::from_secs(60);

/// `command` starts the program that draws the scene, which only the binary has.
pub fn demo_request(
    command: Vec<OsString>,
    measure_for: Duration,
    cancel: Arc<AtomicBool>,
) -> RecordRequest {
    let options = Options {
        trigger: Trigger::Frame(FRAME),
        measure_for: Some(measure_for),
        name: Some("demo".to_owned()),
        cancel,
        ..Options::default()
    };
    RecordRequest { command, options, ..RecordRequest::default() }
}
