//! `monitor`, and telemetry beside a recording, on a folder that stands in for `/sys`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::android::Phone;
use crate::project::{Project, assert_lines};

const GPU: [(&str, &str); 2] = [
    ("sys/class/kgsl/kgsl-3d0/gpu_busy_percentage", "7 %"),
    ("sys/class/kgsl/kgsl-3d0/gpuclk", "257000000"),
];
const HOT: [(&str, &str); 5] = [
    ("sys/class/thermal/thermal_zone0/type", "cpu-0"),
    ("sys/class/thermal/thermal_zone0/temp", "88500"),
    ("sys/class/thermal/cooling_device0/type", "cpufreq-cpu0"),
    ("sys/class/thermal/cooling_device0/max_state", "10"),
    ("sys/class/thermal/cooling_device0/cur_state", "4"),
];
const THROTTLED: &str = "Cooling device cpufreq-cpu0 reached 40%";
const BRIEFLY: &str = "--interval 20 --duration 1";

struct Machine(Project);

impl Machine {
    fn with(files: &[(&str, &str)]) -> Self {
        let machine = Self(Project::new());
        files.iter().for_each(|(path, text)| machine.write(path, text));
        machine
    }

    fn write(&self, path: &str, text: &str) {
        let path = self.0.scratch().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    fn command(&self, line: &str) -> Command {
        let words = line
            .split(' ')
            .map(|it| if it == "SELF" { env!("CARGO_BIN_EXE_drawscope") } else { it });
        let mut command = self.0.command(&words.collect::<Vec<_>>());
        command.env("DRAWSCOPE_SYSTEM_ROOT", self.0.scratch()).env_remove("DRAWSCOPE_TELEMETRY");
        command
    }

    /// Stdout, or on failure stderr.
    #[track_caller]
    fn run(&self, line: &str, status: i32) -> String {
        let output = self.command(line).output().unwrap();
        let stderr = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(status), "{stderr}");
        if status == 0 { String::from_utf8(output.stdout).unwrap() } else { stderr }
    }
}

fn lines(text: &str) -> Vec<Value> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn samples_come_as_json_lines_or_csv_and_need_no_project() {
    let machine = Machine::with(&GPU);
    let samples =
        lines(&machine.run(&format!("monitor --json --metrics gpu {BRIEFLY} -o a.CSV"), 0));
    assert!((1..=51).contains(&samples.len()));
    assert!(
        samples.iter().all(|it| it["values"] == json!({ "gpu.load": 7.0, "gpu.clock": 257.0 }))
    );
    let rows = samples
        .iter()
        .map(|it| format!("{},{},7,257\n", it["time_s"].as_f64().unwrap(), it["time_ns"]));
    let expected = "time_s,time_ns,gpu.load,gpu.clock\n".to_owned() + &rows.collect::<String>();
    assert_eq!(fs::read_to_string(machine.0.scratch().join("a.CSV")).unwrap(), expected);

    let piped =
        machine.run(&format!("monitor --backend dummy --metrics dummy.0,dummy.4 {BRIEFLY}"), 0);
    assert_lines(&piped, &["time_s,time_ns,dummy.0,dummy.4", ",1,dummy_string_1"]);
    assert!(!machine.0.dir().exists());
}

