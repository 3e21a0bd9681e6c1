//! One device's recent frames, and the choice of a spike among them.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use drawscope_protocol::{FrameSummary, Mode, Outline, UnitTime};

/// Loading is slow as a matter of course, so this many frames in a row must be under the limit first.
const CALM_FRAMES: usize = 10;
/// An app runs this many frames ahead of the GPU at most. So a frame's times come no later, and
/// work that is slow on the GPU stalls the app no later.
const FRAMES_IN_FLIGHT: usize = 4;
const KEPT_FRAMES: usize = 40;

pub struct Watch {
    limit_ns: u64,
    /// Oldest first. Those before `judged` have been looked at.
    frames: VecDeque<Watched>,
    judged: usize,
    calm: usize,
    pub is_armed: bool,
    pub watched: u64,
    /// The quickest frame, and the slowest since it was armed.
    extremes_ns: (u64, u64),
}

#[derive(Clone, Default)]
pub struct Watched {
    pub number: u64,
    pub summary: Option<FrameSummary>,
    pub ended_at: Option<jiff::Timestamp>,
    pub outlines: Vec<Arc<Outline>>,
    pub times: Vec<UnitTime>,
    pub compile_ns: u64,
    pub upload_bytes: u64,
    pub upload_ns: u64,
}

pub struct Spike {
    pub limit_ns: u64,
    pub slow: Watched,
    /// The stall that it caused, which may have fallen in a later frame.
    pub wall_ns: u64,
    /// The frames before it that were under the limit, oldest first. Never empty.
    pub normal: Vec<Watched>,
}

impl Watched {
    pub fn wall_ns(&self) -> u64 {
        self.summary.map_or(0, |summary| summary.wall_ns)
    }

    fn gpu_ns(&self) -> u64 {
        self.times.iter().map(|time| time.ns).sum::<f64>() as u64
    }

    fn ns(&self) -> u64 {
        self.wall_ns().max(self.gpu_ns())
    }
}

impl Watch {
    pub fn new(limit: Duration) -> Self {
        let (frames, judged, calm, is_armed, watched) = Default::default();
        let (limit_ns, extremes_ns) = (limit.as_nanos() as u64, (u64::MAX, 0));
        Self { limit_ns, frames, judged, calm, is_armed, watched, extremes_ns }
    }

    pub fn add_outline(&mut self, outline: Outline) {
        if let Some(frame) = self.frame(outline.frame) {
            frame.outlines.push(Arc::new(outline));
        }
    }

    pub fn add_times(&mut self, number: u64, times: Vec<UnitTime>) {
        if let Some(frame) = self.frame(number) {
            frame.times.extend(times);
        }
    }

    pub fn add_compile(&mut self, number: u64, ns: u64) {
        if let Some(frame) = self.frame(number) {
            frame.compile_ns += ns;
        }
    }

    pub fn add_upload(&mut self, number: u64, bytes: u64, ns: u64) {
        if let Some(frame) = self.frame(number) {
            frame.upload_bytes += bytes;
            frame.upload_ns += ns;
        }
    }

    pub fn end_frame(&mut self, summary: FrameSummary) -> Option<Spike> {
        let last = self.frames.iter().rev().find_map(|frame| frame.summary);
        if summary.mode != Mode::Survey || last.is_some_and(|it| it.boundary != summary.boundary) {
            // The layer was not watching yet, or has found a better boundary and counts from 1 again.
            *self = Self::new(Duration::from_nanos(self.limit_ns));
            return None;
        }
        let frame = self.frame(summary.number)?;
        (frame.summary, frame.ended_at) = (Some(summary), Some(jiff::Timestamp::now()));
        self.watched += 1;
        self.judge(FRAMES_IN_FLIGHT)
    }

    /// Looks at the last frames too, whose times may be incomplete.
    pub fn finish(&mut self) -> Option<Spike> {
        self.frames.retain(|frame| frame.summary.is_some());
        self.judge(0)
    }

    /// Why there was no spike.
    pub fn account(&self) -> String {
        let [limit, quickest, slowest] =
            [self.limit_ns, self.extremes_ns.0, self.extremes_ns.1].map(|ns| ns as f64 / 1e6);
        let watched = self.watched;
        if self.is_armed {
            format!(
                "no frame took over {limit} ms once the app had settled; the slowest of {watched} took {slowest:.1} ms"
            )
        } else {
            format!(
                "a spike must follow {CALM_FRAMES} frames in a row that take under {limit} ms, and \
                 {watched} frames held no such run; the quickest took {quickest:.1} ms"
            )
        }
    }

    /// `None` for one that has been forgotten.
    fn frame(&mut self, number: u64) -> Option<&mut Watched> {
        if self.frames.back().is_none_or(|last| last.number < number) {
            if self.frames.len() == KEPT_FRAMES {
                self.frames.pop_front();
                self.judged = self.judged.saturating_sub(1);
            }
            self.frames.push_back(Watched { number, ..Watched::default() });
        }
        self.frames.iter_mut().rfind(|frame| frame.number == number)
    }

