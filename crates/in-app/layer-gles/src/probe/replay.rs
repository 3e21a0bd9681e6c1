//! Runs a tape again, with draws left out or given other programs, and times it.

use std::rc::Rc;

use drawscope_protocol::Variant;
use rustc_hash::FxHashMap;

use super::Saved;
use super::clock::{Clock, Lap, Timer, between, take, timestamp};
use super::plan::{Moment, Plan};
use super::programs::Programs;
use super::results::Results;
use super::scratch::Scratch;
use crate::describe::Bound;
use crate::gl::names::*;
use crate::gl::{Gl, Kind};
use crate::state::Machine;
use crate::tape::Tape;

/// How often a batch is run before a GPU whose timer keeps being upset is given up on.
const MOST_ATTEMPTS: u32 = 4;
const MOST_PLANS: usize = 64;

pub struct Replayer<'a> {
    pub tape: &'a Tape,
    /// Where replays draw, if the app's attachments could not be put back.
    pub scratch: Option<Scratch>,
    /// For the user, about this unit.
    pub notes: Vec<String>,
    clock: &'a mut Clock,
    /// What the unit left for the app, from before the first replay.
    after: Option<Saved>,
    /// Whether it may be replayed, once that has been found out.
    verdict: Option<Result<(), String>>,
    plans: FxHashMap<Variant, Rc<Plan>>,
    owned: Vec<(Kind, u32)>,
}

impl<'a> Replayer<'a> {
    pub fn new(tape: &'a Tape, clock: &'a mut Clock) -> Self {
        let (scratch, notes, after, verdict, plans, owned) = Default::default();
        Self { tape, scratch, notes, clock, after, verdict, plans, owned }
    }

    pub fn protect(
        &mut self,
        machine: &mut Machine,
        programs: &mut Programs,
    ) -> Result<(), String> {
        if self.verdict.is_none() {
            // A fault while saving must not leave it free to be replayed.
            self.verdict = Some(Err("it could not be saved".to_owned()));
            self.verdict = Some(self.save(machine));
            self.owned.extend(machine.keep());
            self.verdict = Some(self.check().and_then(|()| self.verify(machine, programs)));
        }
        self.check()
    }

    fn check(&self) -> Result<(), String> {
        self.verdict.clone().unwrap_or_else(|| Err("it has not been protected".to_owned()))
    }

    /// Sees to it that no replay, right or wrong, can change what the app is left with.
    fn save(&mut self, machine: &mut Machine) -> Result<(), String> {
        let Tape { target, before, cannot_replay, .. } = self.tape;
        let not_cleared =
            |cause| format!("it does not begin by clearing an attachment, and {cause}");
        cannot_replay.clone().map_or(Ok(()), Err)?;
        let is_rewound = |it: &Bound| it.loads(it.written | it.discarded);
        if let Some(cause) = before.missing_attachment(&target.attachments, is_rewound) {
            return Err(not_cleared(cause));
        }
        let after = before.again(machine, &target.attachments);
        if let Some(cause) = before.missing_storage().or(after.missing_storage()) {
            return Err(format!("what its shaders store to could not be saved: {cause}"));
        }
        let is_kept = |it: &Bound| it.written & !it.discarded != 0;
        if let Some(cause) = after.missing_attachment(&target.attachments, is_kept) {
            if target.attachments.iter().any(|it| it.loads(it.written | it.tested)) {
                return Err(not_cleared(cause));
            }
            let scratch = Scratch::like(machine, target);
            self.scratch = Some(scratch.map_err(|other| format!("{cause}, and {other}"))?);
            self.notes.push(format!("it was replayed on a framebuffer like its own: {cause}"));
        }
        self.after = Some(after);
        Ok(())
    }

    /// State that the layer does not know of would make every figure wrong, and shows here.
    fn verify(&mut self, machine: &mut Machine, programs: &mut Programs) -> Result<(), String> {
        let (tape, whole) = (self.tape, Variant::default());
        let is_rough = self.scratch.is_some() && tape.target.framebuffer == 0;
        let real = Results::read(tape, None, is_rough, machine, programs);
        let read = |replayer: &Self, machine: &Machine, programs: &mut Programs| {
            Results::read(tape, replayer.scratch.as_ref(), is_rough, machine, programs)
        };
        self.run(machine, programs, &whole)?;
        let first = read(self, machine, programs);
        let mut doubt = match real.are_matched_by(&first) {
            Ok(true) => return Ok(()),
            Ok(false) => None,
            Err(cause) => Some(cause),
        };
        let is_undefined = |at: usize| tape.target.attachments[at].undefined != 0;
        if doubt.is_none()
            && self.scratch.is_none()
            && (0..tape.target.attachments.len()).any(is_undefined)
        {
            // What was invalidated and never drawn may hold anything, so it is given the app's.
            let plan = Plan::of(tape, None, programs, &whole)?.without_invalidates();
            self.rewind(machine)?;
            self.after.iter().for_each(|after| after.restore_attachments(machine, is_undefined));
            self.play(machine, &plan, |_| {});
            if real.are_matched_by(&read(self, machine, programs)) == Ok(true) {
                doubt = Some("it leaves some pixels undefined".to_owned());
            }
        }
        // The order of stores and atomics may rightly differ from run to run.
        for _ in (0..2).filter(|_| tape.before.has_storage()) {
            if doubt.is_none() {
                self.run(machine, programs, &whole)?;
                let differs = first.are_matched_by(&read(self, machine, programs)) == Ok(false);
                doubt = differs.then(|| "its shaders' results differ from run to run".to_owned());
            }
        }
        let doubt = doubt.ok_or("a replay did not give the app's own results")?;
        if !tape.draws.is_empty() {
            self.notes
                .push(format!("its replays were not verified against the app's run: {doubt}"));
        }
        Ok(())
    }

