//! Hardware counters for each draw, by whichever route the layer has.

mod choice;
mod differences;

use std::collections::HashMap;
use std::time::{Duration, Instant};

use drawscope_capture::{Counter, Device, Frame};
use drawscope_protocol::Unit;

use self::choice::Choice;
use super::add_note;
use super::budget::Share;
use crate::link::Link;

/// Of a unit that the survey does not know.
const USUAL_PART: f64 = 0.2;
const NO_ROUTE_ON_TURNIP: &str = "there are no hardware counters: Turnip offers them only with \
    TU_DEBUG=perfcraw in the app's environment, or perfc in older releases";
const SOME_LEFT_OUT: &str = "there was time to read hardware counters for the costliest draws \
    only, so their sums are not the frame's";
const SOME_NOT_READ: &str =
    "some hardware counters were not read, and the metrics that need them are left out";

pub(super) struct Counters {
    device: Device,
    time: Duration,
    spent: Duration,
    /// For each queue, since each family has counters of its own. `None` is for none at all.
    choices: HashMap<u32, Option<Choice>>,
    columns: Vec<Counter>,
    notes: Vec<String>,
}

impl Counters {
    pub fn new(device: Device, time: Duration) -> Self {
        let (spent, choices, columns, notes) = Default::default();
        Self { device, time, spent, choices, columns, notes }
    }

    /// For a unit that is protected, and whose draws have been timed.
    pub fn read(&mut self, unit: &mut Unit, share: Share, link: &mut Link) {
        let (started, queue) = (Instant::now(), unit.pass.queue);
        let part = share.unit_ns.zip(share.frame_ns).map_or(USUAL_PART, |(own, all)| own / all);
        let allowed = self.time.mul_f64(part.clamp(0.0, 1.0));
        let choice = self.choices.remove(&queue).map_or_else(|| self.choose(link), Ok);
        let choice = choice.and_then(|choice| match choice {
            Some(choice) => self.fill(unit, &choice, allowed, link).map(|()| Some(choice)),
            None => Ok(None),
        });
        // What failed once, such as a closed gate, would fail for every unit.
        let choice = choice.unwrap_or_else(|cause| {
            add_note(&mut self.notes, format!("hardware counters were not read: {cause}"));
            None
        });
        self.choices.insert(queue, choice);
        self.spent += started.elapsed();
    }

    fn choose(&mut self, link: &mut Link) -> Result<Option<Choice>, String> {
        let choice = Choice::new(&link.list_counters()?, &self.device);
        let is_turnip = self.device.driver.as_ref().is_some_and(|name| name.contains("turnip"));
        if choice.is_none() && is_turnip {
            add_note(&mut self.notes, NO_ROUTE_ON_TURNIP.to_owned());
        }
        Ok(choice)
    }

    fn fill(
        &mut self,
        unit: &mut Unit,
        choice: &Choice,
        allowed: Duration,
        link: &mut Link,
    ) -> Result<(), String> {
        let mut read = |runs| -> Result<_, String> {
            let counted = link.read_counters(&choice.counters, runs)?;
            for gap in counted.gaps {
                add_note(&mut self.notes, format!("{SOME_NOT_READ}: {gap}"));
            }
            Ok(counted.rows)
        };
        let rows = if self.spent >= self.time || unit.draws.is_empty() {
            vec![None; unit.draws.len()]
        } else if choice.is_per_draw {
            read(None)?.into_iter().map(Some).collect()
        } else {
            differences::of_costliest(unit, allowed, |runs| read(Some(runs)))?
        };
        if rows.iter().any(Option::is_none) {
            add_note(&mut self.notes, SOME_LEFT_OUT.to_owned());
        }
        for (draw, row) in unit.draws.iter_mut().zip(rows) {
            // Any draw takes some cycles, so all zeros come from a GPU that counted nothing.
            let Some(row) = row.filter(|row| row.iter().flatten().any(|it| *it != 0.0)) else {
                continue;
            };
            choice.notes.iter().for_each(|note| add_note(&mut self.notes, note.clone()));
            for (counter, value) in choice.metrics(&row) {
                let known = self.columns.iter().position(|it| it.key == counter.key);
                let column = known.unwrap_or_else(|| {
                    self.columns.push(counter);
                    self.columns.len() - 1
                });
                let values = &mut draw.draw.counters;
                values.resize(values.len().max(column + 1), None);
                values[column] = Some(value);
            }
        }
        Ok(())
    }

    pub fn add_to(self, frame: &mut Frame) {
        for draw in frame.draws.iter_mut().filter(|draw| !draw.counters.is_empty()) {
            draw.counters.resize(self.columns.len(), None);
        }
        let has_route = self.choices.values().any(Option::is_some);
        if has_route && self.columns.is_empty() {
            frame
                .notes
                .push("there are no hardware counters: none of them counted anything".to_owned());
        }
        frame.notes.extend(self.notes);
        frame.counters = self.columns;
    }
}
