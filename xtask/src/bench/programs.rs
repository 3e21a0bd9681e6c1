//! Runs drawscope and the demo as a user does, and reads their JSON.

use std::env::consts::EXE_SUFFIX;
use std::ffi::OsString;
use std::path::{self, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::process;

/// Late enough for the driver to have compiled everything.
pub const FRAME: &str = "10";

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The drawscope binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    drawscope: Option<PathBuf>,
    /// The drawscope-demo binary [default: the demo inside drawscope]
    #[arg(long, value_name = "PATH")]
    pub demo: Option<PathBuf>,
    /// Passed on to `drawscope record`
    #[arg(long, value_name = "SECONDS")]
    measure_for: Option<String>,
    /// Timed pairs for each of the demo's own figures
    #[arg(long, value_name = "N", default_value = "31")]
    rounds: String,
}

pub struct Programs {
    drawscope: PathBuf,
    /// A program and its first arguments.
    pub demo: Vec<OsString>,
    pub measure_for: Option<String>,
    rounds: String,
}

/// What the demo's `--truth` and `--time-fixes` print.
#[derive(Deserialize)]
pub struct Truth {
    pub device: String,
    pub device_is_cpu: bool,
    pub frame: Estimate,
    pub savings: Vec<Saving>,
}

#[derive(Deserialize)]
pub struct Saving {
    pub index: usize,
    pub name: String,
    pub problem: Option<String>,
    pub saving: Estimate,
}

#[derive(Clone, Copy, Deserialize)]
pub struct Estimate {
    pub ns: f64,
    pub low_ns: f64,
    pub high_ns: f64,
}

/// A throwaway project folder.
pub struct Recording<'a> {
    pub programs: &'a Programs,
    folder: TempDir,
}

impl Programs {
    pub fn find(args: Args) -> Result<Self> {
        let drawscope = path::absolute(args.drawscope.map_or_else(build_drawscope, Ok)?)?;
        let demo = match args.demo {
            Some(demo) => vec![path::absolute(demo)?.into()],
            None => vec![drawscope.clone().into(), "demo-app".into()],
        };
        for program in [&drawscope, &PathBuf::from(&demo[0])] {
            ensure!(program.is_file(), "there is no program at {}", program.display());
        }
        Ok(Self { drawscope, demo, measure_for: args.measure_for, rounds: args.rounds })
    }

    pub fn ask_demo<T: DeserializeOwned>(&self, arguments: &[&str]) -> Result<T> {
        let mut demo = Command::new(&self.demo[0]);
        read_json(demo.args(&self.demo[1..]).args(arguments).args(["--rounds", &self.rounds]))
    }

    pub fn project(&self) -> Result<Recording<'_>> {
        Ok(Recording { programs: self, folder: tempfile::tempdir()? })
    }

    pub fn record(&self, demo_arguments: &[&str]) -> Result<Recording<'_>> {
        let recording = self.project()?;
        let mut record = recording.drawscope();
        record.args(["record", "--json", "--frame", FRAME]);
        if let Some(seconds) = &self.measure_for {
            record.args(["--measure-for", seconds]);
        }
        process::run(record.arg("--").args(&self.demo).args(demo_arguments).stdout(Stdio::null()))?;
        Ok(recording)
    }
}

impl Recording<'_> {
    pub fn query<T: DeserializeOwned>(&self, sql: &str) -> Result<Vec<T>> {
        read_json(self.drawscope().args(["query", "--json", sql]))
    }

    pub fn drawscope(&self) -> Command {
        let mut command = Command::new(&self.programs.drawscope);
        command.arg("--project-dir").arg(self.folder.path());
        command
    }
}

/// `given`, or else a release build of the package.
pub fn find_or_build(given: Option<PathBuf>, package: &str) -> Result<PathBuf> {
    let build = || -> Result<PathBuf> {
        process::run(process::cargo().args(["build", "--release", "--locked", "-p", package]))?;
        Ok(build_drawscope()?.with_file_name(format!("{package}{EXE_SUFFIX}")))
    };
    let path = path::absolute(given.map_or_else(build, Ok)?)?;
    ensure!(path.is_file(), "there is no program at {}", path.display());
    Ok(path)
}

pub fn build_drawscope() -> Result<PathBuf> {
    #[derive(Deserialize)]
    struct Metadata {
        target_directory: PathBuf,
    }
    process::run(process::cargo().args([
        "build",
        "--release",
        "--locked",
        "--package",
        "drawscope",
    ]))?;
    let metadata: Metadata =
        read_json(process::cargo().args(["metadata", "--no-deps", "--format-version", "1"]))?;
    Ok(metadata.target_directory.join(format!("release/drawscope{EXE_SUFFIX}")))
}

pub fn read_json<T: DeserializeOwned>(command: &mut Command) -> Result<T> {
    let text = format!("{command:?}");
    eprintln!("$ {text}");
    let output = command
        .stderr(Stdio::inherit())
        .output()
        .with_context(|| format!("cannot start {text}"))?;
    ensure!(output.status.success(), "{text} failed ({})", output.status);
    serde_json::from_slice(&output.stdout)
        .with_context(|| format!("cannot read the JSON of {text}"))
}
