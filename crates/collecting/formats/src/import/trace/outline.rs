//! A first look through a trace, to choose what becomes a snapshot.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use drawscope_capture::{Boundary, Device, Series};
use drawscope_perfetto::{Contents, Event, Kind, Work};

use crate::error::counted;

#[derive(Default)]
pub struct Outline {
    gpus: BTreeMap<GpuKey, Gpu>,
    /// The number of the device that each track belongs to, where the trace says.
    owners: BTreeMap<u64, u64>,
    /// By track.
    samples: BTreeMap<u64, Vec<(i64, f64)>>,
    /// When the device was throttled, and why.
    throttled: Vec<(RangeInclusive<u64>, String)>,
    /// By process: see [`Work::outstanding`].
    outstanding: BTreeMap<Option<u32>, i128>,
}

/// A process, and the number of one of its Vulkan devices.
pub type GpuKey = (Option<u32>, u64);

#[derive(Default)]
pub struct Gpu {
    pub device: Device,
    frames: Vec<TracedFrame>,
    /// By the frame's number, with 0 for none.
    work: BTreeMap<u64, Total>,
}

#[derive(Clone, Copy, Default)]
struct Total {
    count: u64,
    ns: u64,
}

#[derive(Clone, Copy)]
pub struct TracedFrame {
    pub number: u64,
    pub boundary: Option<Boundary>,
    start_ns: u64,
    duration_ns: u64,
    /// The dispatches and passes that were submitted in it.
    pub work_count: u64,
    pub draw_count: u64,
}

pub enum Part {
    Whole,
    Frame { role: &'static str, frame: TracedFrame },
}

impl Part {
    pub fn holds(&self, work: &Event) -> bool {
        let Self::Frame { frame, .. } = self else { return true };
        // Frames count from 1 again when the app first shows a better kind of boundary.
        work.number("frame") == Some(frame.number) && work.start_ns >= frame.start_ns
    }
}

impl Outline {
    pub fn add(&mut self, event: Event) {
        if let Kind::Sample(value) = event.kind {
            let sample = value.is_finite().then_some((event.start_ns as i64, value));
            return self.samples.entry(event.track).or_default().extend(sample);
        }
        let number = |key| event.number(key);
        if let Some((reason, since_ns)) = event.text("throttled").zip(number("sinceNs")) {
            return self.throttled.push((since_ns..=event.start_ns, reason.to_owned()));
        }
        *self.outstanding.entry(event.process_id).or_default() += Work::outstanding(&event);
        self.owners.extend(number("deviceNumber").map(|owner| (event.track, owner)));
        let gpu = self.gpus.entry(self.key_of(&event)).or_default();
        if let Some((_, ns)) = Work::of(&event) {
            let total = gpu.work.entry(number("frame").unwrap_or(0)).or_default();
            (total.count, total.ns) = (total.count + 1, total.ns.saturating_add(ns));
        } else if let Some((boundary, frame)) = event.text("boundary").zip(number("frame")) {
            let count = |key| number(key).unwrap_or(0);
            gpu.frames.push(TracedFrame {
                number: frame,
                boundary: Boundary::ALL.iter().copied().find(|it| it.as_str() == boundary),
                start_ns: event.start_ns,
                duration_ns: event.duration_ns().unwrap_or(0),
                work_count: count("dispatchCount").saturating_add(count("passCount")),
                draw_count: count("drawCount"),
            });
        } else if let Some(name) = event.text("deviceName") {
            gpu.device = Device {
                gpu: Some(name.to_owned()),
                vendor_id: number("vendorID").map(|id| id as u32),
                device_id: number("deviceID").map(|id| id as u32),
                is_software: number("isSoftware") == Some(1),
                ..Device::default()
            };
        }
    }

    pub fn key_of(&self, event: &Event) -> GpuKey {
        (event.process_id, self.owners.get(&event.track).copied().unwrap_or(0))
    }

    /// Whether the process ended before the times of its last work were written.
    pub fn is_cut_short(&self, process_id: Option<u32>) -> bool {
        self.outstanding.get(&process_id).is_some_and(|count| *count > 0)
    }

