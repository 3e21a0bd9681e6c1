//! Starting a case, alone or under the profiler, and reading what it printed.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use super::machine;

/// Only a hang takes this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// One case on one driver, with a folder for all that it writes.
pub struct Bench {
    pub folder: PathBuf,
    pub(super) driver: &'static str,
    pub(super) environment: Vec<(&'static str, OsString)>,
    pub(super) arguments: Vec<OsString>,
}

impl Bench {
    pub fn capture_file(&self) -> PathBuf {
        self.folder.join("capture.zip")
    }

    pub(super) fn start_alone(&self) -> Running {
        self.start(Command::new(machine::zoo()), "alone", &[])
    }

    pub fn trace_file(&self) -> PathBuf {
        self.folder.join("trace")
    }

    /// With this bench's project, folder and driver.
    pub fn drawscope(&self) -> Command {
        let mut command = Command::new(machine::drawscope());
        command.arg("--project-dir").arg(self.folder.join("project"));
        command.envs(self.environment.clone()).current_dir(&self.folder);
        command
    }

    /// The case, likewise.
    pub fn app(&self) -> Command {
        let mut command = Command::new(machine::zoo());
        command.args(&self.arguments).envs(self.environment.clone()).current_dir(&self.folder);
        command
    }

    pub fn start_tracing(&self) -> Running {
        self.start_tracing_with(&[], &[])
    }

    pub fn start_tracing_with(&self, variables: &[(&str, &str)], more: &[&Path]) -> Running {
        let mut trace = self.drawscope();
        trace.envs(variables.iter().copied());
        trace.args(["trace", "-o"]).arg(self.trace_file()).arg("--").arg(machine::zoo());
        self.start(trace, "traced", more)
    }

    pub fn start_recording(&self, more_for_the_app: &[&Path]) -> Running {
        let mut record = self.drawscope();
        record.args(["record", "--frame", "3", "--keep-running", "--measure-for", "0.3", "-o"]);
        record.arg(self.capture_file()).arg("--").arg(machine::zoo());
        self.start(record, "recorded", more_for_the_app)
    }

    fn start(&self, mut command: Command, name: &str, more: &[&Path]) -> Running {
        let [log, terminal] = ["log", "txt"].map(|end| self.folder.join(name).with_extension(end));
        File::create(&log).unwrap();
        let output = File::options().create(true).append(true).open(&terminal).unwrap();
        command.args(&self.arguments).args(more).arg("--log").arg(&log);
        command.envs(self.environment.clone()).current_dir(&self.folder).stdin(Stdio::null());
        let child = command.stdout(output.try_clone().unwrap()).stderr(output).spawn().unwrap();
        Running { child, log, terminal }
    }
}

pub struct Running {
    pub child: Child,
    log: PathBuf,
    terminal: PathBuf,
}

impl Running {
    /// Gives up when the command ends first.
    pub fn wait_for_line(&mut self, line: &str) {
        self.wait_until(line, |running| {
            let has_ended = running.child.try_wait().unwrap().is_some();
            has_ended || read(&running.log).lines().any(|said| said == line)
        });
    }

    /// Also waits for the app, which may outlive `record`.
    pub fn finish(mut self) -> Run {
        self.wait_until("the command to end", |running| {
            running.child.try_wait().unwrap().is_some()
        });
        self.wait_until("the app to end", |running| running.has_app_ended());
        Run {
            status: self.child.wait().unwrap(),
            log: read(&self.log),
            terminal: read(&self.terminal),
        }
    }

    pub fn kill_app(&self) {
        if !self.has_app_ended() {
            for id in read(&self.log).lines().filter_map(|line| line.strip_prefix("process ")) {
                Command::new("sh").args(["-c", &format!("kill -9 {id}")]).status().ok();
            }
        }
    }

    /// The app holds a lock on its log.
    fn has_app_ended(&self) -> bool {
        File::open(&self.log).unwrap().try_lock().is_ok()
    }

    pub fn wait_until(&mut self, what: &str, is_done: impl Fn(&mut Self) -> bool) {
        let start = Instant::now();
        while !is_done(self) {
            let said = || read(&self.log) + &read(&self.terminal);
            assert!(start.elapsed() < PATIENCE, "gave up waiting for {what}:\n{}", said());
            std::thread::sleep(Duration::from_millis(5));
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.kill_app();
    }
}

fn read(path: &Path) -> String {
    String::from_utf8_lossy(&fs::read(path).unwrap()).into_owned()
}

pub struct Run {
    /// Of the app when it ran alone, else of `record`.
    pub status: ExitStatus,
    /// The app's own lines.
    pub log: String,
    /// All else that either program printed.
    pub terminal: String,
}

impl Run {
    /// The rest of each line that starts with the key.
    pub fn said(&self, key: &str) -> Vec<&str> {
        self.log.lines().filter_map(|line| line.strip_prefix(key)?.strip_prefix(' ')).collect()
    }

    /// The ids of the validation layer's messages.
    pub fn complaints(&self) -> BTreeSet<&str> {
        self.said("validation").into_iter().filter_map(|line| line.split(' ').next()).collect()
    }

    #[track_caller]
    pub fn assert_no_complaints_but(&self, allowed: &BTreeSet<&str>) {
        let lines = self.said("validation");
        let new = self.complaints().into_iter().filter(|id| !allowed.contains(id));
        let new: Vec<_> =
            new.filter_map(|id| lines.iter().copied().find(|line| line.starts_with(id))).collect();
        assert!(new.is_empty(), "the validation layer says:\n{}", new.join("\n"));
    }

    /// The app ran to its end with the same results and no new complaint.
    #[track_caller]
    pub fn assert_undisturbed(&self, alone: &Run) {
        self.assert_no_complaints_but(&alone.complaints());
        assert_eq!(
            self.said("end"),
            alone.said("end"),
            "the app did not finish:\n{}{}",
            self.log,
            self.terminal
        );
        assert!(!alone.said("result").is_empty(), "the case has no results");
        assert_eq!(self.said("result"), alone.said("result"), "the app's results changed");
    }
}
