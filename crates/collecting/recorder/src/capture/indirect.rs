//! What indirect calls asked for.

use drawscope_capture::{Arguments, DrawKind, MeshRange};
use drawscope_protocol::{BufferRange, Indirect, IndirectLayout, Unit, UnitDraw};

use super::FrameCapture;
use super::buffers::Contents;
use crate::link::Link;

const MOST_BYTES: u64 = 256 << 20;

impl FrameCapture {
    pub(super) fn read_indirect_arguments(&self, unit: &mut Unit, link: &mut Link) {
        let calls = || unit.draws.iter().filter_map(|draw| draw.indirect);
        let counts = Contents::read(calls().filter_map(|call| call.count), MOST_BYTES, unit, link);
        let ranges = calls().filter_map(|call| range(&call, command_count(&call, &counts).ok()?));
        let records = Contents::read(ranges, MOST_BYTES, unit, link);
        for draw in &mut unit.draws {
            let Some(call) = draw.indirect else { continue };
            match commands(&call, &counts, &records) {
                Ok(commands) => apply(draw, call.layout, &commands),
                Err(cause) => {
                    draw.draw.notes.push(format!("its indirect arguments were not read: {cause}"))
                }
            }
        }
    }
}

fn word(bytes: &[u8], at: usize) -> Result<u32, String> {
    let bytes =
        bytes.get(at..).and_then(<[u8]>::first_chunk).ok_or("they lie outside their buffer")?;
    Ok(u32::from_le_bytes(*bytes))
}

fn command_count(call: &Indirect, counts: &Contents) -> Result<u32, String> {
    let count = call.count.map(|range| word(counts.get(&range)?, 0)).transpose()?;
    Ok(count.unwrap_or(u32::MAX).min(call.max_count))
}

fn words(layout: IndirectLayout) -> usize {
    match layout {
        IndirectLayout::Groups => 3,
        IndirectLayout::Draw => 4,
        IndirectLayout::DrawIndexed => 5,
    }
}

fn range(call: &Indirect, count: u32) -> Option<BufferRange> {
    let size =
        u64::from(count.checked_sub(1)?) * u64::from(call.stride) + 4 * words(call.layout) as u64;
    Some(BufferRange { buffer_id: call.buffer_id, offset: call.offset, size })
}

fn commands(
    call: &Indirect,
    counts: &Contents,
    records: &Contents,
) -> Result<Vec<[u32; 5]>, String> {
    let count = command_count(call, counts)?;
    let Some(range) = range(call, count) else { return Ok(Vec::new()) };
    let bytes = records.get(&range)?;
    let command = |at: usize| {
        let mut command = [0; 5];
        for (field, value) in command.iter_mut().enumerate().take(words(call.layout)) {
            *value = word(bytes, at * call.stride as usize + 4 * field)?;
        }
        Ok(command)
    };
    (0..count as usize).map(command).collect()
}

fn apply(draw: &mut UnitDraw, layout: IndirectLayout, commands: &[[u32; 5]]) {
    let total =
        |amount: fn(&[u32; 5]) -> u32| commands.iter().map(amount).fold(0, u32::saturating_add);
    let elements = Some(total(|it| it[0].saturating_mul(it[1])));
    let none = Arguments::default();
    let mut arguments = match (layout, commands) {
        (IndirectLayout::Groups, [[x, y, z, ..]]) => {
            Arguments { group_count: Some([*x, *y, *z]), ..none }
        }
        (IndirectLayout::Groups, _) => {
            let groups = total(|it| it[0].saturating_mul(it[1]).saturating_mul(it[2]));
            Arguments { group_count: Some([groups, 1, 1]), ..none }
        }
        (IndirectLayout::Draw, &[[vertices, instances, first, first_instance, _]]) => Arguments {
            vertex_count: Some(vertices),
            instance_count: Some(instances),
            first_vertex: Some(first),
            first_instance: Some(first_instance),
            ..none
        },
        (IndirectLayout::DrawIndexed, &[[indices, instances, first, offset, first_instance]]) => {
            Arguments {
                index_count: Some(indices),
                instance_count: Some(instances),
                first_index: Some(first),
                vertex_offset: Some(offset.cast_signed()),
                first_instance: Some(first_instance),
                ..none
            }
        }
        (IndirectLayout::Draw, _) => {
            Arguments { vertex_count: elements, instance_count: Some(1), ..none }
        }
        (IndirectLayout::DrawIndexed, _) => {
            Arguments { index_count: elements, instance_count: Some(1), ..none }
        }
    };
    if matches!(draw.draw.kind, DrawKind::Draw | DrawKind::MeshTasks) {
        arguments.draw_count = Some(commands.len() as u32);
    }
    draw.draw.arguments = arguments;
    if let Some(mesh) = draw.mesh.as_mut().filter(|_| layout != IndirectLayout::Groups) {
        let offset =
            |it: &[u32; 5]| if layout == IndirectLayout::Draw { 0 } else { it[3].cast_signed() };
        let drawn = commands.iter().filter(|it| it[0] > 0 && it[1] > 0);
        mesh.ranges = drawn
            .map(|it| MeshRange { first: it[2], count: it[0], vertex_offset: offset(it) })
            .collect();
    }
}
