//! Adds packets to a system-wide trace, as a producer of Perfetto's service, `traced`.
//!
//! Perfetto's own library takes minutes of C++ to compile. Here the service's orders are read
//! whenever there is something to send, and the packets go through the socket instead of shared
//! memory, as they do from a virtual machine.

mod chunks;
mod port;

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

use self::port::{Port, bytes_in, number_in};
use crate::wire::{Encode, Field, fields};

const DATA_SOURCE: &str = "track_event";

/// The fields of the producer port's messages.
mod field {
    pub const PRODUCER_NAME: u32 = 3;
    /// In the reply to a new producer. It came with packets through the socket.
    pub const EMULATES_SHARED_MEMORY: u32 = 3;
    pub const DESCRIPTOR: u32 = 1;
    /// Of a data source and of a category.
    pub const NAME: u32 = 1;
    pub const HANDLES_STATE_CLEAR: u32 = 4;
    pub const TRACK_EVENT_DESCRIPTOR: u32 = 6;
    pub const NO_FLUSH: u32 = 9;
    pub const CATEGORIES: u32 = 1;

    pub const START: u32 = 1;
    pub const STOP: u32 = 2;
    pub const FLUSH: u32 = 5;
    pub const CLEAR_STATE: u32 = 7;
    pub const INSTANCE_ID: u32 = 1;
    pub const CONFIG: u32 = 2;
    pub const FLUSH_REQUEST_ID: u32 = 2;
    pub const TARGET_BUFFER: u32 = 2;
    pub const TRACK_EVENT_CONFIG: u32 = 113;
    pub const DISABLED_CATEGORIES: u32 = 1;
    pub const ENABLED_CATEGORIES: u32 = 2;

    pub const CHUNKS: u32 = 1;
    pub const FLUSH_DONE: u32 = 3;
    pub const CHUNK_BUFFER: u32 = 3;
    pub const CHUNK_DATA: u32 = 4;
}

pub struct Traced {
    port: Port,
    category: &'static str,
    /// Only the first of several sessions at once is served.
    session: Option<Session>,
}

struct Session {
    instance: u64,
    buffer: u64,
    writers: FxHashMap<u16, Writer>,
}

#[derive(Default)]
struct Writer {
    next_chunk: u32,
    /// The service has all that this writer said since its sequence last restarted.
    is_whole: bool,
    /// The service's ring buffer may soon overwrite that.
    should_restart: bool,
}

impl Traced {
    /// Where the service listens, unless `PERFETTO_PRODUCER_SOCK_NAME` names another place.
    pub fn default_socket() -> PathBuf {
        let path = match () {
            _ if cfg!(target_os = "android") => "/dev/socket/traced_producer",
            _ if Path::new("/run/perfetto").is_dir() => "/run/perfetto/traced-producer.sock",
            _ => "/tmp/perfetto-producer",
        };
        path.into()
    }

    /// Offers `category` of the data source `track_event`. It waits for the service, briefly.
    pub fn connect(socket: &Path, producer: &str, category: &'static str) -> io::Result<Self> {
        let mut port = Port::connect(socket)?;
        let reply = port.ask("InitializeConnection", |out| {
            out.bytes(field::PRODUCER_NAME, producer.as_bytes())
        })?;
        if number_in(&reply, field::EMULATES_SHARED_MEMORY).is_none() {
            return Err(io::Error::other(
                "this traced is too old to take packets through its socket",
            ));
        }
        port.subscribe("GetAsyncCommand")?;
        port.ask("RegisterDataSource", |out| {
            out.message(field::DESCRIPTOR, |out| {
                out.bytes(field::NAME, DATA_SOURCE.as_bytes());
                out.number(field::HANDLES_STATE_CLEAR, 1);
                // An idle app would keep the service waiting for the answer.
                out.number(field::NO_FLUSH, 1);
                out.message(field::TRACK_EVENT_DESCRIPTOR, |out| {
                    out.message(field::CATEGORIES, |out| {
                        out.bytes(field::NAME, category.as_bytes())
                    });
                });
            });
        })?;
        // Once this is answered, a session that is running has been announced.
        port.ask("Sync", |_| {})?;
        port.stop_waiting()?;
        Ok(Self { port, category, session: None })
    }

