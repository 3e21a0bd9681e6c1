//! Live capture: connect, launch an app, capture it as often as wanted, and disconnect.
//!
//! The states, jobs and results are SDPCLI's. Behind them stands either our own recorder (`local`)
//! or a real SDPCLI server (`remote`). Operations that take time return a job's id; a request that
//! is wrong, or comes in the wrong state, is refused before any job starts.

mod analysis;
mod android;
mod app;
mod filing;
mod local;
mod messages;
mod programs;
mod remote;
mod sdpcli;
mod state;
mod trial;

pub(crate) use trial::check_source;

use std::sync::Arc;
use std::time::Duration;

pub use messages::*;
pub use programs::Programs;
pub use sdpcli::{Reply as SdpcliReply, Sdpcli};

use self::local::Local;
use self::remote::Remote;
use crate::add::Added;
use crate::{Error, Result, Service};

const MOST_SECONDS: f64 = 3600.0;

/// What a caller may do with this machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trust {
    /// Start the demo and the named program, and use files in the project folder.
    Limited,
    Full,
}

#[derive(Clone, Default)]
pub struct LiveOptions {
    pub programs: Programs,
    /// For a capture whose request gives no time.
    pub measure_for: Option<Duration>,
    pub sdpcli: Option<Sdpcli>,
    /// While an app runs on Android, so that its captures have hardware counters.
    pub opens_counter_gate: bool,
}

pub struct Live {
    service: Arc<Service>,
    measure_for: Option<Duration>,
    backend: Backend,
}

enum Backend {
    Local(Local),
    Remote(Remote),
}

impl Live {
    pub fn new(service: Arc<Service>, options: LiveOptions) -> Self {
        let backend = match options.sdpcli {
            Some(sdpcli) => Backend::Remote(Remote::new(Arc::clone(&service), sdpcli)),
            None => Backend::Local(Local::new(
                Arc::clone(&service),
                options.programs,
                options.opens_counter_gate,
            )),
        };
        Self { service, measure_for: options.measure_for, backend }
    }

    /// The server that captures for us, if one does.
    pub fn sdpcli(&self) -> Option<&Sdpcli> {
        match &self.backend {
            Backend::Local(_) => None,
            Backend::Remote(remote) => Some(&remote.sdpcli),
        }
    }

    pub fn status(&self) -> Result<DeviceStatus> {
        match &self.backend {
            Backend::Local(local) => Ok(local.status()),
            Backend::Remote(remote) => remote.sdpcli.get("device"),
        }
    }

    pub fn devices(&self) -> Result<Vec<DeviceEntry>> {
        match &self.backend {
            Backend::Local(_) => {
                let this = DeviceEntry { serial: local::DEVICE.into(), state: "device".into() };
                Ok([this].into_iter().chain(android::devices()).collect())
            }
            Backend::Remote(remote) => remote.sdpcli.get("devices"),
        }
    }

    /// What can be launched with [`Trust::Limited`].
    pub fn packages(&self, serial: Option<&str>) -> Result<Vec<String>> {
        match &self.backend {
            Backend::Local(local) => match local.android_serial(serial) {
                Some(serial) => Ok(android::choose(&serial)?.packages()?),
                None => Ok(local.programs.names()),
            },
            Backend::Remote(remote) => remote.list("app/packages", &[("serial", serial)]),
        }
    }

    /// A program on this machine has none.
    pub fn activities(&self, package: &str, serial: Option<&str>) -> Result<Vec<String>> {
        match &self.backend {
            Backend::Local(local) => match local.android_serial(serial) {
                Some(serial) => android::activities(&serial, package),
                None => Ok(Vec::new()),
            },
            Backend::Remote(remote) => {
                remote.list("app/activities", &[("package", Some(package)), ("serial", serial)])
            }
        }
    }

    /// The job gives a [`ConnectResult`].
    pub fn connect(&self, request: ConnectRequest) -> Result<String> {
        match &self.backend {
            Backend::Local(local) => local.connect(&request),
            Backend::Remote(remote) => remote.connect(request),
        }
    }

    /// The job gives a [`LaunchResult`].
    pub fn launch(&self, request: LaunchRequest, trust: Trust) -> Result<String> {
        match &self.backend {
            Backend::Local(local) => local.launch(request, trust),
            Backend::Remote(remote) => remote.launch(request),
        }
    }

    /// The job gives a [`CaptureResult`].
    pub fn capture(&self, mut request: CaptureRequest) -> Result<String> {
        let measure_for = seconds(request.measure_for)?.or(self.measure_for);
        filing::check(&self.service, &mut request)?;
        match &self.backend {
            Backend::Local(local) => local.capture(request, measure_for),
            Backend::Remote(remote) => remote.capture(request),
        }
    }

    /// Times a shader in the place of one of the app's, in the frame that the app draws next. The
    /// app never sees it. The job gives a [`TrialResult`].
    pub fn try_shader(&self, request: TrialRequest) -> Result<String> {
        let measure_for = seconds(request.measure_for)?;
        trial::check_source(&request.source)?;
        match &self.backend {
            Backend::Local(local) => local.try_shader(request, measure_for),
            Backend::Remote(_) => Err(Error::Invalid(
                "a shader edit needs drawscope's own layer, and this server captures with SDPCLI"
                    .to_owned(),
            )),
        }
    }

    /// A PNG file that a [`TrialResult`] names.
    pub fn trial_picture(&self, id: u64) -> Result<Arc<[u8]>> {
        let picture = match &self.backend {
            Backend::Local(local) => local.pictures.get(id),
            Backend::Remote(_) => None,
        };
        picture.ok_or_else(|| Error::NotFound(format!("no recent trial has the picture {id}")))
    }

    /// Needs no connection. The job gives an [`AnalysisResult`].
    pub fn analyze(&self, request: AnalysisRequest, trust: Trust) -> Result<String> {
        let is_captured = match (&self.backend, &request.sdp_path) {
            (Backend::Remote(remote), Some(path)) => remote.has_written(path),
            _ => false,
        };
        analysis::start(&self.service, request, trust, is_captured)
    }

    /// Valid in any state. It cancels the job in progress, and ends the app.
    pub fn disconnect(&self) -> Result<()> {
        match &self.backend {
            Backend::Local(local) => local.disconnect(),
            Backend::Remote(remote) => remote.disconnect()?,
        }
        Ok(())
    }

    /// Before this process ends: leaves no app of ours behind. SDPCLI's session is its own.
    pub fn close(&self) {
        if let Backend::Local(local) = &self.backend {
            local.disconnect();
        }
    }
}

fn seconds(given: Option<f64>) -> Result<Option<Duration>> {
    match given {
        Some(seconds) if !(0.0..=MOST_SECONDS).contains(&seconds) => Err(Error::Invalid(format!(
            "measureFor is {seconds}, and must be from 0 to {MOST_SECONDS} seconds"
        ))),
        _ => Ok(given.map(Duration::from_secs_f64)),
    }
}

impl CaptureResult {
    fn new(added: Added, sdp_path: String, capture_id: i64, session_id: String) -> Self {
        let failed = added.failed_stages.iter();
        let failed =
            failed.map(|it| format!("the analysis stage {} failed: {}", it.stage, it.error));
        Self {
            sdp_path,
            capture_id,
            session_id,
            snapshot_id: added.snapshot_id,
            snapshot_ids: vec![added.snapshot_id],
            warnings: added.partial.into_iter().chain(failed).collect(),
            name: added.name,
            draw_count: added.draw_count,
        }
    }
}
