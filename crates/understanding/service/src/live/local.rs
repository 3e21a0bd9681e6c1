//! Live capture with our own layers, on this machine or on a device that adb reaches.

use std::cell::Cell;
use std::fs;
use std::path::Path;
use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, anyhow};
use drawscope_capture::{Api, CaptureReader};
use drawscope_recorder::{Activity, Options, RecordedFrame, Recorder, ShaderReplacement, Trigger};
use drawscope_target::{Launch, Layer};

use super::app::App;
use super::messages::*;
use super::state::{Connection, Turn};
use super::trial::{self, Pictures};
use super::{Programs, Trust, android, filing, programs};
use crate::jobs::{JobKind, RunningJob};
use crate::{Error, Result, Service};

pub(super) const DEVICE: &str = "local";
/// A launcher may show a dialogue first, so a launch succeeds even if no frame comes in this time.
const WAIT_FOR_FRAMES: Duration = Duration::from_secs(20);
/// The first frames upload and compile, and a script captures straight after its launch.
const SETTLING_FRAMES: u64 = 3;
/// Long enough to survey some undisturbed frames, and short enough to still be "now".
const SURVEY_TIME: Duration = Duration::from_millis(300);
/// As in SDPCLI.
const WAIT_FOR_CAPTURE: Duration = Duration::from_secs(150);
const TRIAL_TIME: Duration = Duration::from_secs(4);
/// What a compiler's messages call the source.
const SOURCE_FILE: &str = "shader";

pub(super) struct Local {
    connection: Arc<Connection>,
    pub programs: Programs,
    pub pictures: Arc<Pictures>,
    opens_counter_gate: bool,
}

impl Local {
    pub fn new(service: Arc<Service>, programs: Programs, opens_counter_gate: bool) -> Self {
        let (connection, pictures) = (Connection::new(service), Arc::default());
        Self { connection, programs, pictures, opens_counter_gate }
    }

    /// The device that is named, else the connected one, unless that is this machine.
    pub fn android_serial(&self, named: Option<&str>) -> Option<String> {
        let named = named.filter(|id| !id.is_empty()).map(str::to_owned);
        named.or_else(|| self.status().connected_device).filter(|id| id != DEVICE)
    }

    pub fn status(&self) -> DeviceStatus {
        self.connection.status()
    }

    pub fn disconnect(&self) {
        self.connection.disconnect();
    }

    pub fn connect(&self, request: &ConnectRequest) -> Result<String> {
        let named = request.device_id.as_deref().filter(|id| !id.is_empty() && *id != DEVICE);
        let serial = named.map(android::choose).transpose()?.map(|it| it.serial().to_owned());
        let turn = self.connection.take_turn(
            "connect",
            DeviceState::Disconnected,
            DeviceState::Connecting,
        )?;
        self.connection.service.start_job(JobKind::Connect, move |job| {
            job.set_phase("connecting", 40);
            turn.change(job, |state| state.android_serial.clone_from(&serial))?;
            turn.end_in(DeviceState::Connected);
            let device_id = serial.unwrap_or_else(|| DEVICE.to_owned());
            Ok(ConnectResult { device_id, status: DeviceState::Connected })
        })
    }

    pub fn launch(&self, request: LaunchRequest, trust: Trust) -> Result<String> {
        let api = match request.rendering_api {
            None | Some(0) => None,
            Some(8) => Some(Api::Gles),
            Some(16) => Some(Api::Vulkan),
            Some(other) => {
                return Err(Error::Invalid(format!(
                    "renderingApi is {other}, and must be 16 (Vulkan), 8 (OpenGL ES) or 0 (either)"
                )));
            }
        };
        let on_android = (self.android_serial(None))
            .map(|serial| android::launch(serial, &request, self.opens_counter_gate))
            .transpose()?;
        let line = request.package_activity.filter(|line| !line.trim().is_empty());
        let line = line.unwrap_or_else(|| self.programs.names().remove(0));
        let command = match on_android {
            Some(_) => Vec::new(),
            None => self.programs.command(&line, &request.args.unwrap_or_default(), trust)?,
        };
        let connection = Arc::clone(&self.connection);
        let turn =
            connection.take_turn("launch", DeviceState::Connected, DeviceState::Launching)?;
        self.connection.service.start_job(JobKind::Launch, move |job| {
            job.set_phase("launching_app", 40);
            turn.change(job, |state| state.app_ended = None)?;
            let layer = Layer::Embedded(job.service.layers.vulkan);
            let gles = drawscope_target::Gles::Beside(Layer::Embedded(job.service.layers.gles));
            let owner = Some(job.service.project_dir().to_owned());
            let launch = Launch { command, layer, gles, shares_stdin: false, owner };
            let recorder = match &on_android {
                Some(app) => Recorder::start_android(app, None, None),
                None => Recorder::start(&launch, None, None),
            };
            let mut recorder = recorder.map_err(anyhow::Error::from)?;
            recorder.choose_api(api);
            recorder.notes_on_start().iter().for_each(|note| job.note(note));
            let app = App::keep(recorder, move || connection.change(|_| {}))?;

            job.set_phase("waiting_process", 65);
            let session = LiveSession {
                session_id: jiff::Timestamp::now().strftime("sess-%Y%m%d-%H%M%S").to_string(),
                created_at: crate::now(),
                package_activity: line.clone(),
                ..LiveSession::default()
            };
            let session_id = session.session_id.clone();
            let started = turn
                .change(job, |state| state.session = Some((session, Arc::clone(&app))))
                .and_then(|()| wait_for_frames(&app, api, job));
            if let Err(error) = started {
                app.end();
                turn.record(|state| state.session = None);
                return Err(error);
            }
            turn.end_in(DeviceState::SessionActive);
            let pid = Some(app.status().process_id);
            Ok(LaunchResult { session_id, package_activity: line, pid })
        })
    }

