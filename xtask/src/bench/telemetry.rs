//! `cargo xtask bench telemetry`

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use super::programs::{build_drawscope, read_json};
use super::report::{Targets, table};

const INTERVAL_MS: u32 = 100;

/// What sampling costs and how far it drifts, and CPU load beside mpstat's
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The drawscope binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    drawscope: Option<PathBuf>,
    /// How long to sample each backend for; 0 leaves that part out
    #[arg(long, default_value = "60")]
    seconds: u32,
    /// How long to keep up each known load for; 0 leaves that part out
    #[arg(long, value_name = "SECONDS", default_value = "5")]
    load_seconds: u32,
}

#[derive(Deserialize)]
struct Backend {
    backend: String,
    unavailable: Option<String>,
}

#[derive(Deserialize)]
struct Sample {
    time_s: f64,
    values: serde_json::Map<String, Value>,
}

struct Run {
    samples: Vec<Sample>,
    /// Of the whole process, writing included, from its first sample on.
    core_percent: f64,
}

pub fn run(args: Args) -> Result<()> {
    let program = path::absolute(args.drawscope.map_or_else(build_drawscope, Ok)?)?;
    let mut targets = Targets::default();
    if args.seconds > 0 {
        cost_and_drift(&program, args.seconds, &mut targets)?;
    }
    if args.load_seconds > 0 {
        against_mpstat(&program, args.load_seconds, &mut targets)?;
    }
    targets.finish()
}

fn cost_and_drift(program: &Path, seconds: u32, targets: &mut Targets) -> Result<()> {
    let phone = tempfile::tempdir()?;
    write_phone(phone.path())?;
    let here: Vec<Backend> =
        read_json(Command::new(program).args(["monitor", "--list", "--json"]))?;
    let mut subjects = vec![("dummy", "nothing", None)];
    for Backend { backend, unavailable } in &here {
        match (unavailable, backend.as_str()) {
            (None, name) => subjects.push((name, "this machine", None)),
            (_, name @ ("gpu" | "thermal" | "power")) => {
                subjects.push((name, "ordinary files", Some(phone.path())));
            }
            (Some(reason), name) => println!("{name} was not measured: {reason}"),
        }
    }
    let (runs, naive_ms) = thread::scope(|scope| {
        let start = |&(name, _, root)| scope.spawn(move || monitor(program, name, root, seconds));
        let runs: Vec<_> = subjects.iter().map(start).collect();
        let naive_ms = sleeping_drift_ms(seconds);
        let runs = runs.into_iter().map(|run| run.join().expect("a run does not panic"));
        (runs.collect::<Result<Vec<_>>>(), naive_ms)
    });
    let runs = runs?;
    let row = |((name, source, _), run): (&(&str, &str, _), &Run)| {
        [
            (*name).to_owned(),
            (*source).to_owned(),
            run.samples[0].values.len().to_string(),
            run.samples.len().to_string(),
            format!("{:.3}%", run.core_percent),
            format!("{:.1}", run.core_percent / runs[0].core_percent),
            format!("{:+.3} ms", run.drift_ms()),
        ]
    };
    let headings = ["Backend", "Reads", "Metrics", "Samples", "Of a core", "To dummy", "Drift"];
    table(headings, subjects.iter().zip(&runs).map(row));
    println!("A loop that sleeps for the interval drifted by {naive_ms:.0} ms.\n");
    targets.check("Each uses under 0.5% of a core", runs.iter().all(|run| run.core_percent < 0.5));
    targets.check("Each drifts by under 1 ms", runs.iter().all(|run| run.drift_ms().abs() < 1.0));
    Ok(())
}

fn against_mpstat(program: &Path, seconds: u32, targets: &mut Targets) -> Result<()> {
    let cores = thread::available_parallelism()?.get();
    let (mut rows, mut worst, mut foreign) = (Vec::new(), 0.0, 0.0);
    for (threads, share) in [(1, 0.3), (cores, 0.5), (cores, 0.9)] {
        let (ours, theirs) = thread::scope(|scope| {
            for _ in 0..threads {
                scope.spawn(|| work(share, Duration::from_secs_f64(f64::from(seconds) + 0.5)));
            }
            let theirs = scope.spawn(|| mpstat(seconds));
            (monitor(program, "cpu", None, seconds), theirs.join().expect("it does not panic"))
        });
        let (ours, theirs) = (ours?.samples, theirs?);
        let loads: Vec<f64> = ours.iter().filter_map(|it| it.values["cpu.load"].as_f64()).collect();
        let ours = loads.iter().sum::<f64>() / loads.len() as f64;
        let made = 100.0 * share * threads as f64 / cores as f64;
        worst = (ours - theirs).abs().max(worst);
        foreign = (theirs - made).max(foreign);
        rows.push([made, theirs, ours, ours - theirs].map(|percent| format!("{percent:.1}")));
    }
    table(["Load made, %", "mpstat", "drawscope", "Difference"], rows);
    // On a machine that is saturated, any two tools agree.
    targets.check("Little else was running", foreign < 10.0);
    targets.check("Within 3 points of mpstat", worst <= 3.0);
    Ok(())
}

