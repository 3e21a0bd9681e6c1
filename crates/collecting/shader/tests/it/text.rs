use drawscope_capture::Stage;
use drawscope_shader::{ShaderCode, disassemble, glsl, hlsl, reflect};

use crate::support::*;

#[test]
fn source_text_keeps_names_and_bindings_and_shows_the_specialization() {
    let spirv = compile(Stage::Fragment, LIT);
    let code = ShaderCode { specialization: &[(0, 7)], ..code(Stage::Fragment, &spirv) };
    let text = glsl(&code).unwrap();
    assert!(text.contains("layout(constant_id = 0) const int LIGHTS = 7;"), "{text}");
    assert!(
        text.contains("layout(set = 0, binding = 1) uniform sampler2DShadow shadow;"),
        "{text}"
    );
    let text = hlsl(&code).unwrap();
    assert!(
        text.contains("SPIRV_CROSS_CONSTANT_ID_0 7") && text.contains("shadow.SampleCmp("),
        "{text}"
    );
}

#[test]
fn disassembly_uses_names_and_assembles_to_the_same_instructions() {
    let odd_constants = "
        #extension GL_EXT_shader_explicit_arithmetic_types : require
        layout(local_size_x_id = 0) in;
        const uvec2 swapped = gl_WorkGroupSize.yx;
        layout(binding = 0) buffer B { float f; float16_t h; double d; int64_t l; int i; };
        void main() {
            f = -1.0 / 0.0 * swapped.x + 1e-30; h = 0.1hf; d = 0.1lf; l = -5l;
            switch (i) { case -2: i = -7; }
        }";
    let mut modules = forms(Stage::Fragment, LIT).to_vec();
    assert!(disassemble(&modules[0]).unwrap().contains("%albedo = OpVariable"));
    modules.push(compile(Stage::Compute, odd_constants));
    for spirv in modules {
        // Ids are numbered afresh, so compare what remains without them.
        let without_ids = |spirv: &[u8]| -> Vec<String> {
            let text = disassemble(spirv).unwrap();
            let lines = text.lines().filter(|line| !line.starts_with(';'));
            let words = lines.flat_map(str::split_whitespace).filter(|word| !word.starts_with('%'));
            words.map(str::to_owned).collect()
        };
        let again = assemble(&disassemble(&spirv).unwrap());
        assert_eq!((again.len(), without_ids(&again)), (spirv.len(), without_ids(&spirv)));
    }
}

#[test]
fn a_name_that_is_not_utf8_does_not_hide_the_shader() {
    let mut spirv = compile(Stage::Fragment, LIT);
    let at = spirv.windows(6).position(|bytes| bytes == b"albedo").unwrap();
    spirv[at] = 0xe4;
    assert_eq!(resource_names(&reflect(&code(Stage::Fragment, &spirv)).unwrap())[0], "?lbedo");
}

#[test]
fn blocks_that_hlsl_cannot_pack_are_shown_as_byte_address_buffers() {
    let spirv = compile(
        Stage::Compute,
        "#extension GL_EXT_scalar_block_layout : require
        layout(binding = 0, scalar) uniform Words { uint words[8]; } many[2];
        layout(push_constant) uniform Push { uint list[2]; } push;
        layout(binding = 1) buffer Result { uint sum; };
        void main() { sum = many[1].words[3] + push.list[1] + gl_NumWorkGroups.x; }",
    );
    let text = hlsl(&code(Stage::Compute, &spirv)).unwrap();
    assert!(text.contains("\nByteAddressBuffer many[2]"), "{text}");
    assert!(text.contains("many[1].Load<uint>(12) + push.Load<uint>(4)"), "{text}");
}

#[test]
fn a_whole_array_store_is_refused_as_hlsl_and_shown_as_glsl() {
    let body =
        "layout(binding = 0) buffer B { uint list[3]; }; void main() { list = uint[](1, 2, 3); }";
    let spirv = compile(Stage::Compute, body);
    let error = hlsl(&code(Stage::Compute, &spirv)).unwrap_err();
    assert!(error.to_string().contains("whole array"), "{error}");
    assert!(glsl(&code(Stage::Compute, &spirv)).unwrap().contains("uint[](1u, 2u, 3u)"));
}

#[test]
fn a_name_that_is_a_keyword_in_vulkan_is_changed() {
    let mut spirv = compile(Stage::Fragment, &LIT.replace("albedo", "zampler"));
    let at = spirv.windows(7).position(|bytes| bytes == b"zampler").unwrap();
    spirv[at] = b's';
    let text = glsl(&code(Stage::Fragment, &spirv)).unwrap();
    validate(&compile_with(Stage::Fragment, &[], &text));
    assert!(text.contains("uniform sampler2D sampler_;"), "{text}");
}

#[test]
fn a_built_in_that_hlsl_lacks_is_named() {
    let spirv = compile(Stage::Vertex, "void main() { gl_Position = vec4(gl_DrawID); }");
    let error = hlsl(&code(Stage::Vertex, &spirv)).unwrap_err();
    assert!(error.to_string().ends_with("HLSL has no built-in DrawIndex"), "{error}");
}
