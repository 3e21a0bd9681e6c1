//! Calls to the service's producer port: frames of a length and an `IPCFrame`, on a Unix socket.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Duration;

use rustc_hash::FxHashMap;

use crate::wire::{Encode, Field, fields};

const PATIENCE: Duration = Duration::from_secs(2);
const MAX_UNSENT_BYTES: usize = 16 << 20;

mod field {
    pub const REQUEST_ID: u32 = 2;
    pub const BIND: u32 = 3;
    pub const BIND_REPLY: u32 = 4;
    pub const CALL: u32 = 5;
    pub const CALL_REPLY: u32 = 6;

    pub const SERVICE_NAME: u32 = 1;
    pub const SUCCESS: u32 = 1;
    pub const BOUND_SERVICE: u32 = 2;
    pub const METHODS: u32 = 3;
    pub const METHOD_ID: u32 = 1;
    pub const METHOD_NAME: u32 = 2;

    pub const CALLED_SERVICE: u32 = 1;
    pub const CALLED_METHOD: u32 = 2;
    pub const ARGUMENTS: u32 = 3;
    pub const DROP_REPLY: u32 = 4;
    pub const RESULT: u32 = 3;
}

pub struct Port {
    socket: UnixStream,
    service: u64,
    methods: FxHashMap<Vec<u8>, u64>,
    last_request: u64,
    /// The call whose replies never end, and those that have come.
    subscription: (u64, Vec<Vec<u8>>),
    unsent: VecDeque<u8>,
    received: Vec<u8>,
}

impl Port {
    pub fn connect(path: &Path) -> io::Result<Self> {
        let socket = UnixStream::connect(path)?;
        socket.set_read_timeout(Some(PATIENCE))?;
        socket.set_write_timeout(Some(PATIENCE))?;
        let mut port = Self {
            socket,
            service: 0,
            methods: FxHashMap::default(),
            last_request: 0,
            subscription: Default::default(),
            unsent: VecDeque::new(),
            received: Vec::new(),
        };
        port.frame(field::BIND, |out| out.bytes(field::SERVICE_NAME, b"ProducerPort"));
        let reply = port.await_reply(field::BIND_REPLY)?;
        port.service = number_in(&reply, field::BOUND_SERVICE).unwrap_or_default();
        port.methods.extend(bytes_in(&reply, field::METHODS).filter_map(|method| {
            Some((
                bytes_in(method, field::METHOD_NAME).next()?.to_vec(),
                number_in(method, field::METHOD_ID)?,
            ))
        }));
        Ok(port)
    }

    pub fn start_waiting(&self) -> io::Result<()> {
        self.socket.set_nonblocking(false)
    }

    pub fn stop_waiting(&self) -> io::Result<()> {
        self.socket.set_nonblocking(true)
    }

    /// Only while waiting is on.
    pub fn ask(
        &mut self,
        method: &str,
        arguments: impl FnOnce(&mut Vec<u8>),
    ) -> io::Result<Vec<u8>> {
        self.call(method, false, arguments)?;
        let reply = self.await_reply(field::CALL_REPLY)?;
        Ok(bytes_in(&reply, field::RESULT).next().unwrap_or_default().to_vec())
    }

    pub fn tell(&mut self, method: &str, arguments: impl FnOnce(&mut Vec<u8>)) -> io::Result<()> {
        self.call(method, true, arguments)
    }

    /// The replies come from [`exchange`](Self::exchange).
    pub fn subscribe(&mut self, method: &str) -> io::Result<()> {
        self.call(method, false, |_| {})?;
        self.subscription.0 = self.last_request;
        Ok(())
    }

    pub fn is_backed_up(&self) -> bool {
        self.unsent.len() > MAX_UNSENT_BYTES
    }

    /// Sends and receives what the socket allows at once.
    pub fn exchange(&mut self) -> io::Result<Vec<Vec<u8>>> {
        self.push()?;
        while self.next_reply()?.is_some() {}
        Ok(std::mem::take(&mut self.subscription.1))
    }

    pub fn push(&mut self) -> io::Result<()> {
        while !self.unsent.is_empty() {
            match self.socket.write(self.unsent.as_slices().0) {
                Ok(count) => drop(self.unsent.drain(..count)),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => break,
                Err(cause) => return Err(cause),
            }
        }
        Ok(())
    }

    fn call(
        &mut self,
        name: &str,
        drops_reply: bool,
        arguments: impl FnOnce(&mut Vec<u8>),
    ) -> io::Result<()> {
        let unknown = || io::Error::other(format!("the service has no method {name}"));
        let (service, method) =
            (self.service, *self.methods.get(name.as_bytes()).ok_or_else(unknown)?);
        self.frame(field::CALL, |out| {
            out.number(field::CALLED_SERVICE, service);
            out.number(field::CALLED_METHOD, method);
            out.message(field::ARGUMENTS, arguments);
            out.number(field::DROP_REPLY, drops_reply.into());
        });
        Ok(())
    }

    fn frame(&mut self, kind: u32, fill: impl FnOnce(&mut Vec<u8>)) {
        self.last_request += 1;
        let mut frame = Vec::new();
        frame.number(field::REQUEST_ID, self.last_request);
        frame.message(kind, fill);
        self.unsent.extend((frame.len() as u32).to_le_bytes());
        self.unsent.extend(&frame);
    }

    fn await_reply(&mut self, kind: u32) -> io::Result<Vec<u8>> {
        self.push()?;
        let silent = || io::Error::new(ErrorKind::TimedOut, "the service does not answer");
        let frame = self.next_reply()?.ok_or_else(silent)?;
        let reply =
            bytes_in(&frame, kind).find(|reply| number_in(reply, field::SUCCESS) == Some(1));
        reply.map(<[u8]>::to_vec).ok_or_else(|| io::Error::other("the service refused"))
    }

    /// The next frame that is not the subscription's, unless the socket runs dry.
    fn next_reply(&mut self) -> io::Result<Option<Vec<u8>>> {
        loop {
            let length = self.received.first_chunk().map(|it| u32::from_le_bytes(*it) as usize);
            if let Some(frame) = length.and_then(|length| self.received[4..].get(..length)) {
                let frame = frame.to_vec();
                self.received.drain(..4 + frame.len());
                if number_in(&frame, field::REQUEST_ID) != Some(self.subscription.0) {
                    return Ok(Some(frame));
                }
                let results =
                    bytes_in(&frame, field::CALL_REPLY).flat_map(|it| bytes_in(it, field::RESULT));
                self.subscription.1.extend(results.map(<[u8]>::to_vec));
                continue;
            }
            let mut bytes = [0; 4096];
            match self.socket.read(&mut bytes) {
                Ok(0) => return Err(io::Error::other("the service hung up")),
                Ok(count) => self.received.extend(&bytes[..count]),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) if cause.kind() == ErrorKind::WouldBlock => return Ok(None),
                Err(cause) => return Err(cause),
            }
        }
    }
}

pub fn number_in(message: &[u8], wanted: u32) -> Option<u64> {
    fields(message).flatten().find_map(|field| match field {
        (number, Field::Number(value)) if number == wanted => Some(value),
        _ => None,
    })
}

pub fn bytes_in(message: &[u8], wanted: u32) -> impl Iterator<Item = &[u8]> {
    fields(message).flatten().filter_map(move |field| match field {
        (number, Field::Bytes(value)) if number == wanted => Some(value),
        _ => None,
    })
}
