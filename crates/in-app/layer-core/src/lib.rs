//! The part of a layer that knows no graphics API.
//!
//! It runs inside someone else's program, so it starts no thread, and whatever goes wrong with the
//! host ends the conversation but never the app.

mod compiling;
mod connection;
mod frames;
mod guard;
#[cfg(unix)]
mod kernel_counters;
#[cfg(unix)]
mod listen;
mod process;
mod session;

pub use compiling::time_compiling;
pub use connection::is_host_named;
pub use frames::{Frames, Tally};
pub use guard::{guard, log};
#[cfg(unix)]
pub use kernel_counters::KernelCounters;
pub use process::{command, setting, write_log};
pub use session::Session;
