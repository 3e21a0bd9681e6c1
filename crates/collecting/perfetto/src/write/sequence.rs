//! A stream of packets with its own table of names. One thread writes to it at a time.

use std::sync::atomic::{AtomicU32, Ordering};

use super::names::Names;
use super::{EventWriter, Name};
use crate::Clock;
use crate::schema::{TRACE_PACKET, clock, defaults, event, interned, packet, track};
use crate::wire::{BYTES, Encode, VARINT, Word, short_key};

/// A row of the timeline. Its number holds the writing process's, so it is unique in a shared file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Track(pub u64);

impl Track {
    /// Where a sequence's own thread is meant: see [`Sequence::describe_thread`].
    pub const OWN_THREAD: Self = Self(0);

    pub fn of_process() -> Self {
        Self(u64::from(std::process::id()) << 32)
    }

    pub fn of_thread(thread_id: u32) -> Self {
        Self(Self::of_process().0 | u64::from(thread_id))
    }

    /// A track that no one has yet.
    pub fn unique() -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        // Thread numbers stay below this bit.
        Self::of_thread(1 << 31 | COUNT.fetch_add(1, Ordering::Relaxed))
    }

    /// The id of a process's flow of this number, given the process's track.
    pub fn flow_id(self, number: u64) -> u64 {
        (self.0 << 8).wrapping_add(number)
    }
}

pub struct Sequence {
    /// Its field in each packet. A tracing service adds that itself, and drops packets that have it.
    id: Word,
    category: &'static str,
    pub(super) out: Vec<u8>,
    names: Names,
    pub(super) keys: Names,
    pub(super) unsent_names: Vec<u8>,
}

const CATEGORY_IID: u64 = 1;

impl Sequence {
    /// For a file. All of its events are in `category`.
    pub fn new(category: &'static str) -> Self {
        static COUNT: AtomicU32 = AtomicU32::new(0);
        // Linux's process numbers have 22 bits at most.
        let id = (std::process::id() << 10).wrapping_add(COUNT.fetch_add(1, Ordering::Relaxed));
        Self::with_id(Some(id), category)
    }

    /// For a tracing service.
    pub fn unnumbered(category: &'static str) -> Self {
        Self::with_id(None, category)
    }

    fn with_id(id: Option<u32>, category: &'static str) -> Self {
        let id = id
            .and_then(|id| Word::varint(id.into()))
            .map(|id| id.after(short_key(packet::SEQUENCE_ID, VARINT)));
        let mut sequence = Self {
            id: id.unwrap_or(Word::EMPTY),
            category,
            out: Vec::new(),
            names: Names::new(interned::EVENT_NAMES),
            keys: Names::new(interned::ANNOTATION_NAMES),
            unsent_names: Vec::new(),
        };
        sequence.restart();
        sequence
    }

    /// Makes what follows readable without what came before, once its tracks are described again.
    pub fn restart(&mut self) {
        self.names = Names::new(interned::EVENT_NAMES);
        self.keys = Names::new(interned::ANNOTATION_NAMES);
        let category = self.category;
        self.packet(|out| {
            out.number(packet::SEQUENCE_FLAGS, packet::FLAG_STATE_CLEARED);
            out.message(packet::INTERNED_DATA, |out| {
                out.message(interned::CATEGORIES, |out| {
                    out.number(interned::IID, CATEGORY_IID);
                    out.bytes(interned::NAME, category.as_bytes());
                });
            });
        });
    }

