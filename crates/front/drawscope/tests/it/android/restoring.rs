//! However a recording ends, the phone is put back.

use std::os::unix::fs::PermissionsExt;
use std::process::Child;

use super::{ADB, GAME, GATE, Phone, SERIAL, assert_says, eventually, finish, signal};

const LIST: &str = "fs/data/local/tmp/drawscope-changes.json";

/// A recording that waits for a key, with everything changed that can be.
fn waiting(phone: &Phone) -> Child {
    let child = phone.spawn(&format!("record --on-key --open-counter-gate --android {GAME}"));
    eventually(|| !phone.read(&format!("apps/{GAME}/started-with.json")).is_empty());
    assert_eq!(phone.read(GATE), "1");
    child
}

#[test]
fn after_ctrl_c_and_not_before_it() {
    let phone = Phone::new();
    let before = phone.state();
    let child = waiting(&phone);
    let during = phone.state();
    // Another user can try the lock, from another temporary folder.
    let list: serde_json::Value = serde_json::from_str(&phone.read(LIST)).unwrap();
    let lock = std::fs::metadata(list["owner"].as_str().unwrap()).unwrap();
    assert_eq!(lock.permissions().mode() & 0o777, 0o644);
    let mut doctor = phone.command("doctor --android");
    assert!(doctor.env("TMPDIR", phone.project.scratch()).output().unwrap().status.success());
    assert_says(
        &phone.run(&format!("record --android {GAME}"), 2),
        &["another drawscope is using"],
    );
    assert_eq!(phone.state(), during);

    signal("INT", &child.id().to_string());
    assert_says(&finish(child, 2), &["interrupted"]);
    assert_eq!(phone.state(), before);
    eventually(|| !phone.is_running(GAME));
}

#[test]
fn after_a_pulled_cable_at_the_next_contact() {
    let phone = Phone::new();
    phone.write("settings/enable_gpu_debug_layers", "0");
    let mut expected = phone.state();
    let child = waiting(&phone);
    phone.write("unplugged", "");
    assert_says(
        &finish(child, 2),
        &["was disconnected", "put back at the next contact", "the counter gate is still open"],
    );
    assert_eq!(phone.read("settings/enable_gpu_debug_layers"), "1");

    // What the owner has chosen in the meantime stays.
    phone.write("settings/gpu_debug_app", "their.app");
    expected.insert(phone.path("settings/gpu_debug_app"), "their.app\n".into());
    phone.remove("unplugged");
    assert_says(&phone.run("doctor --android", 0), &["has been put back"]);
    assert_eq!(phone.state(), expected);
}

#[test]
fn after_drawscope_was_killed() {
    let phone = Phone::new();
    let before = phone.state();
    let mut child = waiting(&phone);
    child.kill().and_then(|()| child.wait()).unwrap();
    phone.run("doctor --android", 0);
    assert_eq!(phone.state(), before);
}

#[test]
fn a_trace_outlives_a_pulled_cable_and_a_killed_drawscope() {
    for (is_killed, is_rooted) in [(false, false), (true, false), (true, true)] {
        let phone = Phone::new();
        if is_rooted {
            phone.remove(&format!("apps/{GAME}/debuggable"));
            phone.write("properties/ro.debuggable", "1");
            phone.write("rooted", "");
        }
        let before = phone.state();
        let mut child = phone.spawn(&format!("trace -o trace --android {GAME}"));
        let written = phone.path(&format!("apps/{GAME}/data/drawscope.out"));
        eventually(|| written.metadata().is_ok_and(|it| it.len() > 0));
        if is_killed {
            child.kill().and_then(|()| child.wait()).unwrap();
        } else {
            phone.write("unplugged", "");
            assert_says(&finish(child, 2), &["was disconnected", "the trace stays on the device"]);
            phone.remove("unplugged");
        }
        signal("KILL", &phone.read(&format!("apps/{GAME}/process")));
        eventually(|| !phone.is_running(GAME));
        let trace = std::fs::read(&written).unwrap();

        let said = phone.run("doctor --android", 0);
        let adb = |verb: &str| {
            let code = said.split(&format!("{verb} \"")).nth(1).expect(&said).split('"').next();
            let mut adb = std::process::Command::new(ADB);
            adb.env("PHONE", phone.path("").components().as_path());
            adb.args(["-s", SERIAL, verb, code.unwrap()]).output().unwrap().stdout
        };
        assert!(adb("exec-out") == trace, "{said}");
        adb("shell");
        assert_eq!(phone.state(), before);
    }
}

#[test]
fn an_empty_trace_is_not_kept() {
    let phone = Phone::new();
    phone.install(GAME, &["sleep", "600"]);
    let before = phone.state();
    let mut child = phone.spawn(&format!("trace -o trace --android {GAME}"));
    eventually(|| phone.is_running(GAME));
    child.kill().and_then(|()| child.wait()).unwrap();
    assert!(!phone.run("doctor --android", 0).contains("fetch"));
    assert_eq!(phone.state(), before);
}

#[test]
fn what_only_root_can_put_back_stays_on_the_list_and_is_named() {
    let phone = Phone::new();
    phone.remove(&format!("apps/{GAME}/debuggable"));
    phone.write("properties/ro.debuggable", "1");
    phone.write("hides-gate", "");
    phone.write("rooted", "");
    let before = phone.state();
    let mut child = waiting(&phone);
    child.kill().and_then(|()| child.wait()).unwrap();

    phone.remove("rooted");
    let stuck =
        ["libVkLayer_drawscope.so is still there", "perfcounter may still be 1", "adb root"];
    let said = phone.run("doctor --android", 2);
    assert_says(&said, &stuck);
    assert_says(&said, &["ok device", "FAILED leftovers", "ok vulkan layer"]);
    assert_eq!((&*phone.read(GATE), &*phone.read("settings/gpu_debug_app")), ("1", ""));
    assert!(!phone.read(LIST).contains("gpu_debug_app"));
    assert_says(&phone.run("monitor --android --duration 1", 0), &stuck);
    phone.install("com.example.other", &["sleep", "600"]);
    assert_says(&phone.run("record --android com.example.other", 2), &stuck);

    phone.write("rooted", "");
    assert_says(&phone.run("doctor --android", 0), &["has been put back"]);
    assert_eq!(phone.state(), before);
}

#[test]
fn a_debug_mark_that_no_start_used_is_taken_back() {
    for theirs in [None, Some("their.app")] {
        let phone = Phone::new();
        for (file, app) in ["settings/debug_app", "debug-app"].iter().zip(theirs.iter().cycle()) {
            phone.write(file, app);
        }
        let before = phone.state();
        phone.write("loose-cable", "");
        let said = phone.run(&format!("record --android {GAME}"), 2);
        assert!(said.contains("was disconnected") && !said.contains("gate"), "{said}");
        assert_eq!(phone.read("debug-app"), GAME);
        phone.remove("unplugged");
        phone.run("doctor --android", 0);
        assert_eq!(phone.state(), before);
    }
}
