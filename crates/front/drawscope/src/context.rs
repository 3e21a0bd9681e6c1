//! What every command is given: the project, and the two streams to talk on.

use std::collections::HashMap;
use std::env;
use std::ffi::OsString;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::{Context as _, Result};
use drawscope_service::add::FailedStage;
use drawscope_service::settings::{Settings, Sources};
use drawscope_service::{Layers, Service, Update};
use serde::Serialize;

use crate::Status;
use crate::terminal::{self, Reporter};

pub static LAYERS: Layers = Layers {
    vulkan: include_bytes!(env!("DRAWSCOPE_EMBEDDED_VULKAN_LAYER")),
    gles: include_bytes!(env!("DRAWSCOPE_EMBEDDED_GLES_LAYER")),
};

pub struct Context {
    project_dir: Option<PathBuf>,
    pub json: bool,
    reporter: Reporter,
}

impl Context {
    pub fn new(project_dir: Option<PathBuf>, json: bool) -> Self {
        Self { project_dir, json, reporter: Reporter::default() }
    }

    pub fn project_dir(&self) -> Result<PathBuf> {
        let variable = |name| env::var_os(name).filter(|dir| !dir.is_empty()).map(PathBuf::from);
        // Read here, these need not be UTF-8, and a faulty settings file does not get in their way.
        let named = (self.project_dir.clone())
            .or_else(|| variable("DRAWSCOPE_PROJECT_DIR"))
            .or_else(|| variable("PYSDP_PROJECT_DIR"));
        if let Some(dir) = named {
            return Ok(dir);
        }
        (settings(HashMap::new())?.project_dir())
            .or_else(|| Some(dirs::data_local_dir()?.join("drawscope")))
            .context("you have no data folder: name a project folder with --project-dir")
    }

    pub fn service(&self) -> Result<Service> {
        Ok(Service::open(&self.project_dir()?, LAYERS, &self.progress())?)
    }

    /// Shows an operation's progress on stderr: pass it as `&context.progress()`.
    pub fn progress(&self) -> impl Fn(Update<'_>) + Sync {
        |update: Update<'_>| self.reporter.update(update)
    }

    pub fn end_progress(&self) {
        self.reporter.clear();
    }

    /// Prints `result` on stdout: as JSON under `--json`, else as `text` words it. `text` must put
    /// every name that came from an app or a file through [`terminal::clean`].
    pub fn print<T: Serialize>(&self, result: &T, text: impl FnOnce(&T) -> String) -> Result<()> {
        let mut text = if self.json { terminal::json(result)? } else { text(result) };
        if !text.is_empty() && !text.ends_with('\n') {
            text.push('\n');
        }
        self.write(&text)
    }

    /// Prints on stdout as it is, for text that comes in pieces.
    pub fn write(&self, text: &str) -> Result<()> {
        self.end_progress();
        let mut out = io::stdout().lock();
        match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
            // A reader such as `head` has seen enough, which changes nothing about the job.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            written => written.context("cannot write to standard output"),
        }
    }

    /// Says on stderr what went wrong.
    pub fn error(&self, message: &str) {
        self.end_progress();
        self.reporter.update(Update::Note(&format!("error: {message}")));
    }

    /// Names each analysis stage that failed, and gives the status that the command must end with.
    pub fn status_after<'a>(&self, failed: impl IntoIterator<Item = &'a FailedStage>) -> Status {
        let mut status = Status::Fine;
        for FailedStage { stage, error } in failed {
            self.error(&format!("the analysis stage \"{stage}\" failed: {error}"));
            status = Status::Failed;
        }
        status
    }
}

/// `flags` are by the settings' names, and count before all else.
pub fn settings(flags: HashMap<&'static str, String>) -> Result<Settings> {
    let text =
        |(name, value): (OsString, OsString)| name.into_string().ok().zip(value.into_string().ok());
    Ok(Settings::read(&Sources {
        flags,
        environment: env::vars_os().filter_map(text).collect(),
        working_dir: env::current_dir().unwrap_or_default(),
        config_dir: dirs::config_dir().map(|dir| dir.join("drawscope")),
    })?)
}
