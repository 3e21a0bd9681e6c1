//! The shader lab: takes one dispatch out into files, and replays those.
//!
//! Only what starts from a snapshot, or keeps its files in the project, needs a [`Service`].

mod workbench;

use std::ffi::OsString;
use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{fs, io};

pub use drawscope_lab::{
    Candidate, Comparison, Element, Equality, Extraction, Match, Report, RunRequest, Runs, Section,
    Settings, Slot, Summary, TARGET_ENVIRONMENTS, Times, Tolerance, Verdict, run_runner,
};
use drawscope_lab::{RunnerProgram, buffers, outputs_path};
use drawscope_recorder::{Options, take_dispatch};
use drawscope_target::android::AndroidLaunch;
use drawscope_target::{Launch, Layer, Target};
use serde::Serialize;
pub use workbench::ModuleTrial;

use crate::{Error, Layers, Result, Service};

static RUNNER: OnceLock<Vec<OsString>> = OnceLock::new();

/// Names the program, with its first arguments, that calls [`run_runner`].
pub fn replay_with(command: Vec<OsString>) {
    RUNNER.get_or_init(|| command);
}

#[derive(Clone, Debug, Default)]
pub struct App {
    /// The program and its arguments.
    pub command: Vec<OsString>,
    /// In place of `command`.
    pub android: Option<AndroidLaunch>,
    /// A folder with the layer library, to use instead of the built-in one.
    pub layer_dir: Option<PathBuf>,
    pub shares_stdin: bool,
    /// How long it may take to reach the dispatch.
    pub timeout: Option<Duration>,
    pub cancel: Arc<AtomicBool>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Extracted {
    #[serde(flatten)]
    pub dispatch: Summary,
    pub module: String,
    /// The buffers file with its inputs, and the one with what the app computed from them.
    pub buffers: Option<String>,
    pub outputs: Option<String>,
    pub notes: Vec<String>,
}

/// Whether `path` is a file, and no capture file.
pub fn is_trace(path: &Path) -> bool {
    let mut start = [0; 2];
    let read = fs::File::open(path).and_then(|mut file| file.read(&mut start));
    read.is_ok() && start != *b"PK"
}

pub fn from_trace(
    path: &Path,
    dispatch_id: u32,
    process_id: Option<u32>,
    shader: Option<&Path>,
) -> Result<Extraction> {
    Extraction::of_trace(path, dispatch_id, process_id, shader).map_err(Error::Invalid)
}

/// Starts the app, and ends it once the dispatch has run.
pub fn from_app(app: App, dispatch_id: u32, layers: Layers) -> Result<Extraction> {
    let App { command, android, layer_dir, shares_stdin, timeout, cancel } = app;
    let layer = layer_dir.map_or(Layer::Embedded(layers.vulkan), Layer::Folder);
    let target = match android {
        Some(launch) => Target::launch_android(&launch),
        None => Target::launch(&Launch {
            command,
            layer,
            gles: drawscope_target::Gles::Off,
            shares_stdin,
            owner: None,
        }),
    };
    let mut target = target.map_err(|error| Error::Invalid(error.to_string()))?;
    let options = Options { timeout, cancel, ..Options::default() };
    take_dispatch(&mut target, dispatch_id, &options)
        .and_then(Extraction::of_taken)
        .map_err(Error::Invalid)
}

impl Service {
    pub fn captured_dispatch(&self, reference: Option<&str>, api_id: u64) -> Result<Extraction> {
        let snapshot = self.open_snapshot(reference)?;
        Extraction::of_capture(&snapshot.frame, snapshot.draw(api_id)?, &snapshot.capture)
            .map_err(Error::Invalid)
    }
}

/// Finds a wrong path now, and not after the app has run.
pub fn check_output(module: &Path) -> Result<()> {
    let folder = module.parent().filter(|it| *it != Path::new("")).unwrap_or(Path::new("."));
    let cause = match folder.is_dir() {
        _ if module.is_dir() => "it is a folder",
        false => "its folder does not exist",
        true => return Ok(()),
    };
    Err(Error::Invalid(format!("cannot write {}: {cause}", module.display())))
}

pub fn save(mut extraction: Extraction, module: &Path, is_binary: bool) -> Result<Extracted> {
    extraction.save(module, is_binary).map_err(Error::Invalid)?;
    let name = |path: PathBuf| path.display().to_string();
    Ok(Extracted {
        dispatch: extraction.summary(),
        module: name(module.to_owned()),
        buffers: extraction.inputs.map(|_| name(buffers::path_for(module))),
        outputs: extraction.outputs.map(|_| name(outputs_path(module))),
        notes: extraction.notes,
    })
}

/// A module's files.
#[derive(Clone, Debug, Default)]
pub struct Files {
    pub module: PathBuf,
    /// One of [`TARGET_ENVIRONMENTS`], for assembling it.
    pub target: Option<String>,
    /// By default the buffers file beside the module, if there is one.
    pub buffers: Option<PathBuf>,
    /// A buffers file with the outputs to check the replay against.
    pub expected: Option<PathBuf>,
}

impl Files {
    pub fn load(&self) -> Result<Extraction> {
        let load = || {
            let mut extraction = Extraction::load(&self.module, self.target.as_deref())?;
            let beside = Some(buffers::path_for(&self.module)).filter(|path| path.exists());
            let read = |path: &PathBuf| extraction.read_buffers(path);
            let inputs = self.buffers.as_ref().or(beside.as_ref()).map(read).transpose()?;
            (extraction.inputs, extraction.outputs) =
                (inputs, self.expected.as_ref().map(read).transpose()?);
            Ok(extraction)
        };
        load().map_err(Error::Invalid)
    }
}

/// Where a shader runs.
#[derive(Clone, Debug)]
pub enum Place {
    Here,
    /// The serial is needed only to choose among several devices.
    Android {
        serial: Option<String>,
    },
}

/// Writes each binding that the request asks for to `MODULE.SET.BINDING.buffer`.
pub fn run(
    extraction: Extraction,
    module: &Path,
    request: RunRequest,
    place: Place,
    cancel: Arc<AtomicBool>,
) -> Result<Report> {
    let android = match place {
        Place::Here => None,
        Place::Android { serial } => {
            Some(drawscope_target::android::Device::choose(serial.as_deref())?)
        }
    };
    let runner =
        RunnerProgram { command: RUNNER.get().cloned().unwrap_or_default(), android, cancel };
    let (mut report, outputs) =
        drawscope_lab::run(extraction, request, &runner).map_err(Error::Invalid)?;
    for (slot, bytes) in outputs {
        let path = buffers::suffixed(module, &format!(".{slot}.buffer"));
        let saved = buffers::save(&path, |file| -> io::Result<()> { file.write_all(&bytes) });
        saved.map_err(|error| Error::Invalid(error.to_string()))?;
        report.files.push(path.display().to_string());
    }
    Ok(report)
}

#[derive(Clone, Debug, Serialize)]
pub struct Merged {
    pub file: String,
    /// Each as `SET.BINDING`.
    pub bindings: Vec<String>,
    /// Files whose names end in something else than a set and a binding.
    pub skipped: Vec<String>,
}

pub fn merge_buffers(module: &Path) -> Result<Merged> {
    let (bindings, skipped) = Extraction::merge_buffers(module).map_err(Error::Invalid)?;
    Ok(Merged {
        file: buffers::path_for(module).display().to_string(),
        bindings,
        skipped: names(&skipped),
    })
}

/// Gives the files that it wrote. `from` is by default the buffers file beside the module.
pub fn split_buffers(module: &Path, from: Option<PathBuf>) -> Result<Vec<String>> {
    let from = from.unwrap_or_else(|| buffers::path_for(module));
    Extraction::split_buffers(module, &from).map(|files| names(&files)).map_err(Error::Invalid)
}

fn names(paths: &[PathBuf]) -> Vec<String> {
    paths.iter().map(|path| path.display().to_string()).collect()
}
