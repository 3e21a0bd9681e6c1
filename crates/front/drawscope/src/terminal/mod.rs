//! Text for people at a terminal.

mod reporter;
mod safe;

pub use reporter::Reporter;
pub use safe::{clean, clean_lines, json};
