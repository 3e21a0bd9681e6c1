//! Taking one dispatch out of its app, with the bytes that it is given.

use drawscope_vksp::buffers::Records;
use drawscope_vksp::{Addresses, Dispatch, Kind, Slot};
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

use crate::{BufferRange, Data, Read};

/// A buffer is read in parts of this size, which bounds what the layer allocates in the app.
const PART_BYTES: u64 = 64 << 20;

/// What a dispatch's shader can reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reach {
    /// By rising slot, each once.
    pub bindings: Vec<ReachedBinding>,
    /// It also reaches the buffers whose device addresses stand there.
    pub addresses: Addresses,
    /// Fails instead of searching more bytes of buffers for addresses.
    pub most_searched_bytes: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ReachedBinding {
    pub slot: Slot,
    pub kind: Kind,
    /// Absent for all that are bound.
    pub elements: Option<Vec<u32>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Extracted {
    /// Without `id` and `shader_name`. Each buffer and image is cut down to what is bound.
    pub dispatch: Dispatch,
    /// For each of its descriptors.
    pub contents: Vec<Contents>,
}

/// Where a descriptor's bytes can be had during a pause.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Contents {
    Given(ByteBuf),
    Reads(Vec<Read>),
}

impl Contents {
    pub fn of_buffer(range: BufferRange) -> Self {
        let part = |start: u64| {
            let size = PART_BYTES.min(range.size - start);
            Read::Buffer(BufferRange { offset: range.offset + start, size, ..range })
        };
        Self::Reads((0..range.size).step_by(PART_BYTES as usize).map(part).collect())
    }

    /// Adds its bytes to `bytes`.
    pub fn fetch(
        &self,
        bytes: &mut Vec<u8>,
        read: &mut impl FnMut(Read) -> Result<Data, String>,
    ) -> Result<(), String> {
        match self {
            Self::Given(given) => bytes.extend_from_slice(given),
            Self::Reads(parts) => {
                for part in parts {
                    bytes.extend_from_slice(&read(*part)?.bytes);
                }
            }
        }
        Ok(())
    }
}

impl Extracted {
    /// Reads the bindings that are wanted, as they are now.
    pub fn records(
        &self,
        is_wanted: impl Fn(Slot) -> bool,
        mut read: impl FnMut(Read) -> Result<Data, String>,
    ) -> Result<Records, String> {
        let mut records = Records::new();
        for ((descriptor, start), contents) in self.dispatch.placed().zip(&self.contents) {
            let (slot, size) = (descriptor.slot, descriptor.stored_bytes() as usize);
            if size > 0 && is_wanted(slot) {
                let record = records.entry(slot).or_default();
                let unread = |cause| format!("binding {slot} cannot be read: {cause}");
                contents.fetch(record, &mut read).map_err(unread)?;
                if record.len() != start + size {
                    return Err(unread("it reaches past the end of its buffer".to_owned()));
                }
            }
        }
        Ok(records)
    }
}
