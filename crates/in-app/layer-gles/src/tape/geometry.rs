//! The indices and vertices that a draw fetches, from buffers or from the app's own memory.

use std::ops::Range;
use std::sync::Arc;

use drawscope_capture::{Arguments, Attribute, IndexBuffer, Mesh, MeshRange, Stream, VertexBuffer};
use drawscope_protocol::{Indirect, IndirectLayout, UnitDraw};

use super::buffers::Reading;
use super::{Tape, Taped};
use crate::calls::Call;
use crate::describe::{Describer, topology};
use crate::formats::vertex_format;
use crate::gl::names::*;
use crate::probe::read_buffer;
use crate::state::{Machine, Slot};

/// Of the client arrays of one draw.
const MOST_CLIENT_BYTES: u64 = 256 << 20;

/// Which vertices and instances a draw asks for.
#[derive(Default)]
pub(super) struct Elements {
    /// 0 without indices.
    index_bytes: u32,
    client_indices: Option<Arc<[u8]>>,
    restarts: bool,
    /// Empty for an indirect draw.
    ranges: Vec<MeshRange>,
    instances: Range<u64>,
    is_indirect: bool,
}

/// Attributes that lie side by side.
struct Input {
    /// 0 for the app's memory.
    buffer: u32,
    offset: u64,
    stride: u64,
    divisor: u64,
    /// How much of each element they take.
    bytes: u64,
    /// Positions in the command's settings.
    pointers: Vec<usize>,
}

impl Tape {
    pub(super) fn add_geometry(
        &mut self,
        call: &Call,
        taped: &mut Taped,
        draw: &mut UnitDraw,
        describer: &mut Describer,
    ) {
        let array = taped.need(describer.machine, Slot::VertexArray)[0];
        taped.elements = Elements::of(call);
        taped.elements.restarts = describer.machine.features.version >= 30
            && describer.machine.name(Slot::Enabled(PRIMITIVE_RESTART_FIXED_INDEX)) != 0;
        if taped.elements.index_bytes > 0 {
            self.add_indices(call, array, taped, draw, describer);
        }
        if let Some(offset) = call.named("indirect") {
            self.add_indirect(call, offset, taped, draw, describer);
        } else {
            draw.draw.arguments = taped.elements.arguments();
            taped.keep_lists(call);
        }
        let (inputs, attributes) = inputs(array, taped, describer.machine);
        let mut mesh = Mesh {
            topology: topology(call.get(0)).to_owned(),
            primitive_restart: taped.elements.restarts && taped.elements.index_bytes > 0,
            attributes,
            ranges: taped.elements.ranges.clone(),
            ..Mesh::default()
        };
        for (binding, input) in (0..).zip(inputs) {
            let (stride, per_instance) = (input.stride as u32, input.divisor > 0);
            mesh.streams.push(Stream { binding, stride, per_instance, ..Stream::default() });
            let place = match input.buffer {
                0 => taped.keep_array(&input, describer).map(|id| (id, 0)),
                name => {
                    let Input { offset, stride, bytes, .. } = input;
                    self.add_use(
                        name,
                        match input.divisor {
                            _ if taped.elements.is_indirect => Reading::Bytes(offset..u64::MAX),
                            0 => Reading::Vertices { offset, stride, bytes },
                            _ => Reading::Bytes(
                                offset..offset + taped.elements.instances.end * stride + bytes,
                            ),
                        },
                    );
                    Ok((describer.buffer(name), offset))
                }
            };
            match place {
                Ok((buffer_id, offset)) => {
                    draw.draw.vertex_buffers.push(VertexBuffer { binding, buffer_id, offset })
                }
                Err(cause) => self.refuse(&format!("a client array could not be copied: {cause}")),
            }
        }
        draw.mesh = Some(mesh);
    }

