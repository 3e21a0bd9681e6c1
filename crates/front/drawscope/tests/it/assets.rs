//! `export --format assets`

use std::fs;
use std::path::Path;
use std::process::Command;

use drawscope_capture::*;
use serde_json::{Value, json};

use crate::frames::{HOSTILE, save_scene};
use crate::project::Project;

/// Exports to `out`, and returns the index.
fn export(project: &Project, capture: &str) -> Value {
    let result = project.json(&["export", capture, "--format", "assets", "-o", "out"]);
    assert_eq!(result["file_count"], files_in(&project.scratch().join("out")).len());
    serde_json::from_slice(&read(project, &json!({"file": "index.json"}))).unwrap()
}

fn read(project: &Project, asset: &Value) -> Vec<u8> {
    let file = asset["file"].as_str().unwrap_or_else(|| panic!("no file in {asset}"));
    fs::read(project.scratch().join("out").join(file)).unwrap()
}

fn text(project: &Project, asset: &Value) -> String {
    String::from_utf8(read(project, asset)).unwrap()
}

fn files_in(folder: &Path) -> Vec<String> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap().map(Result::unwrap) {
        let name = entry.file_name().into_string().unwrap();
        match entry.path().is_dir() {
            true => files.extend(files_in(&entry.path()).iter().map(|it| format!("{name}/{it}"))),
            false => files.push(name),
        }
    }
    files.sort();
    files
}

#[test]
fn the_index_leads_from_a_draw_to_its_files_or_says_why_not() {
    let project = Project::new();
    let index = export(&project, save_scene(&project, ""));
    let [vertex, fragment] = [0, 1].map(|at| &index["pipelines"][0]["stages"][at]["forms"]);
    assert_eq!(fragment["glsl"]["file"], "shaders/5-lake_frag.fragment.glsl");
    assert!(text(&project, &fragment["glsl"]).contains("const int WAVES = 48;"));
    assert!(text(&project, &fragment["hlsl"]).contains("SV_Target0"));
    assert!(text(&project, &fragment["spvasm"]).contains("OpEntryPoint Fragment"));
    assert_eq!(
        read(&project, &fragment["spv"]),
        fs::read(project.scratch().join("lake.spv")).unwrap()
    );
    assert_eq!(vertex["glsl"], json!({"missing": "its code was not captured"}));
    assert_eq!(
        text(&project, &index["pipelines"][0]["executables"][0]["texts"][0]),
        "mad.f32 r0.x"
    );

    let water = &index["draws"][1];
    let details: Value = serde_json::from_slice(&read(&project, &water["details"])).unwrap();
    assert_eq!(details["uniforms"][0]["values"][0]["value"], json!([0.5, 2.0]));
    assert_eq!(details["state"]["cull_mode"], "BACK");
    assert_eq!(water["textures"][0]["missing"], "it was not captured");
    assert!(water["mesh"]["missing"].as_str().unwrap().contains("no vertex attributes"));
}

#[test]
fn an_apps_names_cannot_leave_the_folder_or_make_an_odd_file_name() {
    let project = Project::new();
    export(&project, save_scene(&project, &format!("/../../{HOSTILE}:*{}", "水".repeat(300))));
    let files = files_in(&project.scratch().join("out"));
    assert!(files.iter().any(|file| file.starts_with("draws/7-Water_") && file.contains('水')));
    for part in files.iter().flat_map(|file| file.split('/')) {
        assert!(
            part.len() < 200 && part.chars().all(|it| it.is_alphanumeric() || "-_.".contains(it)),
            "{part}"
        );
    }
}

