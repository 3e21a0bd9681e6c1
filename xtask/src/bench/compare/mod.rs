//! Benchmarks of `diff`, `check` and `record --on-spike`.

pub mod pairing;
mod planting;
pub mod regressions;
pub mod spikes;

use std::process::Stdio;

use anyhow::{Context, Result};
use serde_json::Value;

use super::programs::Recording;

/// Runs drawscope with `--json`, whatever its exit status. `words` are split at spaces.
fn ask(project: &Recording<'_>, words: &str, app: &str) -> Result<(i32, Value)> {
    let mut command = project.drawscope();
    command.arg("--json").args(words.split_whitespace());
    if !app.is_empty() {
        command.arg("--").args(&project.programs.demo).args(app.split_whitespace());
    }
    let output = command.stdin(Stdio::null()).output()?;
    let result = serde_json::from_slice(&output.stdout).with_context(|| {
        format!("{command:?} failed: {}", String::from_utf8_lossy(&output.stderr))
    })?;
    Ok((output.status.code().unwrap_or(-1), result))
}

fn rows(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

fn words(text: &str) -> Vec<&str> {
    text.split_whitespace().collect()
}
