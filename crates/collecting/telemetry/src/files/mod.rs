//! The machine that is sampled, and its `/proc` and `/sys`.

mod local;
mod shell;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Child;
use std::sync::Arc;
use std::time::Duration;

use self::local::Local;
use self::shell::Shell;
use crate::clock;

/// A file's text without the space around it, or a sentence that names the file and says why there is none.
pub(crate) type Text = Result<String, String>;

#[derive(Clone)]
pub struct Host(Arc<Place>);

enum Place {
    Local(Local),
    Shell(Shell),
}

impl Host {
    /// This machine. `DRAWSCOPE_SYSTEM_ROOT` may name the folder that holds its `proc` and `sys`.
    pub fn local() -> Self {
        let root = env::var_os("DRAWSCOPE_SYSTEM_ROOT").filter(|root| !root.is_empty());
        Self::under(root.map_or_else(|| PathBuf::from("/"), PathBuf::from))
    }

    /// This machine, with `proc` and `sys` in another folder.
    pub fn under(root: impl Into<PathBuf>) -> Self {
        Self(Arc::new(Place::Local(Local::new(root.into()))))
    }

    /// Wherever a POSIX shell runs, such as `adb shell`. Its standard input and output must be
    /// pipes. It is ended with the last clone of the host.
    pub fn through_shell(shell: Child) -> Result<Self, String> {
        Ok(Self(Arc::new(Place::Shell(Shell::new(shell)?))))
    }

    pub fn is_local(&self) -> bool {
        self.local_root().is_some()
    }

    /// Why nothing more can be read, once that is so.
    pub fn lost(&self) -> Option<String> {
        match &*self.0 {
            Place::Local(_) => None,
            Place::Shell(shell) => shell.lost(),
        }
    }

    /// What to add to a sample's time to have it on the host's own `CLOCK_BOOTTIME`. Through a
    /// shell it is good to a few milliseconds.
    pub fn clock_offset_ns(&self) -> Result<i64, String> {
        if self.is_local() {
            return Ok(0);
        }
        // The uptime is rounded down to 10 ms and arrives late, so the highest offset is the best.
        let offset = |_| {
            let text = self.poll(&["/proc/uptime"]).remove(0)?;
            let seconds = text.split(' ').next().and_then(|it| it.parse::<f64>().ok());
            let offset =
                (seconds.ok_or("/proc/uptime holds no time")? * 1e9) as i64 - clock::now_ns();
            std::thread::sleep(Duration::from_millis(1));
            Ok(offset)
        };
        (0..16).map(offset).try_fold(i64::MIN, |best, it: Result<_, String>| Ok(best.max(it?)))
    }

    pub(crate) fn local_root(&self) -> Option<&Path> {
        match &*self.0 {
            Place::Local(local) => Some(local.root()),
            Place::Shell(_) => None,
        }
    }

    /// The names in a folder, `zone2` before `zone10`. One that cannot be listed is empty.
    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let mut names = match &*self.0 {
            Place::Local(local) => local.list(folder),
            Place::Shell(shell) => shell.list(folder),
        };
        names.sort_by(|a, b| a.len().cmp(&b.len()).then_with(|| a.cmp(b)));
        names
    }

    pub(crate) fn read(&self, path: &str) -> Text {
        self.read_all(&[path]).remove(0)
    }

    /// Reads files once, in one exchange with a shell.
    pub(crate) fn read_all(&self, paths: &[impl AsRef<str>]) -> Vec<Text> {
        self.texts(paths, false)
    }

    /// Reads files that will be read again and again.
    pub(crate) fn poll(&self, paths: &[impl AsRef<str>]) -> Vec<Text> {
        self.texts(paths, true)
    }

    fn texts(&self, paths: &[impl AsRef<str>], is_repeated: bool) -> Vec<Text> {
        let paths: Vec<&str> = paths.iter().map(AsRef::as_ref).collect();
        let texts = match &*self.0 {
            Place::Local(local) => paths.iter().map(|it| local.read(it, is_repeated)).collect(),
            Place::Shell(shell) => shell.read(&paths, is_repeated),
        };
        let check = |(text, path): (Text, &str)| match text {
            Ok(text) if text.is_empty() => Err(format!("{path} is empty")),
            text => text,
        };
        texts.into_iter().zip(paths).map(check).collect()
    }
}
