use drawscope_capture::{BlobSource, Language, Stage};
use image::ImageFormat;
use serde_json::{Value, json};

use crate::archive::Archive;
use crate::scratch::{Scratch, assert_note, counters, picture};

const FOLDER: &str = "analysis/run/snapshot_2";

/// As the extractor writes it, with a byte order mark.
pub fn per_draw_file(entries: Value) -> String {
    let file = json!({"schema_version": "3.0", "snapshot_id": 2, "sdp_name": "run", "draw_calls": entries});
    format!("\u{feff}{file:#}")
}

pub fn entries() -> [(&'static str, Value); 6] {
    let target = json!({"attachment_index": 0, "attachment_type": "Color", "resource_id": 33,
        "renderpass_id": 20, "framebuffer_id": 21, "width": 1280, "height": 720, "format": "Format_43"});
    let stage = json!({"stage": "Fragment", "module_id": 61, "entry_point": "main",
        "file": "../../shaders/pipeline_70_vert.hlsl"});
    let texture = json!({"texture_id": 30, "width": 256, "height": 256, "depth": 1,
        "format": "ASTC_4x4_UNORM", "layers": 1, "levels": 9});
    let entries = [
        (
            "dc",
            json!({"api_name": "vkCmdDrawIndexed", "pipeline_id": 70, "layout_id": 65, "vertex_count": 0,
            "index_count": 3, "instance_count": 1, "render_targets": [target],
            "setpass": [{"id": 409, "name": "vkCmdSetScissor", "parameters": "( x = 0 )"}]}),
        ),
        (
            "metrics",
            json!({"metrics_available": true, "metrics": {"pct_l1_hit": 9.5, "clocks": 18250.0}}),
        ),
        ("shaders", json!({"pipeline_id": 70, "shader_stages": [stage]})),
        ("textures", json!({"texture_ids": [30, 30], "textures": [texture]})),
        (
            "buffers",
            json!({"vertex_buffers": [{"binding": 0, "buffer_id": 40}],
            "index_buffer": {"buffer_id": 41, "offset": 4, "index_type": "UINT16"},
            "mesh_file": "..\\..\\meshes\\mesh_410.obj"}),
        ),
        (
            "label",
            json!({"label": {"category": "UI", "subcategory": "UICanvas", "detail": "Health bar",
            "reason_tags": ["ui_canvas"], "confidence": 0.9, "label_source": "llm"}}),
        ),
    ];
    entries.map(|(name, mut entry)| {
        (entry["dc_id"], entry["api_id"]) = (json!("410"), json!(410));
        (name, entry)
    })
}

/// A snapshot of one draw, with its asset folders under `assets`.
pub fn analysis(assets: &str) -> Scratch {
    let scratch = Scratch::new();
    for (name, entry) in entries() {
        scratch.write(&format!("{FOLDER}/{name}.json"), per_draw_file(json!([entry])));
    }
    scratch.write(&format!("{FOLDER}/snapshot_2_scene_description.md"), "A harbour.\n");
    scratch.write(&format!("{FOLDER}/1_screenshot.bmp"), picture(3, 2, ImageFormat::Bmp));
    scratch.write(&format!("{assets}/shaders/pipeline_70_vert.hlsl"), "vertex");
    scratch.write(&format!("{assets}/shaders/pipeline_70_frag.hlsl"), "\u{feff}fragment");
    scratch.write(&format!("{assets}/textures/texture_30.png"), picture(4, 4, ImageFormat::Png));
    scratch.write(
        &format!("{assets}/meshes/mesh_410.obj"),
        "\u{feff}v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n",
    );
    scratch
}

fn with_file(name: &str, text: &str) -> Scratch {
    let scratch = analysis(FOLDER);
    scratch.write(&format!("{FOLDER}/{name}"), text);
    scratch
}

#[test]
fn both_layouts_give_the_draw_with_its_label_and_assets() {
    for assets in [FOLDER, "analysis/run"] {
        let imported = analysis(assets).import(FOLDER);
        let (frame, draw) = (&imported.frames[0], &imported.frames[0].draws[0]);
        assert_eq!(
            (draw.api_id(), draw.dc_id.as_deref(), draw.state_calls[0].id),
            (410, None, 409)
        );
        assert_eq!(counters(frame, "clocks"), [Some(18250.0)]);
        assert_eq!(counters(frame, "pct_l1_hit"), [Some(9.5)]);
        let label = draw.label.as_ref().unwrap();
        assert_eq!((&*label.category, &*label.source, label.confidence), ("UI", "llm", 0.9));
        assert_eq!(frame.passes[0].attachments[0].format, "R8G8B8A8_SRGB");
        // The stage that the JSON lacks comes from its file, and the one it misnames is right.
        let text = |at: usize| {
            imported.captures[0].blob(frame.shaders[at].code_in(Language::Hlsl).unwrap())
        };
        assert_eq!((frame.shaders[0].stage, text(0).unwrap()), (Stage::Vertex, b"vertex".to_vec()));
        assert_eq!((frame.shaders[1].id, text(1).unwrap()), (61, b"fragment".to_vec()));
        assert_eq!(
            (draw.textures.len(), frame.images[0].mips, frame.textures[0].levels[0].width),
            (1, 9, 4)
        );
        assert_eq!(frame.meshes[0].statistics.unwrap().vertex_count, 3);
        assert_eq!(draw.index_buffer.map(|it| (it.offset, it.index_bytes)), Some((4, 2)));
        assert_eq!(
            (frame.description.as_deref(), frame.screenshot.is_some()),
            (Some("A harbour."), true)
        );
    }
}

pub const IR3: &str = "  0[40700000_10000002] (rpt2)mul.f r0.x, (r)r0.z, c0.x\r
  1[c1460100_01800002] stp.u32 p[r0.x], r5.y, 1\r
  2[03000000_00000000] end\r\n";

/// Under the names that findings look for.
#[track_caller]
pub fn assert_ir3_is_counted(frame: &drawscope_capture::Frame) {
    let pipeline = frame.pipelines.iter().find(|it| it.id == 70).unwrap();
    let [code] = &pipeline.executables[..] else { panic!("{pipeline:?}") };
    let value = |name| code.statistics.iter().find(|it| it.name == name).unwrap().value;
    assert_eq!(code.stages, [Stage::Fragment]);
    assert_eq!(["Instruction Count", "Registers used", "STP Count"].map(value), [5.0, 6.0, 1.0]);
}

#[test]
fn disassembly_that_is_ir3_is_counted() {
    let scratch = with_file("shaders/pipeline_70_frag.disasm", &format!("\u{feff}{IR3}"));
    assert_ir3_is_counted(&scratch.frame(FOLDER));
}

#[test]
fn each_asset_folder_is_looked_for_by_itself() {
    let scratch = analysis("analysis/run");
    std::fs::create_dir(scratch.path(FOLDER).join("meshes")).unwrap();
    let frame = scratch.frame(FOLDER);
    assert_eq!((frame.meshes.len(), frame.textures[0].levels.len()), (0, 1));
}

#[test]
fn every_way_to_name_a_snapshot_gives_the_same_capture() {
    let scratch = analysis(FOLDER);
    let hash = |name: &str| scratch.import(name).captures[0].content_hash().to_owned();
    for name in ["", "analysis/run", "analysis/run/../run/snapshot_2/dc.json"] {
        assert_eq!(hash(name), hash(FOLDER), "{name}");
    }
}

#[test]
fn the_old_merged_file_gives_the_same_draws() {
    let scratch = analysis(FOLDER);
    let expected = scratch.frame(FOLDER);
    let mut merged = serde_json::Map::new();
    for (name, entry) in entries() {
        std::fs::remove_file(scratch.path(format!("{FOLDER}/{name}.json"))).unwrap();
        merged.extend(entry.as_object().unwrap().clone());
    }
    scratch.write(&format!("{FOLDER}/snapshot_2_raw.json"), per_draw_file(json!([merged])));
    assert_eq!(scratch.frame(FOLDER), expected);
}

#[test]
fn dotted_ids_with_one_last_part_stay_apart() {
    let scratch = Scratch::new();
    let draws =
        json!([{"dc_id": "1.1.5", "api_id": "1.1.5"}, {"dc_id": "1.2.5", "api_id": "1.2.5"}]);
    let metrics = json!([{"dc_id": "1.2.5", "metrics": {"clocks": 2}}, {"api_id": "1.1.5", "metrics": {"clocks": 1}},
        {"api_id": 5, "metrics": {"clocks": 3}}]);
    scratch.write("s/dc.json", per_draw_file(draws));
    scratch.write("s/metrics.json", per_draw_file(metrics));
    let frame = scratch.frame("s");
    assert_eq!(frame.draws[1].dc_id.as_deref(), Some("1.2.5"));
    assert_eq!(counters(&frame, "clocks"), [Some(1.0), Some(2.0)]);
    assert_note(&frame, "metrics.json: 1 draw that the draw list does not have, such as 5");
}

#[test]
fn nan_and_infinity_are_missing_however_they_are_written() {
    let metrics = r#"{"draw_calls": [{"api_id": 410.0, "metrics": {"clocks": "12", "a": NaN, "b": -Infinity,
        "c": "∞", "d": null, "shaders_busy_pct": 180}}]}"#;
    let frame = with_file("metrics.json", metrics).frame(FOLDER);
    assert_eq!(frame.draws[0].counters, [Some(12.0), Some(180.0)]);
    assert_note(&frame, "A percentage is over 100 in 1 draw");
}

