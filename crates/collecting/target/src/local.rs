//! An app that runs on this machine.

use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, io, thread};

use drawscope_protocol::SOCKET_VARIABLE;
use socket2::{Domain, SockAddr, Socket, Type};

use crate::app::App;
use crate::claim::Claim;
use crate::connections::{Connections, Source};
use crate::system::{self, Family};
use crate::{Exit, Gles, Launch, LaunchError, layer, leftovers};

/// How long an app has to end by itself once asked, and then once forced.
pub(crate) const GRACE: Duration = Duration::from_secs(2);
pub(crate) const SOCKET_FILE: &str = "socket";

pub(crate) struct LocalApp {
    child: Child,
    family: Family,
    claim: Claim,
    notes: Vec<String>,
}

pub(crate) fn launch(
    launch: &Launch,
    variables: &[(&str, &std::ffi::OsStr)],
) -> Result<(LocalApp, Source), LaunchError> {
    let claim = Claim::new(launch.owner.as_deref()).map_err(LaunchError::Folder)?;
    let notes = leftovers::clear(claim.folder(), launch.owner.as_deref());
    match start(launch, variables, claim.folder()) {
        Ok((child, family, source)) => Ok((LocalApp { child, family, claim, notes }, source)),
        Err(cause) if notes.is_empty() => Err(cause),
        Err(cause) => Err(LaunchError::AfterClearing { notes, cause: Box::new(cause) }),
    }
}

fn start(
    launch: &Launch,
    variables: &[(&str, &std::ffi::OsStr)],
    folder: &Path,
) -> Result<(Child, Family, Source), LaunchError> {
    let (program, arguments) = launch.command.split_first().ok_or(LaunchError::NoProgram)?;
    let socket = folder.join(SOCKET_FILE);
    let source = listen(&socket).map_err(LaunchError::Folder)?;

    let mut process = Command::new(program);
    process.args(arguments).stdout(io::stderr()).env(SOCKET_VARIABLE, &socket);
    if !matches!(launch.gles, Gles::Alone(_)) {
        launch.layer.install(folder)?;
        process.envs(layer::environment(folder, |name| env::var_os(name)));
    }
    process.envs(launch.gles.install(folder, |name| env::var_os(name))?);
    process.envs(variables.iter().copied());
    if !launch.shares_stdin {
        process.stdin(Stdio::null());
    }
    system::set_apart(&mut process);
    let cannot_start = |cause: io::Error| {
        let program = program.display().to_string();
        match cause.kind() {
            io::ErrorKind::NotFound => LaunchError::NotFound { program },
            _ => LaunchError::CannotStart { program, cause },
        }
    };
    let child = process.spawn().map_err(cannot_start)?;
    let family = Family::new(&child, &socket).map_err(cannot_start)?;
    Ok((child, family, source))
}

fn listen(path: &Path) -> io::Result<Source> {
    let listener = Socket::new(Domain::UNIX, Type::STREAM, None)?;
    listener.bind(&SockAddr::unix(path)?)?;
    listener.listen(128)?;
    listener.set_nonblocking(true)?;
    Ok(Box::new(move || listener.accept().ok().map(|(socket, _)| socket)))
}

impl App for LocalApp {
    fn process_id(&self) -> u32 {
        self.child.id()
    }

    fn exit(&mut self, wait: Duration, _is_connected: bool) -> Option<Exit> {
        let started = Instant::now();
        loop {
            let status = self.child.try_wait().ok()?;
            if status.is_some() || started.elapsed() >= wait {
                return status.map(Exit::Status);
            }
            thread::sleep(Duration::from_millis(5));
        }
    }

    fn has_processes(&self) -> bool {
        self.family.is_running()
    }

    fn processor_time(&self) -> Duration {
        self.family.processor_time()
    }

    fn end(&mut self, connections: &mut Connections) {
        for force in [false, true] {
            self.family.end(force);
            // An app that handles the signal cannot act on it while its layer holds it.
            connections.close_all();
            let started = Instant::now();
            while started.elapsed() < GRACE {
                if self.exit(Duration::ZERO, false).is_some() && !self.has_processes() {
                    return;
                }
                thread::sleep(Duration::from_millis(20));
            }
        }
    }

    /// The layer's files stay for the processes that the app starts later.
    fn leave_running(&mut self) {
        if self.has_processes() {
            self.claim.disown();
        }
    }

    fn notes(&self) -> &[String] {
        &self.notes
    }
}
