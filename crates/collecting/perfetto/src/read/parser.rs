//! Turns packets into events, keeping what each sequence has said so far.

use std::io::Read;
use std::sync::Arc;

use flate2::read::ZlibDecoder;
use rustc_hash::FxHashMap;

use super::clocks::Clocks;
use super::packets::MAX_PACKET_BYTES;
use super::{Contents, Event, Kind, TrackInfo, Value};
use crate::schema::{TRACE_PACKET, annotation, defaults, event, interned, packet, track};
use crate::wire::Field::{Bytes, Number};
use crate::wire::{Malformed, fields};

pub enum Fault {
    Malformed,
    Zstd,
}

impl From<Malformed> for Fault {
    fn from(_: Malformed) -> Self {
        Self::Malformed
    }
}

#[derive(Default)]
pub struct Parser {
    contents: Contents,
    clocks: Clocks,
    sequences: FxHashMap<u64, SequenceState>,
    /// The slices that have begun, by sequence and track.
    open: FxHashMap<(u64, u64), Vec<Event>>,
    event_count: u64,
    is_unpacking: bool,
}

#[derive(Default)]
struct SequenceState {
    /// Its start has been seen, and no packet has been dropped since.
    is_whole: bool,
    clock: Option<u64>,
    track: u64,
    names: FxHashMap<u64, Arc<str>>,
    keys: FxHashMap<u64, Arc<str>>,
}

/// A packet's fields, which may come in any order.
#[derive(Default)]
struct Packet<'a> {
    sequence: u64,
    flags: u64,
    follows_loss: bool,
    time: Option<u64>,
    clock: Option<u64>,
    event: Option<&'a [u8]>,
    interned: Option<&'a [u8]>,
    defaults: Option<&'a [u8]>,
    snapshot: Option<&'a [u8]>,
}

impl Parser {
    pub fn packet(&mut self, bytes: &[u8], visit: &mut dyn FnMut(Event)) -> Result<(), Fault> {
        let mut it = Packet::default();
        for field in fields(bytes) {
            match field? {
                (packet::SEQUENCE_ID, Number(id)) => it.sequence = id,
                (packet::SEQUENCE_FLAGS, Number(flags)) => it.flags |= flags,
                (packet::STATE_CLEARED, Number(1)) => it.flags |= packet::FLAG_STATE_CLEARED,
                (packet::PREVIOUS_DROPPED, Number(flag)) => it.follows_loss = flag != 0,
                (packet::TIMESTAMP, Number(time)) => it.time = Some(time),
                (packet::CLOCK_ID, Number(id)) => it.clock = Some(id),
                (packet::TRACK_EVENT, Bytes(bytes)) => it.event = Some(bytes),
                (packet::INTERNED_DATA, Bytes(bytes)) => it.interned = Some(bytes),
                (packet::DEFAULTS, Bytes(bytes)) => it.defaults = Some(bytes),
                (packet::CLOCK_SNAPSHOT, Bytes(bytes)) => it.snapshot = Some(bytes),
                (packet::TRACK_DESCRIPTOR, Bytes(bytes)) => self.describe(bytes)?,
                (packet::COMPRESSED_PACKETS, Bytes(bytes)) => self.unpack(bytes, visit)?,
                (packet::ZSTD_PACKETS, Bytes(_)) => return Err(Fault::Zstd),
                _ => {}
            }
        }
        self.apply(&it, visit)?;
        self.contents.packet_count += 1;
        Ok(())
    }

    pub fn finish(self, visit: &mut dyn FnMut(Event)) -> Contents {
        let mut unfinished: Vec<_> = self.open.into_values().flatten().collect();
        unfinished.sort_by_key(|event| event.position);
        unfinished.into_iter().for_each(visit);
        self.contents
    }

