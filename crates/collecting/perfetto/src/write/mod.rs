//! Writing packets.

mod event;
mod file;
mod names;
mod sequence;

pub use event::{EventWriter, Name};
pub use file::TraceFile;
pub use sequence::{Sequence, Track};
