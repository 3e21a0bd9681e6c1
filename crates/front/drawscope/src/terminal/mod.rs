//! Text for people at a terminal.

pub mod comparison;
pub mod layout;
pub mod numbers;
mod reporter;
mod safe;
pub mod snapshot;

pub use reporter::Reporter;
pub use safe::{clean, clean_lines, json};
