//! Programs, and what their shaders are given.

use drawscope_demo_gles::program;

use crate::kit::*;

/// ETC2, sRGB with mips and a swizzle, a cube, an array, and an upload between two draws.
pub unsafe fn textures() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let sampling = kit.shaded(
        "uniform sampler2D packed_; uniform sampler2D mipped; uniform samplerCube cube;
        uniform highp sampler2DArray layers; out vec4 colour;
        void main() {
            colour = 0.25 * (texture(packed_, uv) + texture(mipped, uv) + texture(cube, vec3(uv, 1))
                + texelFetch(layers, ivec3(uv, 1), 0));
        }",
    );
    gl.use_program(Some(sampling));
    let unit = |at: u32, name, target| {
        gl.uniform_1_i32(gl.get_uniform_location(sampling, name).as_ref(), at as i32);
        gl.active_texture(TEXTURE0 + at);
        kit.texture(target);
    };
    fn bytes(texels: &[u8]) -> PixelUnpackData<'_> {
        PixelUnpackData::Slice(Some(texels))
    }
    unit(3, "packed_", TEXTURE_2D);
    // Every texel is the base colour (136, 68, 34), plus 2.
    gl.compressed_tex_image_2d(
        TEXTURE_2D,
        0,
        COMPRESSED_RGB8_ETC2 as i32,
        4,
        4,
        0,
        8,
        &[0x88, 0x44, 0x22, 0, 0, 0, 0, 0],
    );
    unit(2, "cube", TEXTURE_CUBE_MAP);
    for face in 0..6 {
        let texels: Vec<u8> = (0..4).flat_map(|at| [face as u8, at, 0, 255]).collect();
        gl.tex_image_2d(
            TEXTURE_CUBE_MAP_POSITIVE_X + face,
            0,
            RGBA as i32,
            2,
            2,
            0,
            RGBA,
            UNSIGNED_BYTE,
            bytes(&texels),
        );
    }
    unit(1, "layers", TEXTURE_2D_ARRAY);
    gl.tex_image_3d(
        TEXTURE_2D_ARRAY,
        0,
        RGBA8 as i32,
        1,
        1,
        2,
        0,
        RGBA,
        UNSIGNED_BYTE,
        bytes(&[1, 2, 3, 4, 5, 6, 7, 8]),
    );
    unit(0, "mipped", TEXTURE_2D);
    gl.tex_storage_2d(TEXTURE_2D, 2, SRGB8_ALPHA8, 2, 2);
    gl.tex_sub_image_2d(TEXTURE_2D, 1, 0, 0, 1, 1, RGBA, UNSIGNED_BYTE, bytes(&[9, 99, 199, 255]));
    gl.tex_parameter_i32(TEXTURE_2D, TEXTURE_MIN_FILTER, LINEAR_MIPMAP_LINEAR as i32);
    gl.tex_parameter_i32(TEXTURE_2D, TEXTURE_SWIZZLE_R, BLUE as i32);
    kit.frames_without_clear(|_| {
        for tile in 0..2 {
            let texels = [10 + 100 * tile as u8, 20, 30 + 100 * tile as u8, 255].repeat(4);
            gl.tex_sub_image_2d(TEXTURE_2D, 0, 0, 0, 2, 2, RGBA, UNSIGNED_BYTE, bytes(&texels));
            kit.tile(sampling, tile, 0.0, RED_TINT);
        }
    });
}

/// Arrays, structs, and a block that is rewritten between two draws.
pub unsafe fn uniforms() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let shaded = kit.shaded(
        "struct Light { vec3 colour; }; uniform Light lights[2]; uniform float weights[3];
        uniform mat2x3 turn; layout(std140) uniform Material { float gloss; vec4 base; };
        out vec4 colour;
        void main() { colour = base * gloss + vec4(lights[1].colour * weights[2] + turn * uv, 0); }",
    );
    gl.use_program(Some(shaded));
    let at = |name| gl.get_uniform_location(shaded, name);
    gl.uniform_3_f32(at("lights[1].colour").as_ref(), 0.25, 0.5, 0.75);
    gl.uniform_matrix_2x3_f32_slice(
        at("turn").as_ref(),
        false,
        &[0.0, 0.125, 0.25, 0.375, 0.5, 0.625],
    );
    gl.uniform_block_binding(shaded, 0, 2);
    gl.bind_buffer_base(UNIFORM_BUFFER, 2, Some(kit.buffer(UNIFORM_BUFFER, &[0; 32])));
    kit.frames(|_| {
        for (tile, gloss) in [(0, 0.25f32), (1, 0.5)] {
            let block = [gloss, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 1.0];
            gl.buffer_sub_data_u8_slice(UNIFORM_BUFFER, 0, bytemuck::cast_slice(&block));
            gl.uniform_1_f32_slice(at("weights").as_ref(), &[1.0, 2.0, gloss]);
            kit.tile(shaded, tile, 0.0, RED_TINT);
        }
    });
}

