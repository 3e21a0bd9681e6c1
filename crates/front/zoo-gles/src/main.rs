//! One small OpenGL ES program for each behaviour that the layer must handle.
//!
//! `drawscope-zoo-gles CASE` draws five frames, and prints all that the app can see of each on
//! lines that begin with `result`. With no case, it lists them. It knows nothing of the profiler.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn, reason = "nearly every line calls the driver")]

mod cases;
mod kit;
mod loader;

use std::process::ExitCode;

fn main() -> ExitCode {
    let Some(name) = std::env::args().nth(1) else {
        cases::ALL.iter().for_each(|case| println!("{}", case.0));
        return ExitCode::SUCCESS;
    };
    let Some((_, case)) = cases::ALL.iter().find(|case| case.0 == name) else {
        eprintln!("error: there is no case {name:?}");
        return ExitCode::from(2);
    };
    // SAFETY: each case makes its own context current, and passes only memory that it owns.
    unsafe { case() };
    ExitCode::SUCCESS
}