    fn unpack(&mut self, packed: &[u8], visit: &mut dyn FnMut(Event)) -> Result<(), Fault> {
        if std::mem::replace(&mut self.is_unpacking, true) {
            return Err(Fault::Malformed);
        }
        let mut trace = Vec::new();
        let mut input = ZlibDecoder::new(packed).take(MAX_PACKET_BYTES + 1);
        if input.read_to_end(&mut trace).is_err() || input.limit() == 0 {
            return Err(Fault::Malformed);
        }
        for field in fields(&trace) {
            if let (TRACE_PACKET, Bytes(bytes)) = field? {
                self.packet(bytes, visit)?;
            }
        }
        self.is_unpacking = false;
        Ok(())
    }

    fn apply(&mut self, it: &Packet, visit: &mut dyn FnMut(Event)) -> Result<(), Malformed> {
        let state = self.sequences.entry(it.sequence).or_default();
        if it.follows_loss {
            state.is_whole = false;
            // Their ends may be among the lost, and a later end would give them a wrong length.
            let open = self.open.extract_if(|(sequence, _), _| *sequence == it.sequence);
            open.flat_map(|(_, events)| events).for_each(&mut *visit);
        }
        if it.flags & packet::FLAG_STATE_CLEARED != 0 {
            *state = SequenceState { is_whole: true, ..SequenceState::default() };
        }
        it.interned.map(|bytes| state.intern(bytes)).transpose()?;
        it.defaults.map(|bytes| state.set_defaults(bytes)).transpose()?;
        it.snapshot.map(|bytes| self.clocks.snapshot(it.sequence, bytes)).transpose()?;
        let clock = it.clock.or(state.clock);
        let time = it.time.and_then(|time| self.clocks.convert(it.sequence, clock, time));
        let Some(bytes) = it.event else { return Ok(()) };
        let is_readable = state.is_whole || it.flags & packet::FLAG_NEEDS_STATE == 0;
        let Some(time) = time.filter(|_| is_readable) else {
            self.contents.lost_events += 1;
            return Ok(());
        };
        let (kind, mut event) = state.event(bytes, time)?;
        if kind == event::TYPE_END {
            if let Some(mut begun) =
                self.open.get_mut(&(it.sequence, event.track)).and_then(Vec::pop)
            {
                let duration_ns = time.checked_sub(begun.start_ns);
                begun.kind =
                    duration_ns.map_or(Kind::Unfinished, |duration_ns| Kind::Slice { duration_ns });
                begun.annotations.append(&mut event.annotations);
                visit(begun);
            }
            return Ok(());
        }
        (event.process_id, event.position) =
            (self.contents.process_of(event.track), self.event_count);
        self.event_count += 1;
        match kind {
            event::TYPE_BEGIN => {
                let begun = Event { kind: Kind::Unfinished, ..event };
                self.open.entry((it.sequence, begun.track)).or_default().push(begun);
            }
            event::TYPE_INSTANT | event::TYPE_COUNTER => visit(event),
            _ => {}
        }
        Ok(())
    }

    fn describe(&mut self, descriptor: &[u8]) -> Result<(), Malformed> {
        let (mut uuid, mut it) = (0, TrackInfo::default());
        for field in fields(descriptor) {
            match field? {
                (track::UUID, Number(number)) => uuid = number,
                (track::PARENT_UUID, Number(parent)) => it.parent = Some(parent),
                (track::NAME | track::STATIC_NAME, Bytes(name)) => it.name = Some(text(name)),
                (kind @ (track::PROCESS | track::THREAD | track::COUNTER), Bytes(bytes)) => {
                    for field in fields(bytes) {
                        match (kind, field?) {
                            (track::COUNTER, (track::UNIT_NAME, Bytes(unit))) => {
                                it.unit = Some(text(unit))
                            }
                            (track::COUNTER, _) => {}
                            (_, (track::PID, Number(id))) => it.process_id = Some(id as u32),
                            (track::THREAD, (track::TID, Number(id))) => {
                                it.thread_id = Some(id as u32)
                            }
                            (track::THREAD, (track::THREAD_NAME, Bytes(name)))
                            | (track::PROCESS, (track::PROCESS_NAME, Bytes(name))) => {
                                it.name = Some(text(name))
                            }
                            _ => {}
                        }
                    }
                }
                _ => {}
            }
        }
        self.contents.tracks.insert(uuid, it);
        Ok(())
    }
}

