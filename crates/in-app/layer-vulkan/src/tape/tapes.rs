//! All tapes of the process.

use std::sync::Arc;

use super::Tape;
use crate::device::Device;
use crate::per_buffer::PerBuffer;
use crate::vk;

static TAPES: PerBuffer<Tape> = PerBuffer::new();

/// Gives nothing for a buffer of a device that is not tracked.
///
/// # Safety
/// The app must be in a call that gives it sole use of `buffer`.
#[inline]
pub unsafe fn with_tape<R>(
    buffer: vk::CommandBuffer,
    write: impl FnOnce(&Device, &mut Tape) -> R,
) -> Option<R> {
    // SAFETY: passed on to the caller.
    unsafe { TAPES.write(buffer, write) }
}

pub struct Tapes;

impl Tapes {
    pub fn add(device: &Arc<Device>, buffer: vk::CommandBuffer) {
        TAPES.add(device, buffer, Tape::default());
    }

    pub fn remove(buffers: impl IntoIterator<Item = vk::CommandBuffer>) {
        TAPES.remove(buffers);
    }

    /// # Safety
    /// `buffer` must be part of a submit that the driver does not receive before `'a` ends.
    pub unsafe fn submitted<'a>(buffer: vk::CommandBuffer) -> Option<&'a Tape> {
        // SAFETY: until then the app can neither free nor record it.
        unsafe { TAPES.read(buffer) }
    }
}
