//! Vertex and index buffers. Positions are in pixels, and outline the usual tiles.

use vk::Format;

use crate::kit::*;

/// Fills the parts of a buffer that no draw reads.
const UNREAD: [f32; 2] = [999.0; 2];

const BY_POSITION: &str = "
    layout(location = 0) in vec2 position;
    layout(location = 0) flat out vec4 color;
    void main() { gl_Position = from_pixels(position, 0); color = tile_color(0); }";

fn corners(tile: u8) -> [[f32; 2]; 4] {
    let (left, bottom) = (f32::from(8 * tile), f32::from(8 * tile + 8));
    [[left, 0.0], [left + 16.0, 0.0], [left, bottom], [left + 16.0, bottom]]
}

fn attribute(
    location: u32,
    binding: u32,
    format: Format,
    offset: u32,
) -> vk::VertexInputAttributeDescription {
    vk::VertexInputAttributeDescription { location, binding, format, offset }
}

fn stream(binding: u32, stride: u32) -> vk::VertexInputBindingDescription {
    vk::VertexInputBindingDescription::default().binding(binding).stride(stride)
}

unsafe fn position_scene(
    gpu: &Gpu,
    topology: vk::PrimitiveTopology,
    restart: bool,
) -> Result<Scene> {
    let assembly = vk::PipelineInputAssemblyStateCreateInfo::default().topology(topology);
    gpu.scene_of(Graphics {
        vertex: BY_POSITION,
        streams: &[stream(0, 8)],
        attributes: &[attribute(0, 0, Format::R32G32_SFLOAT, 0)],
        assembly: assembly.primitive_restart_enable(restart),
        ..Default::default()
    })
}

/// Both buffers are bound at an offset. Tile 1 is drawn with a first index and a base vertex,
/// tile 2 with a negative base vertex, and half of tile 2 from a first vertex.
pub unsafe fn mesh_offsets() -> Result<()> {
    let gpu = needs().open()?;
    let scene = position_scene(&gpu, vk::PrimitiveTopology::TRIANGLE_LIST, false)?;
    let vertices = [&[UNREAD; 5][..], &corners(1), &corners(2), &[UNREAD]].concat();
    let vertices = gpu.buffer("vertices", BufferUsage::VERTEX_BUFFER, &vertices)?;
    let indices = [0u16, 0, 0, 1, 2, 3, 2, 4, 3, 107, 108, 109, 108, 110, 109];
    let indices = gpu.buffer("indices", BufferUsage::INDEX_BUFFER, &indices)?;
    gpu.run(|cmd, _| {
        gpu.cmd_bind_vertex_buffers(cmd, 0, &[vertices.handle], &[16]);
        gpu.cmd_bind_index_buffer(cmd, indices.handle, 4, vk::IndexType::UINT16);
        gpu.in_scene(cmd, &scene, || {
            gpu.cmd_draw_indexed(cmd, 6, 1, 1, 2, 0);
            gpu.cmd_draw_indexed(cmd, 6, 1, 7, -100, 0);
            gpu.cmd_draw(cmd, 3, 1, 7, 0);
        });
    })
}

/// Tiles 0 and 3 as two strips in one draw.
pub unsafe fn strips_with_restart() -> Result<()> {
    let gpu = needs().open()?;
    let scene = position_scene(&gpu, vk::PrimitiveTopology::TRIANGLE_STRIP, true)?;
    let vertices = gpu.buffer("vertices", BufferUsage::VERTEX_BUFFER, &[corners(0), corners(3)])?;
    let indices =
        gpu.buffer("indices", BufferUsage::INDEX_BUFFER, &[0, 1, 2, 3, u32::MAX, 4, 5, 6, 7])?;
    gpu.run(|cmd, _| {
        gpu.cmd_bind_vertex_buffers(cmd, 0, &[vertices.handle], &[0]);
        gpu.cmd_bind_index_buffer(cmd, indices.handle, 0, vk::IndexType::UINT32);
        gpu.in_scene(cmd, &scene, || gpu.cmd_draw_indexed(cmd, 9, 1, 0, 0, 0));
    })
}

/// Tile 1 from interleaved packed attributes, with instance 1's colour from a second stream.
pub unsafe fn packed_attributes() -> Result<()> {
    let gpu = needs().open()?;
    let scene = gpu.scene_of(Graphics {
        vertex: "
            layout(location = 0) in vec4 position;
            layout(location = 1) in vec4 normal;
            layout(location = 2) in vec2 uv;
            layout(location = 3) in vec4 paint;
            layout(location = 0) flat out vec4 color;
            void main() {
                gl_Position = from_pixels(position.xy, position.z);
                color = paint * normal.z * uv.x;
            }",
        streams: &[stream(0, 16), stream(2, 4).input_rate(vk::VertexInputRate::INSTANCE)],
        attributes: &[
            attribute(0, 0, Format::R16G16B16A16_SFLOAT, 4),
            attribute(1, 0, Format::A2B10G10R10_UNORM_PACK32, 0),
            attribute(2, 0, Format::R16G16_UNORM, 12),
            attribute(3, 2, Format::R8G8B8A8_UNORM, 0),
        ],
        ..Default::default()
    })?;
    // As half floats: 8, 24 and 16.
    let (left, right, bottom) = (0x4800u32, 0x4e00, 0x4c00 << 16);
    let positions = [left, right, left | bottom, right, right | bottom, left | bottom];
    let vertices = positions.map(|xy| [0x3ff << 20, xy, 0, 0xffff]);
    let vertices = gpu.buffer("vertices", BufferUsage::VERTEX_BUFFER, &vertices)?;
    let paints = gpu.buffer("paints", BufferUsage::VERTEX_BUFFER, &[[99u8; 4], [2, 2, 7, 1]])?;
    gpu.run(|cmd, _| {
        gpu.cmd_bind_vertex_buffers(cmd, 0, &[vertices.handle], &[0]);
        gpu.cmd_bind_vertex_buffers(cmd, 2, &[paints.handle], &[0]);
        gpu.in_scene(cmd, &scene, || gpu.cmd_draw(cmd, 6, 1, 0, 1));
    })
}
