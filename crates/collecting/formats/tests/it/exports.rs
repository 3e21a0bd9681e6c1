use std::collections::HashMap;
use std::fs::{self, File};

use drawscope_capture::*;
use drawscope_formats::{AttributionRules, export_csv, export_json, export_parquet, export_pysdp};
use parquet::file::reader::{FileReader, SerializedFileReader};
use parquet::record::Field;

use crate::archive::TEXELS;
use crate::scratch::{Scratch, exportable};
use crate::{pysdp, sdp_assets};

fn named(names: &[&str]) -> Frame {
    let draws = (1..).zip(names).map(|(id, name)| Draw {
        call: Call { id, name: "vkCmdDraw".into(), parameters: String::new() },
        markers: vec![name.to_string()],
        label: Some(Label { category: name.to_string(), ..Label::default() }),
        ..Draw::default()
    });
    Frame { draws: draws.collect(), ..Frame::default() }
}

fn to_pysdp(frame: &Frame, scratch: &Scratch) -> Result<(), String> {
    let written = export_pysdp(
        &exportable(frame, &HashMap::new()),
        &AttributionRules::default(),
        &scratch.path("out"),
    );
    written.map(drop).map_err(|error| error.to_string())
}

#[test]
fn a_pysdp_folder_comes_back_with_its_assets() {
    let scratch = pysdp::analysis("analysis/run");
    let first = scratch.import("analysis");
    let (before, rules) = (&first.frames[0], AttributionRules::default());
    export_pysdp(&exportable(before, &first.captures[0]), &rules, &scratch.path("out")).unwrap();
    let after = scratch.frame("out");
    assert_eq!(after.screenshot.as_ref().map(|it| (it.width, it.height)), Some((3, 2)));
    let (source, screenshot) = (before.source.clone(), before.screenshot.clone());
    assert_eq!(Frame { source, screenshot, ..after }, *before);
}

#[test]
fn what_a_comparison_relies_on_comes_back() {
    let time = |ns: f64| {
        let interval = Some(Interval { low_ns: ns - 1.5, high_ns: ns + 2.5 });
        GpuTime::measured(Estimate { ns, interval, samples: 9 }, Method::Replay)
    };
    let pass = |id, kind, ns| {
        let markers = vec!["In/Out".into(), format!("Pass {id}")];
        Pass { id, kind, markers, time: time(ns), ..Pass::default() }
    };
    let series = |key: &str| Series {
        name: "GPU".into(),
        key: Some(key.into()),
        samples: vec![(10, 690.0), (20, 490.0)],
        ..Series::default()
    };
    let mut frame = Frame {
        time: time(900.0),
        partial: Some("-9 ended the app".into()),
        throttled: Some("it was hot".into()),
        passes: vec![pass(0, PassKind::Transfer, 200.0), pass(1, PassKind::Render, 700.0)],
        series: vec![series("gpu.clock"), series("gpu.clock_limit")],
        measured_during: Some((5, 25)),
        ..named(&["a", "b"])
    };
    frame.draws.iter_mut().for_each(|draw| draw.pass_id = Some(1));
    let [gpu, model, driver] = ["CPU", "Box", "25.0"].map(|it| Some(it.to_owned()));
    frame.source.device = Device { gpu, model, driver, is_software: true, ..Device::default() };

    let (scratch, blobs) = (Scratch::new(), HashMap::new());
    to_pysdp(&frame, &scratch).unwrap();
    export_json(&exportable(&frame, &blobs), &scratch.path("out.json")).unwrap();
    export_csv(&exportable(&frame, &blobs), &scratch.path("out.csv")).unwrap();
    let passes = |frame: &Frame| -> Vec<_> {
        frame.passes.iter().map(|it| (it.kind, it.markers.clone(), it.time.clone())).collect()
    };
    for name in ["out", "out.json", "out.csv"] {
        let back = scratch.frame(name);
        assert_eq!((&back.partial, &back.throttled), (&frame.partial, &frame.throttled), "{name}");
        if name != "out.csv" {
            assert_eq!((&back.source.device, &back.time), (&frame.source.device, &frame.time));
            assert_eq!((passes(&back), back.draws[1].pass_id), (passes(&frame), Some(1)), "{name}");
            assert_eq!((&back.series, back.measured_during), (&frame.series, Some((5, 25))));
        }
    }
}

#[test]
fn an_archive_leaves_as_readable_shaders_pictures_and_meshes() {
    let scratch = sdp_assets::with_real_shaders().save();
    let imported = scratch.import("run.sdp");
    let subject = exportable(&imported.frames[0], &imported.captures[0]);
    export_pysdp(&subject, &AttributionRules::default(), &scratch.path("out")).unwrap();
    let stage = scratch.read_json("out/shaders.json")["draw_calls"][0]["shader_stages"][1].take();
    let hlsl =
        fs::read_to_string(scratch.path("out").join(stage["file"].as_str().unwrap())).unwrap();
    assert!(stage["stage"] == "Fragment" && hlsl.contains("albedo.Sample("), "{hlsl}");
    assert_eq!(
        image::open(scratch.path("out/textures/texture_30.png")).unwrap().to_rgba8().into_raw(),
        TEXELS
    );
    let mesh = scratch.read_json("out/meshes/meshes.json")["meshes"][0].take();
    assert_eq!(
        (&mesh["face_count"], &mesh["bbox_max"]),
        (&1.into(), &serde_json::json!([1.0, 2.0, 0.0]))
    );
}

