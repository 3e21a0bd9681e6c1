//! Everything that is particular to Unix: process groups and signals.
#![allow(unsafe_code)]

use std::io::{self, IsTerminal};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, iter, process, thread};

use drawscope_protocol::SOCKET_VARIABLE;
use tempfile::TempDir;

use crate::LIBRARY_FILE;
use crate::android::GLES_LAYER_FILE;
use crate::claim::FOLDER_PREFIX;
use crate::local::GRACE;
use crate::stat::{self, Stat};

pub(crate) const INTERRUPTS: [i32; 3] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP];

/// What a signal did to a process, if one ended it.
pub(crate) fn unnatural_end(status: ExitStatus) -> Option<String> {
    let signal = status.signal()?;
    let faults = [libc::SIGSEGV, libc::SIGABRT, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];
    let verb = if faults.contains(&signal) { "crashed with" } else { "was ended by" };
    Some(match signal_hook::low_level::signal_name(signal) {
        Some(name) => format!("{verb} signal {signal} ({name})"),
        None => format!("{verb} signal {signal}"),
    })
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

pub(crate) fn is_own(file: &fs::Metadata) -> bool {
    // SAFETY: it takes no argument and cannot fail.
    file.uid() == unsafe { libc::geteuid() }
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

struct Member {
    id: u32,
    processor_time: Duration,
}

/// Whether the app that was given this socket still runs.
pub(crate) fn is_in_use(socket: &Path) -> bool {
    Family::of(u32::MAX, socket).is_running()
}

/// Of the processes that were given this socket, ends those that use the GPU through a layer, and
/// names them. The others may be anything by now, such as the terminal that this process runs in.
pub(crate) fn end_abandoned(socket: &Path) -> Vec<String> {
    let family = Family::of(u32::MAX, socket);
    let parent = |id: &u32| stat_of(*id).map(|stat| stat.parent);
    let spared: Vec<u32> = iter::successors(Some(process::id()), parent).collect();
    let mut doomed: Vec<u32> = family.members().iter().map(|member| member.id).collect();
    doomed.retain(|id| !spared.contains(id) && uses_a_layer(*id));
    let name = |id: &u32| {
        let name = fs::read(format!("/proc/{id}/comm")).unwrap_or_default();
        format!("{} (process {id})", String::from_utf8_lossy(&name).trim_end().escape_debug())
    };
    let names = doomed.iter().map(name).collect();
    for force in [false, true] {
        doomed.iter().for_each(|id| end(*id, force));
        let started = Instant::now();
        while !doomed.is_empty() && started.elapsed() < GRACE {
            thread::sleep(Duration::from_millis(20));
            doomed.retain(|id| family.member(*id).is_some());
        }
    }
    names
}

/// Only an app that uses Vulkan loads that layer. The other is preloaded into every process, so it
/// counts beside an EGL driver, which libglvnd loads on first use.
fn uses_a_layer(id: u32) -> bool {
    let maps = fs::read(format!("/proc/{id}/maps")).unwrap_or_default();
    let maps = String::from_utf8_lossy(&maps);
    let has = |file: &str| {
        maps.lines().any(|line| line.rsplit('/').next().is_some_and(|it| it.starts_with(file)))
    };
    has(LIBRARY_FILE) || (has(GLES_LAYER_FILE) && ["libEGL_", "libmali"].into_iter().any(has))
}

/// Asks a process to end or, with `force`, ends it.
fn end(id: u32, force: bool) {
    let signals: &[i32] = if force { &[libc::SIGKILL] } else { &[libc::SIGTERM, libc::SIGCONT] };
    for signal in signals {
        // SAFETY: `kill` touches no memory. It fails harmlessly if the process has gone.
        unsafe { libc::kill(id as libc::pid_t, *signal) };
    }
}

fn stat_of(id: u32) -> Option<Stat> {
    stat::parse(&String::from_utf8_lossy(&fs::read(format!("/proc/{id}/stat")).ok()?))
}

impl Family {
    pub fn new(leader: &Child, socket: &Path) -> io::Result<Self> {
        Ok(Self::of(leader.id(), socket))
    }

    fn of(group: u32, socket: &Path) -> Self {
        let mark = [SOCKET_VARIABLE.as_bytes(), b"=", socket.as_os_str().as_bytes()].concat();
        Self { group, mark }
    }

    pub fn is_running(&self) -> bool {
        !self.members().is_empty()
    }

    pub fn processor_time(&self) -> Duration {
        self.members().iter().map(|member| member.processor_time).sum()
    }

    /// Asks its processes to end or, with `force`, ends them.
    pub fn end(&self, force: bool) {
        self.members().iter().for_each(|member| end(member.id, force));
    }

    /// Those that still run.
    fn members(&self) -> Vec<Member> {
        let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
        let ids = entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok());
        ids.filter_map(|id| self.member(id)).collect()
    }

    fn member(&self, id: u32) -> Option<Member> {
        let stat = stat_of(id)?;
        let is_marked = || {
            let variables = fs::read(format!("/proc/{id}/environ")).unwrap_or_default();
            variables.split(|byte| *byte == 0).any(|variable| variable == self.mark)
        };
        (!stat.is_zombie && (stat.group == self.group || is_marked()))
            .then_some(Member { id, processor_time: stat.processor_time })
    }
}
