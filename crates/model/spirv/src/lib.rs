//! SPIR-V as a list of instructions, and as text.
//!
//! It stands apart from the rest of what is known about shaders because a layer that traces needs
//! the text, and must build without a C++ compiler.

mod disassembly;
mod operands;
mod parse;

pub use disassembly::disassemble;
pub use operands::{Id, Operands};
pub use parse::{Parsed, is_spirv, parse};

/// Why some bytes cannot be read as SPIR-V, as a lower-case clause.
#[derive(Debug)]
pub struct Unreadable(pub String);

type Result<T> = std::result::Result<T, Unreadable>;

fn unreadable(cause: impl ToString) -> Unreadable {
    Unreadable(cause.to_string())
}
