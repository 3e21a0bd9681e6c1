//! What is asked of a running app, wherever it runs.

use std::fmt;
use std::process::ExitStatus;
use std::time::Duration;

use crate::android::Started;
use crate::connections::Connections;
use crate::system;

pub(crate) trait App: Send {
    fn process_id(&self) -> u32;

    /// `is_connected` says that a layer of the app still has a connection open.
    fn exit(&mut self, wait: Duration, is_connected: bool) -> Option<Exit>;

    /// Whether anything that the launch started still runs.
    fn has_processes(&self) -> bool;

    fn processor_time(&self) -> Duration;

    /// Closes the connections too.
    fn end(&mut self, connections: &mut Connections);

    /// Called in place of [`end`](Self::end).
    fn leave_running(&mut self) {}

    fn on_android(&self) -> Option<&Started> {
        None
    }

    fn notes(&self) -> &[String] {
        self.on_android().map_or(&[], |started| &started.notes)
    }

    fn advice(&self) -> Vec<&str> {
        Vec::new()
    }
}

/// How the program that was started ended. It prints as a predicate: "exited with status 3".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Status(ExitStatus),
    /// Android does not tell how.
    OnDevice,
    Disconnected,
}

impl Exit {
    pub fn is_success(self) -> bool {
        matches!(self, Self::Status(status) if status.success())
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Status(status) => match (system::unnatural_end(*status), status.code()) {
                (Some(words), _) => write!(out, "{words}"),
                (None, Some(0) | None) => write!(out, "exited"),
                (None, Some(code)) => write!(out, "exited with status {code}"),
            },
            Self::OnDevice => write!(out, "ended (`adb logcat -b crash` shows a crash)"),
            Self::Disconnected => write!(out, "was lost when its device was disconnected"),
        }
    }
}
