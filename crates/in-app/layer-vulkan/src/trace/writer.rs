//! The layer's only thread. It writes what an app leaves behind when it stops making calls.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use drawscope_layer_core::{guard, write_log};
use parking_lot::Mutex;

use super::output::flush_channels;
use super::queues::Queues;

/// The most that a killed app loses.
const INTERVAL: Duration = Duration::from_millis(10);

/// It lives as long as a traced device.
pub struct Writer {
    is_stopped: Arc<AtomicBool>,
    thread: Mutex<Option<JoinHandle<()>>>,
}

impl Writer {
    pub fn start(queues: Arc<Mutex<Queues>>) -> Self {
        let is_stopped = Arc::new(AtomicBool::new(false));
        let is_over = is_stopped.clone();
        let write = move || {
            while !is_over.load(Ordering::Acquire) {
                // An app that holds the lock is busy, and collects at its next submit.
                if let Some(mut queues) = queues.try_lock() {
                    queues.collect(Duration::ZERO);
                }
                flush_channels();
                thread::park_timeout(INTERVAL);
            }
        };
        let run = || guard(write).unwrap_or_else(|fault| write_log(format_args!("{fault}")));
        let thread = without_signals(|| thread::Builder::new().name("drawscope".into()).spawn(run))
            .inspect_err(|cause| {
                write_log(format_args!("the trace is written only during the app's calls: {cause}"))
            });
        Self { is_stopped, thread: Mutex::new(thread.ok()) }
    }

    /// Returns once it has left the driver and the trace for good.
    pub fn stop(&self) {
        self.is_stopped.store(true, Ordering::Release);
        if let Some(thread) = self.thread.lock().take() {
            thread.thread().unpark();
            // It has caught and reported any panic itself.
            let _ = thread.join();
        }
    }

    /// As [`stop`](Self::stop), for when the process ends. It gives up after `bound`.
    pub fn stop_within(&self, bound: Duration) {
        self.is_stopped.store(true, Ordering::Release);
        let Some(thread) = self.thread.try_lock_for(bound) else { return };
        let (Some(thread), started) = (&*thread, Instant::now()) else { return };
        thread.thread().unpark();
        while !thread.is_finished() && started.elapsed() < bound {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// A new thread inherits the mask, and the app's signals must go to the app's threads.
#[cfg(unix)]
fn without_signals<T>(spawn: impl FnOnce() -> T) -> T {
    // SAFETY: zeros are a valid set, and the calls touch only the two sets and this thread's mask.
    unsafe {
        let (mut all, mut before) = std::mem::zeroed();
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let spawned = spawn();
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, std::ptr::null_mut());
        spawned
    }
}

#[cfg(not(unix))]
fn without_signals<T>(spawn: impl FnOnce() -> T) -> T {
    spawn()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn exit_does_not_wait_for_a_writer_that_waits_for_the_exiting_thread() {
        static LOCK: Mutex<()> = Mutex::new(());
        let held = LOCK.lock();
        let thread = Mutex::new(Some(thread::spawn(|| drop(LOCK.lock()))));
        let writer = Writer { is_stopped: Arc::default(), thread };
        writer.stop_within(Duration::from_millis(5));
        assert!(writer.is_stopped.load(Ordering::Acquire));
        assert!(writer.thread.lock().as_ref().is_some_and(|it| !it.is_finished()));
        drop(held);
        writer.stop();
    }
}
