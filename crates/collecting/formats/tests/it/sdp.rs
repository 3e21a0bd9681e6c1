use drawscope_capture::*;
use image::ImageFormat;

use crate::archive::{Archive, TEXELS};
use crate::scratch::{Scratch, assert_note, counters, picture};

#[test]
fn the_minimal_archive_gives_its_draw_with_everything_bound() {
    let archive =
        Archive::minimal().file("snapshot_2/1_screenshot.bmp", picture(4, 6, ImageFormat::Bmp));
    let imported = archive.save().import("run.sdp");
    let (frame, blobs) = (&imported.frames[0], &imported.captures[0]);
    let draw = &frame.draws[0];
    assert_eq!((draw.api_id(), draw.dc_id.as_deref()), (410, Some("1.1.1")));
    assert_eq!((draw.arguments.index_count, draw.arguments.vertex_count), (Some(3), None));
    assert_eq!(counters(frame, "clocks"), [Some(18250.0)]);
    assert_eq!(counters(frame, "shaders_busy_pct"), [Some(61.5)]);
    assert!(draw.time.estimate.is_none() && draw.time.reason.is_some());

    let pass = &frame.passes[draw.pass_id.unwrap() as usize];
    assert_eq!((pass.render_pass_id, pass.width, pass.height), (Some(20), Some(1280), Some(720)));
    assert_eq!(
        (pass.attachments[0].image_id, &*pass.attachments[0].format),
        (Some(32), "R8G8B8A8_UNORM")
    );
    let [pipeline] = &frame.pipelines[..] else { panic!("pipeline 71 is not the frame's") };
    assert_eq!((pipeline.id, pipeline.layout_id), (70, Some(65)));
    let stages: Vec<_> = pipeline.stages.iter().map(|it| (it.stage, it.shader_id)).collect();
    assert_eq!(stages, [(Stage::Vertex, Some(60)), (Stage::Fragment, Some(61))]);

    let level = &frame.textures[draw.textures[0] as usize].levels[0];
    assert_eq!(
        (&*level.format, blobs.blob(&level.blob).unwrap()),
        ("R8G8B8A8_SRGB", TEXELS.to_vec())
    );
    let mesh = frame.meshes[draw.mesh.unwrap() as usize].statistics.unwrap();
    assert_eq!((mesh.face_count, mesh.bounds), (1, Some([[0.0; 3], [1.0, 2.0, 0.0]])));
    let screenshot = frame.screenshot.as_ref().unwrap();
    assert_eq!((&*screenshot.format, screenshot.width, screenshot.height), ("BMP", 4, 6));

    let source = &frame.source;
    assert_eq!(
        (&*source.name, source.frame_number, source.api),
        ("run", Some(2), Some(Api::Vulkan))
    );
    assert_eq!(source.app.as_deref(), Some("com.example.game"));
    assert_eq!(source.device.gpu.as_deref(), Some("Adreno (TM) 740"));
    assert_eq!(source.device.model.as_deref(), Some("Phone 9"));
    assert_eq!(source.captured_at.as_deref(), Some("2026-01-05T10:00:00Z"));
}

#[test]
fn zipped_unzipped_and_rezipped_archives_give_the_same_frame() {
    let (archive, scratch) = (Archive::minimal(), Scratch::new());
    let without_path = |name: &str| {
        let mut frame = scratch.frame(name);
        frame.source.path = None;
        frame
    };
    scratch.write("a/run.sdp", archive.zipped());
    scratch.write("b/run.bin", archive.zipped_as(|name| format!("Run/{}", name.to_uppercase())));
    archive.save_unzipped(&scratch, "c/run");
    for other in ["b/run.bin", "c/run", "c/run/sdp.db", "c"] {
        assert_eq!(without_path(other), without_path("a/run.sdp"), "{other}");
    }
    let hash = || scratch.import("a/run.sdp").captures[0].content_hash().to_owned();
    assert_eq!(hash(), hash());
}

#[test]
fn every_snapshot_comes_in_numeric_order_with_only_its_own_rows() {
    let archive = Archive::minimal().with_snapshot(10, 10).with_snapshot(3, 3);
    let frames = archive.payload(3, 40, &[0; 36]).save().import("run.sdp").frames;
    let seen = frames.iter().map(|frame| {
        let height = frame.meshes[0].statistics.unwrap().bounds.unwrap()[1][1];
        (frame.source.frame_number.unwrap(), counters(frame, "clocks")[0].unwrap(), height)
    });
    assert_eq!(seen.collect::<Vec<_>>(), [(2, 18250.0, 2.0), (3, 3.0, 0.0), (10, 10.0, 2.0)]);
}

