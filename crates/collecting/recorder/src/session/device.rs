//! What is known of one connected device.

use std::collections::VecDeque;
use std::path::Path;
use std::time::Instant;

use drawscope_protocol::{FrameSummary, Hello, Mode};

use crate::survey::{SURVEY_FRAMES, Survey};

const KEPT_FRAMES: usize = 64;
const SLOW_FRAME_NS: u64 = 250_000_000;
/// How long a capture that is due may be put off, to survey the frames before it.
const LONGEST_SURVEY_NS: u64 = 200_000_000;

pub(crate) struct Device {
    pub hello: Hello,
    /// The latest frames, oldest first, all ended by the same kind of boundary.
    pub frames: VecDeque<FrameSummary>,
    pub last_frame_at: Instant,
    pub survey: Survey,
    pub is_open: bool,
    /// What the layer was last told.
    pub mode: Mode,
}

/// How much a frame does.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Richness {
    /// Draws and dispatches.
    pub work: u32,
    pub gpu_ns: Option<f64>,
}

impl Richness {
    /// Time alone decides nothing, since the same frame can be several times slower under load.
    pub fn is_clearly_above(self, other: Self) -> bool {
        let slowdown = self.gpu_ns.zip(other.gpu_ns).map(|(own, other)| own / other);
        let has_more = self.work > other.work + other.work / 2 + u32::from(other.work > 0);
        (has_more && slowdown.is_none_or(|ratio| ratio > 0.5))
            || (self.work > 0 && !is_similar(self.work, other.work) && slowdown > Some(3.0))
    }
}

pub(crate) fn work(frame: &FrameSummary) -> u32 {
    frame.draws.saturating_add(frame.dispatches)
}

pub(crate) fn is_similar(work: u32, other: u32) -> bool {
    work.abs_diff(other) <= work.max(other) / 8
}

impl Device {
    pub fn new(hello: Hello) -> Self {
        let (frames, survey, mode) = Default::default();
        Self { hello, frames, last_frame_at: Instant::now(), survey, is_open: true, mode }
    }

    pub fn end_frame(&mut self, summary: FrameSummary) {
        if self.frames.back().is_some_and(|last| last.boundary != summary.boundary) {
            // The layer found a better boundary, and counts from 1 again.
            self.frames.clear();
            self.survey = Survey::default();
        }
        if self.frames.len() == KEPT_FRAMES {
            self.frames.pop_front();
        }
        match summary.mode {
            Mode::Survey => self.survey.end_frame(&summary),
            // Whatever was surveyed before may show another scene by the time of the capture.
            Mode::Idle => self.survey = Survey::default(),
            Mode::Capture | Mode::Seek { .. } => {}
        }
        self.frames.push_back(summary);
        self.last_frame_at = Instant::now();
    }

    pub fn frames_ended(&self) -> u64 {
        self.frames.back().map_or(0, |frame| frame.number)
    }

    /// Its last frame was, or it has yet to show one.
    pub fn is_slow(&self) -> bool {
        self.frames.back().is_none_or(|frame| frame.wall_ns > SLOW_FRAME_NS)
    }

    /// Whether a capture that is due should wait for no more surveyed frames.
    pub fn is_surveyed(&self) -> bool {
        let surveyed = self.frames.iter().rev().take_while(|frame| frame.mode != Mode::Idle);
        self.is_slow()
            || surveyed.clone().count() >= SURVEY_FRAMES.min(self.frames.len())
            || surveyed.map(|frame| frame.wall_ns).sum::<u64>() >= LONGEST_SURVEY_NS
    }

    /// A frame's times may not have come yet, so the latest frame like it stands for it.
    pub fn richness(&self, frame: &FrameSummary) -> Richness {
        let alike = self.frames.iter().rev().filter(|other| work(other) == work(frame)).take(4);
        let times = alike.filter_map(|other| self.survey.frame_ns(other.number));
        Richness { work: work(frame), gpu_ns: times.reduce(f64::min) }
    }

    /// Of its recent frame with the most work.
    pub fn recent_richness(&self) -> Richness {
        let richest = self.frames.iter().rev().take(8).max_by_key(|frame| work(frame));
        richest.map(|frame| self.richness(frame)).unwrap_or_default()
    }
}

/// The file name of the process's program.
pub(crate) fn program(hello: &Hello) -> Option<String> {
    let first = hello.command.first()?;
    // Some programs rewrite their arguments into one string.
    let path = first.split_once(" -").map_or(first.as_str(), |(path, _)| path);
    Some(Path::new(path).file_name()?.to_string_lossy().into_owned())
}

/// Whether `--process` names it: by its id, by part of its command, or by what it calls itself.
pub(crate) fn is_named(hello: &Hello, name: &str) -> bool {
    if let Ok(id) = name.parse::<u32>() {
        return hello.process_id == id;
    }
    // A child's folders and its parent's are mostly the same, so they tell nothing apart.
    let words = hello.command.iter().skip(1).chain(&hello.application);
    program(hello).is_some_and(|program| program.contains(name))
        || hello
            .command
            .first()
            .is_some_and(|first| first == name || first.contains(" -") && first.contains(name))
        || words.into_iter().any(|word| word.contains(name))
}
