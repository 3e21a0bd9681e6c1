//! `trace` and `shader run` on the device.

use serde_json::Value;

use super::{GAME, Phone, assert_says};

const PROGRAM: &str = env!("CARGO_BIN_EXE_drawscope");

fn json(phone: &Phone, line: &str) -> Value {
    let output = phone.command(&format!("--json {line}")).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_trace_is_written_in_the_apps_folder_and_fetched() {
    let phone = Phone::new();
    let app = [PROGRAM, "demo-app", "--scene", "blended", "--size", "96x64", "--frames", "20"];
    phone.install(GAME, &app);
    let before = phone.state();
    assert_eq!(json(&phone, &format!("trace -o trace --android {GAME}"))["pass_count"], 20);
    assert_eq!(phone.state(), before);

    phone.remove(&format!("apps/{GAME}/debuggable"));
    phone.write("properties/ro.debuggable", "1");
    phone.write("rooted", "");
    let before = phone.state();
    assert_eq!(json(&phone, &format!("trace -o trace --android {GAME}"))["pass_count"], 20);
    assert_eq!(phone.state(), before);
}

#[test]
fn a_trace_that_comes_in_part_stays_on_the_device() {
    let phone = Phone::new();
    let app = [PROGRAM, "demo-app", "--scene", "blended", "--size", "96x64", "--frames", "20"];
    phone.install(GAME, &app);
    phone.write("breaks-after", "1000");
    let said = phone.run(&format!("trace -o trace --android {GAME}"), 2);

    phone.run("doctor --android", 0);
    let left = phone.path(&format!("apps/{GAME}/data")).read_dir().unwrap();
    let [kept] = &left.flatten().collect::<Vec<_>>()[..] else { panic!("{said}") };
    let (size, name) = (kept.metadata().unwrap().len(), kept.file_name().into_string().unwrap());
    let command = format!("exec-out \"run-as {GAME} cat {name}\"");
    assert_says(&said, &[&format!("only 1000 of {size} bytes came"), &command]);
}

#[test]
fn a_shader_runs_on_the_device_and_gives_the_apps_outputs() {
    let phone = Phone::new();
    let extract = ["shader", "extract", "-d", "0", "-o", "module", "--", PROGRAM, "demo-app"];
    phone.project.ok(&[&extract[..], &["--size", "64x64", "--load", "0.05"]].concat());
    let run = "shader run -i module --expect module.outputs --android";
    assert_says(&phone.run(run, 2), &["drawscope-runner", "cargo xtask dist android"]);

    phone.write(
        "runner",
        &format!("#!/bin/sh\ntouch $PHONE/ran; exec '{PROGRAM}' shader-runner \"$@\""),
    );
    phone.provide("arm64-v8a", "drawscope-runner", phone.path("runner").to_str().unwrap());
    let before = phone.state();
    phone.run(run, 0);
    assert!(phone.path("ran").exists());
    assert_eq!(phone.state(), before);

    phone.write("runner", "#!/bin/sh\ntouch $PHONE/unplugged; exit 1");
    assert_says(&phone.run(run, 2), &["was disconnected"]);
}
