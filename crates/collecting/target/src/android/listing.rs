//! The devices that adb sees, and the choice among them.

use std::fmt;

use super::adb::Adb;
use super::{Result, refuse};

const READY: &str = "device";
const NO_PERMISSIONS: &str = "no permissions";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Listed {
    pub serial: String,
    /// adb's word: "device" when it is ready.
    pub state: String,
    pub model: Option<String>,
}

pub fn list() -> Result<Vec<Listed>> {
    list_with(&Adb::find()?)
}

pub(super) fn list_with(adb: &Adb) -> Result<Vec<Listed>> {
    let output = adb.run(&["devices".as_ref(), "-l".as_ref()])?;
    match parse(&output.text) {
        Some(devices) if output.status == 0 => Ok(devices),
        _ => refuse(format!("adb could not list the devices: {}", output.text)),
    }
}

fn parse(text: &str) -> Option<Vec<Listed>> {
    const STATES: &str = "device offline unauthorized authorizing connecting recovery rescue \
        sideload bootloader host detached unknown";
    let (_, rows) = text.split_once("List of devices attached")?;
    let row = |line: &str| {
        // A serial that was found by mDNS may hold spaces, so the state tells where it ends.
        let words: Vec<&str> = line.split_whitespace().collect();
        let is_state = |at: &usize| {
            STATES.split(' ').any(|state| state == words[*at])
                || words[*at..].join(" ").starts_with(NO_PERMISSIONS)
        };
        let at = (1..words.len()).find(is_state)?;
        Some(Listed {
            serial: words[..at].join(" "),
            state: if words[at] == "no" { NO_PERMISSIONS } else { words[at] }.to_owned(),
            model: words.iter().find_map(|word| Some(word.strip_prefix("model:")?.to_owned())),
        })
    };
    Some(rows.lines().filter_map(row).collect())
}

/// With no serial, the only device that is ready.
pub(super) fn choose<'a>(devices: &'a [Listed], serial: Option<&str>) -> Result<&'a Listed> {
    let named = |devices: &[&Listed]| {
        devices.iter().map(ToString::to_string).collect::<Vec<_>>().join(", ")
    };
    let all: Vec<&Listed> = devices.iter().collect();
    let ready: Vec<&Listed> = devices.iter().filter(|it| it.problem().is_none()).collect();
    let device = match (serial, &all[..], &ready[..]) {
        (_, [], _) => {
            return refuse(
                "no Android device is connected: plug one in, switch on USB debugging in its \
                 developer options, and see that `adb devices` lists it"
                    .to_owned(),
            );
        }
        (Some(serial), ..) => match devices.iter().find(|it| it.serial == serial) {
            Some(device) => device,
            None => {
                let others = named(&all);
                return refuse(format!(
                    "the device {serial} is not connected; these are: {others}"
                ));
            }
        },
        (None, _, [only]) | (None, [only, ..], []) => only,
        (None, ..) => {
            let ready = named(&ready);
            return refuse(format!(
                "several devices are connected; name one with --device: {ready}"
            ));
        }
    };
    device.problem().map_or(Ok(device), refuse)
}

impl Listed {
    /// Why it cannot be used, and what to do.
    pub fn problem(&self) -> Option<String> {
        let problem = match self.state.as_str() {
            READY => return None,
            "unauthorized" | "authorizing" => {
                "is unauthorized: unlock it, or put the headset on, and accept \"Allow USB \
                 debugging\""
            }
            "offline" | "connecting" => {
                "is offline: plug it in again, or run `adb reconnect offline`"
            }
            NO_PERMISSIONS => {
                "cannot be opened by this user: install the udev rules (Debian: \
                 android-sdk-platform-tools-common) and join the group plugdev"
            }
            state => &format!("is in the state \"{state}\": start Android on it"),
        };
        Some(format!("the device {self} {problem}"))
    }
}

impl fmt::Display for Listed {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.serial)?;
        self.model.iter().try_for_each(|model| write!(out, " ({})", model.replace('_', " ")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_of_every_shape_are_read() {
        let text = "* daemon not running; starting now at tcp:5037\n* daemon started successfully\n\
            List of devices attached\n\
            192.0.2.7:5555         device product:p model:Quest_3 device:d transport_id:9\n\
            adb-R5-x (2)._adb-tls-connect._tcp offline transport_id:3\n\
            0123456789ABCDEF       no permissions (missing udev rules?); see [x] usb:1-2\n\n";
        let rows = parse(text).unwrap();
        let rows: Vec<_> = rows.iter().map(|it| format!("{it}: {}", it.state)).collect();
        let expected = [
            "192.0.2.7:5555 (Quest 3): device",
            "adb-R5-x (2)._adb-tls-connect._tcp: offline",
            "0123456789ABCDEF: no permissions",
        ];
        assert_eq!(rows, expected);
        assert_eq!(parse("adb: failed to check server version"), None);
    }

    #[test]
    fn a_device_that_is_not_ready_does_not_make_the_choice_unclear() {
        let devices = parse("List of devices attached\na\toffline\nb\tdevice").unwrap();
        assert_eq!(choose(&devices, None).unwrap().serial, "b");
        assert!(choose(&devices, Some("a")).unwrap_err().to_string().contains("a is offline"));
    }
}