fn monitor(program: &Path, backend: &str, root: Option<&Path>, seconds: u32) -> Result<Run> {
    let mut command = Command::new(program);
    command.args(["monitor", "--json", "--backend", backend, "--duration", &seconds.to_string()]);
    command.args(["--interval", &INTERVAL_MS.to_string()]).stdout(Stdio::piped());
    let mut child = command.envs(root.map(|root| ("DRAWSCOPE_SYSTEM_ROOT", root))).spawn()?;
    let (mut samples, mut first, mut last) = (Vec::new(), None, None);
    for line in BufReader::new(child.stdout.take().context("there is no pipe")?).lines() {
        let sample: Sample = serde_json::from_str(&line?)?;
        // Shortly before the end, while the process is still there to be asked.
        if first.is_none() || (last.is_none() && sample.time_s > f64::from(seconds) - 1.0) {
            let spent = Some((Instant::now(), processor_time(child.id())?));
            *(if first.is_none() { &mut first } else { &mut last }) = spent;
        }
        samples.push(sample);
    }
    ensure!(child.wait()?.success(), "{command:?} failed");
    let ((from, before), (to, after)) = first.zip(last).context("too few samples came")?;
    Ok(Run { samples, core_percent: 100.0 * (after - before).div_duration_f64(to - from) })
}

impl Run {
    /// How much later against the ideal times the last tenth of the samples is than the first.
    fn drift_ms(&self) -> f64 {
        let interval = f64::from(INTERVAL_MS);
        let median = |samples: &[Sample]| {
            let late =
                |it: &Sample| it.time_s * 1e3 - (it.time_s * 1e3 / interval).round() * interval;
            let mut all: Vec<f64> = samples.iter().map(late).collect();
            all.sort_by(f64::total_cmp);
            all[all.len() / 2]
        };
        let (samples, tenth) = (&self.samples, self.samples.len().div_ceil(10));
        median(&samples[samples.len() - tenth..]) - median(&samples[..tenth])
    }
}

fn processor_time(process: u32) -> Result<Duration> {
    let (mut clock, mut time) = (0, libc::timespec { tv_sec: 0, tv_nsec: 0 });
    #[allow(unsafe_code)]
    // SAFETY: each call only fills in its last argument.
    let status = unsafe {
        libc::clock_getcpuclockid(process as i32, &mut clock)
            | libc::clock_gettime(clock, &mut time)
    };
    ensure!(status == 0, "cannot read the processor time of process {process}");
    Ok(Duration::new(time.tv_sec as u64, time.tv_nsec as u32))
}

fn sleeping_drift_ms(seconds: u32) -> f64 {
    let started = Instant::now();
    (0..seconds * 1000 / INTERVAL_MS)
        .for_each(|_| thread::sleep(Duration::from_millis(INTERVAL_MS.into())));
    (started.elapsed().as_secs_f64() - f64::from(seconds)) * 1e3
}

/// Spins for `share` of each period, which is out of step with the kernel's ticks.
fn work(share: f64, duration: Duration) {
    const PERIOD: Duration = Duration::from_millis(73);
    let started = Instant::now();
    while started.elapsed() < duration {
        let began = Instant::now();
        while began.elapsed() < PERIOD.mul_f64(share) {}
        thread::sleep(PERIOD.saturating_sub(began.elapsed()));
    }
}

fn mpstat(seconds: u32) -> Result<f64> {
    let mut command = Command::new("mpstat");
    command.args(["-o", "JSON", &seconds.to_string(), "1"]).env("LC_ALL", "C");
    let report: Value = read_json(&mut command).context("mpstat is in the package sysstat")?;
    let all = &report["sysstat"]["hosts"][0]["statistics"][0]["cpu-load"][0];
    let (idle, waiting) =
        all["idle"].as_f64().zip(all["iowait"].as_f64()).context("mpstat gave no load")?;
    Ok(100.0 - idle - waiting)
}

/// As many files as a recent phone has. Reading them costs nothing in a driver.
fn write_phone(root: &Path) -> Result<()> {
    let mut files: Vec<(String, &str)> = Vec::new();
    let mut add = |folder: String, all: &[(&str, &'static str)]| {
        files.extend(all.iter().map(|(name, text)| (format!("sys/class/{folder}/{name}"), *text)));
    };
    let gpu =
        [("gpu_busy_percentage", "7 %"), ("gpuclk", "257000000"), ("max_gpuclk", "710000000")];
    add("kgsl/kgsl-3d0".to_owned(), &gpu);
    let battery = [
        ("type", "Battery"),
        ("status", "Discharging"),
        ("current_now", "612000"),
        ("voltage_now", "3900000"),
        ("capacity", "71"),
        ("temp", "312"),
    ];
    add("power_supply/battery".to_owned(), &battery);
    for zone in 0..80 {
        add(format!("thermal/thermal_zone{zone}"), &[("type", "cpu-0"), ("temp", "41200")]);
    }
    for device in 0..40 {
        let states = [("type", "cpufreq-cpu0"), ("cur_state", "0"), ("max_state", "15")];
        add(format!("thermal/cooling_device{device}"), &states);
    }
    for (path, text) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().context("a file has a folder")?)?;
        fs::write(path, text)?;
    }
    Ok(())
}
