//! A running app.

use std::path::Path;
use std::process::{Child, Command as Process, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, io, thread};

use drawscope_protocol::{Command, Event, SOCKET_VARIABLE};
use tempfile::TempDir;

use crate::connections::Connections;
use crate::unix::{self, Exit, Family};
use crate::{ConnectionId, Launch, LaunchError, layer};

/// How long an app has to end by itself once asked, and then once forced.
const GRACE: Duration = Duration::from_secs(2);
const SOCKET_FILE: &str = "socket";
/// Marks the folder of an app that was left running.
const LEFT_FILE: &str = "drawscope-left-running";

#[derive(Debug)]
#[allow(clippy::large_enum_variant, reason = "all but one message of a connection are events")]
pub enum Message {
    Event(Event),
    /// The last message of every connection, with the fault if it said something unreadable.
    Closed(Option<String>),
}

/// Dropping it ends the app and everything that the app started.
pub struct Target {
    child: Child,
    family: Family,
    connections: Connections,
    folder: TempDir,
    is_left_running: bool,
}

impl Target {
    /// Starts the app. What it prints goes to this process's stderr.
    pub fn launch(launch: &Launch) -> Result<Self, LaunchError> {
        let (program, arguments) = launch.command.split_first().ok_or(LaunchError::NoProgram)?;
        let folder = unix::private_folder().map_err(LaunchError::Folder)?;
        remove_leftovers(folder.path());
        launch.layer.install(folder.path())?;
        let socket = folder.path().join(SOCKET_FILE);
        let connections = Connections::listen(&socket).map_err(LaunchError::Folder)?;

        let mut process = Process::new(program);
        process.args(arguments).stdout(io::stderr()).env(SOCKET_VARIABLE, &socket);
        process.envs(layer::environment(folder.path(), |name| env::var_os(name)));
        if !launch.shares_stdin {
            process.stdin(Stdio::null());
        }
        unix::set_apart(&mut process);
        let child = process.spawn().map_err(|cause| {
            let program = program.display().to_string();
            match cause.kind() {
                io::ErrorKind::NotFound => LaunchError::NotFound { program },
                _ => LaunchError::CannotStart { program, cause },
            }
        })?;
        let family = Family::new(child.id(), &socket);
        Ok(Self { child, family, connections, folder, is_left_running: false })
    }

    /// Of the program that was started.
    pub fn process_id(&self) -> u32 {
        self.child.id()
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
        let started = Instant::now();
        loop {
            let status = self.child.try_wait().ok()?;
            if status.is_some() || started.elapsed() >= wait {
                return status.map(Exit);
            }
            thread::sleep(Duration::from_millis(5));
        }
    }

    /// Nothing of the app runs, and every message has been delivered.
    pub fn is_gone(&mut self) -> bool {
        self.exit(Duration::ZERO).is_some()
            && self.family.members().is_empty()
            && !self.connections.any_open()
    }

    /// What its living processes have used. It tells an app that loads from one that sits idle.
    pub fn processor_time(&self) -> Duration {
        self.family.members().iter().map(|member| member.processor_time).sum()
    }

    /// Lets the app go on by itself. The layer's files stay for the processes that it starts later.
    pub fn leave_running(mut self) {
        self.is_left_running = true;
        let is_running = !self.family.members().is_empty();
        let is_marked = is_running && fs::write(self.folder.path().join(LEFT_FILE), "").is_ok();
        self.folder.disable_cleanup(is_marked);
    }

    fn end(&mut self) {
        for force in [false, true] {
            self.family.members().iter().for_each(|member| unix::end(member.id, force));
            // An app that handles the signal cannot act on it while its layer holds it.
            self.connections.close_all();
            let started = Instant::now();
            while started.elapsed() < GRACE {
                if self.exit(Duration::ZERO).is_some() && self.family.members().is_empty() {
                    return;
                }
                thread::sleep(Duration::from_millis(20));
            }
        }
    }
}

/// Removes the folders beside `folder` whose apps were left running and have since ended.
fn remove_leftovers(folder: &Path) {
    let others = folder.parent().and_then(|parent| fs::read_dir(parent).ok()).into_iter().flatten();
    for path in others.flatten().map(|entry| entry.path()) {
        let is_ours = path.file_name().is_some_and(|name| {
            name.as_encoded_bytes().starts_with(unix::FOLDER_PREFIX.as_bytes())
        });
        if is_ours
            && path.join(LEFT_FILE).exists()
            && Family::new(u32::MAX, &path.join(SOCKET_FILE)).members().is_empty()
        {
            // Another user's, or one that another recording is removing, is no concern here.
            let _ = fs::remove_dir_all(path);
        }
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        if self.is_left_running {
            self.connections.close_all();
        } else {
            self.end();
        }
    }
}
