//! From indices to the vertices that a draw reads.

use std::ops::Range;

use drawscope_capture::MeshRange;

/// Part of an index buffer.
#[derive(Clone, Copy, Debug)]
pub struct IndexData<'a> {
    pub bytes: &'a [u8],
    /// 1, 2 or 4.
    pub index_bytes: u32,
    /// The index that `bytes` starts with.
    pub first_index: u32,
}

impl<'a> IndexData<'a> {
    /// The bytes of those of the range's indices that are present.
    pub(super) fn bytes_of(&self, range: &MeshRange) -> &'a [u8] {
        let offset = |index: u64| {
            let offset = index.saturating_sub(self.first_index.into()) * self.width() as u64;
            offset.min(self.bytes.len() as u64) as usize
        };
        let first = u64::from(range.first);
        &self.bytes[offset(first)..offset(first + u64::from(range.count))]
    }

    pub(super) fn width(&self) -> usize {
        self.index_bytes.clamp(1, 4) as usize
    }

    /// Each vertex with the range's offset added, or `None` for a restart.
    pub(super) fn vertices(
        &self,
        range: &MeshRange,
        primitive_restart: bool,
    ) -> impl Iterator<Item = Option<u32>> + use<'a> {
        let offset = range.vertex_offset;
        self.bytes_of(range).chunks_exact(self.width()).map(move |bytes| {
            let is_restart = primitive_restart && bytes.iter().all(|byte| *byte == 0xff);
            let index = bytes.iter().rfold(0, |index, byte| index << 8 | u32::from(*byte));
            (!is_restart).then(|| index.wrapping_add_signed(offset))
        })
    }
}

/// From the lowest vertex that the ranges read to just past the highest, with vertex offsets
/// applied; `None` when they read nothing. Pass no indices for a draw that is not indexed.
pub fn vertex_range(
    indices: Option<IndexData>,
    ranges: &[MeshRange],
    primitive_restart: bool,
) -> Option<Range<u32>> {
    let join = |a: Range<u32>, b: Range<u32>| a.start.min(b.start)..a.end.max(b.end);
    let of_range = |range: &MeshRange| match indices {
        Some(indices) => {
            let vertices = indices.vertices(range, primitive_restart).flatten();
            vertices.map(|vertex| vertex..vertex.saturating_add(1)).reduce(join)
        }
        None => Some(range.first..range.first.saturating_add(range.count)),
    };
    ranges.iter().filter_map(of_range).filter(|range| !range.is_empty()).reduce(join)
}
