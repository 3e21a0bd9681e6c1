//! What tracing costs an app, beside the same app alone and with timestamps of its own.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::programs::read_json;
use super::report::{Targets, median, table};
use super::zoo::{self, Zoo};
use crate::process;

const MAX_ADDED_NS: f64 = 300.0;
const MAX_ADDED_SHARE: f64 = 0.03;
/// Starting a dispatch and finding it finished lie outside what a shader's own clock sees.
const MAX_SLICE_ERROR_NS: f64 = 5_000.0;
const DISPATCH_NS: f64 = 50_000.0;
/// Room for the allocator's own ups and downs.
const MAX_GROWTH_MIB: f64 = 8.0;

/// The processor time and run time that `drawscope trace` adds, its accuracy, and a million dispatches
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    zoo: zoo::Args,
    /// How often each way of running is repeated, in turn with the others
    #[arg(long, value_name = "N", default_value = "7", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Which figures [default: all]
    #[arg(long, value_enum)]
    only: Vec<Part>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    Processor,
    /// Says little on a software driver, where a timestamp stops the whole device
    RunTime,
    /// Needs a driver whose shaders can read the device's clock
    Accuracy,
    Million,
}

#[derive(Clone, Copy)]
enum Way {
    Alone,
    OwnTimestamps,
    Traced,
    TracedInPairs,
}

const WAYS: [(Way, &str); 4] = [
    (Way::Alone, "Alone"),
    (Way::OwnTimestamps, "With two timestamps of its own"),
    (Way::Traced, "Traced"),
    (Way::TracedInPairs, "Traced with DRAWSCOPE_TIMESTAMPS=paired"),
];

#[derive(Clone, Copy)]
struct Load {
    frames: u32,
    dispatches: u32,
    steps: u32,
}

/// For one dispatch, in nanoseconds.
#[derive(Clone, Copy)]
struct Cost {
    recording: f64,
    /// With submitting and waiting, during which the layer writes the GPU's slices.
    processor: f64,
    /// With the layer's thread and the driver's.
    all_threads: f64,
    wall: f64,
}

struct Run {
    cost: Cost,
    memory_mib: f64,
    traced: Option<Traced>,
}

#[derive(Deserialize)]
struct Traced {
    bytes: u64,
    dispatch_count: u64,
    gpu_ns: f64,
    shaders: Vec<Shader>,
}

#[derive(Deserialize)]
struct Shader {
    name: Option<String>,
    count: f64,
    gpu_ns: f64,
}

struct Bench {
    zoo: Zoo,
    rounds: u32,
}

pub fn run(args: Args) -> Result<()> {
    let bench = Bench { zoo: Zoo::find(args.zoo)?, rounds: args.rounds };
    let (mut targets, wants) =
        (Targets::default(), |part| args.only.is_empty() || args.only.contains(&part));
    if wants(Part::Processor) {
        bench.processor(&mut targets)?;
    }
    if wants(Part::RunTime) || wants(Part::Accuracy) {
        let load = bench.calibrate()?;
        if wants(Part::RunTime) {
            bench.run_time(load, &mut targets)?;
        }
        if wants(Part::Accuracy) {
            bench.accuracy(load, &mut targets)?;
        }
    }
    if wants(Part::Million) {
        bench.million(&mut targets)?;
    }
    targets.finish()
}

impl Bench {
    fn processor(&self, targets: &mut Targets) -> Result<()> {
        let costs = self.compare(Load { frames: 30, dispatches: 500, steps: 0 })?;
        let rows = WAYS.iter().zip(costs).map(|((_, name), it)| {
            let [a, b, c] =
                [it.recording, it.processor, it.all_threads].map(|ns| format!("{ns:.0}"));
            [(*name).to_owned(), a, b, c]
        });
        let title = "Processor time for a dispatch, ns";
        table([title, "Recording", "With submit and wait", "All threads"], rows);
        let added = costs[2].recording - costs[1].recording;
        let target = format!(
            "Recording takes at most {MAX_ADDED_NS} ns beyond the two timestamps ({added:.0})"
        );
        targets.check(&target, added <= MAX_ADDED_NS);
        Ok(())
    }

