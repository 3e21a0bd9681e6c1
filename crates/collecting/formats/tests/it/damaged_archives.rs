use image::ImageFormat;

use crate::archive::Archive;
use crate::scratch::{Scratch, assert_note, picture};

#[test]
fn a_screenshot_without_csv_files_is_a_snapshot_without_draws() {
    let screenshot = picture(2, 2, ImageFormat::Bmp);
    let frame =
        Archive::minimal().without(".csv").file("snapshot_2/1_screenshot.bmp", screenshot).frame();
    assert!(frame.draws.is_empty() && frame.screenshot.is_some());
    assert!(frame.partial.unwrap().contains("no draw data"));
}

#[test]
fn the_best_readable_screenshot_is_taken() {
    let frame = Archive::minimal()
        .file("snapshot_2/snapshot_screenshot.png", "not a picture")
        .file("snapshot_2/snapshot_screenshot.jpg", picture(8, 8, ImageFormat::Jpeg))
        .file("snapshot_2/1_screenshot.bmp", picture(2, 2, ImageFormat::Bmp))
        .frame();
    assert_eq!(frame.screenshot.unwrap().format, "JPEG");
}

#[test]
fn draws_without_a_metrics_file_say_that_counters_are_missing() {
    let frame = Archive::minimal().without("DrawCallMetrics").frame();
    assert_eq!((frame.draws.len(), frame.counters.len()), (1, 0));
    assert_note(&frame, "There are no counters");
}

#[test]
fn an_empty_snapshot_is_skipped_with_a_warning() {
    let scratch = Scratch::new();
    Archive::minimal()
        .sql("INSERT INTO Capture VALUES (4, 4, 812, '', 0)")
        .save_unzipped(&scratch, "run");
    std::fs::create_dir(scratch.path("run/snapshot_3")).unwrap();
    let imported = scratch.import("run");
    assert_eq!(imported.frames.len(), 1);
    assert!(imported.warnings[0].contains("snapshot 3 is empty"));
    assert!(imported.warnings[1].contains("snapshot 4 is empty"));
}

#[test]
fn an_archive_with_nothing_in_it_is_refused() {
    Archive::empty().save().refuses("run.sdp", &["run.sdp", "no snapshot"]);
    Archive::default().file("notes.txt", "").save().refuses("run.sdp", &["run.sdp", "no sdp.db"]);
    let scratch = Scratch::new();
    scratch.write("stub.sdp", "");
    scratch.refuses("stub.sdp", &["stub.sdp", "empty"]);
}

#[test]
fn draws_are_kept_when_the_database_could_not_be_zipped() {
    let mut archive = Archive::default();
    archive.files = Archive::minimal().files;
    let frame = archive.frame();
    assert_eq!(frame.draws[0].counters.len(), 2);
    assert_note(&frame, "There is no sdp.db");
}

#[test]
fn a_mismatch_names_the_entry_the_row_and_the_column() {
    let good = "410,2,vkCmdDraw,1,1,1,3,0,1,0,0,0,0,0,0,0,0";
    let check = |archive: Archive, parts: &[&str]| archive.save().refuses("run.sdp", parts);
    let calls = |second: &str| {
        Archive::minimal().csv(2, "DrawCallParameters", &format!("{good}\n\n{second}"))
    };
    let entry = "run.sdp, entry snapshot_2/DrawCallParameters.csv, row 4, column";
    check(calls("411,2,vkCmdDraw,1,1,2,many"), &[entry, "VertexCount: \"many\" is not a number"]);
    check(calls("411,2,vkCmdDraw,1,1,2,-1"), &[entry, "VertexCount: -1 is out of range"]);
    check(calls(good), &[entry, "DrawCallApiID: draw 410 appears twice"]);
    check(
        Archive::minimal()
            .file("snapshot_2/DrawCallMetrics.csv", "CaptureID,DrawID,Counter,Value\n2,1,Clocks,1"),
        &["DrawCallMetrics.csv", "no column MetricName, only: CaptureID, DrawID, Counter, Value"],
    );
    check(
        Archive::minimal()
            .sql("UPDATE VulkanSnapshotTextures SET width = 'wide' WHERE resourceID = 32"),
        &["entry sdp.db, table VulkanSnapshotTextures, row 2, column width"],
    );
    check(
        Archive::minimal().file("sdp.db", [7; 5000]),
        &["run.sdp, entry sdp.db", "not a database"],
    );
    check(
        Archive::minimal().file("capture_info.json", "{\"api\": "),
        &["entry capture_info.json", "cut off"],
    );
}

#[test]
fn a_cut_or_corrupted_zip_is_refused_by_name() {
    let (mut zip, scratch) = (Archive::minimal().zipped(), Scratch::new());
    scratch.write("cut.sdp", &zip[..zip.len() / 2]);
    scratch.refuses("cut.sdp", &["cut.sdp", "cut off"]);
    zip[200] ^= 0xff;
    scratch.write("flipped.sdp", zip);
    scratch.refuses("flipped.sdp", &["flipped.sdp, entry sdp.db"]);
}

#[test]
fn entries_that_lead_outside_are_refused() {
    for name in ["../x", "snapshot_2\\..\\..\\x", "/x", "\\x", "C:\\x"] {
        let scratch = Scratch::new();
        scratch.write("run.sdp", Archive::minimal().file(name, "x").zipped_as(str::to_owned));
        scratch.refuses("run.sdp", &["run.sdp", "leads outside the archive"]);
    }
}

#[test]
fn an_entry_that_is_there_twice_is_refused() {
    let archive = Archive::minimal().file("SNAPSHOT_2/drawcallmetrics.csv", "x");
    archive.save().refuses("run.sdp", &["has this entry twice"]);
}

/// Makes the directory state another unpacked size for every entry.
fn stating_sizes(mut zip: Vec<u8>, size: u32) -> Scratch {
    let records: Vec<usize> =
        (0..zip.len()).filter(|at| zip[*at..].starts_with(b"PK\x01\x02")).collect();
    records.iter().for_each(|at| zip[at + 24..at + 28].copy_from_slice(&size.to_le_bytes()));
    let scratch = Scratch::new();
    scratch.write("run.sdp", zip);
    scratch
}

#[test]
fn sizes_past_a_limit_are_refused_before_unpacking_and_false_ones_while_unpacking() {
    let zip = Archive::minimal().zipped();
    stating_sizes(zip.clone(), 100 << 20).refuses("run.sdp", &["run.sdp", "limit of 200 times"]);
    stating_sizes(zip.clone(), 4_000_000_000).refuses("run.sdp", &["run.sdp", "limit of 16 GiB"]);
    stating_sizes(zip, 10).refuses("run.sdp", &["run.sdp, entry sdp.db"]);
}

#[test]
fn a_view_in_the_database_is_never_run() {
    let endless = "DROP TABLE ADBDevice; CREATE VIEW ADBDevice AS
                   WITH RECURSIVE n(productModel) AS (SELECT 1 UNION ALL SELECT 1 FROM n) SELECT * FROM n";
    assert_eq!(Archive::minimal().sql(endless).frame().source.device.model, None);
}
