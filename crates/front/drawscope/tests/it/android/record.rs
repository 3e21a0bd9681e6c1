use serde_json::{Value, json};

use super::{GAME, GATE, Phone, eventually};

const RECORD: &str = "record --frame 3 --measure-for 0.2 --android";

fn frame(phone: &Phone) -> drawscope_capture::Frame {
    let path = phone.project.scratch().join("frame");
    drawscope_capture::CaptureReader::open(&path).unwrap().frame().unwrap()
}

#[test]
fn a_frame_is_recorded_and_the_phone_is_left_as_it_was() {
    let phone = Phone::new();
    // Another tool's values, which a shell would mangle.
    phone.write("settings/gpu_debug_app", "it's \"$(touch hit)\"; a=b *");
    phone.write("settings/gpu_debug_layers_gles", "libother.so");
    phone.write("properties/debug.vr.profiler", "`id` 0");
    let before = phone.state();
    phone.run(&format!("{RECORD} {GAME}/.Viewer$Inner -o frame"), 0);
    assert_eq!(phone.state(), before);
    eventually(|| !phone.is_running(GAME));

    let frame = frame(&phone);
    assert_eq!(frame.draws.len(), 40);
    assert!(frame.time.ns().is_some());
    for time in frame.draws.iter().map(|draw| &draw.time).filter(|time| time.ns().is_none()) {
        // On a busy machine 0.2 s may not be enough for the cheap ones. Nothing else may fail.
        let reason = time.reason.as_deref().unwrap();
        assert!(reason.contains("noise") || reason.contains("ran out"), "{reason}");
    }
    assert_eq!(frame.source.app.as_deref(), Some(GAME));
    assert_eq!(frame.source.activity.as_deref(), Some("com.example.game.Viewer$Inner"));
    assert_eq!(frame.source.device.model.as_deref(), Some("Phone 9"));
    let seen = phone.read(&format!("apps/{GAME}/started-with.json"));
    let seen: Value = serde_json::from_str(&seen).unwrap();
    let settings = json!({
        "enable_gpu_debug_layers": "1",
        "gpu_debug_app": GAME,
        "gpu_debug_layers": "VK_LAYER_DRAWSCOPE_capture",
    });
    assert_eq!(seen["settings"], settings);
    assert!(!phone.read("log").contains(GATE.trim_start_matches("fs")));
}

#[test]
fn a_headsets_frames_end_at_the_xr_label() {
    let phone = Phone::new();
    phone.write(&format!("apps/{GAME}/category"), "com.oculus.intent.category.VR");
    phone.run(&format!("{RECORD} {GAME} -o frame"), 0);
    assert_eq!(frame(&phone).source.boundary, Some(drawscope_capture::Boundary::Label));
}

#[test]
fn a_32_bit_app_gets_the_32_bit_layer_and_may_be_left_running() {
    let phone = Phone::new();
    phone.write(&format!("apps/{GAME}/abi"), "armeabi-v7a");
    phone.provide(
        "armeabi-v7a",
        "libVkLayer_drawscope.so",
        env!("DRAWSCOPE_EMBEDDED_VULKAN_LAYER"),
    );
    let before = phone.state();
    phone.run(&format!("{RECORD} {GAME} --keep-running"), 0);
    let log = phone.read("log");
    assert!(log.contains("android/armeabi-v7a/libVkLayer") && !log.contains("android/arm64"));
    assert!(phone.is_running(GAME));
    assert_eq!(phone.state(), before);
}

#[test]
fn a_release_app_is_recorded_on_a_rooted_debug_system() {
    let phone = Phone::new();
    phone.remove(&format!("apps/{GAME}/debuggable"));
    phone.write("properties/ro.debuggable", "1");
    super::assert_says(&phone.run(&format!("{RECORD} {GAME}"), 2), &["run `adb root`"]);
    phone.write("rooted", "");
    let before = phone.state();
    phone.run(&format!("{RECORD} {GAME} -o frame"), 0);
    assert_eq!(frame(&phone).draws.len(), 40);
    assert_eq!(phone.state(), before);
}

#[test]
fn the_apps_process_is_marked_as_debugged_so_that_it_may_stand_still() {
    let phone = Phone::new();
    phone.write(&format!("apps/{GAME}/process-name"), "com.example.game:engine");
    phone.write("settings/debug_app", "their.app");
    phone.write("debug-app", "their.app");
    let before = phone.state();
    assert!(!phone.run(&format!("{RECORD} {GAME}"), 0).contains("unresponsive"));
    assert_eq!(phone.read(&format!("apps/{GAME}/debugged")), "com.example.game:engine");
    assert_eq!(phone.state(), before);

    phone.write("refuses-debug-app", "");
    super::assert_says(&phone.run(&format!("{RECORD} {GAME}"), 0), &["call it unresponsive"]);
}

#[test]
fn the_xr_label_comes_through_an_extension_that_only_the_layer_has() {
    let phone = Phone::new();
    let app = phone.path("marker-app");
    crate::adreno::compile(&["../android/marker_app.c", "-ldl"], &app);
    phone.install(GAME, &[app.to_str().unwrap()]);
    let said = phone.run(&format!("record --boundary label --frame 99 --android {GAME}"), 2);
    assert!(said.contains("its last was frame 7"), "{said}{}", phone.read("logcat"));
    let manifest = phone.read(&format!("apps/{GAME}/layer.json"));
    super::assert_says(&manifest, &["VK_EXT_debug_utils", "VK_EXT_debug_marker"]);
}
