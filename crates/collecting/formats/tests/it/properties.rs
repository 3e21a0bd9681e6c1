//! Seeded properties: what is written is read back, and no damage makes a parser panic.

use std::collections::HashMap;

use drawscope_capture::*;
use drawscope_formats::{AttributionRules, export_csv, export_json, export_pysdp};
use proptest::collection::vec;
use proptest::option;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::{Config, RngSeed};
use serde_json::json;

use crate::archive::Archive;
use crate::profiler_csv::{REALTIME, SNAPSHOT, TRACE};
use crate::pysdp;
use crate::scratch::{Scratch, counters, exportable};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}

fn text() -> impl Strategy<Value = String> {
    const PIECES: &[&str] =
        &["a", "é泛", "=", "'", "\"", ",", ";", " ", "\n", "\t", "\\", "NaN", "1,5", "-", "/"];
    vec(select(PIECES), 0..5).prop_map(|pieces| pieces.concat())
}

fn value() -> impl Strategy<Value = Option<f64>> {
    let thousandths = (0..9_999_999u32).prop_map(|it| f64::from(it) / 1000.0);
    option::of(prop_oneof![thousandths, Just(1.234), prop::num::f64::NORMAL | prop::num::f64::ZERO])
}

prop_compose! {
    fn draw()(
        (markers, parameters, detail, tags) in (vec(text(), 0..3), text(), text(), vec(text(), 0..3)),
        (category, confidence) in (option::of(text()), 0.0..=1.0),
        (counters, ns) in (vec(value(), 3), value()),
        (count, offset, fragments) in any::<(Option<u32>, Option<i32>, Option<u64>)>(),
    ) -> Draw {
        let estimate = ns.map(|ns| Estimate { ns, interval: Some(Interval { low_ns: -1.0, high_ns: 2.5 }), samples: 9 });
        Draw {
            call: Call { id: 0, name: "vkCmdDrawIndexed".into(), parameters },
            markers,
            arguments: Arguments { index_count: count, vertex_offset: offset, ..Arguments::default() },
            work: WorkCounts { fragments, ..WorkCounts::default() },
            time: estimate.map_or(GpuTime::missing("too cheap"), |it| GpuTime::measured(it, Method::Ablation)),
            counters,
            label: category.map(|category| Label {
                category: format!("={category}."), detail, reason_tags: tags, confidence, source: "user".into(),
                ..Label::default()
            }),
            ..Draw::default()
        }
    }
}

