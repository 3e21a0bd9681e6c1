//! What a trace holds of an app that ends badly, or forks.

use std::collections::BTreeMap;
use std::path::Path;

use drawscope_perfetto::Work;

use crate::harness::*;

/// The command must own up to all that was submitted and has no slice.
#[track_caller]
fn assert_accounted_for(run: &Run, trace: &Trace, submitted: usize) {
    assert!(run.status.success(), "{}", run.terminal);
    let note = run.terminal.split_once("with no time: ").map(|(_, rest)| rest.split('.').next());
    let missing = note.flatten().map_or(0, |count| count.parse().unwrap());
    assert_eq!(trace.work().count() + missing, submitted, "{}", run.terminal);
}

#[test]
fn an_app_that_skips_cleaning_up_loses_nothing() {
    Case::named("exit_without_cleanup")
        .on_each_driver(|bench, alone| assert_eq!(Trace::of(bench, alone).work().count(), 10));
}

#[test]
fn a_killed_app_leaves_a_trace() {
    Case { frames: Some(1_000_000), skips_validation: true, ..Case::named("dispatch_load") }
        .on_each_bench(|bench| {
            let mut running = bench.start_tracing();
            running.wait_for_line("frame 30");
            running.kill_app();
            let run = running.finish();
            assert!(run.terminal.contains("SIGKILL"), "{}", run.terminal);
            let trace = Trace::open_cut_short(&bench.trace_file());
            let submits = trace.named("vkQueueSubmit").count();
            assert!(submits >= 29 && trace.work().count() >= 2700, "{}", run.terminal);
            assert_accounted_for(&run, &trace, 100 * submits);
        });
}

#[test]
fn an_idle_app_has_its_work_written_without_another_call() {
    Case::named("host_killed").on_each_bench(|bench| {
        let mut running = bench.start_tracing_with(&[], &["--gate", "absent"].map(Path::new));
        running.wait_for_line("frame 3");
        // It stops after the first of that frame's two submits, and does not wait for it.
        running.wait_until("five passes in the trace", |_| {
            let mut count = 0;
            let count_work = |event| count += usize::from(Work::of(&event).is_some());
            drawscope_perfetto::read(&bench.trace_file(), count_work).unwrap();
            count == 5
        });
        running.kill_app();
        let (run, trace) = (running.finish(), Trace::open(&bench.trace_file()));
        assert_accounted_for(&run, &trace, 5);
    });
}

#[test]
fn quick_exit() {
    Case::named("quick_exit").on_each_bench(|bench| {
        let run = bench.start_tracing().finish();
        let trace = Trace::open_cut_short(&bench.trace_file());
        assert_accounted_for(&run, &trace, 5);

        let imported = bench.drawscope().args(["--json", "import", "trace"]).output().unwrap();
        if trace.work().count() == 0 {
            // The whole run fell between two of the writer's rounds.
            let said = String::from_utf8(imported.stderr).unwrap();
            return assert!(said.contains("holds no timed Vulkan dispatch"), "{said}");
        }
        let is_partial = String::from_utf8(imported.stdout).unwrap().contains("trace is lost");
        assert_eq!(is_partial, trace.work().count() < 5);
    });
}

#[test]
fn quick_exit_when_idle() {
    Case::named("quick_exit_when_idle").on_each_bench(|bench| {
        let run = bench.start_tracing().finish();
        assert!(run.status.success() && !run.terminal.contains("no time"), "{}", run.terminal);
        assert_eq!(Trace::open(&bench.trace_file()).work().count(), 5);
    });
}

#[test]
fn forked_child() {
    Case { skips_validation: true, ..Case::named("forked_child") }.on_each_driver(
        |bench, alone| {
            let (trace, mut passes) = (Trace::of(bench, alone), BTreeMap::<_, u32>::new());
            trace.work().for_each(|work| *passes.entry(work.process_id).or_default() += 1);
            let parent = trace.work().next().unwrap().process_id;
            assert_eq!(passes.remove(&parent), Some(20));
            assert_eq!(Vec::from_iter(passes.into_values()), [10]);
        },
    );
}
