use std::process::Stdio;

use serde_json::json;

use crate::frames::{HOSTILE, add, counted, save_scene};
use crate::project::{Project, assert_lines, column};

#[test]
fn findings_lead_then_passes_and_draws_by_cost() {
    let project = Project::new();
    project.ok(&["import", save_scene(&project, "")]);
    assert_lines(
        &project.ok(&["top"]),
        &[
            "snapshot 1: harbour, frame 30",
            "game, Vulkan, Test GPU",
            "GPU frame: 10.0 ms (9.5 to 10.5 ms); 4 draws in 2 passes",
            "Note: previews were dropped",
            "Findings",
            "Water",
            "fast.frag for shader 5, draw 7 in pass 0",
            "saves 4.00 ms (3.80 to 4.20 ms), 40.0% of the frame; changes 1,200 of 230,400 pixels",
            "0 9.00 ms 8.55 to 9.45 ms 90.0% ██████████████ survey 4 640×360",
            "1 1.00 ms",
            "7 6.00 ms 5.70 to 6.30 ms 60.0% ██████████████ ablation",
            "3 ~500 µs 475 to 525 µs 5.0% ░░ estimated",
            "11 -2.00 µs",
            "9 - [1]",
            "[1] it writes storage",
        ],
    );
}

#[test]
fn the_json_has_exact_figures_and_null_for_what_was_not_measured() {
    let project = Project::new();
    project.ok(&["import", save_scene(&project, "")]);
    let top = project.json(&["top"]);
    let draws = &top["draws"];
    assert_eq!(column(draws, "api_id"), json!([7, 3, 11, 9]));
    assert_eq!(column(draws, "name"), json!(["Main/Water", "lake", "vkCmdDraw", "vkCmdDraw"]));
    assert_eq!(column(draws, "gpu_ns"), json!([6e6, 0.5e6, -2e3, null]));
    assert_eq!(column(draws, "share"), json!([0.6, 0.05, -0.0002, null]));
    assert_eq!(draws[3]["reason"], "it writes storage");
    assert_eq!(column(&top["replacements"], "saving_ns"), json!([4e6]));
    assert_eq!(
        (&top["findings"][0]["api_id"], &top["findings"][0]["cause"]),
        (&json!(7), &json!("shader"))
    );
}

#[test]
fn sums_that_lack_a_draw_are_marked() {
    let project = Project::new();
    let mut frame = counted("run", 12);
    frame.draws[0].counters.fill(None);
    add(&project, &frame);
    assert_lines(&project.ok(&["list"]), &["~7,700 clocks"]);
    assert_lines(
        &project.ok(&["top"]),
        &["GPU frame: ~7,700 clocks", "0 ~7,700", "it lacks a part"],
    );
    assert_lines(&project.ok(&["top", "--by", "pass"]), &["0 ~7,700"]);
}

#[test]
fn an_import_ranks_by_clocks() {
    let project = Project::new();
    add(&project, &counted("run", 12));
    let top = project.json(&["top", "-n", "2"]);
    assert_eq!(top["snapshot"]["cost_unit"], "clocks");
    assert_eq!(column(&top["draws"], "clocks"), json!([1200, 1100]));
    assert_eq!(top["draws"][0]["share"], 1200.0 / 7800.0);
    assert_lines(&project.ok(&["top"]), &["7,800 clocks", "Draws (10 of 12)", "12 1,200 15.4%"]);
    assert_eq!(project.json(&["top", "--all"])["draws"].as_array().unwrap().len(), 12);
}

#[test]
fn groups_add_up_their_draws() {
    let project = Project::new();
    project.ok(&["import", save_scene(&project, "")]);
    for (by, name, ns) in [
        ("pass", "Main", 9e6),
        ("marker", "Main/Water", 6e6),
        ("pipeline", "lake", 6.5e6),
        ("shader", "lake.frag", 6.5e6),
    ] {
        let first = &project.json(&["top", "--by", by])["groups"][0];
        assert_eq!((&first["name"], &first["gpu_ns"]), (&json!(name), &json!(ns)), "{by}");
    }
    assert_lines(&project.ok(&["top", "--by", "shader"]), &["By shader", "5 6.50 ms 65.0%"]);
}

#[test]
fn a_capture_file_is_shown_without_joining_the_project() {
    let project = Project::new();
    let file = save_scene(&project, "");
    let outside = project.json(&["top", file]);
    assert_eq!(outside["snapshot"]["snapshot_id"], json!(null));
    assert_eq!(project.json(&["list"]), json!([]));
    assert!(project.fails(&["analyze", file]).contains("the project does not hold"));
    project.ok(&["import", file]);
    let inside = project.json(&["top"]);
    for part in ["findings", "passes", "draws"] {
        assert_eq!(outside[part], inside[part]);
    }
}

#[test]
fn a_frame_with_nothing_in_it_is_shown_as_such() {
    let project = Project::new();
    add(
        &project,
        &drawscope_capture::Frame { partial: Some("it crashed".into()), ..Default::default() },
    );
    assert_lines(
        &project.ok(&["top"]),
        &["not measured; 0 draws", "Partial capture: it crashed", "None in the part"],
    );
}

#[test]
fn an_apps_names_never_steer_the_terminal() {
    let project = Project::new();
    project.ok(&["import", save_scene(&project, HOSTILE)]);
    let missing = format!("missing{HOSTILE}");
    for (args, status) in [
        (&["list"][..], 0),
        (&["top"], 0),
        (&["top", "--by", "shader"], 0),
        (&["top", "--json"], 0),
        (&["top", &missing], 2),
        (&["label", "1", "7", "--category", &missing], 0),
        (&["top", "--by", "category"], 0),
        (&["show", "1", "7"], 0),
        (&["show", "1", "9"], 0),
        (&["show", "1", "7", "--code", "driver"], 0),
        (&["query", &format!("SELECT name AS \"{HOSTILE}\" FROM draws")], 0),
        (&["analyze"], 0),
        (&["delete", "1"], 0),
    ] {
        let output = project.run(args, status);
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(text.contains("[2J"), "{args:?} shows no name");
        assert!(!text.contains(['\x1b', '\x07', '\u{9b}', '\r', '\u{202e}']), "{args:?}: {text:?}");
    }
    assert_eq!(
        project.json(&["top", "scene.drawscope"])["snapshot"]["app"],
        format!("game{HOSTILE}")
    );
}

#[test]
fn a_reader_that_leaves_early_is_no_error() {
    let project = Project::new();
    add(&project, &counted("run", 3));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = project.command(&["analyze"]);
    command.stdout(writer.try_clone().unwrap()).stderr(writer).stdin(Stdio::null());
    assert_eq!(command.status().unwrap().code(), Some(0));
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_stdout_is_an_error() {
    let full = std::fs::File::create("/dev/full").unwrap();
    let output = Project::new().command(&["list"]).stdout(full).output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("standard output"));
}
