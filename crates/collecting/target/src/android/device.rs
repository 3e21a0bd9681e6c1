//! One device: its shell, its files and what it says of itself.

use std::collections::BTreeMap;
use std::env;
use std::ffi::OsStr;
use std::fs::File;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use super::adb::{Adb, Output, join};
use super::{AndroidError, Leftovers, Result, changes, listing, refuse};

/// While it holds 0, the kernel lets nobody read an Adreno's counters.
pub const COUNTER_GATE: &str = "/sys/class/kgsl/kgsl-3d0/perfcounter";
/// Follows a command's output, since adb's own failures and the command's share the exit status.
const STATUS_MARK: &str = "drawscope-status:";

#[derive(Clone, Debug)]
pub struct Device {
    adb: Adb,
    serial: String,
    leftovers: Leftovers,
}

/// What a device says of itself. What it does not say is empty, or 0.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct System {
    pub manufacturer: String,
    pub model: String,
    pub release: String,
    pub api_level: u32,
    pub abi: String,
    /// A userdebug or eng build, on which any app can be given a layer.
    pub is_debuggable: bool,
    /// Every property.
    pub properties: BTreeMap<String, String>,
}

impl System {
    pub fn check_takes_layers(&self) -> Result<()> {
        const FIRST_WITH_LAYERS: u32 = 28;
        if self.api_level >= FIRST_WITH_LAYERS {
            return Ok(());
        }
        let release = &self.release;
        refuse(format!("this device has Android {release}: layers need Android 9 or later"))
    }
}

impl Device {
    /// The device with this serial, else `ANDROID_SERIAL`'s, else the only one. What an earlier
    /// run left changed on it is put back first.
    pub fn choose(serial: Option<&str>) -> Result<Self> {
        let adb = Adb::find()?;
        let usual = env::var("ANDROID_SERIAL").ok().filter(|serial| !serial.is_empty());
        let devices = listing::list_with(&adb)?;
        let serial = listing::choose(&devices, serial.or(usual.as_deref()))?.serial.clone();
        let mut device = Self { adb, serial, leftovers: Leftovers::None };
        device.leftovers = changes::undo_leftovers(&device)?;
        Ok(device)
    }

    pub fn serial(&self) -> &str {
        &self.serial
    }

    /// As they were when it was chosen.
    pub fn leftovers(&self) -> &Leftovers {
        &self.leftovers
    }

    /// Runs a program on the device. Each word reaches it as it is.
    pub fn run(&self, words: &[&str]) -> Result<Output> {
        self.script(&join(words))
    }

    /// Like [`run`](Self::run), for a program that must succeed.
    pub fn text(&self, words: &[&str]) -> Result<String> {
        match self.run(words)? {
            Output { status: 0, text } => Ok(text),
            Output { text, .. } => {
                refuse(format!("`{}` failed on the device: {text}", join(words)))
            }
        }
    }

    /// Runs shell code. Whatever is put into it must have been through [`quote`](super::quote).
    pub fn script(&self, code: &str) -> Result<Output> {
        let marked = format!("({code}) 2>&1; echo {STATUS_MARK}$?");
        let Output { text, .. } = self.adb(&["shell".as_ref(), marked.as_ref()])?;
        let output = text.rsplit_once(STATUS_MARK).and_then(|(text, status)| {
            let status = status.lines().next()?.parse().ok()?;
            Some(Output { status, text: text.trim_end().to_owned() })
        });
        output.ok_or_else(|| self.lost(&text))
    }

    /// A shell that reads commands from its piped input and answers on its piped output. It ends
    /// when its input is closed.
    pub fn shell(&self) -> Result<Child> {
        let mut command = self.shell_command("sh");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        command.spawn().or_else(|cause| self.adb.cannot_run(&cause))
    }

    pub(super) fn shell_command(&self, code: &str) -> Command {
        let mut command = self.adb.command();
        command.args(["-s", &self.serial, "shell", code]);
        command
    }

    pub fn push(&self, from: &Path, to: &str) -> Result<()> {
        self.ask(&["push".as_ref(), from.as_ref(), to.as_ref()]).map(drop)
    }

    pub fn pull(&self, from: &str, to: &Path) -> Result<()> {
        self.ask(&["pull".as_ref(), from.as_ref(), to.as_ref()]).map(drop)
    }

    /// With no time limit, since it may be large. Gives adb's complaints: it has no exit status
    /// for unaltered bytes, so only their number can tell whether all have come.
    pub(super) fn copy_output(&self, code: &str, to: File) -> Result<String> {
        let mut command = self.adb.command();
        command.args(["-s", &self.serial, "exec-out", code]).stdin(Stdio::null()).stdout(to);
        let output = command.output().or_else(|cause| self.adb.cannot_run(&cause))?;
        Ok(String::from_utf8_lossy(&output.stderr).trim().to_owned())
    }

    /// Empty if it is not set.
    pub fn property(&self, name: &str) -> Result<String> {
        self.text(&["getprop", name])
    }

    pub fn system(&self) -> Result<System> {
        let pair = |line: &str| {
            let (name, value) = line.strip_prefix('[')?.strip_suffix(']')?.split_once("]: [")?;
            Some((name.to_owned(), value.to_owned()))
        };
        let properties: BTreeMap<_, _> =
            self.text(&["getprop"])?.lines().filter_map(pair).collect();
        let get = |name: &str| properties.get(name).cloned().unwrap_or_default();
        Ok(System {
            manufacturer: get("ro.product.manufacturer"),
            model: get("ro.product.model"),
            release: get("ro.build.version.release"),
            api_level: get("ro.build.version.sdk").parse().unwrap_or_default(),
            abi: get("ro.product.cpu.abi"),
            is_debuggable: get("ro.debuggable") == "1",
            properties,
        })
    }

    /// Android's global settings.
    pub fn settings(&self) -> Result<BTreeMap<String, String>> {
        let text = self.text(&["settings", "list", "global"])?;
        let pairs = text.lines().filter_map(|line| line.split_once('='));
        let set = pairs.filter(|(_, value)| *value != "null");
        Ok(set.map(|(key, value)| (key.to_owned(), value.to_owned())).collect())
    }

    /// `None` if it is missing, or hidden from the shell.
    pub fn read(&self, path: &str) -> Result<Option<String>> {
        self.run(&["cat", path]).map(|it| (it.status == 0).then_some(it.text))
    }

    /// A command of adb itself that must succeed.
    pub(super) fn ask(&self, arguments: &[&OsStr]) -> Result<String> {
        let Output { status, text } = self.adb(arguments)?;
        if status == 0 {
            return Ok(text);
        }
        // This tells a device that is gone from one that refuses.
        self.run(&["true"])?;
        refuse(format!("`adb {}` failed: {text}", arguments[0].display()))
    }

    fn adb(&self, arguments: &[&OsStr]) -> Result<Output> {
        self.adb.run(&[&["-s".as_ref(), self.serial.as_ref()], arguments].concat())
    }

    fn lost(&self, said: &str) -> AndroidError {
        let cause = said.lines().last().unwrap_or("adb said nothing").to_owned();
        AndroidError::Lost { serial: self.serial.clone(), cause }
    }
}