    pub fn capture(
        &self,
        request: CaptureRequest,
        measure_for: Option<Duration>,
    ) -> Result<String> {
        let turn = self.take_capturing_turn("capture")?;
        self.connection.service.start_job(JobKind::Capture, move |job| {
            let (service, staging) = (&job.service, job.service.staging()?);
            let options =
                Options { measure_for, name: request.label.clone(), ..Options::default() };
            let (recorded, session_id, _) = record(&turn, job, options, staging.path())?;

            job.set_phase("importing", 90);
            let added = service.add_staged(&recorded.path, &recorded.frame, &|_| {})?;
            job.fail_for_stages(&added);
            let id = added.snapshot_id;
            turn.record(|state| state.session.iter_mut().for_each(|it| it.0.capture_ids.push(id)));
            let file = service.store.reader(id)?.summary().file.clone();
            Ok(filing::apply(service, &request, CaptureResult::new(added, file, id, session_id)))
        })
    }

    pub fn try_shader(
        &self,
        request: TrialRequest,
        measure_for: Option<Duration>,
    ) -> Result<String> {
        let (turn, pictures) = (self.take_capturing_turn("try a shader")?, self.pictures.clone());
        self.connection.service.start_job(JobKind::ShaderTrial, move |job| {
            let TrialRequest { shader_id, source, .. } = request;
            let staging = job.service.staging()?;
            let path = staging.path().join(SOURCE_FILE);
            fs::write(&path, source).context("cannot write the shader for the compiler")?;
            let named = |text: &str| text.replace(&path.display().to_string(), SOURCE_FILE);
            let options = Options {
                measure_for: Some(measure_for.unwrap_or(TRIAL_TIME)),
                replacements: vec![ShaderReplacement { shader_id, path: path.clone() }],
                only_replacements: true,
                ..Options::default()
            };
            let (recorded, _, shortfall) = record(&turn, job, options, staging.path())?;

            let capture = CaptureReader::open(&recorded.path)?;
            let mut result = trial::result(shader_id, &recorded.frame, &capture, &pictures);
            if result.passes.iter().all(|pass| pass.saving.saving_ns.is_none()) {
                let cause = shortfall.or(result.saving.reason).unwrap_or_default();
                return Err(Error::Invalid(named(&cause)));
            }
            if let Some(shortfall) = shortfall.as_deref().map(named) {
                // Some pass that uses the shader was not timed, so no sum is the whole gain.
                result.saving = TrialSaving { reason: Some(shortfall), ..TrialSaving::default() };
                result.saving_share = None;
            }
            Ok(result)
        })
    }

    fn take_capturing_turn(&self, action: &str) -> Result<Turn> {
        self.connection.take_turn(action, DeviceState::SessionActive, DeviceState::Capturing)
    }
}

fn wait_for_frames(app: &App, api: Option<Api>, job: &RunningJob) -> Result<()> {
    let started = Instant::now();
    loop {
        job.stop_if_cancelled()?;
        let status = app.status();
        if let Some(fate) = status.fate {
            return Err(anyhow!("{fate} before anything could be captured").into());
        }
        if status.frames_ended >= Some(SETTLING_FRAMES) {
            return Ok(());
        }
        if started.elapsed() > WAIT_FOR_FRAMES {
            if status.frames_ended.is_none() {
                job.note(&unused_so_far(api));
            }
            return Ok(());
        }
        thread::sleep(Duration::from_millis(20));
    }
}

fn unused_so_far(api: Option<Api>) -> String {
    let name = match api {
        Some(Api::Vulkan) => "Vulkan",
        Some(Api::Gles) => "OpenGL ES",
        None => "Vulkan or OpenGL ES",
    };
    format!("the app is running, but has not used {name} so far")
}

/// The next frame that the app draws, with the session's id and how the frame falls short.
fn record(
    turn: &Turn,
    job: &RunningJob,
    options: Options,
    folder: &Path,
) -> Result<(RecordedFrame, String, Option<String>)> {
    job.set_phase("starting_capture", 5);
    let session = turn.change(job, |state| state.session.clone())?;
    let (session, app) = session.context("no app is running")?;
    let options = Options {
        trigger: Trigger::After(SURVEY_TIME),
        timeout: Some(WAIT_FOR_CAPTURE),
        cancel: Arc::clone(&job.cancel),
        name: options.name.or_else(|| programs::snapshot_name(&session.package_activity)),
        ..options
    };
    // The recorder's guess can fall, as when a pass ends early.
    let highest = Cell::new(0);
    let show = |phase, percent: u8| {
        highest.set(highest.get().max(percent));
        job.set_phase(phase, highest.get());
    };
    let mut recording = app.capture(&options, folder, &|activity| match activity {
        Activity::WaitingForDevice | Activity::WaitingForFrame { .. } => {
            show("waiting_capture", 10)
        }
        Activity::Capturing { done, .. } => show("measuring", 15 + (done * 70.0) as u8),
        Activity::Watching => show("waiting_data", 85),
        Activity::Note(note) => job.note(note),
    })?;
    job.stop_if_cancelled()?;
    Ok((recording.frames.remove(0), session.session_id, recording.shortfall))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_silent_app_is_said_not_to_use_the_api_that_was_asked_for() {
        assert!(unused_so_far(Some(Api::Gles)).ends_with("not used OpenGL ES so far"));
        assert!(unused_so_far(Some(Api::Vulkan)).ends_with("not used Vulkan so far"));
        assert!(unused_so_far(None).ends_with("not used Vulkan or OpenGL ES so far"));
    }
}