/// A texture cuts away the left half of a tile, which then hides half of another.
pub unsafe fn alpha_test() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let fragment = "
        precision mediump float; varying vec2 uv; uniform sampler2D leaf;
        #define CUT(a) if (a < 0.5) discard
        void main() {
            gl_FragColor = texture2D(leaf, uv);
        #ifdef GL_ES
            CUT(gl_FragColor.a);
        #endif
        }";
    let cut = program(gl, &[(VERTEX_SHADER, VERTEX_100), (FRAGMENT_SHADER, fragment)]).unwrap();
    kit.texture(TEXTURE_2D);
    gl.tex_parameter_i32(TEXTURE_2D, TEXTURE_MAG_FILTER, NEAREST as i32);
    let texels = PixelUnpackData::Slice(Some(&[0, 0, 0, 0, 0, 0, 255, 255]));
    gl.tex_image_2d(TEXTURE_2D, 0, RGBA as i32, 2, 1, 0, RGBA, UNSIGNED_BYTE, texels);
    gl.enable(DEPTH_TEST);
    kit.frames(|_| {
        kit.tile(cut, 0, 0.0, RED_TINT);
        kit.tile(kit.plain, 0, 0.5, GREEN_TINT);
    });
}

pub unsafe fn program_pipeline() {
    let kit = Kit::new();
    let gl = &kit.gl;
    let create: unsafe extern "C" fn(u32, i32, *const *const std::ffi::c_char) -> u32 =
        kit.function("glCreateShaderProgramv");
    let vertex = c"#version 310 es
        layout(location = 0) in vec2 position; uniform float tile;
        void main() { gl_Position = vec4((tile + position.x) / 4.0 - 1.0, position.y - 1.0, 0, 1); }";
    let fragment = c"#version 310 es
        uniform mediump vec4 tint; out mediump vec4 colour; void main() { colour = tint; }";
    let [vertex, fragment] = [(VERTEX_SHADER, vertex), (FRAGMENT_SHADER, fragment)]
        .map(|it| NativeProgram(create(it.0, 1, &it.1.as_ptr()).try_into().unwrap()));
    let generate: unsafe extern "C" fn(i32, *mut u32) = kit.function("glGenProgramPipelines");
    let bind: unsafe extern "C" fn(u32) = kit.function("glBindProgramPipeline");
    let use_stages: unsafe extern "C" fn(u32, u32, u32) = kit.function("glUseProgramStages");
    let mut pipeline = 0;
    generate(1, &mut pipeline);
    bind(pipeline);
    use_stages(pipeline, VERTEX_SHADER_BIT, vertex.0.get());
    use_stages(pipeline, FRAGMENT_SHADER_BIT, fragment.0.get());
    kit.frames(|_| {
        for (tile, tint) in [(0.0, RED_TINT), (2.0, GREEN_TINT)] {
            gl.program_uniform_1_f32(
                vertex,
                gl.get_uniform_location(vertex, "tile").as_ref(),
                tile,
            );
            gl.program_uniform_4_f32_slice(
                fragment,
                gl.get_uniform_location(fragment, "tint").as_ref(),
                &tint,
            );
            gl.draw_arrays(TRIANGLE_STRIP, 0, 4);
        }
    });
}

pub unsafe fn program_binary() {
    let kit = Kit::new();
    let cached = kit.gl.create_program().unwrap();
    kit.gl.program_binary(cached, &kit.gl.get_program_binary(kit.plain).unwrap());
    assert!(kit.gl.get_program_link_status(cached));
    kit.frames(|_| {
        kit.tile(cached, 0, 0.0, RED_TINT);
        kit.tile(cached, 2, 0.0, GREEN_TINT);
    });
}