    /// Sends the bytes of an [unnumbered](crate::Sequence::unnumbered) sequence, or drops them if
    /// no session wants them or the service lags. It never waits.
    ///
    /// `writer` stands for the sequence, from 1 to 1023. `is_start` says that the bytes begin with
    /// a restart. Returns whether the sequence must restart now.
    pub fn send(&mut self, writer: u16, bytes: &[u8], is_start: bool) -> io::Result<bool> {
        for order in self.port.exchange()? {
            self.obey(&order)?;
        }
        let Some(Session { buffer, writers, .. }) = &mut self.session else { return Ok(true) };
        let state = writers.entry(writer).or_default();
        state.is_whole |= is_start;
        if state.is_whole && self.port.is_backed_up() {
            // The gap in the numbers tells the trace's reader of the loss.
            (state.is_whole, state.next_chunk) = (false, state.next_chunk.wrapping_add(1));
        }
        if state.is_whole {
            for chunk in chunks::cut(bytes, writer, &mut state.next_chunk) {
                self.port.tell("CommitData", |out| {
                    out.message(field::CHUNKS, |out| {
                        out.number(field::CHUNK_BUFFER, *buffer);
                        out.bytes(field::CHUNK_DATA, &chunk);
                    });
                })?;
            }
            self.port.push()?;
        }
        Ok(std::mem::take(&mut state.should_restart) || !state.is_whole)
    }

    /// Waits, briefly, until the service has taken all that was sent.
    pub fn drain(&mut self) -> io::Result<()> {
        self.port.start_waiting()?;
        self.port.ask("Sync", |_| {})?;
        self.port.stop_waiting()
    }

    fn obey(&mut self, order: &[u8]) -> io::Result<()> {
        for (kind, body) in fields(order).flatten() {
            let Field::Bytes(body) = body else { continue };
            let instance = number_in(body, field::INSTANCE_ID).unwrap_or_default();
            let config = bytes_in(body, field::CONFIG).next().unwrap_or_default();
            match (kind, &mut self.session) {
                (field::START, None) if is_enabled(config, self.category) => {
                    let buffer = number_in(config, field::TARGET_BUFFER).unwrap_or_default();
                    self.session =
                        Some(Session { instance, buffer, writers: FxHashMap::default() });
                }
                (field::STOP, Some(session)) if session.instance == instance => self.session = None,
                (field::CLEAR_STATE, Some(session)) => {
                    session.writers.values_mut().for_each(|writer| writer.should_restart = true);
                }
                (field::FLUSH, _) => {
                    let request = number_in(body, field::FLUSH_REQUEST_ID).unwrap_or_default();
                    self.port.tell("CommitData", |out| out.number(field::FLUSH_DONE, request))?;
                }
                _ => {}
            }
        }
        Ok(())
    }
}

/// An exact name decides before a pattern does, and enabling before disabling.
fn is_enabled(config: &[u8], category: &str) -> bool {
    let config = bytes_in(config, field::TRACK_EVENT_CONFIG).next().unwrap_or_default();
    let matches = |pattern: &[u8], is_exact: bool| match pattern.strip_suffix(b"*") {
        Some(prefix) => !is_exact && category.as_bytes().starts_with(prefix),
        None => pattern == category.as_bytes(),
    };
    let lists = [(field::ENABLED_CATEGORIES, true), (field::DISABLED_CATEGORIES, false)];
    let decide = |is_exact| {
        lists.iter().find(|(list, _)| bytes_in(config, *list).any(|it| matches(it, is_exact)))
    };
    decide(true).or_else(|| decide(false)).is_none_or(|(_, is_enabled)| *is_enabled)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sessions_categories_decide_whether_it_is_served() {
        let serves = |enabled: &[&str], disabled: &[&str]| {
            let mut config = Vec::new();
            config.message(field::TRACK_EVENT_CONFIG, |out| {
                enabled.iter().for_each(|it| out.bytes(field::ENABLED_CATEGORIES, it.as_bytes()));
                disabled.iter().for_each(|it| out.bytes(field::DISABLED_CATEGORIES, it.as_bytes()));
            });
            is_enabled(&config, "vksp")
        };
        assert!(serves(&[], &[]) && serves(&["vksp"], &["*"]) && serves(&["vk*"], &["*"]));
        assert!(!serves(&["other"], &["*"]) && !serves(&["*"], &["vksp"]));
    }
}
