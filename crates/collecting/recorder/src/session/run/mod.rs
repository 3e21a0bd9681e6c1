//! The loop of one capture: from waiting for the trigger to the finished files.

mod files;
mod stopping;

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::Path;
use std::time::{Duration, Instant};

use drawscope_capture::CaptureError;
use drawscope_protocol::{Command, Event, FrameSummary, Mode};
use drawscope_target::{ConnectionId, Message};

use super::Recorder;
use super::failure::End;
use super::plan::{Plan, Step};
use super::take::{Cut, Effort, Take};
use crate::capture::{FrameCapture, Setup};
use crate::link::{INTERRUPTED, Link};
use crate::{Activity, Options, Progress, RecordError, Recording, Trigger};

/// How often the clocks and the app's processes are looked at.
const LOOK_INTERVAL: Duration = Duration::from_millis(100);
const QUICK_TIME: Duration = Duration::from_secs(3);
const LEAST_FOR_PICTURES: Duration = Duration::from_secs(15);

pub(super) struct Run<'a> {
    recorder: &'a mut Recorder,
    options: &'a Options,
    folder: &'a Path,
    progress: Progress<'a>,
    plan: Plan,
    /// Those in progress. Several devices may each have one, since any may turn out to be idle.
    takes: BTreeMap<ConnectionId, Take>,
    best: Option<Take>,
    /// The devices that run on by themselves.
    unheld: HashSet<ConnectionId>,
    /// What layers said in the middle of a pause.
    backlog: VecDeque<(ConnectionId, Message)>,
    files: u32,
    /// The time that has counted against the timeout.
    waited: Duration,
    last_look: Instant,
}

impl<'a> Run<'a> {
    pub fn new(
        recorder: &'a mut Recorder,
        options: &'a Options,
        folder: &'a Path,
        progress: Progress<'a>,
    ) -> Self {
        let (takes, best, unheld, backlog, files, waited) = Default::default();
        let (plan, last_look) = (Plan::new(options.trigger.clone()), Instant::now());
        Self {
            recorder,
            options,
            folder,
            progress,
            plan,
            takes,
            best,
            unheld,
            backlog,
            files,
            waited,
            last_look,
        }
    }

    pub fn finish(mut self) -> Result<Recording, RecordError> {
        let end = loop {
            let next =
                self.backlog.pop_front().or_else(|| self.recorder.target.next(LOOK_INTERVAL));
            if let Some((id, message)) = next {
                self.handle(id, message)?;
            }
            let Recorder { target, devices, .. } = &mut *self.recorder;
            for id in self.unheld.extract_if(|id| self.plan.wants_survey(&devices[id])) {
                target.send(id, &Command::Hold);
            }
            if self.last_look.elapsed() >= LOOK_INTERVAL
                && self.backlog.is_empty()
                && let Some(end) = self.look()
            {
                break end;
            }
        };
        let cut = match end {
            End::Done | End::AppGone | End::Missed => Cut::Closed,
            End::Interrupted => Cut::Because(INTERRUPTED.to_owned()),
            End::TimedOut(after) => {
                Cut::Because(format!("timed out after {} s", after.as_secs_f64()))
            }
        };
        for id in
            self.takes.keys().copied().collect::<Vec<_>>().into_iter().filter(|_| end != End::Done)
        {
            self.end_take(id, Some(cut.clone()));
        }
        let is_accepted = |take: &Take| {
            take.merit().is_some_and(|it| self.plan.accepts(it, &self.recorder.devices))
        };
        match self.best.take().filter(is_accepted) {
            Some(take) => Ok(self.write(take, end)?),
            None => {
                Err(RecordError::NoFrame(self.recorder.why_no_frame(end, &self.options.trigger)))
            }
        }
    }

    fn handle(&mut self, id: ConnectionId, message: Message) -> Result<(), CaptureError> {
        let message = match message {
            Message::Event(event) if self.takes.contains_key(&id) => {
                match self.capture(id, event)? {
                    Some(event) => Message::Event(event),
                    None => return Ok(()),
                }
            }
            other => other,
        };
        let ended = match &message {
            Message::Event(Event::FrameEnded(summary)) => Some(*summary),
            _ => None,
        };
        let is_held = self.recorder.observe(id, message);
        if self.recorder.devices.get(&id).is_some_and(|device| !device.is_open) {
            self.end_take(id, Some(Cut::Closed));
        } else if let Some(summary) = ended {
            self.end_frame(id, &summary);
        }
        if is_held {
            self.release(id);
        }
        Ok(())
    }

    fn release(&mut self, id: ConnectionId) {
        let step = match self.takes.get(&id) {
            Some(take) => Step::Capture(take.effort),
            None => self.plan.step(id, &self.recorder.devices),
        };
        let mode = match step {
            // It is held after each frame, so that it stands still while another is measured.
            Step::Idle { .. } if !self.takes.is_empty() => Mode::Idle,
            Step::Idle { hold_before } => {
                self.unheld.insert(id);
                return self.recorder.release(id, Mode::Idle, hold_before);
            }
            Step::Survey => Mode::Survey,
            Step::Capture(effort) => {
                for other in self.unheld.drain().filter(|other| *other != id) {
                    self.recorder.target.send(other, &Command::Hold);
                }
                self.takes.entry(id).or_insert_with(|| Take::new(id, effort));
                Mode::Capture
            }
        };
        self.recorder.release(id, mode, Some(0));
    }

