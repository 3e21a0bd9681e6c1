//! A running app.

use std::ffi::OsStr;
use std::time::Duration;

use drawscope_protocol::{Command, Event};

use crate::android::{self, AndroidLaunch, Started};
use crate::app::App;
use crate::connections::{Connections, Source};
use crate::{ConnectionId, Exit, Launch, LaunchError, local};

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "all but one message of a connection are events")]
pub enum Message {
    Event(Event),
    /// The last message of every connection, with the fault if it said something unreadable.
    Closed(Option<String>),
}

/// Dropping it ends the app and everything that the app started.
pub struct Target {
    app: Box<dyn App>,
    connections: Connections,
    is_left_running: bool,
}

impl Target {
    /// Starts the app. What it prints goes to this process's stderr.
    pub fn launch(launch: &Launch) -> Result<Self, LaunchError> {
        Self::launch_with(launch, &[])
    }

    /// With more environment variables for the app.
    pub fn launch_with(launch: &Launch, variables: &[(&str, &OsStr)]) -> Result<Self, LaunchError> {
        local::launch(launch, variables).map(Self::new)
    }

    /// Starts the app afresh. Whatever that changes on the device is put back when this is dropped.
    pub fn launch_android(launch: &AndroidLaunch) -> Result<Self, LaunchError> {
        Ok(Self::new(android::launch(launch)?))
    }

    fn new((app, source): (impl App + 'static, Source)) -> Self {
        Self { app: Box::new(app), connections: Connections::new(source), is_left_running: false }
    }

    /// Of the program that was started.
    pub fn process_id(&self) -> u32 {
        self.app.process_id()
    }

    pub fn on_android(&self) -> Option<&Started> {
        self.app.on_android()
    }

    /// What the user should know about the start.
    pub fn notes(&self) -> &[String] {
        self.app.notes()
    }

    /// What to try if the app draws nothing, in whole sentences.
    pub fn advice(&self) -> Option<String> {
        Some(self.app.advice().join(" ")).filter(|text| !text.is_empty())
    }

    /// The next message from any connection, unless `wait` passes first.
    pub fn next(&mut self, wait: Duration) -> Option<(ConnectionId, Message)> {
        self.connections.next(None, wait)
    }

    /// The next message from one connection. The others' are kept for [`next`](Self::next).
    pub fn next_from(&mut self, id: ConnectionId, wait: Duration) -> Option<Message> {
        self.connections.next(Some(id), wait).map(|(_, message)| message)
    }

    /// A command that cannot be sent closes its connection.
    pub fn send(&mut self, id: ConnectionId, command: &Command) {
        self.connections.send(id, command);
    }

    /// Lets one device go on by itself. A [`Message::Closed`] follows.
    pub fn disconnect(&mut self, id: ConnectionId) {
        self.connections.close(id);
    }

    /// How the program that was started ended, if it does within `wait`. It may have been only a
    /// launcher: see [`is_gone`](Self::is_gone).
    pub fn exit(&mut self, wait: Duration) -> Option<Exit> {
        self.app.exit(wait, self.connections.any_open())
    }

    /// Nothing of the app runs, and every message has been delivered.
    pub fn is_gone(&mut self) -> bool {
        self.exit(Duration::ZERO).is_some()
            && !self.app.has_processes()
            && !self.connections.any_open()
    }

    /// What its living processes have used. It tells an app that loads from one that sits idle.
    pub fn processor_time(&self) -> Duration {
        self.app.processor_time()
    }

    /// Lets the app go on by itself.
    pub fn leave_running(mut self) {
        self.is_left_running = true;
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        if self.is_left_running {
            self.app.leave_running();
            self.connections.close_all();
        } else {
            self.app.end(&mut self.connections);
        }
    }
}
