//! Picks a frame when the user names none.
//!
//! How long an app will run is not known, so the first frame that draws is captured quickly, the
//! first steady one in full, and then the app is watched in case that was only a loading screen.

use std::time::{Duration, Instant};

use drawscope_capture::Boundary;
use drawscope_protocol::FrameSummary;
use drawscope_target::ConnectionId;

use super::device::{Device, is_similar, work};
use super::plan::Step;
use super::take::{Effort, Merit};

const MOST_QUICK_TAKES: u32 = 3;
const MOST_FULL_TAKES: u32 = 6;
/// An app that is never steady is captured after this many frames.
const MOST_UNSTEADY_FRAMES: u32 = 60;
/// How long nothing new must happen before the watch ends: when the GPU is busy or the app sits
/// idle, and when the app is busy with something else, as it is while loading.
const CALM: Duration = Duration::from_secs(3);
const CALM_WHILE_BUSY: Duration = Duration::from_secs(8);
const SLOW_FRAME_NS: f64 = 1e8;
const LONGEST_WATCH: Duration = Duration::from_secs(120);

pub(crate) struct Representative {
    quick_takes: u32,
    full_takes: u32,
    /// Frames with work since the last take.
    unsteady_frames: u32,
    last_take: Instant,
    calm: Calm,
    /// When the app's processor time was last looked at, and what it was.
    usage: Option<(Instant, Duration)>,
}

/// The stretch since the last sign that the scene is changing.
struct Calm {
    since: Instant,
    frames: u32,
    gpu_ns: f64,
}

impl Calm {
    fn begin() -> Self {
        Self { since: Instant::now(), frames: 0, gpu_ns: 0.0 }
    }
}

impl Representative {
    pub fn new() -> Self {
        let (last_take, calm) = (Instant::now(), Calm::begin());
        Self { quick_takes: 0, full_takes: 0, unsteady_frames: 0, last_take, calm, usage: None }
    }

    pub fn step(
        &mut self,
        id: ConnectionId,
        device: &Device,
        best: Option<Merit>,
        is_outdone: bool,
    ) -> Step {
        let Some(best) = best.filter(|best| best.richness.work > 0) else {
            return Step::Capture(Effort::Quick);
        };
        let Some(last) = device.frames.back() else {
            // A new device, which may be the real one after a probe, and may render only once.
            self.calm = Calm::begin();
            let may_take = best.effort == Effort::Quick && self.quick_takes < MOST_QUICK_TAKES;
            return if may_take && !is_outdone {
                Step::Capture(Effort::Quick)
            } else {
                Step::Survey
            };
        };
        let is_richer = |frame: &FrameSummary| {
            let was_loading =
                best.device == id && best.boundary.is_some_and(|old| old != frame.boundary);
            work(frame) > 0
                && (was_loading || device.richness(frame).is_clearly_above(best.richness))
        };
        self.unsteady_frames += u32::from(work(last) > 0);
        self.calm.frames += 1;
        self.calm.gpu_ns += device.richness(last).gpu_ns.unwrap_or(0.0);
        if last.pipelines_created > 0 || is_richer(last) {
            self.calm = Calm::begin();
        }
        if is_outdone || self.full_takes == MOST_FULL_TAKES {
            return Step::Survey;
        }

        let frames: Vec<FrameSummary> = device.frames.iter().copied().collect();
        // Programs with no window often render only a few frames, and slow frames are dear.
        let is_hurried = last.wall_ns > 500_000_000
            || (last.boundary != Boundary::Present && self.full_takes == 0);
        let is_first = best.effort == Effort::Quick;
        // The quick take had too few runs of so slow a frame, and the next may be the app's last.
        let is_slow =
            last.boundary != Boundary::Present && best.richness.gpu_ns > Some(SLOW_FRAME_NS);
        if is_first
            && is_slow
            && best.device == id
            && best.last_frame == last.number
            && self.full_takes == 0
        {
            return Step::Capture(Effort::Full);
        }
        match next_if_steady(&frames, if is_hurried { 1 } else { 5 }) {
            Some(next) if is_first || is_richer(next) => Step::Capture(Effort::Full),
            None if is_first && self.unsteady_frames > MOST_UNSTEADY_FRAMES => {
                Step::Capture(Effort::Full)
            }
            None if is_first && is_richer(last) && self.quick_takes < MOST_QUICK_TAKES => {
                Step::Capture(Effort::Quick)
            }
            _ => Step::Survey,
        }
    }

