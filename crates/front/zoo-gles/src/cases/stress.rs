//! Many draws, and what they cost the app. `cargo xtask bench idle` reads the figures.

use std::time::Instant;

use crate::kit::*;

/// Takes the number of draws and of frames as further arguments. Like the Vulkan zoo's case, it
/// prints `cost bare CALLS CALLING_NS FRAME_NS` for every frame.
pub unsafe fn draw_load() {
    let number = |at, usual| std::env::args().nth(at).map_or(usual, |it| it.parse().unwrap());
    let (draws, frames) = (number(2, 20), number(3, FRAMES));
    let kit = Kit::new();
    let (gl, corners) = (&kit.gl, kit.buffer(ARRAY_BUFFER, bytemuck::cast_slice(&CORNERS)));
    let textures = [(); 8].map(|()| kit.texture(TEXTURE_2D));
    let [place, tint] = ["place", "tint"].map(|name| gl.get_uniform_location(kit.plain, name));
    for _ in 0..frames {
        let (started, mut calls) = (Instant::now(), 1 + 4 * draws);
        gl.clear(EVERYTHING);
        for draw in 0..draws {
            if draw % 50 == 0 {
                gl.use_program(Some(kit.plain));
                calls += 1;
            }
            if draw % 4 == 0 {
                gl.bind_buffer(ARRAY_BUFFER, Some(corners));
                gl.vertex_attrib_pointer_f32(0, 2, FLOAT, false, 0, 0);
                calls += 2;
            }
            gl.bind_texture(TEXTURE_2D, Some(textures[draw as usize % 8]));
            gl.uniform_2_f32(place.as_ref(), (draw % 8) as f32, 0.0);
            gl.uniform_4_f32_slice(tint.as_ref(), &[RED_TINT, GREEN_TINT][draw as usize % 2]);
            gl.draw_arrays(TRIANGLE_STRIP, 0, 4);
        }
        let calling_ns = started.elapsed().as_nanos();
        kit.display.egl.swap_buffers(kit.display.display, kit.surface).unwrap();
        gl.finish();
        println!("cost bare {calls} {calling_ns} {}", started.elapsed().as_nanos());
    }
    kit.report(frames);
    println!("end draw_load");
}
