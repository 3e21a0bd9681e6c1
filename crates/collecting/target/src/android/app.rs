//! An app that runs on a device.

use std::thread;
use std::time::{Duration, Instant};

use super::{AndroidError, Changes, Result, Started, refuse};
use crate::app::App;
use crate::connections::Connections;
use crate::{Exit, stat};

const START_LIMIT: Duration = Duration::from_secs(15);
/// Each look starts a process on the device that is being measured.
const LOOK_INTERVAL: Duration = Duration::from_secs(1);
const WAITING_INTERVAL: Duration = Duration::from_millis(100);

pub(crate) struct AndroidApp {
    started: Started,
    process_id: u32,
    last_look: Instant,
    exit: Option<Exit>,
    /// Put back when this is dropped.
    _changes: Changes,
}

impl AndroidApp {
    pub(super) fn start(started: Started, changes: Changes) -> Result<Self> {
        let last_look = Instant::now();
        let mut app = Self { started, process_id: 0, last_look, exit: None, _changes: changes };
        app.process_id = app.restart()?;
        Ok(app)
    }

    fn restart(&self) -> Result<u32> {
        let Started { device, package, activity, .. } = &self.started;
        // Not `-W`, which waits for a first picture while the layer waits for us.
        let said = device.run(&["am", "start", "-S", "-n", &format!("{package}/{activity}")])?;
        let is_error = |line: &&str| line.starts_with("Error") || line.contains("Exception");
        let error = said.text.lines().rfind(is_error);
        if error.is_some() || said.status != 0 {
            let known = device.package(package)?.activities.join(", ");
            let cause = error.unwrap_or(&said.text);
            return refuse(format!(
                "cannot start {activity} ({cause}); the app has these: {known}"
            ));
        }
        let asked = Instant::now();
        while asked.elapsed() < START_LIMIT {
            if let Some(id) = self.processes()?.first() {
                return Ok(*id);
            }
            thread::sleep(WAITING_INTERVAL);
        }
        refuse(format!("{package} ended as soon as it started: see `adb logcat -b crash`"))
    }

    /// An app's further processes are named `PACKAGE:suffix`.
    fn processes(&self) -> Result<Vec<u32>> {
        let Started { device, package, .. } = &self.started;
        let own = |line: &str| {
            let (id, name) = line.trim().split_once(' ')?;
            id.parse().ok().filter(|_| name.trim().split(':').next() == Some(package))
        };
        Ok(device.text(&["ps", "-A", "-o", "PID,NAME"])?.lines().filter_map(own).collect())
    }

    fn look(&mut self) {
        self.exit = match self.processes() {
            Ok(ids) if ids.is_empty() => Some(Exit::OnDevice),
            Err(AndroidError::Lost { .. }) => Some(Exit::Disconnected),
            _ => None,
        };
        self.last_look = Instant::now();
    }
}

impl App for AndroidApp {
    fn process_id(&self) -> u32 {
        self.process_id
    }

    fn exit(&mut self, wait: Duration, is_connected: bool) -> Option<Exit> {
        let asked = Instant::now();
        if self.exit.is_none() && !is_connected && self.last_look.elapsed() > LOOK_INTERVAL {
            self.look();
        }
        while self.exit.is_none() && asked.elapsed() < wait {
            thread::sleep(WAITING_INTERVAL);
            self.look();
        }
        self.exit
    }

    fn has_processes(&self) -> bool {
        self.exit.is_none()
    }

    fn processor_time(&self) -> Duration {
        let ids = self.processes().unwrap_or_default().into_iter();
        let lines =
            ids.filter_map(|id| self.started.device.read(&format!("/proc/{id}/stat")).ok()?);
        lines.filter_map(|line| stat::parse(&line)).map(|it| it.processor_time).sum()
    }

    fn end(&mut self, connections: &mut Connections) {
        // A device that is gone is reported when the changes are put back.
        let _ = self.started.device.run(&["am", "force-stop", &self.started.package]);
        connections.close_all();
    }

    fn on_android(&self) -> Option<&Started> {
        Some(&self.started)
    }

    fn advice(&self) -> Vec<&str> {
        let power = self.started.device.run(&["dumpsys", "power"]).ok();
        let about_screen = power.filter(|_| self.exit.is_none()).map(|power| {
            match power.text.lines().find_map(|line| line.trim().strip_prefix("mWakefulness=")) {
                Some("Awake") | None => {
                    "An app draws only while it is in front: unlock the device, answer any \
                     dialogue on it, and wear a headset. `adb logcat -s GraphicsEnvironment vulkan \
                     libEGL` shows whether the layer was loaded."
                }
                Some(_) => "The device is asleep: wake and unlock it, or put the headset on.",
            }
        });
        self.started.notes.iter().map(String::as_str).chain(about_screen).collect()
    }
}
