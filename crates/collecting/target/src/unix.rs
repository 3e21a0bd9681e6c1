//! Everything that is particular to Unix: sockets, process groups and signals.
#![allow(unsafe_code)]

use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
pub(crate) use std::os::unix::net::{UnixListener as Listener, UnixStream as Stream};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;
use std::{env, fmt, fs};

use drawscope_protocol::SOCKET_VARIABLE;
use tempfile::TempDir;

pub(crate) const FOLDER_PREFIX: &str = "drawscope-";

/// Returns a flag that Ctrl-C, a hang-up or `kill` sets, instead of ending this process. The app
/// has a process group of its own, so it would otherwise be left behind.
pub fn catch_interrupts() -> io::Result<Arc<AtomicBool>> {
    let flag = Arc::new(AtomicBool::new(false));
    for signal in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        signal_hook::flag::register(signal, Arc::clone(&flag))?;
    }
    Ok(flag)
}

/// How the program that was started ended. It prints as a predicate: "exited with status 3".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Exit(pub(crate) ExitStatus);

impl Exit {
    pub fn is_success(self) -> bool {
        self.0.success()
    }
}

impl fmt::Display for Exit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(signal) = self.0.signal() else {
            return match self.0.code() {
                Some(0) | None => write!(out, "exited"),
                Some(code) => write!(out, "exited with status {code}"),
            };
        };
        let faults = [libc::SIGSEGV, libc::SIGABRT, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];
        let verb = if faults.contains(&signal) { "crashed with" } else { "was ended by" };
        match signal_hook::low_level::signal_name(signal) {
            Some(name) => write!(out, "{verb} signal {signal} ({name})"),
            None => write!(out, "{verb} signal {signal}"),
        }
    }
}

/// A folder that only this user can enter, fit to hold a socket and to stand in a search path.
pub(crate) fn private_folder() -> io::Result<TempDir> {
    // A socket's whole path must fit in about 104 bytes.
    const LONGEST_PARENT: usize = 70;
    let usual = env::temp_dir();
    let bytes = usual.as_os_str().as_bytes();
    let is_fit = usual.is_absolute() && bytes.len() <= LONGEST_PARENT && !bytes.contains(&b':');
    tempfile::Builder::new()
        .prefix(FOLDER_PREFIX)
        .permissions(fs::Permissions::from_mode(0o700))
        .tempdir_in(if is_fit { usual } else { PathBuf::from("/tmp") })
}

/// Gives the app a process group, so that all of it can be ended together.
pub(crate) fn set_apart(command: &mut Command) {
    command.process_group(0);
    // A background group that reads the terminal is stopped.
    if io::stdin().is_terminal() {
        command.stdin(Stdio::null());
    }
}

/// The processes of one launch: its group, and those that left the group but were started with
/// its socket in their environment, as the children of `setsid` and `timeout` are.
pub(crate) struct Family {
    group: u32,
    mark: Vec<u8>,
}

pub(crate) struct Member {
    pub id: u32,
    pub processor_time: Duration,
}

impl Family {
    pub fn new(leader: u32, socket: &Path) -> Self {
        let mark = [SOCKET_VARIABLE.as_bytes(), b"=", socket.as_os_str().as_bytes()].concat();
        Self { group: leader, mark }
    }

    /// Those that still run. One that has ended but was never waited for is not among them.
    pub fn members(&self) -> Vec<Member> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter_map(|id| self.member(id)).collect()
    }

    fn member(&self, id: u32) -> Option<Member> {
        const TICK: Duration = Duration::from_millis(10);
        let stat = fs::read(format!("/proc/{id}/stat")).ok()?;
        let stat = String::from_utf8_lossy(&stat);
        // The fields follow the program's name, which may hold anything.
        let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
        let number = |at: usize| fields.get(at)?.parse::<u32>().ok();
        let is_marked = || {
            let variables = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
            variables.split(|byte| *byte == 0).any(|variable| variable == self.mark)
        };
        if *fields.first()? == "Z" || !(number(2)? == self.group || is_marked()) {
            return None;
        }
        Some(Member { id, processor_time: TICK * number(11)?.saturating_add(number(12)?) })
    }
}

/// Asks a process to end or, with `force`, ends it.
pub(crate) fn end(id: u32, force: bool) {
    let signals: &[i32] = if force { &[libc::SIGKILL] } else { &[libc::SIGTERM, libc::SIGCONT] };
    for signal in signals {
        // SAFETY: `kill` touches no memory. It fails harmlessly if the process has gone.
        unsafe { libc::kill(id as libc::pid_t, *signal) };
    }
}