    /// A load whose dispatches take [`DISPATCH_NS`] each.
    fn calibrate(&self) -> Result<Load> {
        let mut load = Load { frames: 10, dispatches: 200, steps: 1000 };
        for _ in 0..3 {
            let scale = DISPATCH_NS / self.run(Way::Alone, load)?.cost.wall;
            load.steps = (f64::from(load.steps) * scale) as u32;
        }
        Ok(Load { frames: 30, ..load })
    }

    fn run_time(&self, load: Load, targets: &mut Targets) -> Result<()> {
        let costs = self.compare(load)?;
        let added = |cost: Cost| cost.wall / costs[0].wall - 1.0;
        let rows = WAYS.iter().zip(costs).map(|((_, name), it)| {
            [
                (*name).to_owned(),
                format!("{:.2}", it.wall / 1e3),
                format!("{:+.1}%", 100.0 * added(it)),
            ]
        });
        table(["Run time for a dispatch", "µs", "Added"], rows);
        let traced = self.run(Way::Traced, load)?.traced.context("no trace")?;
        println!(
            "The trace gives a dispatch {:.2} µs on the GPU.\n",
            traced.gpu_ns / traced.dispatch_count as f64 / 1e3
        );
        targets
            .check("Tracing adds at most 3% to the run time", added(costs[2]) <= MAX_ADDED_SHARE);
        Ok(())
    }

    fn accuracy(&self, load: Load, targets: &mut Targets) -> Result<()> {
        // For each place: the mean by the shader's clock, and the mean slice of the same run.
        let measure = |way| -> Result<Vec<(String, f64, f64)>> {
            let (log, traced) = self.launch(way, load, &["uneven_dispatches", "--shader-clock"])?;
            let shaders = traced.context("no trace")?.shaders;
            let clocks = log.lines().filter_map(|it| it.strip_prefix("clock ")?.split_once(' '));
            let place = |(ns, name): (&str, &str)| {
                let shader = shaders.iter().find(|it| it.name.as_deref() == Some(name));
                let shader = shader.with_context(|| format!("the trace lacks {name:?}"))?;
                Ok((name.to_owned(), ns.parse()?, shader.gpu_ns / shader.count))
            };
            clocks.map(place).collect()
        };
        let (usual, paired) = (measure(Way::Traced)?, measure(Way::TracedInPairs)?);
        ensure!(!usual.is_empty(), "the app read no clock");
        let error = |(_, own, slice): &(String, f64, f64)| slice - own;
        let rows = usual.iter().zip(&paired).map(|(usual, paired)| {
            let [a, b] = [usual, paired].map(|it| format!("{:+.2}", error(it) / 1e3));
            [usual.0.clone(), format!("{:.2}", usual.1 / 1e3), a, b]
        });
        table(["Dispatch", "By its shader's clock, µs", "Its slice", "Paired"], rows);
        let target = format!("Each slice is within {MAX_SLICE_ERROR_NS} ns of the shader's time");
        targets.check(&target, usual.iter().all(|it| error(it).abs() <= MAX_SLICE_ERROR_NS));
        Ok(())
    }

    fn million(&self, targets: &mut Targets) -> Result<()> {
        let mut rows = Vec::new();
        for frames in [50, 1000] {
            let run = self.run(Way::Traced, Load { frames, dispatches: 1000, steps: 0 })?;
            rows.push((u64::from(frames) * 1000, run.memory_mib, run.traced.context("no trace")?));
        }
        let cells = rows.iter().map(|(count, memory_mib, it)| {
            [
                count.to_string(),
                it.dispatch_count.to_string(),
                format!("{memory_mib:.1}"),
                format!("{:.1}", it.bytes as f64 / 1e6),
            ]
        });
        table(["Dispatches", "GPU slices", "The app's peak memory, MiB", "Trace, MB"], cells);
        targets
            .check("None is lost", rows.iter().all(|(count, _, it)| it.dispatch_count == *count));
        let target = format!("Twenty times as many take at most {MAX_GROWTH_MIB} MiB more");
        targets.check(&target, rows[1].1 - rows[0].1 <= MAX_GROWTH_MIB);
        Ok(())
    }

