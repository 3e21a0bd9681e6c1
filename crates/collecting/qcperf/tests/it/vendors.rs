//! The backends that load a vendor's library, against stand-ins that tell of each call.

use crate::bench::{Bench, run};

const CONTROL: &str = "control 2 {3, 0} 8";
const OPEN: &str =
    "open file:///libsysmonquery_skel.so?sysmonquery_skel_handle_invoke&_modver=1.0&_dom=cdsp";
const INIT: &str = "invoke 0x02010000 0";
const ALLOC: &str = "alloc -1 0x08000001 56";
const DEINIT: &str = "invoke 0x04010000 0";

fn with_library(source: &str, name: &str) -> Bench {
    let bench = Bench::with(&[]);
    bench.compile(source, name, &["-shared", "-fPIC"], &[]);
    bench
}

#[test]
fn the_npu_makes_exactly_fastrpc_s_calls_and_believes_only_good_samples() {
    let printed = run(&mut with_library("fastrpc.c", "libcdsprpc.so").show(2));
    let mut calls: Vec<_> = printed.error.lines().collect();
    calls.dedup();
    let sample = "invoke 0x03010200 56 0";
    assert_eq!(calls, [CONTROL, OPEN, INIT, ALLOC, sample, DEINIT, "free", "close"]);
    for part in [
        "0 Q6 Utilization [%]\n1 Q6 Clock [KHz]\n2 HVX Utilization [%]\n3 HMX Utilization [%]\n",
        "backend 2, level 2: npu.q6_load: reading the DSP's monitor failed with FastRPC error 0x27",
        "0 = 12.5\n1 = 940801\n2 = 25\n3 = 50\n",
    ] {
        assert!(printed.out.contains(part), "{part:?} is not in {}", printed.out);
    }
}

#[test]
fn the_audio_dsp_is_another_domain_with_no_vector_units() {
    let printed = run(&mut with_library("fastrpc.c", "libcdsprpc.so").show(69));
    let calls: Vec<_> = printed.error.lines().take(2).collect();
    assert_eq!(calls, ["control 2 {0, 0} 8", &OPEN.replace("cdsp", "adsp")]);
    assert!(printed.out.ends_with("0 = 12.5\n1 = 940.801\n"), "{}", printed.out);
}

#[test]
fn a_step_that_fails_undoes_those_before_it() {
    let bench = with_library("fastrpc.c", "libcdsprpc.so");
    for (step, calls) in [
        ("control", &[CONTROL][..]),
        ("open", &[CONTROL, OPEN]),
        ("init", &[CONTROL, OPEN, INIT, "close"]),
        ("alloc", &[CONTROL, OPEN, INIT, ALLOC, DEINIT, "close"]),
    ] {
        let printed = run(bench.show(2).env("FAIL", step));
        assert_eq!(printed.error.lines().collect::<Vec<_>>(), calls);
        assert!(printed.out.contains("FastRPC") && printed.out.ends_with("connect gave 1\n"));
    }
}

#[test]
fn nvml_offers_what_the_card_supports_and_is_shut_down() {
    let printed = run(&mut with_library("nvml.c", "libnvidia-ml.so.1").show(68));
    assert_eq!(printed.error, "init\nshutdown\n");
    let expected = "0 nvidia.0.load [%]
1 nvidia.0.clock [MHz]
2 nvidia.0.memory_clock [MHz]
3 nvidia.0.temperature [°C]
4 nvidia.0.power_cap []
5 nvidia.0.slowdown []
0 = 97
1 = 1000
2 = 1002
3 = 91
4 = false
5 = true
";
    assert!(printed.out.ends_with(expected), "{}", printed.out);
}
