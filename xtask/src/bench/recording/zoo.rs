//! Runs a case of the zoo alone, under another tool's layer, or under `drawscope record`.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};

pub use crate::bench::zoo::{Args, Zoo};

#[derive(Clone, Copy)]
pub enum Way {
    Alone,
    /// Under `drawscope record`, with a trigger that never comes.
    Waiting(&'static [&'static str]),
    /// The variables that load another tool, and a part of its library's name.
    Peer(&'static [(&'static str, &'static str)], &'static str),
}

pub const ON_KEY: Way = Way::Waiting(&["--on-key"]);

pub struct Run {
    pub log: String,
    /// The resident memory of the program that was started, at even steps.
    pub resident_kib: Vec<f64>,
}

impl Zoo {
    /// Lacks only the zoo's arguments.
    pub fn record(&self, project: &Path, flags: &[&str]) -> Command {
        let mut command = Command::new(&self.drawscope);
        command.arg("--project-dir").arg(project).arg("record").args(flags);
        if let Some(folder) = &self.layer_dir {
            command.arg("--layer-dir").arg(folder);
        }
        command.arg("--").arg(&self.program);
        command
    }

    /// Fails unless the case ran to its end within `limit`, with the layer in place.
    pub fn run(&self, way: Way, arguments: &str, limit: Duration) -> Result<Run> {
        let folder = tempfile::tempdir()?;
        let mut command = match way {
            Way::Waiting(flags) => self.record(folder.path(), flags),
            Way::Alone | Way::Peer(..) => Command::new(&self.program),
        };
        if let Way::Peer(variables, _) = way {
            command.envs(variables.iter().copied());
        }
        let path = folder.path().join("log");
        let log = File::options().create(true).append(true).open(&path)?;
        command.args(arguments.split(' ')).current_dir(folder.path());
        // Standard input stays open, so that `--on-key` goes on waiting.
        command.stdin(Stdio::piped()).stdout(log.try_clone()?).stderr(log);
        let mut child = command.spawn().with_context(|| format!("cannot start {command:?}"))?;
        let (started, mut resident_kib) = (Instant::now(), Vec::new());
        while child.try_wait()?.is_none() {
            if started.elapsed() > limit {
                child.kill()?;
                child.wait()?;
                bail!("it took over {} s", limit.as_secs());
            }
            let status = fs::read_to_string(format!("/proc/{}/status", child.id()));
            resident_kib.extend(numbers(&status.unwrap_or_default(), "VmRSS:").flatten());
            std::thread::sleep(Duration::from_millis(50));
        }
        let log = String::from_utf8_lossy(&fs::read(path)?).into_owned();
        let said = |key, text| log.lines().any(|it| it.starts_with(key) && it.contains(text));
        ensure!(said("end ", ""), "the app failed: {}", log.lines().last().unwrap_or_default());
        match way {
            Way::Alone => {}
            Way::Waiting(_) => ensure!(
                log.contains("the app's last was frame") || log.contains("no frame took"),
                "drawscope did not follow the app: {}",
                log.lines().last().unwrap_or_default()
            ),
            Way::Peer(_, library) => ensure!(said("libraries ", library), "it is not installed"),
        }
        Ok(Run { log, resident_kib })
    }
}

/// The numbers of each line that begins with `key`.
pub fn numbers(log: &str, key: &str) -> impl Iterator<Item = Vec<f64>> {
    let lines = log.lines().filter_map(move |line| line.strip_prefix(key));
    lines.map(|rest| rest.split_whitespace().filter_map(|word| word.parse().ok()).collect())
}
