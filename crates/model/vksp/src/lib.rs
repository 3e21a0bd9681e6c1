//! One dispatch, taken out of its app, in the files of vulkan-shader-profiler ("vksp").
//!
//! - A *module* is the shader's SPIR-V with a [`Dispatch`] written into it as non-semantic
//!   instructions: [`describe`] reads that, and [`annotate`] writes it.
//! - A *buffers file* holds the bytes behind each binding: see [`buffers`].
//!
//! The layer, the runner and the host all use this crate, so it needs no SPIR-V grammar or tool.

mod addresses;
pub mod buffers;
mod dispatch;
mod grammar;
mod read;
mod resources;
pub mod spirv;
mod write;

use std::io;
use std::path::PathBuf;

pub use addresses::{Addresses, possible_addresses};
pub use dispatch::*;
pub use grammar::{START_COUNTER, STOP_COUNTER, VKSP_SET};
pub use read::{describe, describe_text};
pub use resources::*;
pub use write::annotate;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("invalid SPIR-V: {0}")]
    Spirv(String),
    #[error("it describes no dispatch: it has no Configuration instruction of {VKSP_SET}")]
    NotExtracted,
    #[error("its description of the dispatch is wrong: {0}")]
    Description(String),
    #[error("{}: {cause}", path.display())]
    Buffers { path: PathBuf, cause: String },
    #[error("cannot {verb} {}: {cause}", path.display())]
    Io { verb: &'static str, path: PathBuf, cause: io::Error },
}
