//! Reading a trace as a stream, so that its size does not matter.

mod clocks;
mod event;
mod packets;
mod parser;

use std::io;
use std::path::{Path, PathBuf};

use rustc_hash::FxHashMap;

pub use event::{Event, Kind, Value};
pub use packets::is_trace;

use self::packets::Packets;
use self::parser::{Fault, Parser};

#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    #[error("cannot read {}: {cause}", path.display())]
    Io { path: PathBuf, cause: io::Error },
    #[error("{} is not a Perfetto trace: {why}", path.display())]
    NotATrace { path: PathBuf, why: &'static str },
    #[error("{} is compressed with zstd: record it without compression, or with deflate", .0.display())]
    Zstd(PathBuf),
    #[error("{} has no dispatch with the dispatchId {id}: {known}", path.display())]
    NoSuchDispatch { path: PathBuf, id: u64, known: String },
    #[error("{} has a dispatch {id} in each of the processes {processes:?}: choose one", path.display())]
    SeveralProcesses { path: PathBuf, id: u64, processes: Vec<u32> },
}

/// What a trace holds beside its events.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    pub packet_count: u64,
    pub tracks: FxHashMap<u64, TrackInfo>,
    /// Reading stopped here, since the file is cut off or damaged. For a gzip file, the place is
    /// in what it unpacks to.
    pub unreadable_from: Option<u64>,
    /// Events that cannot be read because a ring buffer dropped what they refer to.
    pub lost_events: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct TrackInfo {
    pub name: Option<String>,
    pub parent: Option<u64>,
    /// Of a process's or a thread's own track.
    pub process_id: Option<u32>,
    pub thread_id: Option<u32>,
    /// Of a counter.
    pub unit: Option<String>,
}

impl Contents {
    /// The process that a track lies under.
    pub fn process_of(&self, track: u64) -> Option<u32> {
        /// Parents may form a ring.
        const MAX_DEPTH: usize = 32;
        std::iter::successors(self.tracks.get(&track), |it| self.tracks.get(&it.parent?))
            .take(MAX_DEPTH)
            .find_map(|it| it.process_id)
    }

    pub fn process_name(&self, process_id: u32) -> Option<&str> {
        let is_it = |it: &&TrackInfo| it.process_id == Some(process_id) && it.thread_id.is_none();
        self.tracks.values().filter(is_it).find_map(|it| it.name.as_deref())
    }
}

/// Hands each event to `visit`: an instant or a sample where it stands in the file, a slice where
/// it ends. That is not the order of time, since each thread writes in runs.
pub fn read(path: &Path, mut visit: impl FnMut(Event)) -> Result<Contents, ReadError> {
    let failed = |cause| ReadError::Io { path: path.to_owned(), cause };
    let mut packets = Packets::open(path).map_err(failed)?;
    let mut parser = Parser::default();
    let unreadable_from = loop {
        let place = packets.place;
        let outcome = match packets.next() {
            Ok(None) => break None,
            Ok(Some(packet)) => parser.packet(packet, &mut visit),
            Err(cause) if packets::is_damage(&cause) => Err(Fault::Malformed),
            Err(cause) => return Err(failed(cause)),
        };
        match outcome {
            Ok(()) => {}
            Err(Fault::Malformed) => break Some(place),
            Err(Fault::Zstd) => return Err(ReadError::Zstd(path.to_owned())),
        }
    };
    let contents = Contents { unreadable_from, ..parser.finish(&mut visit) };
    let why = match (contents.packet_count, unreadable_from) {
        (0, None) => "the file is empty",
        (0, Some(_)) => "it does not begin with a packet",
        _ => return Ok(contents),
    };
    Err(ReadError::NotATrace { path: path.to_owned(), why })
}