#[test]
fn pictures_and_meshes_are_written_once_for_each_content() {
    let project = Project::new();
    let mut writer = CaptureWriter::create(&project.scratch().join("a.drawscope")).unwrap();
    let mut pixel = |format: &str, bytes: &[u8]| {
        let blob = writer.add_blob(bytes).unwrap();
        Pixels { blob, format: format.into(), width: 1, height: 1, slices: 1, mip: 0 }
    };
    let (blue, grey) = (pixel("B8G8R8A8_UNORM", &[255, 0, 0, 0]), pixel("R8_UNORM", &[9]));
    let (once, short) = (pixel("R16_SFLOAT", &[0, 0x3c]), pixel("BC7_SRGB", &[1]));
    let texture =
        |level: &Pixels| Texture { image_id: 4, levels: vec![level.clone()], ..Texture::default() };
    let draw = |id, textures| Draw {
        call: Call { id, ..Call::default() },
        pass_id: Some(0),
        mesh: Some(0),
        textures,
        coverage: (id == 2).then(|| once.clone()),
        ..Draw::default()
    };
    let attachments = vec![Attachment { output: Some(blue.clone()), ..Attachment::default() }];
    let frame = Frame {
        passes: vec![Pass { attachments, overdraw: Some(once.clone()), ..Pass::default() }],
        draws: vec![draw(1, vec![0, 1]), draw(2, vec![2, 3])],
        textures: [&blue, &grey, &blue, &short].map(texture).into(),
        meshes: vec![Mesh { obj: Some(writer.add_blob(b"v 1 2 3\n").unwrap()), ..Mesh::default() }],
        screenshot: Some(blue),
        ..Frame::default()
    };
    writer.finish(&frame).unwrap();

    let index = export(&project, "a.drawscope");
    assert_eq!(
        files_in(&project.scratch().join("out")),
        [
            "coverage/2.png",
            "draws/1.json",
            "draws/2.json",
            "index.json",
            "meshes/1.obj",
            "passes/0/0-color.png",
            "passes/0/overdraw.png",
            "screenshot.png",
            "textures/4.png",
            "textures/4~2.png",
        ]
    );
    let second = &index["draws"][1];
    assert_eq!(second["textures"][0]["file"], "textures/4.png");
    assert!(
        second["textures"][1]["missing"].as_str().unwrap().contains("needs 16 bytes, but has 1")
    );
    assert_eq!(text(&project, &second["mesh"]), "v 1 2 3\n");
    let screenshot =
        drawscope_assets::Surface::new("PNG", 1, 1, 1, read(&project, &index["screenshot"]));
    assert_eq!(screenshot.unwrap().texels(0).unwrap(), [[0.0, 0.0, 1.0, 1.0]]);
}

#[test]
fn it_writes_over_an_earlier_export_and_never_over_other_files() {
    let project = Project::new();
    let scene = save_scene(&project, "");
    assert_eq!(export(&project, scene), export(&project, scene));
    fs::write(project.scratch().join("out/index.json"), "mine").unwrap();
    let said = project.fails(&["export", scene, "--format", "assets", "-o", "out"]);
    assert!(said.contains("holds other files"), "{said}");
    assert_eq!(text(&project, &json!({"file": "index.json"})), "mine");
}

#[test]
fn a_shader_that_crashes_the_translator_costs_only_its_own_text() {
    // SPIRV-Cross prints a constant that holds itself until its stack overflows.
    let source = r#"OpCapability Shader
        OpMemoryModel Logical GLSL450
        OpEntryPoint Fragment %main "main"
        %void = OpTypeVoid
        %plain = OpTypeFunction %void
        %int = OpTypeInt 32 1
        %local = OpTypePointer Function %int
        %box = OpTypeStruct %int
        %endless = OpConstantComposite %box %endless
        %main = OpFunction %void None %plain
        %start = OpLabel
        %variable = OpVariable %local Function
        OpStore %variable %endless
        OpReturn
        OpFunctionEnd"#;
    let project = Project::new();
    fs::write(project.scratch().join("bad.spvasm"), source).unwrap();
    let mut assemble = Command::new("spirv-as");
    assemble.args(["bad.spvasm", "-o", "bad.spv"]).current_dir(project.scratch());
    assert!(assemble.status().unwrap().success());
    let mut writer = CaptureWriter::create(&project.scratch().join("a.drawscope")).unwrap();
    let blob = writer.add_blob(&fs::read(project.scratch().join("bad.spv")).unwrap()).unwrap();
    let (stage, code) = (Stage::Fragment, vec![Code { language: Language::SpirV, blob }]);
    let stages = vec![PipelineStage { stage, shader_id: Some(1), specialization: Vec::new() }];
    let frame = Frame {
        shaders: vec![Shader {
            id: 1,
            stage,
            name: None,
            entry_point: None,
            code,
            statistics: None,
        }],
        pipelines: vec![Pipeline { stages, ..Pipeline::default() }],
        ..Frame::default()
    };
    writer.finish(&frame).unwrap();

    let forms = &export(&project, "a.drawscope")["pipelines"][0]["stages"][0]["forms"];
    assert!(forms["glsl"]["missing"].as_str().unwrap().contains("crashed"), "{forms}");
    assert!(text(&project, &forms["spvasm"]).contains("OpStore"));
}
