//! A lock that may never be released: a signal's handler can call `exit` on the thread that holds it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};

pub struct WaryMutex<T> {
    mutex: Mutex<T>,
    patience: Duration,
    /// The last wait was in vain, so that many callers do not each wait again.
    is_stuck: AtomicBool,
}

impl<T> WaryMutex<T> {
    pub fn new(value: T, patience: Duration) -> Self {
        Self { mutex: Mutex::new(value), patience, is_stuck: AtomicBool::new(false) }
    }

    pub fn lock(&self) -> Option<MutexGuard<'_, T>> {
        let is_stuck = self.is_stuck.load(Ordering::Relaxed);
        let guard = self.mutex.try_lock_for(if is_stuck { Duration::ZERO } else { self.patience });
        self.is_stuck.store(guard.is_none(), Ordering::Relaxed);
        guard
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thread_that_holds_it_is_refused_and_it_works_again_once_released() {
        let mutex = WaryMutex::new(7, Duration::from_millis(1));
        let held = mutex.lock();
        assert!(held.is_some() && mutex.lock().is_none() && mutex.lock().is_none());
        drop(held);
        assert_eq!(mutex.lock().as_deref(), Some(&7));
    }
}