    /// The device with the most GPU time.
    pub fn busiest(&self) -> Option<(GpuKey, &Gpu)> {
        let working = self.gpus.iter().filter(|(_, it)| !it.work.is_empty());
        let time = |it: &Gpu| it.work.values().map(|total| u128::from(total.ns)).sum::<u128>();
        working.max_by_key(|(_, it)| time(it)).map(|(id, it)| (*id, it))
    }

    pub fn throttled(&self, part: &Part) -> Option<String> {
        let touches = |during: &RangeInclusive<u64>| match part {
            Part::Whole => true,
            Part::Frame { frame, .. } => {
                *during.start() <= frame.start_ns.saturating_add(frame.duration_ns)
                    && frame.start_ns <= *during.end()
            }
        };
        self.throttled.iter().find(|(during, _)| touches(during)).map(|(_, why)| why.clone())
    }

    pub fn notes(&self, contents: &Contents) -> Vec<String> {
        let others = self.gpus.values().filter(|it| !it.work.is_empty()).count() - 1;
        let notes = [
            (others > 0).then(|| {
                format!(
                    "Only the Vulkan device with the most GPU time was read, and not {}.",
                    counted(others, "other")
                )
            }),
            contents.unreadable_from.map(|place| {
                format!(
                    "The trace is cut off or damaged at byte {place}, and was read up to there."
                )
            }),
            (contents.lost_events > 0).then(|| {
                format!(
                    "The trace's ring buffer made {} unreadable.",
                    counted(contents.lost_events as usize, "event")
                )
            }),
        ];
        notes.into_iter().flatten().collect()
    }

    /// The trace's counters, and how long each of the device's frames took.
    pub fn series(&self, gpu: &Gpu, contents: &Contents) -> Vec<Series> {
        let counters = self.samples.iter().filter_map(|(track, samples)| {
            let track = contents.tracks.get(track)?;
            Some(Series {
                name: track.name.clone()?,
                unit: track.unit.clone(),
                samples: samples.clone(),
                ..Series::default()
            })
        });
        let frames = gpu.shown_frames().map(|it| (it.start_ns as i64, it.duration_ns as f64 / 1e6));
        let frames = Series {
            name: "Frame time".to_owned(),
            unit: Some("ms".to_owned()),
            samples: frames.collect(),
            ..Series::default()
        };
        let mut all: Vec<_> =
            counters.chain([frames]).filter(|it| !it.samples.is_empty()).collect();
        all.iter_mut().for_each(|series| series.samples.sort_by_key(|(ns, _)| *ns));
        all
    }
}

impl Gpu {
    fn shown_frames(&self) -> impl Iterator<Item = &TracedFrame> {
        self.frames
            .iter()
            .filter(|it| matches!(it.boundary, Some(Boundary::Present | Boundary::Label)))
    }

    /// Fails with the count of work that is over the `limit` and cannot be divided.
    pub fn parts(&self, limit: u64) -> Result<Vec<Part>, u64> {
        let count: u64 = self.work.values().map(|it| it.count).sum();
        let total = |frame: &TracedFrame| self.work.get(&frame.number).copied().unwrap_or_default();
        let fits = |frame: &&TracedFrame| (1..=limit).contains(&total(frame).count);
        let mut frames: Vec<_> = self.shown_frames().filter(fits).collect();
        if frames.is_empty() && count <= limit {
            return Ok(vec![Part::Whole]);
        } else if frames.is_empty() {
            frames.extend(self.frames.iter().filter(fits));
        }
        // The last frames of an app that was killed lack some of their work.
        let is_whole = |frame: &&TracedFrame| total(frame).count == frame.work_count;
        if frames.iter().any(is_whole) {
            frames.retain(is_whole);
        }
        frames.sort_by_key(|frame| total(frame).ns);
        let slowest = **frames.last().ok_or(count)?;
        let typical = *frames[(frames.len() - 1) / 2];
        // The typical one comes last, and so is the snapshot that commands take by default.
        let slowest = (slowest.number != typical.number)
            .then_some(Part::Frame { role: "slowest", frame: slowest });
        Ok(slowest.into_iter().chain([Part::Frame { role: "typical", frame: typical }]).collect())
    }
}