impl SequenceState {
    fn intern(&mut self, data: &[u8]) -> Result<(), Malformed> {
        for field in fields(data) {
            let (table, entry) = match field? {
                (interned::EVENT_NAMES, Bytes(entry)) => (&mut self.names, entry),
                (interned::ANNOTATION_NAMES, Bytes(entry)) => (&mut self.keys, entry),
                _ => continue,
            };
            let (mut number, mut name) = (0, &[][..]);
            for field in fields(entry) {
                match field? {
                    (interned::IID, Number(iid)) => number = iid,
                    (interned::NAME, Bytes(bytes)) => name = bytes,
                    _ => {}
                }
            }
            table.insert(number, String::from_utf8_lossy(name).into());
        }
        Ok(())
    }

    fn set_defaults(&mut self, bytes: &[u8]) -> Result<(), Malformed> {
        for field in fields(bytes) {
            match field? {
                (defaults::CLOCK_ID, Number(id)) => self.clock = Some(id),
                (defaults::TRACK_EVENT, Bytes(bytes)) => {
                    for field in fields(bytes) {
                        if let (defaults::TRACK_UUID, Number(uuid)) = field? {
                            self.track = uuid;
                        }
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// With its type.
    fn event(&self, bytes: &[u8], start_ns: u64) -> Result<(u64, Event), Malformed> {
        let mut kind = 0;
        let mut it = Event {
            name: Arc::default(),
            kind: Kind::Instant,
            start_ns,
            track: self.track,
            process_id: None,
            position: 0,
            annotations: Vec::new(),
            flows: Vec::new(),
        };
        for field in fields(bytes) {
            match field? {
                (event::TYPE, Number(number)) => kind = number,
                (event::TRACK_UUID, Number(uuid)) => it.track = uuid,
                (event::NAME_IID, Number(iid)) => {
                    it.name = self.names.get(&iid).cloned().unwrap_or_default()
                }
                (event::NAME, Bytes(name)) => it.name = String::from_utf8_lossy(name).into(),
                (event::ANNOTATIONS, Bytes(bytes)) => {
                    it.annotations.extend(self.annotation(bytes)?)
                }
                (event::FLOW_IDS | event::TERMINATING_FLOW_IDS, Number(id)) => it.flows.push(id),
                (event::COUNTER_VALUE, Number(value)) => {
                    it.kind = Kind::Sample(value as i64 as f64)
                }
                (event::DOUBLE_COUNTER_VALUE, Number(bits)) => {
                    it.kind = Kind::Sample(f64::from_bits(bits))
                }
                _ => {}
            }
        }
        Ok((kind, it))
    }

    /// Gives nothing for a nested value.
    fn annotation(&self, bytes: &[u8]) -> Result<Option<(Arc<str>, Value)>, Malformed> {
        let (mut key, mut value) = (None, None);
        for field in fields(bytes) {
            match field? {
                (annotation::NAME_IID, Number(iid)) => key = self.keys.get(&iid).cloned(),
                (annotation::NAME, Bytes(name)) => key = Some(String::from_utf8_lossy(name).into()),
                (annotation::BOOL | annotation::UINT | annotation::POINTER, Number(number)) => {
                    value = Some(Value::Unsigned(number));
                }
                (annotation::INT, Number(number)) => value = Some(Value::Signed(number as i64)),
                (annotation::DOUBLE, Number(bits)) => {
                    value = Some(Value::Double(f64::from_bits(bits)))
                }
                (annotation::STRING, Bytes(bytes)) => value = Some(Value::Text(text(bytes))),
                _ => {}
            }
        }
        Ok(key.zip(value))
    }
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}
