use drawscope_capture::Stage;
use drawscope_shader::{
    Alpha, ShaderError, check_replacement, counting_shader, flat_shader, glsl,
    minimal_counting_shader, reflect,
};

use crate::support::*;

/// Each texture is named after whether it must survive.
const DECLARATIONS: &str = "
    #extension GL_EXT_demote_to_helper_invocation : require
    layout(binding = 0) uniform sampler2D kept;
    layout(binding = 1) uniform sampler2D kept_too;
    layout(binding = 2) uniform sampler2D dropped;
    layout(location = 0) in vec2 uv;
    layout(location = 0) out vec4 color;
    #define KEPT texture(kept, uv)
    #define KEPT_TOO texture(kept_too, uv)
    #define DROPPED texture(dropped, uv)
";

#[track_caller]
fn check(code_text: &str, resources: &[&str], loops: u32) {
    for spirv in forms(Stage::Fragment, &format!("{DECLARATIONS}{code_text}")) {
        let original = code(Stage::Fragment, &spirv);
        let before = reflect(&original).unwrap().statistics;
        let flat = flat_shader(&original, Alpha::Constant).unwrap();
        check_replacement(&original, &flat).unwrap();
        for rewritten in [flat, counting_shader(&original).unwrap()] {
            let after = left_in(&rewritten);
            let rewritten = code(Stage::Fragment, &rewritten);
            assert_eq!(
                resource_names(&reflect(&rewritten).unwrap()),
                resources,
                "{:?}",
                glsl(&rewritten)
            );
            assert_eq!(
                (after.discards, after.writes_depth, after.writes_storage),
                (before.discards, before.writes_depth, before.writes_storage)
            );
            // Inlining an early return may wrap it in a loop that runs once.
            assert!(
                after.loops >= loops && (loops > 0 || after.loops == 0),
                "{} loops",
                after.loops
            );
        }
    }
}

#[test]
fn plain_shading_goes_with_its_loops_and_early_returns() {
    check(
        "float march() {
            for (int i = 0; i < 99; i++) { if (DROPPED.x > i) return i; }
            return 0;
        }
        void main() {
            if (DROPPED.y > 0) { color = vec4(march()); return; } else { color = vec4(1); return; }
        }",
        &[],
        0,
    );
}

#[test]
fn an_alpha_test_stays_and_later_lighting_of_the_same_variable_goes() {
    check(
        "void light(inout vec4 c) { for (int i = 0; i < 9; i++) c *= DROPPED; }
        void main() { vec4 c = KEPT; if (c.a < 0.5) discard; light(c); color = c; }",
        &["kept"],
        0,
    );
}

#[test]
fn an_alpha_test_may_read_the_output_back() {
    check(
        "void main() { color = KEPT; if (color.a < 0.5) demote; color += DROPPED; }",
        &["kept"],
        0,
    );
}

#[test]
fn other_members_and_overwritten_values_go() {
    check(
        "struct Surface { vec3 glow; float alpha; };
        void fill(out float alpha) { alpha = KEPT.a; }
        void main() {
            Surface s;
            float t = DROPPED.r;
            s.glow = DROPPED.rgb * t;
            fill(s.alpha);
            t = KEPT_TOO.r;
            if (s.alpha < t) discard;
            color = vec4(s.glow, 1);
        }",
        &["kept", "kept_too"],
        0,
    );
}

#[test]
fn a_function_keeps_its_discard_and_loses_its_result() {
    check(
        "float limit;
        void prepare() { limit = KEPT_TOO.r; }
        vec4 shade() { if (KEPT.a < limit) discard; return DROPPED; }
        void main() { prepare(); color = shade(); }",
        &["kept", "kept_too"],
        0,
    );
}

#[test]
fn a_return_that_guards_a_discard_stays() {
    check(
        "void main() { color = DROPPED; if (KEPT.r > 0) return; if (KEPT_TOO.a < 0.5) discard; }",
        &["kept", "kept_too"],
        0,
    );
}

#[test]
fn breaks_continues_and_values_from_the_turn_before_stay_with_their_loop() {
    check(
        "void main() {
            float depth = 0, step = 0;
            color = vec4(0);
            for (int i = 0; i < 9; i++) {
                if (KEPT.r > i) { if (uv.x > 0) break; else continue; }
                depth += step;
                color += DROPPED;
                step = KEPT_TOO.g;
            }
            gl_FragDepth = depth;
        }",
        &["kept", "kept_too"],
        1,
    );
}

#[test]
fn switches_and_short_circuits_keep_what_selects_a_sample_mask() {
    check(
        "void main() {
            int mask = 0;
            switch (int(KEPT.r * 4)) {
                case 0: mask = 1;
                case 1: color = DROPPED; break;
                default: mask = uv.x > 0 && KEPT_TOO.r > 0 ? 2 : 3;
            }
            gl_SampleMask[0] = mask;
        }",
        &["kept", "kept_too"],
        0,
    );
}

