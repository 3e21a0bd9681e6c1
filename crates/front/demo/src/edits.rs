//! Changes to a frame's draws, as one build of a game has them and the next does not.

use glam::{Mat4, Vec3};

use crate::{
    gpu::{Draw, Frame, Step},
    scenes::Random,
};

/// Adds `count` small copies of the draws of the fullest pass that has colour.
pub fn crowd(frame: &mut Frame, count: u32) {
    let Some(draws) = frame.fullest_pass() else { return };
    let mut random = Random::new(11);
    let mut models: Vec<Draw> = draws.iter().filter(|it| it.problem.is_none()).cloned().collect();
    // The smaller half, so that many copies stay cheap.
    models.sort_by_key(|it| it.geometry.count * it.geometry.instances.len() as u32);
    models.truncate(models.len().div_ceil(2));
    for number in 0..count {
        let model = &models[below(&mut random, models.len())];
        draws.push(copy_of(model, format!("Crowd {number}"), 0.1, &mut random));
    }
}

/// Inserts, removes or moves `share` of the draws, a third of them each, within their passes.
/// An inserted draw is a copy of another in a new place, so only its transform tells them apart.
pub fn shuffle(frame: &mut Frame, share: f32, seed: u32) {
    let mut random = Random::new(seed);
    let mut edits = 0;
    for (_, draws) in frame.passes() {
        for _ in 0..(draws.len() as f32 * share).round() as usize {
            let [from, to] = [(); 2].map(|()| below(&mut random, draws.len()));
            match edits % 3 {
                0 => {
                    let copy = copy_of(&draws[from], format!("Inserted {edits}"), 1.0, &mut random);
                    draws.insert(to, Draw { origin: None, problem: None, ..copy });
                }
                1 if draws.len() > 1 => drop(draws.remove(from)),
                _ => {
                    let moved = draws.remove(from);
                    draws.insert(to, moved);
                }
            }
            edits += 1;
        }
    }
}

/// Gives each draw its place in this frame, as `--describe` counts it, to keep through later edits.
pub fn number(frame: &mut Frame) {
    let mut places = 0..;
    for step in &mut frame.steps {
        match step {
            Step::Pass { draws, .. } => draws.iter_mut().for_each(|it| it.origin = places.next()),
            Step::Dispatch { .. } => _ = places.next(),
            Step::Copy { .. } => {}
        }
    }
}

fn copy_of(draw: &Draw, name: String, scale: f32, random: &mut Random) -> Draw {
    let shift = Vec3::new(random.between(-0.9, 0.9), random.between(-0.9, 0.9), 0.0);
    let own = Mat4::from_translation(shift) * Mat4::from_scale(Vec3::new(scale, scale, 1.0));
    Draw { name, ..draw.clone() }.at(draw.constants.model * own)
}

fn below(random: &mut Random, count: usize) -> usize {
    (random.between(0.0, count as f32) as usize).min(count - 1)
}
