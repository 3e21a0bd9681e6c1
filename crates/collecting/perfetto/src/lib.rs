//! Perfetto traces of track events.
//!
//! - A [`Sequence`] turns slices, flows and counter samples into whole packets, and a [`TraceFile`]
//!   appends them. Any number of sequences, in any number of processes, may share one file.
//!   `Traced` sends them to a system-wide trace instead.
//! - [`read`] streams the events of a file back, whoever wrote it.
//! - [`Work`], [`Shaders`] and [`find_dispatch`] know the event names that vulkan-shader-profiler set.
//!
//! Every time is in nanoseconds of the clock that [`now_ns`] reads.

mod clock;
#[cfg(feature = "read")]
mod dispatch;
#[cfg(feature = "read")]
mod read;
mod schema;
#[cfg(feature = "read")]
mod shaders;
#[cfg(unix)]
mod traced;
mod wire;
#[cfg(feature = "read")]
mod work;
mod write;

pub use clock::{Clock, now_ns, thread_id};
#[cfg(unix)]
pub use traced::Traced;
pub use write::{EventWriter, Name, Sequence, TraceFile, Track};
#[cfg(feature = "read")]
pub use {
    dispatch::{Dispatch, find_dispatch},
    read::{Contents, Event, Kind, ReadError, TrackInfo, Value, is_trace, read},
    shaders::{Shader, Shaders},
    work::Work,
};
