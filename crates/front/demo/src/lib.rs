//! Offscreen Vulkan scenes with planted performance problems.
//!
//! This is an ordinary Vulkan program that knows nothing of the profiler. It can say what it draws
//! and measure what its own draws cost, which tests and benchmarks take as the truth.

mod category;
mod describe;
mod edits;
mod estimate;
mod gpu;
mod options;
mod regression;
mod run;
mod scenes;
mod spike;
mod truth;

use std::{ffi::OsString, process::ExitCode};

use clap::Parser;
pub use estimate::Estimate;

/// Runs the demo. `args` starts with the program's name, as `std::env::args_os` does.
pub fn main(args: impl IntoIterator<Item = OsString>) -> ExitCode {
    match run::run(&options::Options::parse_from(args)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::from(2)
        }
    }
}
