//! How generated commands meet the layer that records them.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use crate::prelude::*;

/// The arguments of one `vkCmd*`.
pub trait Arguments: Own + 'static {
    fn command(&self) -> Command<'_>;

    /// # Safety
    /// The call must be valid by that command's own rules.
    unsafe fn call(&self, table: &DeviceTable, buffer: CommandBuffer);
}

/// Receives every command that the app records.
pub trait Recorder {
    /// # Safety
    /// These must be the arguments of a valid call by the app.
    unsafe fn record<A: Arguments>(buffer: CommandBuffer, arguments: A);
}

/// An argument that says which piece of state a command sets.
pub trait Selector {
    fn number(self) -> u64;
}

impl<T> Selector for *const T {
    fn number(self) -> u64 {
        self.is_null().into()
    }
}

pub(crate) fn slot(name: &CStr, selectors: &[u64]) -> u64 {
    FxBuildHasher.hash_one((name, selectors))
}
