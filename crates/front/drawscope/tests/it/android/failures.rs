//! Each says what to do, and leaves the phone as it was.

use super::{GAME, GATE, Phone, assert_says};

#[track_caller]
fn refused(prepare: impl FnOnce(&Phone), arguments: &str, parts: &[&str]) {
    let phone = Phone::new();
    prepare(&phone);
    let before = phone.state();
    assert_says(&phone.run(&format!("record --android {arguments}"), 2), parts);
    assert_eq!(phone.state(), before);
}

#[test]
fn a_device_that_cannot_be_used() {
    for (rows, parts) in [
        ("", &["no Android device is connected", "USB debugging"][..]),
        ("A1 unauthorized usb:1-2", &["A1 is unauthorized", "Allow USB debugging"]),
        ("A1 offline", &["A1 is offline", "adb reconnect offline"]),
        ("A1 no permissions (missing udev rules?)", &["udev rules", "plugdev"]),
        ("A1 recovery", &["\"recovery\": start Android"]),
        (
            "A1 device model:Quest_3\n192.0.2.1:5555 device",
            &["--device: A1 (Quest 3), 192.0.2.1:5555"],
        ),
    ] {
        refused(|phone| phone.write("devices", rows), GAME, parts);
    }
    refused(|_| {}, &format!("{GAME} --device B2"), &["B2 is not connected", "R5CT1234 (Phone 9)"]);
    let age = |phone: &Phone| phone.write("properties/ro.build.version.sdk", "27");
    refused(age, GAME, &["Android 9 or later"]);
}

#[test]
fn no_adb() {
    let mut command = Phone::new().command(&format!("record --android {GAME}"));
    let scratch = tempfile::tempdir().unwrap();
    command.current_dir(scratch.path()).env("DRAWSCOPE_PROJECT_DIR", scratch.path());
    for variable in ["DRAWSCOPE_ADB", "PATH", "ANDROID_HOME", "ANDROID_SDK_ROOT"] {
        command.env_remove(variable);
    }
    let said = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert_says(&said, &["adb was not found", "platform tools"]);
}

#[test]
fn an_app_that_cannot_be_started_with_the_layer() {
    let file = |name| format!("apps/{GAME}/{name}");
    refused(|_| {}, "com.example.game;reboot", &["names no Android app"]);
    refused(|_| {}, "com.exampel.Game", &["is not installed", "these are: com.example.game"]);
    refused(|_| {}, &format!("{GAME}/.Mian"), &["does not exist", "com.example.game.Main"]);
    refused(|phone| phone.write(&file("category"), "none"), GAME, &["no single launcher activity"]);
    let release = |phone: &Phone| phone.remove(&file("debuggable"));
    refused(release, GAME, &["is not debuggable", "android:debuggable"]);
    let narrow = |phone: &Phone| phone.write(&file("abi"), "armeabi-v7a");
    refused(narrow, GAME, &["32-bit armeabi-v7a", "release archive", "cargo xtask dist android"]);
}

#[test]
fn changes_that_the_device_refuses() {
    let xiaomi = |phone: &Phone| phone.write("refuses-settings", "");
    refused(xiaomi, GAME, &["SecurityException", "USB debugging (Security settings)"]);
    let shut = |phone: &Phone| {
        // It can be read, and not even root can write it.
        phone.remove(GATE);
        std::os::unix::fs::symlink("/proc/version", phone.path(GATE)).unwrap();
    };
    refused(shut, &format!("{GAME} --open-counter-gate"), &["perfcounter", "adb root"]);
}

#[test]
fn an_app_that_does_not_render() {
    let arguments = format!("{GAME} --timeout 1");
    refused(|phone| phone.write("asleep", ""), &arguments, &["timed out", "The device is asleep"]);
    let idle = |phone: &Phone| phone.install(GAME, &["sleep", "600"]);
    refused(idle, &arguments, &["timed out", "only while it is in front", "adb logcat"]);
    let crash = |phone: &Phone| phone.install(GAME, &["sleep", "1"]);
    refused(crash, GAME, &["com.example.game ended", "adb logcat -b crash"]);
}

#[test]
fn an_app_that_cannot_be_given_the_gles_layer() {
    let arguments = format!("{GAME} --api gles");
    refused(|_| {}, &arguments, &["libdrawscope_layer_gles.so", "cargo xtask dist android"]);
    let age = |phone: &Phone| phone.write("properties/ro.build.version.sdk", "28");
    refused(age, &arguments, &["OpenGL ES need Android 10"]);
    let idle = |phone: &Phone| phone.install(GAME, &["sleep", "600"]);
    let parts =
        ["note: Only Vulkan can be recorded", "load the layer. Only Vulkan can be recorded"];
    refused(idle, &format!("{GAME} --timeout 1"), &parts);
}
