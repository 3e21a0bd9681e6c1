//! Decides when a capture's loop ends.

use std::sync::atomic::Ordering;
use std::time::Instant;

use drawscope_target::ConnectionId;

use super::Run;
use crate::session::Recorder;
use crate::session::failure::End;
use crate::session::take::{Effort, Take};
use crate::{Activity, DEFAULT_DEVICE_TIMEOUT};

impl Run<'_> {
    /// Reports progress, and says why the recording must stop if it must.
    pub(super) fn look(&mut self) -> Option<End> {
        let passed = std::mem::replace(&mut self.last_look, Instant::now()).elapsed();
        if self.options.cancel.load(Ordering::Relaxed) {
            return Some(End::Interrupted);
        }
        let patience = self.options.patience();
        let in_progress = |take: &Take| {
            take.current
                .as_ref()
                .filter(|frame| frame.work_and_time().0 > 0)
                .map(|frame| frame.is_overdue(patience))
        };
        let capturing: Vec<(ConnectionId, bool)> = self
            .takes
            .values()
            .filter_map(|take| Some((take.device, in_progress(take)?)))
            .collect();
        for (id, _) in capturing.iter().filter(|(_, is_overdue)| *is_overdue) {
            self.abandon(*id, format!("timed out after {} s", patience.as_secs_f64()));
        }

        let Recorder { target, devices, .. } = &*self.recorder;
        let is_in_series = self.takes.values().any(|take| !take.frames.is_empty());
        let is_capturing = self.best.as_ref().is_none_or(|best| best.effort == Effort::Quick)
            && !capturing.is_empty()
            || self
                .takes
                .values()
                .any(|take| take.effort == Effort::Full && in_progress(take).is_some());
        if !is_capturing && !is_in_series && self.plan.is_done(devices, || target.processor_time())
        {
            return Some(End::Done);
        }
        if self.recorder.has_ended() {
            return Some(End::AppGone);
        }
        if !capturing.is_empty() {
            return None;
        }

        let devices = &self.recorder.devices;
        if !is_in_series && self.plan.is_missed(devices) {
            return Some(End::Missed);
        }

        let ended = devices.values().map(|device| device.frames_ended()).max();
        (self.progress)(match (ended, &self.best) {
            (None, _) => Activity::WaitingForDevice,
            (Some(_), Some(_)) => Activity::Watching,
            (Some(ended), None) => Activity::WaitingForFrame { ended },
        });
        if self.plan.is_due() {
            self.waited += passed;
        }
        let is_hopeless = devices.is_empty() && self.options.timeout.is_none();
        let limit = if is_hopeless { DEFAULT_DEVICE_TIMEOUT } else { patience };
        (self.waited > limit).then_some(End::TimedOut(limit))
    }
}
