//! What an app would notice if its work ran twice, or the layer left a trace.

use drawscope_demo_gles::program;

use crate::kit::*;

unsafe fn report_buffer(gl: &glow::Context, target: u32, bytes: i32) {
    let mapped = gl.map_buffer_range(target, 0, bytes, MAP_READ_BIT);
    println!("result buffer {:?}", std::slice::from_raw_parts(mapped, bytes as usize));
    gl.unmap_buffer(target);
}

/// A dispatch and a draw each add to what is stored.
pub unsafe fn compute() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let source = "#version 310 es
        layout(local_size_x = 2) in;
        layout(std430, binding = 1) buffer Totals { uint dispatched; uint drawn; };
        layout(r32ui, binding = 0) uniform highp uimage2D marks;
        void main() {
            atomicAdd(dispatched, 1u);
            ivec2 at = ivec2(gl_GlobalInvocationID.xy);
            imageStore(marks, at, imageLoad(marks, at) + 10u);
        }";
    let adding = program(gl, &[(COMPUTE_SHADER, source)]).unwrap();
    let counting = kit.shaded(
        "layout(std430, binding = 1) buffer Totals { uint dispatched; uint drawn; };
        uniform highp usampler2D marks; out vec4 colour;
        void main() { atomicAdd(drawn, 1u); colour = vec4(texelFetch(marks, ivec2(0), 0)) / 255.0; }",
    );
    gl.bind_buffer_base(SHADER_STORAGE_BUFFER, 1, Some(kit.buffer(SHADER_STORAGE_BUFFER, &[0; 8])));
    let marks = kit.texture(TEXTURE_2D);
    gl.tex_parameter_i32(TEXTURE_2D, TEXTURE_MAG_FILTER, NEAREST as i32);
    gl.tex_storage_2d(TEXTURE_2D, 1, R32UI, 6, 1);
    let zeros = PixelUnpackData::Slice(Some(&[0; 24]));
    gl.tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, 6, 1, RED_INTEGER, UNSIGNED_INT, zeros);
    gl.bind_image_texture(0, Some(marks), 0, false, 0, READ_WRITE, R32UI);
    kit.frames_without_clear(|_| {
        gl.use_program(Some(adding));
        gl.dispatch_compute(3, 1, 1);
        gl.memory_barrier(ALL_BARRIER_BITS);
        gl.clear(EVERYTHING);
        kit.tile(counting, 0, 0.0, RED_TINT);
        gl.memory_barrier(ALL_BARRIER_BITS);
        report_buffer(gl, SHADER_STORAGE_BUFFER, 8);
    });
}

/// Queries inside a pass, one that outlasts its pass, and a timer round the whole frame.
pub unsafe fn queries() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let [timer, hidden, long] = [(); 3].map(|()| gl.create_query().unwrap());
    gl.enable(DEPTH_TEST);
    kit.frames(|_| {
        gl.begin_query(TIME_ELAPSED, timer);
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
        gl.begin_query(ANY_SAMPLES_PASSED, hidden);
        kit.tile(kit.plain, 0, 0.5, GREEN_TINT);
        gl.end_query(ANY_SAMPLES_PASSED);
        gl.flush();
        gl.begin_query(PRIMITIVES_GENERATED, long);
        kit.tile(kit.plain, 1, 0.0, GREEN_TINT);
        gl.flush();
        gl.end_query(PRIMITIVES_GENERATED);
        gl.end_query(TIME_ELAPSED);
        let [time, hidden, long] =
            [timer, hidden, long].map(|it| gl.get_query_parameter_u32(it, QUERY_RESULT));
        println!("result timed {} hidden {hidden} primitives {long}", time > 0);
    });
}

/// An error stays pending through a whole pass, and the callback hears of it alone.
pub unsafe fn errors() {
    let mut kit = Kit::new();
    kit.gl.enable(DEBUG_OUTPUT);
    kit.gl.enable(DEBUG_OUTPUT_SYNCHRONOUS);
    kit.gl.debug_message_callback(|_, kind, _, _, message| {
        if kind == DEBUG_TYPE_ERROR {
            println!("result message {message}");
        }
    });
    kit.frames(|_| {
        kit.gl.line_width(-1.0);
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
        kit.gl.flush();
        kit.gl.line_width(-1.0);
    });
}

pub unsafe fn transform_feedback() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let feeding = gl.create_program().unwrap();
    for (kind, source) in [(VERTEX_SHADER, VERTEX_100), (FRAGMENT_SHADER, TINT_100)] {
        let shader = gl.create_shader(kind).unwrap();
        gl.shader_source(shader, source);
        gl.compile_shader(shader);
        gl.attach_shader(feeding, shader);
    }
    gl.transform_feedback_varyings(feeding, &["gl_Position"], INTERLEAVED_ATTRIBS);
    gl.link_program(feeding);
    gl.bind_buffer_base(
        TRANSFORM_FEEDBACK_BUFFER,
        0,
        Some(kit.buffer(TRANSFORM_FEEDBACK_BUFFER, &[0; 96])),
    );
    kit.frames(|frame| {
        kit.tile(kit.plain, 0, 0.0, RED_TINT);
        kit.place(feeding, frame, 0.0, GREEN_TINT);
        gl.begin_transform_feedback(TRIANGLES);
        gl.draw_arrays(TRIANGLES, 0, 3);
        gl.end_transform_feedback();
        report_buffer(gl, TRANSFORM_FEEDBACK_BUFFER, 96);
    });
}

/// A program lives on while it is in use, and a buffer is deleted after its draw.
pub unsafe fn deleted_while_in_use() {
    let kit = Kit::new();
    let gl = &kit.gl;
    kit.place(kit.plain, 0, 0.0, RED_TINT);
    gl.delete_program(kit.plain);
    kit.frames(|_| {
        for _ in 0..2 {
            let corners = kit.buffer(ARRAY_BUFFER, bytemuck::cast_slice(&CORNERS));
            gl.vertex_attrib_pointer_f32(0, 2, FLOAT, false, 0, 0);
            gl.draw_arrays(TRIANGLE_STRIP, 0, 4);
            gl.delete_buffer(corners);
        }
        println!("result deleted {}", gl.get_program_parameter_i32(kit.plain, DELETE_STATUS));
    });
    gl.use_program(None);
    println!("result exists {}", gl.is_program(kit.plain));
}