#[test]
fn a_snapshot_is_unchanged_when_its_archive_gains_another() {
    let scratch = Archive::minimal().save();
    let before = scratch.import("run.sdp").captures[0].content_hash().to_owned();
    scratch.write("run.sdp", Archive::minimal().with_snapshot(3, 7).zipped());
    assert_eq!(scratch.import("run.sdp").captures[0].content_hash(), before);
}

#[test]
fn the_info_files_take_precedence_over_the_database() {
    let info =
        r#"{"api": "Vulkan", "package": "com.example.other", "label": "Boss", "project_id": null}"#;
    let summary = "\u{feff}{\"session\": {\"app_activity\": \".Main\", \"app_package\": \"x\"}}";
    let archive =
        Archive::minimal().file("capture_info.json", info).file("session_summary.json", summary);
    let source =
        archive.file("device_info.json", r#"{"gpu_renderer": "Adreno 830"}"#).frame().source;
    assert_eq!((&*source.name, source.app.as_deref()), ("Boss", Some("com.example.other")));
    assert_eq!(
        (source.activity.as_deref(), source.device.gpu.as_deref()),
        (Some(".Main"), Some("Adreno 830"))
    );
}

#[test]
fn table_rows_win_over_a_stale_csv_whatever_their_types() {
    let stale = "DrawCallApiID,ApiName,VertexCount\r\n5,vkCmdDraw,9\r\n";
    let rows = "('410', '2', 'vkCmdDrawIndexed', 1, 1.0, 1, 0, 6.0, 1, 0, 0, -2, 0, 0, 0, 0, 0),
                (411, NULL, 'vkCmdDraw', 1, 1, 2, 3, 0, 1, 0, 0, 0, 0, 0, 0, 0, 0)";
    let archive = Archive::minimal().file("snapshot_2/DrawCallParameters.csv", stale);
    let frame = archive.clone().table("DrawCallParameters", rows).frame();
    let [draw] = &frame.draws[..] else { panic!("{:?}", frame.draws) };
    assert_eq!(
        (draw.api_id(), draw.arguments.index_count, draw.arguments.vertex_offset),
        (410, Some(6), Some(-2))
    );

    // Without table rows the old file is all there is, and its rows count from 1.
    let frame = archive.frame();
    assert_eq!((frame.draws[0].api_id(), frame.draws[0].dc_id.as_deref()), (5, None));
    assert_eq!(counters(&frame, "clocks"), [Some(18250.0)]);
    assert_note(&frame, "DrawCallBindings: 1 row whose DrawCallApiID is no draw's, from row 2 on");
}

#[test]
fn a_csv_of_another_capture_is_not_used() {
    let frame = Archive::minimal().csv(2, "DrawCallMetrics", "3,1,1,900,7,Clocks,5").frame();
    assert_eq!(counters(&frame, "clocks"), [None]);
    assert_note(&frame, "DrawCallMetrics.csv holds another capture's rows");
}

#[test]
fn a_database_that_was_zipped_while_open_is_read_with_its_log() {
    let scratch = Scratch::new();
    Archive::minimal().save_unzipped(&scratch, "run");
    let open = rusqlite::Connection::open(scratch.path("run/sdp.db")).unwrap();
    open.execute_batch("PRAGMA journal_mode = WAL; UPDATE ADBDevice SET productModel = 'Late'")
        .unwrap();
    assert_eq!(scratch.frame("run").source.device.model.as_deref(), Some("Late"));
}

#[test]
fn passes_are_runs_of_equal_targets_and_roles_follow_formats() {
    let draw = |id: u32, name: &str| format!("{id},2,{name},1,1,{id},3,0,1,0,0,0,0,0,4,4,1\n");
    let calls = [
        draw(1, "vkCmdDraw"),
        draw(2, "vkCmdDraw"),
        draw(3, "vkCmdDispatch"),
        draw(4, "vkCmdDraw"),
    ];
    let targets =
        "1,2,20,21,0,33,Color\n2,2,20,21,0,33,Color\n3,2,20,21,0,33,Color\n4,2,22,23,0,35,Color";
    let frame = Archive::minimal()
        .csv(2, "DrawCallParameters", &calls.concat())
        .csv(2, "DrawCallRenderTargets", targets)
        .csv(
            2,
            "DrawCallBindings",
            "3,2,72,55,0,0,9,0,0,0,0,0,0,0,0\n4,2,72,55,0,0,9,0,0,0,0,0,0,0,0",
        )
        .sql("INSERT INTO VulkanSnapshotComputePipelines VALUES (2, 72, 1)")
        .sql("INSERT INTO VulkanSnapshotTextures VALUES (2, 35, 64, 64, 1, 129, 1, 1)")
        .frame();
    let passes: Vec<_> = frame.draws.iter().map(|draw| draw.pass_id.unwrap()).collect();
    assert_eq!(passes, [0, 0, 1, 2]);
    assert_eq!((frame.passes[1].kind, frame.passes[1].attachments.len()), (PassKind::Compute, 0));
    assert_eq!(frame.passes[2].attachments[0].role, AttachmentRole::DepthStencil);
    // No pipeline is invented for a draw without descriptors, nor a compute one kept for a draw.
    let pipelines: Vec<_> = frame.draws.iter().map(|draw| draw.pipeline_id).collect();
    assert_eq!(pipelines, [None, None, Some(72), None]);
    assert_note(&frame, "The pipeline of 3 draws is unknown");
}

#[test]
fn ids_keep_all_their_bits() {
    let row = "5000000000,2,vkCmdDraw,1,1,1,3,0,1,0,0,0,0,0,0,0,0";
    assert_eq!(
        Archive::minimal().csv(2, "DrawCallParameters", row).frame().draws[0].api_id(),
        5_000_000_000
    );
}

#[test]
fn a_gles_archive_gives_disassembly_and_keeps_unknown_formats_opaque() {
    let frame = Archive::minimal()
        .csv(2, "DrawCallParameters", "410,2,glDrawElements,1,0,1,0,3,1,0,0,0,0,0,0,0,0")
        .csv(2, "DrawCallRenderTargets", "410,2,0,21,0,33,Stencil")
        .sql("DELETE FROM VulkanSnapshotShaderStages; UPDATE VulkanSnapshotTextures SET format = 32856")
        .sql("INSERT INTO VulkanSnapshotShaderData VALUES (2, 70, 35632, 'end'), (2, 70, 35633, 'nop')")
        .frame();
    assert_eq!(frame.source.api, Some(Api::Gles));
    let shaders: Vec<_> = frame.shaders.iter().map(|it| (it.stage, it.code[0].language)).collect();
    assert_eq!(
        shaders,
        [(Stage::Vertex, Language::Disassembly), (Stage::Fragment, Language::Disassembly)]
    );
    assert_eq!(frame.passes[0].attachments[0].role, AttachmentRole::Stencil);
    assert_eq!(frame.images[0].format, "Format_32856");
    assert!(frame.textures[0].missing.as_ref().unwrap().contains("Format_32856"));
}

#[test]
fn disassembly_that_is_ir3_is_counted() {
    let frame = Archive::minimal()
        .sql(&format!("INSERT INTO VulkanSnapshotShaderData VALUES (2, 70, 35632, '{}'), (2, 70, 35633, 'OpReturn')", crate::pysdp::IR3))
        .frame();
    crate::pysdp::assert_ir3_is_counted(&frame);
}

#[test]
fn an_official_snapshot_gives_resources_and_says_what_it_cannot() {
    let frame = Archive::minimal().without("snapshot_2").file("sdpframe_002.gfxrz", "x").frame();
    assert!(frame.draws.is_empty() && frame.partial.unwrap().contains("as CSV"));
    assert_eq!((frame.pipelines.len(), frame.shaders.len(), frame.images.len()), (2, 2, 2));
    assert_eq!(frame.textures[0].levels.len(), 1);
    assert_eq!(frame.source.device.platform.as_deref(), Some("kalama"));
}

#[test]
fn an_official_realtime_capture_gives_series() {
    let frame = Archive::empty()
        .sql(
            "INSERT INTO Capture VALUES (1, 1, 812, '', 0);
             CREATE TABLE Metric (id, name, description, global);
             CREATE TABLE tblMetricDouble (value);
             CREATE TABLE tblDataLog (timestamp, metric, valueID);
             INSERT INTO Metric VALUES (4, 'FPS', '', 0);
             INSERT INTO tblMetricDouble VALUES (59.5), (30), (1e999);
             INSERT INTO tblDataLog VALUES (2000, 4, 1), (1000, 4, 2), (3000, 4, 3), (4000, 5, 1)",
        )
        .frame();
    assert_eq!((&*frame.series[0].name, frame.series.len()), ("FPS", 1));
    assert_eq!(frame.series[0].samples, [(1_000_000, 30.0), (2_000_000, 59.5)]);
    assert_eq!(frame.source.app.as_deref(), Some("com.example.game"));
    assert_note(&frame, "2 realtime samples");
}

#[test]
fn the_schema_lists_entries_tables_and_columns() {
    let scratch = Archive::minimal().save();
    let schema =
        drawscope_formats::archive_schema(&scratch.path("run.sdp"), &scratch.path("")).unwrap();
    let entry = schema.entries.iter().find(|it| it.name == "snapshot_2/DrawCallVertexBuffers.csv");
    assert_eq!(entry.unwrap().header.as_deref(), Some("DrawCallApiID,CaptureID,Binding,BufferID"));
    let table = schema.tables.iter().find(|it| it.name == "Process").unwrap();
    assert_eq!((table.rows, table.columns.join(",")), (1, "pid,uid".to_owned()));
}
