//! Finds a command buffer's tape, without a lock while one thread keeps recording one buffer.

use std::cell::{Cell, UnsafeCell};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::Tape;
use crate::device::Device;
use crate::vk;

struct Entry {
    device: Arc<Device>,
    tape: UnsafeCell<Tape>,
}

// SAFETY: Vulkan makes the app record, reset and free a buffer on one thread at a time, and never
// while a submit is reading it.
unsafe impl Send for Entry {}
// SAFETY: as above.
unsafe impl Sync for Entry {}

static ENTRIES: RwLock<FxHashMap<vk::CommandBuffer, Box<Entry>>> =
    RwLock::new(FxHashMap::with_hasher(FxBuildHasher));
/// Counts removals, each of which makes every thread's remembered entry doubtful.
static REMOVALS: AtomicUsize = AtomicUsize::new(0);

thread_local! {
    static LAST_USED: Cell<(vk::CommandBuffer, usize, *const Entry)> =
        const { Cell::new((vk::CommandBuffer::NULL, 0, ptr::null())) };
}

#[inline]
fn entry(buffer: vk::CommandBuffer) -> *const Entry {
    let removals = REMOVALS.load(Ordering::Acquire);
    match LAST_USED.get() {
        (last, then, entry) if last == buffer && then == removals => entry,
        _ => look_up(buffer, removals),
    }
}

#[cold]
fn look_up(buffer: vk::CommandBuffer, removals: usize) -> *const Entry {
    let Some(entry) = ENTRIES.read().get(&buffer).map(|entry| &raw const **entry) else {
        return ptr::null();
    };
    LAST_USED.set((buffer, removals, entry));
    entry
}

/// Gives nothing for a buffer of a device that is not tracked.
///
/// # Safety
/// The app must be in a call that gives it sole use of `buffer`.
#[inline]
pub unsafe fn with_tape<R>(
    buffer: vk::CommandBuffer,
    write: impl FnOnce(&Device, &mut Tape) -> R,
) -> Option<R> {
    // SAFETY: passed on to the caller; an entry lives until its buffer is freed.
    unsafe { entry(buffer).as_ref().map(|entry| write(&entry.device, &mut *entry.tape.get())) }
}

/// All tapes of the process. Dispatchable handles are unique across devices.
pub struct Tapes;

impl Tapes {
    pub fn add(device: &Arc<Device>, buffer: vk::CommandBuffer) {
        ENTRIES.write().insert(
            buffer,
            Box::new(Entry { device: device.clone(), tape: UnsafeCell::default() }),
        );
    }

    pub fn remove(buffers: impl IntoIterator<Item = vk::CommandBuffer>) {
        // Dropped outside the lock, since that may destroy objects.
        let _removed: Vec<_> = {
            let mut entries = ENTRIES.write();
            REMOVALS.fetch_add(1, Ordering::Release);
            buffers.into_iter().map(|buffer| entries.remove(&buffer)).collect()
        };
    }

    /// # Safety
    /// `buffer` must be part of a submit that the driver does not receive before `'a` ends.
    pub unsafe fn submitted<'a>(buffer: vk::CommandBuffer) -> Option<&'a Tape> {
        // SAFETY: until then the app can neither free nor record it.
        unsafe { entry(buffer).as_ref().map(|entry| &*entry.tape.get()) }
    }
}
