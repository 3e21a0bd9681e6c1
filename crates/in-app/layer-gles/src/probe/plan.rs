//! A variant of a tape as the fewest calls, so that working those out is no part of its time.

use std::collections::hash_map::Entry;

use drawscope_protocol::Variant;
use rustc_hash::FxHashMap;

use super::is_skipped;
use super::programs::{Built, Programs};
use super::scratch::{Scratch, attachment_point};
use crate::gl::names::*;
use crate::gl::{Gl, Id};
use crate::state::{Machine, Setting, Slot, Value, value};
use crate::tape::{Tape, Taped};

const TARGET: Slot = Slot::Framebuffer(DRAW_FRAMEBUFFER);

#[derive(Default)]
pub struct Plan {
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
    /// With the attachment points.
    Invalidate(Id, Vec<u32>),
}

impl Plan {
    pub fn of(
        tape: &Tape,
        scratch: Option<&Scratch>,
        programs: &Programs,
        variant: &Variant,
    ) -> Result<Self, String> {
        let mut plan = Self::default();
        for (at, command) in tape.commands.iter().enumerate() {
            if command.draw.is_some_and(|draw| is_skipped(variant, draw)) {
                continue;
            }
            for setting in settings(command, swap_of(command, programs, variant)?) {
                plan.set(match (setting.0, scratch) {
                    (TARGET, Some(scratch)) => (TARGET, value([scratch.framebuffer])),
                    _ => setting,
                });
            }
            let point = |&point| if scratch.is_some() { attachment_point(point) } else { point };
            plan.steps.push(match &command.invalidated {
                Some(points) => Step::Invalidate(command.id, points.iter().map(point).collect()),
                None => Step::Run(at),
            });
        }
        plan.first.sort_by_key(|setting| setting.0.rank());
        Ok(plan)
    }

    pub fn without_invalidates(mut self) -> Self {
        self.steps.retain(|step| !matches!(step, Step::Invalidate(..)));
        self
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

    pub fn prepare(&self, machine: &mut Machine) {
        if let Some(framebuffer) = self.last.get(&TARGET) {
            // First, since what the driver says of the stencil reference depends on it.
            machine.put(TARGET, *framebuffer);
        }
        self.first.iter().for_each(|(slot, value)| machine.put(*slot, *value));
    }

    pub fn play(&self, tape: &Tape, machine: &Machine, mut tell: impl FnMut(Moment)) {
        for step in &self.steps {
            match step {
                Step::Set((slot, value)) => slot.write(machine.gl, machine.features, value),
                Step::Invalidate(id, points) => {
                    machine.gl.give(*id, &[FRAMEBUFFER, points.len() as u32], points)
                }
                Step::Run(at) => {
                    let command = &tape.commands[*at];
                    command.draw.into_iter().for_each(|draw| tell(Moment::BeforeDraw(draw)));
                    execute(machine.gl, command);
                    command.draw.into_iter().for_each(|draw| tell(Moment::AfterDraw(draw)));
                }
            }
        }
    }

    /// Tells the machine what [`play`](Self::play) did behind its back.
    pub fn settle(&self, machine: &mut Machine) {
        self.last.iter().for_each(|(slot, value)| machine.note(*slot, *value));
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

/// Its settings must be in place. An invalidate, whose list is not in its arguments, is left out.
pub fn execute(gl: Gl, command: &Taped) {
    if command.invalidated.is_none() {
        // SAFETY: these are the app's arguments, with each pointer turned to the tape's own copy.
        unsafe { gl.invoke(command.id, &command.arguments) };
    }
}