    fn add_indices(
        &mut self,
        call: &Call,
        array: u32,
        taped: &mut Taped,
        draw: &mut UnitDraw,
        describer: &mut Describer,
    ) {
        let name = taped.need(describer.machine, Slot::ElementBuffer { array })[0];
        let (elements, position) = (&mut taped.elements, call.id.command().position("indices"));
        let (index_bytes, size) = (elements.index_bytes, u64::from(elements.index_bytes));
        let pointers: Vec<u64> = match position {
            Some(at) if is_multiple(call) => call
                .array::<usize>(at, elements.ranges.len() as i32)
                .iter()
                .map(|it| *it as u64)
                .collect(),
            Some(at) => vec![call.get(at)],
            None => Vec::new(),
        };
        let buffer_id = if name != 0 {
            for (range, pointer) in elements.ranges.iter_mut().zip(pointers) {
                range.first = (pointer / size) as u32;
                self.use_bytes(name, pointer..pointer + u64::from(range.count) * size);
            }
            if elements.is_indirect {
                self.use_bytes(name, 0..u64::MAX);
            }
            describer.buffer(name)
        } else {
            let mut bytes = Vec::new();
            for (range, pointer) in elements.ranges.iter_mut().zip(pointers) {
                range.first = (bytes.len() as u64 / size) as u32;
                range.count *= u32::from(pointer != 0);
                bytes.extend_from_slice(client_memory(pointer, u64::from(range.count) * size));
            }
            describer.client_array(0, elements.client_indices.insert(bytes.into()).clone())
        };
        draw.draw.index_buffer = Some(IndexBuffer { buffer_id, offset: 0, index_bytes });
    }

    fn add_indirect(
        &mut self,
        call: &Call,
        offset: u64,
        taped: &mut Taped,
        draw: &mut UnitDraw,
        describer: &mut Describer,
    ) {
        let name = taped.need(describer.machine, Slot::Buffer(DRAW_INDIRECT_BUFFER))[0];
        let (layout, packed) = match taped.elements.index_bytes {
            0 => (IndirectLayout::Draw, 16),
            _ => (IndirectLayout::DrawIndexed, 20),
        };
        let stride = call.named("stride").filter(|it| *it > 0).unwrap_or(packed);
        let max_count = call.named("drawcount").unwrap_or(1);
        self.use_bytes(
            name,
            offset..offset.saturating_add(u64::from(stride) * u64::from(max_count)),
        );
        let buffer_id = describer.buffer(name);
        draw.indirect =
            Some(Indirect { layout, buffer_id, offset, stride, max_count, count: None });
    }
}

fn is_multiple(call: &Call) -> bool {
    call.id.name().starts_with("glMulti")
}

/// Only for memory that the call in progress tells the driver to read.
fn client_memory<'a>(address: u64, bytes: u64) -> &'a [u8] {
    match (address, bytes) {
        (0, _) | (_, 0) => &[],
        // SAFETY: the app has the driver read the same bytes in this call.
        _ => unsafe { std::slice::from_raw_parts(address as *const u8, bytes as usize) },
    }
}

impl Elements {
    fn of(call: &Call) -> Self {
        let positive = |name| call.named::<i32>(name).map(|it| it.max(0) as u32);
        let index_bytes = match call.named("type") {
            None => 0,
            Some(UNSIGNED_BYTE) => 1,
            Some(UNSIGNED_SHORT) => 2,
            Some(_) => 4,
        };
        let is_indirect = call.named::<u64>("indirect").is_some();
        let repeats = positive("instancecount").or(positive("primcount")).or(positive("drawcount"));
        let list = |name| -> Vec<i32> {
            match call.id.command().position(name) {
                Some(at) if is_multiple(call) => {
                    call.array(at, repeats.unwrap_or(0) as i32).to_vec()
                }
                at => at.map(|at| call.get(at)).into_iter().collect(),
            }
        };
        let (firsts, offsets) = (list("first"), list("basevertex"));
        let range = |(at, count): (usize, i32)| MeshRange {
            first: firsts.get(at).map_or(0, |first| (*first).max(0) as u32),
            count: count.max(0) as u32,
            vertex_offset: offsets.get(at).copied().unwrap_or(0),
        };
        let first = u64::from(positive("baseinstance").unwrap_or(0));
        let instances =
            first..first + u64::from(repeats.filter(|_| !is_multiple(call)).unwrap_or(1));
        let ranges = list("count").into_iter().enumerate().map(range).collect();
        Self { index_bytes, ranges, instances, is_indirect, ..Self::default() }
    }

