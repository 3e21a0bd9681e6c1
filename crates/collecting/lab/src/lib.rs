//! The shader lab: one dispatch out of a trace, a capture or an app, to be timed and edited alone.
//!
//! An [`Extraction`] is a dispatch in memory, wherever it came from. It is saved as vksp's files and
//! loaded from them, and [`run`] has the runner replay it in a process of its own.

mod capture;
mod code;
mod extraction;
mod run;
mod trace;

pub use code::{Candidate, TARGET_ENVIRONMENTS};
pub use drawscope_runner::{Runs, Settings, main as run_runner};
pub use drawscope_vksp::{Slot, buffers};
pub use extraction::{Extraction, Summary, outputs_path};
pub use run::*;

/// Every error is a sentence for the user that names the cause.
pub type Result<T> = std::result::Result<T, String>;

fn text(error: impl ToString) -> String {
    error.to_string()
}
