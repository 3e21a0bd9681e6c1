//! Runs the demo program on the machine's Vulkan driver.

use std::collections::BTreeSet;
use std::process::{Command, Output};

use serde_json::Value;

/// A frame small enough for a loaded machine.
const SMALL: &str = "--size 192x108 --load 0.1";

fn demo(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_drawscope-demo"));
    command.args(arguments.split_whitespace());
    command
}

fn succeed(command: &mut Command) -> Output {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    output
}

fn stdout(arguments: &str) -> String {
    String::from_utf8(succeed(&mut demo(&format!("{SMALL} {arguments}"))).stdout).unwrap()
}

fn json(arguments: &str) -> Value {
    serde_json::from_str(&stdout(arguments)).unwrap()
}

fn column<'a>(rows: &'a Value, name: &str) -> Vec<&'a str> {
    rows.as_array().unwrap().iter().filter_map(|row| row[name].as_str()).collect()
}

#[test]
fn every_mode_is_clean_under_synchronization_validation() {
    for arguments in [
        "--frames 2 --animate --xr-label --checksum",
        "--problems geometry --no-labels --time-fixes --rounds 6",
        "--scene blended --frames 2",
        "--scene blended --frames 2 --regress shader --spike upload --spike-frame 2",
        "--scene blended --frames 2 --regress geometry --spike draws --spike-frame 2",
        "--frames 2 --crowd 50 --edit 10 --spike compile --spike-frame 2",
        "--scene opaque --frames 2 --no-labels --xr-label",
    ] {
        let output = succeed(
            demo(&format!("{SMALL} {arguments}"))
                .env("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation")
                .env(
                    "VK_LAYER_ENABLES",
                    "VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT",
                )
                .env("VK_LOADER_DEBUG", "layer"),
        );
        let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let is_loaded = |line: &str| line.contains("Insert") && line.contains("KHRONOS_validation");
        assert!(text.lines().any(is_loaded), "the validation layer is not installed");
        let is_fault =
            |line: &&str| ["Validation Error", "VUID-", "SYNC-"].iter().any(|it| line.contains(it));
        assert_eq!(text.lines().find(is_fault), None, "{arguments}");
    }
}

#[test]
fn frames_repeat_exactly_unless_animated() {
    let first = stdout("--checksum");
    assert_eq!(first, stdout("--checksum --frames 3 --no-labels"));
    let moved = stdout("--checksum --frames 3 --animate");
    assert_eq!(first.lines().count(), 11);
    for (before, after) in first.lines().zip(moved.lines()) {
        assert_ne!(before, after, "this output does not follow the animation");
    }
}

#[test]
fn each_problem_is_one_draw_that_its_fix_keeps() {
    let clean = json("--problems none --describe");
    assert_eq!(column(&clean, "problem"), [""; 0]);
    let clean_picture = stdout("--problems none --checksum");
    let planted = [
        ("shader", "Lake"),
        ("texture", "Standing stones"),
        ("geometry", "Golden knot"),
        ("overdraw", "Mist"),
    ];
    for (problem, name) in planted {
        let draws = json(&format!("--problems {problem} --describe"));
        assert_eq!(column(&draws, "name"), column(&clean, "name"));
        assert_eq!(column(&draws, "problem"), [problem]);
        let draw = draws.as_array().unwrap().iter().find(|draw| draw["problem"] == problem);
        assert_eq!(draw.unwrap()["name"], name);
        assert_ne!(stdout(&format!("--problems {problem} --checksum")), clean_picture, "{problem}");
    }
}

#[test]
fn the_valley_has_what_a_game_has() {
    let draws = json("--describe");
    assert!((200..500).contains(&column(&draws, "name").len()));
    assert_eq!(column(&draws, "problem").len(), 4);
    let expected = "Scene Terrain Character PostProcess VFX UI Scene(Shadow) Terrain(Shadow) Character(Shadow)";
    assert_eq!(BTreeSet::from_iter(column(&draws, "category")), expected.split(' ').collect());
}

#[test]
fn the_screenshot_is_upright_with_sky_above_grass() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("a picture.png");
    succeed(demo(SMALL).arg("--screenshot").arg(&path));
    let picture = image::open(path).unwrap().into_rgba8();
    assert_eq!(picture.dimensions(), (192, 108));
    let [red, green, blue, alpha] = picture.get_pixel(110, 2).0;
    assert!(blue > green && alpha == 255, "sky: {red} {green} {blue} {alpha}");
    let [red, green, blue, _] = picture.get_pixel(44, 104).0;
    assert!(green > red && green > blue, "grass: {red} {green} {blue}");
}

#[test]
fn the_truth_covers_every_draw_in_order() {
    let report = json("--scene opaque --truth --rounds 6");
    let names = column(&report["savings"], "name");
    assert_eq!(names, column(&json("--scene opaque --describe"), "name"));
    assert_eq!(names.len(), 40);
    assert_eq!(names.iter().filter(|name| name.starts_with("Heavy")).count(), 5);
    assert!(report["frame"]["ns"].as_f64().unwrap() > 0.0);
    let samples = |count: u64| {
        let savings = report["savings"].as_array().unwrap().iter();
        savings.filter(|row| row["saving"]["samples"] == count).count()
    };
    assert_eq!((samples(6), samples(66)), (32, 8));
}

#[test]
fn bad_input_is_refused_with_its_cause() {
    for (arguments, cause) in [
        ("--problems shader,fog", "shader,texture,geometry,overdraw"),
        ("--size 0x0", "from 64 to 8192"),
        ("--load NaN", "from 0.05 to 16"),
        ("--truth --describe", "cannot be used with"),
        ("--problems none --time-fixes", "at least one planted problem"),
        ("--scene blended --screenshot no/such/folder.png", "cannot save no/such/folder.png"),
    ] {
        let output = demo(arguments).output().unwrap();
        assert_eq!(output.status.code(), Some(2), "{arguments}");
        assert!(String::from_utf8_lossy(&output.stderr).contains(cause), "{arguments}");
    }
}

#[test]
fn a_missing_driver_is_named() {
    let output = demo("--frames 1").env("VK_DRIVER_FILES", "no-such-driver.json").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("Vulkan driver"));
}
