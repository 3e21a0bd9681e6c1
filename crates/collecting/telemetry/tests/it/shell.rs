use std::process::{Command, Stdio};

use drawscope_telemetry::{Host, Telemetry, clock};

use crate::system::{Probe, System};

const CLOCK: &str = "/sys/class/kgsl/kgsl-3d0/gpuclk";

fn host(script: &str) -> Result<Host, String> {
    let mut command = Command::new("sh");
    command.args(["-c", script]).stdin(Stdio::piped()).stdout(Stdio::piped());
    Host::through_shell(command.spawn().unwrap())
}

/// mksh is Android's shell. With no `PATH`, it could start no program.
#[test]
fn every_shell_reads_with_its_own_commands_and_survives_a_file_that_will_not_open() {
    let system = System::with(&[(CLOCK, "257000000\n")]);
    let socket = system.root().join("sys/class/kgsl/kgsl-3d0/gpu_busy_percentage");
    let _socket = std::os::unix::net::UnixListener::bind(socket).unwrap();
    for shell in ["sh", "bash", "mksh"] {
        let as_by_a_terminal =
            format!(r#"PATH=/nowhere "$(command -v {shell})" | sed -u 's/$/\r/'"#);
        let mut gpu = Probe::open(&system.through(&as_by_a_terminal), "gpu");
        gpu.assert_lacks("gpu.load", "may not read");
        gpu.assert_lacks("gpu.clock_limit", "there is no");
        for megahertz in [342, 710] {
            system.write(CLOCK, &format!("{megahertz}000000"));
            gpu.read().assert(&[("gpu.clock", megahertz.into())]);
        }
    }
}

#[test]
fn a_shell_that_ends_is_reported_and_gives_no_stale_value() {
    assert!(host("exit 1").err().unwrap().contains("has ended"));

    let system = System::with(&[(CLOCK, "257000000\n")]);
    let host = host(&format!(
        r#"exec bash -c 'exec sh < <(sed -uE "s#/sys/#{}&#g; s/^poll0$/exit/")'"#,
        system.root().display()
    ))
    .unwrap();
    let mut gpu = Probe::open(&host, "gpu");
    gpu.read().assert(&[("gpu.clock", 257.0)]);
    assert_eq!(host.lost(), None);
    gpu.read().assert_fails("gpu.clock", "has ended");
    assert!(host.lost().is_some());
}

#[test]
fn a_driver_s_library_is_not_taken_from_the_wrong_machine() {
    let names = ["npu", "nvidia"].map(str::to_owned);
    let telemetry = Telemetry::open(&host("exec sh").unwrap(), &names).unwrap();
    for capability in telemetry.capabilities() {
        assert!(capability.unavailable.as_ref().unwrap().contains("a program on the device"));
    }
}

#[test]
fn the_offset_leads_to_the_device_s_clock() {
    let system = System::with(&[("/proc/uptime", "5000.25 9000.00\n")]);
    let before = clock::now_ns();
    let read_at = 5_000_250_000_000 - system.through("sh").clock_offset_ns().unwrap();
    assert!((before..clock::now_ns()).contains(&read_at));
}
