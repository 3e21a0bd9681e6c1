//! Waits for the host on an abstract socket, since adb can call into an app but an app cannot
//! call out.
//!
//! The name is held only until one call has been taken, so the processes of an app take turns
//! with it, and nothing is left listening.
#![allow(unsafe_code)]

use std::io;
#[cfg(target_os = "android")]
use std::os::android::net::SocketAddrExt;
use std::os::fd::AsRawFd;
#[cfg(target_os = "linux")]
use std::os::linux::net::SocketAddrExt;
use std::os::unix::net::{SocketAddr, UnixListener, UnixStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use crate::log;

const PATIENCE: Duration = Duration::from_secs(15);
const LOOK_INTERVAL: Duration = Duration::from_millis(5);
const ROOT: u32 = 0;
/// adbd runs as this user.
const SHELL: u32 = 2000;

/// After a pulled cable the app still gets the layer, and must not wait at every instance.
static HAS_WAITED_IN_VAIN: AtomicBool = AtomicBool::new(false);

pub fn wait_for_host(name: &str) -> io::Result<UnixStream> {
    let address = SocketAddr::from_abstract_name(name)?;
    let (started, mut listener) = (Instant::now(), None);
    while started.elapsed() < PATIENCE && !HAS_WAITED_IN_VAIN.load(Ordering::Relaxed) {
        match take_call(&mut listener, &address) {
            Ok(stream) => match caller(&stream) {
                Ok(user) if may_call(user) => return Ok(stream),
                user => log(format_args!("hung up on a call from user {user:?}")),
            },
            Err(cause) => match cause.kind() {
                io::ErrorKind::AddrInUse
                | io::ErrorKind::WouldBlock
                | io::ErrorKind::ConnectionAborted => thread::sleep(LOOK_INTERVAL),
                _ => return Err(cause),
            },
        }
    }
    HAS_WAITED_IN_VAIN.store(true, Ordering::Relaxed);
    Err(io::ErrorKind::TimedOut.into())
}

fn take_call(listener: &mut Option<UnixListener>, address: &SocketAddr) -> io::Result<UnixStream> {
    let listener = match listener {
        Some(listener) => listener,
        none => none.insert(UnixListener::bind_addr(address)?),
    };
    listener.set_nonblocking(true)?;
    Ok(listener.accept()?.0)
}

/// An abstract socket has no file permissions, and a host can read all that the app draws.
fn may_call(user: u32) -> bool {
    // SAFETY: the call has no requirements.
    [ROOT, SHELL, unsafe { libc::geteuid() }].contains(&user)
}

fn caller(stream: &UnixStream) -> io::Result<u32> {
    let mut peer = libc::ucred { pid: 0, uid: u32::MAX, gid: u32::MAX };
    let mut size = size_of_val(&peer) as libc::socklen_t;
    let (socket, out) = (stream.as_raw_fd(), (&raw mut peer).cast());
    // SAFETY: the socket is open, and `out` has room for `size` bytes.
    match unsafe { libc::getsockopt(socket, libc::SOL_SOCKET, libc::SO_PEERCRED, out, &mut size) } {
        0 => Ok(peer.uid),
        _ => Err(io::Error::last_os_error()),
    }
}

#[cfg(test)]
mod tests {
    use std::io::{Read, Write};

    use super::*;

    /// Calls as `user`, and gives what the other end said before it hung up.
    fn call_as(user: Option<u32>, name: &str) -> String {
        let address = SocketAddr::from_abstract_name(name).unwrap();
        let call = move || {
            if let Some(user) = user {
                // SAFETY: it touches no memory. Unlike libc's wrapper, it changes this thread alone.
                assert_eq!(unsafe { libc::syscall(libc::SYS_setresuid, user, user, user) }, 0);
            }
            let mut stream = loop {
                match UnixStream::connect_addr(&address) {
                    Ok(stream) => break stream,
                    Err(_) => thread::sleep(LOOK_INTERVAL),
                }
            };
            let mut said = String::new();
            stream.read_to_string(&mut said).unwrap();
            said
        };
        thread::spawn(call).join().unwrap()
    }

    fn greet_one(name: &str) -> thread::JoinHandle<()> {
        let name = name.to_owned();
        thread::spawn(move || wait_for_host(&name).unwrap().write_all(b"hello").unwrap())
    }

    #[test]
    fn only_the_shell_root_and_the_apps_own_user_are_greeted() {
        let name = format!("drawscope-test-{}", std::process::id());
        let layer = greet_one(&name);
        assert_eq!(call_as(None, &name), "hello");
        layer.join().unwrap();

        // SAFETY: the call has no requirements.
        if unsafe { libc::geteuid() } != ROOT {
            eprintln!("SKIPPED: only root can call as other users");
            return assert!(may_call(SHELL) && may_call(ROOT) && !may_call(10_123));
        }
        let layer = greet_one(&name);
        assert_eq!(call_as(Some(10_123), &name), "");
        assert_eq!(call_as(Some(SHELL), &name), "hello");
        layer.join().unwrap();
    }
}
