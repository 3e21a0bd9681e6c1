//! The layer's own GPU work: command buffers, queries, scratch memory and read-backs.
//!
//! It is submitted to a queue only inside the app's own call on that queue. Nothing that it uses is
//! dropped before a wait has shown it finished; a wait that fails abandons the device instead.

mod memory;
mod performance;
mod queries;
mod read;
mod recording;
mod work;

pub use memory::{ScratchBuffer, ScratchImage};
pub use performance::{PerformancePool, list_counters};
pub use queries::{MAX_VIEWS, Queries, Timestamps};
pub use read::{Reads, Source};
pub use recording::{Recording, layers_of};
pub use work::{Queue, Work};
