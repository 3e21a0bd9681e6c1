//! Changes to a device, and putting them back.
//!
//! Android's layer settings outlive a reboot. So the whole list is written to the device before
//! anything is changed, and whichever drawscope next reaches the device finds it there. The run
//! that wrote it holds a lock on this machine, which tells a list in use from one left behind.

use std::collections::BTreeMap;
use std::fs::{File, TryLockError};
use std::io::Write;
use std::{env, io};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::adb::{join, quote};
use super::{Device, Result, on_this_machine, refuse};

const LIST_FILE: &str = "/data/local/tmp/drawscope-changes.json";
const LOCK_PREFIX: &str = "drawscope-device-";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Step {
    /// A global setting; `None` is unset.
    Setting {
        key: String,
        old: Option<String>,
        new: Option<String>,
    },
    Property {
        name: String,
        old: String,
        new: String,
    },
    /// A kernel file that holds one value.
    Switch {
        path: String,
        old: String,
        new: String,
    },
    /// A file that the caller will make.
    File {
        path: String,
    },
    /// Likewise, in an app's own folder.
    AppFile {
        package: String,
        user: String,
        name: String,
    },
    /// A port that the caller will forward to this abstract socket.
    Forward {
        socket: String,
    },
}

#[derive(Serialize, Deserialize)]
struct List {
    /// The name of the lock file.
    owner: String,
    steps: Vec<Step>,
}

/// Dropping it puts everything back.
pub struct Changes {
    device: Device,
    steps: Vec<Step>,
    _lock: NamedTempFile,
}

impl Changes {
    /// Writes the steps down on the device, and changes nothing else yet.
    pub fn announce(device: &Device, steps: Vec<Step>) -> Result<Self> {
        let lock = NamedTempFile::with_prefix(LOCK_PREFIX).map_err(on_this_machine)?;
        let owner = lock.path().file_name().unwrap_or_default().display().to_string();
        let list = List { owner, steps };
        let text = serde_json::to_string(&list).map_err(|cause| on_this_machine(cause.into()))?;
        lock.as_file().lock().map_err(on_this_machine)?;
        // With `set -C` only one of two runs can make the file.
        let written = device.script(&format!("set -C; printf %s {} >{LIST_FILE}", quote(&text)))?;
        if written.status == 0 {
            return Ok(Self { device: device.clone(), steps: list.steps, _lock: lock });
        }
        let serial = device.serial();
        refuse(match device.read(LIST_FILE)? {
            Some(_) => format!("another drawscope is using {serial}: wait for it, or end it"),
            None => format!("cannot write to {serial}: {}", written.text),
        })
    }

    /// Sets the settings, properties and switches, and reads them back.
    pub fn apply(&self) -> Result<()> {
        let commands: Vec<String> = self.steps.iter().filter_map(Step::command).collect();
        let said = self.device.script(&commands.join("; "))?.text;
        let said = said.lines().find(|line| line.contains("denied") || line.contains("Security"));
        let said = said.map(|line| format!(" ({})", line.trim())).unwrap_or_default();
        let now = Values::of(&self.device)?;
        for step in &self.steps {
            if now.holds_new(step)? {
                continue;
            }
            return refuse(match step {
                Step::Setting { key, .. } => format!(
                    "the device refused the setting {key}{said}: in its developer options, switch \
                     on \"USB debugging (Security settings)\" on Xiaomi, or \"Disable permission \
                     monitoring\" on Oppo, OnePlus and Realme"
                ),
                Step::Switch { path, .. } => format!(
                    "the device does not let the shell write {path}{said}: that needs `adb root` \
                     here. Everything but hardware counters works without it"
                ),
                Step::Property { name, .. } => {
                    format!("the device refused the property {name}{said}")
                }
                _ => continue,
            });
        }
        Ok(())
    }
}

impl Drop for Changes {
    fn drop(&mut self) {
        if let Err(error) = undo(&self.device, &self.steps) {
            // Nothing can be returned from here, and the device's owner must know.
            let _ = writeln!(io::stderr(), "warning: {error}");
        }
    }
}

impl Step {
    fn command(&self) -> Option<String> {
        match self {
            Self::Setting { key, new: Some(new), .. } => {
                Some(join(&["settings", "put", "global", key, new]))
            }
            Self::Setting { key, .. } => Some(join(&["settings", "delete", "global", key])),
            Self::Property { name, new, .. } => Some(join(&["setprop", name, new])),
            Self::Switch { path, new, .. } => Some(format!("echo {} >{}", quote(new), quote(path))),
            Self::File { .. } | Self::AppFile { .. } | Self::Forward { .. } => None,
        }
    }

