//! What a client sees of the backends that read files.

use crate::bench::{Bench, run};

fn shown(backend_id: u8, files: &[(&str, &str)]) -> String {
    run(&mut Bench::with(files).show(backend_id)).out
}

#[test]
fn the_dummy_has_two_capabilities() {
    let shown = shown(0, &[]);
    for part in [
        "capability 0 capability_0\nsampling 1 10 50 100 200 500 1000\nstreaming 100 200 300 ",
        " 1900 2000\n0 Performance metrics 0 [%%]\n",
        "3 Performance metrics 103 [counter]\n4 Performance metrics 4 [MBps]\ncapability 1 capability_1\n",
        "9 Performance metrics 9 [MBps]\n0 = true\n1 = 1u\n3 = 0.1\n",
    ] {
        assert!(shown.contains(part), "{part:?} is not in {shown}");
    }
}

#[test]
fn the_cpu_s_ids_leave_room_for_what_a_core_lacks() {
    let files = [
        ("proc/stat", "cpu0 1 2 3 4\ncpu1 1 2 3 4\n"),
        ("sys/devices/system/cpu/cpu1/cpufreq/scaling_cur_freq", "748800\n"),
        ("sys/devices/system/cpu/cpu1/dcvsh_freq_limit", "1766400\n"),
    ];
    let expected = "capability 0 cpu
sampling 50 100 200
streaming 200 500 1000
0 Total CPU Load [%%]
1 Total CPU Effective Utilization [%%]
2 CPU Core 0 Load [%%]
4 CPU Core 0 Steal Time [%%]
5 CPU Core 0 Effective Utilization [%%]
7 CPU Core 1 Load [%%]
8 CPU Core 1 Frequency [MHz]
9 CPU Core 1 Steal Time [%%]
10 CPU Core 1 Effective Utilization [%%]
11 CPU Core 1 DCVS Frequency Limit [KHz]
8 = 748.8
11 = 1766400u
";
    assert_eq!(shown(1, &files), expected);
}

#[test]
fn more_metrics_than_a_byte_counts_go_into_a_second_capability() {
    let stat: String = (0..100).map(|core| format!("cpu{core} 1 2 3 4\n")).collect();
    let clock = "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq";
    let shown = shown(1, &[("proc/stat", &stat), (clock, "300000")]);
    let (first, second) = shown.split_once("capability 1 cpu_1\n").unwrap();
    assert_eq!(first.matches('[').count(), 255);
    assert!(second.contains("500 CPU Core 99 Effective Utilization"), "{second}");
}

#[test]
fn thermal_gives_libqcperf_s_parts_and_our_own_id_each_zone() {
    let files = [
        ("sys/class/thermal/thermal_zone0/type", "gpuss-0\n"),
        ("sys/class/thermal/thermal_zone0/temp", "45500\n"),
        ("sys/class/thermal/cooling_device0/type", "thermal-pause-1\n"),
        ("sys/class/thermal/cooling_device0/cur_state", "1\n"),
        ("sys/class/thermal/cooling_device0/max_state", "4\n"),
    ];
    let expected = "capability 0 thermal
sampling 50 100 200 500 1000
streaming 200 500 1000 2000
1 GPU Temperature [deg C]
27 Thermal Framework Cooling [%]
1 = 45.5
27 = 25
";
    assert_eq!(shown(6, &files), expected);
    let own = shown(66, &files);
    assert!(own.contains("3 thermal.zone.0 [°C]\n") && own.contains("3 = 45.5\n"), "{own}");
}

#[test]
fn the_gpu_gives_its_load_and_clock_or_says_why_not() {
    let files = [
        ("sys/class/kgsl/kgsl-3d0/gpu_busy_percentage", "7 %\n"),
        ("sys/class/kgsl/kgsl-3d0/gpuclk", "257000000\n"),
    ];
    let expected = "capability 0 gpu
sampling 1 5 10 50 100 200
streaming 100 200 300 400 500 600 700 800 900 1000
0 GPU Utilization [%]
1 GPU Clock [MHz]
0 = 7
1 = 257
";
    assert_eq!(shown(7, &files), expected);
    let refusal = shown(7, &[]);
    assert!(refusal.starts_with("backend 7, level 3: there is no /sys/class/kgsl"), "{refusal}");
    assert!(refusal.ends_with("connect gave 1\n"), "{refusal}");
}