#[test]
fn a_pysdp_export_replaces_only_an_earlier_export_and_only_when_it_succeeds() {
    let scratch = Scratch::new();
    scratch.write("out/notes.txt", "mine");
    to_pysdp(&named(&["a", "b"]), &scratch).unwrap();
    to_pysdp(&named(&["c"]), &scratch).unwrap();
    let mut damaged = named(&["d", "e", "f"]);
    let lost = Pixels {
        blob: BlobId::of(b""),
        format: "PNG".into(),
        width: 1,
        height: 1,
        slices: 1,
        mip: 0,
    };
    damaged.textures.push(Texture { levels: vec![lost], ..Texture::default() });
    let files = || fs::read_dir(scratch.path("out")).unwrap().count();
    let before = files();
    assert!(to_pysdp(&damaged, &scratch).unwrap_err().contains("is missing"));
    assert_eq!((scratch.frame("out").draws.len(), files()), (1, before));
    assert_eq!(fs::read(scratch.path("out/notes.txt")).unwrap(), b"mine");

    scratch.write("out/dc.json", "{\"schema_version\": \"3.0\"}");
    assert!(to_pysdp(&named(&["g"]), &scratch).unwrap_err().contains("will not replace it"));
    assert_eq!(scratch.read_json("out/label.json")["draw_calls"][0]["label"]["category"], "c");
}

#[test]
fn in_csv_a_name_that_looks_like_a_formula_stays_text() {
    let scratch = Scratch::new();
    let mut frame = named(&["=1+1", "+x", "-x", "@x", "\t=x", "plain"]);
    frame.counters = vec![Counter::named("=cmd"), Counter::named("Category")];
    frame.draws[0].counters = vec![Some(-1.5), Some(2.0)];
    export_csv(&exportable(&frame, &HashMap::new()), &scratch.path("out.csv")).unwrap();
    let mut csv = csv::Reader::from_path(scratch.path("out.csv")).unwrap();
    let header: Vec<String> = csv.headers().unwrap().iter().map(str::to_owned).collect();
    assert_eq!(header[header.len() - 2..], ["counter:=cmd", "counter:category"]);
    let rows: Vec<_> = csv.records().map(Result::unwrap).collect();
    for name in ["marker", "category"] {
        let column = header.iter().position(|it| it == name).unwrap();
        let cells: Vec<&str> = rows.iter().map(|row| &row[column]).collect();
        assert_eq!(cells, ["'=1+1", "'+x", "'-x", "'@x", "'\t=x", "plain"]);
    }
    assert_eq!(&rows[0][header.len() - 2], "-1.5");
}

#[test]
fn parquet_files_of_any_two_frames_have_the_same_columns() {
    let scratch = Scratch::new();
    let mut first = named(&["a", "b"]);
    first.counters = vec![Counter::named("Clocks"), Counter::named("% L1 Hit")];
    first.draws[1].counters = vec![Some(7.0), Some(9.5)];
    first.source.device.model = Some("../A=b c".into());
    for frame in [&first, &Frame::default()] {
        export_parquet(&exportable(frame, &HashMap::new()), &scratch.path("")).unwrap();
    }
    let unknown = "__HIVE_DEFAULT_PARTITION__";
    let open = |table: &str, device: &str| {
        let folder = format!("{table}/app={unknown}/gpu={unknown}/device={device}");
        let file = scratch.path(folder).join("0123456789abcdef0123456789abcdef.parquet");
        SerializedFileReader::new(File::open(file).unwrap()).unwrap()
    };
    let device = "..%2FA%3Db%20c";
    for table in ["snapshots", "passes", "draws", "other_counters", "findings", "series"] {
        let (full, empty) = (open(table, device), open(table, unknown));
        assert_eq!(
            full.metadata().file_metadata().schema(),
            empty.metadata().file_metadata().schema()
        );
    }
    let column = |table, name: &str| -> Vec<Field> {
        let rows = open(table, device).into_iter().map(|row| row.unwrap().into_columns());
        rows.map(|row| row.into_iter().find(|(column, _)| column == name).unwrap().1).collect()
    };
    assert_eq!(column("draws", "clocks"), [Field::Null, Field::Double(7.0)]);
    assert_eq!(column("draws", "category"), [Field::Str("a".into()), Field::Str("b".into())]);
    assert_eq!(column("other_counters", "value"), [Field::Double(9.5)]);
}