    /// Gives an event to the device's take, and returns it if it is not the take's business.
    fn capture(&mut self, id: ConnectionId, event: Event) -> Result<Option<Event>, CaptureError> {
        let (Some(take), Some(device)) =
            (self.takes.get_mut(&id), self.recorder.devices.get_mut(&id))
        else {
            return Ok(Some(event));
        };
        let has_begun = take.current.as_ref().is_some_and(FrameCapture::has_begun);
        let is_paused = match &event {
            Event::Unit(unit) => unit.cannot_pause.is_none(),
            Event::Ran | Event::Presenting { .. } => true,
            Event::Objects(_) | Event::Note(_) | Event::UnitNote(_) | Event::LeftOut(_) => false,
            // Surveyed frames have all been timed before the first unit.
            Event::Timed { frame, times } if has_begun => {
                // They are no survey, but they tell the next capture where the time is.
                device.survey.add_times(*frame, times.clone());
                false
            }
            _ => return Ok(Some(event)),
        };
        if take.frames.is_empty() && !has_begun {
            take.survey = device.survey.clone();
        }
        let frame = match &mut take.current {
            Some(frame) => frame,
            none => {
                self.files += 1;
                // A software driver is far noisier than a few frames may show, and a frame that is
                // asked for by number may be unlike those before it.
                let is_software = device.hello.device.as_ref().is_none_or(|it| it.is_software);
                let is_numbered = matches!(self.options.trigger, Trigger::Frame(_));
                let usual = take.survey.usual_range_ns().filter(|_| !is_software && !is_numbered);
                let full = self.options.time_for_each_frame(usual);
                let setup = Setup {
                    path: self.folder.join(format!("frame-{}", self.files)),
                    number: device.frames_ended() + 1,
                    measure_for: if take.effort == Effort::Quick {
                        full.min(QUICK_TIME)
                    } else {
                        full
                    },
                    pictures_for: if take.effort == Effort::Quick {
                        QUICK_TIME
                    } else {
                        self.options.most_time_for_each_frame().max(LEAST_FOR_PICTURES)
                    },
                    capabilities: device.hello.capabilities,
                    device: device.hello.device.clone().unwrap_or_default(),
                };
                none.insert(FrameCapture::create(setup, self.options)?)
            }
        };

        let (number, done, progress) = (frame.number(), frame.progress(), self.progress);
        let on_wait = || progress(Activity::Capturing { frame: number, done: done() });
        let can = device.hello.capabilities;
        let mut link = Link::new(&mut self.recorder.target, id, self.options, can, &on_wait);
        let handled = Instant::now();
        frame.handle(event, &mut link, &take.survey)?;
        self.last_look += handled.elapsed();
        let Link { aside, lost, .. } = link;
        let is_reported = aside
            .iter()
            .any(|said| matches!(said, Message::Closed(_) | Message::Event(Event::Failed(_))));
        self.backlog.extend(aside.into_iter().map(|message| (id, message)));
        match lost {
            None if is_paused => self.recorder.target.send(id, &Command::Resume),
            // The layer is sound, so it stays connected for the next capture.
            Some(reason) if reason == INTERRUPTED && !is_reported => {
                if is_paused {
                    self.recorder.target.send(id, &Command::Resume);
                }
                self.end_take(id, Some(Cut::Because(reason)));
            }
            Some(reason) if !is_reported => self.abandon(id, reason),
            _ => {}
        }
        Ok(None)
    }

    fn end_frame(&mut self, id: ConnectionId, summary: &FrameSummary) {
        let Some(take) = self.takes.get_mut(&id).filter(|_| summary.mode == Mode::Capture) else {
            return;
        };
        if let Some(mut frame) = take.current.take().filter(FrameCapture::has_begun) {
            frame.end(summary);
            take.frames.push(frame);
        }
        // A frame that only uploads is kept in case there is no other, but begins no series.
        let is_series = take.merit().is_some_and(|merit| merit.richness.work > 0);
        if !is_series || take.frames.len() >= self.options.frames as usize {
            self.end_take(id, None);
        }
    }

    fn abandon(&mut self, id: ConnectionId, reason: String) {
        self.recorder.target.disconnect(id);
        self.recorder.fault = Some(reason.clone());
        self.end_take(id, Some(Cut::Because(reason)));
    }

    fn end_take(&mut self, id: ConnectionId, cut: Option<Cut>) {
        let Some(mut take) = self.takes.remove(&id) else { return };
        take.frames.extend(take.current.take().filter(|frame| frame.work_and_time().0 > 0));
        take.cut_off = cut;
        if take.merit().is_some_and(|merit| self.plan.offer(merit, &self.recorder.devices)) {
            self.best = Some(take);
        }
    }
}