    fn arguments(&self) -> Arguments {
        let count = self.ranges.iter().map(|range| range.count).fold(0, u32::saturating_add);
        let only = if let [only] = self.ranges[..] { Some(only) } else { None };
        let common = Arguments {
            instance_count: Some((self.instances.end - self.instances.start) as u32),
            first_instance: Some(self.instances.start as u32),
            draw_count: only.is_none().then_some(self.ranges.len() as u32),
            ..Arguments::default()
        };
        let (first, vertex_offset) = (only.map(|it| it.first), only.map(|it| it.vertex_offset));
        match self.index_bytes {
            0 => Arguments { vertex_count: Some(count), first_vertex: first, ..common },
            _ => {
                Arguments { index_count: Some(count), first_index: first, vertex_offset, ..common }
            }
        }
    }
}

impl Taped {
    /// Points the arguments at copies of the lists and indices that are in the app's memory.
    fn keep_lists(&mut self, call: &Call) {
        let Elements { ranges, index_bytes, client_indices, .. } = &self.elements;
        let start = client_indices.as_ref().map_or(0, |bytes| bytes.as_ptr() as usize);
        let pointers: Vec<usize> =
            ranges.iter().map(|it| start + it.first as usize * *index_bytes as usize).collect();
        let (ranges, position) = (ranges.clone(), |name| call.id.command().position(name));
        if !is_multiple(call) {
            if let Some(at) = position("indices").filter(|_| start != 0) {
                self.arguments[at] = pointers[0] as u64;
            }
            return;
        }
        type Field = fn(&MeshRange) -> u32;
        let fields: [(_, Field); 3] = [
            ("first", |it| it.first),
            ("count", |it| it.count),
            ("basevertex", |it| it.vertex_offset.cast_unsigned()),
        ];
        for (at, field) in
            fields.into_iter().filter_map(|(name, field)| Some((position(name)?, field)))
        {
            self.keep(at, ranges.iter().flat_map(|range| field(range).to_ne_bytes()));
        }
        if let Some(at) = position("indices") {
            self.keep(at, pointers.iter().flat_map(|pointer| pointer.to_ne_bytes()));
        }
    }

    /// From the lowest vertex that it fetches to the highest.
    pub(super) fn vertices(&mut self, machine: &mut Machine) -> Result<Range<u64>, String> {
        if let Some(known) = &self.vertices {
            return Ok(known.clone());
        }
        let Elements { ranges, index_bytes, client_indices, restarts, .. } = &self.elements;
        let size = *index_bytes as usize;
        let restart = restarts.then(|| (1u64 << (8 * size)) - 1);
        let bound = self.settings.iter().find(|it| matches!(it.0, Slot::ElementBuffer { .. }));
        let (mut low, mut high) = (i64::MAX, -1);
        for range in ranges.iter().filter(|range| range.count > 0) {
            let (first, end) = (range.first as usize, range.first as usize + range.count as usize);
            let bytes = match (client_indices, bound) {
                (Some(all), _) => all[first * size..end * size].to_vec(),
                (None, Some(bound)) => {
                    read_buffer(machine, bound.1[0], (first * size) as u64..(end * size) as u64)?
                }
                (None, None) => {
                    (low, high) = (low.min(first as i64), high.max(end as i64 - 1));
                    continue;
                }
            };
            let index =
                |bytes: &[u8]| bytes.iter().rfold(0, |all, byte| all << 8 | u64::from(*byte));
            for index in bytes.chunks_exact(size).map(index).filter(|it| Some(*it) != restart) {
                let vertex = index as i64 + i64::from(range.vertex_offset);
                (low, high) = (low.min(vertex), high.max(vertex));
            }
        }
        Ok(self
            .vertices
            .insert(if high < 0 { 0..0 } else { low.max(0) as u64..high as u64 + 1 })
            .clone())
    }

