//! Runs one batch of a surveyed or captured frame. The app's work runs exactly once, in order.
//!
//! A surveyed batch is re-recorded whole, with timestamps. A captured one is run in segments, with
//! a pause for the host before and after each unit; its waits go first, its signals and fence last.

use std::ops::Range;

use drawscope_layer_core::guard;
use drawscope_protocol::{Event, Mode, Unit};

use super::Turn;
use super::batch::{Batch, Parts};
use super::segment::Cursor;
use super::turn::InFlight;
use crate::describe::{Describer, Facts};
use crate::device::Device;
use crate::gpu::{Queue, Work};
use crate::probe::{Probe, Replay, serve_reads};
use crate::stream::{Account, Span, Stream, apply_layouts};
use crate::vk::{self, Status};

const STILL_WAITING: &str = "its submit waits for something that the app does later";
const UNTOUCHABLE: &str = "its submit cannot be split";

/// # Safety
/// The app must be submitting `batch` to `queue`.
pub unsafe fn observe(
    device: &Device,
    queue: Queue,
    batch: &Batch,
    fence: vk::Fence,
    sought_dispatch: Option<usize>,
) -> Result<(), Status> {
    let untouchable = batch.untouchable_cause();
    let buffers = Vec::from_iter(batch.command_buffers());
    // SAFETY: the stream is not used once the signals and the fence have been submitted.
    let (stream, mut account) = unsafe {
        (
            Stream::new(&device.objects, &buffers, untouchable.clone()),
            Account::of(|| buffers.iter().copied()),
        )
    };
    let mut work = (untouchable.is_none() && !stream.units.is_empty())
        .then(|| {
            let spare = device.turn.lock().spare_work(queue.handle);
            spare.or_else(|| Work::new(&device.driver, queue).ok())
        })
        .flatten();

    let patience = {
        let turn = device.turn.lock();
        let is_stepped = turn.session.mode() == Mode::Capture || sought_dispatch.is_some();
        is_stepped.then(|| turn.patience(device))
    };
    // The turn is not held here, since what the batch waits for may come from another thread.
    let mut is_drained = None;
    if let Some((work, patience)) = work.as_mut().zip(patience) {
        let recording = work.begin()?;
        recording.barrier();
        batch.submit(
            &device.driver,
            queue.handle,
            &[recording.end()?],
            Parts { waits: true, signals: None },
        )?;
        is_drained = Some(work.mark().and_then(|()| work.wait(patience)) == Ok(true));
    }

    let turn = &mut *device.turn.lock();
    match (is_drained, &mut work) {
        (Some(true), Some(work)) => {
            work.recycle()?;
            turn.note_idle(Some(queue.handle));
        }
        (Some(false), Some(work)) => turn.keep(InFlight {
            work: std::mem::replace(
                work,
                Work::new(&device.driver, queue).inspect_err(|_| device.driver.abandon())?,
            ),
            timing: None,
        }),
        _ => {}
    }
    if turn.session.wants_outlines() && !stream.units.is_empty() {
        turn.send_outline(device, queue.handle, &stream);
    }
    let first_unit_index = turn.units_in_frame;
    turn.units_in_frame += stream.units.len() as u32;
    let mut cursor = Cursor::new(&stream, turn.session.frame_number(), first_unit_index);
    if turn.session.mode() == Mode::Capture || sought_dispatch.is_some() {
        let cannot_pause = if work.is_none() {
            Some(UNTOUCHABLE)
        } else {
            (is_drained != Some(true)).then_some(STILL_WAITING)
        };
        let stepper = Stepper::new(device, turn, queue, &stream, first_unit_index, cannot_pause);
        match sought_dispatch {
            Some(place) => stepper.seek(place, &mut cursor, work.as_mut())?,
            None => stepper.step(&mut cursor, work.as_mut())?,
        }
    }
    turn.add(queue.handle, &mut account, work.is_some());

    let Some(mut work) = work else {
        stream
            .items
            .iter()
            .flat_map(|item| item.commands())
            .for_each(|command| apply_layouts(&device.objects, *command));
        return batch.submit_unchanged(&device.driver, queue.handle, fence);
    };
    let rest =
        cursor.record(&device.objects, &mut work, stream.items.len(), is_drained.is_some())?;
    batch.submit(
        &device.driver,
        queue.handle,
        &rest.buffers,
        Parts { waits: is_drained.is_none(), signals: Some(fence) },
    )?;
    turn.follow(device, work, rest.timing);
    Ok(())
}

pub(super) struct Stepper<'a, 't> {
    pub device: &'a Device,
    pub turn: &'t mut Turn,
    pub stream: &'a Stream<'a>,
    describer: Describer<'a>,
    next_index: u32,
    queue_number: u32,
    pub cannot_pause: Option<&'static str>,
    is_contended: bool,
}

