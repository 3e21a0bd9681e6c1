//! Runs a tape again, with draws left out or given other programs, and times it.

use std::collections::hash_map::Entry;
use std::rc::Rc;
use std::time::{Duration, Instant};

use drawscope_protocol::Variant;
use rustc_hash::FxHashMap;

use super::clock::{Clock, Lap, Timer, between, take, timestamp};
use super::programs::{Built, Programs};
use super::read::Reader;
use super::{Saved, is_skipped};
use crate::gl::names::*;
use crate::gl::{Gl, Kind};
use crate::state::{Machine, Setting, Slot, Value};
use crate::tape::{Tape, Taped};

/// How often a batch is run before a GPU whose timer keeps being upset is given up on.
const MOST_ATTEMPTS: u32 = 4;
const MOST_PLANS: usize = 64;

pub struct Replayer<'a> {
    pub tape: &'a Tape,
    clock: &'a mut Clock,
    /// What the unit left for the app, from before the first replay.
    after: Option<Saved>,
    /// Whether it may be replayed, once that has been found out.
    verdict: Option<Result<(), String>>,
    plans: FxHashMap<Variant, Rc<Plan>>,
    owned: Vec<(Kind, u32)>,
}

/// A variant as the fewest calls, so that working those out is no part of its time.
#[derive(Default)]
struct Plan {
    /// Each slot's first value, which is set before the clock starts.
    first: Vec<Setting>,
    steps: Vec<Step>,
    last: FxHashMap<Slot, Value>,
}

/// A point in a replay. `Start` comes after the outputs have been wound back.
pub enum Moment {
    Start,
    BeforeDraw(u32),
    AfterDraw(u32),
    End,
}

enum Step {
    Set(Setting),
    /// By its position on the tape.
    Run(usize),
}

impl Plan {
    fn of(tape: &Tape, programs: &Programs, variant: &Variant) -> Result<Self, String> {
        let mut plan = Self::default();
        for (at, command) in tape.commands.iter().enumerate() {
            if command.draw.is_none_or(|draw| !is_skipped(variant, draw)) {
                settings(command, swap_of(command, programs, variant)?).for_each(|it| plan.set(it));
                plan.steps.push(Step::Run(at));
            }
        }
        plan.first.sort_by_key(|setting| setting.0.rank());
        Ok(plan)
    }

    fn set(&mut self, (slot, value): Setting) {
        match self.last.entry(slot) {
            Entry::Vacant(entry) => self.first.push((slot, *entry.insert(value))),
            Entry::Occupied(entry) if *entry.get() == value => {}
            Entry::Occupied(mut entry) => {
                entry.insert(value);
                slot.selectors(Some(&value)).for_each(|selector| self.set(selector));
                self.steps.push(Step::Set((slot, value)));
            }
        }
    }
}

pub fn swap_of<'a>(
    command: &Taped,
    programs: &'a Programs,
    variant: &Variant,
) -> Result<Option<&'a Built>, String> {
    let swap = variant.swaps.iter().find(|swap| Some(swap.0) == command.draw);
    swap.map(|swap| programs.get(swap.1)).transpose()
}

pub fn settings(command: &Taped, swap: Option<&Built>) -> impl Iterator<Item = Setting> {
    let array =
        command.settings.iter().find(|it| it.0 == Slot::VertexArray).map_or(0, |it| it.1[0]);
    let unfed = swap.into_iter().flat_map(|built| &built.unfed_attributes);
    let unfed =
        unfed.map(move |&index| (Slot::AttributeEnabled { array, index }, Value::default()));
    let own = command.settings.iter();
    unfed.chain(own.filter_map(move |it| swap.map_or(Some(*it), |built| built.adapt(*it))))
}

/// Its settings must be in place.
pub fn execute(gl: Gl, command: &Taped) {
    // SAFETY: these are the app's arguments, with each pointer turned to the tape's own copy.
    unsafe { gl.invoke(command.id, &command.arguments) };
}

