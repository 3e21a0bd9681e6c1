//! A dispatch that is extracted in any way replays to the bytes that the app computed.

use std::fs;

use serde_json::{Value, json};

use crate::harness::*;

/// The last of three frames has this dispatch, so the app's results are that dispatch's outputs.
const LAST: &str = "2";

struct Kernel {
    case: &'static str,
    /// The app's name for a result, and its binding.
    result: (&'static str, &'static str),
    /// Each binding and the bytes that are stored of it.
    stored: Value,
    is_in_traces: bool,
}

impl Kernel {
    fn check(&self) {
        Case { frames: Some(3), ..Case::named(self.case) }.on_each_driver(|bench, alone| {
            let extracted = bench.extract(&["-d", LAST, "-o", "live"]).unwrap();
            self.assert_replays(bench, alone, "live", &extracted);
            let checked = &bench.replay(&["-i", "live", "--expect", "live.outputs"])["expected"];
            assert_eq!(
                (&checked["result"], &checked["is_vacuous"]),
                (&json!("exact"), &json!(false))
            );

            let recorded = bench.start_recording(&[]).finish();
            recorded.assert_undisturbed(alone);
            let api_id = Capture::open(bench, recorded).frame.draws[0].api_id().to_string();
            let extracted = bench.extract(&["-i", "capture.zip", "-d", &api_id, "-bo", "captured"]);
            self.assert_replays(bench, alone, "captured", &extracted.unwrap());

            bench.with_layer_alone("VKSP_TRACE_DEST", "trace");
            let extracted = bench.extract(&["-i", "trace", "-d", LAST, "-o", "traced"]).unwrap();
            if self.is_in_traces {
                bench
                    .with_layer_alone("VKSP_EXTRACT_BUFFERS_FROM", "traced")
                    .assert_undisturbed(alone);
                self.assert_replays(bench, alone, "traced", &extracted);
            } else {
                assert!(extracted["notes"][0].as_str().unwrap().contains("from the running app"));
            }
        });
    }

    /// Several runs, since each must start from the same inputs.
    #[track_caller]
    fn assert_replays(&self, bench: &Bench, alone: &Run, module: &str, extracted: &Value) {
        let bindings = extracted["bindings"].as_array().unwrap().iter();
        let stored: Value = bindings.map(|it| json!([it["binding"], it["bytes"]])).collect();
        assert_eq!(stored, self.stored, "{module}");
        let (name, binding) = self.result;
        bench.replay(&["-i", module, "-m", "1", "-n", "3", "-o", binding]);
        let bytes = fs::read(bench.folder.join(format!("{module}.{binding}.buffer"))).unwrap();
        assert_eq!(
            alone.said(&format!("result {name}")),
            [BlobId::of(&bytes).as_str()],
            "{module}"
        );
    }
}

#[test]
fn kernel_with_images() {
    let two_views = 2 * 4 * (8 * 8 + 4 * 4);
    Kernel {
        case: "kernel_with_images",
        result: ("canvas", "0.2"),
        stored: json!([["0.0", 16], ["0.1", two_views], ["0.2", 256], ["0.3", 512], ["0.4", 256]]),
        is_in_traces: true,
    }
    .check();
}

#[test]
fn kernel_with_pushes() {
    Kernel {
        case: "kernel_with_pushes",
        result: ("sums", "0.0"),
        stored: json!([["0.0", 128], ["0.1", 64]]),
        is_in_traces: true,
    }
    .check();
}

#[test]
fn kernel_with_addresses() {
    Kernel {
        case: "kernel_with_addresses",
        result: ("sums", "1000.1"),
        stored: json!([["1000.0", 16], ["1000.1", 128]]),
        is_in_traces: false,
    }
    .check();
}

#[test]
fn indirect_and_secondary_dispatches_are_found_by_their_ids() {
    for (case, id, groups) in
        [("dispatches", "3", [5, 1, 2]), ("secondary_dispatches", "1", [2, 1, 1])]
    {
        Case::named(case).on_each_driver(|bench, _| {
            assert_eq!(bench.extract(&["-d", id, "-o", "m"]).unwrap()["groups"], json!(groups));
            assert_eq!(
                bench.replay(&["-i", "m", "--expect", "m.outputs"])["expected"]["result"],
                "exact"
            );
        });
    }
}

#[test]
fn an_earlier_extractions_data_is_moved_aside() {
    Case::named("dispatches").on_each_driver(|bench, _| {
        let read = |name: &str| fs::read(bench.folder.join(name)).ok();
        bench.extract(&["-d", "0", "-o", "m"]).unwrap();
        fs::write(bench.folder.join("m.buffers.0.0"), [1; 32]).unwrap();
        let names = ["m.buffers", "m.outputs", "m.buffers.0.0"];
        let earlier = names.map(|name| read(name).unwrap());

        bench.with_layer_alone("VKSP_TRACE_DEST", "trace");
        bench.extract(&["-i", "trace", "-d", "0", "-o", "m"]).unwrap();
        assert_eq!(names.map(read), [None, None, None]);
        assert_eq!(names.map(|name| read(&format!("old-{name}")).unwrap()), earlier);
    });
}

#[test]
fn a_dispatch_that_never_runs_is_reported_and_holds_nothing_up() {
    Case::named("dispatches").on_each_driver(|bench, alone| {
        let error = bench.extract(&["-d", "10", "-o", "m"]).unwrap_err();
        assert!(
            error.contains("the app ended, and dispatch 10 had not run; 10 others had"),
            "{error}"
        );
        assert!(!bench.folder.join("m").exists());

        bench.extract(&["-d", "9", "-o", "m"]).unwrap();
        let text = fs::read_to_string(bench.folder.join("m")).unwrap();
        fs::write(bench.folder.join("late"), text.replace("%u32 9\n", "%u32 10\n")).unwrap();
        let second = bench.with_layer_alone("VKSP_EXTRACT_BUFFERS_FROM", "late");
        second.assert_undisturbed(alone);
        assert!(second.terminal.contains("dispatch 10 has not run"), "{}", second.terminal);
    });
}
