//! RenderDoc's per-draw durations for the same frame.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::bench::programs::{FRAME, Programs, read_json};

#[derive(Deserialize)]
pub struct Times {
    pub version: String,
    pub draws_ns: Vec<f64>,
}

pub fn time_draws(
    python: &Path,
    programs: &Programs,
    arguments: &[&str],
    draws: usize,
) -> Result<Times> {
    let import = Command::new(python).args(["-c", "import renderdoc"]).output();
    let has_module = import.is_ok_and(|import| import.status.success());
    ensure!(has_module, "{} cannot import its module", python.display());

    let folder = tempfile::tempdir()?;
    let script = folder.path().join("draw_times.py");
    fs::write(&script, include_str!("draw_times.py"))?;
    let mut command = Command::new(python);
    command.arg(script).arg(folder.path()).arg(FRAME).args(&programs.demo).args(arguments);
    // With no window, the label is how RenderDoc finds frames. The demo ends by itself afterwards.
    let times: Times = read_json(command.args(["--xr-label", "--frames", "200"]))?;
    ensure!(times.draws_ns.len() == draws, "it timed {} of {draws} draws", times.draws_ns.len());
    Ok(times)
}
