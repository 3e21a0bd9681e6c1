//! Lets the app run, and keeps each frame that is over a limit, with a normal one beside it.
//!
//! A spike is over by the time that it is known, so nothing of it can be replayed. Every frame is
//! therefore timed and outlined as it goes by, and most are forgotten.

mod frame;
mod watch;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use drawscope_capture::{CaptureError, CaptureWriter, Source};
use drawscope_protocol::{Command, Event, Mode};
use drawscope_target::{ConnectionId, Message};

use self::watch::{Spike, Watch};
use super::Recorder;
use super::failure::End;
use crate::link::INTERRUPTED;
use crate::{
    Activity, DEFAULT_DEVICE_TIMEOUT, Options, Progress, RecordError, RecordedFrame, Recording,
};

const LOOK_INTERVAL: Duration = Duration::from_millis(100);
/// After this many frames with no run of normal ones, the user is told that the limit is too low.
const PATIENCE_FRAMES: u64 = 100;

impl Recorder {
    /// Gives a normal frame and then its spike, for each of `options.frames` spikes.
    pub(super) fn watch_for_spikes(
        &mut self,
        limit: Duration,
        options: &Options,
        folder: &Path,
        progress: Progress,
    ) -> Result<Recording, RecordError> {
        let (mut watches, mut spikes) = (BTreeMap::<ConnectionId, Watch>::new(), Vec::new());
        let (started, mut last_look, mut has_warned) = (Instant::now(), Instant::now(), false);
        let end = loop {
            if let Some((id, message)) = self.target.next(LOOK_INTERVAL) {
                let watch = watches.entry(id).or_insert_with(|| Watch::new(limit));
                spikes.extend(self.watch(id, message, watch).map(|spike| (id, spike)));
            }
            if spikes.len() >= options.frames as usize {
                break End::Done;
            } else if last_look.elapsed() < LOOK_INTERVAL {
                continue;
            }
            last_look = Instant::now();
            let timeout =
                options.timeout.or(self.devices.is_empty().then_some(DEFAULT_DEVICE_TIMEOUT));
            if options.cancel.load(Ordering::Relaxed) {
                break End::Interrupted;
            } else if self.has_ended() {
                break End::AppGone;
            } else if let Some(timeout) = timeout.filter(|timeout| started.elapsed() > *timeout) {
                break End::TimedOut(timeout);
            }
            let busiest = busiest(&watches);
            progress(busiest.map_or(Activity::WaitingForDevice, |it| Activity::WaitingForFrame {
                ended: it.watched,
            }));
            if let Some(watch) =
                busiest.filter(|it| !has_warned && !it.is_armed && it.watched > PATIENCE_FRAMES)
            {
                progress(Activity::Note(&watch.account()));
                has_warned = true;
            }
        };
        for (id, watch) in &mut watches {
            spikes.extend(watch.finish().map(|spike| (*id, spike)));
            self.target.send(*id, &Command::Outline(false));
            self.target.send(*id, &Command::Hold);
        }
        spikes.truncate(options.frames as usize);
        let shortfall = (spikes.len() < options.frames as usize).then(|| {
            let Some(watch) = busiest(&watches) else {
                return self.why_no_frame(end, &options.trigger);
            };
            let what = match end {
                End::Interrupted => INTERRUPTED.to_owned(),
                End::TimedOut(after) => format!("timed out after {} s", after.as_secs_f64()),
                _ => self.fate(),
            };
            match spikes.len() {
                0 => format!("{what}: {}", watch.account()),
                found => format!("only {found} of {} spikes came: {what}", options.frames),
            }
        });
        if spikes.is_empty() {
            return Err(RecordError::NoFrame(shortfall.unwrap_or_default()));
        }
        let mut frames = Vec::new();
        for (id, spike) in spikes {
            write(&spike, &self.source(id, options), folder, &mut frames)?;
        }
        Ok(Recording { frames, shortfall })
    }

    fn watch(&mut self, id: ConnectionId, message: Message, watch: &mut Watch) -> Option<Spike> {
        let (mut spike, mut is_held) = (None, false);
        match message {
            Message::Event(Event::Outline(outline)) => watch.add_outline(outline),
            Message::Event(Event::Compiled { frame, ns }) => watch.add_compile(frame, ns),
            Message::Event(Event::Uploaded { frame, bytes, ns }) => {
                watch.add_upload(frame, bytes, ns)
            }
            Message::Event(Event::Timed { frame, times }) => watch.add_times(frame, times),
            other => {
                if let Message::Event(Event::FrameEnded(summary)) = &other {
                    spike = watch.end_frame(*summary);
                }
                is_held = self.observe(id, other);
            }
        }
        if is_held {
            self.target.send(id, &Command::Outline(true));
            self.release(id, Mode::Survey, None);
        }
        spike
    }
}

fn busiest(watches: &BTreeMap<ConnectionId, Watch>) -> Option<&Watch> {
    watches.values().filter(|watch| watch.watched > 0).max_by_key(|watch| watch.watched)
}

fn write(
    spike: &Spike,
    source: &Source,
    folder: &Path,
    frames: &mut Vec<RecordedFrame>,
) -> Result<(), CaptureError> {
    for frame in frame::both(spike, source) {
        let path = folder.join(format!("spike-{}", frames.len()));
        CaptureWriter::create(&path)?.finish(&frame)?;
        frames.push(RecordedFrame { path, frame });
    }
    Ok(())
}
