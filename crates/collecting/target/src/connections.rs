//! Accepts the layers' connections and merges what they say into one queue.

use std::collections::{HashMap, VecDeque};
use std::io::{self, BufReader};
use std::net::Shutdown;
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use drawscope_protocol::{Command, Event};
use socket2::Socket;

use crate::Message;

/// How soon a new connection is noticed.
const ACCEPT_INTERVAL: Duration = Duration::from_millis(10);
/// A layer that takes no bytes for this long is stopped or stuck.
const WRITE_LIMIT: Duration = Duration::from_secs(10);

/// One device of one process. Ids rise in the order of connecting.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ConnectionId(u32);

/// Gives a layer's new connection, if one is waiting.
pub(crate) type Source = Box<dyn FnMut() -> Option<Socket> + Send>;

type Arrival = (ConnectionId, Message);

pub(crate) struct Connections {
    source: Option<Source>,
    open: HashMap<ConnectionId, Socket>,
    accepted: u32,
    sender: SyncSender<Arrival>,
    arrivals: Receiver<Arrival>,
    /// What others said while one connection was listened to.
    set_aside: VecDeque<Arrival>,
}

impl Connections {
    pub fn new(source: Source) -> Self {
        let (sender, arrivals) = mpsc::sync_channel(256);
        let (open, set_aside) = Default::default();
        Self { source: Some(source), open, accepted: 0, sender, arrivals, set_aside }
    }

    /// The next message, from `only` if that is given.
    pub fn next(&mut self, only: Option<ConnectionId>, wait: Duration) -> Option<Arrival> {
        let is_wanted = |arrival: &Arrival| only.is_none_or(|id| id == arrival.0);
        let started = Instant::now();
        let arrival = loop {
            if let Some(at) = self.set_aside.iter().position(is_wanted) {
                break self.set_aside.remove(at)?;
            }
            self.accept();
            let left = wait.saturating_sub(started.elapsed());
            match self.arrivals.recv_timeout(left.min(ACCEPT_INTERVAL)) {
                Ok(arrival) if is_wanted(&arrival) => break arrival,
                Ok(arrival) => self.set_aside.push_back(arrival),
                Err(_) => {}
            }
            if left.is_zero() {
                return None;
            }
        };
        if let (id, Message::Closed(_)) = &arrival {
            self.close(*id);
            self.open.remove(id);
        }
        Some(arrival)
    }

    fn accept(&mut self) {
        while let Some(stream) = self.source.as_mut().and_then(|source| source()) {
            let id = ConnectionId(self.accepted);
            self.accepted += 1;
            // Without a reader the stream is dropped, which lets that process go on alone.
            if self.start_reader(id, &stream).is_ok() {
                self.open.insert(id, stream);
            }
        }
    }

    fn start_reader(&self, id: ConnectionId, stream: &Socket) -> io::Result<()> {
        // On Windows it takes after its listener.
        stream.set_nonblocking(false)?;
        stream.set_write_timeout(Some(WRITE_LIMIT))?;
        let mut reader = BufReader::with_capacity(1 << 16, stream.try_clone()?);
        let sender = self.sender.clone();
        thread::Builder::new().name(format!("layer-{}", id.0)).spawn(move || {
            let error = loop {
                match drawscope_protocol::receive::<Event>(&mut reader) {
                    Ok(event) => {
                        if sender.send((id, Message::Event(event))).is_err() {
                            return;
                        }
                    }
                    Err(error) => break error,
                }
            };
            let fault = (error.kind() == io::ErrorKind::InvalidData).then(|| error.to_string());
            // If nobody listens any more, nobody needs to know.
            let _ = sender.send((id, Message::Closed(fault)));
        })?;
        Ok(())
    }

    /// A failure closes the connection, and is reported as that.
    pub fn send(&mut self, id: ConnectionId, command: &Command) {
        let sent = self.open.get_mut(&id).map(|stream| drawscope_protocol::send(stream, command));
        if let Some(Err(_)) = sent {
            self.close(id);
        }
    }

    pub fn close(&mut self, id: ConnectionId) {
        if let Some(stream) = self.open.get(&id) {
            // It fails only if the other end has closed already.
            let _ = stream.shutdown(Shutdown::Both);
        }
    }

    /// Lets every layer go, and turns later ones away.
    pub fn close_all(&mut self) {
        self.source = None;
        for id in self.open.keys().copied().collect::<Vec<_>>() {
            self.close(id);
        }
        self.open.clear();
    }

    pub fn any_open(&mut self) -> bool {
        self.accept();
        !self.open.is_empty()
    }
}
