//! Finds what is kept for a command buffer, without a lock while one thread keeps recording one.

use std::cell::{Cell, UnsafeCell};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::device::Device;
use crate::vk;

/// A `T` for each command buffer of the process. Dispatchable handles are unique across devices.
pub struct PerBuffer<T>(RwLock<FxHashMap<vk::CommandBuffer, Box<Entry<T>>>>);

struct Entry<T> {
    device: Arc<Device>,
    value: UnsafeCell<T>,
}

// SAFETY: Vulkan makes the app record, reset and free a buffer on one thread at a time, and never
// while a submit is reading it.
unsafe impl<T> Send for Entry<T> {}
// SAFETY: as above.
unsafe impl<T> Sync for Entry<T> {}

/// Counts removals, each of which makes every thread's remembered entry doubtful.
static REMOVALS: AtomicUsize = AtomicUsize::new(0);

/// A map, a buffer, and the count of removals.
type Question = (*const (), vk::CommandBuffer, usize);

thread_local! {
    static LAST_USED: Cell<(Question, *const ())> =
        const { Cell::new(((ptr::null(), vk::CommandBuffer::NULL, 0), ptr::null())) };
}

impl<T> PerBuffer<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn add(&self, device: &Arc<Device>, buffer: vk::CommandBuffer, value: T) {
        let entry = Entry { device: device.clone(), value: UnsafeCell::new(value) };
        self.0.write().insert(buffer, Box::new(entry));
    }

    pub fn remove(&self, buffers: impl IntoIterator<Item = vk::CommandBuffer>) {
        // Dropped outside the lock, since that may destroy objects.
        let _removed: Vec<_> = {
            let mut entries = self.0.write();
            REMOVALS.fetch_add(1, Ordering::Release);
            buffers.into_iter().map(|buffer| entries.remove(&buffer)).collect()
        };
    }

    /// Gives nothing for a buffer that was never added.
    ///
    /// # Safety
    /// The app must be in a call that gives it sole use of `buffer`.
    #[inline]
    pub unsafe fn write<R>(
        &'static self,
        buffer: vk::CommandBuffer,
        write: impl FnOnce(&Device, &mut T) -> R,
    ) -> Option<R> {
        // SAFETY: passed on to the caller; an entry lives until its buffer is freed.
        unsafe { self.entry(buffer).as_ref().map(|it| write(&it.device, &mut *it.value.get())) }
    }

    /// # Safety
    /// The app must be unable to free or record `buffer` before `'a` ends.
    pub unsafe fn read<'a>(&'static self, buffer: vk::CommandBuffer) -> Option<&'a T> {
        // SAFETY: passed on to the caller.
        unsafe { self.entry(buffer).as_ref().map(|it| &*it.value.get()) }
    }

    #[inline]
    fn entry(&'static self, buffer: vk::CommandBuffer) -> *const Entry<T> {
        let question = (ptr::from_ref(self).cast(), buffer, REMOVALS.load(Ordering::Acquire));
        match LAST_USED.get() {
            (last, entry) if last == question => entry.cast(),
            _ => self.look_up(question),
        }
    }

    #[cold]
    fn look_up(&self, question: Question) -> *const Entry<T> {
        let Some(entry) = self.0.read().get(&question.1).map(|entry| &raw const **entry) else {
            return ptr::null();
        };
        LAST_USED.set((question, entry.cast()));
        entry
    }
}
