//! Android devices, through the `adb` program.
//!
//! A [`Device`] runs commands. `changes` writes down on the device whatever is about to be changed
//! there, so that it can be put back, and `launch` starts an app with the layers.

mod adb;
mod app;
mod changes;
mod device;
mod dial;
mod errand;
mod files;
mod home;
mod launch;
mod listing;
mod lock;
mod output;
mod packages;
mod step;

use std::hash::{BuildHasher, RandomState};

pub use adb::{ADB_VARIABLE, Output, quote};
pub use changes::{Changes, Leftovers};
pub use device::{COUNTER_GATE, Device, System};
pub use errand::Errand;
pub use files::{FILES_VARIABLE, Files, GLES_LAYER_FILE, VULKAN_LAYER_FILE};
pub(crate) use launch::launch;
pub use launch::{AndroidLaunch, Apis, FIRST_WITH_GLES_LAYERS, Started, check_app};
pub use listing::{Listed, list};
pub use packages::{AppName, Package};
pub use step::Step;

/// Each says what to do about it.
#[derive(Debug, thiserror::Error)]
pub enum AndroidError {
    #[error(
        "adb was not found: install Android's platform tools (Debian: adb) and put it on PATH, or \
         set {ADB_VARIABLE} to it"
    )]
    NoAdb,
    #[error(
        "the device {serial} was disconnected ({cause}); whatever drawscope changed on it is put \
         back at the next contact, as by `drawscope doctor --android`"
    )]
    Lost { serial: String, cause: String },
    #[error("{0}")]
    Refused(String),
}

type Result<T> = std::result::Result<T, AndroidError>;

fn refuse<T>(message: String) -> Result<T> {
    Err(AndroidError::Refused(message))
}

fn unique_name() -> String {
    format!("drawscope-{:016x}", RandomState::new().hash_one(()))
}

fn on_this_machine(cause: std::io::Error) -> AndroidError {
    AndroidError::Refused(format!("cannot use a temporary file: {cause}"))
}