    /// Copies what the draw reads of a client array, and gives the copy's id.
    fn keep_array(&mut self, input: &Input, describer: &mut Describer) -> Result<u64, String> {
        let Range { start, end } = self.elements.instances;
        let used = match input.divisor {
            0 => self.vertices(describer.machine)?,
            divisor => start..start + (end - start).div_ceil(divisor),
        };
        let skipped = used.start * input.stride;
        let size = (used.end - used.start)
            .checked_sub(1)
            .map_or(0, |more| more * input.stride + input.bytes);
        if size > MOST_CLIENT_BYTES || input.offset == 0 {
            return Err("it is null, or over 256 MiB".to_owned());
        }
        let copy: Arc<[u8]> = client_memory(input.offset + skipped, size).into();
        for &at in &input.pointers {
            let value = &mut self.settings[at].1;
            let within = (u64::from(value[6]) | u64::from(value[7]) << 32) - input.offset;
            let pointer = (copy.as_ptr() as u64 + within).wrapping_sub(skipped);
            (value[6], value[7]) = (pointer as u32, (pointer >> 32) as u32);
        }
        self.memory.push(copy.clone());
        Ok(describer.client_array(skipped, copy))
    }
}

/// The arrays that the vertex shader reads. Those that are interleaved become one input.
fn inputs(array: u32, taped: &mut Taped, machine: &mut Machine) -> (Vec<Input>, Vec<Attribute>) {
    let pipeline = taped.pipeline.clone();
    let mut found = Vec::new();
    for &(index, _) in pipeline.iter().flat_map(|it| &it.object.attributes) {
        if taped.need(machine, Slot::AttributeEnabled { array, index })[0] == 0 {
            taped.need(machine, Slot::AttributeValue(index));
            continue;
        }
        let is_split = array != 0 && machine.features.version >= 31;
        let slot = if is_split {
            Slot::AttributeFormat { array, index }
        } else {
            Slot::AttributePointer { array, index }
        };
        let value = taped.need(machine, slot);
        let (format, bytes) = vertex_format(value[0], value[1], value[2] != 0, value[3] != 0);
        let (bytes, pointers) = (u64::from(bytes), vec![taped.settings.len() - 1]);
        let (buffer, offset, stride, divisor) = if is_split {
            let binding = taped.need(machine, Slot::VertexBinding { array, index: value[5] });
            (binding[0], u64::from(binding[1]) + u64::from(value[4]), binding[2].into(), binding[3])
        } else {
            let stride = if value[4] == 0 { bytes } else { value[4].into() };
            (value[5], u64::from(value[6]) | u64::from(value[7]) << 32, stride, value[8])
        };
        found.push((
            index,
            format,
            Input { buffer, offset, stride, divisor: divisor.into(), bytes, pointers },
        ));
    }
    found.sort_by_key(|(_, _, it)| (it.buffer, it.stride, it.divisor, it.offset));
    let (mut inputs, mut attributes) = (Vec::<Input>::new(), Vec::new());
    for (location, format, new) in found {
        let start = new.offset;
        match inputs.last_mut() {
            Some(last)
                if (last.buffer, last.stride, last.divisor)
                    == (new.buffer, new.stride, new.divisor)
                    && start - last.offset + new.bytes <= last.stride =>
            {
                last.bytes = last.bytes.max(start - last.offset + new.bytes);
                last.pointers.extend(new.pointers);
            }
            _ => inputs.push(new),
        }
        let binding = inputs.len() - 1;
        let offset = (start - inputs[binding].offset) as u32;
        attributes.push(Attribute {
            location,
            name: None,
            binding: binding as u32,
            format,
            offset,
        });
    }
    attributes.sort_by_key(|attribute| attribute.location);
    (inputs, attributes)
}
