//! Tiny Vulkan programs, one for each behaviour that the layer must survive and describe.
//!
//! A case runs a few frames whose results pile up, so that work which ran twice, or was not put
//! back, changes the hashes printed at the end. `crates/front/drawscope/tests/zoo` runs each case
//! with and without the profiler.
//!
//! Nearly every line here is a Vulkan call, so whole functions are `unsafe`, with one contract:
//! the calls must follow Vulkan's valid usage. The tests hold each case to that with the
//! validation layer.
#![allow(unsafe_code, unsafe_op_in_unsafe_fn)]

mod cases;
mod kit;

use std::process::ExitCode;

use clap::Parser;

use kit::{Options, Unsupported, say};

/// The exit status when the driver lacks what a case needs.
const UNSUPPORTED: u8 = 77;

#[derive(Parser)]
#[command(about, after_help = "Exit status 77 means that the driver lacks what the case needs.")]
struct Arguments {
    /// The case to run; left out, the cases are listed.
    case: Option<String>,
    #[command(flatten)]
    options: Options,
}

fn main() -> ExitCode {
    let Arguments { case, options } = Arguments::parse();
    let Some(name) = case else {
        cases::ALL.iter().for_each(|(name, _)| println!("{name}"));
        return ExitCode::SUCCESS;
    };
    let Some((_, run)) = cases::ALL.iter().find(|(known, _)| *known == name) else {
        eprintln!("there is no case {name:?}; run with no arguments for the list");
        return ExitCode::FAILURE;
    };
    // SAFETY: a case follows Vulkan's valid usage, and no other thread is running yet.
    match options.install().and_then(|()| unsafe { run() }) {
        Ok(()) => {
            say("end", &name);
            ExitCode::SUCCESS
        }
        Err(error) if error.is::<Unsupported>() => {
            say("unsupported", error);
            ExitCode::from(UNSUPPORTED)
        }
        Err(error) => {
            say("error", format_args!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}