    /// The whole packets written since [`clear`](Self::clear), as they go into a file.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.out
    }

    pub fn clear(&mut self) {
        /// One huge event must not keep its memory for ever.
        const KEPT_BYTES: usize = 1 << 20;
        self.out.clear();
        self.out.shrink_to(KEPT_BYTES);
    }

    /// Ties the trace's clock to the system's others.
    pub fn snapshot_clocks(&mut self) {
        let readings =
            [Clock::Boottime, Clock::Monotonic, Clock::Realtime].map(|it| (it, it.now_ns()));
        self.packet(|out| {
            out.message(packet::CLOCK_SNAPSHOT, |out| {
                for (id, ns) in readings {
                    out.message(clock::CLOCKS, |out| {
                        out.number(clock::ID, id as u64);
                        out.number(clock::TIMESTAMP, ns);
                    });
                }
            });
        });
    }

    /// Describes [`Track::of_process`].
    pub fn describe_process(&mut self, name: &str) {
        self.describe(Track::of_process(), None, |out| {
            out.message(track::PROCESS, |out| {
                out.number(track::PID, std::process::id().into());
                out.bytes(track::PROCESS_NAME, name.as_bytes());
            });
        });
    }

    /// Describes a thread of this process, and makes it this sequence's [`Track::OWN_THREAD`].
    pub fn describe_thread(&mut self, thread_id: u32, name: Option<&str>) {
        let own = Track::of_thread(thread_id);
        self.describe(own, Some(Track::of_process()), |out| {
            out.message(track::THREAD, |out| {
                out.number(track::PID, std::process::id().into());
                out.number(track::TID, thread_id.into());
                name.inspect(|name| out.bytes(track::THREAD_NAME, name.as_bytes()));
            });
        });
        self.packet(|out| {
            out.message(packet::DEFAULTS, |out| {
                out.message(defaults::TRACK_EVENT, |out| out.number(defaults::TRACK_UUID, own.0));
            });
        });
    }

    /// A track for slices, or a group of other tracks. Without a parent it is at the top level.
    pub fn describe_track(&mut self, track: Track, parent: Option<Track>, name: &str) {
        self.describe(track, parent, |out| out.bytes(track::NAME, name.as_bytes()));
    }

    pub fn describe_counter(
        &mut self,
        track: Track,
        parent: Option<Track>,
        name: &str,
        unit: &str,
    ) {
        self.describe(track, parent, |out| {
            out.bytes(track::NAME, name.as_bytes());
            out.message(track::COUNTER, |out| out.bytes(track::UNIT_NAME, unit.as_bytes()));
        });
    }

    /// Slices of one track must nest, and each must end in the sequence that began it.
    #[inline]
    pub fn begin<'n>(
        &mut self,
        track: Track,
        ns: u64,
        name: impl Into<Name<'n>>,
    ) -> EventWriter<'_> {
        self.named(event::TYPE_BEGIN, track, ns, name.into())
    }

    #[inline(always)]
    pub fn end(&mut self, track: Track, ns: u64) {
        let (packet, event) = self.open_event(event::TYPE_END, track, ns);
        self.close_event(packet, event);
    }

    #[inline]
    pub fn instant<'n>(
        &mut self,
        track: Track,
        ns: u64,
        name: impl Into<Name<'n>>,
    ) -> EventWriter<'_> {
        self.named(event::TYPE_INSTANT, track, ns, name.into())
    }

    /// A sample on a track from [`describe_counter`](Self::describe_counter).
    pub fn counter(&mut self, track: Track, ns: u64, value: f64) {
        let (packet, event) = self.open_event(event::TYPE_COUNTER, track, ns);
        self.out.fixed(event::DOUBLE_COUNTER_VALUE, value.to_bits());
        self.close_event(packet, event);
    }

    #[inline(always)]
    fn named(&mut self, kind: u64, track: Track, ns: u64, name: Name) -> EventWriter<'_> {
        let (packet, event) = self.open_event(kind, track, ns);
        self.out.number(event::CATEGORY_IIDS, CATEGORY_IID);
        match name {
            Name::Text(name) => self.out.bytes(event::NAME, name.as_bytes()),
            Name::Fixed(name) => {
                let number = self.names.number(name, &mut self.unsent_names);
                self.out.number(event::NAME_IID, number);
            }
        }
        EventWriter { sequence: self, packet, event }
    }

    #[inline(always)]
    fn open_event(&mut self, kind: u64, track: Track, ns: u64) -> (usize, usize) {
        let packet = self.open_packet();
        self.out.number(packet::TIMESTAMP, ns);
        let flags = short_key(packet::SEQUENCE_FLAGS, VARINT);
        let head = Word::of([
            flags,
            packet::FLAG_NEEDS_STATE as u8,
            short_key(packet::TRACK_EVENT, BYTES),
            0,
            0,
        ]);
        let event = self.out.len() + head.length;
        self.out.words(head, Word::of([short_key(event::TYPE, VARINT), kind as u8]));
        if track != Track::OWN_THREAD {
            self.out.number(event::TRACK_UUID, track.0);
        }
        (packet, event)
    }

    #[inline(always)]
    pub(super) fn close_event(&mut self, packet: usize, event: usize) {
        self.out.close(event);
        if !self.unsent_names.is_empty() {
            self.send_names();
        }
        self.out.close(packet);
    }

    #[cold]
    fn send_names(&mut self) {
        self.out.bytes(packet::INTERNED_DATA, &self.unsent_names);
        self.unsent_names.clear();
    }

    fn describe(&mut self, track: Track, parent: Option<Track>, rest: impl FnOnce(&mut Vec<u8>)) {
        self.packet(|out| {
            out.message(packet::TRACK_DESCRIPTOR, |out| {
                out.number(track::UUID, track.0);
                parent.inspect(|parent| out.number(track::PARENT_UUID, parent.0));
                rest(out);
            });
        });
    }

    fn packet(&mut self, fill: impl FnOnce(&mut Vec<u8>)) {
        let packet = self.open_packet();
        fill(&mut self.out);
        self.out.close(packet);
    }

    /// The zeros are room for a length, as [`Encode::open`] leaves.
    #[inline(always)]
    fn open_packet(&mut self) -> usize {
        let head = Word::of([short_key(TRACE_PACKET, BYTES), 0, 0]);
        let packet = self.out.len() + head.length;
        self.out.words(head, self.id);
        packet
    }
}
