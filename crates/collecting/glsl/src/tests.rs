//! The OpenGL ES zoo has the driver compile and run rewrites. These check what they keep.

use drawscope_capture::Stage;

use crate::Glsl;

fn parse(body: &str) -> Glsl {
    let source = format!("#version 310 es\nprecision highp float;\n{body}");
    Glsl::parse(&source, &["GL_EXT_there".to_owned()]).unwrap()
}

/// The samplers whose reads are sent to one texel.
fn redirected(body: &str) -> Vec<String> {
    let text = parse(body).one_texel_shader().unwrap_or_default();
    let reads = text.split("texture ( ").skip(1).filter_map(|rest| rest.split_once(" , "));
    let changed =
        reads.filter(|(_, rest)| rest.starts_with("((") || rest.starts_with("drawscope_"));
    changed.map(|(sampler, _)| sampler.to_owned()).collect()
}

#[test]
fn only_code_that_is_compiled_and_reached_counts() {
    let glsl = parse(
        "uniform sampler2D unused, base; uniform highp sampler2DShadow shadow; in vec3 at; out vec4 colour;
        float never() { discard; return texture(unused, at.xy).x; }
        float lit() { return texture(shadow, at); }
        void main() {
        #if defined(GL_EXT_there) && __VERSION__ >= 300
            for (int i = 0; i < 2; i++) colour += texture(base, at.xy) * pow(lit(), lit());
        #else
            discard;
        #endif
        }",
    );
    let counted = glsl.statistics(Stage::Fragment);
    let numbers = [
        counted.texture_samples,
        counted.depth_compares,
        counted.loops,
        counted.transcendental,
        counted.alu,
    ];
    assert_eq!(numbers, [3, 2, 1, 1, 5]);
    assert!(!counted.discards && !glsl.uses("unused"));
    assert_eq!(counted.identifiers, ["base", "shadow", "at", "colour"]);
}

#[test]
fn skinning_storage_and_workgroups_are_recognised() {
    let skinned = |index: &str| {
        let main = format!("void main() {{ int bone = {index}; gl_Position = bones[bone][0]; }}");
        let glsl = parse(&format!("uniform Skin {{ mat4 bones[8]; }}; in vec4 joints; {main}"));
        glsl.statistics(Stage::Vertex).indexes_matrices_by_input
    };
    assert_eq!([skinned("int(joints.x)"), skinned("3")], [true, false]);
    let compute = |code: &str| {
        let head =
            "layout(local_size_x = 8, local_size_y = 4) in; buffer All { float values[]; } all;";
        parse(&format!("{head} void main() {{ {code} }}")).statistics(Stage::Compute)
    };
    assert_eq!(compute("").workgroup_size, Some([8, 4, 1]));
    let stores = ["all.values[0] += 1.0;", "float first = all.values[0];"];
    assert_eq!(stores.map(|code| compute(code).writes_storage), [true, false]);
}

#[test]
fn reads_that_decide_a_discard_or_the_depth_are_left_alone() {
    let head = "uniform sampler2D mask, paint; in vec2 uv; out vec4 colour;";
    let paint = "colour = texture(paint, uv);";
    for rest in [
        format!("void main() {{ if (texture(mask, uv).a < 0.5) discard; {paint} }}"),
        format!(
            "void main() {{ float a = texture(mask, uv).a; if (a > 0.5) {{ {paint} }} else discard; }}"
        ),
        format!("void main() {{ gl_FragDepth = texture(mask, uv).r; {paint} }}"),
        format!(
            "void cut(float a) {{ if (a < 0.5) discard; }} void main() {{ cut(texture(mask, uv).a); {paint} }}"
        ),
        format!(
            "float get() {{ return texture(mask, uv).a; }} void main() {{ if (get() < 0.5) discard; {paint} }}"
        ),
        format!(
            "void get(out float to) {{ to = texture(mask, uv).a; }}
            void main() {{ float a; get(a); if (a < 0.5) discard; {paint} }}"
        ),
    ] {
        assert_eq!(redirected(&format!("{head} {rest}")), ["paint"], "{rest}");
    }
    let both = format!("{head} void main() {{ {paint} colour *= texture(mask, uv); }}");
    assert_eq!(redirected(&both), ["paint", "mask"]);
}

#[test]
fn each_kind_of_coordinate_keeps_what_is_no_position() {
    let text = parse(
        "uniform samplerCube sky; uniform highp sampler2DShadow shadow; uniform sampler2D plain;
        in vec3 at; out vec4 colour;
        void main() { colour = texture(sky, at) * texture(shadow, at) + texelFetch(plain, ivec2(1), 0); }",
    );
    let text = text.one_texel_shader().unwrap();
    for part in
        ["sky , drawscope_to_face(at)", "shadow , drawscope_but_last(at)", "* int(drawscope_zero))"]
    {
        assert!(text.contains(part), "{part} is not in {text}");
    }
}

#[test]
fn a_flat_shader_runs_the_original_only_for_its_effects() {
    let main = |code: &str, keeps_alpha| {
        let glsl = parse(&format!(
            "in vec2 uv; in float idle; out vec4 colour; void main() {{ colour = uv.xyxy; {code} }}"
        ));
        glsl.flat_shader(keeps_alpha).split_once("void main() {\n").unwrap().1.to_owned()
    };
    let reads = "if (drawscope_zero > 0.5) colour = vec4(dot(vec2(uv), vec2(1.0)));\n}\n";
    assert_eq!(main("", false), format!("colour = vec4(0.5);\n{reads}"));
    assert_eq!(main("discard;", false), format!("drawscope_main();\ncolour = vec4(0.5);\n{reads}"));
    assert_eq!(main("", true), format!("drawscope_main();\ncolour.rgb = vec3(0.5);\n{reads}"));
}

/// The driver refuses such a shader, but a draw can still name its program.
#[test]
fn a_shader_that_is_cut_short_or_lacks_a_word_causes_no_panic() {
    let source = "uniform Block { mat4 m [ 2 ] ; } b ; uniform sampler2D s ; layout ( location = 0 ) out vec4 c [ 1 ] ; \
        void f ( out float a ) { a = texture ( s , vec2 ( 0 ) ) . a ; } \
        void main ( ) { float a ; f ( a ) ; if ( a < 1. ) { discard ; } else c [ 0 ] = texture ( s , b . m [ 0 ] [ 0 ] . xy ) ; }";
    let words: Vec<&str> = source.split_whitespace().collect();
    let damaged = (0..words.len()).flat_map(|at| {
        [words[..at].join(" "), [&words[..at], &words[at + 1..]].concat().join(" ")]
    });
    let parsed: Vec<Glsl> = damaged
        .filter_map(|text| Glsl::parse(&format!("#version 300 es\n{text}"), &[]).ok())
        .collect();
    assert!(parsed.len() > words.len() / 2);
    for glsl in parsed {
        glsl.statistics(Stage::Vertex);
        assert!(
            glsl.flat_shader(false).ends_with("}\n") && glsl.counting_shader().ends_with("}\n")
        );
        drop(glsl.one_texel_shader());
    }
}
