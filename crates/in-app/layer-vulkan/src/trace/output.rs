//! The process's trace. Each thread and each device writes to a channel of its own, so that none
//! waits for another, and whoever notices that it is time empties them all into the sink.

use std::path::Path;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use drawscope_layer_core::{command, write_log};
use drawscope_perfetto::{Sequence, Track};
use parking_lot::Mutex;

use super::settings::{SETTINGS, destination};
use super::sink::Sink;

/// The most that a killed app loses, if it was still making calls.
const FLUSH_INTERVAL_NS: u64 = 10_000_000;

struct Output {
    sink: Sink,
    process: String,
    process_id: u32,
    has_failed: AtomicBool,
    /// They are never freed, but used again.
    channels: Mutex<Vec<&'static Mutex<Channel>>>,
}

static OUTPUT: LazyLock<Option<Output>> = LazyLock::new(|| {
    let destination = destination()?;
    let program = command().into_iter().next().unwrap_or_default();
    let process =
        Path::new(&program).file_name().unwrap_or_default().to_string_lossy().into_owned();
    let sink = Sink::open(&destination, &process)
        .inspect_err(|cause| write_log(format_args!("{cause}; the app runs without a trace")))
        .ok()?;
    let process_id = std::process::id();
    Some(Output { sink, process, process_id, has_failed: false.into(), channels: Mutex::default() })
});

static NEXT_FLUSH_NS: AtomicU64 = AtomicU64::new(0);

/// Whether this process is traced. The first call opens the trace.
pub fn is_on() -> bool {
    OUTPUT.is_some()
}

fn output() -> &'static Output {
    OUTPUT.as_ref().expect("trace mode is on")
}

pub struct Channel {
    pub sequence: Sequence,
    /// Goes up when the sequence restarts, which leaves no slice open.
    pub restarts: u64,
    writer: u16,
    is_taken: bool,
    /// Nothing has been sent since the sequence restarted.
    is_at_start: bool,
    /// How much of what it holds only introduces it.
    preamble_bytes: usize,
    thread: Option<(u32, Option<String>)>,
    tracks: Vec<(Track, Track, String)>,
}

impl Channel {
    /// A channel for a thread, or with `None` for tracks that are added later.
    pub fn take(thread: Option<(u32, Option<String>)>) -> &'static Mutex<Self> {
        let output = output();
        let mut channels = output.channels.lock();
        let is_free = |it: &&Mutex<Self>| it.try_lock().is_some_and(|it| !it.is_taken);
        let channel = channels.iter().copied().find(is_free).unwrap_or_else(|| {
            let channel = Self {
                sequence: output.sink.new_sequence(),
                restarts: 0,
                writer: channels.len() as u16 + 1,
                is_taken: false,
                is_at_start: true,
                preamble_bytes: 0,
                thread: None,
                tracks: Vec::new(),
            };
            let channel = &*Box::leak(Box::new(Mutex::new(channel)));
            channels.push(channel);
            channel
        });
        let mut it = channel.lock();
        (it.is_taken, it.thread, it.tracks) = (true, thread, Vec::new());
        it.sequence.clear();
        it.restart();
        channel
    }

    pub fn give_back(&mut self) {
        self.flush();
        self.is_taken = false;
    }

    pub fn add_track(&mut self, parent: Track, name: String) -> Track {
        let track = Track::unique();
        self.sequence.describe_track(track, Some(parent), &name);
        self.tracks.push((track, parent, name));
        track
    }

    /// Only between events.
    #[inline]
    pub fn flush_if_full(&mut self) {
        if self.sequence.bytes().len() >= SETTINGS.buffer_bytes {
            self.flush();
        }
    }

    fn flush(&mut self) {
        let output = output();
        if self.sequence.bytes().len() == self.preamble_bytes {
            return;
        }
        // A forked child has a copy of its parent's events.
        if output.has_failed.load(Ordering::Relaxed) || output.process_id != std::process::id() {
            return self.sequence.clear();
        }
        let outcome = output.sink.write(&mut self.sequence, self.writer, self.is_at_start);
        (self.is_at_start, self.preamble_bytes) = (false, 0);
        match outcome {
            Ok(true) => self.restart(),
            Ok(false) => {}
            Err(cause) => output.fail(&cause),
        }
    }

    fn restart(&mut self) {
        let sequence = &mut self.sequence;
        sequence.restart();
        sequence.describe_process(&output().process);
        if let Some((id, name)) = &self.thread {
            sequence.describe_thread(*id, name.as_deref());
        }
        for (track, parent, name) in &self.tracks {
            sequence.describe_track(*track, Some(*parent), name);
        }
        (self.is_at_start, self.preamble_bytes) = (true, sequence.bytes().len());
        self.restarts += 1;
    }
}

impl Output {
    fn fail(&self, cause: &std::io::Error) {
        if !self.has_failed.swap(true, Ordering::Relaxed) {
            write_log(format_args!("the trace ends here, and the app goes on: {cause}"));
        }
    }

    fn flush_channels(&self) {
        // One that is busy is about to check for itself whether it is due.
        let Some(channels) = self.channels.try_lock().map(|it| it.clone()) else { return };
        channels.iter().filter_map(|it| it.try_lock()).for_each(|mut it| it.flush());
    }
}

#[inline]
pub fn is_flush_due(now_ns: u64) -> bool {
    now_ns >= NEXT_FLUSH_NS.load(Ordering::Relaxed)
}

/// The caller holds no channel.
#[cold]
pub fn flush_for_now(now_ns: u64) {
    NEXT_FLUSH_NS.store(now_ns + FLUSH_INTERVAL_NS, Ordering::Relaxed);
    output().flush_channels();
}

/// For when the process may end next.
pub fn flush() {
    let output = output();
    output.flush_channels();
    if is_own_process() && !output.has_failed.load(Ordering::Relaxed) {
        output.sink.drain().unwrap_or_else(|cause| output.fail(&cause));
    }
}

/// False in a forked child, which must leave its parent's trace and devices alone.
pub fn is_own_process() -> bool {
    output().process_id == std::process::id()
}
