use std::process::Command;

use crate::bench::{Bench, libraries, run};

fn bench() -> Bench {
    let clock = "sys/devices/system/cpu/cpu0/cpufreq/scaling_cur_freq";
    Bench::with(&[("proc/stat", "cpu0 1 2 3 4\n"), (clock, "300000\n")])
}

#[test]
fn the_headers_have_libqcperf_s_layout_in_c_and_in_cpp() {
    for language in [["-xc", "-std=c11"], ["-xc++", "-std=c++11"]] {
        let bench = bench();
        bench.compile("layout.c", "layout", &language, &["-lqcperfCore"]);
        run(&mut bench.program("layout"));
    }
}

#[test]
fn every_call_gives_its_code_with_the_shared_library() {
    let bench = bench();
    bench.compile("calls.c", "calls", &[], &["-lqcperfCore"]);
    run(&mut bench.program("calls"));
}

#[test]
fn every_call_gives_its_code_with_the_static_library() {
    let bench = bench();
    let linking = ["-l:libqcperfCore.a", "-ldl", "-lm", "-Wl,--wrap=malloc,--gc-sections"];
    bench.compile("calls.c", "calls", &["-DWRAP_MALLOC", "-DQCPERF_STATIC_LIBRARY"], &linking);
    run(&mut bench.program("calls"));
}

#[test]
fn the_shared_library_exports_the_ten_functions_and_nothing_else() {
    let library = libraries().join("libqcperfCore.so");
    let symbols = run(Command::new("nm").args(["-D", "--defined-only"]).arg(library)).out;
    assert_eq!(symbols.lines().count(), 10, "{symbols}");
    assert!(symbols.lines().all(|line| line.contains(" T qcperf_")), "{symbols}");
}
