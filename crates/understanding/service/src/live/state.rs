//! The state of the connection to this machine or a device, and whose turn it is to change it.

use std::sync::Arc;

use parking_lot::Mutex;

use super::app::App;
use super::local::DEVICE;
use super::messages::{DeviceState, DeviceStatus, LiveSession};
use crate::events::Event;
use crate::jobs::RunningJob;
use crate::logs::LogLevel;
use crate::{Error, Result, Service};

pub(super) struct Connection {
    pub service: Arc<Service>,
    state: Mutex<State>,
}

#[derive(Default)]
pub(super) struct State {
    pub now: DeviceState,
    /// `None` is this machine.
    pub android_serial: Option<String>,
    pub session: Option<(LiveSession, Arc<App>)>,
    pub app_ended: Option<String>,
    /// The job that has the turn.
    job_id: Option<String>,
    /// Rises with each disconnect, which outdates the turn then in progress.
    epoch: u64,
}

/// One job's hold on the state. However the job ends, dropping this leaves the state at `after`,
/// and that happens before the job shows as ended.
pub(super) struct Turn {
    connection: Arc<Connection>,
    epoch: u64,
    after: DeviceState,
}

impl Connection {
    pub fn new(service: Arc<Service>) -> Arc<Self> {
        Arc::new(Self { service, state: Mutex::default() })
    }

    pub fn status(&self) -> DeviceStatus {
        self.change(|_| {});
        self.state.lock().status()
    }

    pub fn take_turn(
        self: &Arc<Self>,
        action: &str,
        from: DeviceState,
        during: DeviceState,
    ) -> Result<Turn> {
        self.change(|_| {});
        self.change(|state| {
            if state.now != from {
                let why = state.app_ended.as_ref().filter(|_| from == DeviceState::SessionActive);
                let why = why.map(|fate| format!(": {fate}")).unwrap_or_default();
                let now = state.now;
                return Err(Error::Conflict(format!("Cannot {action} from state '{now:?}'{why}")));
            }
            state.now = during;
            Ok(Turn { connection: Arc::clone(self), epoch: state.epoch, after: from })
        })
    }

    pub fn disconnect(&self) {
        let old = self.change(|state| {
            // Before the epoch changes, so that the job ends as cancelled and not as failed.
            if let Some(id) = &state.job_id {
                let _ = self.service.cancel_job(id);
            }
            std::mem::replace(state, State { epoch: state.epoch + 1, ..State::default() })
        });
        if let Some((_, app)) = old.session {
            app.end();
        }
    }

    /// Also notices an app's end, and tells listeners what changed.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut state = self.state.lock();
        let before = state.now;
        let result = change(&mut state);
        if state.now == DeviceState::SessionActive
            && let Some(fate) = state.session.as_ref().and_then(|(_, app)| app.status().fate)
        {
            self.service.logs().write(LogLevel::Warning, &format!("the app has ended: {fate}"));
            (state.now, state.session, state.app_ended) =
                (DeviceState::Connected, None, Some(fate));
        }
        if state.now != before {
            self.service.events().send(&Event::DeviceChanged { device: state.status() });
        }
        result
    }
}

impl State {
    fn status(&self) -> DeviceStatus {
        let is_connected = !matches!(self.now, DeviceState::Disconnected | DeviceState::Connecting);
        let session = self.session.as_ref().map(|(session, app)| {
            let status = app.status();
            LiveSession {
                pid: Some(status.process_id),
                frames: status.frames_ended,
                ..session.clone()
            }
        });
        DeviceStatus {
            status: self.now,
            connected_device: is_connected
                .then(|| self.android_serial.as_deref().unwrap_or(DEVICE).to_owned()),
            session,
            app_ended: self.app_ended.clone(),
        }
    }
}

impl Turn {
    /// Changes the state, unless there was a disconnect: that cancels the job.
    pub fn change<T>(&self, job: &RunningJob, change: impl FnOnce(&mut State) -> T) -> Result<T> {
        self.connection.change(|state| {
            if state.epoch == self.epoch {
                state.job_id = Some(job.id.clone());
            } else {
                job.service.cancel_job(&job.id)?;
            }
            job.stop_if_cancelled()?;
            Ok(change(state))
        })
    }

    pub fn end_in(mut self, state: DeviceState) {
        self.after = state;
    }

    /// Unlike [`change`](Self::change), this is for what has already happened.
    pub fn record(&self, change: impl FnOnce(&mut State)) {
        self.connection.change(|state| {
            if state.epoch == self.epoch {
                change(state);
            }
        });
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.record(|state| (state.now, state.job_id) = (self.after, None));
    }
}
