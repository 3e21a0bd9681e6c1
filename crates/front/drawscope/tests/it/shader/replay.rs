use serde_json::{Value, json};

use super::*;
use crate::project::assert_lines;

/// Takes far longer than a dispatch's overhead or another program's turn, and changes nothing.
const WASTE: &str = "float x = gain; for (int i = 0; i < 10000; i++) x = sin(x + given[at]);
                     if (x > 2.0) sums[at] = 0.0;";

fn third_sum(lab: &Lab, flags: &[&str]) -> f32 {
    lab.ok(&[&["shader", "run", "-i", "m", "-o", "0.1"], flags].concat());
    f32::from_bits(words(&lab.read("m.0.1.buffer"))[2])
}

#[test]
fn every_run_starts_from_the_same_inputs_unless_that_is_switched_off() {
    let lab = Lab::new(ADD);
    assert_eq!(third_sum(&lab, &["-m", "2", "-n", "3"]), 1.0 + 6.0);
    assert_eq!(third_sum(&lab, &["-m", "2", "-n", "3", "--no-restore"]), 1.0 + 5.0 * 6.0);
    assert_eq!(lab.ok(&["shader", "run", "-i", "m", "-n", "0"]), "");
}

#[test]
fn the_report_has_vksps_lines_and_a_median_and_nothing_unneeded_is_enabled() {
    let lab = Lab::new(ADD);
    let text =
        lab.ok(&["shader", "run", "-i", "m", "-m", "2", "-n", "9", "-p", "1", "--device", "0"]);
    let rule = "-".repeat(29);
    assert!(text.starts_with(&format!("adder-main-64.1.1\n{rule}\n[  HOST]   Submit: ")), "{text}");
    assert_lines(
        &text,
        &[
            "WaitIdle:",
            "HOST] Total:",
            &rule,
            "GPU] Total:",
            "Cold:",
            "Hot:",
            "Hot avg:",
            "9 runs)",
        ],
    );

    let report = lab.json(&["shader", "run", "-i", "m", "-m", "2", "-n", "9"]);
    assert_eq!((&report["extensions"], &report["features"]), (&json!([]), &json!([])));
    let time = |key: &str| report["gpu"][key].as_f64().unwrap();
    assert_eq!((time("cold_runs"), time("hot_runs")), (2.0, 9.0));
    assert!(
        time("median_ns_low") < time("median_ns") && time("median_ns") < time("median_ns_high")
    );
    assert_eq!(
        lab.json(&["shader", "run", "-i", "m", "-n", "5"])["gpu"]["median_ns_low"],
        Value::Null
    );
}

fn compare(lab: &Lab, other: &str, flags: &[&str]) -> Value {
    lab.write("other.comp", other);
    let arguments =
        [&["shader", "run", "-i", "m", "--compare", "other.comp", "-n", "15"], flags].concat();
    lab.json(&arguments)["comparison"].take()
}

#[test]
fn an_edit_that_drops_useless_work_is_equal_and_faster() {
    let lab = Lab::new(&format!("{ADD} {WASTE}"));
    let comparison = compare(&lab, &source(ADD), &[]);
    assert_eq!(comparison["outputs"]["result"], "exact");
    assert_eq!(
        (&comparison["verdict"], &comparison["is_repeatable"]),
        (&json!("faster"), &json!(true))
    );
    let [low, ratio, high] =
        ["speed_up_low", "speed_up", "speed_up_high"].map(|key| comparison[key].as_f64().unwrap());
    assert!(low <= ratio && ratio <= high, "{comparison}");

    let as_printed = lab.ok(&["shader", "source", "m"]);
    assert_eq!(compare(&lab, &as_printed, &[])["outputs"]["result"], "exact");
}

