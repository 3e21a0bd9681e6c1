//! One change to a device: how it is made, seen and undone.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::adb::{join, quote};
use super::output::Trace;
use super::{Device, Result};

/// The app that the device's owner has chosen in the developer options, and whether it waits.
pub(super) const CHOSEN_DEBUG_APP: &str = "debug_app";
const WAITS_FOR_DEBUGGER: &str = "wait_for_debugger";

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
    /// The file that a layer will trace to. It is removed only if it is empty.
    Trace(Trace),
    /// A port that the caller will forward to this abstract socket.
    Forward {
        socket: String,
    },
    /// A process that the caller will mark as the next to be debugged. Its start ends the mark.
    DebugApp {
        process: String,
    },
}

impl Step {
    /// `None` for what the caller does.
    pub(super) fn command(&self) -> Option<String> {
        match self {
            Self::Setting { key, new, .. } => Some(put_setting(key, new.as_ref())),
            Self::Property { name, new, .. } => Some(join(&["setprop", name, new])),
            Self::Switch { path, new, .. } => Some(write(path, new)),
            _ => None,
        }
    }

    pub(super) fn undoing_command(&self, now: &Values) -> Option<String> {
        Some(match self {
            Self::Setting { key, old, .. } => put_setting(key, old.as_ref()),
            Self::Property { name, old, .. } => join(&["setprop", name, old]),
            Self::Switch { path, old, .. } => write(path, old),
            Self::File { path } => join(&["rm", "-f", path]),
            // The app may have been uninstalled since, and its folder with it.
            Self::AppFile { package, user, name } => {
                format!("{} || true", run_as(package, user, &["rm", "-f", name]))
            }
            Self::Trace(trace) => trace.keeping_command(),
            Self::DebugApp { .. } => {
                let waits = now.settings.get(WAITS_FOR_DEBUGGER);
                let wait = if waits.is_some_and(|it| it != "0") { " -w" } else { "" };
                let mark = match now.settings.get(CHOSEN_DEBUG_APP) {
                    Some(app) => format!("am set-debug-app{wait} --persistent {}", quote(app)),
                    None => "am clear-debug-app".to_owned(),
                };
                // Either of them writes that setting too.
                format!("{mark} && {}", put_setting(WAITS_FOR_DEBUGGER, waits))
            }
            Self::Forward { .. } => return None,
        })
    }

    /// What is so while the step stands.
    pub(super) fn effect(&self) -> String {
        match self {
            Self::Setting { key, .. } => format!("the setting {key} is still changed"),
            Self::Property { name, .. } => format!("the property {name} is still set"),
            Self::Switch { path, new, .. } => format!("{path} may still be {new}"),
            Self::File { path } => format!("{path} is still there"),
            Self::AppFile { package, name, .. } => format!("{package} still has {name}"),
            Self::Trace(_) => "a trace may still be in the app's folder".to_owned(),
            Self::Forward { socket } => format!("a port still leads to {socket}"),
            Self::DebugApp { process } => format!("{process} is still the debug app"),
        }
    }
}

fn put_setting(key: &str, value: Option<&String>) -> String {
    match value {
        Some(value) => join(&["settings", "put", "global", key, value]),
        None => join(&["settings", "delete", "global", key]),
    }
}

fn write(path: &str, value: &str) -> String {
    format!("echo {} >{}", quote(value), quote(path))
}

/// Shell code that runs a program as the app, in the app's folder.
pub(super) fn run_as(package: &str, user: &str, words: &[&str]) -> String {
    let other_user: &[&str] = if user == "0" { &[] } else { &["--user", user] };
    join(&[&["run-as", package][..], other_user, words].concat())
}

/// What the device holds now.
pub(super) struct Values<'a> {
    device: &'a Device,
    settings: BTreeMap<String, String>,
    properties: BTreeMap<String, String>,
}

impl<'a> Values<'a> {
    pub fn of(device: &'a Device) -> Result<Self> {
        Ok(Self { device, settings: device.settings()?, properties: device.system()?.properties })
    }

    /// `None` if the device hides that from the shell.
    pub fn holds_new(&self, step: &Step) -> Result<Option<bool>> {
        Ok(Some(match step {
            Step::Setting { key, new, .. } => self.settings.get(key) == new.as_ref(),
            Step::Property { name, new, .. } => {
                self.properties.get(name).map_or("", |it| it) == new
            }
            Step::Switch { path, new, .. } => {
                return Ok(self.device.read(path)?.map(|it| it == *new));
            }
            Step::DebugApp { process } => {
                let marks = self.device.script("dumpsys activity processes | grep mDebugApp=")?;
                marks.text.contains(&format!("mDebugApp={process}/"))
                    && self.settings.get(CHOSEN_DEBUG_APP) != Some(process)
            }
            Step::File { .. } | Step::AppFile { .. } | Step::Trace(_) | Step::Forward { .. } => {
                true
            }
        }))
    }
}
