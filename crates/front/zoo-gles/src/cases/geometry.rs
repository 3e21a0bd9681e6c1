//! Where vertices and indices come from.

use std::ffi::c_void;

use crate::kit::*;

/// The corners of the tile that is this many to the right.
fn corners(tile: f32) -> [f32; 8] {
    std::array::from_fn(|at| CORNERS[at] + if at % 2 == 0 { tile } else { 0.0 })
}

/// The app overwrites its arrays straight after each draw.
pub unsafe fn client_arrays() {
    let kit = Kit::new();
    let point: unsafe extern "C" fn(u32, i32, u32, u8, i32, *const f32) =
        kit.function("glVertexAttribPointer");
    let draw: unsafe extern "C" fn(u32, i32, u32, *const c_void) = kit.function("glDrawElements");
    let (mut vertices, mut indices) = ([[0.0; 8]; 2], [0u16; 6]);
    kit.gl.bind_buffer(ARRAY_BUFFER, None);
    kit.frames(|_| {
        kit.place(kit.plain, 0, 0.0, RED_TINT);
        for tile in [1.0, 3.0] {
            (vertices[1], indices) = (corners(tile), [4, 5, 6, 6, 5, 7]);
            point(0, 2, FLOAT, 0, 0, vertices.as_ptr().cast());
            draw(TRIANGLES, 6, UNSIGNED_SHORT, indices.as_ptr().cast());
            (vertices[1], indices) = std::hint::black_box(([0.0; 8], [0; 6]));
        }
    });
}

/// One pass rewrites a buffer between its draws, in each way that there is.
pub unsafe fn streamed_buffers() {
    let kit = Kit::new();
    let gl = &kit.gl;
    kit.frames(|_| {
        kit.place(kit.plain, 0, 0.0, GREEN_TINT);
        for tile in 0..4 {
            let corners = corners(2.0 * tile as f32);
            let bytes: &[u8] = bytemuck::cast_slice(&corners);
            match tile {
                0 => gl.buffer_data_u8_slice(ARRAY_BUFFER, &[bytes, bytes].concat(), STREAM_DRAW),
                1 => gl.buffer_sub_data_u8_slice(ARRAY_BUFFER, 0, bytes),
                // Beside what has been drawn.
                2 => gl.buffer_sub_data_u8_slice(ARRAY_BUFFER, 32, bytes),
                _ => {
                    let mapped = gl.map_buffer_range(ARRAY_BUFFER, 0, 32, MAP_WRITE_BIT);
                    mapped.copy_from(bytes.as_ptr(), 32);
                    gl.unmap_buffer(ARRAY_BUFFER);
                }
            }
            gl.draw_arrays(TRIANGLE_STRIP, if tile == 2 { 4 } else { 0 }, 4);
        }
    });
}

pub unsafe fn instanced_and_indirect() {
    let kit = Kit::new();
    let gl = &kit.gl;
    gl.bind_vertex_array(gl.create_vertex_array().ok());
    gl.enable_vertex_attrib_array(0);
    gl.vertex_attrib_pointer_f32(0, 2, FLOAT, false, 0, 0);
    kit.buffer(ELEMENT_ARRAY_BUFFER, &[9, 9, 0, 1, 2, 2, 1, 3]);
    kit.buffer(DRAW_INDIRECT_BUFFER, bytemuck::cast_slice(&[4u32, 2, 0, 0]));
    kit.frames(|_| {
        kit.place(kit.plain, 0, 0.0, RED_TINT);
        gl.draw_elements_instanced(TRIANGLES, 6, UNSIGNED_BYTE, 2, 3);
        kit.place(kit.plain, 1, 0.0, GREEN_TINT);
        gl.draw_arrays_indirect_offset(TRIANGLE_STRIP, 0);
    });
}

/// The first draw reaches each of its pixels 5,000 times.
pub unsafe fn stacked_instances() {
    let kit = Kit::new();
    kit.frames(|_| {
        kit.place(kit.plain, 0, 0.0, RED_TINT);
        kit.gl.draw_arrays_instanced(TRIANGLE_STRIP, 0, 4, 5000);
        kit.tile(kit.plain, 1, 0.0, GREEN_TINT);
    });
}