#[test]
fn outputs_are_compared_exactly_or_within_a_tolerance() {
    let lab = Lab::new(ADD);
    let result =
        |other: &str, flags: &[&str]| compare(&lab, other, flags)["outputs"]["result"].take();
    let nudged = source(&format!("{ADD} if (at == 5) sums[at] += 0.25;"));
    assert_eq!(
        compare(&lab, &nudged, &[])["outputs"]["bindings"],
        json!([{
            "binding": "0.1", "result": "different", "element": "f32", "elements": 4096, "differing": 1,
            "outside_tolerance": 1, "first_offset": 20, "max_difference": 0.25,
        }])
    );
    assert_eq!(result(&nudged, &["--tolerance", "0.25"]), "within_tolerance");
    assert_eq!(result(&nudged, &["--relative-tolerance", "0.01"]), "different");
    // It must not inherit the original's results, or get away with spoiling an input.
    assert_eq!(result(&source(""), &[]), "different");
    assert_eq!(
        result(&source(&format!("{ADD} given[at] = 0.0;")).replace("readonly", ""), &[]),
        "different"
    );

    let wider = source(ADD).replace("local_size_x = 64", "local_size_x = 128");
    assert_eq!(result(&wider, &["--compare-groups", "32"]), "exact");
    assert_eq!(result(&wider, &["--compare-groups", "16"]), "different");
    let text =
        lab.ok(&["shader", "run", "-i", "m", "--compare", "plain.spv", "--measure-for", "0.05"]);
    assert_lines(
        &text,
        &["GPU] Median:", "OTHER] Median:", "Speed-up:", "Outputs: equal, bit for bit"],
    );
}

#[test]
fn the_printed_source_has_the_dispatchs_specialization_built_in() {
    let lab = Lab::new(ADD);
    let mut dispatch = describe(&Module::parse(&lab.read("m")).unwrap()).unwrap();
    let constants = "layout(constant_id = 3) const int STEP = 1;
                     layout(constant_id = 4) const bool IS_ON = false; void main()";
    let body = "if (IS_ON) sums[at] += STEP * 2;";
    lab.write("m.comp", source(body).replace("void main()", constants));
    lab.tool("glslangValidator", &["-V", "m.comp", "-o", "plain.spv"]);
    dispatch.launch.specialization_data = [-5i32, 1].map(i32::to_le_bytes).concat();
    dispatch.launch.specialization =
        [(3, 0), (4, 4)].map(|(id, offset)| MapEntry { id, offset, size: 4 }).into();
    let mut module = Module::parse(&lab.read("plain.spv")).unwrap();
    annotate(&mut module, &dispatch);
    lab.write("m", module.to_bytes());

    assert_eq!(third_sum(&lab, &[]), -9.0);
    let printed = lab.ok(&["shader", "source", "m"]);
    assert!(!printed.contains("constant_id"), "{printed}");
    assert_eq!(compare(&lab, &printed, &[])["outputs"]["result"], "exact");
}

#[test]
fn equality_says_when_it_proves_nothing() {
    let lab = Lab::new("sums[at] = 1.0;");
    assert_eq!(compare(&lab, &source(""), &[])["outputs"]["is_vacuous"], true);
}

#[test]
fn sections_are_counted_in_runs_of_their_own() {
    let lab = Lab::new(&format!("{ADD} {WASTE}"));
    let text = lab.assembly();
    let import = text.lines().find(|line| line.contains("VkspReflection")).unwrap();
    let mark = format!("OpExtInst %void {}", import.split_whitespace().next().unwrap());
    let (head, body) = text.split_at(text.find("%main = OpFunction").unwrap());
    let body = body.replacen("OpBranch ", &format!("%loop = {mark} StartCounter %a\nOpBranch "), 1);
    let ends = format!("%x1 = {mark} StopCounter %loop\n%none = {mark} StartCounter %b\nOpReturn");
    lab.write(
        "t",
        format!(
            "{head}%a = OpString \"loop\"\n%b = OpString \"never stopped\"\n{}",
            body.replace("OpReturn", &ends)
        ),
    );

    let report = lab.json(&["shader", "run", "-i", "t", "-b", "m.buffers", "-n", "3", "-o", "0.1"]);
    assert_eq!(f32::from_bits(words(&lab.read("t.0.1.buffer"))[2]), 7.0);
    assert_eq!(report["features"], json!(["shaderSubgroupClock"]));
    let sections = &report["sections"];
    assert_eq!((&sections[0]["name"], &sections[1]["share"]), (&json!("loop"), &json!(0.0)));
    assert!((f64::EPSILON..=1.0).contains(&sections[0]["share"].as_f64().unwrap()), "{sections}");
    let without = lab.json(&["shader", "run", "-i", "t", "-c"]);
    assert_eq!((&without["sections"], &without["features"]), (&json!([]), &json!([])));
}

