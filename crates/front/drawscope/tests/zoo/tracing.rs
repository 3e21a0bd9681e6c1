//! `drawscope trace`, the layer alone, and importing traces. Every other case is traced too: see
//! [`Case::check`].

use std::fs;
use std::path::Path;
use std::process::Command;

use drawscope_perfetto::{Shaders, Work};
use serde_json::{Value, json};

use crate::harness::*;

fn traced(name: &'static str, expect: impl Fn(&Trace)) {
    Case::named(name).on_each_driver(|bench, alone| expect(&Trace::of(bench, alone)));
}

#[track_caller]
fn output_of(bench: &Bench, arguments: &[&str], status: i32) -> String {
    let output = bench.drawscope().args(arguments).output().unwrap();
    let [out, error] = [output.stdout, output.stderr].map(|it| String::from_utf8(it).unwrap());
    assert_eq!(output.status.code(), Some(status), "{arguments:?}: {error}");
    if status == 0 { out } else { error }
}

#[track_caller]
fn json_of(bench: &Bench, arguments: &[&str]) -> Value {
    serde_json::from_str(&output_of(bench, &[&["--json"], arguments].concat(), 0)).unwrap()
}

#[test]
fn dispatch_load() {
    Case { frames: Some(30), ..Case::named("dispatch_load") }.on_each_driver(|bench, alone| {
        let trace = Trace::of(bench, alone);
        let ids = |events: Vec<&drawscope_perfetto::Event>| -> Vec<u64> {
            events.iter().filter_map(|it| it.number("dispatchId")).collect()
        };
        assert_eq!(ids(trace.named("vkCmdDispatch").collect()), Vec::from_iter(0..3000));
        assert_eq!(ids(trace.named("vksp_s0-main-1.1.1").collect()), Vec::from_iter(0..3000));
        assert_eq!(trace.work_in(30).len(), 100);
        // Calibrated, work lies before the end of the wait that the app made for it.
        let waits: Vec<_> = trace.named("vkWaitForFences").collect();
        for work in trace.work() {
            let wait = waits[work.number("frame").unwrap() as usize - 1];
            let end = |it: &drawscope_perfetto::Event| it.start_ns + it.duration_ns().unwrap();
            assert!(end(work) <= end(wait) + 1_000_000, "{work:?} ends after {wait:?}");
        }
    });
}

#[test]
fn uneven_dispatches() {
    Case { frames: Some(2), ..Case::named("uneven_dispatches") }.on_each_driver(|bench, alone| {
        for way in ["paired", "shared"] {
            let trace = Trace::with(bench, alone, &[("DRAWSCOPE_TIMESTAMPS", way)]);
            let work = trace.work_in(2);
            let ids: Vec<_> = work.iter().filter_map(|it| it.number("dispatchId")).collect();
            assert_eq!(ids, Vec::from_iter(0..100));
            for pair in work.windows(2) {
                let touch = pair[0].start_ns + pair[0].duration_ns().unwrap() == pair[1].start_ns;
                let is_before_fill = pair[0].text("pipeline_name") == Some("before a fill");
                assert_eq!(touch, way == "shared" && !is_before_fill, "{way}: {pair:?}");
            }
        }
    });
}

/// A slice that is still open must end before a pass, a secondary buffer or an unknown command.
#[test]
fn shared_timestamps_give_the_slices_that_pairs_do() {
    for name in ["dispatches", "secondary_dispatches", "repeated_in_submit", "tile_memory"] {
        let case = Case { skips_validation: name == "tile_memory", ..Case::named(name) };
        case.on_each_driver(|bench, alone| {
            let [paired, shared] = ["paired", "shared"]
                .map(|way| Trace::with(bench, alone, &[("DRAWSCOPE_TIMESTAMPS", way)]));
            assert!(!paired.titles_in(3).is_empty());
            assert_eq!(shared.titles_in(3), paired.titles_in(3));
        });
    }
}

#[test]
fn repeated_in_submit() {
    check("repeated_in_submit", |capture| assert_eq!(capture.frame.draws.len(), 3));
}

#[test]
fn tile_memory() {
    Case { skips_validation: true, ..Case::named("tile_memory") }.on_each_driver(|bench, alone| {
        let capture = Capture::open(bench, bench.start_recording(&[]).finish());
        capture.run.assert_undisturbed(alone);
        let why = capture.frame.partial.as_deref().expect("the capture is marked as partial");
        assert!(why.contains("VK_QCOM_tile_memory_heap"), "{why}");
        capture.assert_passes(&[Render]);
        assert_eq!(Trace::of(bench, alone).work_in(3).len(), 2);
    });
}