/// A place, how many bytes to take out there, and what to put in.
type Edit = (Index, usize, &'static str);

fn edits() -> impl Strategy<Value = Vec<Edit>> {
    const INSERTS: &[&str] = &[
        "",
        "\"",
        ",",
        "\n",
        "\r",
        ".",
        "-",
        "0",
        "é",
        "}",
        "[",
        "null",
        "NaN",
        "1e308",
        "4294967295",
        "9223372036854775807",
        "18446744073709551615",
    ];
    vec((any::<Index>(), prop_oneof![9 => 0..3usize, 1 => 0..2000usize], select(INSERTS)), 1..4)
}

fn edited(bytes: impl AsRef<[u8]>, edits: &[Edit]) -> Vec<u8> {
    let mut bytes = bytes.as_ref().to_vec();
    for (at, length, insert) in edits {
        let at = at.index(bytes.len() + 1);
        bytes.splice(at..(at + length).min(bytes.len()), insert.bytes());
    }
    bytes
}

/// The import gives valid frames of finite numbers, or a message with the file's name.
fn survives(scratch: &Scratch, name: &str) {
    match scratch.try_import(name) {
        Err(message) => assert!(message.contains(name), "{message}"),
        Ok(imported) => {
            let mut draws = imported.frames.iter().flat_map(|frame| &frame.draws);
            assert!(
                draws.all(|draw| draw.counters.iter().flatten().all(|value| value.is_finite()))
            );
        }
    }
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn every_export_comes_back_with_the_same_draws_counters_and_labels(draws in vec(draw(), 1..6), first in 0..u64::MAX - 9) {
        let keys = ["clocks", "shaders_busy_pct", "marker"];
        let mut frame = Frame { draws, counters: keys.map(Counter::named).into(), ..Frame::default() };
        (first..).zip(&mut frame.draws).for_each(|(id, draw)| draw.call.id = id);
        let (scratch, blobs) = (Scratch::new(), HashMap::new());
        let subject = exportable(&frame, &blobs);
        export_pysdp(&subject, &AttributionRules::default(), &scratch.path("pysdp")).unwrap();
        export_csv(&subject, &scratch.path("csv")).unwrap();
        export_json(&subject, &scratch.path("json")).unwrap();
        let bare = |frame: &Frame| -> Vec<Draw> {
            frame.draws.iter().map(|it| Draw { counters: Vec::new(), pass_id: None, ..it.clone() }).collect()
        };
        for format in ["pysdp", "csv", "json"] {
            let back = scratch.frame(format);
            prop_assert_eq!(bare(&back), bare(&frame), "{}", format);
            for key in keys {
                prop_assert_eq!(counters(&back, key), counters(&frame, key), "{}", format);
            }
        }
    }

    #[test]
    fn any_tree_of_markers_is_rebuilt_from_its_totals(commands in vec((0..4usize, 0..3usize, 1..5000u32), 1..20)) {
        // Before each command, some markers end and some begin.
        let (mut rows, mut open, mut expected) = (Vec::<(String, u32)>::new(), Vec::new(), Vec::new());
        for (id, (ended, begun, clocks)) in commands.into_iter().enumerate() {
            open.truncate(open.len().saturating_sub(ended));
            for _ in 0..begun {
                open.push(rows.len());
                rows.push((format!(",m{}", rows.len()), 0));
            }
            open.iter().for_each(|marker| rows[*marker].1 += clocks);
            expected.push(open.iter().map(|marker| format!("m{marker}")).collect::<Vec<_>>());
            rows.push((format!("{id},glDrawArrays"), clocks));
        }
        let scratch = Scratch::new();
        let rows: String = rows.iter().map(|(cells, clocks)| format!("{cells},{clocks}\n")).collect();
        scratch.write("tree.csv", format!("ID,Name,Clocks\n{rows}"));
        let markers: Vec<_> = scratch.frame("tree.csv").draws.into_iter().map(|draw| draw.markers).collect();
        prop_assert_eq!(markers, expected);
    }

    #[test]
    fn no_draw_gets_another_draws_counters(buffers in vec((vec(0..12u32, 1..4), any::<u16>(), 1..3u32), 1..6)) {
        let (mut calls, mut metrics, mut id) = (String::new(), String::new(), 0);
        for (buffer, (sizes, handle, passes)) in (1..).zip(&buffers) {
            let handle = u32::from(*handle) * 8 + buffer;
            for (index, size) in (1..).zip(sizes) {
                let vertices = 3 << size;
                id += 1;
                calls += &format!("{id},2,vkCmdDraw,1,{buffer},{index},{vertices},0,1,0,0,0,0,0,0,0,0\n");
                metrics += &format!("2,{index},1,{handle},7,Clocks,{id}\n");
                metrics += &format!("2,{index},1,{handle},8,Vertices Shaded,{}\n", vertices * passes);
            }
        }
        let frame = Archive::empty().csv(2, "DrawCallParameters", &calls).csv(2, "DrawCallMetrics", &metrics).frame();
        for (draw, clocks) in frame.draws.iter().zip(counters(&frame, "clocks")) {
            let length = buffers.iter().map(|it| it.0.len()).nth(draw.dc_id.as_ref().unwrap()[2..3].parse::<usize>().unwrap() - 1);
            let has_rival = buffers.iter().filter(|it| Some(it.0.len()) == length).count() > 1;
            prop_assert!(clocks == Some(draw.api_id() as f64) || (clocks.is_none() && has_rival), "{:?}", frame.notes);
        }
    }
}

proptest! {
    #![proptest_config(seeded(160))]

    #[test]
    fn damaged_profiler_csv_is_survived(text in select(&[SNAPSHOT, REALTIME, TRACE][..]), edits in edits()) {
        let scratch = Scratch::new();
        scratch.write("export.csv", edited(text, &edits));
        survives(&scratch, "export.csv");
    }

    #[test]
    fn damaged_pysdp_json_is_survived(file in any::<Index>(), edits in edits()) {
        let (scratch, entries) = (pysdp::analysis("analysis/run"), pysdp::entries());
        let (name, entry) = file.get(&entries);
        let text = edited(pysdp::per_draw_file(json!([entry])), &edits);
        scratch.write(&format!("analysis/run/snapshot_2/{name}.json"), text);
        survives(&scratch, "analysis");
    }

    #[test]
    fn damaged_archives_are_survived(file in any::<Index>(), edits in edits(), is_in_zip in prop::bool::weighted(0.3)) {
        let archive = Archive::minimal();
        let (name, bytes) = file.get(&archive.files.iter().collect::<Vec<_>>()).to_owned();
        // Damage to a header would end most cases early.
        let (header, rows) = bytes.split_at(bytes.iter().position(|byte| *byte == b'\n').unwrap_or(0));
        let in_entry = || archive.clone().file(name, [header, &edited(rows, &edits)].concat()).zipped();
        let scratch = Scratch::new();
        scratch.write("run.sdp", if is_in_zip { edited(archive.zipped(), &edits) } else { in_entry() });
        survives(&scratch, "run.sdp");
    }

    #[test]
    fn damaged_exports_and_rules_are_survived(draw in draw(), edits in edits()) {
        let frame = Frame { draws: vec![draw], counters: ["a", "b", "c"].map(Counter::named).into(), ..Frame::default() };
        let (scratch, blobs) = (Scratch::new(), HashMap::new());
        export_csv(&exportable(&frame, &blobs), &scratch.path("out.csv")).unwrap();
        export_json(&exportable(&frame, &blobs), &scratch.path("out.json")).unwrap();
        for name in ["out.csv", "out.json"] {
            scratch.write(name, edited(std::fs::read(scratch.path(name)).unwrap(), &edits));
            survives(&scratch, name);
        }
        let rules = r#"{"top_n_per_category": 3, "layer2_percentile_tiers": {"tiers": [{"threshold": 0.9, "weight": 1}]}}"#;
        if let Err(error) = AttributionRules::read(&scratch.write("rules.json", edited(rules, &edits))) {
            prop_assert!(error.to_string().contains("rules.json"));
        }
    }
}
