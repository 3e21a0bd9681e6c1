//! Single slow frames among quick ones.

use std::time::{Duration, Instant};

use crate::kit::*;

/// Each slow frame repeats its work for this long, so that it is slow on any machine.
const SLOW: Duration = Duration::from_millis(500);
const SIDE: i32 = 512;

/// Frame 20 has another pass, 30 more draws, 40 compiles and 50 uploads. Each prints
/// `repeats FRAME COUNT` on stderr.
pub unsafe fn spikes() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let mirror = kit.framebuffer(0, &[(COLOR_ATTACHMENT0, RGBA8)]);
    gl.object_label(PROGRAM, kit.plain.0.get(), Some("plain"));
    kit.texture(TEXTURE_2D);
    kit.buffer(COPY_WRITE_BUFFER, &[0; 16]);
    let bytes = vec![7; (SIDE * SIDE * 4) as usize];
    let labelled = |label: &str, work: &dyn Fn()| {
        gl.push_debug_group(DEBUG_SOURCE_APPLICATION, 0, label);
        work();
        gl.pop_debug_group();
    };
    let heavy_draw = |_| gl.draw_arrays_instanced(TRIANGLE_STRIP, 0, 4, 1000);
    let compile = |number: u32| {
        let source = format!("out vec4 c; void main() {{ c = sin(uv.xyxy * {number}.5); }}");
        gl.delete_program(kit.shaded(&source));
    };
    // Three bytes and then four for each pixel. An allocation is no upload.
    let upload = |_| {
        for pixels in [None, Some(&bytes[..])] {
            let pixels = PixelUnpackData::Slice(pixels);
            gl.tex_image_2d(TEXTURE_2D, 0, RGB as i32, SIDE, SIDE, 0, RGB, UNSIGNED_BYTE, pixels);
        }
        gl.buffer_data_u8_slice(COPY_WRITE_BUFFER, &bytes, STREAM_DRAW);
    };
    for frame in 1..=60 {
        let repeat_in = |slow_frame: u32, work: &dyn Fn(u32)| {
            if frame == slow_frame {
                let started = Instant::now();
                let count = (0..).take_while(|_| started.elapsed() < SLOW).map(work).count();
                println!("repeats {frame} {count}");
            }
        };
        if frame == 20 {
            gl.bind_framebuffer(FRAMEBUFFER, Some(mirror));
            labelled("Mirror", &|| repeat_in(20, &heavy_draw));
        }
        gl.bind_framebuffer(FRAMEBUFFER, None);
        gl.clear(EVERYTHING);
        labelled("Scene", &|| {
            labelled("Floor", &|| kit.tile(kit.plain, 0, 0.0, RED_TINT));
            repeat_in(40, &compile);
            repeat_in(50, &upload);
            gl.buffer_sub_data_u8_slice(COPY_WRITE_BUFFER, 0, &bytes[..16]);
            labelled("Debris", &|| repeat_in(30, &heavy_draw));
            labelled("Wall", &|| kit.tile(kit.plain, 1, 0.0, GREEN_TINT));
        });
        kit.display.egl.swap_buffers(kit.display.display, kit.surface).unwrap();
    }
    kit.report(60);
}
