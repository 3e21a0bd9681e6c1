//! Replays under hardware counters: the driver's monitors, else an Adreno's kernel driver.

use std::fs;

use drawscope_layer_core::KernelCounters;
use drawscope_protocol::{Counted, CounterList, Variant};

use super::monitor::{self, Counter, Monitor, is_qualcomms};
use super::plan::Moment;
use super::programs::Programs;
use super::replay::Replayer;
use crate::gl::names::PERFMON_GLOBAL_MODE_QCOM;
use crate::state::Machine;

const SOME_ARE_REFUSED: &str =
    "the driver let no monitor have them, as when the kernel or another tool holds their group";

pub fn list(machine: &Machine) -> Result<CounterList, String> {
    let is_loaded =
        |library| fs::read_to_string("/proc/self/maps").is_ok_and(|it| it.contains(library));
    if is_qualcomms(machine.features) && is_loaded("libq3dtools") {
        return Err("Snapdragon Profiler is loaded into the app, and they would crash it: run \
            `adb shell setprop debug.egl.profiler 0`"
            .to_owned());
    }
    let counters = monitor::counters(machine.gl, machine.features);
    if let Some(kernel) = counters.is_empty().then(|| kernel(machine)).flatten() {
        return Ok(kernel?.list());
    }
    let counters = counters.into_iter().map(|counter| counter.info).collect();
    Ok(CounterList { route: "GL_AMD_performance_monitor".to_owned(), chip_id: None, counters })
}

fn kernel(machine: &Machine) -> Option<Result<KernelCounters, String>> {
    let renderer = &machine.features.renderer;
    (renderer.contains("Adreno") || renderer.starts_with("FD"))
        .then(|| KernelCounters::open(renderer))?
}

pub fn of_runs(
    replayer: &mut Replayer,
    machine: &mut Machine,
    programs: &Programs,
    (chosen, runs): (&[u32], &[Variant]),
) -> Result<Counted, String> {
    let gl = machine.gl;
    kernel(machine).ok_or("no counter here covers a whole run")??.count(
        chosen,
        runs.len(),
        |run, read| {
            replayer.watch(machine, programs, &runs[run], |moment| {
                if matches!(moment, Moment::Start | Moment::End) {
                    gl.glFinish();
                    read();
                }
            })
        },
    )
}

pub fn of_draws(
    replayer: &mut Replayer,
    machine: &mut Machine,
    programs: &Programs,
    chosen: &[u32],
) -> Result<Counted, String> {
    let (gl, is_global) = (machine.gl, is_qualcomms(machine.features));
    let all = monitor::counters(gl, machine.features);
    let counters: Option<Vec<Counter>> =
        chosen.iter().map(|at| all.get(*at as usize).cloned()).collect();
    let counters = counters.ok_or("there is no such counter")?;
    let mut rows = vec![vec![None; counters.len()]; replayer.tape.draws.len()];
    let mut waiting: Vec<usize> = (0..counters.len()).collect();
    loop {
        let taken = Monitor::take_what_fits(gl, &counters, &mut waiting);
        if taken.is_empty() {
            break;
        }
        // One for each draw, since fetching a result in between would split the pass.
        let monitors: Vec<_> =
            rows.iter().map(|_| Monitor::of(gl, taken.iter().map(|at| &counters[*at]))).collect();
        let of = |draw: u32| monitors.get(draw as usize).into_iter().flatten();
        let ran = replayer.watch(machine, programs, &Variant::default(), |moment| match moment {
            // Without it, Qualcomm's driver gives no result.
            Moment::Start if is_global => gl.glEnable(PERFMON_GLOBAL_MODE_QCOM),
            Moment::Start => {}
            Moment::BeforeDraw(draw) => of(draw).for_each(Monitor::begin),
            Moment::AfterDraw(draw) => of(draw).for_each(Monitor::end),
            Moment::End => gl.glFinish(),
        });
        for (row, monitor) in rows.iter_mut().zip(monitors).filter(|_| ran.is_ok()) {
            let values = monitor.map(|it| it.values(&counters)).unwrap_or_default();
            values.into_iter().for_each(|(at, value)| row[at] = Some(value));
        }
        if is_global {
            gl.glDisable(PERFMON_GLOBAL_MODE_QCOM);
        }
        ran?;
    }
    if rows.iter().flatten().flatten().all(|value| *value == 0.0)
        && let Some(kernel) = kernel(machine)
    {
        // The driver does not say why it counted nothing, but the kernel beneath it does.
        kernel?.count(&[0], 1, |_, read| {
            read();
            read();
            Ok(())
        })?;
    }
    let gaps = (!waiting.is_empty()).then(|| SOME_ARE_REFUSED.to_owned()).into_iter().collect();
    Ok(Counted { rows, gaps })
}
