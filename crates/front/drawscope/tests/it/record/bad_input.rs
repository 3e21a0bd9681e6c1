use std::fs;
use std::process::{Command, Stdio};

use serde_json::json;

use super::{CARDS, PROGRAM, eventually_read, record};
use crate::project::Project;

#[track_caller]
fn assert_refused(args: &[&str], words: &[&str]) {
    let project = Project::new();
    let message = project.fails(args);
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
    assert_eq!(project.json(&["list"]), json!([]));
}

#[test]
fn an_app_that_gives_no_frame_is_refused_with_the_cause() {
    let script = |text| ["sh", "-c", text];
    assert_refused(&record("", &["no-such-app"], ""), &["no-such-app", "not found"]);
    assert_refused(&record("", &["true"], ""), &["true exited", "never used Vulkan"]);
    assert_refused(&record("", &script("exit 3"), ""), &["exited with status 3"]);
    assert_refused(&record("", &script("ulimit -c 0; kill -SEGV $$"), ""), &["crashed", "SIGSEGV"]);
    assert_refused(
        &record("--timeout 0.3", &["sleep"], "300"),
        &["timed out", "never used Vulkan"],
    );
}

#[test]
fn a_frame_that_never_comes_is_refused_with_how_far_the_app_got() {
    assert_refused(
        &record("--frame 9", CARDS, "--frames 3"),
        &["never reached frame 9", "frame 3"],
    );
    assert_refused(&record("--after 300", CARDS, "--frames 3"), &["no frame after 300 s"]);
    assert_refused(
        &record("--frame 2 --boundary present", CARDS, "--frames 3"),
        &["presented nothing"],
    );
    assert_refused(
        &record("--process other", CARDS, "--frames 3"),
        &["\"other\"", "did: drawscope"],
    );
    assert_refused(&record("--on-key", CARDS, ""), &["standard input has ended"]);
}

#[test]
fn wrong_flags_are_refused_before_the_app_starts() {
    for (flags, cause) in [
        ("--frame 0", "--frame"),
        ("--frame 1 --after 1", "cannot be used with"),
        ("--measure-for NaN", "number of seconds"),
        ("--max-size 5T", "800K"),
        ("--replace-shader lake.frag", "id"),
        ("--replace-shader 1=lake.frag", "cannot read the shader lake.frag"),
        ("-o no/such/folder", "cannot write no/such/folder"),
        ("-o .", "is a folder"),
        ("-o /dev/null", "not an ordinary file"),
        ("--layer-dir nowhere", "nowhere/libdrawscope_layer_vulkan.so"),
    ] {
        let project = Project::new();
        let message = project.fails(&record(flags, &["touch"], "started"));
        assert!(message.contains(cause), "{flags}: {message}");
        assert!(!project.scratch().join("started").exists(), "{flags}");
    }
}

#[test]
fn a_frame_with_no_end_is_stored_as_partial() {
    let project = Project::new();
    let message = project.fails(&record("--frame 1 --boundary present", CARDS, "--frames 1"));
    assert!(message.contains("the frame never ended: drawscope exited"), "{message}");
    assert_eq!(project.rows("SELECT count(*) FROM draws"), json!([[40]]));
    assert!(project.ok(&["top"]).contains("Partial capture"));
}

#[test]
fn an_interrupt_ends_the_app_too() {
    let project = Project::new();
    let app =
        ["sh", "-c", "echo $$ > id; exec \"$0\" demo-app --scene blended --size 64x64", PROGRAM];
    let mut command = project.command(&record("--after 300", &app, ""));
    let recording = command.stderr(Stdio::piped()).spawn().unwrap();
    let id = eventually_read(&project.scratch().join("id"));
    let interrupt = format!("kill -INT {}", recording.id());
    assert!(Command::new("sh").args(["-c", &interrupt]).status().unwrap().success());
    let output = recording.wait_with_output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("interrupted"));
    assert!(!fs::exists(format!("/proc/{}", id.trim())).unwrap());
}