#[test]
fn slices_have_the_names_that_vksp_gives() {
    traced("dispatches", |trace| {
        let titles = trace.titles_in(3);
        assert_eq!(titles[..2], ["vksp_s2-main-4.3.2", "vksp_s2-main-indirect"]);
        assert!(titles[2].starts_with("Render pass "), "{titles:?}");
        let keys: Vec<_> = trace.work_in(3)[0].annotations.iter().map(|it| &*it.0).collect();
        assert_eq!(
            keys[..6],
            ["groupCountX", "groupCountY", "groupCountZ", "dispatchId", "shader", "shader_name"]
        );
        assert_eq!(trace.work_in(3)[1].number("dispatchId"), Some(5));
        let queue = trace.events.iter().find(|it| it.name.starts_with("vksp-queue_")).unwrap();
        assert_eq!(queue.track, trace.work_in(3)[0].track);
    });
}

#[test]
fn labels_span_the_work_inside_them() {
    traced("labels_across_buffers", |trace| {
        let [inside, after] = trace.work_in(3)[..] else { panic!("{:?}", trace.titles_in(3)) };
        assert_eq!([inside, after].map(|it| it.text("label")), [Some("Across"); 2]);
        let label = trace.named("Across").find(|it| it.start_ns == inside.start_ns).unwrap();
        assert_eq!(
            label.duration_ns(),
            after.duration_ns().map(|ns| after.start_ns + ns - inside.start_ns)
        );
    });
    traced("labels_and_names", |trace| {
        assert_eq!(trace.work_in(3)[0].text("label"), Some("Frame/World"))
    });
}

#[test]
fn a_lost_device_ends_the_times_and_not_the_app() {
    Case { skips_validation: true, ..Case::named("device_loss") }.on_each_driver(|bench, alone| {
        let trace = Trace::of(bench, alone);
        let untimed: u64 = trace.events.iter().filter_map(Work::untimed).map(|it| it.0).sum();
        let submitted = trace.named("vkQueueSubmit").filter(|it| !it.flows.is_empty()).count();
        assert!(submitted > 0 && trace.work().count() + untimed as usize == submitted);
    });
}

#[test]
fn the_layer_alone_honours_vksps_variables() {
    Case { skips_validation: true, ..Case::named("dispatches") }.on_each_driver(|bench, _| {
        let layer = json_of(bench, &["write-layer", "--as-vksp", "written"]);
        assert_eq!(layer["name"], "VK_LAYER_SHADER_PROFILER");
        let (moved, shaders) = (bench.folder.join("moved"), bench.folder.join("shaders"));
        fs::rename(bench.folder.join("written"), &moved).unwrap();
        fs::create_dir(&shaders).unwrap();
        let run = |variables: &[(&str, &str)]| {
            let mut app = bench.app();
            app.env("VK_LAYER_PATH", &moved).env("VK_INSTANCE_LAYERS", "VK_LAYER_SHADER_PROFILER");
            let output = app.envs(variables.iter().copied()).output().unwrap();
            assert!(output.status.success());
            String::from_utf8(output.stderr).unwrap()
        };

        run(&[]);
        let (file, earlier) = ("vulkan-shader-profiler.trace", "vulkan-shader-profiler.trace.1");
        let first = fs::read(bench.folder.join(file)).unwrap();
        assert!(run(&[]).contains(earlier));
        assert!(fs::read(bench.folder.join(earlier)).unwrap() == first);
        assert_eq!(Trace::open(&bench.folder.join(file)).work().count(), 15);

        let small = [("VKSP_TRACE_MAX_SIZE", "1"), ("VKSP_SHADER_TEXT_BLOCK_SIZE", "100")];
        run(&[small[0], small[1], ("VKSP_TRACE_DEST", "own"), ("VKSP_SHADER_DIR", "shaders")]);
        let (trace, mut joined) = (Trace::open(&bench.folder.join("own")), Shaders::default());
        assert_eq!(trace.work().count(), 15);
        trace.events.iter().for_each(|event| joined.add(event));
        let shader = joined.get(trace.events[0].process_id, "vksp_s2");
        assert_eq!(shader.spirv, Some(fs::read(shaders.join("vksp_s2.spv")).unwrap()));
        assert!(
            trace
                .named("vkCreateShaderModule-text")
                .all(|it| it.text("text").unwrap().len() <= 100)
        );
        assert_assembles(&shader.text.unwrap(), &bench.folder);

        let said = run(&[("VKSP_TRACE_DEST", "absent/own")]);
        assert!(
            said.contains("cannot write absent/own") && said.contains("without a trace"),
            "{said}"
        );
        let said = run(&[("VKSP_TRACE_DEST", "/dev/full"), ("VKSP_TRACE_MAX_SIZE", "big")]);
        assert!(said.contains("No space left") && said.contains("no whole number"), "{said}");
        let said = run(&[("DRAWSCOPE_TRACED", "1"), ("PERFETTO_PRODUCER_SOCK_NAME", "absent")]);
        assert!(said.contains("cannot join traced at absent"), "{said}");
    });
}

