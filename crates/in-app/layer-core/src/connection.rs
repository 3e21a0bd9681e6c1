//! The socket to the host.

use std::ffi::OsStr;
use std::io::{self, BufRead, BufReader};
#[cfg(unix)]
use std::os::unix::net::UnixStream as Stream;

use drawscope_protocol::{Command, Event, HOST_SILENCE_LIMIT, SOCKET_VARIABLE};
#[cfg(windows)]
use socket2::Socket as Stream;

use crate::setting;

/// A host that asks for a trace holds no conversation.
pub fn is_host_named() -> bool {
    setting(SOCKET_VARIABLE).is_some() && setting(drawscope_protocol::TRACE_VARIABLE).is_none()
}

pub struct Connection(BufReader<Stream>);

#[cfg(unix)]
fn reach(address: &OsStr) -> io::Result<Stream> {
    match address.to_str().and_then(|text| text.strip_prefix(drawscope_protocol::LISTEN_MARK)) {
        Some(name) => crate::listen::wait_for_host(name),
        None => Stream::connect(address),
    }
}

#[cfg(windows)]
fn reach(address: &OsStr) -> io::Result<Stream> {
    let stream = Stream::new(socket2::Domain::UNIX, socket2::Type::STREAM, None)?;
    stream.connect(&socket2::SockAddr::unix(address)?)?;
    Ok(stream)
}

impl Connection {
    pub fn open() -> io::Result<Self> {
        let stream = reach(
            &setting(SOCKET_VARIABLE).filter(|_| is_host_named()).ok_or(io::ErrorKind::NotFound)?,
        )?;
        stream.set_read_timeout(Some(HOST_SILENCE_LIMIT))?;
        stream.set_write_timeout(Some(HOST_SILENCE_LIMIT))?;
        Ok(Self(BufReader::new(stream)))
    }

    pub fn send(&mut self, event: &Event) -> io::Result<()> {
        drawscope_protocol::send(self.0.get_mut(), event)
    }

    pub fn receive(&mut self) -> io::Result<Command> {
        drawscope_protocol::receive(&mut self.0)
    }

    /// The next command, if one has begun to arrive.
    pub fn poll(&mut self) -> io::Result<Option<Command>> {
        self.0.get_ref().set_nonblocking(true)?;
        let arrived = self.0.fill_buf().map(drop);
        self.0.get_ref().set_nonblocking(false)?;
        match arrived {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(None),
            _ => self.receive().map(Some),
        }
    }
}
