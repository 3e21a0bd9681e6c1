use std::fs;
use std::io::Write;
use std::process::Stdio;

use serde_json::json;

use super::{CARDS, PROGRAM, eventually_read, open, record};
use crate::project::{Project, column};

#[test]
fn with_no_trigger_a_steady_frame_is_taken_or_else_the_only_one() {
    let project = Project::new();
    let endless = &project.json(&record("", CARDS, ""))[0];
    assert!(
        endless["frame_number"].as_u64().unwrap() > 1 && endless["draw_count"] == 40,
        "{endless}"
    );
    let single = &project.json(&record("", CARDS, "--frames 1"))[0];
    assert!(single["frame_number"] == 1 && single["draw_count"] == 40, "{single}");
    assert_eq!(
        project.rows("SELECT count(*) FROM draws WHERE gpu_ns IS NULL AND reason IS NULL"),
        json!([[0]])
    );
}

#[test]
fn each_of_several_frames_is_a_snapshot_and_a_file() {
    let project = Project::new();
    let snapshots =
        project.json(&record("--frame 4 --frames 3 --name cards -o run.drawscope", CARDS, ""));
    assert_eq!(column(&snapshots, "frame_number"), json!([4, 5, 6]));
    assert_eq!(column(&project.json(&["list"]), "name"), json!(["cards", "cards", "cards"]));
    for number in 4..=6 {
        let (frame, _) = open(&project, &format!("run-{number}.drawscope"));
        assert_eq!((frame.source.frame_number, frame.draws.len()), (Some(number), 40));
    }
}

#[test]
fn a_delay_or_a_key_or_a_boundary_gives_a_whole_frame() {
    let project = Project::new();
    for (flags, app_flags, boundary) in [
        ("--after 0.5", "", "wait"),
        ("--frame 2 --boundary submit", "", "submit"),
        ("--frame 2 --boundary label", "--xr-label", "label"),
        ("--on-key", "", "wait"),
    ] {
        let flags = format!("{flags} -o frame");
        let mut command = project.command(&record(&flags, CARDS, app_flags));
        let mut recording = command.stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
        recording.stdin.take().unwrap().write_all(b"\n").unwrap();
        assert!(recording.wait().unwrap().success(), "{flags}");
        let (frame, _) = open(&project, "frame");
        assert_eq!((frame.draws.len(), frame.source.boundary.unwrap().as_str()), (40, boundary));
    }
}

#[test]
fn a_launcher_may_exit_before_the_app_starts_and_only_data_reaches_stdout() {
    let project = Project::new();
    let script = "echo chatter; (sleep 0.5; exec \"$0\" demo-app --scene blended --size 64x64) &";
    let output = project.run(&record("--json --frame 2", &["sh", "-c", script, PROGRAM], ""), 0);
    let snapshots: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(column(&snapshots, "name"), json!(["drawscope"]));
    assert!(String::from_utf8_lossy(&output.stderr).contains("chatter"));
}

#[test]
fn an_app_that_is_kept_running_computes_what_it_would_have() {
    let project = Project::new();
    let script = "\"$0\" demo-app --size 160x96 --load 0.1 --animate --frames 16 --checksum > $1.new; mv $1.new $1";
    let alone = std::process::Command::new("sh")
        .args(["-c", script, PROGRAM, "alone"])
        .current_dir(project.scratch())
        .status();
    assert!(alone.unwrap().success());
    let app = ["sh", "-c", script, PROGRAM, "recorded"];
    // The last frame is among those captured, so that nothing is drawn over their results.
    project.ok(&record("--frame 15 --frames 2 --keep-running --measure-for 1", &app, ""));
    let alone = fs::read_to_string(project.scratch().join("alone")).unwrap();
    assert!(alone.lines().count() > 3, "{alone}");
    assert_eq!(eventually_read(&project.scratch().join("recorded")), alone);
}
