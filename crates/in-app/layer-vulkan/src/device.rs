//! Everything the layer keeps for one `VkDevice`.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, AtomicU64};

use parking_lot::Mutex;

use crate::driver::Driver;
use crate::extract::Enabled;
use crate::submit::Turn;
use crate::trace::Tracer;
use crate::track::Objects;
use crate::vk;

pub struct Device {
    pub driver: Arc<Driver>,
    pub next_lookup:
        unsafe extern "system" fn(vk::Device, *const std::ffi::c_char) -> vk::VoidFunction,
    /// A host answered when the device was made, or a snapshot is due. Otherwise the app calls the driver directly.
    pub is_tracked: bool,
    pub enabled: Arc<Enabled>,
    pub objects: Objects,
    pub pipelines_created: AtomicU32,
    /// The time that creating them and their shaders took.
    pub compile_ns: AtomicU64,
    /// Whoever holds it may talk to the host. It is held while our own work runs, but never
    /// while waiting for something that the app has yet to do.
    pub turn: Mutex<Turn>,
    pub tracer: Option<Tracer>,
}

impl Device {
    #[inline]
    pub fn tracer(&self) -> &Tracer {
        self.tracer.as_ref().expect("only trace mode's entry points ask")
    }
}
