//! Samples as the counter tracks of a Perfetto trace.

use std::io;
use std::path::Path;
use std::thread::{self, JoinHandle};
use std::time::Duration;

use drawscope_perfetto::{Sequence, TraceFile, Track};
use drawscope_recorder::telemetry::{interval_beside_app, open_beside_app};
use drawscope_target::android::Device;
use drawscope_telemetry::{Host, Metric, Rates, Sample, Sampler};

pub struct CounterFile {
    file: TraceFile,
    sequence: Sequence,
    tracks: Vec<Track>,
    /// From a sample's clock to that of the machine that was sampled.
    offset_ns: i64,
}

/// Adds to a trace while an app writes it.
pub struct CountersBesideApp {
    sampler: Sampler,
    writer: JoinHandle<io::Result<()>>,
}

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
        Ok(Self { file, sequence, tracks, offset_ns })
    }

    pub fn append(&mut self, samples: &[Sample]) -> io::Result<()> {
        for Sample { time_ns, values } in samples {
            for (track, value) in self.tracks.iter().zip(values) {
                if let Some(number) = value.as_ref().and_then(|value| value.number()) {
                    self.sequence.counter(*track, (time_ns + self.offset_ns) as u64, number);
                }
            }
        }
        self.file.append(&mut self.sequence)
    }
}

impl CountersBesideApp {
    /// `None` if the user has switched telemetry off.
    pub fn start(trace: &Path, device: Option<&Device>) -> Result<Option<Self>, String> {
        let Some((telemetry, host)) = open_beside_app(device)? else { return Ok(None) };
        let choice = telemetry.choose(|_| true).map_err(|error| error.to_string())?;
        let file =
            TraceFile::join(trace).and_then(|it| CounterFile::new(it, &host, &choice.metrics));
        let mut file = file.map_err(|cause| cause.to_string())?;
        let streaming = Duration::from_secs(1);
        let rates = Rates { streaming, ..Rates::every(interval_beside_app(&host)) };
        let (sampler, batches) = telemetry.start(&choice, rates).map_err(|it| it.to_string())?;
        let write = move || batches.iter().try_for_each(|batch| file.append(&batch.samples));
        Ok(Some(Self { sampler, writer: thread::spawn(write) }))
    }

    pub fn finish(self) -> Result<(), String> {
        self.sampler.stop();
        let written = self.writer.join().map_err(|_| "its writer panicked")?;
        written.map_err(|cause| cause.to_string())
    }
}
