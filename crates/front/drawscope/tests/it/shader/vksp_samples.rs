//! vulkan-shader-profiler's own test files, which are kept outside the repository.

use std::io::{self, Write};
use std::path::Path;

use serde_json::json;

use super::*;

fn samples() -> Option<Lab> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared/data/vksp");
    let Ok(files) = fs::read_dir(&folder) else {
        // Unlike `eprintln!`, this is shown for a test that passes.
        let line = format!("SKIPPED: there is no {}\n", folder.display());
        io::stderr().write_all(line.as_bytes()).unwrap();
        return None;
    };
    let lab = Lab(Project::new());
    for file in files.map(|file| file.unwrap()) {
        lab.write(file.file_name().to_str().unwrap(), fs::read(file.path()).unwrap());
    }
    Some(lab)
}

const CHECKSUM: [&str; 6] = ["shader", "run", "-i", "checksum.spvasm", "-b", "checksum.buffers"];

#[test]
fn the_checksum_replays_to_its_expected_output() {
    let Some(lab) = samples() else { return };
    let report = lab.json(&[&CHECKSUM[..], &["-o", "0.1"]].concat());
    assert_eq!(
        (&report["title"], &report["workgroup_size"]),
        (&json!("vksp_s0-test_simple-16.1.1"), &json!([2, 1, 1]))
    );
    let output = lab.read("checksum.spvasm.0.1.buffer");
    assert_eq!(output, lab.read("checksum.expected_output"));
    let input = words(&lab.read("checksum.buffers")[24..][..4096]);
    let sums =
        input.chunks(32).map(|words| words.iter().fold(0u32, |sum, it| sum.wrapping_add(*it)));
    assert_eq!(words(&output), sums.collect::<Vec<_>>());
}

#[test]
fn its_buffers_come_back_from_splitting_and_from_a_snapshot_of_the_replay() {
    let Some(lab) = samples() else { return };
    let take = |name: &str| (lab.read(name), fs::remove_file(lab.scratch().join(name)).unwrap()).0;
    let merged = || {
        lab.ok(&["shader", "merge-buffers", "checksum.spvasm"]);
        assert_eq!(
            ["0.0", "0.1"].map(|end| take(&format!("checksum.spvasm.buffers.{end}")).len()),
            [4096, 128]
        );
        take("checksum.spvasm.buffers")
    };
    lab.ok(&["shader", "split-buffers", "checksum.spvasm", "-b", "checksum.buffers"]);
    assert_eq!(merged(), lab.read("checksum.buffers"));

    lab.ok(&["write-layer", "layer"]);
    let snapshot = |more: &[(&str, &str)]| {
        let mut replay = lab.command(&CHECKSUM);
        replay
            .env("VK_ADD_LAYER_PATH", "layer")
            .env("VK_INSTANCE_LAYERS", "VK_LAYER_DRAWSCOPE_capture");
        replay.env("VKSP_EXTRACT_BUFFERS_FROM", "checksum.spvasm").envs(more.iter().copied());
        assert!(replay.output().unwrap().status.success());
    };
    snapshot(&[]);
    assert_eq!(take("checksum.spvasm.buffers"), lab.read("checksum.buffers"));
    snapshot(&[("VKSP_EXTRACT_MULTIPLE_BUFFERS", "0")]);
    assert_eq!(merged(), lab.read("checksum.buffers"));
}

#[test]
fn the_counter_is_reported_unless_it_is_switched_off() {
    let Some(lab) = samples() else { return };
    let run = ["shader", "run", "-i", "example-counter.spvasm"];
    let text = lab.ok(&[&run[..], &["-o", "0.0"]].concat());
    assert_eq!(words(&lab.read("example-counter.spvasm.0.0.buffer")), (0..256).collect::<Vec<_>>());
    let share =
        text.lines().find_map(|line| line.strip_prefix("[SHADER] my_section: ")?.strip_suffix('%'));
    assert!((0.0..=100.0).contains(&share.unwrap().trim().parse::<f64>().unwrap()), "{text}");
    assert!(!lab.ok(&[&run[..], &["-c"]].concat()).contains("my_section"));
}

#[test]
fn each_dispatch_of_its_trace_is_extracted_and_replays() {
    let Some(lab) = samples() else { return };
    for id in 0..8u8 {
        let (number, groups) = (id.to_string(), 1usize << (id % 4));
        let form: &[&str] = if id % 2 == 0 { &["-b"] } else { &["-s", "absent.spv"] };
        let extract = ["shader", "extract", "-i", "compute.trace", "-d", &number, "-o", "m"];
        let found = lab.json(&[&extract, form].concat());
        assert_eq!(found["title"], format!("vksp_s0-main-{groups}.1.1"));
        assert_eq!(found["app_extensions"], json!(["VK_KHR_storage_buffer_storage_class"]));
        assert_eq!(found["specialization"], json!([[0, 4], [1, 3]]));
        assert_eq!(found["push_constants"], json!([id + 1, 0, 0, 0]));
        lab.ok(&["shader", "run", "-i", "m", "-o", "0.0"]);
        let expected =
            [vec![3 * (u32::from(id) + 1); 4 * groups], vec![0; 256 - 4 * groups]].concat();
        assert_eq!(words(&lab.read("m.0.0.buffer")), expected);
    }
    let dispatch = describe_text(str::from_utf8(&lab.read("m")).unwrap()).unwrap();
    let [Descriptor { kind: Kind::StorageBuffer, resource: Resource::Buffer(it), .. }] =
        &dispatch.descriptors[..]
    else {
        panic!("{dispatch:?}")
    };
    assert_eq!([it.offset, it.range, it.size, it.usage], [0, WHOLE_SIZE, 1024, 35]);
    assert_eq!([it.memory_size, it.memory_type, it.bind_offset], [1024, 0, 0]);

    let said = lab.fails(&["shader", "extract", "-i", "compute.trace", "-d", "8", "-o", "none"]);
    assert!(said.contains("from 0 to 7"), "{said}");
}
