//! What a language model can add to a capture: labels, shader source, descriptions, a report's
//! narrative, and chat.
//!
//! Every request goes through one [`Model`]. Nothing here reads a project: a task is given its
//! data, and chat reaches the rest through [`chat::Tools`]. No answer is trusted before it is checked.

pub mod address;
pub mod chat;
mod client;
pub mod decompile;
pub mod describe;
mod error;
pub mod figures;
mod files;
pub mod labels;
mod markdown;
pub mod narrative;
pub mod prompts;
mod template;

pub use client::{Batch, Cache, Endpoint, Gate, Model, Usage};
pub use error::{FileError, ModelError};
