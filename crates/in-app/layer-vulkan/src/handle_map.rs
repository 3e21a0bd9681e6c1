//! A map from live handles that is read without a lock and without writing to shared memory, so
//! that recording threads never slow each other down.

use std::marker::PhantomData;
use std::ptr;
use std::sync::atomic::{AtomicPtr, AtomicUsize, Ordering};

use parking_lot::Mutex;

const UNUSED: usize = 0;

/// For a `static`: its links are never freed, so that a reader can always walk them. Unused ones
/// are taken again, so there are only as many as each bucket has ever held at once.
pub struct HandleMap<T, const BUCKETS: usize> {
    buckets: [AtomicPtr<Link<T>>; BUCKETS],
    writer: Mutex<()>,
    /// Values are made, read and dropped on any thread.
    values: PhantomData<std::sync::Arc<T>>,
}

struct Link<T> {
    key: AtomicUsize,
    /// From a `Box`, or null while the link is unused.
    value: AtomicPtr<T>,
    next: *const Link<T>,
}

impl<T, const BUCKETS: usize> HandleMap<T, BUCKETS> {
    pub const fn new() -> Self {
        let buckets = [const { AtomicPtr::new(ptr::null_mut()) }; BUCKETS];
        Self { buckets, writer: Mutex::new(()), values: PhantomData }
    }

    /// # Safety
    /// `key` must be neither removed nor inserted again before `'a` ends.
    #[inline]
    pub unsafe fn get<'a>(&self, key: usize) -> Option<&'a T> {
        // SAFETY: a value lives until its own key is removed or inserted again.
        unsafe { Self::find(self.bucket(key), key)?.value.load(Ordering::Acquire).as_ref() }
    }

    /// Gives back the value that it replaces.
    pub fn insert(&self, key: usize, value: T) -> Option<Box<T>> {
        let (_writer, bucket) = (self.writer.lock(), self.bucket(key));
        let known = Self::find(bucket, key).or_else(|| Self::find(bucket, UNUSED));
        let link = known.unwrap_or_else(|| {
            let next = bucket.load(Ordering::Relaxed);
            let link = Link { key: UNUSED.into(), value: AtomicPtr::default(), next };
            let link = Box::into_raw(Box::new(link));
            bucket.store(link, Ordering::Release);
            // SAFETY: it is never freed.
            unsafe { &*link }
        });
        link.set(key, Box::into_raw(Box::new(value)))
    }

    pub fn remove(&self, key: usize) -> Option<Box<T>> {
        let _writer = self.writer.lock();
        Self::find(self.bucket(key), key)?.set(UNUSED, ptr::null_mut())
    }

    pub fn all_unsorted(&self) -> Vec<T>
    where
        T: Clone,
    {
        let _writer = self.writer.lock();
        let links = self.buckets.iter().flat_map(Self::links);
        // SAFETY: nothing is removed while the lock is held.
        let values = links.filter_map(|it| unsafe { it.value.load(Ordering::Relaxed).as_ref() });
        values.cloned().collect()
    }

    #[inline]
    fn bucket(&self, key: usize) -> &AtomicPtr<Link<T>> {
        // Handles are addresses, whose low bits are all alike.
        let mixed = (key as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40;
        &self.buckets[mixed as usize % BUCKETS]
    }

    #[inline]
    fn find(bucket: &AtomicPtr<Link<T>>, key: usize) -> Option<&Link<T>> {
        Self::links(bucket).find(|link| link.key.load(Ordering::Acquire) == key)
    }

    #[inline]
    fn links(bucket: &AtomicPtr<Link<T>>) -> impl Iterator<Item = &Link<T>> {
        // SAFETY: a link is whole before it is published, and is never freed.
        unsafe {
            std::iter::successors(bucket.load(Ordering::Acquire).as_ref(), |it| it.next.as_ref())
        }
    }
}

impl<T> Link<T> {
    fn set(&self, key: usize, value: *mut T) -> Option<Box<T>> {
        let old = self.value.swap(value, Ordering::AcqRel);
        self.key.store(key, Ordering::Release);
        // SAFETY: it came from a box, and the swap has made it ours alone.
        (!old.is_null()).then(|| unsafe { Box::from_raw(old) })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_find_their_own_values_while_others_come_and_go_in_the_same_buckets() {
        static MAP: HandleMap<usize, 2> = HandleMap::new();
        let work = |first: usize| {
            assert_eq!(MAP.insert(first, 0), None);
            assert_eq!(MAP.insert(first, first), Some(Box::new(0)));
            for key in first + 1..first + 2000 {
                assert_eq!(MAP.insert(key, key), None);
                // SAFETY: only this thread removes these keys.
                let found = unsafe { [first, key].map(|key| MAP.get(key).copied()) };
                assert_eq!(found, [Some(first), Some(key)]);
                assert_eq!([MAP.remove(key), MAP.remove(key)], [Some(Box::new(key)), None]);
            }
        };
        let firsts = [10_000, 20_000, 30_000];
        std::thread::scope(|scope| _ = firsts.map(|first| scope.spawn(move || work(first))));
        let mut left = MAP.all_unsorted();
        left.sort();
        assert_eq!(left, firsts);
        assert!(MAP.buckets.iter().all(|it| HandleMap::<_, 2>::links(it).count() <= 6));
    }
}
