//! The program's own measurements: what a frame saves when a draw is left out or a problem fixed.
//!
//! Each sample is the difference between two frames run back to back. Their order alternates and
//! the variants take turns, so drift in clocks or load falls on all of them alike.

use anyhow::Result;
use serde::Serialize;

use crate::{
    category::Problem,
    describe::{Description, describe},
    estimate::Estimate,
    gpu::{Frame, Gpu, Step, Timer},
    scenes::Scene,
};

/// The costliest draws are the ones that get compared, so they are measured for longer.
const REFINED_DRAWS: usize = 8;
const REFINED_ROUNDS_FACTOR: u32 = 10;
/// Enough to find them.
const FIRST_ROUNDS: u32 = 8;

#[derive(Serialize)]
pub struct Report {
    device: String,
    device_is_cpu: bool,
    frame: Estimate,
    savings: Vec<Saving>,
}

#[derive(Serialize)]
struct Saving {
    #[serde(flatten)]
    draw: Description,
    saving: Estimate,
}

struct Variant {
    draw: Description,
    frame: Frame,
    savings_ns: Vec<f64>,
}

/// What leaving out each draw saves. Dispatches stay, since draws read their results.
pub fn time_draws(gpu: &Gpu, frame: &Frame, rounds: u32) -> Result<Report> {
    let mut descriptions = describe(frame).into_iter().filter(|it| it.pass.is_some());
    let mut variants = Vec::new();
    for (step_index, step) in frame.steps.iter().enumerate() {
        let Step::Pass { target, draws } = step else { continue };
        for (left_out, draw) in (0..draws.len()).zip(&mut descriptions) {
            let (mut frame, mut draws) = (frame.clone(), draws.clone());
            draws.remove(left_out);
            frame.steps[step_index] = Step::Pass { target: *target, draws };
            variants.push(Variant { draw, frame, savings_ns: Vec::new() });
        }
    }
    let mut comparison = Comparison::new(gpu, frame)?;
    // On a GPU all of this takes moments, and its short draws are harder to tell apart.
    comparison.run(&mut variants, if gpu.is_cpu { rounds.min(FIRST_ROUNDS) } else { rounds })?;
    variants.sort_by_cached_key(|it| -Estimate::median(&it.savings_ns).ns as i64);
    let refined = REFINED_DRAWS.min(variants.len());
    comparison.run(&mut variants[..refined], rounds * REFINED_ROUNDS_FACTOR)?;
    Ok(comparison.report(variants))
}

/// What fixing each problem gains while the others stay, or only that one's fix.
pub fn time_fixes(
    gpu: &Gpu,
    scene: &dyn Scene,
    (problems, only): (&[Problem], Option<Problem>),
    rounds: u32,
) -> Result<Report> {
    let frame = scene.frame(problems);
    let mut variants: Vec<_> = (describe(&frame).into_iter())
        .filter(|draw| draw.problem.is_some() && (only.is_none() || draw.problem == only))
        .map(|draw| {
            let mut others = problems.to_vec();
            others.retain(|&it| Some(it) != draw.problem);
            Variant { draw, frame: scene.frame(&others), savings_ns: Vec::new() }
        })
        .collect();
    let mut comparison = Comparison::new(gpu, &frame)?;
    comparison.run(&mut variants, rounds)?;
    Ok(comparison.report(variants))
}

/// What is gained by going back to a frame in which the draw of this name was as before.
pub fn time_undoing(
    gpu: &Gpu,
    frame: &Frame,
    (name, before): (&str, Frame),
    rounds: u32,
) -> Result<Report> {
    let draw = describe(frame).into_iter().find(|draw| draw.name == name);
    let variant = draw.map(|draw| Variant { draw, frame: before, savings_ns: Vec::new() });
    let (mut variants, mut comparison) = (Vec::from_iter(variant), Comparison::new(gpu, frame)?);
    comparison.run(&mut variants, rounds)?;
    Ok(comparison.report(variants))
}

struct Comparison<'a> {
    gpu: &'a Gpu,
    timer: Timer<'a>,
    base: &'a Frame,
    base_ns: Vec<f64>,
}

impl<'a> Comparison<'a> {
    fn new(gpu: &'a Gpu, base: &'a Frame) -> Result<Self> {
        Ok(Self { gpu, timer: Timer::new(gpu)?, base, base_ns: Vec::new() })
    }

    fn run(&mut self, variants: &mut [Variant], rounds: u32) -> Result<()> {
        // Drivers compile at first use, so one round is thrown away.
        for variant in variants.iter() {
            self.timer.time_pair([self.base, &variant.frame])?;
        }
        for round in 0..rounds {
            for variant in variants.iter_mut() {
                let mut frames = [self.base, &variant.frame];
                let base_at = round as usize % 2;
                frames.swap(0, base_at);
                let times_ns = self.timer.time_pair(frames)?;
                self.base_ns.push(times_ns[base_at]);
                variant.savings_ns.push(times_ns[base_at] - times_ns[1 - base_at]);
            }
        }
        Ok(())
    }

    fn report(self, mut variants: Vec<Variant>) -> Report {
        variants.sort_by_key(|it| it.draw.index);
        Report {
            device: self.gpu.name.clone(),
            device_is_cpu: self.gpu.is_cpu,
            frame: Estimate::median(&self.base_ns),
            savings: (variants.into_iter())
                .map(|it| Saving { saving: Estimate::median(&it.savings_ns), draw: it.draw })
                .collect(),
        }
    }
}
