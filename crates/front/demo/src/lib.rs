//! Offscreen Vulkan scenes with planted performance problems.

use std::{ffi::OsString, process::ExitCode};

/// Runs the demo. `args` starts with the program's name, as `std::env::args_os` does.
pub fn main(_args: impl IntoIterator<Item = OsString>) -> ExitCode {
    eprintln!("error: this build has no scenes");
    ExitCode::from(2)
}
