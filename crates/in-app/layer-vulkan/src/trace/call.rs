//! An API call as a slice on its thread's track.

use std::cell::Cell;

use drawscope_perfetto::{EventWriter, Track, now_ns, thread_id};
use parking_lot::{Mutex, MutexGuard};

use super::output::{Channel, PATIENCE};

thread_local! {
    /// It has no destructor, since apps call Vulkan from theirs.
    static OWN: Cell<Option<&'static Mutex<Channel>>> = const { Cell::new(None) };
    static RETURNER: Returner = const { Returner };
}

struct Returner;

impl Drop for Returner {
    fn drop(&mut self) {
        // A signal's handler that calls `exit` gets here, perhaps while this thread holds the lock.
        if let Some(mut channel) = OWN.take().and_then(|it| it.try_lock_for(PATIENCE)) {
            channel.give_back();
        }
    }
}

#[cold]
fn take_channel() -> &'static Mutex<Channel> {
    let name = std::fs::read_to_string("/proc/thread-self/comm").ok();
    let channel = Channel::take(Some((thread_id(), name.map(|it| it.trim_end().to_owned()))));
    // If the thread is already ending, the channel stays taken, and is still emptied.
    let _ = RETURNER.try_with(|_| {});
    OWN.set(Some(channel));
    channel
}

/// In a forked child, where the thread's channel is its parent's.
#[cfg(unix)]
pub fn forget_channel() {
    OWN.set(None);
}

/// A call is written once it has returned, so no lock is held while the driver works. Start with
/// [`named`](Self::named); the slice ends when this is dropped.
pub struct Call {
    channel: MutexGuard<'static, Channel>,
    start_ns: u64,
    end_ns: u64,
    is_urgent: bool,
}

impl Call {
    /// A call that has just returned.
    #[inline]
    pub fn since(start_ns: u64) -> Self {
        Self::between(start_ns, now_ns())
    }

    #[inline]
    pub fn between(start_ns: u64, end_ns: u64) -> Self {
        let channel = OWN.get().unwrap_or_else(take_channel).lock();
        Self { channel, start_ns, end_ns, is_urgent: false }
    }

    /// It and the thread's earlier calls are in the trace before the app goes on.
    pub fn urgent(mut self) -> Self {
        self.is_urgent = true;
        self
    }

    #[inline]
    pub fn named(&mut self, name: &'static str) -> EventWriter<'_> {
        self.channel.sequence.begin(Track::OWN_THREAD, self.start_ns, name)
    }

    /// A slice inside the call's, which must be followed by [`end_part`](Self::end_part).
    pub fn part(&mut self, start_ns: u64, name: &'static str) -> EventWriter<'_> {
        self.channel.sequence.begin(Track::OWN_THREAD, start_ns, name)
    }

    pub fn end_part(&mut self, end_ns: u64) {
        self.channel.sequence.end(Track::OWN_THREAD, end_ns);
    }

    /// An instant at the call's end. Each is a nanosecond later, so sorting by time keeps their order.
    #[inline]
    pub fn detail(&mut self, name: &'static str) -> EventWriter<'_> {
        self.end_ns += 1;
        self.channel.sequence.instant(Track::OWN_THREAD, self.end_ns - 1, name)
    }
}

impl Drop for Call {
    #[inline]
    fn drop(&mut self) {
        self.channel.sequence.end(Track::OWN_THREAD, self.end_ns);
        if self.is_urgent { self.channel.flush() } else { self.channel.flush_if_full() }
    }
}
