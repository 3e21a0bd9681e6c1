//! A running app, kept going between captures by a thread of its own.

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Duration;

use anyhow::{Context, anyhow};
use drawscope_recorder::{Options, Progress, Recorder, Recording, Status};
use parking_lot::{Mutex, MutexGuard};

use crate::Result;

/// How soon a capture gets its turn, and the app's end is noticed.
const IDLE_STEP: Duration = Duration::from_millis(50);
/// With the four seconds that an app may take to end, this stays within a client's ten.
const WAIT_FOR_CAPTURE: Duration = Duration::from_secs(5);

pub(super) struct App {
    /// Absent once the app has been ended.
    recorder: Mutex<Option<Recorder>>,
    status: Mutex<Status>,
    is_unwanted: AtomicBool,
}

impl App {
    /// `on_death` is called if the app ends by itself.
    pub fn keep(
        mut recorder: Recorder,
        on_death: impl FnOnce() + Send + 'static,
    ) -> Result<Arc<Self>> {
        let app = Arc::new(Self {
            status: Mutex::new(recorder.status()),
            recorder: Mutex::new(Some(recorder)),
            is_unwanted: AtomicBool::new(false),
        });
        let kept = Arc::clone(&app);
        let keep = move || {
            while kept.step() {}
            if kept.status().fate.is_some() {
                on_death();
            }
            kept.recorder.lock().take();
        };
        let thread = thread::Builder::new().name("live-app".to_owned()).spawn(keep);
        thread.context("cannot start a thread for the app")?;
        Ok(app)
    }

    /// A layer waits for answers, and stalls its app if nobody reads what it says.
    fn step(&self) -> bool {
        let mut held = self.recorder.lock();
        let Some(recorder) = held.as_mut() else { return false };
        recorder.idle(IDLE_STEP);
        self.look_at(recorder);
        MutexGuard::unlock_fair(held);
        self.status().fate.is_none() && !self.is_unwanted.load(Ordering::Relaxed)
    }

    fn look_at(&self, recorder: &mut Recorder) {
        let status = recorder.status();
        *self.status.lock() = status;
    }

    pub fn status(&self) -> Status {
        self.status.lock().clone()
    }

    pub fn capture(&self, options: &Options, folder: &Path, on: Progress) -> Result<Recording> {
        let mut held = self.recorder.lock();
        let fate = || self.status().fate.unwrap_or_else(|| "the app was ended".to_owned());
        let recorder = held.as_mut().with_context(fate)?;
        let recording = recorder.capture(options, folder, on);
        self.look_at(recorder);
        Ok(recording.map_err(|error| anyhow!(error))?)
    }

    /// Ends the app now or, if a capture is slow to let go of it, straight after that.
    pub fn end(&self) {
        self.is_unwanted.store(true, Ordering::Relaxed);
        if let Some(mut held) = self.recorder.try_lock_for(WAIT_FOR_CAPTURE) {
            held.take();
        }
    }
}
