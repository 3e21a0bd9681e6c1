//! Finds and runs the `adb` program.

use std::ffi::OsStr;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

use super::{AndroidError, Result, refuse};
use crate::system;

/// Names the `adb` to use, before those on PATH and in the Android SDK.
pub const ADB_VARIABLE: &str = "DRAWSCOPE_ADB";
/// Enough to upload a layer over slow Wi-Fi.
const TIME_LIMIT: Duration = Duration::from_secs(60);

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Output {
    pub status: i32,
    /// Output and errors together, without carriage returns or the white space at the end.
    pub text: String,
}

#[derive(Clone, Debug)]
pub(super) struct Adb(PathBuf);

impl Adb {
    pub fn find() -> Result<Self> {
        if let Some(named) = env::var_os(ADB_VARIABLE).filter(|named| !named.is_empty()) {
            return Ok(Self(named.into()));
        }
        let path = env::var_os("PATH").unwrap_or_default();
        let kits = ["ANDROID_HOME", "ANDROID_SDK_ROOT"].into_iter().filter_map(env::var_os);
        env::split_paths(&path)
            .chain(kits.map(|kit| PathBuf::from(kit).join("platform-tools")))
            .map(|folder| folder.join(format!("adb{}", env::consts::EXE_SUFFIX)))
            .find(|program| program.is_file())
            .map(Self)
            .ok_or(AndroidError::NoAdb)
    }

    /// Ctrl-C does not reach it, so that no change to a device is cut off halfway.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.0);
        system::set_apart(&mut command);
        command
    }

    pub fn run(&self, arguments: &[&OsStr]) -> Result<Output> {
        self.try_run(arguments).or_else(|cause| self.cannot_run(&cause))
    }

    pub fn cannot_run<T>(&self, cause: &io::Error) -> Result<T> {
        refuse(format!("cannot run {}: {cause}", self.0.display()))
    }

    fn try_run(&self, arguments: &[&OsStr]) -> io::Result<Output> {
        // Not a pipe, which the server that adb may start would hold open for ever.
        let mut file = tempfile::tempfile()?;
        let mut command = self.command();
        command.args(arguments).stdin(Stdio::null());
        let mut child = command.stdout(file.try_clone()?).stderr(file.try_clone()?).spawn()?;
        let started = Instant::now();
        let status = loop {
            if let Some(status) = child.try_wait()? {
                break status.code().unwrap_or(-1);
            }
            if started.elapsed() > TIME_LIMIT {
                child.kill().and_then(|()| child.wait())?;
                let text = format!("adb gave no answer for {} s", TIME_LIMIT.as_secs());
                return Ok(Output { status: -1, text });
            }
            thread::sleep(Duration::from_millis(2));
        };
        let mut bytes = Vec::new();
        file.rewind()?;
        file.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes).replace('\r', "").trim_end().to_owned();
        Ok(Output { status, text })
    }
}

/// Makes one word of any text, for the device's shell. A NUL, which no word can hold, is dropped.
pub fn quote(word: &str) -> String {
    shlex::try_quote(&word.replace('\0', "")).unwrap_or_default().into_owned()
}

pub(super) fn join(words: &[&str]) -> String {
    words.iter().map(|word| quote(word)).collect::<Vec<_>>().join(" ")
}