#[test]
fn a_value_that_goes_missing_is_null_with_a_reason_and_an_interrupt_ends_it_well() {
    let machine = Machine::with(&GPU);
    let mut command = machine.command("monitor --json --backend gpu --interval 10 --stream 10");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut output = BufReader::new(child.stdout.take().unwrap()).lines().map(Result::unwrap);
    assert!(output.next().unwrap().contains(r#""gpu.load":7.0"#));
    machine.write(GPU[0].0, "");
    assert!(output.any(|line| line.contains(r#"{"gpu.load":null,"gpu.clock":257.0}"#)));
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert!(output.all(|line| line.ends_with("}}")));
    let ended = child.wait_with_output().unwrap();
    assert!(ended.status.success());
    let notes = String::from_utf8(ended.stderr).unwrap();
    assert_eq!(notes.matches("gpu_busy_percentage is empty").count(), 1, "{notes}");
}

#[test]
fn the_list_says_what_there_is_and_why_not_the_rest() {
    let machine = Machine::with(&GPU);
    assert_lines(
        &machine.run("monitor --list", 0),
        &[
            "cpu is not available",
            "there is no /proc/stat",
            "gpu.clock MHz GPU clock",
            "No gpu.clock_limit:",
        ],
    );
    let listed: Value = serde_json::from_str(&machine.run("monitor --list --json", 0)).unwrap();
    assert_eq!((&listed[1]["backend"], &listed[1]["unavailable"]), (&json!("gpu"), &Value::Null));
    assert_eq!(listed[1]["metrics"][0]["unit"], "%");
}

#[test]
fn a_request_that_cannot_be_met_names_the_cause_and_leaves_the_file_alone() {
    let machine = Machine::with(&GPU);
    machine.write("old.csv", "kept");
    for (flags, cause) in [
        ("--metrics gpu.laod -o old.csv", "no metric here matches \"gpu.laod\""),
        ("--backend thermal -o old.csv", "lists no zone"),
        ("--backend gpus", "possible values"),
        ("--interval 0", "--interval"),
        ("--duration 0.1", "no sample"),
        ("--format perfetto", "needs --output"),
        ("--json --format csv", "disagree"),
        ("-o samples.txt", "give --format"),
        ("-o nowhere/a.csv", "cannot write nowhere/a.csv"),
        ("-o nowhere/a.pftrace", "cannot write nowhere/a.pftrace"),
        ("-o /dev/full --format csv", "No space left"),
    ] {
        let message = machine.run(&format!("monitor {flags}"), 2);
        assert!(message.contains(cause), "{flags}: {message}");
    }
    assert_eq!(fs::read_to_string(machine.0.scratch().join("old.csv")).unwrap(), "kept");
}

#[test]
fn perfetto_counters_have_the_samples_own_times() {
    let machine = Machine::with(&GPU);
    let line = format!("monitor --json --metrics gpu.clock {BRIEFLY} -o a.pftrace");
    let expected: Vec<_> =
        lines(&machine.run(&line, 0)).iter().map(|it| it["time_ns"].as_u64().unwrap()).collect();
    let counters = counters(&machine.0.scratch().join("a.pftrace"), "GPU clock");
    assert_eq!(counters, expected.iter().map(|ns| (*ns, 257.0)).collect::<Vec<_>>());
}

#[test]
fn a_trace_has_counters_on_the_clock_of_its_own_events() {
    let machine = Machine::with(&GPU);
    let app = machine.0.scratch().join("app.sh");
    // The app ends only once the trace holds the counter's name, and so its first samples.
    let script = "\"$1\" demo-app --scene blended --size 96x64 --frames 3
        until grep -qa 'GPU clock' a.pftrace; do sleep 0.1; done";
    fs::write(app, script).unwrap();
    let sample = || {
        lines(&machine.run(&format!("monitor --json {BRIEFLY}"), 0))[0]["time_ns"].as_u64().unwrap()
    };
    let before = sample();
    machine.run("trace -o a.pftrace -- sh app.sh SELF", 0);
    let (during, trace) = (before..sample(), machine.0.scratch().join("a.pftrace"));
    let clocks = counters(&trace, "GPU clock");
    assert!(!clocks.is_empty() && clocks.iter().all(|(_, clock)| *clock == 257.0));
    drawscope_perfetto::read(&trace, |event| {
        assert!(during.contains(&event.start_ns), "{event:?}")
    })
    .unwrap();
}

#[test]
fn a_trace_of_a_hot_machine_is_imported_as_throttled() {
    let machine = Machine::with(&HOT);
    // Marks come before the app's work and after it.
    let script = "until grep -qa Throttled a.pftrace; do sleep 0.1; done
        \"$1\" demo-app --scene blended --size 96x64 --frames 3; sleep 1";
    fs::write(machine.0.scratch().join("app.sh"), script).unwrap();
    machine.run("trace -o a.pftrace -- sh app.sh SELF", 0);
    machine.run("import a.pftrace", 0);
    assert_eq!(machine.0.rows("SELECT DISTINCT throttled FROM snapshots"), json!([[THROTTLED]]));
}

fn counters(trace: &std::path::Path, name: &str) -> Vec<(u64, f64)> {
    let mut events = Vec::new();
    let contents = drawscope_perfetto::read(trace, |event| events.push(event)).unwrap();
    events.retain(|event| contents.tracks[&event.track].name.as_deref() == Some(name));
    let sample = |event: drawscope_perfetto::Event| match event.kind {
        drawscope_perfetto::Kind::Sample(value) => (event.start_ns, value),
        other => panic!("{other:?} is no sample"),
    };
    events.into_iter().map(sample).collect()
}

#[test]
fn a_recording_on_a_hot_machine_is_marked_and_cannot_be_checked() {
    let machine = Machine::with(&HOT);
    let record = "record --frame 2 --measure-for 1 -- SELF demo-app --scene blended --size 96x64";
    assert_lines(&machine.run(record, 0), &[&format!("throttled: {THROTTLED}")]);
    machine.write(HOT[4].0, "0");
    machine.run(record, 0);
    assert!(
        machine
            .command(record)
            .env("DRAWSCOPE_TELEMETRY", "off")
            .output()
            .unwrap()
            .status
            .success()
    );

    assert_eq!(
        machine.0.rows("SELECT throttled FROM snapshots"),
        json!([[THROTTLED], [null], [null]])
    );
    let heat = machine.0.rows(
        "SELECT snapshot_id, unit, max(value) FROM series JOIN series_samples
         USING (snapshot_id, series_id) WHERE key = 'thermal.cpu' GROUP BY 1",
    );
    assert_eq!(heat, json!([[1, "°C", 88.5], [2, "°C", 88.5]]));
    assert_lines(&machine.run("top 1", 0), &[&format!("Throttled: {THROTTLED}")]);
    machine.run("report 1 -o report.md", 0);
    assert!(fs::read_to_string(machine.0.scratch().join("report.md")).unwrap().contains("cpufreq"));
    let check = machine.command("check 1 --baseline 2").output().unwrap();
    assert_eq!(check.status.code(), Some(2));
    assert!(
        String::from_utf8([check.stdout, check.stderr].concat()).unwrap().contains("throttled")
    );
}

#[test]
fn a_phone_is_read_through_one_shell_and_its_recording_is_marked() {
    let phone = Phone::new();
    GPU.iter().chain(&HOT).for_each(|(path, text)| phone.write(&format!("fs/{path}"), text));
    let printed = phone.run("monitor --android --metrics gpu.clock,thermal.cpu --duration 1", 0);
    assert!(
        printed.contains("gpu.clock,thermal.cpu") && printed.contains(",257,88.5"),
        "{printed}"
    );
    assert_eq!(phone.read("log").lines().filter(|line| line.ends_with("shell sh")).count(), 1);

    phone.run(&format!("record --frame 2 --measure-for 2 --android {}", crate::android::GAME), 0);
    assert_eq!(phone.project.rows("SELECT throttled FROM snapshots"), json!([[THROTTLED]]));

    phone.write("unplugged", "");
    assert!(phone.run("monitor --android", 2).contains("device"));
}
