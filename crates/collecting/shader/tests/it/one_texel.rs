use drawscope_capture::Stage;
use drawscope_shader::{check_replacement, glsl, one_texel_shader, reflect};

use crate::support::*;

fn rewritten_text(stage: Stage, body: &str) -> String {
    let spirv = one_texel_shader(&code(stage, &compile(stage, body))).unwrap();
    validate(&spirv);
    glsl(&code(stage, &spirv)).unwrap()
}

#[test]
fn every_kind_of_read_stays_valid_and_none_is_lost() {
    let body = "
        #extension GL_ARB_sparse_texture2 : require
        layout(binding = 0) uniform sampler2D plain;
        layout(binding = 1) uniform samplerCubeArray cubes;
        layout(binding = 2) uniform sampler2DShadow shadow;
        layout(binding = 3) uniform sampler2DMS multi;
        layout(binding = 4) uniform sampler1D line;
        layout(location = 0) in vec4 p;
        layout(location = 0) out vec4 c;
        void main() {
            sparseTextureARB(plain, p.xy, c);
            c += texture(plain, p.xy, 1) + textureLod(plain, p.zw, 2) + textureProj(plain, p)
                + textureGradOffset(plain, p.xy, p.zw, p.wz, ivec2(1)) + textureGather(plain, p.yx)
                + texture(cubes, p) + textureProj(shadow, p) + textureGather(shadow, p.xy, p.z)
                + texelFetch(multi, ivec2(p), 1) + texelFetch(line, int(p.x), 0) + texture(line, p.x);
        }";
    for spirv in forms(Stage::Fragment, body) {
        let original = code(Stage::Fragment, &spirv);
        let rewritten = one_texel_shader(&original).unwrap();
        assert_eq!(left_in(&rewritten).texture_samples, 12);
        check_replacement(&original, &rewritten).unwrap();
    }
}

#[test]
fn coordinates_and_gradients_shrink_but_a_divisor_does_not_and_a_cube_gets_an_axis() {
    let text = rewritten_text(
        Stage::Fragment,
        "layout(binding = 0) uniform sampler2D plain;
        layout(binding = 1) uniform samplerCube cube;
        layout(location = 0) in vec3 p;
        layout(location = 1) in vec2 slope;
        layout(location = 0) out vec4 c;
        void main() { c = textureProj(plain, p) + texture(cube, p) + textureGrad(plain, p.xy, slope, slope); }",
    );
    let tiny =
        text.split("p.xy * vec2(").nth(1).and_then(|rest| rest.split(')').next()).expect(&text);
    assert!((1e-10..1e-8).contains(&tiny.parse::<f64>().unwrap()));
    assert!(text.contains(&format!("p * vec3({tiny}, {tiny}, 1.0)")), "{text}");
    assert!(text.contains(&format!("(p * vec3({tiny})) + vec3(1.0, 0.0, 0.0)")), "{text}");
    assert_eq!(text.matches(&format!("slope * vec2({tiny})")).count(), 2, "{text}");
}

#[test]
fn fetches_are_redirected_in_other_stages_too() {
    let declarations =
        "layout(binding = 0) uniform sampler2D t; layout(binding = 1) buffer B { vec4 v; };";
    for (stage, head, index) in [
        (Stage::Compute, "", "gl_WorkGroupID.x"),
        (Stage::Compute, "", "gl_GlobalInvocationID.x"),
        (Stage::Vertex, "", "gl_InstanceIndex"),
        (Stage::Vertex, "", "gl_VertexIndex"),
        (
            Stage::Geometry,
            "layout(points) in; layout(points, max_vertices = 1) out;",
            "gl_PrimitiveIDIn",
        ),
        (Stage::RayGeneration, "#extension GL_EXT_ray_tracing : require\n", "2"),
    ] {
        let body =
            format!("{head}{declarations} void main() {{ v = texelFetch(t, ivec2({index}), 0); }}");
        let text = rewritten_text(stage, &body);
        assert!(text.contains("texelFetch(t, mix(ivec2(0),"), "{text}");
    }
}

#[test]
fn a_read_that_decides_a_discard_is_left_alone() {
    let text = rewritten_text(Stage::Fragment, LIT);
    assert!(text.contains("texture(albedo, uv)"), "{text}");
    let arithmetic = |spirv: &[u8]| reflect(&code(Stage::Fragment, spirv)).unwrap().statistics.alu;
    let spirv = compile(Stage::Fragment, LIT);
    let rewritten = one_texel_shader(&code(Stage::Fragment, &spirv)).unwrap();
    assert_eq!(arithmetic(&rewritten), arithmetic(&spirv) + 1);
}

#[test]
fn a_shader_with_nothing_to_redirect_says_why() {
    for (statement, cause) in [
        ("c = texelFetch(data, 0)", "samples no texture"),
        ("c = texture(t, vec2(0)); if (c.a < 0.5) discard", "decides its discard"),
    ] {
        let body = format!(
            "layout(binding = 0) uniform sampler2D t; layout(binding = 1) uniform samplerBuffer data;
            layout(location = 0) out vec4 c; void main() {{ {statement}; }}"
        );
        let error =
            one_texel_shader(&code(Stage::Fragment, &compile(Stage::Fragment, &body))).unwrap_err();
        assert!(error.to_string().contains(cause), "{error}");
    }
}
