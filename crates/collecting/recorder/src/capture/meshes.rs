//! The indices and vertices that each draw fetched, and no more of their buffers.

use std::collections::HashMap;
use std::ops::Range;

use drawscope_assets::{IndexData, mesh_statistics, stream_bytes, vertex_range};
use drawscope_capture::{BlobId, Indices, Mesh, Stage, Stream};
use drawscope_protocol::{BufferRange, Unit, UnitDraw};

use super::FrameCapture;
use super::blobs::{Kind, OVER_LIMIT};
use super::buffers::Contents;
use crate::link::Link;

impl FrameCapture {
    pub(super) fn read_meshes(&mut self, unit: &mut Unit, link: &mut Link) {
        let room = self.blobs.room(Kind::Data);
        let index_ranges = unit.draws.iter().filter_map(|draw| Some(index_range(draw)?.1));
        let indices = Contents::read(index_ranges, room, unit, link);
        // Many draws repeat one mesh, whose indices need scanning only once.
        let mut scanned = HashMap::new();
        let used = |draw: &UnitDraw| {
            let mesh = draw.mesh.as_ref()?;
            let key = (draw.draw.index_buffer, mesh.ranges.clone(), mesh.primitive_restart);
            scanned.entry(key).or_insert_with(|| vertices_used(draw, mesh, &indices)).clone()
        };
        let used: Vec<Option<Range<u32>>> = unit.draws.iter().map(used).collect();
        let stream_ranges = unit.draws.iter().zip(&used).flat_map(|(draw, used)| {
            let streams = draw.mesh.iter().flat_map(|mesh| &mesh.streams);
            streams.filter_map(move |stream| Some(stream_range(draw, stream, used.clone()?)?.1))
        });
        let vertices = Contents::read(stream_ranges, room, unit, link);

        let mut stored: HashMap<BufferRange, Result<BlobId, String>> = HashMap::new();
        let mut blobs: HashMap<BlobId, Vec<u8>> = HashMap::new();
        for (draw, used) in unit.draws.iter_mut().zip(used) {
            let Some(mut mesh) = draw.mesh.clone() else { continue };
            let mut missing = None;
            let mut store = |contents: &Contents, range: BufferRange| {
                let blob = stored.entry(range).or_insert_with(|| {
                    let bytes = contents.get(&range);
                    let bytes = bytes.map_err(|it| {
                        if it == OVER_LIMIT { self.blobs.refuse(Kind::Data) } else { it }
                    })?;
                    let id = self.blobs.add(Kind::Data, bytes)?;
                    blobs.insert(id.clone(), bytes.to_vec());
                    Ok(id)
                });
                blob.clone().map_err(|cause| missing = Some(cause)).ok()
            };
            if let Some(((first_index, range), buffer)) =
                index_range(draw).zip(draw.draw.index_buffer)
            {
                let index_bytes = buffer.index_bytes;
                mesh.indices =
                    store(&indices, range).map(|data| Indices { index_bytes, first_index, data });
            }
            for stream in &mut mesh.streams {
                if let Some((first, range)) =
                    used.clone().and_then(|used| stream_range(draw, stream, used))
                {
                    (stream.first_element, stream.data) = (first, store(&vertices, range));
                }
            }
            let mut stages = self.shaders.reflections(draw.draw.pipeline_id);
            if let Some((_, shader)) = stages.find(|(stage, _)| *stage == Stage::Vertex) {
                for attribute in &mut mesh.attributes {
                    attribute.name = shader.input_name(attribute.location).map(str::to_owned);
                }
            }
            if draw.draw.index_buffer.is_some() && mesh.indices.is_none() {
                // Without their indices, the ranges would be taken for ranges of vertices.
                mesh.ranges.clear();
            }
            let is_whole = missing.is_none() && !mesh.ranges.is_empty();
            draw.draw.notes.extend(missing.map(|cause| format!("its mesh was not read: {cause}")));
            draw.draw.mesh = Some(self.meshes.add_then(mesh, |mesh| {
                if is_whole {
                    mesh.statistics = mesh_statistics(mesh, &blobs).ok();
                }
            }));
        }
    }
}

/// From the first index or vertex of any of its ranges to the last.
fn span(mesh: &Mesh) -> Option<Range<u32>> {
    let ranges = mesh.ranges.iter().filter(|range| range.count > 0);
    let ranges = ranges.map(|range| range.first..range.first.saturating_add(range.count));
    ranges.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end))
}

/// The first index that a draw uses, and where its indices lie.
fn index_range(draw: &UnitDraw) -> Option<(u32, BufferRange)> {
    let (buffer, span) = (draw.draw.index_buffer?, span(draw.mesh.as_ref()?)?);
    let bytes = u64::from(buffer.index_bytes);
    let (offset, size) = (buffer.offset + u64::from(span.start) * bytes, span.len() as u64 * bytes);
    Some((span.start, BufferRange { buffer_id: buffer.buffer_id, offset, size }))
}

fn vertices_used(draw: &UnitDraw, mesh: &Mesh, contents: &Contents) -> Option<Range<u32>> {
    let Some(buffer) = draw.draw.index_buffer else { return span(mesh) };
    let (first_index, range) = index_range(draw)?;
    let indices = IndexData {
        bytes: contents.get(&range).ok()?,
        index_bytes: buffer.index_bytes,
        first_index,
    };
    vertex_range(Some(indices), &mesh.ranges, mesh.primitive_restart)
}

/// The first element of a stream that a draw uses, and where its elements lie.
fn stream_range(
    draw: &UnitDraw,
    stream: &Stream,
    vertices: Range<u32>,
) -> Option<(u32, BufferRange)> {
    let buffer = draw.draw.vertex_buffers.iter().find(|buffer| buffer.binding == stream.binding)?;
    let arguments = &draw.draw.arguments;
    let (first, count) = match stream.per_instance {
        true => (arguments.first_instance.unwrap_or(0), arguments.instance_count.unwrap_or(1)),
        false => (vertices.start, vertices.len() as u32),
    };
    let size = stream_bytes(&draw.mesh.as_ref()?.attributes, stream, count);
    let offset = buffer.offset + u64::from(first) * u64::from(stream.stride);
    (size > 0).then_some((first, BufferRange { buffer_id: buffer.buffer_id, offset, size }))
}
