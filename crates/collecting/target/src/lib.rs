//! Starts an app with the layer loaded, and holds a connection to each device that it creates.
//!
//! This crate moves messages and ends processes. It does not know what the messages mean.

mod connections;
mod layer;
mod target;
mod unix;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;

pub use connections::ConnectionId;
pub use layer::{LAYER_NAME, LIBRARY_FILE, Layer};
pub use target::{Message, Target};
pub use unix::{Exit, catch_interrupts};

/// What to start.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    pub layer: Layer,
    /// Whether the app may read a file or pipe on this process's standard input.
    pub shares_stdin: bool,
}

#[derive(Debug, thiserror::Error)]
pub enum LaunchError {
    #[error("no program was given to start")]
    NoProgram,
    #[error("cannot start {program}: the program, or its interpreter, was not found")]
    NotFound { program: String },
    #[error("cannot start {program}: {cause}")]
    CannotStart { program: String, cause: io::Error },
    #[error("this drawscope was built without its Vulkan layer: name one with --layer-dir")]
    NoLayer,
    #[error("cannot use the layer {}: {cause}", path.display())]
    BadLayer { path: PathBuf, cause: io::Error },
    #[error("cannot set up a temporary folder for the layer: {0}")]
    Folder(io::Error),
}
