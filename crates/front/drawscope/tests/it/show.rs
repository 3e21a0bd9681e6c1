use serde_json::json;

use crate::frames::{add, counted, save_scene};
use crate::project::{Project, assert_lines, column};

#[test]
fn every_part_of_a_draw_is_shown() {
    let project = Project::new();
    assert_lines(
        &project.ok(&["show", save_scene(&project, ""), "7"]),
        &[
            "Draw 7: Main/Water",
            "time 6.00 ms (5.70 to 6.30 ms), 60.0% of the frame",
            "method ablation, 9 samples",
            "call vkCmdDraw(vertexCount = 6)",
            "pass 0 Main, 640×360, 4 draws",
            "pipeline 3, lake",
            "Findings",
            "flat shader saves 5.60 ms",
            "fragments shaded 115,200",
            "0 Color texture 1 \"screen\", 640×360, R8G8B8A8_UNORM, load: clear, store: store",
            "vertex code not captured",
            "fragment shader 5 \"lake.frag\", entry point main",
            "2,400 instructions, 2,300 ALU, 1 loop",
            "constant 0 \"WAVES\" = 48",
            "Registers 24",
            "foamMap texture 18446744073709551615 \"foam\", 256×128, BC7_SRGB, 9 mips",
            "faces 2",
            "depth LESS",
            "target 0 writes RGB, no blending",
            "Push constants: Push",
            "vec2 tint [0.5, 2.0]",
            "6 vkCmdBindPipeline(lake)",
        ],
    );
}

#[test]
fn the_json_has_the_same_fields_for_every_draw() {
    let project = Project::new();
    project.ok(&["import", save_scene(&project, "")]);
    let (full, bare) = (project.json(&["show", "1", "7"]), project.json(&["show", "1", "9"]));
    assert!(full.as_object().unwrap().keys().eq(bare.as_object().unwrap().keys()));
    assert_eq!(full["uniforms"][0]["values"][0]["value"], json!([0.5, 2.0]));
    assert_eq!(column(&full["experiments"], "kind"), json!(["scissor", "flat_shader", "replace"]));
    assert_eq!(full["textures"][0]["layers"], json!(null));
    assert_eq!((&bare["gpu_ns"], &bare["reason"]), (&json!(null), &json!("it writes storage")));
    assert_eq!(bare["experiments"], json!([]));
}

#[test]
fn counters_keep_zero_apart_from_missing() {
    let project = Project::new();
    add(&project, &counted("run", 2));
    let values = |draw| column(&project.json(&["show", "run", draw])["counters"], "value");
    assert_eq!(values("1"), json!([100, 12.5, 0]));
    assert_eq!(values("2"), json!([200, 12.5, null]));
    assert!(project.fails(&["show", "run", "5"]).contains("the nearest is 2"));
}

#[test]
fn code_is_printed_as_the_draw_ran_it() {
    let project = Project::new();
    let file = save_scene(&project, "");
    let code = |form| project.ok(&["show", file, "7", "--code", form, "--stage", "fragment"]);
    let glsl = code("glsl");
    assert!(glsl.starts_with("#version") && glsl.contains("WAVES = 48"), "{glsl}");
    assert!(code("hlsl").contains("SV_Target"));
    assert!(code("disassembly").contains("OpEntryPoint Fragment"));
    assert_eq!(code("driver"), "mad.f32 r0.x\n");
}

#[test]
fn code_that_is_missing_is_named_and_the_rest_is_printed() {
    let project = Project::new();
    let file = save_scene(&project, "");
    let output = project.run(&["show", file, "7", "--code", "glsl"], 2);
    assert!(output.stdout.starts_with(b"// fragment shader 5 (lake.frag)\n#version"));
    assert!(String::from_utf8_lossy(&output.stderr).contains("vertex shader: its code was not"));
    let error = project.fails(&["show", file, "7", "--code", "glsl", "--stage", "compute"]);
    assert!(error.contains("no compute shader"), "{error}");
}
