//! Cuts each draw's indices and vertices out of its buffers.

use std::collections::HashMap;
use std::ops::Range;

use drawscope_assets::{Format, mesh_statistics};
use drawscope_capture::{
    Attribute, BlobId, CaptureWriter, Draw, DrawKind, Frame, Indices, Mesh, MeshRange, Stage,
    Stream,
};

use super::Snapshot;
use super::calls::VertexInput;
use super::payloads::{MAX_PAYLOAD_BYTES, OpenRows};
use super::shaders::Reflected;
use crate::error::{Error, Result, counted};

/// Draws can each span most of one pooled buffer, which would otherwise be copied for every one.
const MAX_FRAME_BYTES: u64 = 2 << 30;

enum Failure {
    /// Spoils only this mesh.
    Missing(String),
    Fatal(Error),
}

impl<E: Into<Error>> From<E> for Failure {
    fn from(error: E) -> Self {
        Self::Fatal(error.into())
    }
}

pub(super) fn add(
    from: &Snapshot,
    inputs: &HashMap<u64, VertexInput>,
    reflected: &Reflected,
    frame: &mut Frame,
    writer: &mut CaptureWriter,
) -> Result<()> {
    let mut cutter =
        Cutter { from, rows: OpenRows::default(), frame_bytes: 0, blobs: HashMap::new() };
    let (mut known, mut missing) = (HashMap::new(), 0);
    for draw in &mut frame.draws {
        let input = draw.pipeline_id.and_then(|id| inputs.get(&id));
        let Some(input) =
            input.filter(|it| draw.kind == DrawKind::Draw && !it.attributes.is_empty())
        else {
            continue;
        };
        let key =
            (draw.pipeline_id, draw.arguments, draw.vertex_buffers.clone(), draw.index_buffer);
        if !known.contains_key(&key) {
            cutter.blobs.clear();
            let outcome = match cutter.mesh(draw, input, named(input, draw, reflected)) {
                Ok(mut mesh) => {
                    mesh.statistics = mesh_statistics(&mesh, &cutter.blobs).ok();
                    let mut blobs: Vec<_> = cutter.blobs.iter().collect();
                    blobs.sort_by_key(|(id, _)| *id);
                    blobs
                        .into_iter()
                        .try_for_each(|(_, bytes)| writer.add_blob(bytes).map(drop))?;
                    frame.meshes.push(mesh);
                    Ok(frame.meshes.len() as u32 - 1)
                }
                Err(Failure::Missing(why)) => Err(format!("its mesh is missing: {why}")),
                Err(Failure::Fatal(error)) => return Err(error),
            };
            known.insert(key.clone(), outcome);
        }
        match &known[&key] {
            Ok(position) => draw.mesh = Some(*position),
            Err(note) => {
                missing += 1;
                draw.notes.push(note.clone());
            }
        }
    }
    if missing > 0 {
        frame.notes.push(format!("The mesh of {} could not be read.", counted(missing, "draw")));
    }
    if !frame.meshes.is_empty() {
        frame.notes.push(
            "An archive has no topologies or vertex buffer offsets: meshes are read as triangle \
             lists from the start of each buffer."
                .to_owned(),
        );
    }
    Ok(())
}

fn named(input: &VertexInput, draw: &Draw, reflected: &Reflected) -> Vec<Attribute> {
    let stages = draw.pipeline_id.and_then(|id| reflected.stages.get(&id)).into_iter().flatten();
    let shader =
        stages.filter(|(stage, _)| *stage == Stage::Vertex).find_map(|(_, it)| it.as_ref());
    let name = |location| Some(shader?.input_name(location)?.to_owned());
    input.attributes.iter().map(|it| Attribute { name: name(it.location), ..it.clone() }).collect()
}

struct Cutter<'a> {
    from: &'a Snapshot<'a>,
    rows: OpenRows<'a>,
    frame_bytes: u64,
    /// Of the mesh in hand.
    blobs: HashMap<BlobId, Vec<u8>>,
}