impl<'a, 't> Stepper<'a, 't> {
    fn new(
        device: &'a Device,
        turn: &'t mut Turn,
        queue: Queue,
        stream: &'a Stream<'a>,
        next_index: u32,
        cannot_pause: Option<&'static str>,
    ) -> Self {
        let labels = turn
            .queue(queue.handle)
            .map(|state| (state.queue_labels.clone(), state.buffer_labels.clone()))
            .unwrap_or_default();
        Self {
            describer: Describer::new(device, stream, &mut turn.catalog, labels.0, labels.1),
            queue_number: if stream.units.is_empty() { 0 } else { turn.queue_number(queue.handle) },
            is_contended: cannot_pause.is_none() && turn.is_contended(device, queue.handle),
            device,
            turn,
            stream,
            next_index,
            cannot_pause,
        }
    }

    /// Describes every unit, and runs the stream up to the end of the last one that it paused for.
    fn step(mut self, cursor: &mut Cursor<'a>, mut work: Option<&mut Work>) -> Result<(), Status> {
        for span in &self.stream.units {
            if !self.turn.session.is_connected() {
                break;
            }
            match (
                span.cuts.clone().and_then(|cuts| self.cannot_pause.map_or(Ok(cuts), Err)),
                work.as_deref_mut(),
            ) {
                (Ok(cuts), Some(work)) => self.pause_around(span, &cuts, cursor, work)?,
                (cuts, _) => self.guarded(|stepper| {
                    let (unit, _) = stepper.describe(span, None);
                    let cannot_pause = Some(cuts.err().unwrap_or(UNTOUCHABLE).to_owned());
                    stepper
                        .turn
                        .session
                        .send(&Event::Unit(Box::new(Unit { cannot_pause, ..unit })));
                }),
            }
        }
        Ok(())
    }

    pub fn pause_around(
        &mut self,
        span: &Span,
        cuts: &Range<usize>,
        cursor: &mut Cursor<'a>,
        work: &mut Work,
    ) -> Result<(), Status> {
        self.run_to(cursor, work, cuts.start)?;
        self.guarded(|stepper| stepper.pause_before(span, cuts, cursor, work));
        self.run_to(cursor, work, cuts.end)?;
        self.guarded(|stepper| {
            let Turn { session, catalog, .. } = &mut *stepper.turn;
            session.pause(&Event::Ran, |request| {
                serve_reads(work, (&stepper.device.objects, catalog), request)
            });
        });
        Ok(())
    }

    /// A fault in here ends the capture, and the app's work goes on.
    fn guarded(&mut self, talk: impl FnOnce(&mut Self)) {
        let _nothing_is_destroyed = self.device.objects.lifetimes.write();
        if self.turn.session.is_connected()
            && let Err(fault) = guard(|| talk(self))
        {
            self.turn.session.fail(fault);
        }
    }

    pub fn describe(&mut self, span: &Span, work: Option<&mut Work>) -> (Unit, Facts) {
        let (mut unit, facts) = self.describer.unit(span, &mut self.turn.catalog, work);
        (unit.index, unit.is_contended) = (self.next_index, self.is_contended);
        (unit.pass.queue, unit.pass.submit) =
            (self.queue_number, self.turn.session.tally().submits.saturating_sub(1));
        self.next_index += 1;
        self.turn.send_objects(&self.device.driver);
        (unit, facts)
    }

    fn pause_before(
        &mut self,
        span: &Span,
        cuts: &Range<usize>,
        cursor: &mut Cursor<'a>,
        work: &mut Work,
    ) {
        let (unit, mut facts) = self.describe(span, Some(work));
        facts.is_contended = self.is_contended;
        cursor.misdeclared = facts.misdeclared.clone();
        let items = &self.stream.items;
        let replay = Replay::new(
            cursor.state(),
            facts.misdeclared.clone(),
            &items[cuts.start..span.work.start],
            &items[span.work.clone()],
        );
        let Turn { session, catalog, .. } = &mut *self.turn;
        let mut probe = Probe::new(
            work,
            (&self.device.objects, catalog),
            replay,
            span.targets.as_ref(),
            facts,
            unit.cannot_replay.clone(),
        );
        session.pause(&Event::Unit(Box::new(unit)), |request| probe.serve(request));
    }

    /// Fails only if the app's work could not be submitted.
    pub fn run_to(
        &mut self,
        cursor: &mut Cursor<'a>,
        work: &mut Work,
        end: usize,
    ) -> Result<(), Status> {
        let segment = cursor.record(&self.device.objects, work, end, true)?;
        work.submit(&segment.buffers)?;
        match work.finish() {
            Ok(()) => {
                work.spare_stamps = segment.timing.map(|it| it.report(&mut self.turn.session))
            }
            Err(Status::TIMEOUT) => self
                .turn
                .session
                .fail("the GPU did not finish a pass within 100 seconds".to_owned()),
            Err(Status::ERROR_DEVICE_LOST) => {
                self.turn.session.fail("the GPU device was lost".to_owned())
            }
            Err(status) => self.turn.session.fail(status.into()),
        }
        Ok(())
    }
}