impl<'a> Replayer<'a> {
    pub fn new(tape: &'a Tape, clock: &'a mut Clock) -> Self {
        let (after, verdict, plans, owned) = Default::default();
        Self { tape, clock, after, verdict, plans, owned }
    }

    pub fn protect(
        &mut self,
        machine: &mut Machine,
        programs: &mut Programs,
    ) -> Result<(), String> {
        if self.verdict.is_none() {
            self.verdict = Some(Ok(()));
            self.verdict = Some(self.save_and_verify(machine, programs));
        }
        self.check()
    }

    fn check(&self) -> Result<(), String> {
        self.verdict.clone().unwrap_or_else(|| Err("it has not been protected".to_owned()))
    }

    fn save_and_verify(
        &mut self,
        machine: &mut Machine,
        programs: &mut Programs,
    ) -> Result<(), String> {
        let Tape { target, before, cannot_replay, .. } = self.tape;
        cannot_replay.clone().map_or(Ok(()), Err)?;
        for (bound, backup) in target.attachments.iter().zip(&before.attachments) {
            let is_needed =
                (bound.written | bound.discarded) & !(bound.cleared | bound.undefined) != 0;
            if let (true, Err(cause)) = (is_needed, backup) {
                return Err(format!("it does not begin by clearing an attachment, and {cause}"));
            }
        }
        let after = before.again(machine, &target.attachments);
        self.owned.extend(machine.keep());
        if let Some(cause) = before.missing_storage().or(after.missing_storage()) {
            return Err(format!("what its shaders store to could not be saved: {cause}"));
        }
        self.after = Some(after);

        // State that the layer does not know of would make every figure wrong, and shows here.
        // Shaders that store may rightly differ from run to run.
        let mut shown =
            target.attachments.iter().filter(|it| it.written != 0 && !before.has_storage());
        let shown = shown.find(|it| it.undefined | it.discarded == 0);
        let picture = |machine: &mut Machine, programs: &mut Programs| {
            let bound = shown?;
            let layers = bound.layers.start..bound.layers.start + 1;
            Reader { machine, programs }.image(&bound.picture, bound.mip, layers, false).ok()
        };
        let real = picture(machine, programs);
        self.run(machine, programs, &Variant::default())?;
        if picture(machine, programs) != real {
            return Err("a replay did not give the app's own pixels".to_owned());
        }
        if self.clock.is_trusted.is_none() && !self.tape.draws.is_empty() {
            self.clock.is_trusted = self.try_timer(machine, programs)?;
        }
        Ok(())
    }

    /// Repeats the unit for long enough that the wall clock can judge the GPU's timer. That may
    /// leave out gaps, but can neither exceed the wall clock nor stand still.
    fn try_timer(
        &mut self,
        machine: &mut Machine,
        programs: &Programs,
    ) -> Result<Option<bool>, String> {
        const ENOUGH: Duration = Duration::from_millis(20);
        let (gl, timer) = (machine.gl, self.clock.timer(machine.gl, machine.features));
        gl.glFinish();
        self.clock.take_disjoint(gl);
        let (started, lap) = (Instant::now(), Lap::start(gl, timer));
        while started.elapsed() < ENOUGH {
            self.run(machine, programs, &Variant::default())?;
            gl.glFinish();
        }
        let ns = lap.stop(gl).ns(gl);
        let share = ns / started.elapsed().as_nanos() as f64;
        let is_telling = timer != Timer::Wall && !self.clock.take_disjoint(gl);
        Ok(is_telling.then_some((0.05..1.1).contains(&share)))
    }

