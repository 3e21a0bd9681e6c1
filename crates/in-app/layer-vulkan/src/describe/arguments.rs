//! What a draw or dispatch asks for, and the geometry that it fetches.

use drawscope_capture::{Arguments, DrawKind, IndexBuffer, MeshRange, VertexBuffer};
use drawscope_protocol::{BufferRange, Indirect, IndirectLayout, UnitDraw};

use super::Catalog;
use super::bound::Bound;
use crate::track::Objects;
use crate::vk::{self, Command};

pub fn fill(
    draw: &mut UnitDraw,
    command: Command,
    objects: &Objects,
    bound: &Bound,
    catalog: &mut Catalog,
) {
    let (arguments, ranges) = direct(command);
    draw.draw.arguments = arguments;
    draw.indirect = indirect(command, objects, catalog);
    if draw.draw.kind != DrawKind::Draw {
        return;
    }
    let mut mesh = bound.fixed.mesh();
    mesh.ranges = ranges;
    for stream in &mesh.streams {
        if let Some((buffer, offset)) = bound.vertex_buffers.get(&stream.binding)
            && let Some(buffer) = objects.buffers.get(*buffer)
        {
            draw.draw.vertex_buffers.push(VertexBuffer {
                binding: stream.binding,
                buffer_id: catalog.buffer(&buffer),
                offset: *offset,
            });
        }
    }
    draw.mesh = Some(mesh);
    let is_indexed = arguments.index_count.is_some()
        || draw.indirect.is_some_and(|it| it.layout == IndirectLayout::DrawIndexed);
    if let Some((buffer, offset, kind)) = bound.index_buffer.filter(|_| is_indexed)
        && let Some(buffer) = objects.buffers.get(buffer)
    {
        let index_bytes = match kind {
            vk::IndexType::UINT32 => 4,
            vk::IndexType::UINT16 => 2,
            _ => 1,
        };
        draw.draw.index_buffer =
            Some(IndexBuffer { buffer_id: catalog.buffer(&buffer), offset, index_bytes });
    }
}

pub fn direct(command: Command) -> (Arguments, Vec<MeshRange>) {
    let groups =
        |counts| (Arguments { group_count: Some(counts), ..Arguments::default() }, Vec::new());
    let range = |first, count, vertex_offset| MeshRange { first, count, vertex_offset };
    match command {
        Command::Draw(it) => geometry(
            false,
            vec![range(it.first_vertex, it.vertex_count, 0)],
            it.instance_count,
            it.first_instance,
        ),
        Command::DrawIndexed(it) => geometry(
            true,
            vec![range(it.first_index, it.index_count, it.vertex_offset)],
            it.instance_count,
            it.first_instance,
        ),
        Command::DrawMultiEXT(it) => {
            // SAFETY: the command is on a tape, where the infos are packed.
            let infos = unsafe { vk::slice(it.p_vertex_info, it.draw_count) };
            let ranges = infos.iter().map(|info| range(info.first_vertex, info.vertex_count, 0));
            geometry(false, ranges.collect(), it.instance_count, it.first_instance)
        }
        Command::DrawMultiIndexedEXT(it) => {
            // SAFETY: as above.
            let (infos, offset) =
                unsafe { (vk::slice(it.p_index_info, it.draw_count), it.p_vertex_offset.as_ref()) };
            let ranges = infos.iter().map(|info| {
                range(info.first_index, info.index_count, *offset.unwrap_or(&info.vertex_offset))
            });
            geometry(true, ranges.collect(), it.instance_count, it.first_instance)
        }
        Command::Dispatch(it) => groups([it.group_count_x, it.group_count_y, it.group_count_z]),
        Command::DispatchBase(it) => groups([it.group_count_x, it.group_count_y, it.group_count_z]),
        Command::DrawMeshTasksEXT(it) => {
            groups([it.group_count_x, it.group_count_y, it.group_count_z])
        }
        Command::DrawMeshTasksNV(it) => groups([it.task_count, 1, 1]),
        Command::TraceRaysKHR(it) => groups([it.width, it.height, it.depth]),
        _ => Default::default(),
    }
}

fn geometry(
    is_indexed: bool,
    ranges: Vec<MeshRange>,
    instances: u32,
    first_instance: u32,
) -> (Arguments, Vec<MeshRange>) {
    let total = ranges.iter().fold(0u32, |total, range| total.saturating_add(range.count));
    let only = ranges.first().filter(|_| ranges.len() == 1);
    let arguments = Arguments {
        vertex_count: (!is_indexed).then_some(total),
        index_count: is_indexed.then_some(total),
        instance_count: Some(instances),
        first_vertex: only.filter(|_| !is_indexed).map(|range| range.first),
        first_index: only.filter(|_| is_indexed).map(|range| range.first),
        vertex_offset: only.filter(|_| is_indexed).map(|range| range.vertex_offset),
        first_instance: Some(first_instance),
        draw_count: only.is_none().then_some(ranges.len() as u32),
        group_count: None,
    };
    (arguments, ranges)
}

fn indirect(command: Command, objects: &Objects, catalog: &mut Catalog) -> Option<Indirect> {
    use IndirectLayout::{Draw, DrawIndexed, Groups};
    macro_rules! fixed {
        ($layout:expr, $it:expr) => {
            ($layout, $it.buffer, $it.offset, $it.stride, $it.draw_count, None)
        };
    }
    macro_rules! counted {
        ($layout:expr, $it:expr) => {
            (
                $layout,
                $it.buffer,
                $it.offset,
                $it.stride,
                $it.max_draw_count,
                Some(($it.count_buffer, $it.count_buffer_offset)),
            )
        };
    }
    let (layout, buffer, offset, stride, max_count, count) = match command {
        Command::DrawIndirect(it) => fixed!(Draw, it),
        Command::DrawIndexedIndirect(it) => fixed!(DrawIndexed, it),
        Command::DrawMeshTasksIndirectEXT(it) => fixed!(Groups, it),
        Command::DrawIndirectCount(it) => counted!(Draw, it),
        Command::DrawIndexedIndirectCount(it) => counted!(DrawIndexed, it),
        Command::DrawMeshTasksIndirectCountEXT(it) => counted!(Groups, it),
        Command::DispatchIndirect(it) => (Groups, it.buffer, it.offset, 12, 1, None),
        _ => return None,
    };
    let mut id = |buffer| objects.buffers.get(buffer).map(|buffer| catalog.buffer(&buffer));
    let count = match count {
        Some((buffer, offset)) => Some(BufferRange { buffer_id: id(buffer)?, offset, size: 4 }),
        None => None,
    };
    Some(Indirect { layout, buffer_id: id(buffer)?, offset, stride, max_count, count })
}
