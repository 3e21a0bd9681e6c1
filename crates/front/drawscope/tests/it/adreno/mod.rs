//! Each route to hardware counters, against stand-in drivers whose counts are known. The C files
//! here say how they count.

mod elapsed;
mod gles;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{fs, process};

use drawscope_capture::{Boundary, CaptureReader, Draw, Frame};
use serde_json::json;

use crate::project::Project;

const LAYER: &str = "VK_LAYER_STAND_IN_adreno";
const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/it/adreno");

pub fn compile(arguments: &[&str], output: &Path) {
    let mut compiler = Command::new("cc");
    compiler.current_dir(FOLDER).args(["-std=gnu17", "-Wall"]).args(arguments);
    assert!(compiler.arg("-o").arg(output).status().unwrap().success());
}

/// The folder that holds the library and its manifest.
static STAND_IN: LazyLock<PathBuf> = LazyLock::new(|| {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stand-in");
    fs::create_dir_all(&folder).unwrap();
    // Another test process may be using the library.
    let built = folder.join(process::id().to_string());
    compile(&["-shared", "-fPIC", "kernel.c", "vulkan.c"], &built);
    fs::rename(built, folder.join("stand_in.so")).unwrap();
    let layer = json!({
        "name": LAYER, "type": "GLOBAL", "library_path": "./stand_in.so", "api_version": "1.3.0",
        "implementation_version": "1", "description": "",
        "functions": {
            "vkGetInstanceProcAddr": "GetInstanceProcAddr",
            "vkGetDeviceProcAddr": "GetDeviceProcAddr",
        },
    });
    let manifest = json!({"file_format_version": "1.1.2", "layer": layer});
    fs::write(folder.join("stand_in.json"), manifest.to_string()).unwrap();
    folder
});

fn record(words: &str) -> (Project, Frame) {
    let project = Project::new();
    let preload = format!("LD_PRELOAD={}", STAND_IN.join("stand_in.so").display());
    let line = "record --frame 3 --measure-for 0.1 -o frame -- env";
    let mut command = project.command(&line.split(' ').collect::<Vec<_>>());
    command.args([&preload, env!("CARGO_BIN_EXE_drawscope"), "demo-app"]);
    command.args(["--size", "64x64", "--load", "0.05"]);
    command.args(words.contains("unlabelled").then_some("--xr-label"));
    command.env("STAND_IN", words).env("VK_ADD_LAYER_PATH", &*STAND_IN);
    let output = command.env("VK_INSTANCE_LAYERS", LAYER).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let frame = CaptureReader::open(&project.scratch().join("frame")).unwrap().frame().unwrap();
    (project, frame)
}

fn briefly(words: &str) -> Frame {
    record(words).1
}

fn work(draw: &Draw) -> f64 {
    let arguments = &draw.arguments;
    let vertices = arguments.vertex_count.or(arguments.index_count).unwrap();
    f64::from(vertices) * f64::from(arguments.instance_count.unwrap())
}

/// Each draw with counters has these, as multiples of its work. Gives how many draws have any.
#[track_caller]
fn assert_counted(frame: &Frame, expected: &[(&str, Option<f64>)]) -> usize {
    let counted: Vec<&Draw> = frame.draws.iter().filter(|draw| !draw.counters.is_empty()).collect();
    assert!(!counted.is_empty(), "{:?}", frame.notes);
    for (key, factor) in expected {
        let column = frame.counters.iter().position(|counter| counter.key == *key);
        for draw in &counted {
            let value = column.and_then(|column| draw.counters[column]);
            assert_eq!(value, factor.map(|factor| factor * work(draw)), "{key}");
        }
    }
    counted.len()
}

#[track_caller]
fn assert_noted(frame: &Frame, words: &str) {
    assert!(frame.notes.iter().any(|note| note.contains(words)), "{:?}", frame.notes);
}

/// Of the main and the binning pipe, and of the shader cores.
const VERTICES: (&str, Option<f64>) = ("vertices_shaded", Some(28.0 + 71.0));
const FRAGMENTS: (&str, Option<f64>) = ("fragments_shaded", Some(112.0));

#[test]
fn a_query_around_each_draw_takes_several_passes() {
    let frame = briefly("draws");
    let counted = assert_counted(&frame, &[VERTICES, FRAGMENTS, ("clocks", Some(1.0))]);
    assert!(counted > 1);
    assert_eq!(frame.counters.len(), 3);
}

#[test]
fn a_query_around_whole_buffers_gives_differences() {
    let frame = briefly("buffers");
    assert_counted(&frame, &[VERTICES, FRAGMENTS, ("clocks", Some(1.0))]);
    assert_noted(&frame, "up to and with it");
}

#[test]
fn another_vendors_counters_keep_their_names() {
    let expected = [("perf_vsc_busy_cycles", Some(24.0)), ("clocks", None)];
    assert_counted(&briefly("draws other"), &expected);
}

#[test]
fn the_kernels_few_counters_are_shared_out_over_several_runs() {
    let (project, frame) = record("kernel");
    let bytes = ("read_total_bytes", Some(32.0 * (48.0 + 49.0)));
    assert_counted(&frame, &[VERTICES, FRAGMENTS, ("clocks", Some(8.0)), bytes]);
    assert!(!frame.notes.iter().any(|it| it.contains("were not read")), "{:?}", frame.notes);
    let sql = "SELECT DISTINCT round(tex_l1_miss_pct * 0.71, 6) FROM metrics WHERE clocks > 0";
    assert_eq!(project.rows(sql), json!([[73.0]]));
}

#[test]
fn a_group_that_others_hold_leaves_its_metrics_out_and_not_zero() {
    for (words, cause) in [
        ("kernel held", "are left out: the kernel or another tool holds all of their group"),
        ("kernel partly", "are left out: the kernel refused them (Permission denied"),
    ] {
        let frame = briefly(words);
        assert_counted(&frame, &[VERTICES, ("fragments_shaded", None)]);
        assert_noted(&frame, cause);
    }
}

#[test]
fn a_chip_with_an_unlisted_id_is_found_by_its_name() {
    assert_counted(&briefly("kernel revised named"), &[VERTICES, FRAGMENTS]);
}

#[test]
fn a_refusal_says_what_to_do_and_costs_no_times() {
    for (words, advice) in [
        ("kernel gate", "--open-counter-gate"),
        ("kernel full", "another tool holds"),
        ("kernel denied", "reserve no counter (Permission denied"),
        ("kernel unknown", "knows none of the counters that this chip should have (Invalid"),
        ("kernel revised", "knows neither the Adreno chip 0x43050a02 nor the name"),
        ("draws locked", "profiling lock was refused"),
    ] {
        let frame = briefly(words);
        assert_noted(&frame, advice);
        assert!(frame.counters.is_empty() && frame.time.ns().is_some());
    }
}

#[test]
fn labels_and_names_arrive_though_the_driver_has_no_functions_for_them() {
    let frame = briefly("unlabelled");
    assert_eq!(frame.source.boundary, Some(Boundary::Label));
    assert!(frame.pipelines.iter().all(|it| it.name.is_some()) && !frame.pipelines.is_empty());
}
