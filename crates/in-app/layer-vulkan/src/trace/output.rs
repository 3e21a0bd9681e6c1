//! The process's trace. Each thread and each device writes to a channel of its own, so that none
//! waits for another, and the [writer](super::writer) empties them all into the sink.

use std::path::Path;
use std::ptr;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicPtr, Ordering};
use std::time::Duration;

use drawscope_layer_core::{command, write_log};
use drawscope_perfetto::{Sequence, Track};
use parking_lot::Mutex;

use super::settings::{DESTINATION, SETTINGS};
use super::sink::Sink;

/// How long a thread or process that is ending waits for a channel.
pub const PATIENCE: Duration = Duration::from_millis(200);

struct Output {
    sink: Sink,
    process: String,
    process_id: u32,
    has_failed: AtomicBool,
    /// They are never freed, but used again.
    channels: Mutex<Vec<&'static Mutex<Channel>>>,
}

/// Null until it is needed, and again in a forked child, where no lock in the parent's can be
/// trusted. It is never freed.
static OUTPUT: AtomicPtr<OnceLock<Option<Output>>> = AtomicPtr::new(ptr::null_mut());

/// Whether a new device is traced. The first call opens the trace, so a process that only lists
/// the GPUs leaves an earlier one alone.
pub fn open() -> bool {
    opened().is_some()
}

fn output() -> &'static Output {
    opened().expect("a traced device exists")
}

fn opened() -> Option<&'static Output> {
    if OUTPUT.load(Ordering::Acquire).is_null() {
        let (null, new) = (ptr::null_mut(), Box::into_raw(Box::default()));
        // Of two threads, the later leaks an empty cell.
        let _ = OUTPUT.compare_exchange(null, new, Ordering::AcqRel, Ordering::Acquire);
    }
    output_cell().expect("it has been set").get_or_init(Output::open).as_ref()
}

fn output_cell() -> Option<&'static OnceLock<Option<Output>>> {
    // SAFETY: it is null or a leaked box.
    unsafe { OUTPUT.load(Ordering::Acquire).as_ref() }
}

/// In a forked child, which opens the trace for itself if it uses a device.
#[cfg(unix)]
pub fn forget_output() {
    OUTPUT.store(ptr::null_mut(), Ordering::Release);
}

pub struct Channel {
    pub sequence: Sequence,
    output: &'static Output,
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
                output,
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

    pub fn flush(&mut self) {
        let output = self.output;
        if self.sequence.bytes().len() == self.preamble_bytes {
            return;
        }
        // A forked child has a copy of its parent's events.
        if output.has_failed.load(Ordering::Relaxed) || output.process_id != std::process::id() {
            return self.sequence.clear();
        }
        let outcome = output.sink.write(&mut self.sequence, self.writer, self.is_at_start);
        let Some(outcome) = outcome else { return };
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
        sequence.describe_process(&self.output.process);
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
    fn open() -> Option<Self> {
        let destination = DESTINATION.as_ref()?;
        let program = command().into_iter().next().unwrap_or_default();
        let process =
            Path::new(&program).file_name().unwrap_or_default().to_string_lossy().into_owned();
        let sink = Sink::open(destination, &process)
            .inspect_err(|cause| write_log(format_args!("{cause}; the app runs without a trace")))
            .ok()?;
        let process_id = std::process::id();
        Some(Self {
            sink,
            process,
            process_id,
            has_failed: false.into(),
            channels: Mutex::default(),
        })
    }

    fn fail(&self, cause: &std::io::Error) {
        if !self.has_failed.swap(true, Ordering::Relaxed) {
            write_log(format_args!("the trace ends here, and the app goes on: {cause}"));
        }
    }

    /// A thread that was interrupted by a signal, or ended by the system, never lets go of a lock.
    fn flush_channels(&self, patience: Duration) {
        let channels = self.channels.try_lock_for(patience).map(|it| it.clone());
        let locked = channels.iter().flatten().filter_map(|it| it.try_lock_for(patience));
        locked.for_each(|mut channel| channel.flush());
    }
}

/// Empties the channels that are not in use at this moment.
pub fn flush_channels() {
    output().flush_channels(Duration::ZERO);
}

/// For when the process may end next.
pub fn flush() {
    let opened = output_cell().and_then(|cell| cell.get()?.as_ref());
    let Some(output) = opened.filter(|it| it.process_id == std::process::id()) else { return };
    output.flush_channels(PATIENCE);
    if !output.has_failed.load(Ordering::Relaxed) {
        output.sink.drain().unwrap_or_else(|cause| output.fail(&cause));
    }
}