    /// Makes all that the unit reads back what it was before the unit ran.
    pub fn rewind(&self, machine: &mut Machine) -> Result<(), String> {
        self.check()?;
        let Tape { target, before, .. } = self.tape;
        before.restore(machine, |at| {
            let bound = &target.attachments[at];
            (bound.written | bound.discarded) & !bound.cleared != 0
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
        let plan = Rc::new(Plan::of(self.tape, programs, variant)?);
        Ok(self.plans.entry(variant.clone()).or_insert(plan).clone())
    }

    fn prepare(&self, machine: &mut Machine, plan: &Plan) -> Result<(), String> {
        self.rewind(machine)?;
        if let Some(framebuffer) = plan.last.get(&Slot::Framebuffer(DRAW_FRAMEBUFFER)) {
            // First, since what the driver says of the stencil reference depends on it.
            machine.put(Slot::Framebuffer(DRAW_FRAMEBUFFER), *framebuffer);
        }
        plan.first.iter().for_each(|(slot, value)| machine.put(*slot, *value));
        Ok(())
    }

    fn play(&self, machine: &Machine, plan: &Plan, mut tell: impl FnMut(Moment)) {
        for step in &plan.steps {
            match step {
                Step::Set((slot, value)) => slot.write(machine.gl, machine.features, value),
                Step::Run(at) => {
                    let command = &self.tape.commands[*at];
                    command.draw.into_iter().for_each(|draw| tell(Moment::BeforeDraw(draw)));
                    execute(machine.gl, command);
                    command.draw.into_iter().for_each(|draw| tell(Moment::AfterDraw(draw)));
                }
            }
        }
    }

    /// Tells the machine what [`play`](Self::play) did behind its back.
    fn settle(machine: &mut Machine, plan: &Plan) {
        plan.last.iter().for_each(|(slot, value)| machine.note(*slot, *value));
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
        mut tell: impl FnMut(Moment),
    ) -> Result<(), String> {
        let plan = self.plan(programs, variant)?;
        self.prepare(machine, &plan)?;
        tell(Moment::Start);
        self.play(machine, &plan, &mut tell);
        tell(Moment::End);
        Self::settle(machine, &plan);
        if self.tape.before.has_storage() {
            machine.gl.glMemoryBarrier(ALL_BARRIER_BITS);
        }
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
        let (gl, timer) = (machine.gl, self.clock.timer(machine.gl, machine.features));
        self.undisturbed(gl, |replayer| {
            let mut laps = Vec::new();
            for at in order {
                let plan = plans.get(*at as usize).ok_or("no such variant")?;
                replayer.prepare(machine, plan)?;
                let lap = Lap::start(gl, timer);
                replayer.play(machine, plan, |_| {});
                laps.push(lap.stop(gl));
                Self::settle(machine, plan);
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
        if !self.clock.has_timestamps || self.clock.is_trusted != Some(true) {
            return Err("the driver has no timestamps that can be trusted".to_owned());
        }
        let (gl, plan) = (machine.gl, self.plan(programs, &Variant::default())?);
        self.undisturbed(gl, |replayer| {
            let mut runs = Vec::new();
            for _ in 0..repeats {
                replayer.prepare(machine, &plan)?;
                gl.glFlush();
                let mut queries = vec![timestamp(gl)];
                replayer.play(machine, &plan, |moment| {
                    if let Moment::AfterDraw(_) = moment {
                        queries.push(timestamp(gl));
                    }
                });
                Self::settle(machine, &plan);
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
            self.clock.take_disjoint(gl);
            let times = batch(self)?;
            if !self.clock.take_disjoint(gl) {
                return Ok(times);
            }
        }
        Err("the GPU's timer was disjoint in every attempt".to_owned())
    }

    /// Gives the app its results back. Returns the objects to delete.
    pub fn finish(mut self, machine: &mut Machine, programs: &Programs) -> Vec<(Kind, u32)> {
        if let Some(after) = self.after.take() {
            let attachments = &self.tape.target.attachments;
            let is_changed = |at: usize| attachments[at].written != 0;
            if after.attachments.iter().enumerate().any(|(at, it)| it.is_err() && is_changed(at)) {
                // What cannot be copied began with a clear, so drawing it again gives the same.
                self.verdict = Some(Ok(()));
                let _ = self.run(machine, programs, &Variant::default());
            }
            after.restore(machine, is_changed);
        }
        self.owned
    }
}
