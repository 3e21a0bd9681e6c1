//! The socket to the host.

use std::io::{self, BufRead, BufReader};
use std::os::unix::net::UnixStream;

use drawscope_protocol::{Command, Event, HOST_SILENCE_LIMIT, SOCKET_VARIABLE};

pub fn is_host_named() -> bool {
    std::env::var_os(SOCKET_VARIABLE).is_some()
}

pub struct Connection(BufReader<UnixStream>);

impl Connection {
    pub fn open() -> io::Result<Self> {
        let path = std::env::var_os(SOCKET_VARIABLE).ok_or(io::ErrorKind::NotFound)?;
        let stream = UnixStream::connect(path)?;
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
