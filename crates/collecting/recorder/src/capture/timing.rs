//! Everything that replays a paused unit, in order: counts, times, experiments, coverage.

use std::time::{Duration, Instant};

use drawscope_capture::{Experiment, GpuTime, PassKind};
use drawscope_measure::{
    DrawFacts, Gpu, PassTimes, choose_subjects, measure_pass, share_for_experiments,
};
use drawscope_protocol::{Unit, Variant, Writes};

use super::budget::Share;
use super::experiments::Measured;
use super::{FrameCapture, add_note};
use crate::link::Link;
use crate::survey::Survey;

/// Draws with less of the frame than this get no experiments and no coverage.
const LEAST_SHARE_OF_FRAME: f64 = 0.01;
/// A pass with time for fewer runs than this gets no experiments.
const FEWEST_FOR_EXPERIMENTS: f64 = 12.0;
const THINNED: &str = "to save time, its experiments left out other draws on both sides";

impl FrameCapture {
    /// Fills in the draws' counts and times. Returns the unit's own time, and its experiments.
    pub(super) fn measure(
        &mut self,
        unit: &mut Unit,
        writes: Result<Writes, String>,
        link: &mut Link,
        survey: &Survey,
    ) -> (GpuTime, Vec<Experiment>) {
        let share = self.budget.share_for(unit, survey);
        let is_wanted = !self.only_replacements || self.replacements.apply_to(unit, &self.shaders);
        if !is_wanted || !matches!(unit.pass.kind, PassKind::Render | PassKind::Compute) {
            return (GpuTime::default(), Vec::new());
        }
        let refusal = unit.cannot_pause.clone().or(unit.cannot_replay.clone());
        if let Err(cause) = refusal.map_or(writes, Err).and_then(|writes| link.protect(writes)) {
            let reason = format!("it could not be replayed: {cause}");
            add_note(&mut unit.pass.notes, reason.clone());
            self.replacements.note_unreplayed(unit, &self.shaders, &reason);
            return (set_times(unit, PassTimes::missing(&reason, unit.draws.len())), Vec::new());
        }

        // Counting is also the first run, which may include compiling, so it is not charged.
        let started = Instant::now();
        match link.count(&Variant::default()) {
            Ok(counts) => {
                unit.draws.iter_mut().zip(counts).for_each(|(draw, work)| draw.draw.work = work)
            }
            Err(cause) => {
                add_note(&mut unit.pass.notes, format!("its work was not counted: {cause}"))
            }
        }
        let first_run = started.elapsed();
        let facts = |draw: &drawscope_protocol::UnitDraw| DrawFacts {
            pipeline_id: draw.draw.pipeline_id,
            work: draw.draw.work,
            may_hide_others: (draw.draw.state.and_then(|at| unit.states.get(at as usize)))
                .is_some_and(|state| state.depth_write || state.stencil_test),
        };
        let facts: Vec<DrawFacts> = unit.draws.iter().map(facts).collect();

        let started = Instant::now();
        let is_render = unit.pass.kind == PassKind::Render;
        let is_minor = share
            .unit_ns
            .zip(share.frame_ns)
            .is_some_and(|(own, all)| own < LEAST_SHARE_OF_FRAME * all);
        let kept = share_for_experiments(share.time, share.unit_ns, facts.len());
        let times = if is_render || affords_ablation(share, first_run) {
            let part = if is_render && !is_minor { 1.0 - kept } else { 1.0 };
            measure_pass(link, &facts, share.time.mul_f64(part))
        } else {
            PassTimes::missing("there was no time to replay it", facts.len())
        };
        // The survey ran under other conditions, so it gives only the unit's share of the frame.
        let whole_ns = times.whole.ns().unwrap_or(f64::INFINITY);
        let frame_ns = match share.unit_ns.zip(share.frame_ns) {
            Some((own, all)) => whole_ns * all / own.max(1.0),
            None => whole_ns + self.work_and_time().1.unwrap_or(0.0),
        };
        let mut subjects = choose_subjects(&facts, &times.draws, LEAST_SHARE_OF_FRAME * frame_ns);
        if self.only_replacements {
            subjects.clear();
        }
        let affords_experiments =
            share.time.as_secs_f64() > FEWEST_FOR_EXPERIMENTS * whole_ns / 1e9;
        let allowed = affords_experiments.then(|| {
            share.time.saturating_sub(started.elapsed()).max(share.time.mul_f64(kept / 2.0))
        });
        let measured = Measured { unit, facts: &facts, times: &times };
        let mut finished = self.experiment(&measured, &subjects, allowed, link);
        // What ran over, mostly in compiling, is not taken from the units that follow.
        self.budget.spend(started.elapsed().min(share.time));
        finished.extend(self.try_replacements(&measured, link));

        if finished.iter().any(|it| it.is_thinned) {
            add_note(&mut unit.pass.notes, THINNED.to_owned());
        }
        let replayed = set_times(unit, times);
        if !self.only_replacements {
            self.counters.read(unit, share, link);
        }
        if is_render && !self.only_replacements {
            self.read_coverage(unit, &subjects, link);
        }
        (replayed, finished.into_iter().map(|it| it.experiment).collect())
    }
}

/// A dispatch can do without: timestamps around it are sound on any GPU, though they include its
/// barriers.
fn affords_ablation(share: Share, first_run: Duration) -> bool {
    const FEWEST_RUNS: f64 = 6.0;
    let seconds = share.unit_ns.map_or(first_run.as_secs_f64() / 4.0, |ns| ns / 1e9);
    share.time.as_secs_f64() > FEWEST_RUNS * seconds
}

/// Returns the time of the whole unit.
fn set_times(unit: &mut Unit, times: PassTimes) -> GpuTime {
    unit.draws.iter_mut().zip(times.draws).for_each(|(draw, time)| draw.draw.time = time);
    if unit.pass.kind == PassKind::Render {
        unit.pass.overhead = times.empty;
    }
    times.whole
}
