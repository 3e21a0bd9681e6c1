//! However a recording ends, the phone is put back.

use std::process::Child;

use super::{GAME, GATE, Phone, assert_says, eventually, finish, signal};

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
    phone.run("doctor --android", 0);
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
    assert_says(&finish(child, 2), &["was disconnected", "put back at the next contact"]);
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
