//! What recording costs: the app while it waits for the trigger, and the user after it.

pub mod growth;
pub mod idle;
pub mod latency;
pub mod memory;
mod zoo;