    pub fn took(&mut self, take: Merit) {
        if take.richness.work > 0 {
            *(if take.effort == Effort::Quick {
                &mut self.quick_takes
            } else {
                &mut self.full_takes
            }) += 1;
            (self.unsteady_frames, self.usage) = (0, None);
            (self.last_take, self.calm) = (Instant::now(), Calm::begin());
        }
    }

    pub fn prefers(new: Merit, old: Merit) -> bool {
        if new.richness.is_clearly_above(old.richness) {
            true
        } else if new.richness.work == 0 || (old.is_whole && !new.is_whole) {
            false
        } else if new.device == old.device && new.first_frame == old.last_frame + 1 {
            // No frame between them showed that it is steady.
            !old.richness.is_clearly_above(new.richness)
        } else if new.device == old.device
            && (new.effort > old.effort || new.boundary != old.boundary)
        {
            // A first frame often does more than a steady one, since it also bakes and uploads.
            true
        } else {
            new.effort >= old.effort && !old.richness.is_clearly_above(new.richness)
        }
    }

    pub fn is_done(&mut self, best: Merit, processor_time: impl Fn() -> Duration) -> bool {
        if best.richness.work == 0 {
            return false;
        }
        let calm = self.calm.since.elapsed();
        let (looked, before) =
            *self.usage.get_or_insert_with(|| (Instant::now(), processor_time()));
        if looked.elapsed() > CALM {
            let now = processor_time();
            self.usage = Some((Instant::now(), now));
            let is_idle = now.saturating_sub(before) < looked.elapsed() / 50;
            if is_idle && calm > CALM && (best.effort == Effort::Full || self.calm.frames == 0) {
                return true;
            }
        }
        let is_gpu_bound = self.calm.gpu_ns > 0.3 * calm.as_nanos() as f64;
        let is_settled =
            (calm > CALM && is_gpu_bound) || (calm > CALM_WHILE_BUSY && self.calm.frames >= 30);
        (best.effort == Effort::Full && is_settled)
            || self.full_takes == MOST_FULL_TAKES
            || self.last_take.elapsed() > LONGEST_WATCH
    }
}

/// A frame like the next one, if the latest frames repeat and the next is the richest in the cycle.
/// They repeat when `repeats` of them, and a whole cycle, create no pipeline and match those a
/// cycle earlier.
fn next_if_steady(frames: &[FrameSummary], repeats: usize) -> Option<&FrameSummary> {
    const LONGEST_CYCLE: usize = 8;
    let repeat = |cycle: &usize| {
        let pairs = frames.iter().rev().zip(frames.iter().rev().skip(*cycle));
        let same =
            pairs.take_while(|(a, b)| a.pipelines_created == 0 && is_similar(work(a), work(b)));
        same.count() >= repeats.max(*cycle)
    };
    let cycle = &frames[frames.len() - (1..=LONGEST_CYCLE).find(repeat)?..];
    let most = cycle.iter().map(work).max()?;
    Some(&cycle[0]).filter(|next| most > 0 && is_similar(work(next), most))
}

#[cfg(test)]
mod tests {
    use drawscope_protocol::Mode;

    use super::*;

    /// The draws expected of the next frame. A negative count marks a frame that made a pipeline.
    fn next(draws: &[i32], repeats: usize) -> Option<u32> {
        let frame = |draws: &i32| FrameSummary {
            number: 1,
            boundary: Boundary::Present,
            mode: Mode::Survey,
            draws: draws.unsigned_abs(),
            dispatches: 0,
            render_passes: 1,
            submits: 1,
            pipelines_created: u32::from(*draws < 0),
            wall_ns: 0,
            is_held: true,
        };
        next_if_steady(&draws.iter().map(frame).collect::<Vec<_>>(), repeats).map(work)
    }

    #[test]
    fn frames_are_steady_once_they_repeat_without_new_pipelines() {
        assert_eq!(next(&[-100], 1), None);
        assert_eq!(next(&[-100, 100], 1), Some(100));
        assert_eq!(next(&[-100, -100], 1), None);
        assert_eq!(next(&[3, 3, 100, 104, 98], 3), None);
        assert_eq!(next(&[3, 3, 100, 104, 98, 101], 3), Some(101));
        assert_eq!(next(&[0, 0, 0], 1), None);
    }

    #[test]
    fn of_frames_that_take_turns_the_richest_is_awaited() {
        assert_eq!(next(&[100, 2, 100, 2], 1), Some(100));
        assert_eq!(next(&[100, 2, 100, 2, 100], 1), None);
    }
}
