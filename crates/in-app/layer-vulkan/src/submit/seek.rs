//! Stops a batch at one dispatch, and leaves the rest of it in one piece.

use drawscope_layer_core::guard;
use drawscope_protocol::{Event, Mode, Unit};

use super::Turn;
use super::segment::Cursor;
use super::step::Stepper;
use crate::extract::Snapshot;
use crate::gpu::Work;
use crate::probe::{extract, read_one};
use crate::stream::Span;
use crate::tape::{Role, role};
use crate::vk::Status;

impl Turn {
    /// The id of the dispatch that the host or the environment has asked for.
    pub fn sought_dispatch(&self) -> Option<u64> {
        match self.session.mode() {
            Mode::Seek { dispatch_id } => Some(dispatch_id),
            _ => self.snapshot.as_ref().map(Snapshot::dispatch_id),
        }
    }
}

impl<'a> Stepper<'a, '_> {
    /// `place` counts the stream's dispatches.
    pub(super) fn seek(
        mut self,
        place: usize,
        cursor: &mut Cursor<'a>,
        work: Option<&mut Work>,
    ) -> Result<(), Status> {
        let stream = self.stream;
        let mut dispatches = stream.items.iter().enumerate().flat_map(|(position, item)| {
            item.commands().iter().filter(|it| role(**it) == Role::Dispatch).map(move |_| position)
        });
        let position = dispatches.nth(place);
        let span = stream.units.iter().find(|it| position.is_some_and(|at| it.work.contains(&at)));
        let Some(span) = span else { return Ok(()) };
        let cuts = self.cannot_pause.map_or(span.cuts.clone(), Err);
        let (cuts, work) = match (cuts, work) {
            (Ok(cuts), Some(work)) => (cuts, work),
            (cuts, _) => {
                let cause = cuts.err().unwrap_or_default().to_owned();
                let unit = Unit { cannot_pause: Some(cause.clone()), ..Unit::default() };
                self.turn.session.send(&Event::Unit(Box::new(unit)));
                let cause = format!("the layer cannot stop at it: {cause}");
                self.turn.snapshot.take().into_iter().for_each(|it| it.finish(Err(cause.clone())));
                return Ok(());
            }
        };
        if self.turn.snapshot.is_none() {
            return self.pause_around(span, &cuts, cursor, work);
        }
        self.run_to(cursor, work, cuts.start)?;
        self.take_snapshot(span, cursor, work);
        Ok(())
    }

    fn take_snapshot(&mut self, span: &Span, cursor: &mut Cursor<'a>, work: &mut Work) {
        let Some(snapshot) = self.turn.snapshot.take() else { return };
        let objects = &self.device.objects;
        let _nothing_is_destroyed = objects.lifetimes.write();
        let taken = guard(|| {
            let (_, facts) = self.describe(span, Some(work));
            cursor.misdeclared = facts.misdeclared.clone();
            let catalog = &mut self.turn.catalog;
            let extracted = extract(work, (objects, catalog), &facts, &snapshot.reach())?;
            let records =
                extracted.records(|_| true, |it| read_one(work, (objects, catalog), it))?;
            Ok((extracted, records))
        });
        snapshot.finish(taken.flatten());
    }
}
