//! Starts an app, captures frames of it, and adds them to the project.

use std::ffi::OsString;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use drawscope_capture::{Boundary, DrawKind};
use drawscope_recorder::{Activity, Recorder};
pub use drawscope_recorder::{DEFAULT_MAX_BYTES, Options, ShaderReplacement, Trigger};
use drawscope_target::android::Apis;
pub use drawscope_target::android::{AndroidLaunch, AppName};
pub use drawscope_target::catch_interrupts;
use drawscope_target::{Gles, Launch, Layer};
use serde::Serialize;
use tempfile::NamedTempFile;

use crate::add::Added;
use crate::compare::{SpikeAccount, diff};
use crate::projects::checked_name;
use crate::{Error, Progress, Result, Service, Update};

#[derive(Clone, Debug, Default)]
pub struct RecordRequest {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// An app on a device, in place of `command`.
    pub android: Option<AndroidLaunch>,
    pub options: Options,
    /// `None` lets the layer find out what ends a frame.
    pub boundary: Option<Boundary>,
    /// `None` records either, and Vulkan where OpenGL ES runs on that.
    pub api: Option<drawscope_capture::Api>,
    pub process: Option<String>,
    pub keep_running: bool,
    /// Where to put a copy of the capture file. Several frames get their numbers added to it.
    pub output: Option<PathBuf>,
    /// A folder with the layer library, to use instead of the built-in one.
    pub layer_dir: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Recorded {
    pub snapshots: Vec<RecordedSnapshot>,
    /// Why this is less than was asked for. The snapshots are stored even so.
    pub shortfall: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct RecordedSnapshot {
    #[serde(flatten)]
    pub added: Added,
    pub frame_number: Option<u64>,
    /// How many of `draw_count` are dispatches or ray traces.
    pub dispatch_count: usize,
    pub pass_count: usize,
    pub gpu_ns: Option<f64>,
    /// Of a spike: what made it slower than the snapshot before it in this list.
    pub spike: Option<SpikeAccount>,
    /// The copy that was asked for.
    pub file: Option<String>,
}

impl Service {
    pub fn record(&self, request: &RecordRequest, progress: Progress) -> Result<Recorded> {
        check(request)?;
        let staging = self.staging()?;
        let layer =
            request.layer_dir.clone().map_or(Layer::Embedded(self.layers.vulkan), Layer::Folder);
        let gles =
            request.layer_dir.clone().map_or(Layer::Embedded(self.layers.gles), Layer::Folder);
        let gles = match request.api {
            None => Gles::Beside(gles),
            Some(drawscope_capture::Api::Gles) => Gles::Alone(gles),
            Some(drawscope_capture::Api::Vulkan) => Gles::Off,
        };
        let owner = (!request.keep_running).then(|| self.project_dir().to_owned());
        let launch =
            Launch { command: request.command.clone(), layer, gles, shares_stdin: true, owner };
        let mut recorder = match &request.android {
            Some(app) => {
                progress(Update::Stage("Starting the app on the device"));
                let apis = match request.api {
                    None => Apis::Any,
                    Some(drawscope_capture::Api::Gles) => Apis::Gles,
                    Some(drawscope_capture::Api::Vulkan) => Apis::Vulkan,
                };
                let app = &AndroidLaunch { apis, ..app.clone() };
                Recorder::start_android(app, request.process.clone(), request.boundary)
            }
            None => Recorder::start(&launch, request.process.clone(), request.boundary),
        }
        .map_err(|error| Error::Invalid(error.to_string()))?;
        recorder.choose_api(request.api);
        let report = |activity: Activity<'_>| report(activity, &request.options.trigger, progress);
        recorder.notes_on_start().iter().for_each(|note| report(Activity::Note(note)));
        let recording = recorder.capture(&request.options, staging.path(), &report);
        if request.keep_running {
            recorder.leave_running();
        } else {
            drop(recorder);
        }
        let recording = recording.map_err(|error| anyhow!(error))?;

        let (mut snapshots, mut shortfall) = (Vec::new(), recording.shortfall);
        for (at, recorded) in recording.frames.iter().enumerate() {
            let (frame, frame_number) = (&recorded.frame, recorded.frame.source.frame_number);
            let is_spike = frame.pacing.map(|pacing| pacing.is_spike);
            let normal = (is_spike == Some(true)).then(|| &recording.frames[at - 1].frame);
            let number =
                frame_number.filter(|_| request.options.frames > 1 || is_spike == Some(false));
            let mut file = request.output.as_ref().map(|output| numbered(output, number));
            if let Some(Err(error)) = file.as_ref().map(|file| copy(&recorded.path, file)) {
                (file, shortfall) = (None, Some(error.to_string()));
            }
            snapshots.push(RecordedSnapshot {
                added: self.add_staged(&recorded.path, frame, progress)?,
                frame_number,
                dispatch_count: frame
                    .draws
                    .iter()
                    .filter(|draw| matches!(draw.kind, DrawKind::Dispatch | DrawKind::TraceRays))
                    .count(),
                pass_count: frame.passes.len(),
                gpu_ns: frame.time.ns(),
                spike: normal.and_then(|normal| diff(&[normal], &[frame]).spike),
                file: file.map(|file| file.display().to_string()),
            });
        }
        Ok(Recorded { snapshots, shortfall })
    }
}

/// Finds a wrong path now, and not after the user has played to the scene.
fn check(request: &RecordRequest) -> Result<()> {
    let Options { project, version, .. } = &request.options;
    for (field, name) in [("the project", project), ("the version", version)] {
        name.as_deref().map(|name| checked_name(field, name)).transpose()?;
    }
    if let Some(output) = &request.output {
        let names_a_folder =
            output.is_dir() || output.as_os_str().as_encoded_bytes().ends_with(b"/");
        let made =
            if names_a_folder { Err(io::Error::other("it is a folder")) } else { beside(output) };
        made.map_err(|cause| cannot_write(output, &cause))?;
    }
    for ShaderReplacement { path, .. } in &request.options.replacements {
        let is_file = File::open(path).and_then(|file| file.metadata()).map(|it| it.is_file());
        let cause = match is_file {
            Ok(true) => continue,
            Ok(false) => "it is not a file".to_owned(),
            Err(cause) => cause.to_string(),
        };
        return Err(Error::Invalid(format!("cannot read the shader {}: {cause}", path.display())));
    }
    Ok(())
}

fn report(activity: Activity<'_>, trigger: &Trigger, progress: Progress) {
    match (activity, trigger) {
        (Activity::WaitingForDevice, _) => {
            progress(Update::Stage("Waiting for the app to use Vulkan or OpenGL ES"))
        }
        (Activity::WaitingForFrame { ended }, Trigger::Frame(number)) => {
            let stage = format!("Waiting for frame {number}");
            progress(Update::Advance { stage: &stage, done: ended, total: *number });
        }
        (Activity::WaitingForFrame { .. }, Trigger::Spike(_)) => {
            progress(Update::Stage("Watching for a slow frame"))
        }
        (Activity::WaitingForFrame { .. }, _) => progress(Update::Stage("Waiting for the frame")),
        (Activity::Capturing { frame, done }, _) => {
            let stage = format!("Measuring frame {frame}");
            progress(Update::Advance { stage: &stage, done: (done * 100.0) as u64, total: 100 });
        }
        (Activity::Watching, _) => progress(Update::Stage("Watching the frames after it")),
        (Activity::Note(note), _) => progress(Update::Note(&format!("note: {note}"))),
    }
}

/// "run.drawscope" becomes "run-12.drawscope".
fn numbered(path: &Path, number: Option<u64>) -> PathBuf {
    let Some(number) = number else { return path.to_owned() };
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("-{number}"));
    name.extend(path.extension().into_iter().flat_map(|extension| [".".as_ref(), extension]));
    path.with_file_name(name)
}

/// What was at `to` stays there until the copy is whole.
fn copy(from: &Path, to: &Path) -> Result<()> {
    let copied = beside(to).and_then(|temporary| {
        std::fs::copy(from, temporary.path())?;
        temporary.as_file().sync_all()?;
        Ok(temporary.persist(to)?)
    });
    copied.map(drop).map_err(|cause| cannot_write(to, &cause))
}

fn beside(path: &Path) -> io::Result<NamedTempFile> {
    // Renaming over a device or a pipe would replace it.
    if path.metadata().is_ok_and(|it| !it.is_file()) {
        return Err(io::Error::other("it is not an ordinary file"));
    }
    let folder = path.parent().unwrap_or(Path::new(""));
    NamedTempFile::with_prefix_in(".writing-", folder).map_err(|cause| cause.kind().into())
}

fn cannot_write(path: &Path, cause: &io::Error) -> Error {
    Error::Invalid(format!("cannot write {}: {cause}", path.display()))
}