    /// Looks at each frame that has `lag` others after it.
    fn judge(&mut self, lag: usize) -> Option<Spike> {
        while self.judged + lag < self.frames.len() {
            let (at, ns) = (self.judged, self.frames[self.judged].ns());
            self.judged += 1;
            self.extremes_ns.0 = self.extremes_ns.0.min(ns);
            if ns <= self.limit_ns {
                self.calm += 1;
                self.is_armed |= self.calm >= CALM_FRAMES;
                self.extremes_ns.1 = self.extremes_ns.1.max(if self.is_armed { ns } else { 0 });
            } else if std::mem::take(&mut self.calm) >= FRAMES_IN_FLIGHT && self.is_armed {
                // Slow frames that are closer together are one hitch.
                return Some(self.spike(at));
            }
        }
        None
    }

    fn spike(&self, over: usize) -> Spike {
        let earlier = |at: usize| self.frames.range(..at).filter(|it| it.ns() <= self.limit_ns);
        let usual = |of: fn(&Watched) -> u64| median(earlier(over).map(of).collect());
        let stalls = self.frames.range(over..).take(FRAMES_IN_FLIGHT).map(Watched::wall_ns);
        let frame = &self.frames[over];
        let is_gpu_bound = frame.gpu_ns() > self.limit_ns;
        let wall_ns = if is_gpu_bound { stalls.max().unwrap_or(0) } else { frame.wall_ns() };
        // An earlier frame whose GPU work accounts for half of the stall is its cause.
        let least_ns = usual(Watched::gpu_ns) + wall_ns.saturating_sub(usual(Watched::wall_ns)) / 2;
        let candidates = over + 1 - FRAMES_IN_FLIGHT..=over;
        let heaviest = candidates.max_by_key(|at| self.frames[*at].gpu_ns());
        let at = heaviest.filter(|at| self.frames[*at].gpu_ns() > least_ns).unwrap_or(over);
        let normal = earlier(at).cloned().collect();
        Spike { limit_ns: self.limit_ns, slow: self.frames[at].clone(), wall_ns, normal }
    }
}

pub fn median(mut values: Vec<u64>) -> u64 {
    values.sort_unstable();
    values.get(values.len() / 2).copied().unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use drawscope_capture::Boundary;

    use super::*;

    const MS: u64 = 1_000_000;

    /// Each frame's wall and GPU milliseconds; a frame's times come two frames late. The limit is 20.
    fn spikes(frames: impl Fn(u64) -> (u64, u64), count: u64) -> (Vec<(u64, u64)>, Watch) {
        let (mut watch, mut found) = (Watch::new(Duration::from_millis(20)), Vec::new());
        for number in 1..=count {
            if number > 2 {
                let ns = (frames(number - 2).1 * MS) as f64;
                watch
                    .add_times(number - 2, vec![UnitTime { index: 0, signature: 0, shape: 0, ns }]);
            }
            found.extend(watch.end_frame(FrameSummary {
                number,
                boundary: Boundary::Present,
                mode: Mode::Survey,
                draws: 1,
                dispatches: 0,
                render_passes: 1,
                submits: 1,
                pipelines_created: 0,
                wall_ns: frames(number).0 * MS,
                is_held: false,
            }));
        }
        found.extend(watch.finish());
        assert!(
            found
                .iter()
                .all(|it| it.normal.last().is_some_and(|last| last.number < it.slow.number))
        );
        (found.iter().map(|it| (it.slow.number, it.wall_ns / MS)).collect(), watch)
    }

    fn except(odd: &[(u64, (u64, u64))]) -> impl Fn(u64) -> (u64, u64) {
        move |number| odd.iter().find(|it| it.0 == number).map_or((10, 5), |it| it.1)
    }

    #[test]
    fn loading_is_no_spike_and_the_last_frame_can_be_one() {
        let odd = [(1, (900, 5)), (6, (50, 5)), (100, (30, 5))];
        assert_eq!(spikes(except(&odd), 100).0, [(100, 30)]);
    }

    #[test]
    fn a_stall_is_laid_to_the_earlier_frame_that_kept_the_gpu_busy() {
        assert_eq!(spikes(except(&[(50, (10, 45)), (52, (48, 5))]), 100).0, [(50, 48)]);
        assert_eq!(spikes(except(&[(50, (10, 19)), (52, (23, 5))]), 100).0, [(50, 23)]);
        assert_eq!(spikes(except(&[(50, (10, 8)), (52, (60, 5))]), 100).0, [(52, 60)]);
    }

    #[test]
    fn slow_frames_in_a_row_are_one_spike() {
        let odd = [(30, (40, 5)), (31, (40, 5)), (33, (40, 5)), (70, (25, 5))];
        assert_eq!(spikes(except(&odd), 100).0, [(30, 40), (70, 25)]);
    }

    #[test]
    fn the_account_says_why_there_was_none() {
        assert!(spikes(|_| (25, 5), 50).1.account().ends_with("the quickest took 25.0 ms"));
        assert!(spikes(except(&[(30, (18, 5))]), 50).1.account().ends_with("of 50 took 18.0 ms"));
    }
}