    /// Makes all that the unit reads back what it was before the unit ran.
    pub fn rewind(&self, machine: &mut Machine) -> Result<(), String> {
        self.check()?;
        let Tape { target, before, .. } = self.tape;
        before.restore(machine, |at| {
            let bound = &target.attachments[at];
            self.scratch.is_none() && (bound.written | bound.discarded) & !bound.cleared != 0
        });
        Ok(())
    }

    fn plan(&mut self, programs: &Programs, variant: &Variant) -> Result<Rc<Plan>, String> {
        if let Some(known) = self.plans.get(variant) {
            return Ok(known.clone());
        }
        if self.plans.len() >= MOST_PLANS {
            self.plans.clear();
        }
        let plan = Rc::new(Plan::of(self.tape, self.scratch.as_ref(), programs, variant)?);
        Ok(self.plans.entry(variant.clone()).or_insert(plan).clone())
    }

    fn play(&self, machine: &mut Machine, plan: &Plan, mut tell: impl FnMut(Moment)) {
        plan.prepare(machine);
        tell(Moment::Start);
        plan.play(self.tape, machine, &mut tell);
        tell(Moment::End);
        plan.settle(machine);
        if self.tape.before.has_storage() {
            machine.gl.glMemoryBarrier(ALL_BARRIER_BITS);
        }
    }

    pub fn run(
        &mut self,
        machine: &mut Machine,
        programs: &Programs,
        variant: &Variant,
    ) -> Result<(), String> {
        self.watch(machine, programs, variant, |_| {})
    }

    pub fn watch(
        &mut self,
        machine: &mut Machine,
        programs: &Programs,
        variant: &Variant,
        tell: impl FnMut(Moment),
    ) -> Result<(), String> {
        let plan = self.plan(programs, variant)?;
        self.rewind(machine)?;
        self.play(machine, &plan, tell);
        Ok(())
    }

    pub fn time(
        &mut self,
        machine: &mut Machine,
        programs: &Programs,
        variants: &[Variant],
        order: &[u32],
    ) -> Result<Vec<f64>, String> {
        let plans =
            variants.iter().map(|it| self.plan(programs, it)).collect::<Result<Vec<_>, _>>()?;
        let (gl, timer) = (machine.gl, self.clock.timer());
        self.undisturbed(gl, |replayer| {
            let mut laps = Vec::new();
            for at in order {
                let plan = plans.get(*at as usize).ok_or("no such variant")?;
                replayer.rewind(machine)?;
                plan.prepare(machine);
                let lap = Lap::start(gl, timer);
                plan.play(replayer.tape, machine, |_| {});
                laps.push(lap.stop(gl));
                plan.settle(machine);
            }
            Ok(laps.into_iter().map(|lap| lap.ns(gl)).collect())
        })
    }

    pub fn stamp(
        &mut self,
        machine: &mut Machine,
        programs: &Programs,
        repeats: u32,
    ) -> Result<Vec<Vec<f64>>, String> {
        if !self.clock.trusts_timestamps() {
            return Err("the driver has no timestamps that can be trusted".to_owned());
        }
        let (gl, plan) = (machine.gl, self.plan(programs, &Variant::default())?);
        self.undisturbed(gl, |replayer| {
            let mut runs = Vec::new();
            for _ in 0..repeats {
                replayer.rewind(machine)?;
                plan.prepare(machine);
                gl.glFlush();
                let mut queries = vec![timestamp(gl)];
                plan.play(replayer.tape, machine, |moment| {
                    if let Moment::AfterDraw(_) = moment {
                        queries.push(timestamp(gl));
                    }
                });
                plan.settle(machine);
                runs.push(queries);
            }
            let gaps = |queries: Vec<u32>| {
                let stamps: Vec<u64> = queries.into_iter().map(|query| take(gl, query)).collect();
                stamps.windows(2).map(|pair| between(pair[0], pair[1])).collect()
            };
            Ok(runs.into_iter().map(gaps).collect())
        })
    }

    /// Drops the times of a batch during which the GPU's timer was upset, and runs it again.
    fn undisturbed<T>(
        &mut self,
        gl: Gl,
        mut batch: impl FnMut(&Self) -> Result<T, String>,
    ) -> Result<T, String> {
        for _ in 0..MOST_ATTEMPTS {
            let upsets = self.clock.count_upsets(gl);
            let times = batch(self)?;
            if self.clock.count_upsets(gl) == upsets || self.clock.timer() == Timer::Wall {
                return Ok(times);
            }
        }
        Err("the GPU's timer was disjoint in every attempt".to_owned())
    }

    /// Gives the app its results back. Returns the objects to delete.
    pub fn finish(self, machine: &mut Machine) -> Vec<(Kind, u32)> {
        let is_changed =
            |at: usize| self.scratch.is_none() && self.tape.target.attachments[at].written != 0;
        self.after.iter().for_each(|after| after.restore(machine, is_changed));
        self.owned
    }
}