fn assert_assembles(text: &str, folder: &Path) {
    fs::write(folder.join("text"), text).unwrap();
    let steps = [
        ("spirv-as", &["--target-env", "vulkan1.1", "text", "-o", "spv"][..]),
        ("spirv-val", &["spv"]),
    ];
    for (tool, arguments) in steps {
        assert!(Command::new(tool).args(arguments).current_dir(folder).status().unwrap().success());
    }
}

#[test]
fn a_run_that_gives_no_trace_keeps_the_earlier_one() {
    Case::named("dispatches").on_each_bench(|bench| {
        fs::write(bench.folder.join("old"), "earlier").unwrap();
        for (arguments, cause) in [
            (["old", "true"], "exited without creating a Vulkan device"),
            (["old", "./absent"], "cannot start ./absent"),
            (["new", "false"], "exited with status 1"),
            (["absent/new", "true"], "cannot write absent/new"),
            ([".", "true"], "not an ordinary file"),
        ] {
            let said = output_of(bench, &["trace", "-o", arguments[0], "--", arguments[1]], 2);
            assert!(said.contains(cause), "{said}");
        }
        assert_eq!(fs::read_to_string(bench.folder.join("old")).unwrap(), "earlier");
        assert!(!bench.folder.join("new").exists());
    });
}

#[test]
fn a_trace_that_cannot_be_read_back_is_kept_beside_the_earlier_one() {
    Case::named("dispatches").on_each_bench(|bench| {
        fs::write(bench.folder.join("t"), "earlier").unwrap();
        // The packet says that it is compressed with zstd.
        let app = r#""$0" dispatches && cp t whole && printf '\12\3\252\10\0' >> t"#;
        let arguments = ["trace", "-o", "t", "--", "sh", "-c", app, zoo().to_str().unwrap()];
        let said = output_of(bench, &arguments, 2);
        assert!(said.contains("What was traced is in") && said.contains("t.1"), "{said}");
        let [kept, whole, earlier] =
            ["t", "whole", "t.1"].map(|name| fs::read(bench.folder.join(name)).unwrap());
        assert!(kept.starts_with(&whole) && earlier == b"earlier");
        assert_eq!(Trace::open(&bench.folder.join("whole")).work().count(), 15);
    });
}

#[test]
fn the_summary_and_an_import_agree_with_the_trace() {
    Case::named("dispatches").on_each_bench(|bench| {
        let summary =
            json_of(bench, &["trace", "-o", "t", "--", zoo().to_str().unwrap(), "dispatches"]);
        let trace = Trace::open(&bench.folder.join("t"));
        let total = |work| -> u64 {
            trace.events.iter().filter_map(Work::of).filter(|it| it.0 == work).map(|it| it.1).sum()
        };
        let [dispatches, passes] = [Work::Dispatch, Work::RenderPass].map(total);
        let counts = ["frame_count", "dispatch_count", "pass_count", "untimed_count"]
            .map(|key| &summary[key]);
        assert_eq!(counts, [5, 10, 5, 0]);
        assert_eq!(
            [&summary["shaders"][0]["gpu_ns"], &summary["passes"][0]["gpu_ns"]],
            [dispatches, passes]
        );
        assert_eq!(summary["shaders"][0]["name"], "compute shader");

        assert_eq!(json_of(bench, &["import", "t"]).as_array().unwrap().len(), 1);
        let sql =
            "SELECT count(*) n, sum(gpu_ns) ns, (SELECT sum(gpu_ns) FROM passes) whole FROM draws";
        let expected =
            json!([{"n": 10, "ns": dispatches as f64, "whole": (dispatches + passes) as f64}]);
        assert_eq!(json_of(bench, &["query", sql]), expected);
        assert!(output_of(bench, &["top"], 0).contains("compute shader"));
    });
}

