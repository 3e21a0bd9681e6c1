//! A job from start to end: what runs, how often and in which order.

use std::time::{Duration, Instant};

use drawscope_vksp::spirv::{Decoration, Module, Op};
use drawscope_vksp::{Addresses, Slot};

use crate::gpu::{Bench, Choice, Pipeline};
use crate::{Job, Outcome, Result, Runs, Sections, ShaderOutcome, counters, needs};

/// One submit aims at this, far below what a watchdog allows.
const SUBMIT_TIME: Duration = Duration::from_millis(50);
const MOST_ROUNDS_IN_SUBMIT: usize = 256;
/// Fewer give no interval.
const FEWEST_ROUNDS: usize = 6;
const MOST_ROUNDS: usize = 10_000;
const MOST_COUNTED_RUNS: usize = 16;

pub fn run(job: Job) -> Result<Outcome> {
    let described: Vec<Module> = job
        .shaders
        .iter()
        .map(|it| Module::parse(&it.spirv))
        .collect::<drawscope_vksp::Result<_>>()?;
    let mut plain = described.clone();
    plain.iter_mut().for_each(Module::strip);
    let has_sections = job.settings.counts_sections
        && described.iter().any(|module| !counters::names(module).is_empty());

    let mut choice = Choice::new(&job.settings)?;
    needs::of_dispatch(&job, &mut choice.features)?;
    for (module, shader) in plain.iter().zip(&job.shaders) {
        needs::of_shader(module, &shader.launch, &mut choice.features)?;
    }
    let counts = has_sections && needs::of_counters(&mut choice.features);
    let counter_slot = counts.then(|| free_slot(&job, &described));
    let most_sections = described.iter().map(|it| counters::names(it).len()).max().unwrap_or(0);

    let mut outcome = Outcome::default();
    let gpu = choice.open(&job, &mut outcome)?;
    if has_sections && !counts {
        outcome.notes.push("this device has no shader clock, so sections are not counted".into());
    }
    let counter_buffer = counter_slot.map(|slot| (slot, counters::buffer_bytes(most_sections)));
    let bench = Bench::new(&gpu, &job, Addresses::of(&plain[0]), counter_buffer)?;
    let pipelines = plain.iter().zip(&job.shaders).map(|(module, it)| bench.pipeline(module, it));
    let pipelines: Vec<Pipeline> = pipelines.collect::<Result<_>>()?;
    outcome.shaders = vec![ShaderOutcome::default(); pipelines.len()];
    if job.settings.hot_runs == Runs::Count(0) {
        return Ok(outcome);
    }

    let restores = job.settings.restores;
    let mut timer = Timer { bench: &bench, pipelines: &pipelines, restores, rounds: 0, batch: 1 };
    let cold = job.settings.cold_runs as usize;
    match job.settings.hot_runs {
        Runs::Count(hot) => {
            timer.rounds(&mut outcome, |it| &mut it.cold_ns, (cold, cold), Duration::ZERO)?;
            let hot = hot as usize;
            timer.rounds(&mut outcome, |it| &mut it.hot_ns, (hot, hot), Duration::ZERO)?;
        }
        Runs::For(time) => {
            // The first run may compile, and a GPU's clocks take a while to rise.
            timer.rounds(&mut outcome, |it| &mut it.cold_ns, (1, 1), Duration::ZERO)?;
            let warming = (cold.saturating_sub(1), cold.max(10 * MOST_ROUNDS));
            timer.rounds(&mut outcome, |it| &mut it.cold_ns, warming, time / 8)?;
            timer.rounds(&mut outcome, |it| &mut it.hot_ns, (FEWEST_ROUNDS, MOST_ROUNDS), time)?;
        }
    }

    if let [only] = &mut outcome.shaders[..] {
        only.outputs = bench.read(&job.outputs)?;
    } else {
        let outputs =
            |pipeline| bench.time(&[pipeline], true).and_then(|_| bench.read(&job.outputs));
        for (result, pipeline) in outcome.shaders.iter_mut().zip(&pipelines) {
            result.outputs = outputs(pipeline)?;
        }
        outcome.repeated_outputs = Some(outputs(&pipelines[0])?);
    }

    // Counting slows a shader, so it has runs of its own, which are not timed.
    for ((result, shader), module) in outcome.shaders.iter_mut().zip(&job.shaders).zip(&described) {
        let names = counters::names(module);
        let Some(slot) = counter_slot.filter(|_| !names.is_empty()) else { continue };
        let counting = counters::instrument(module, &shader.launch.entry_point, slot)?;
        let pipeline = bench.pipeline(&counting, shader)?;
        let runs = result.hot_ns.len().min(MOST_COUNTED_RUNS);
        bench.time(&[&pipeline], true)?;
        bench.take_counters()?;
        for _ in 0..runs {
            bench.time(&[&pipeline], restores)?;
        }
        let sections = counters::read(&bench.take_counters()?, names);
        result.sections = Some(Sections { runs: runs as u32, ..sections });
    }
    Ok(outcome)
}

/// In set 0, after all that the dispatch has and that the modules declare.
fn free_slot(job: &Job, modules: &[Module]) -> Slot {
    let decorations = modules.iter().flat_map(|module| module.all(Op::Decorate));
    let declared = decorations.filter(|it| it.word(1) == Decoration::Binding as u32);
    let bound = job.dispatch.descriptors.iter().map(|it| it.slot.binding);
    let last = declared.map(|it| it.word(2)).chain(bound).max();
    Slot { set: 0, binding: last.map_or(0, |last| last.saturating_add(1)) }
}

struct Timer<'a> {
    bench: &'a Bench<'a>,
    pipelines: &'a [Pipeline],
    restores: bool,
    rounds: usize,
    /// How many rounds the next submit may hold.
    batch: usize,
}

impl Timer<'_> {
    /// Runs each shader once a round: `fewest` rounds, and more until `time` is up. Every other
    /// round is reversed, so that no shader always follows the same one.
    fn rounds(
        &mut self,
        outcome: &mut Outcome,
        times: fn(&mut ShaderOutcome) -> &mut Vec<f64>,
        (fewest, most): (usize, usize),
        time: Duration,
    ) -> Result<()> {
        let (started, count, mut done) = (Instant::now(), self.pipelines.len(), 0);
        while done < fewest || done < most && started.elapsed() < time {
            let rounds = self.batch.min(most - done);
            let order = (self.rounds..self.rounds + rounds).flat_map(|round| {
                (0..count).map(move |at| if round % 2 == 0 { at } else { count - 1 - at })
            });
            let order: Vec<usize> = order.collect();
            let pipelines: Vec<&Pipeline> = order.iter().map(|at| &self.pipelines[*at]).collect();
            let timed = self.bench.time(&pipelines, self.restores)?;
            for (at, ns) in order.into_iter().zip(timed.runs_ns) {
                times(&mut outcome.shaders[at]).push(ns);
            }
            outcome.submit_ns += timed.submit.as_nanos() as f64;
            outcome.wait_ns += timed.wait.as_nanos() as f64;
            let fitting = SUBMIT_TIME.div_duration_f64(timed.submit + timed.wait) * rounds as f64;
            self.batch = (fitting as usize).clamp(1, MOST_ROUNDS_IN_SUBMIT);
            (self.rounds, done) = (self.rounds + rounds, done + rounds);
        }
        Ok(())
    }
}
