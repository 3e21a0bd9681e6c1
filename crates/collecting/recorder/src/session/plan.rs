//! Turns a trigger into a choice for each frame of each device.

use std::collections::BTreeMap;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use drawscope_capture::Boundary;
use drawscope_target::ConnectionId;

use super::device::Device;
use super::representative::Representative;
use super::take::{Effort, Merit};
use crate::Trigger;
use crate::survey::SURVEY_FRAMES;

/// How long the app runs on after a capture to complete a short survey.
const SURVEY_AFTER: Duration = Duration::from_secs(2);
/// How long before a delay is over the survey begins.
const SURVEY_LEAD: Duration = Duration::from_secs(1);
/// A device that has ended no frame for this long has no say in which device does the work.
const STALE: Duration = Duration::from_secs(3);

pub(crate) type Devices = BTreeMap<ConnectionId, Device>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Step {
    /// The app runs on without waiting for the host, up to this frame or until it is told to hold.
    Idle {
        hold_before: Option<u64>,
    },
    Survey,
    Capture(Effort),
}

pub(crate) struct Plan {
    trigger: Trigger,
    started: Instant,
    /// The take that is kept, and since when.
    best: Option<(Merit, Instant)>,
    representative: Representative,
    missed: Option<Instant>,
}

impl Plan {
    pub fn new(trigger: Trigger) -> Self {
        let (started, representative) = (Instant::now(), Representative::new());
        Self { trigger, started, best: None, representative, missed: None }
    }

    /// Whether time counts against the timeout: not while it is the user who is waited for.
    pub fn is_due(&self) -> bool {
        match &self.trigger {
            Trigger::After(delay) => self.started.elapsed() >= *delay,
            Trigger::Flag(flag) => flag.load(Ordering::Relaxed),
            Trigger::Representative | Trigger::Frame(_) | Trigger::Spike(_) => true,
        }
    }

    /// Whether a device that runs on by itself must now be surveyed. That costs the app about as
    /// much as recording its commands again, so it begins only when the trigger is near. Slow
    /// frames hardly notice it, and are too dear to wait for after the trigger.
    pub fn wants_survey(&self, device: &Device) -> bool {
        match &self.trigger {
            Trigger::After(delay) if self.started.elapsed() + SURVEY_LEAD >= *delay => true,
            Trigger::After(_) | Trigger::Flag(_) => self.is_due() || device.is_slow(),
            Trigger::Representative | Trigger::Frame(_) | Trigger::Spike(_) => false,
        }
    }

    /// What to do with the next frame of a device that is held.
    pub fn step(&mut self, id: ConnectionId, devices: &Devices) -> Step {
        let device = &devices[&id];
        let best = self.best.map(|best| best.0);
        let is_busier = |other: &Device| {
            let is_live = other.is_open && other.last_frame_at.elapsed() < STALE;
            is_live && other.recent_richness().is_clearly_above(device.recent_richness())
        };
        let is_outdone = devices.values().any(is_busier);
        let is_wanted = !is_outdone && !best.is_some_and(|best| self.is_final(best, devices));
        match self.trigger {
            Trigger::Representative => self.representative.step(id, device, best, is_outdone),
            Trigger::Frame(number) => match number.checked_sub(device.frames_ended() + 1) {
                Some(0) if is_wanted => Step::Capture(Effort::Full),
                Some(ahead) if ahead > SURVEY_FRAMES as u64 => {
                    Step::Idle { hold_before: Some(number - SURVEY_FRAMES as u64) }
                }
                _ => Step::Survey,
            },
            _ if !self.wants_survey(device) => Step::Idle { hold_before: None },
            _ if is_wanted && self.is_due() && device.is_surveyed() => Step::Capture(Effort::Full),
            _ => Step::Survey,
        }
    }

    /// Whether a take is the one that the trigger asked for.
    fn is_final(&self, take: Merit, devices: &Devices) -> bool {
        match self.trigger {
            // The layer numbers frames anew if an app that only waited begins to present.
            Trigger::Frame(number) => {
                let boundary = devices[&take.device].frames.back().map(|frame| frame.boundary);
                take.first_frame == number && (!take.is_whole || take.boundary == boundary)
            }
            _ => take.richness.work > 0,
        }
    }

    /// Whether a take replaces the best so far.
    pub fn offer(&mut self, take: Merit, devices: &Devices) -> bool {
        let is_better = match (self.best, &self.trigger) {
            (None, _) => true,
            (Some((best, _)), Trigger::Representative) => Representative::prefers(take, best),
            (Some((best, _)), _) => {
                !self.is_final(best, devices) || take.richness.is_clearly_above(best.richness)
            }
        };
        self.representative.took(take);
        if is_better {
            self.best = Some((take, Instant::now()));
        }
        is_better
    }

    /// Whether the best take is good enough to stop with. It is asked several times a second.
    pub fn is_done(&mut self, devices: &Devices, processor_time: impl Fn() -> Duration) -> bool {
        let Some((best, since)) = self.best else { return false };
        if let Trigger::Representative = self.trigger {
            return self.representative.is_done(best, processor_time);
        }
        let device = &devices[&best.device];
        let is_slow = best.richness.gpu_ns > Some(SURVEY_AFTER.as_nanos() as f64);
        // Waits may yet turn out to be an app's loading, before its first present.
        let is_surveyed = device.survey.usable_frames() >= SURVEY_FRAMES
            || (best.boundary != Some(Boundary::Wait)
                && device.survey.usable_frames() >= SURVEY_FRAMES / 2);
        self.is_final(best, devices)
            && (!device.is_open || is_surveyed || is_slow || since.elapsed() > SURVEY_AFTER)
    }

    /// Whether the numbered frame has gone by on every device, a while ago, without a take.
    pub fn is_missed(&mut self, devices: &Devices) -> bool {
        let Trigger::Frame(number) = self.trigger else { return false };
        let mut open = devices.values().filter(|device| device.is_open).peekable();
        let is_past = open.peek().is_some() && open.all(|device| device.frames_ended() >= number);
        let is_taken = self.best.is_some_and(|best| self.is_final(best.0, devices));
        self.missed = (is_past && !is_taken).then(|| self.missed.unwrap_or_else(Instant::now));
        self.missed.is_some_and(|since| since.elapsed() > STALE)
    }

    /// Whether a take may be returned although the plan never came to be done.
    pub fn accepts(&self, take: Merit, devices: &Devices) -> bool {
        !matches!(self.trigger, Trigger::Frame(_)) || self.is_final(take, devices)
    }
}
