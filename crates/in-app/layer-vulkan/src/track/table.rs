//! Maps handles to what we know of their objects.

use std::collections::hash_map::Entry;
use std::hash::BuildHasher;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use parking_lot::{Mutex, RwLock};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::vk::{self, Handle};

static NEXT_ID: AtomicU64 = AtomicU64::new(1);

pub fn new_id() -> u64 {
    NEXT_ID.fetch_add(1, Ordering::Relaxed)
}

/// Every object that exists now has a lower id. That tells a handle from a later reuse of it.
pub fn id_horizon() -> u64 {
    NEXT_ID.load(Ordering::Relaxed)
}

pub struct Identity {
    pub id: u64,
    name: Mutex<Option<String>>,
    is_destroyed: AtomicBool,
}

impl Identity {
    pub fn name(&self) -> Option<String> {
        self.name.lock().clone()
    }

    /// As a call's parameters show it.
    pub fn label(&self) -> String {
        let id = self.id;
        self.name().map_or_else(|| format!("#{id}"), |name| format!("#{id} {name:?}"))
    }

    pub fn set_name(&self, name: Option<String>) {
        *self.name.lock() = name.filter(|name| !name.is_empty());
    }

    pub fn is_destroyed(&self) -> bool {
        self.is_destroyed.load(Ordering::Relaxed)
    }
}

pub struct Object<T> {
    pub identity: Identity,
    data: T,
}

pub type Shared<T> = Arc<Object<T>>;

impl<T> Object<T> {
    pub fn new(data: T) -> Shared<T> {
        let identity =
            Identity { id: new_id(), name: Mutex::new(None), is_destroyed: AtomicBool::new(false) };
        Arc::new(Self { identity, data })
    }

    /// Lets a removed object stand for a new one, unless someone still holds it.
    pub fn revive(object: &mut Shared<T>) -> Option<&mut T> {
        let Self { identity, data } = Arc::get_mut(object)?;
        (*identity.name.get_mut(), *identity.is_destroyed.get_mut()) = (None, false);
        Some(data)
    }

    pub fn id(&self) -> u64 {
        self.identity.id
    }
}

impl<T> std::ops::Deref for Object<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.data
    }
}

/// A driver may give equal objects the same handle, so each entry counts its creations.
pub struct Table<H, T> {
    shards: Box<[Shard<T>; SHARDS]>,
    handle: PhantomData<H>,
}

/// Threads that allocate and write descriptor sets side by side then seldom meet at a lock.
const SHARDS: usize = 128;

/// On cache lines of its own.
#[repr(align(128))]
struct Shard<T>(Entries<T>);

type Entries<T> = RwLock<FxHashMap<u64, (Shared<T>, u32)>>;

impl<H, T> Default for Table<H, T> {
    fn default() -> Self {
        let shards = Box::new(std::array::from_fn(|_| Shard(RwLock::default())));
        Self { shards, handle: PhantomData }
    }
}

impl<H: Handle, T> Table<H, T> {
    pub fn object_type(&self) -> vk::ObjectType {
        H::OBJECT_TYPE
    }

    pub fn insert(&self, handle: H, data: T) -> Shared<T> {
        let mut entries = self.entries(handle).write();
        let (object, count) = entries.entry(handle.raw()).or_insert_with(|| (Object::new(data), 0));
        *count += 1;
        object.clone()
    }

    /// As [`insert`](Self::insert), for an object that is already made.
    pub fn adopt(&self, handle: H, object: Shared<T>) {
        self.entries(handle).write().entry(handle.raw()).or_insert((object, 0)).1 += 1;
    }

    pub fn get(&self, handle: H) -> Option<Shared<T>> {
        self.entries(handle).read().get(&handle.raw()).map(|(object, _)| object.clone())
    }

    /// The object, unless the handle has been reused since [`id_horizon`] returned `horizon`.
    pub fn get_older(&self, handle: H, horizon: u64) -> Option<Shared<T>> {
        self.get(handle).filter(|object| object.id() < horizon)
    }

    /// Returns the object once its last creation is undone. Call this before the driver destroys
    /// it: afterwards another thread may already have been given the same handle.
    pub fn remove(&self, handle: H) -> Option<Shared<T>> {
        let mut entries = self.entries(handle).write();
        let Entry::Occupied(mut entry) = entries.entry(handle.raw()) else { return None };
        entry.get_mut().1 -= 1;
        let (object, _) = (entry.get().1 == 0).then(|| entry.remove())?;
        object.identity.is_destroyed.store(true, Ordering::Relaxed);
        Some(object)
    }

    pub fn all_unsorted(&self) -> Vec<Shared<T>> {
        let mut all = Vec::new();
        for shard in self.shards.iter() {
            all.extend(shard.0.read().values().map(|(object, _)| object.clone()));
        }
        all
    }

    pub fn clear(&self) {
        self.shards.iter().for_each(|shard| shard.0.write().clear());
    }

    /// A pool's sets are mostly neighbouring addresses, and so stay with the pool's thread. The
    /// pools of different threads are neighbours too, and must part.
    fn entries(&self, handle: H) -> &Entries<T> {
        let is_set = H::OBJECT_TYPE == vk::DescriptorSet::OBJECT_TYPE;
        let key = if is_set { handle.raw() >> 16 } else { handle.raw() };
        &self.shards[FxBuildHasher.hash_one(key) as usize % SHARDS].0
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shared_handle_lives_until_its_last_destruction_and_a_reused_one_is_told_apart() {
        let (table, handle) = (Table::default(), vk::Sampler(5));
        table.insert(handle, "first");
        table.insert(handle, "first");
        let horizon = id_horizon();
        assert!(table.remove(handle).is_none());
        assert!(table.get_older(handle, horizon).is_some());
        assert!(table.remove(handle).unwrap().identity.is_destroyed());
        table.insert(handle, "second");
        assert!(table.get_older(handle, horizon).is_none());
        assert_eq!(**table.get(handle).unwrap(), "second");
    }
}
