use serde_json::json;

use crate::frames::{add, counted, save};
use crate::project::{Project, assert_lines, column};

#[test]
fn a_new_project_is_empty() {
    let project = Project::new();
    assert_eq!(project.json(&["list"]), json!([]));
    assert!(project.fails(&["top"]).contains("no snapshots yet"));
}

#[test]
fn a_project_folder_that_is_a_file_is_named() {
    let project = Project::new();
    std::fs::write(project.dir(), "").unwrap();
    assert!(project.fails(&["list"]).contains(project.dir().to_str().unwrap()));
}

#[test]
fn the_flag_wins_over_our_variable_and_that_over_pysdps() {
    let project = Project::new();
    let run = |args: &[&str], ours: &str| {
        let mut command = project.command(args);
        command.env("DRAWSCOPE_PROJECT_DIR", ours).env("PYSDP_PROJECT_DIR", "theirs");
        assert!(command.output().unwrap().status.success());
        ["flag", "ours", "theirs"].map(|dir| project.scratch().join(dir).exists())
    };
    assert_eq!(run(&["list", "--project-dir", "flag"], "ours"), [true, false, false]);
    assert_eq!(run(&["list"], "ours"), [true, true, false]);
    assert_eq!(run(&["list"], ""), [true, true, true]);
}

#[test]
fn snapshots_are_listed_with_their_totals() {
    let project = Project::new();
    add(&project, &counted("first", 4));
    add(
        &project,
        &drawscope_capture::Frame { partial: Some("cut".into()), ..counted("second", 1) },
    );
    let list = project.json(&["list"]);
    assert_eq!(column(&list, "clocks"), json!([1000, 100]));
    assert_eq!(column(&list, "gpu_ns"), json!([null, null]));
    assert_lines(
        &project.ok(&["list"]),
        &["1 first 2 4 1,000 clocks sdp", "100 clocks sdp partial"],
    );
}

#[test]
fn a_snapshot_is_found_by_id_then_name_then_file() {
    let project = Project::new();
    add(&project, &counted("2", 1));
    add(&project, &counted("77", 2));
    let found = |args: &[&str]| project.json(args)["snapshot"]["snapshot_id"].clone();
    assert_eq!(found(&["top", "2"]), 2);
    assert_eq!(found(&["top", "77"]), 2);
    assert_eq!(found(&["top", &save(&project, "copy", &counted("2", 1))]), 1);
    assert!(project.fails(&["top", "3"]).contains("no snapshot has the id or name \"3\""));
}

#[test]
fn a_shared_name_means_the_newest_but_never_to_delete() {
    let project = Project::new();
    let mut frame = counted("run", 1);
    add(&project, &frame);
    frame.source.frame_number = Some(3);
    add(&project, &frame);
    assert_eq!(project.json(&["top", "run"])["snapshot"]["snapshot_id"], 2);
    assert!(project.fails(&["delete", "run"]).contains("[1, 2]"));
    assert_eq!(project.rows("SELECT name, snapshot_count FROM sdp_files"), json!([["run.sdp", 2]]));
}
