use super::{GAME, GATE, Phone, assert_says};

#[test]
fn it_says_what_a_device_can_and_cannot_give() {
    let phone = Phone::new();
    phone.provide("arm64-v8a", "libdrawscope_layer_gles.so", env!("DRAWSCOPE_EMBEDDED_GLES_LAYER"));
    phone.write("properties/debug.egl.profiler", "1");
    let before = phone.state();
    let parts = [
        "ok device R5CT1234: Maker Phone 9, Android 14 (API 34), arm64-v8a",
        "ok app it can take the layer, and starts with com.example.game.Main",
        "warning counters the kernel's counter gate is closed Record with --open-counter-gate",
        "warning gpu clock",
        "warning other tools debug.egl.profiler is 1",
    ];
    assert_says(&phone.run(&format!("doctor --android {GAME}"), 0), &parts);
    assert_eq!(phone.state(), before);

    phone.write("properties/ro.build.version.sdk", "28");
    let parts = ["warning app it can take the layer", "not OpenGL ES"];
    assert_says(&phone.run(&format!("doctor --android {GAME}"), 0), &parts);

    phone.remove(GATE);
    phone.remove(&format!("apps/{GAME}/debuggable"));
    let parts = ["FAILED app com.example.game is not debuggable", "ok counters"];
    assert_says(&phone.run(&format!("doctor --android {GAME}"), 2), &parts);

    phone.write("devices", "R5CT1234 unauthorized");
    assert_says(&phone.run("doctor --android", 2), &["FAILED device", "Allow USB debugging"]);
}
