//! Changes to a device, and putting them back.
//!
//! Android's layer settings outlive a reboot. So the whole list is written to the device before
//! anything is changed, and whichever drawscope next reaches the device finds it there. The run
//! that wrote it holds a lock on this machine, which tells a list in use from one left behind.

use std::io::{self, Write};

use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;

use super::adb::quote;
use super::step::Values;
use super::{AndroidError, COUNTER_GATE, Device, Result, Step, lock, on_this_machine, refuse};

const LIST_FILE: &str = "/data/local/tmp/drawscope-changes.json";
/// Begins a line with the position of a step that could not be undone.
const STUCK_MARK: &str = "drawscope-stuck:";

#[derive(Serialize, Deserialize)]
struct List {
    /// The path of the lock file, or empty once its run is over.
    owner: String,
    steps: Vec<Step>,
}

impl List {
    /// Shell code. What root writes, the shell must be able to read.
    fn write_to(&self, path: &str) -> Result<String> {
        let text = serde_json::to_string(self).map_err(|cause| on_this_machine(cause.into()))?;
        Ok(format!("umask 022; printf %s {} >{path}", quote(&text)))
    }
}

/// What became of the changes that an earlier run had left on a device.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Leftovers {
    None,
    PutBack,
    /// With what is left, a colon, and what to do. Nothing more is changed until then.
    Stuck(String),
}

/// Dropping it puts everything back.
pub struct Changes {
    device: Device,
    steps: Vec<Step>,
    is_applied: bool,
    _lock: NamedTempFile,
}

impl Changes {
    /// Writes the steps down on the device, and changes nothing else yet.
    pub fn announce(device: &Device, steps: Vec<Step>) -> Result<Self> {
        if let Leftovers::Stuck(message) = device.leftovers() {
            return refuse(message.clone());
        }
        let lock = lock::hold().map_err(on_this_machine)?;
        let list = List { owner: lock.path().display().to_string(), steps };
        // With `set -C` only one of two runs can make the file.
        let written = device.script(&format!("set -C; {}", list.write_to(LIST_FILE)?))?;
        if written.status == 0 {
            let (device, steps) = (device.clone(), list.steps);
            return Ok(Self { device, steps, is_applied: false, _lock: lock });
        }
        let serial = device.serial();
        let other = device.read(LIST_FILE)?.map(|text| serde_json::from_str::<List>(&text));
        refuse(match other {
            Some(Ok(List { owner, .. })) if !owner.is_empty() => format!(
                "another drawscope is using {serial}: wait for it, or end it. It holds {owner}"
            ),
            Some(_) => format!("another drawscope has just used {serial}: try again"),
            None => format!("cannot write to {serial}: {}", written.text),
        })
    }

    /// Sets the settings, properties and switches, and reads them back.
    pub fn apply(&mut self) -> Result<()> {
        self.is_applied = true;
        let commands: Vec<String> = self.steps.iter().filter_map(Step::command).collect();
        let said = self.device.script(&commands.join("; "))?.text;
        let said = said.lines().find(|line| line.contains("denied") || line.contains("Security"));
        let said = said.map(|line| format!(" ({})", line.trim())).unwrap_or_default();
        let now = Values::of(&self.device)?;
        for step in self.steps.iter().filter(|step| step.command().is_some()) {
            if now.holds_new(step)? == Some(true) {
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
        let Err(error) = undo(&self.device, &self.steps) else { return };
        warn(&error.to_string());
        if self.is_applied && matches!(error, AndroidError::Lost { .. }) {
            self.steps.iter().filter_map(until_next_contact).for_each(warn);
        }
    }
}

fn until_next_contact(step: &Step) -> Option<&'static str> {
    match step {
        Step::Switch { path, .. } if path == COUNTER_GATE => Some(
            "the counter gate is still open: until that contact, or a restart of the device, any \
             app on it can read the GPU's counters",
        ),
        Step::Trace(_) => {
            Some("the trace stays on the device, and that contact says how to fetch it")
        }
        _ => None,
    }
}

/// Putting back happens in a drop, or on the way to any command, and the device's owner must know.
fn warn(message: &str) {
    let _ = io::stderr().write_all(format!("warning: {message}\n").as_bytes());
}

/// A value that is no longer ours was never set, or somebody has since chosen it: it stays. What
/// cannot be undone stays on the list.
fn undo(device: &Device, steps: &[Step]) -> Result<()> {
    let now = Values::of(device)?;
    let mut code = "true".to_owned();
    for (at, step) in steps.iter().enumerate().rev() {
        if let Step::Forward { socket } = step {
            // A port is this machine's, and is no reason to leave the device as it is.
            let _ = remove_forward(device, socket);
        } else if let Some(command) = step.undoing_command(&now)
            && now.holds_new(step)? != Some(false)
        {
            code += &format!("; {{ {command}; }} || echo {STUCK_MARK}{at}");
        }
    }
    let said = device.script(&code)?.text;
    for step in steps {
        if let Step::Trace(trace) = step
            && let Some(notice) = trace.notice(device)?
        {
            warn(&notice);
        }
    }
    let positions = said.lines().rev().filter_map(|line| line.split_once(STUCK_MARK));
    let stuck: Vec<Step> =
        positions.filter_map(|(_, at)| steps.get(at.parse::<usize>().ok()?).cloned()).collect();
    if stuck.is_empty() {
        return device.text(&["rm", "-f", LIST_FILE]).map(drop);
    }
    let effects = stuck.iter().map(Step::effect).collect::<Vec<_>>().join(", ");
    let shorter = List { owner: String::new(), steps: stuck };
    let beside = format!("{LIST_FILE}.new");
    device.script(&format!("{} && mv -f {beside} {LIST_FILE}", shorter.write_to(&beside)?))?;
    refuse(format!(
        "not all that drawscope changed on {} could be put back ({effects}): give adb the rights \
         that it had then, as by `adb root`, and run `drawscope doctor --android`. It tries again \
         at each contact, for as long as {LIST_FILE} lists the changes",
        device.serial(),
    ))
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

pub(super) fn undo_leftovers(device: &Device) -> Result<Leftovers> {
    let Some(text) = device.read(LIST_FILE)? else { return Ok(Leftovers::None) };
    let undone = match serde_json::from_str::<List>(&text) {
        Ok(list) if lock::is_held(&list.owner) => Ok(Leftovers::None),
        Ok(list) => undo(device, &list.steps).map(|()| Leftovers::PutBack),
        // It was cut off while it was written, and so before anything was changed.
        Err(cause) if cause.is_eof() => undo(device, &[]).map(|()| Leftovers::None),
        Err(cause) => refuse(format!(
            "{LIST_FILE} on the device lists changes that this drawscope cannot read ({cause}): \
             connect once with the version that made them, or undo them and remove the file"
        )),
    };
    match undone {
        // What changes nothing can still be done.
        Err(AndroidError::Refused(message)) => Ok(Leftovers::Stuck(message)),
        other => other,
    }
}
