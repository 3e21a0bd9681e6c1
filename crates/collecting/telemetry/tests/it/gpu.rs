use std::os::unix::fs::symlink;
use std::time::{Duration, Instant};

use crate::system::{Probe, System};

const KGSL: &str = "/sys/class/kgsl/kgsl-3d0";
const DEVFREQ: &str = "/sys/class/devfreq/3d00000.gpu";

#[test]
fn an_odd_file_drops_its_own_metric_with_a_reason_and_no_other() {
    let load = format!("{KGSL}/gpu_busy_percentage");
    for (text, reason) in [
        ("", "is empty"),
        (" \n", "is empty"),
        ("N/A\n", "holds \"N/A\""),
        ("140 %\n", "no plausible value"),
        ("-1 %\n", "no plausible value"),
        ("NaN\n", "no plausible value"),
        ("7 %\n8 %\n", "no plausible value"),
        ("#end\n\\c", "no plausible value"),
    ] {
        let system = System::with(&[(&format!("{KGSL}/gpuclk"), "257000000")]);
        for host in system.hosts() {
            system.write(&load, text);
            Probe::open(&host, "gpu").assert_lacks("gpu.load", reason);

            system.write(&load, "7 %\n");
            let mut gpu = Probe::open(&host, "gpu");
            system.write(&load, text);
            let readings = gpu.read();
            readings.assert_fails("gpu.load", reason);
            readings.assert(&[("gpu.clock", 257.0)]);
            system.write(&load, "9 %\n");
            gpu.read().assert(&[("gpu.load", 9.0)]);
        }
    }
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    let system = System::with(&[
        (&format!("{KGSL}/gpuclk/is-a-folder"), ""),
        (&format!("{KGSL}/gpubusy"), "  250000 1000000\n"),
    ]);
    let mut gpu = system.open("gpu");
    gpu.assert_lacks("gpu.clock", &format!("cannot read {KGSL}/gpuclk"));
    gpu.read().assert(&[("gpu.load", 25.0)]);
}

#[test]
fn the_mainline_driver_gives_its_clock_by_devfreq_and_its_load_by_client() {
    let system = System::with(&[
        (&format!("{DEVFREQ}/cur_freq"), "270000000\n"),
        (&format!("{DEVFREQ}/max_freq"), "690000000\n"),
        (&format!("{DEVFREQ}/device/uevent"), "DRIVER=adreno\nOF_NAME=gpu\n"),
        ("/sys/class/devfreq/1d84000.ufs/cur_freq", "75000000\n"),
        ("/proc/7/fd/keep", ""),
    ]);
    // Both files are one client, as after `dup`.
    let busy_for = |ms: u64| {
        let text = format!("drm-driver:\tmsm\ndrm-client-id:\t4\ndrm-engine-gpu:\t{ms}000000 ns\n");
        ["/proc/7/fdinfo/3", "/proc/7/fdinfo/4"].iter().for_each(|it| system.write(it, &text));
    };
    for file in ["proc/7/fd/3", "proc/7/fd/4"] {
        symlink("/dev/dri/renderD128", system.root().join(file)).unwrap();
    }
    busy_for(500);
    let started = Instant::now();
    let mut gpu = system.open("gpu");
    let begun = Instant::now();
    busy_for(510);
    std::thread::sleep(Duration::from_millis(50));
    let (least, readings, most) = (begun.elapsed(), gpu.read(), started.elapsed());
    readings.assert(&[("gpu.clock", 270.0), ("gpu.clock_limit", 690.0)]);
    let load = readings.0["gpu.load"].clone().unwrap();
    assert!((1.0 / most.as_secs_f64()..=1.0 / least.as_secs_f64()).contains(&load), "{load}");

    Probe::open(&system.through("sh"), "gpu").assert_lacks("gpu.load", "only locally");
}

#[test]
fn with_neither_driver_it_names_both() {
    let reason = System::with(&[]).refusal("gpu");
    assert!(reason.contains(KGSL) && reason.contains("/sys/class/devfreq"), "{reason}");
}
