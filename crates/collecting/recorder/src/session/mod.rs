//! A running app, from which frames can be captured any number of times.

mod api;
mod device;
mod failure;
mod plan;
mod representative;
mod run;
mod source;
mod spikes;
mod status;
mod take;

use std::path::Path;
use std::time::{Duration, Instant};

use drawscope_capture::{Api, Boundary};
use drawscope_protocol::{Command, Event, Hello, Mode, VERSION};
use drawscope_target::android::AndroidLaunch;
use drawscope_target::{ConnectionId, Launch, LaunchError, Message, Target};

use self::device::Device;
use self::plan::Devices;
pub use self::status::Status;
use crate::telemetry::Sampling;
use crate::{Options, Progress, RecordError, Recording};

/// Dropping it ends the app.
pub struct Recorder {
    target: Target,
    command: Vec<String>,
    /// What the process that was started runs now, if it has said: a wrapper may become the app.
    program: Option<String>,
    /// Only devices of processes with this name are recorded.
    process: Option<String>,
    boundary: Option<Boundary>,
    api: api::ApiChoice,
    devices: Devices,
    /// Some process created a Vulkan instance.
    has_loaded_api: bool,
    /// The programs whose devices `process` ruled out.
    passed_over: Vec<String>,
    /// The last thing that went wrong in a layer.
    fault: Option<String>,
    telemetry: Sampling,
}

impl Recorder {
    /// Starts the app. It waits at its first device until [`capture`](Self::capture) or
    /// [`idle`](Self::idle) is called. With no `boundary`, the layer finds out what ends a frame.
    pub fn start(
        launch: &Launch,
        process: Option<String>,
        boundary: Option<Boundary>,
    ) -> Result<Self, LaunchError> {
        let command = launch.command.iter().map(|word| word.display().to_string()).collect();
        Ok(Self::of(Target::launch(launch)?, command, process, boundary))
    }

    /// As [`start`](Self::start), on a device.
    pub fn start_android(
        launch: &AndroidLaunch,
        process: Option<String>,
        boundary: Option<Boundary>,
    ) -> Result<Self, LaunchError> {
        let command = vec![launch.app.package.clone()];
        Ok(Self::of(Target::launch_android(launch)?, command, process, boundary))
    }

    fn of(
        target: Target,
        command: Vec<String>,
        process: Option<String>,
        boundary: Option<Boundary>,
    ) -> Self {
        Self {
            telemetry: Sampling::start(target.on_android().map(|started| started.device.clone())),
            target,
            command,
            program: None,
            process,
            boundary,
            api: Default::default(),
            devices: Devices::new(),
            has_loaded_api: false,
            passed_over: Vec::new(),
            fault: None,
        }
    }

    /// What the user should know before waiting for a frame.
    pub fn notes_on_start(&self) -> &[String] {
        self.target.notes()
    }

    /// Records only this API. To be called before the first capture.
    pub fn choose_api(&mut self, api: Option<Api>) {
        self.api.wanted = api;
    }

    /// Waits for the trigger, and writes one capture file in `folder` for each frame.
    pub fn capture(
        &mut self,
        options: &Options,
        folder: &Path,
        progress: Progress,
    ) -> Result<Recording, RecordError> {
        for (id, device) in self.devices.iter_mut().filter(|(_, device)| device.is_open) {
            // Frames surveyed for an earlier capture may have shown another scene.
            device.survey = Default::default();
            self.target.send(*id, &Command::Hold);
        }
        if let crate::Trigger::Spike(limit) = options.trigger {
            return self.watch_for_spikes(limit, options, folder, progress);
        }
        run::Run::new(self, options, folder, progress).finish()
    }

    /// Lets the app run undisturbed between captures. Returns whether it is still there.
    pub fn idle(&mut self, duration: Duration) -> bool {
        let started = Instant::now();
        while let Some(left) = duration.checked_sub(started.elapsed()) {
            if let Some((id, message)) = self.target.next(left)
                && self.observe(id, message)
            {
                self.release(id, Mode::Idle, None);
            }
        }
        !self.target.is_gone()
    }

    /// Lets the app go on by itself.
    pub fn leave_running(self) {
        self.target.leave_running();
    }

    /// Handles a message that no capture wants. Returns whether the layer now waits for a `Run`.
    fn observe(&mut self, id: ConnectionId, message: Message) -> bool {
        let event = match message {
            Message::Event(Event::Hello(hello)) => return self.greet(id, hello),
            Message::Event(event) => event,
            Message::Closed(fault) => {
                let unreadable =
                    fault.map(|cause| format!("the layer is not this drawscope's ({cause})"));
                self.fault = unreadable.or(self.fault.take());
                self.devices.entry(id).and_modify(|device| device.is_open = false);
                return false;
            }
        };
        let Some(device) = self.devices.get_mut(&id) else { return false };
        match event {
            Event::FrameEnded(summary) => {
                device.end_frame(summary);
                return summary.is_held;
            }
            Event::Timed { frame, times } if device.mode != Mode::Idle => {
                device.survey.add_times(frame, times)
            }
            Event::Failed(cause) => {
                device.is_open = false;
                self.fault = Some(cause);
                self.target.disconnect(id);
            }
            Event::Unit(unit) if unit.cannot_pause.is_some() => {}
            Event::Unit(_) | Event::Ran | Event::Presenting { .. } => {
                self.target.send(id, &Command::Resume)
            }
            _ => {}
        }
        false
    }

    fn greet(&mut self, id: ConnectionId, hello: Hello) -> bool {
        self.has_loaded_api = true;
        if hello.process_id == self.target.process_id() {
            self.program = device::program(&hello);
        }
        if hello.version != VERSION {
            let version = hello.version;
            self.fault =
                Some(format!("the layer speaks protocol {version}, and this drawscope {VERSION}"));
        } else if hello.device.is_none() || !self.api.accepts(&hello) {
        } else if self.process.as_ref().is_none_or(|name| device::is_named(&hello, name)) {
            self.devices.insert(id, Device::new(hello));
            return true;
        } else {
            self.passed_over.extend(device::program(&hello));
        }
        self.target.disconnect(id);
        false
    }

    fn release(&mut self, id: ConnectionId, mode: Mode, hold_before: Option<u64>) {
        self.devices.entry(id).and_modify(|device| device.mode = mode);
        self.target.send(id, &Command::Run { mode, boundary: self.boundary, hold_before });
    }
}
