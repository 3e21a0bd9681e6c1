//! Keeps alive the objects that a tape names, and that the app may destroy once it has recorded.

use std::collections::hash_map::Entry;
use std::hash::Hash;

use rustc_hash::FxHashMap;

use crate::track::{Shared, Table};
use crate::vk::Handle;

/// A pin outlasts its recording until the object is destroyed, so that recording the same again
/// never takes the table's lock. The driver cannot reuse a pinned object's handle.
pub struct Pins<H, T> {
    pub objects: FxHashMap<H, Shared<T>>,
    last: H,
}

impl<H: Handle, T> Default for Pins<H, T> {
    fn default() -> Self {
        Self { objects: FxHashMap::default(), last: H::default() }
    }
}

impl<H: Handle + Hash + Eq, T> Pins<H, T> {
    #[inline]
    pub fn pin(&mut self, table: &Table<H, T>, handle: H) {
        if self.last != handle {
            self.pinned(table, handle);
        }
    }

    #[inline(never)]
    pub fn pinned(&mut self, table: &Table<H, T>, handle: H) -> Option<&Shared<T>> {
        self.last = handle;
        Some(match self.objects.entry(handle) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => place.insert(table.get(handle)?),
        })
    }

    /// Only between recordings.
    pub fn release_destroyed(&mut self) {
        self.objects.retain(|_, object| !object.identity.is_destroyed());
        self.last = H::default();
    }
}
