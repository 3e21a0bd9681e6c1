//! Samples as the counter tracks of a Perfetto trace.

use std::io;
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use drawscope_perfetto::{Sequence, TraceFile, Track};
use drawscope_recorder::telemetry::{interval_beside_app, open_beside_app};
use drawscope_target::android::Device;
use drawscope_telemetry::{Host, Metric, Rates, Sample, Sampler, throttling};

use crate::{Progress, Update};

/// Throttling is judged by the first samples, which show what the device can do, and the latest.
const FIRST_KEPT: usize = 50;
const LATEST_KEPT: usize = 50;

pub struct CounterFile {
    file: TraceFile,
    sequence: Sequence,
    group: Track,
    metrics: Vec<Metric>,
    kept: Vec<Sample>,
    tracks: Vec<Track>,
    /// From a sample's clock to that of the machine that was sampled.
    offset_ns: i64,
}

/// Adds to a trace while an app writes it, until it is dropped.
pub(crate) struct CountersBesideApp<'a> {
    running: Option<Running>,
    progress: Progress<'a>,
}

type Running = (Sampler, JoinHandle<io::Result<()>>);

impl CounterFile {
    pub(super) fn new(file: TraceFile, host: &Host, metrics: &[Metric]) -> io::Result<Self> {
        let (mut sequence, group) = (Sequence::new("telemetry"), Track::unique());
        sequence.describe_track(group, None, "Telemetry");
        let describe = |metric: &Metric| {
            let track = Track::unique();
            sequence.describe_counter(track, Some(group), &metric.name, metric.unit);
            track
        };
        let tracks = metrics.iter().map(describe).collect();
        let offset_ns = host.clock_offset_ns().map_err(io::Error::other)?;
        let (metrics, kept) = (metrics.to_vec(), Vec::new());
        Ok(Self { file, sequence, group, metrics, kept, tracks, offset_ns })
    }

    pub fn append(&mut self, samples: &[Sample]) -> io::Result<()> {
        for Sample { time_ns, values } in samples {
            for (track, value) in self.tracks.iter().zip(values) {
                if let Some(number) = value.as_ref().and_then(|value| value.number()) {
                    self.sequence.counter(*track, (time_ns + self.offset_ns) as u64, number);
                }
            }
        }
        self.mark_throttling(samples);
        self.file.append(&mut self.sequence)
    }

    /// An instant at the last of `samples`, which stands for the time since the one before them.
    fn mark_throttling(&mut self, samples: &[Sample]) {
        let Some((first, last)) = samples.first().zip(samples.last()) else { return };
        let since_ns = self.kept.last().unwrap_or(first).time_ns;
        let old = self.kept.len().saturating_sub(LATEST_KEPT);
        self.kept.drain(FIRST_KEPT.min(old)..old);
        self.kept.extend_from_slice(samples);
        let during_ns = first.time_ns..=last.time_ns;
        let reasons = throttling::judge(&self.metrics, &self.kept, during_ns, |_| true).reasons;
        if !reasons.is_empty() {
            let on_trace_clock = |ns: i64| (ns + self.offset_ns) as u64;
            let mut mark =
                self.sequence.instant(self.group, on_trace_clock(last.time_ns), "Throttled");
            mark.text("throttled", &reasons.join("; ")).uint("sinceNs", on_trace_clock(since_ns));
        }
    }
}

impl<'a> CountersBesideApp<'a> {
    /// The trace is worth having without them, so a failure is only a note.
    pub fn start(trace: &Path, device: Option<&Device>, progress: Progress<'a>) -> Self {
        let running = start(trace, device).unwrap_or_else(|reason| {
            progress(Update::Note(&format!("note: the trace has no telemetry: {reason}")));
            None
        });
        Self { running, progress }
    }
}

impl Drop for CountersBesideApp<'_> {
    fn drop(&mut self) {
        let Some((sampler, writer)) = self.running.take() else { return };
        sampler.stop();
        if let Ok(Err(cause)) = writer.join() {
            (self.progress)(Update::Note(&format!("note: the telemetry is cut short: {cause}")));
        }
    }
}

/// `None` if the user has switched telemetry off.
fn start(trace: &Path, device: Option<&Device>) -> Result<Option<Running>, String> {
    let Some((telemetry, host)) = open_beside_app(device)? else { return Ok(None) };
    let choice = telemetry.choose(|_| true).map_err(|error| error.to_string())?;
    let file = TraceFile::join(trace).and_then(|it| CounterFile::new(it, &host, &choice.metrics));
    let mut file = file.map_err(|cause| cause.to_string())?;
    let rates =
        Rates { streaming: Duration::from_secs(1), ..Rates::every(interval_beside_app(&host)) };
    let (sampler, batches) = telemetry.start(&choice, rates).map_err(|it| it.to_string())?;
    let write = move || {
        batches.iter().try_for_each(|batch| file.append(&batch.samples))?;
        host.lost().map_or(Ok(()), |reason| Err(io::Error::other(reason)))
    };
    Ok(Some((sampler, thread::spawn(write))))
}
