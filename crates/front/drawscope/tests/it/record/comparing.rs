//! `diff`, `check` and `record --on-spike` on real recordings. No test rests on a time, but for a
//! spike that is planted to be far over its limit.

use std::fs;

use serde_json::Value;

use super::{CARDS, VALLEY, record};
use crate::project::{Project, assert_lines, column};

fn changed<'a>(compared: &'a Value, name: &str) -> Vec<&'a str> {
    let draws = compared["draws"].as_array().unwrap();
    let draw = draws.iter().find(|it| it["marker"].as_str().unwrap().ends_with(name)).unwrap();
    draw["differences"].as_array().unwrap().iter().map(|it| it["text"].as_str().unwrap()).collect()
}

#[test]
fn diff_names_what_changed_in_each_draw() {
    let project = Project::new();
    project.ok(&record("--frame 2 --name old", VALLEY, "--problems none"));
    project.ok(&record("--frame 2 --name new", VALLEY, "--problems shader,geometry,overdraw"));
    let compared = project.json(&["diff", "old", "new"]);
    let counts = ["paired", "added", "removed", "moved"].map(|it| &compared["counts"][it]);
    assert_eq!(counts, [309, 0, 0, 0]);
    assert!(changed(&compared, "Main pass/Lake")[0].starts_with("fragment shader edited"));
    assert!(changed(&compared, "Main pass/Golden knot")[0].starts_with("indices: 1,500 → "));
    assert_eq!(changed(&compared, "Main pass/Mist")[0], "instances: 1 → 2");
    assert!(changed(&compared, "Main pass/Mist").last().unwrap().contains("params [1.0,"));
    let edit = compared["shader_edits"][0]["diff"].as_str().unwrap();
    assert!(edit.lines().any(|line| line.starts_with('+') && line.contains("for (")), "{edit}");
    assert_lines(
        &project.ok(&["diff", "1", "2", "-n", "400"]),
        &["base: old (snapshot 1)", "309 paired", "The fragment shader of Lake"],
    );
}

#[test]
fn a_side_is_a_name_a_list_a_version_a_folder_or_the_newest_recording() {
    let project = Project::new();
    fs::create_dir(project.scratch().join("kept")).unwrap();
    project.ok(&record(
        "--frame 2 --frames 2 --name main --version 1.0 -o kept/a.drawscope",
        CARDS,
        "",
    ));
    project.ok(&record("--frame 2 --frames 2 --name main --version 1.1", CARDS, "--edit 10"));
    let ids = |side: &str| column(&project.json(&["diff", side, "4"])["base"], "snapshot_id");
    for side in ["2,1", "version:1.0", "kept", "kept/a-2.drawscope, 2"] {
        assert_eq!(ids(side), serde_json::json!([1, 2]), "{side}");
    }
    assert_eq!(column(&project.json(&["diff", "3", "version:1.1"])["new"], "snapshot_id")[0], 4);
    assert!(project.fails(&["diff", "1,nine", "4"]).contains("\"nine\""));

    let output = project.command(&["--json", "check", "--baseline", "main"]).output().unwrap();
    let compared = &serde_json::from_slice::<Value>(&output.stdout).unwrap()["comparison"];
    assert_eq!(column(&compared["new"], "snapshot_id"), serde_json::json!([3, 4]));
    assert_eq!(
        [
            &compared["noise"]["base_runs"],
            &compared["counts"]["added"],
            &compared["counts"]["removed"]
        ],
        [1, 2, 1]
    );
}

#[test]
fn a_build_is_neither_checked_against_itself_nor_averaged_with_another() {
    let project = Project::new();
    let cards = |name: &str, size: &str| {
        let (flags, size) = (format!("--frame 2 --name {name}"), format!("--size {size}"));
        project.ok(&record(&flags, &CARDS[..4], &size));
    };
    cards("main", "128x96");
    for itself in [&["check", "--baseline", "main"][..], &["check", "1", "--baseline", "1"]] {
        assert!(project.fails(itself).contains("the two sides hold the same snapshots"));
    }
    cards("main", "128x96");
    assert!(project.fails(&["check", "--baseline", "main"]).contains("may not have been recorded"));

    cards("main", "96x64");
    cards("branch", "96x64");
    let compared = project.json(&["diff", "main", "branch"]);
    assert_eq!(column(&compared["base"], "snapshot_id"), serde_json::json!([3]));
    assert_eq!(
        compared["notes"][0],
        "main (snapshot 2) and any before it are left out, since later runs do other work: \
         Blended cards: size: 128×96 → 96×64"
    );
}

