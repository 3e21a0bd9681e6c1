//! One event, while it is being written.

use super::Sequence;
use crate::schema::{annotation, event};
use crate::wire::{BYTES, Encode, VARINT, Word, short_key};

#[derive(Clone, Copy)]
pub enum Name<'a> {
    /// Spelled out once for each sequence.
    Fixed(&'static str),
    Text(&'a str),
}

impl From<&'static str> for Name<'_> {
    fn from(name: &'static str) -> Self {
        Self::Fixed(name)
    }
}

/// Takes annotations and flows. The event is complete when this is dropped.
pub struct EventWriter<'a> {
    pub(super) sequence: &'a mut Sequence,
    pub(super) packet: usize,
    pub(super) event: usize,
}

impl EventWriter<'_> {
    #[inline(always)]
    pub fn uint(&mut self, key: &'static str, value: impl Into<u64>) -> &mut Self {
        self.number(key, annotation::UINT, value.into())
    }

    #[inline(always)]
    pub fn pointer(&mut self, key: &'static str, value: u64) -> &mut Self {
        self.number(key, annotation::POINTER, value)
    }

    pub fn int(&mut self, key: &'static str, value: impl Into<i64>) -> &mut Self {
        self.number(key, annotation::INT, value.into() as u64)
    }

    pub fn double(&mut self, key: &'static str, value: impl Into<f64>) -> &mut Self {
        self.annotate(key, |out| out.fixed(annotation::DOUBLE, value.into().to_bits()))
    }

    #[inline]
    pub fn text(&mut self, key: &'static str, value: &str) -> &mut Self {
        self.annotate(key, |out| out.bytes(annotation::STRING, value.as_bytes()))
    }

    /// As text, with two lower-case digits for each byte.
    pub fn hex(&mut self, key: &'static str, value: &[u8]) -> &mut Self {
        self.annotate(key, |out| {
            out.message(annotation::STRING, |out| {
                let start = out.len();
                out.resize(start + 2 * value.len(), 0);
                hex::encode_to_slice(value, &mut out[start..]).expect("it has just that length");
            });
        })
    }

    /// Starts an arrow here. `id` must be unique in the trace: see [`super::Track::flow_id`].
    pub fn flow(&mut self, id: u64) -> &mut Self {
        self.sequence.out.fixed(event::FLOW_IDS, id);
        self
    }

    pub fn end_flow(&mut self, id: u64) -> &mut Self {
        self.sequence.out.fixed(event::TERMINATING_FLOW_IDS, id);
        self
    }

    #[inline(always)]
    fn number(&mut self, key: &'static str, field: u32, value: u64) -> &mut Self {
        let Sequence { out, keys, unsent_names, .. } = &mut *self.sequence;
        match (keys.number(key, unsent_names), Word::varint(value)) {
            (key @ ..0x80, Some(value)) => {
                let (start, name) =
                    (short_key(event::ANNOTATIONS, BYTES), short_key(annotation::NAME_IID, VARINT));
                out.words(
                    Word::of([
                        start,
                        3 + value.length as u8,
                        name,
                        key as u8,
                        short_key(field, VARINT),
                    ]),
                    value,
                );
                self
            }
            _ => self.long_number(key, field, value),
        }
    }

    #[cold]
    fn long_number(&mut self, key: &'static str, field: u32, value: u64) -> &mut Self {
        self.annotate(key, |out| out.number(field, value))
    }

    #[inline]
    fn annotate(&mut self, key: &'static str, value: impl FnOnce(&mut Vec<u8>)) -> &mut Self {
        let Sequence { out, keys, unsent_names, .. } = &mut *self.sequence;
        out.message(event::ANNOTATIONS, |out| {
            out.number(annotation::NAME_IID, keys.number(key, unsent_names));
            value(out);
        });
        self
    }
}

impl Drop for EventWriter<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        self.sequence.close_event(self.packet, self.event);
    }
}