#[test]
fn importing_frames_takes_the_slowest_and_a_typical_one() {
    Case::named("xr_label").on_each_driver(|bench, alone| {
        let trace = Trace::of(bench, alone);
        let gpu_ns = |frame: u64| -> u64 {
            trace.work_in(frame).iter().filter_map(|it| it.duration_ns()).sum()
        };
        // Frame 1 is told from the start of the app only by its label, at its end.
        let mut frames = Vec::from_iter(2..=5);
        frames.sort_by_key(|frame| gpu_ns(*frame));
        let imported = json_of(bench, &["import", bench.trace_file().to_str().unwrap()]);
        assert_eq!(
            [&imported[0]["frame_number"], &imported[1]["frame_number"]],
            [frames[3], frames[1]]
        );
        let sums =
            json_of(bench, &["query", "SELECT sum(gpu_ns) ns FROM passes GROUP BY snapshot_id"]);
        assert_eq!(
            sums,
            json!([{"ns": gpu_ns(frames[3]) as f64}, {"ns": gpu_ns(frames[1]) as f64}])
        );
    });
}

/// What lies in `../shared` is kept outside the repository.
fn shared(path: &str) -> Option<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../../shared").join(path);
    path.is_file().then(|| path.to_str().unwrap().to_owned())
}

#[test]
fn vksps_own_trace_imports() {
    let Some(trace) = shared("data/vksp/compute.trace") else {
        return skip("vksps_own_trace_imports", "every driver", "needs ../shared");
    };
    Case::named("dispatches").on_each_bench(|bench| {
        json_of(bench, &["import", &trace]);
        let rows = json_of(bench, &["query", "SELECT gpu_ns FROM draws ORDER BY draw_index"]);
        let times: Vec<_> = rows
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["gpu_ns"].as_f64().unwrap() as u64)
            .collect();
        assert_eq!(times, [6571761, 97773, 184345, 129142, 114484, 2028987, 98425, 90218]);

        let whole = fs::read(&trace).unwrap();
        fs::write(bench.folder.join("cut"), &whole[..whole.len() - 700]).unwrap();
        assert!(json_of(bench, &["import", "cut"])[0]["notes"].to_string().contains("cut off"));
        fs::write(bench.folder.join("start"), &whole[..2000]).unwrap();
        assert!(
            output_of(bench, &["import", "start"], 2).contains("holds no timed Vulkan dispatch")
        );
    });
}

#[test]
fn perfettos_own_processor_loads_the_trace() {
    let python = std::env::var("DRAWSCOPE_TEST_PYTHON").ok();
    let Some((python, tool)) = python.zip(shared("tools/trace_sql.py")) else {
        return skip(
            "Perfetto's processor",
            "every driver",
            "needs ../shared and DRAWSCOPE_TEST_PYTHON",
        );
    };
    Case::named("kernel_with_images").on_each_driver(|bench, alone| {
        let trace = Trace::of(bench, alone);
        let sql = "SELECT (SELECT count(*) FROM slice WHERE dur >= 0) slices, (SELECT count(*) FROM flow) flows,
                          (SELECT count(*) FROM stats WHERE value > 0 AND severity != 'info') faults,
                          (SELECT sum(dur) FROM slice WHERE extract_arg(arg_set_id, 'debug.shader_name') = 'main') ns";
        let output = Command::new(&python).arg(&tool).arg(bench.trace_file()).arg(sql).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let slices = trace.events.iter().filter(|it| !it.name.is_empty()).count();
        let flows = trace.work().filter(|it| !it.flows.is_empty()).count();
        let ns: u64 = trace.events.iter().filter_map(Work::of).filter(|it| it.0 == Work::Dispatch).map(|it| it.1).sum();
        let expected = json!([{"slices": slices, "flows": flows, "faults": 0, "ns": ns}]);
        assert_eq!(serde_json::from_slice::<Value>(&output.stdout).unwrap(), expected);
    });
}