#[test]
fn storage_writes_stay() {
    check(
        "layout(binding = 3) buffer Tally { uint tally; };
        void main() { color = DROPPED * atomicAdd(tally, uint(KEPT.r)); }",
        &["kept", "Tally"],
        0,
    );
}

#[test]
fn hlsl_entry_point_wrappers_are_seen_through() {
    let source = "
        Texture2D kept : register(t0);
        Texture2D dropped : register(t1);
        SamplerState linear_filter : register(s2);
        struct Input { float4 position : SV_Position; float2 uv : TEXCOORD0; };
        float4 main(Input input) : SV_Target {
            clip(kept.Sample(linear_filter, input.uv).a - 0.5);
            return dropped.Sample(linear_filter, input.uv);
        }";
    let spirv = compile_with(Stage::Fragment, &["-D", "-e", "main", "-Od"], source);
    let flat = flat_shader(&code(Stage::Fragment, &spirv), Alpha::Constant).unwrap();
    assert_eq!(left_in(&flat).texture_samples, 1);
}

#[test]
fn every_kind_of_input_that_was_read_is_still_read_and_outputs_keep_their_types() {
    let body = "
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(location = 0) in mat2 turn;
        layout(location = 2) flat in ivec2 cell;
        layout(location = 3) in Vertex { f16vec2 small; float list[2]; } vertex;
        layout(location = 8) in vec4 partly;
        layout(location = 9) in vec4 unread;
        layout(location = 0) out ivec2 numbers;
        layout(location = 1) out f16vec4 halves[2];
        layout(location = 3) out vec4 unwritten;
        void main() {
            numbers = cell + ivec2(gl_FragCoord.xy * turn);
            halves[1] = f16vec4(vertex.small, vertex.list[1], partly.z);
        }";
    for spirv in &forms(Stage::Fragment, body)[..2] {
        let original = code(Stage::Fragment, spirv);
        let flat = flat_shader(&original, Alpha::Constant).unwrap();
        validate(&flat);
        let flat = code(Stage::Fragment, &flat);
        let (before, after) = (reflect(&original).unwrap(), reflect(&flat).unwrap());
        assert_eq!((after.inputs, after.outputs), (before.inputs, before.outputs));
        let text = glsl(&flat).unwrap();
        assert!(text.contains("partly.z") && !text.contains("partly.x"), "{text}");
    }
}

#[test]
fn alpha_to_coverage_keeps_only_the_alpha() {
    let body =
        format!("{DECLARATIONS} void main() {{ color.rgb = DROPPED.rgb; color.a = KEPT.a; }}");
    let spirv = compile(Stage::Fragment, &body);
    let flat = flat_shader(&code(Stage::Fragment, &spirv), Alpha::Computed).unwrap();
    validate(&flat);
    let flat = code(Stage::Fragment, &flat);
    assert_eq!(resource_names(&reflect(&flat).unwrap()), ["kept"]);
    let text = glsl(&flat).unwrap();
    assert!(text.contains("color.z = 0.5") && !text.contains("color.w = 0.5"), "{text}");
}

#[test]
fn counting_writes_one_to_location_zero_alone_and_drops_input_attachments() {
    let with = |test: &str| {
        format!(
            "layout(binding = 0, input_attachment_index = 0) uniform subpassInput before;
            layout(location = 0) out uvec2 id;
            layout(location = 1) out vec4 color;
            void main() {{ id = uvec2(1); color = subpassLoad(before); if ({test} > 0) discard; }}"
        )
    };
    let mut shaders = vec![minimal_counting_shader()];
    for spirv in forms(Stage::Fragment, &with("gl_FragCoord.z")) {
        shaders.push(counting_shader(&code(Stage::Fragment, &spirv)).unwrap());
    }
    for counting in shaders {
        validate(&counting);
        let counting = code(Stage::Fragment, &counting);
        let outputs = reflect(&counting).unwrap().outputs;
        assert_eq!(
            outputs.iter().map(|it| (it.location, it.components)).collect::<Vec<_>>(),
            [(0, 4)]
        );
        let text = glsl(&counting).unwrap();
        assert!(text.contains("= vec4(1.0);") && !text.contains("subpassInput"), "{text}");
    }
    let dependent = compile(Stage::Fragment, &with("color.a"));
    let error = counting_shader(&code(Stage::Fragment, &dependent)).unwrap_err();
    assert!(
        matches!(&error, ShaderError::NotApplicable(cause) if cause.contains("input attachment"))
    );
}