    fn undoing_command(&self) -> Option<String> {
        match self.clone() {
            Self::Setting { key, old, new } => Self::Setting { key, old: new, new: old }.command(),
            Self::Property { name, old, new } => {
                Self::Property { name, old: new, new: old }.command()
            }
            Self::Switch { path, old, new } => Self::Switch { path, old: new, new: old }.command(),
            Self::File { path } => Some(join(&["rm", "-f", &path])),
            // The app may have been uninstalled since, and its folder with it.
            Self::AppFile { package, user, name } => {
                Some(format!("{{ {} || true; }}", run_as(&package, &user, &["rm", "-f", &name])))
            }
            Self::Forward { .. } => None,
        }
    }
}

/// Shell code that runs a program as the app, in the app's folder.
pub(super) fn run_as(package: &str, user: &str, words: &[&str]) -> String {
    let other_user: &[&str] = if user == "0" { &[] } else { &["--user", user] };
    join(&[&["run-as", package][..], other_user, words].concat())
}

/// What the device holds now.
struct Values<'a> {
    device: &'a Device,
    settings: BTreeMap<String, String>,
    properties: BTreeMap<String, String>,
}

impl<'a> Values<'a> {
    fn of(device: &'a Device) -> Result<Self> {
        Ok(Self { device, settings: device.settings()?, properties: device.system()?.properties })
    }

    fn holds_new(&self, step: &Step) -> Result<bool> {
        Ok(match step {
            Step::Setting { key, new, .. } => self.settings.get(key) == new.as_ref(),
            Step::Property { name, new, .. } => {
                self.properties.get(name).map_or("", |it| it) == new
            }
            Step::Switch { path, new, .. } => self.device.read(path)?.as_ref() == Some(new),
            Step::File { .. } | Step::AppFile { .. } | Step::Forward { .. } => true,
        })
    }
}

/// A value that is no longer ours was never set, or somebody has since chosen it: it stays.
fn undo(device: &Device, steps: &[Step]) -> Result<()> {
    let now = Values::of(device)?;
    let mut code = "failed=0".to_owned();
    for step in steps.iter().rev() {
        if let Step::Forward { socket } = step {
            remove_forward(device, socket)?;
        } else if let Some(command) = step.undoing_command()
            && now.holds_new(step)?
        {
            code += &format!("; {command} || failed=1");
        }
    }
    match device.script(&format!("{code}; [ $failed = 0 ] && rm -f {LIST_FILE}"))? {
        output if output.status == 0 => Ok(()),
        output => refuse(format!(
            "not all that drawscope changed on {} could be put back ({}). It tries again at each \
             contact, for as long as {LIST_FILE} lists the changes there",
            device.serial(),
            output.text.lines().last().unwrap_or("no reason was given"),
        )),
    }
}

fn remove_forward(device: &Device, socket: &str) -> Result<()> {
    let (all, ending) =
        (device.ask(&["forward".as_ref(), "--list".as_ref()])?, format!(":{socket}"));
    let ours = all.lines().filter(|line| line.ends_with(&ending));
    for port in ours.filter_map(|line| line.split_whitespace().nth_back(1)) {
        device.ask(&["forward".as_ref(), "--remove".as_ref(), port.as_ref()])?;
    }
    Ok(())
}

/// Whether there were any.
pub(super) fn undo_leftovers(device: &Device) -> Result<bool> {
    let Some(text) = device.read(LIST_FILE)? else { return Ok(false) };
    match serde_json::from_str::<List>(&text) {
        Ok(list) if is_alive(&list.owner) => Ok(false),
        Ok(list) => undo(device, &list.steps).map(|()| true),
        // It was cut off while it was written, and so before anything was changed.
        Err(cause) if cause.is_eof() => undo(device, &[]).map(|()| false),
        Err(cause) => refuse(format!(
            "{LIST_FILE} on the device lists changes that this drawscope cannot read ({cause}): \
             connect once with the version that made them, or undo them and remove the file"
        )),
    }
}

fn is_alive(owner: &str) -> bool {
    let id = owner.strip_prefix(LOCK_PREFIX);
    let is_lock = id.is_some_and(|id| id.chars().all(|c| c.is_ascii_alphanumeric()));
    is_lock
        && File::open(env::temp_dir().join(owner))
            .is_ok_and(|file| matches!(file.try_lock(), Err(TryLockError::WouldBlock)))
}
