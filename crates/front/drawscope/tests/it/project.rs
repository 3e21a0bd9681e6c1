//! A throwaway project folder, and the binary pointed at it.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub struct Project {
    scratch: TempDir,
}

impl Project {
    pub fn new() -> Self {
        Self { scratch: TempDir::new().unwrap() }
    }

    /// The binary's working folder, for a test's own files.
    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    pub fn dir(&self) -> PathBuf {
        self.scratch().join("project")
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_drawscope"));
        command.args(args).current_dir(self.scratch()).env("DRAWSCOPE_PROJECT_DIR", self.dir());
        command.env_remove("CLICOLOR_FORCE");
        command
    }

    /// Stdout of a run that must succeed.
    #[track_caller]
    pub fn ok(&self, args: &[&str]) -> String {
        String::from_utf8(self.run(args, 0).stdout).unwrap()
    }

    /// The result of a run with `--json`, which must succeed.
    #[track_caller]
    pub fn json(&self, args: &[&str]) -> Value {
        serde_json::from_str(&self.ok(&[&["--json"], args].concat())).unwrap()
    }

    /// Stderr of a run that must end with status 2.
    #[track_caller]
    pub fn fails(&self, args: &[&str]) -> String {
        String::from_utf8(self.run(args, 2).stderr).unwrap()
    }

    #[track_caller]
    pub fn run(&self, args: &[&str], status: i32) -> Output {
        let output = self.command(args).output().unwrap();
        let stderr = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(status), "drawscope {args:?}\n{stderr}");
        output
    }

    /// The rows of a query, each as an array of its values.
    #[track_caller]
    pub fn rows(&self, sql: &str) -> Value {
        let values = |row: &Value| row.as_object().unwrap().values().cloned().collect::<Value>();
        self.json(&["query", sql]).as_array().unwrap().iter().map(values).collect()
    }
}

/// One field of each object in an array.
pub fn column(objects: &Value, field: &str) -> Value {
    objects.as_array().unwrap().iter().map(|object| object[field].clone()).collect()
}

/// Each part is on some line of `text`, in this order, whatever the spaces between words.
#[track_caller]
pub fn assert_lines(text: &str, parts: &[&str]) {
    let mut lines = text.lines().map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "));
    for part in parts {
        assert!(lines.any(|line| line.contains(part)), "no {part:?} where expected in:\n{text}");
    }
}
