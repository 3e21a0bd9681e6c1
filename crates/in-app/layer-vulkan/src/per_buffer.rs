//! Finds what is kept for a command buffer, without a lock.

use std::cell::UnsafeCell;
use std::sync::Arc;

use crate::device::Device;
use crate::handle_map::HandleMap;
use crate::vk;

/// A `T` for each command buffer of the process. Dispatchable handles are unique across devices.
pub struct PerBuffer<T>(HandleMap<Entry<T>, 8192>);

/// Buffers that are allocated together are often recorded by different threads, which must not
/// share a cache line, or a pair of them that is fetched together.
#[repr(align(128))]
struct Entry<T> {
    device: Arc<Device>,
    value: UnsafeCell<T>,
}

// SAFETY: Vulkan makes the app record, reset and free a buffer on one thread at a time, and never
// while a submit is reading it.
unsafe impl<T> Send for Entry<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Entry<T> {}

impl<T> PerBuffer<T> {
    pub const fn new() -> Self {
        Self(HandleMap::new())
    }

    pub fn add(&self, device: &Arc<Device>, buffer: vk::CommandBuffer, value: T) {
        self.0.insert(buffer.0, Entry { device: device.clone(), value: UnsafeCell::new(value) });
    }

    pub fn remove(&self, buffers: impl IntoIterator<Item = vk::CommandBuffer>) {
        buffers.into_iter().for_each(|buffer| drop(self.0.remove(buffer.0)));
    }

    /// Gives nothing for a buffer that was never added.
    ///
    /// # Safety
    /// The app must be in a call that gives it sole use of `buffer`.
    #[inline]
    pub unsafe fn write<R>(
        &self,
        buffer: vk::CommandBuffer,
        write: impl FnOnce(&Device, &mut T) -> R,
    ) -> Option<R> {
        // SAFETY: passed on to the caller; an entry lives until its buffer is freed.
        unsafe { self.0.get(buffer.0).map(|it| write(&it.device, &mut *it.value.get())) }
    }

    /// # Safety
    /// The app must be unable to free or record `buffer` before `'a` ends.
    pub unsafe fn read<'a>(&self, buffer: vk::CommandBuffer) -> Option<&'a T> {
        // SAFETY: passed on to the caller.
        unsafe { self.0.get(buffer.0).map(|it| &*it.value.get()) }
    }
}