    /// The median cost of each way.
    fn compare(&self, load: Load) -> Result<[Cost; WAYS.len()]> {
        let mut costs = [const { Vec::new() }; WAYS.len()];
        for _ in 0..self.rounds {
            for (costs, (way, _)) in costs.iter_mut().zip(WAYS) {
                costs.push(self.run(way, load)?.cost);
            }
        }
        Ok(costs.map(|all| Cost::of(&all, median)))
    }

    /// Runs a case of the zoo, and gives its log.
    fn launch(&self, way: Way, load: Load, case: &[&str]) -> Result<(String, Option<Traced>)> {
        let folder = tempfile::tempdir()?;
        let log = folder.path().join("log");
        let is_traced = matches!(way, Way::Traced | Way::TracedInPairs);
        let mut command =
            Command::new(if is_traced { &self.zoo.drawscope } else { &self.zoo.program });
        if is_traced {
            command.args(["trace", "--json", "-o"]).arg(folder.path().join("trace"));
            command.args(
                self.zoo.layer_dir.iter().flat_map(|dir| ["--layer-dir".as_ref(), dir.as_os_str()]),
            );
            command.arg("--").arg(&self.zoo.program);
        }
        let Load { frames, dispatches, steps } = load;
        command.args(case).arg("--log").arg(&log).stdin(Stdio::null());
        command.args([
            format!("--frames={frames}"),
            format!("--dispatches={dispatches}"),
            format!("--steps={steps}"),
        ]);
        let traced = match way {
            Way::Alone => process::run(&mut command).map(|()| None),
            Way::OwnTimestamps => process::run(command.arg("--own-timestamps")).map(|()| None),
            Way::Traced => read_json(&mut command).map(Some),
            Way::TracedInPairs => {
                read_json(command.env("DRAWSCOPE_TIMESTAMPS", "paired")).map(Some)
            }
        }?;
        Ok((std::fs::read_to_string(log)?, traced))
    }

    fn run(&self, way: Way, load: Load) -> Result<Run> {
        let (log, traced) = self.launch(way, load, &["dispatch_load"])?;
        let numbers = |key| {
            let lines = log.lines().filter_map(move |line| line.strip_prefix(key));
            lines.map(|rest| rest.split(' ').filter_map(|it| it.parse().ok()).collect::<Vec<f64>>())
        };
        let each = |ns: f64| ns / f64::from(load.dispatches);
        let costs: Vec<_> = (numbers("cost "))
            .map(|it| Cost {
                recording: each(it[0]),
                processor: each(it[0] + it[1] + it[2]),
                all_threads: each(it[4]),
                wall: each(it[3]),
            })
            .collect();
        ensure!(costs.len() == load.frames as usize, "the app did not finish:\n{log}");
        // The first frames compile and allocate. Of the rest the mean counts, since the layer
        // writes to the file in only some of them.
        let cost = Cost::of(&costs[3..], |all| all.iter().sum::<f64>() / all.len() as f64);
        let memory_kib = numbers("memory ").next().context("the app's memory is not known")?[0];
        Ok(Run { cost, memory_mib: memory_kib / 1024.0, traced })
    }
}

impl Cost {
    fn of(all: &[Self], middle: impl Fn(Vec<f64>) -> f64) -> Self {
        let of = |part: fn(&Self) -> f64| middle(all.iter().map(part).collect());
        Self {
            recording: of(|it| it.recording),
            processor: of(|it| it.processor),
            all_threads: of(|it| it.all_threads),
            wall: of(|it| it.wall),
        }
    }
}
