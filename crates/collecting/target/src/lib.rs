//! Starts an app with the layer loaded, here or on Android, and holds a connection to each
//! graphics device that it creates.
//!
//! This crate moves messages and ends processes. It does not know what the messages mean.

pub mod android;
mod app;
mod claim;
mod connections;
mod layer;
mod leftovers;
mod local;
mod preload;
mod stat;
#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;
mod target;

use std::ffi::OsString;
use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use app::Exit;
pub use connections::ConnectionId;
pub use layer::{LAYER_NAME, LIBRARY_FILE, Layer, write_layer};
pub use preload::Gles;
pub use target::{Message, Target};

/// Returns a flag that Ctrl-C, a hang-up or `kill` sets, instead of ending this process. The app
/// has a process group of its own, so it would otherwise be left behind.
pub fn catch_interrupts() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in system::INTERRUPTS {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

/// What to start.
#[derive(Clone, Debug)]
pub struct Launch {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    pub layer: Layer,
    pub gles: Gles,
    /// Whether the app may read a file or pipe on this process's standard input.
    pub shares_stdin: bool,
    /// Should this process be killed, the next launch with the same owner ends those of the app's
    /// processes that use the GPU.
    pub owner: Option<PathBuf>,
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
    #[error("this drawscope has no OpenGL ES layer; it exists for Linux and Android")]
    NoGlesLayer,
    #[error("cannot use the layer {}: {cause}", path.display())]
    BadLayer { path: PathBuf, cause: io::Error },
    #[error("cannot set up a temporary folder for the layer: {0}")]
    Folder(io::Error),
    #[error("{cause} (before that, drawscope {})", notes.join("; "))]
    AfterClearing { notes: Vec<String>, cause: Box<LaunchError> },
    #[error(transparent)]
    Android(#[from] android::AndroidError),
}
