//! Runs an OpenGL ES program alone and then recorded.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use super::{Bench, Capture, Run, machine};

fn program(package: &str) -> PathBuf {
    let given = std::env::var_os("DRAWSCOPE_GLES_PROGRAMS");
    given.map_or_else(|| machine::build(package), |folder| Path::new(&folder).join(package))
}

pub static ZOO: LazyLock<PathBuf> = LazyLock::new(|| program("drawscope-zoo-gles"));
pub static DEMO: LazyLock<PathBuf> = LazyLock::new(|| program("drawscope-demo-gles"));

#[derive(Default)]
pub struct App {
    command: Vec<OsString>,
    environment: Vec<(&'static str, OsString)>,
}

/// The app's results must be the same when it is recorded.
pub fn record(case: &str) -> Capture {
    App::new(&*ZOO, &[case]).record(&[])
}

impl App {
    pub fn new(program: impl AsRef<OsStr>, arguments: &[&str]) -> Self {
        let command = [program.as_ref().into()].into_iter().chain(arguments.iter().map(Into::into));
        Self { command: command.collect(), ..Self::default() }.with("EGL_PLATFORM", "surfaceless")
    }

    pub fn with(mut self, variable: &'static str, value: &str) -> Self {
        self.environment.push((variable, value.into()));
        self
    }

    /// Returns once the app too has closed its output.
    fn run(&self, command: &mut Command) -> Run {
        let output = command.envs(self.environment.clone()).stdin(Stdio::null()).output().unwrap();
        let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        Run { status: output.status, terminal: log.clone(), log }
    }

    pub fn alone(&self) -> Run {
        self.run(Command::new(&self.command[0]).args(&self.command[1..]))
    }

    /// `wrapper` goes before the app's own command.
    pub fn run_recorded(&self, flags: &[&str], wrapper: &[&str], folder: &Path) -> (Bench, Run) {
        let bench = Bench {
            folder: folder.to_owned(),
            environment: Vec::new(),
            arguments: Vec::new(),
            driver: "EGL's",
        };
        let mut record = Command::new(machine::drawscope());
        record.arg("--project-dir").arg(folder.join("project"));
        record.args(["record", "--frame", "3", "--keep-running", "-o"]).arg(bench.capture_file());
        if !flags.contains(&"--measure-for") {
            record.args(["--measure-for", "0.3"]);
        }
        // In one pipe, the profiler's progress could land in the middle of one of the app's lines.
        let results = folder.join("results");
        record.args(flags).args(["--", "sh", "-c", r#"exec "$@" >"$0""#]).arg(&results);
        let mut run = self.run(record.args(wrapper).args(&self.command));
        run.log.insert_str(0, &std::fs::read_to_string(results).unwrap());
        (bench, run)
    }

    #[track_caller]
    pub fn record(&self, flags: &[&str]) -> Capture {
        self.record_through(flags, &[])
    }

    #[track_caller]
    pub fn record_through(&self, flags: &[&str], wrapper: &[&str]) -> Capture {
        let (alone, folder) = (self.alone(), tempfile::tempdir().unwrap());
        assert!(alone.status.success(), "alone, {}:\n{}", alone.status, alone.log);
        let (bench, recorded) = self.run_recorded(flags, wrapper, folder.path());
        let results = |run: &Run| [run.said("result"), run.said("frame")].concat().join("\n");
        assert_ne!(results(&alone), "", "the app has no results");
        for (ours, theirs) in results(&recorded).lines().zip(results(&alone).lines()) {
            assert_eq!(ours, theirs, "the app's results changed");
        }
        assert_eq!(results(&recorded).len(), results(&alone).len(), "{}", recorded.log);
        let capture = Capture::open(&bench, recorded);
        assert_eq!((&capture.frame.partial, capture.frame.source.frame_number), (&None, Some(3)));
        capture
    }
}
