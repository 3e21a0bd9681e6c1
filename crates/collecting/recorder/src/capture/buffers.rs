//! Reads many ranges of buffers at once.

use std::collections::{BTreeSet, HashMap};

use drawscope_protocol::{BufferRange, Read, Unit};

use super::blobs::OVER_LIMIT;
use crate::link::Link;

/// The contents of ranges at one pause.
pub(super) struct Contents {
    read: HashMap<BufferRange, Result<Vec<u8>, String>>,
    /// Why the others were not read.
    otherwise: String,
}

impl Contents {
    /// Reads each distinct range once, the smallest first, up to `room` bytes in all.
    pub fn read(
        ranges: impl Iterator<Item = BufferRange>,
        mut room: u64,
        unit: &Unit,
        link: &mut Link,
    ) -> Self {
        let mut read = HashMap::new();
        if let Some(cause) = &unit.cannot_pause {
            return Self { read, otherwise: cause.clone() };
        }
        let ranges: BTreeSet<(u64, BufferRange)> =
            ranges.map(|range| (range.size, range)).collect();
        let fits = |(size, _): &(u64, BufferRange)| {
            room.checked_sub(*size).map(|left| room = left).is_some()
        };
        let ranges: Vec<BufferRange> = ranges.into_iter().take_while(fits).map(|it| it.1).collect();
        let reads: Vec<(Read, u64)> =
            ranges.iter().map(|range| (Read::Buffer(*range), range.size)).collect();
        link.read(&reads, |at, data| {
            drop(read.insert(ranges[at], data.map(|data| data.bytes.into_vec())))
        });
        Self { read, otherwise: OVER_LIMIT.to_owned() }
    }

    /// It is shorter than the range where the buffer ends sooner.
    pub fn get(&self, range: &BufferRange) -> Result<&[u8], String> {
        self.read.get(range).ok_or(&self.otherwise)?.as_deref().map_err(Clone::clone)
    }
}