#[test]
fn a_module_is_valid_spirv_and_reads_as_people_save_it() {
    let lab = Lab::new(ADD);
    lab.tool("spirv-val", &["--target-env", "vulkan1.1", "m"]);
    let text = lab.assembly().replace('\n', "\r\n");
    let wide: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    // vksp's extractor labels old code with the newest version.
    let relabelled = text.replace("Version: 1.0", "Version: 1.6");
    assert_ne!(relabelled, text);
    let from_slang = text.replace("OpSource GLSL", "OpSource Slang");
    assert_ne!(from_slang, text);
    for bytes in [format!("\u{feff}{text}").into(), wide, relabelled.into(), from_slang.into()] {
        lab.write("m", bytes);
        assert_eq!(third_sum(&lab, &[]), 7.0);
        assert_eq!(
            lab.json(&["shader", "split-buffers", "m"]),
            json!(["m.buffers.0.0", "m.buffers.0.1"])
        );
    }
    assert_eq!(third_sum(&lab, &["-e", "no-such-target"]), 7.0);
}

/// Whatever order the driver keeps texels in, what one replay leaves is what the next one sees.
#[test]
fn an_image_that_vksp_stored_as_raw_memory_replays() {
    let canvas = "layout(binding = 2, r32f) uniform image2D canvas; void main()";
    let body = "ivec2 place = ivec2(at % 64, at / 64); sums[at] = imageLoad(canvas, place).x;
                imageStore(canvas, place, vec4(given[at]));";
    let lab = Lab::new(ADD);
    let mut dispatch = describe(&Module::parse(&lab.read("m")).unwrap()).unwrap();
    lab.write("m.comp", source(body).replace("void main()", canvas));
    lab.tool("glslangValidator", &["-V", "m.comp", "-o", "plain.spv"]);
    const R32_SFLOAT: u32 = 100;
    let image = Image {
        kind: 1,
        format: R32_SFLOAT,
        width: 64,
        height: 64,
        depth: 1,
        mips: 1,
        layers: 1,
        samples: 1,
        view_aspects: 1,
        view_mips: u32::MAX,
        view_layers: u32::MAX,
        view_kind: 1,
        view_format: R32_SFLOAT,
        memory_size: 1 << 20,
        bind_offset: 4096,
        ..Image::default()
    };
    let (slot, resource) = (Slot { set: 0, binding: 2 }, Resource::Image(image));
    dispatch.descriptors.push(Descriptor { slot, element: 0, kind: Kind::StorageImage, resource });
    let mut module = Module::parse(&lab.read("plain.spv")).unwrap();
    annotate(&mut module, &dispatch);
    lab.write("m", module.to_bytes());

    assert_eq!(third_sum(&lab, &["-n", "2", "-o", "0.2"]), 0.0);
    lab.write("m.buffers.0.2", lab.read("m.0.2.buffer"));
    lab.ok(&["shader", "merge-buffers", "m"]);
    assert_eq!(third_sum(&lab, &["-n", "2"]), 2.0);
}

#[test]
fn one_binding_can_be_edited_by_itself() {
    let lab = Lab::new(ADD);
    lab.ok(&["shader", "split-buffers", "m"]);
    lab.write("m.buffers.0.1", 10f32.to_le_bytes().repeat(COUNT as usize));
    lab.write("m.buffers.0.1.bak", "");
    let merged = lab.json(&["shader", "merge-buffers", "m"]);
    assert_eq!(
        merged,
        json!({"file": "m.buffers", "bindings": ["0.0", "0.1"], "skipped": ["m.buffers.0.1.bak"]})
    );
    assert_eq!(third_sum(&lab, &[]), 16.0);
}