#[test]
fn diff_compares_the_data_of_a_dispatch() {
    let project = Project::new();
    for frame in ["--frame 2", "--frame 3"] {
        project.ok(&record(frame, VALLEY, "--problems none --animate"));
    }
    let compared = project.json(&["diff", "1", "2", "-n", "400"]);
    let draws = compared["draws"].as_array().unwrap().iter();
    let stored: Vec<_> = (draws.flat_map(|it| it["differences"].as_array().unwrap()))
        .filter(|it| it["kind"] == "storage")
        .collect();
    assert_eq!(stored.len(), 1);
    let text = stored[0]["text"].as_str().unwrap();
    assert!(text.starts_with("buffer at set 0, binding 5 has other data"), "{text}");
}

#[test]
fn check_exits_by_its_outcome_and_writes_its_reports() {
    let project = Project::new();
    project.ok(&record("--frame 2", CARDS, ""));
    let budget = |bytes: &[u8]| fs::write(project.scratch().join("b.toml"), bytes).unwrap();
    let check = ["check", "--budget", "b.toml", "--junit", "out/j.xml", "--markdown", "out/m.md"];
    budget(b"\xef\xbb\xbf[frame]\r\ndraws = 40\r\nms = 60000\r\n");
    assert_lines(
        &project.ok(&check),
        &["PASSED frame: draws", "40 of 40 allowed", "PASSED (2 checks)"],
    );

    let utf16 = "\u{feff}[marker.\"Heavy *\"]\ndraws = 4".encode_utf16().flat_map(u16::to_le_bytes);
    budget(&utf16.collect::<Vec<_>>());
    project.run(&check, 1);
    let read = |file| fs::read_to_string(project.scratch().join("out").join(file)).unwrap();
    assert!(read("j.xml").contains("<failure message=\"5 of 4 allowed\">"));
    assert!(read("m.md").contains("| **failed** |"));

    budget(b"[frame]\nclocks = 1");
    assert!(project.fails(&check).contains("the capture has no clocks"));
    budget(b"\n[pass.Shadows]\nms = 1");
    assert!(project.fails(&check).contains("b.toml, line 2: pass \"Shadows\" matches nothing"));
    for report in ["j.xml", "m.md"].map(read) {
        assert!(report.contains("matches nothing") && !report.contains("clocks"), "{report}");
    }
    assert!(read("j.xml").contains("errors=\"1\""));
    assert!(project.fails(&["check"]).contains("--baseline"));
}

#[test]
fn a_spike_keeps_its_own_draws_and_says_what_was_different() {
    let project = Project::new();
    // A loaded machine has spikes of its own, so all are kept and the planted one is looked for.
    // One that comes just before it takes its place, and then the app is run again.
    let app = "--load 0.2 --frames 80 --spike compile --spike-frame 70";
    let args = [&["--json"], &record("--on-spike 190 --frames 50", CARDS, app)[..]].concat();
    let watch = |_| {
        let output = project.command(&args).output().unwrap();
        let snapshots: Vec<Value> = serde_json::from_slice(&output.stdout).ok()?;
        Some((snapshots.iter().position(|it| it["spike"]["frame_number"] == 70)?, snapshots))
    };
    let (at, snapshots) = (0..5).find_map(watch).expect("frame 70 is kept");
    let (normal, slow) = (&snapshots[at - 1], &snapshots[at]);
    assert_eq!([&normal["draw_count"], &slow["draw_count"]], [40, 41]);
    let causes = slow["spike"]["causes"].as_array().unwrap();
    assert!(causes.iter().any(|it| it["kind"] == "compile"), "{causes:?}");

    let ids = [normal, slow].map(|it| it["snapshot_id"].to_string());
    let compared = project.json(&["diff", &ids[0], &ids[1]]);
    assert_eq!(compared["spike"], slow["spike"]);
    assert_eq!(column(&compared["draws"], "name"), serde_json::json!(["Spell"]));
    let untimed =
        format!("SELECT count(*) FROM draws WHERE snapshot_id = {} AND gpu_ns IS NULL", ids[1]);
    assert_eq!(project.rows(&untimed)[0][0], 41);
}

#[test]
fn no_spike_is_an_error_that_says_how_slow_frames_were() {
    let project = Project::new();
    let said = project.fails(&record("--on-spike 100000", CARDS, "--load 0.2 --frames 20"));
    assert!(said.contains("no frame took over 100000 ms"), "{said}");
    let said = project.fails(&record("--on-spike 0.001", CARDS, "--load 0.2 --frames 20"));
    assert!(said.contains("20 frames held no such run; the quickest took"), "{said}");
}