impl Cutter<'_> {
    fn mesh(
        &mut self,
        draw: &Draw,
        input: &VertexInput,
        attributes: Vec<Attribute>,
    ) -> Result<Mesh, Failure> {
        let arguments = &draw.arguments;
        let count = arguments.index_count.or(arguments.vertex_count).filter(|count| *count > 0);
        let count = count.ok_or_else(|| missing("the archive has no vertex count for it"))?;
        let topology = "TRIANGLE_LIST".to_owned();
        let mut mesh = Mesh { topology, attributes, ..Mesh::default() };
        let vertices = if arguments.index_count.is_some() {
            let first = arguments.first_index.unwrap_or(0);
            let vertex_offset = arguments.vertex_offset.unwrap_or(0);
            let range = MeshRange { first, count, vertex_offset };
            mesh.ranges.push(range);
            self.indices(draw, range, &mut mesh)?
        } else {
            let first = arguments.first_vertex.unwrap_or(0);
            mesh.ranges.push(MeshRange { first, count, vertex_offset: 0 });
            u64::from(first)..u64::from(first) + u64::from(count)
        };
        let first_instance = u64::from(arguments.first_instance.unwrap_or(0));
        let instances = first_instance
            ..first_instance + u64::from(arguments.instance_count.unwrap_or(1).max(1));

        let mut bindings: Vec<u32> = mesh.attributes.iter().map(|it| it.binding).collect();
        bindings.sort_unstable();
        bindings.dedup();
        let mut first_failure = None;
        for binding in bindings {
            let ends = mesh.attributes.iter().filter(|it| it.binding == binding).map(|it| {
                u64::from(it.offset)
                    + Format::parse(&it.format).map_or(0, |it| it.block_bytes().into())
            });
            let used = ends.max().unwrap_or(0);
            let (stride, per_instance) = input.bindings.get(&binding).copied().unwrap_or_default();
            let stride = if stride == 0 { u32::try_from(used).unwrap_or(0) } else { stride };
            let elements = if per_instance { &instances } else { &vertices };
            let data = match self.vertices(draw, binding, elements, u64::from(stride), used) {
                Ok(blob) => Some(blob),
                Err(Failure::Missing(why)) => {
                    first_failure.get_or_insert(why);
                    None
                }
                Err(fatal) => return Err(fatal),
            };
            let first_element = u32::try_from(elements.start).unwrap_or(u32::MAX);
            mesh.streams.push(Stream { binding, stride, per_instance, first_element, data });
        }
        let has_vertices = mesh.streams.iter().any(|it| it.data.is_some() && !it.per_instance);
        match first_failure {
            Some(why) if !has_vertices => Err(Failure::Missing(why)),
            _ => Ok(mesh),
        }
    }

    /// Returns the vertices that the indices lie within.
    fn indices(
        &mut self,
        draw: &Draw,
        range: MeshRange,
        mesh: &mut Mesh,
    ) -> Result<Range<u64>, Failure> {
        let bound = draw.index_buffer.ok_or_else(|| missing("no index buffer is listed"))?;
        let size = u64::from(bound.index_bytes);
        let start = bound.offset.saturating_add(u64::from(range.first) * size);
        let end = start.saturating_add(u64::from(range.count) * size);
        let data = self.cut(bound.buffer_id, start..end, end)?;
        let restart = u64::MAX >> (64 - 8 * size);
        let values = self.blobs[&data]
            .chunks_exact(size as usize)
            .map(|bytes| bytes.iter().rev().fold(0, |value, byte| value << 8 | u64::from(*byte)));
        // The highest value is either a restart or, for one byte, a vertex like any other.
        let (mut least, mut most) = (u64::MAX, 0);
        for value in values {
            if value == restart && size > 1 {
                mesh.primitive_restart = true;
            } else {
                (least, most) = (least.min(value), most.max(value));
            }
        }
        mesh.indices =
            Some(Indices { index_bytes: bound.index_bytes, first_index: range.first, data });
        let shifted = |index: u64| index.checked_add_signed(range.vertex_offset.into());
        match (shifted(least), shifted(most + 1)) {
            (Some(start), Some(end)) if start < end => Ok(start..end),
            _ => Err(missing("its indices lead to no vertex")),
        }
    }

    fn vertices(
        &mut self,
        draw: &Draw,
        binding: u32,
        elements: &Range<u64>,
        stride: u64,
        used: u64,
    ) -> Result<BlobId, Failure> {
        let bound = draw.vertex_buffers.iter().find(|bound| bound.binding == binding);
        let bound = bound.ok_or_else(|| missing("no vertex buffer is listed"))?;
        // A buffer may end with the last attribute, before the last vertex's stride does.
        let last = (elements.end - 1).saturating_mul(stride);
        let needed = elements.start.saturating_mul(stride)..last.saturating_add(used);
        self.cut(bound.buffer_id, needed, last.saturating_add(stride))
    }

    /// Reads `needed`, and on to `wanted_end` as far as the buffer goes.
    fn cut(&mut self, buffer: u64, needed: Range<u64>, wanted_end: u64) -> Result<BlobId, Failure> {
        let in_buffer = |why: &str| missing(format!("buffer {buffer}: {why}"));
        let payload = self.from.payloads.get(self.from.capture, buffer);
        let payload = payload.ok_or_else(|| in_buffer("the archive has no bytes for it"))?;
        let range = needed.start..wanted_end.min(payload.len()).max(needed.end);
        let in_hand: u64 = self.blobs.values().map(|bytes| bytes.len() as u64).sum();
        if self.frame_bytes > MAX_FRAME_BYTES {
            return Err(missing("the frame's meshes are over the limit of 2 GiB"));
        }
        if range.end <= payload.len() && in_hand + (range.end - range.start) > MAX_PAYLOAD_BYTES {
            return Err(missing("it is over the limit of 128 MiB"));
        }
        let bytes = payload.read_with(&mut self.rows, range)?.map_err(|why| in_buffer(&why))?;
        self.frame_bytes += bytes.len() as u64;
        let id = BlobId::of(&bytes);
        self.blobs.insert(id.clone(), bytes);
        Ok(id)
    }
}

fn missing(why: impl Into<String>) -> Failure {
    Failure::Missing(why.into())
}
