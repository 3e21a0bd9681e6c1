//! Runs an app under the tracing layer, and says what its trace holds. The project is not touched.

mod output;
mod summary;

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use drawscope_protocol::TRACE_VARIABLE;
use drawscope_target::android::AndroidLaunch;
use drawscope_target::{Exit, LAYER_NAME, Launch, Layer, Target};
use serde::Serialize;

use self::output::Output;
pub use self::summary::{PassCost, ShaderCost, TraceSummary, summarize};
use crate::telemetry::CountersBesideApp;
use crate::{Error, Layers, Progress, Result, Update};

const POLL_INTERVAL: Duration = Duration::from_millis(50);
const VKSP_LAYER_NAME: &str = "VK_LAYER_SHADER_PROFILER";

#[derive(Clone, Debug, Default)]
pub struct TraceRequest {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// An app on a device, in place of `command`.
    pub android: Option<AndroidLaunch>,
    pub output: PathBuf,
    /// The app is ended after this long, or once `stop` is set.
    pub duration: Option<Duration>,
    pub stop: Arc<AtomicBool>,
    /// A folder with the layer library, to use instead of the built-in one.
    pub layer_dir: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Traced {
    pub file: String,
    pub bytes: u64,
    /// How the app ended, as a predicate: "exited with status 3". Absent if it was stopped.
    pub app_ended: Option<String>,
    #[serde(flatten)]
    pub summary: TraceSummary,
}

pub fn trace(layers: Layers, request: &TraceRequest, progress: Progress) -> Result<Traced> {
    let output = Output::start(&request.output)?;
    let Ran { exit, fetched } = run(layers, request, &output.path, progress)?;

    progress(Update::Stage("Reading the trace"));
    let (mut summary, bytes) = match read_back(&output) {
        Ok(read) => read,
        Err(error) => return Err(output.keep_despite(&error)),
    };
    if summary.device_count == 0 {
        fetched?;
        let ended = exit.map_or("was stopped".to_owned(), |exit| exit.to_string());
        return Err(Error::Invalid(format!(
            "there is no trace: the app {ended} without creating a Vulkan device through the \
             loader. `drawscope doctor` checks that the layer loads"
        )));
    }
    if let Err(error) = fetched {
        return Err(output.keep_despite(&error));
    }
    if let Some(exit) = exit.filter(|exit| !exit.is_success()) {
        summary.notes.push(format!("The app {exit}."));
    }
    output.keep();
    let file = request.output.display().to_string();
    Ok(Traced { file, bytes, app_ended: exit.map(|exit| exit.to_string()), summary })
}

/// With the trace's size, once a damaged end is removed.
fn read_back(output: &Output) -> Result<(TraceSummary, u64)> {
    let mut summary = summarize(&output.path)?;
    if let Some(length) = summary.unreadable_from {
        summary.notes.push(output.cut(length)?);
    }
    Ok((summary, output.bytes()?))
}

struct Ran {
    /// Absent if the app was stopped.
    exit: Option<Exit>,
    /// Whether all of a device's trace has arrived.
    fetched: Result<()>,
}

/// Returns once nothing of the app runs, and fails only if it never did.
fn run(layers: Layers, request: &TraceRequest, file: &Path, progress: Progress) -> Result<Ran> {
    let layer = request.layer_dir.clone().map_or(Layer::Embedded(layers.vulkan), Layer::Folder);
    let launch = Launch {
        command: request.command.clone(),
        layer,
        gles: drawscope_target::Gles::Off,
        shares_stdin: true,
        owner: None,
    };
    let mut target = match request.android.clone() {
        Some(app) => {
            Target::launch_android(&AndroidLaunch { output_variable: Some(TRACE_VARIABLE), ..app })
        }
        None => Target::launch_with(&launch, &[(TRACE_VARIABLE, file.as_os_str())]),
    }
    .map_err(|error| Error::Invalid(error.to_string()))?;
    let device = target.on_android().map(|started| &started.device);
    let counters = CountersBesideApp::start(file, device, progress);
    progress(Update::Stage("Tracing until the app ends, or Ctrl-C"));
    let started = Instant::now();
    while !target.is_gone() {
        let is_over = request.duration.is_some_and(|limit| started.elapsed() >= limit);
        if is_over || request.stop.load(Ordering::Relaxed) {
            drop(counters);
            return Ok(Ran { exit: None, fetched: fetch(&target, file, progress) });
        }
        std::thread::sleep(POLL_INTERVAL);
    }
    // A device's trace is appended in pieces, between which no counter may fall.
    drop(counters);
    let fetched = fetch(&target, file, progress);
    Ok(Ran { exit: target.exit(Duration::ZERO), fetched })
}

/// On a device, the layer writes into the app's own folder.
fn fetch(target: &Target, file: &Path, progress: Progress) -> Result<()> {
    let Some(android) = target.on_android() else { return Ok(()) };
    progress(Update::Stage("Fetching the trace from the device"));
    let file = std::fs::File::options().append(true).open(file).map_err(anyhow::Error::from)?;
    Ok(android.fetch_output(file)?)
}

#[derive(Clone, Debug, Serialize)]
pub struct WrittenLayer {
    /// For `VK_ADD_LAYER_PATH`.
    pub folder: String,
    /// For `VK_LOADER_LAYERS_ENABLE`.
    pub name: &'static str,
    pub files: Vec<String>,
}

/// Writes the Vulkan layer and its manifest into `folder`, for tracing with no host.
pub fn write_layer(layers: Layers, folder: &Path, as_vksp: bool) -> Result<WrittenLayer> {
    let name = if as_vksp { VKSP_LAYER_NAME } else { LAYER_NAME };
    let failed = |cause| Error::Invalid(format!("cannot write into {}: {cause}", folder.display()));
    let folder = std::path::absolute(folder).map_err(failed)?;
    let files = drawscope_target::write_layer(layers.vulkan, &folder, name).map_err(failed)?;
    let files = files.iter().map(|file| file.display().to_string()).collect();
    Ok(WrittenLayer { folder: folder.display().to_string(), name, files })
}
