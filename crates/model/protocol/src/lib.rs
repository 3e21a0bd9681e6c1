//! What the host and a layer say to each other. The host thinks and the layer acts.
//!
//! Each device of each process makes its own connection. The layer sends [`Event`]s and the host
//! sends [`Command`]s:
//!
//! 1. The layer says [`Event::Hello`] and holds the app until the host says [`Command::Run`].
//! 2. At the end of each frame it sends [`Event::FrameEnded`], and holds again where told to.
//! 3. In a captured frame it describes each [`Unit`] of work and pauses before and after it. While
//!    paused it answers each [`Command::Ask`] with one [`Event::Reply`], until [`Command::Resume`].
//!
//! When the connection closes, or the host is silent for too long, the layer lets the app go on.
//! Both ends ship together, so these types promise nothing beyond a matching [`VERSION`].

mod counters;
mod extract;
mod objects;
mod outline;
mod programs;
mod request;
mod session;
mod unit;
mod wire;

pub use counters::*;
pub use extract::*;
pub use objects::*;
pub use outline::*;
pub use programs::*;
pub use request::*;
pub use session::*;
pub use unit::*;
pub use wire::{receive, send};

pub const VERSION: u32 = 1;

/// Holds the path of the host's Unix socket. Without it the Vulkan layer traces.
pub const SOCKET_VARIABLE: &str = "DRAWSCOPE_SOCKET";

/// In front of that value, it turns the direction round, as Android needs: the rest is the name
/// of an abstract socket on which the layer waits for the host's call.
pub const LISTEN_MARK: char = '@';

/// Android apps get no environment, so `DRAWSCOPE_X` reaches a layer as `debug.drawscope.x`.
pub fn property_of(variable: &str) -> String {
    format!("debug.drawscope.{}", variable.trim_start_matches("DRAWSCOPE_").to_ascii_lowercase())
}

/// Holds the path of a trace that the host has started. The Vulkan layer adds to it.
pub const TRACE_VARIABLE: &str = "DRAWSCOPE_TRACE";

/// Set to 1 where there is no host, it makes the Vulkan layer trace into Perfetto's service.
pub const TRACED_VARIABLE: &str = "DRAWSCOPE_TRACED";

/// Set to anything, it makes a layer say on stderr what it is doing.
pub const LOG_VARIABLE: &str = "DRAWSCOPE_LAYER_LOG";

/// How long a held or paused layer waits for a command before it gives the host up.
pub const HOST_SILENCE_LIMIT: std::time::Duration = std::time::Duration::from_secs(120);