#[test]
fn bad_files_are_refused_by_name_and_place() {
    let twice = per_draw_file(json!([{"api_id": 410}, {"api_id": "410"}]));
    let whole = per_draw_file(json!([entries()[0].1]));
    for (name, text, cause) in [
        ("dc.json", &twice[..], "entry 2: draw 410 appears twice"),
        ("label.json", &twice, "entry 2: draw 410 appears twice"),
        ("dc.json", &whole[..whole.len() / 2], "cut off"),
        ("dc.json", "", "the file is empty"),
        ("dc.json", "[]", "expected an object with a \"draw_calls\" list"),
        ("shaders.json", "{}", "no \"draw_calls\" list"),
        ("dc.json", r#"{"draw_calls": [{"api_name": "x"}]}"#, "neither an api_id nor a dc_id"),
        (
            "dc.json",
            "{\"draw_calls\": [{\"api_id\": 1,\n\"index_count\": -3}]}",
            "line 2, column 18, member \"index_count\": -3",
        ),
        (
            "metrics.json",
            r#"{"draw_calls": [{"api_id": 410, "metrics": {"clocks": "x"}}]}"#,
            "member \"clocks\"",
        ),
    ] {
        with_file(name, text).refuses(FOLDER, &[name, cause]);
    }
}

#[cfg(unix)]
#[test]
fn nothing_outside_the_folder_is_read() {
    let buffers = per_draw_file(json!([{"api_id": 410, "mesh_file": "../../../private.obj"}]));
    let scratch = with_file("buffers.json", &buffers);
    let private = scratch.write("private.obj", "private");
    std::os::unix::fs::symlink(private, scratch.path(FOLDER).join("shaders/pipeline_70_frag.glsl"))
        .unwrap();
    let frame = scratch.frame(FOLDER);
    assert!(frame.meshes.is_empty() && frame.shaders.iter().all(|it| it.code.len() == 1));
    assert_note(&frame, "were not followed");
}

#[test]
fn a_project_gives_each_frame_once_from_its_archive_with_pysdps_labels() {
    let scratch = analysis(FOLDER);
    let archive = Archive::empty().with_snapshot(2, 111).with_snapshot(3, 333);
    scratch.write("sdp/run.sdp", archive.zipped());
    archive.save_unzipped(&scratch, "sdp/run");
    scratch.write("sdp/stub.sdp", "");
    scratch.write("sdp.db", b"\0\0\0\0\0\0\0\0DUCK");
    scratch.write("analysis/older/snapshot_2/dc.json", per_draw_file(json!([{"api_id": 1}])));
    let imported = scratch.import("");
    let seen = imported.frames.iter().map(|frame| {
        let label = frame.draws[0].label.as_ref().map(|label| label.category.as_str());
        (frame.source.kind.as_str(), counters(frame, "clocks")[0], label)
    });
    let expected =
        [("sdp", Some(111.0), Some("UI")), ("sdp", Some(333.0), None), ("pysdp", None, None)];
    assert_eq!(seen.collect::<Vec<_>>(), expected);
    assert!(imported.warnings[0].contains("stub.sdp: the file is empty"));
    // So importing the archive alone afterwards changes nothing.
    assert_eq!(
        scratch.import("sdp/run.sdp").captures[0].content_hash(),
        imported.captures[0].content_hash()
    );
    scratch.refuses("sdp.db", &["import its project folder"]);
}

#[test]
fn labels_are_not_lent_to_an_archive_with_other_draws() {
    let scratch = analysis(FOLDER);
    let other = "410,2,vkCmdDispatch,1,1,1,0,0,0,0,0,0,0,0,1,1,1";
    scratch.write("sdp/run.sdp", Archive::minimal().csv(2, "DrawCallParameters", other).zipped());
    let labelled: Vec<_> =
        scratch.import("").frames.iter().map(|it| it.draws[0].label.is_some()).collect();
    assert_eq!(labelled, [false, true]);
}

#[test]
fn an_archive_that_was_analysed_in_place_keeps_its_labels() {
    let scratch = analysis(FOLDER);
    Archive::minimal().save_unzipped(&scratch, "analysis/run");
    let frame = scratch.frame("analysis/run");
    assert_eq!((frame.source.kind.as_str(), frame.draws[0].label.is_some()), ("sdp", true));
}

#[test]
fn of_a_gles_frame_a_project_gives_the_analysis() {
    let scratch = analysis(FOLDER);
    let call = "410,2,glDrawElements,1,1,1,0,3,1,0,0,0,0,0,0,0,0";
    scratch.write("sdp/run.sdp", Archive::minimal().csv(2, "DrawCallParameters", call).zipped());
    assert_eq!(scratch.frame("").source.kind.as_str(), "pysdp");
}

#[cfg(unix)]
#[test]
fn a_linked_folder_is_not_passed_over_in_silence() {
    let scratch = analysis(FOLDER);
    std::fs::create_dir(scratch.path("project")).unwrap();
    std::os::unix::fs::symlink(scratch.path("analysis"), scratch.path("project/analysis")).unwrap();
    scratch.refuses("project", &["project/analysis were not followed"]);
    assert_eq!(scratch.frame("project/analysis").draws.len(), 1);
}
