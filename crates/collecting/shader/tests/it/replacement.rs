use std::fs;

use drawscope_capture::Stage;
use drawscope_shader::{ShaderCode, ShaderError, compile_replacement, disassemble, glsl, reflect};

use crate::support::*;

fn replace(
    original: &ShaderCode,
    name: &str,
    contents: impl AsRef<[u8]>,
) -> Result<Vec<u8>, ShaderError> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("red.h"), "#define RED vec4(1, 0, 0, 1)\n").unwrap();
    fs::write(folder.path().join(name), contents).unwrap();
    compile_replacement(&folder.path().join(name), original)
}

#[test]
fn what_is_printed_compiles_back_in_the_original_version() {
    for spirv in forms(Stage::Fragment, LIT) {
        let original = code(Stage::Fragment, &spirv);
        let before = reflect(&original).unwrap();
        for (name, contents) in [
            ("lit.frag", glsl(&original).unwrap().into_bytes()),
            ("lit.txt", disassemble(&spirv).unwrap().into_bytes()),
            ("lit.spv", spirv.clone()),
        ] {
            let replacement = replace(&original, name, contents).unwrap();
            assert_eq!(replacement[4..8], spirv[4..8], "{name}");
            assert_eq!(left_in(&replacement).texture_samples, before.statistics.texture_samples);
        }
    }
}

#[test]
fn byte_order_marks_line_ends_and_includes_change_nothing() {
    let spirv = compile(Stage::Fragment, LIT);
    let original = code(Stage::Fragment, &spirv);
    let text = "#version 450\n#extension GL_GOOGLE_include_directive : require\n#include \"red.h\"\n\
                // größer\nlayout(location = 0) out vec4 c;\nvoid main() { c = RED; }";
    let clean = replace(&original, "a.frag", text).unwrap();
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    for contents in [windows.into_bytes(), wide, latin] {
        assert_eq!(replace(&original, "-my shader.FRAG", contents).unwrap(), clean);
    }
}

#[test]
fn hlsl_takes_the_place_of_glsl_under_the_original_entry_point_name() {
    let source = format!("#version 460\n{LIT}");
    let spirv =
        compile_with(Stage::Fragment, &["-e", "shade", "--source-entrypoint", "main"], &source);
    let original = ShaderCode::new(&spirv, Stage::Fragment, "shade");
    let hlsl = "
        [[vk::binding(0, 0)]] Texture2D picture;
        [[vk::binding(0, 0)]] SamplerState how;
        float4 main(float2 uv : TEXCOORD0) : SV_Target { return picture.Sample(how, uv); }";
    for name in ["a.hlsl", "a.frag"] {
        let replacement = replace(&original, name, hlsl).unwrap();
        let reflection = reflect(&ShaderCode { spirv: &replacement, ..original }).unwrap();
        assert_eq!(resource_names(&reflection), ["how", "picture"]);
    }
}

#[test]
fn compiler_messages_name_the_users_file_and_line() {
    let spirv = compile(Stage::Fragment, LIT);
    let original = code(Stage::Fragment, &spirv);
    let error = replace(&original, "bad.frag", "#version 450\nvoid main() { oops; }").unwrap_err();
    assert!(error.to_string().contains("bad.frag:2: 'oops'"), "{error}");
    assert!(replace(&original, "empty.frag", "").unwrap_err().to_string().contains("is empty"));
    assert!(
        replace(&original, "cut.spv", &spirv[..202]).unwrap_err().to_string().contains("cut off")
    );
    let vertex = compile(Stage::Vertex, "void main() {}");
    let error = replace(&original, "vertex.spv", vertex).unwrap_err();
    assert!(error.to_string().contains("not a fragment shader"), "{error}");
}

#[test]
fn each_mismatch_is_a_message() {
    let original = "#version 450
        layout(constant_id = 0) const int N = 1;
        layout(binding = 0) uniform sampler2D pictures[4];
        layout(binding = 1) uniform Block { vec4 scale; };
        layout(binding = 2) buffer Data { vec4 data; };
        layout(push_constant) uniform Push { vec4 tint; };
        layout(location = 0) in vec2 uv;
        layout(location = 0) out vec4 color;
        void main() { color = texture(pictures[1], uv.xy) * scale * data * tint * N; }";
    let spirv = compile_with(Stage::Fragment, &[], original);
    let original_code = code(Stage::Fragment, &spirv);
    replace(&original_code, "same.frag", original).unwrap();
    for (changes, message) in [
        (&[("binding = 1", "binding = 7")][..], "uses set 0 binding 7"),
        (&[("uniform Block", "buffer Block")], "is a StorageBuffer, but a UniformBuffer"),
        (&[("color =", "data = color =")], "writes set 0 binding 2"),
        (&[("pictures[4]", "pictures[5]")], "longer array"),
        (&[("pictures[1]", "pictures[2]")], "uses elements"),
        (&[("sampler2D", "sampler3D"), ("uv.xy", "uv.xyy")], "another type of image"),
        (&[("vec4 scale;", "vec4 pad, scale;")], "holds 32 bytes, but 16"),
        (&[("vec4 tint;", "vec4 pad, tint;")], "push constants span bytes 0 to 32"),
        (&[("0) in", "3) in")], "reads float2 at location 3"),
        (&[("in vec2", "in vec3")], "reads float3 at location 0"),
        (&[("0) out", "1) out")], "writes float4 at location 1"),
        (&[("int N", "float N")], "constant 0 has another type"),
        (&[("* N", "* N * float(double(uv.x) / 3)")], "capability Float64"),
    ] {
        let edited =
            changes.iter().fold(original.to_owned(), |text, (old, new)| text.replace(old, new));
        let error = replace(&original_code, "edited.frag", edited).unwrap_err();
        assert!(
            matches!(error, ShaderError::Mismatch(_)) && error.to_string().contains(message),
            "{error}"
        );
    }
    let newer = compile_with(Stage::Fragment, &["--target-env", "vulkan1.2"], original);
    assert!(
        replace(&original_code, "new.spv", newer).unwrap_err().to_string().contains("SPIR-V 1.5")
    );
}

#[test]
fn a_vertex_shader_must_still_feed_the_next_stage() {
    let spirv =
        compile(Stage::Vertex, "layout(location = 2) out vec3 n; void main() { n = vec3(1); }");
    let error = replace(&code(Stage::Vertex, &spirv), "a.vert", "#version 450\nvoid main() {}")
        .unwrap_err();
    assert!(error.to_string().contains("the original writes float3 at location 2"), "{error}");
}
