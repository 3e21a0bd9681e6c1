//! `cargo xtask bench capture-time`

use std::io::Write;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use crate::bench::programs::{self, Programs};
use crate::bench::report::{Targets, table, with_interval};
use crate::process;

/// With the valley's own, 2,000 draws. The load must lengthen the frame, and not add a huge mesh.
const SCENE: [&str; 2] = ["--crowd=1692", "--load-of=geometry=1"];
const FRAME_NS: f64 = 1e7;
const MAX_SECONDS: f64 = 5.0;
/// Leaves only the few replays that every pass gets, and all that is not measuring.
const NO_TIME: &str = "0.01";
const FINDINGS: &str = "\
    select key, cause, saving_ns, saving_ns_low, saving_ns_high from findings \
    where evidence = 'experiment' order by rank";
const COSTLIEST: &str = "\
    select draw_index, gpu_ns, gpu_ns_low, gpu_ns_high from draws \
    where method = 'ablation' order by gpu_ns desc";
/// As many as the demo plants.
const COMPARED: usize = 4;

/// The time from the key to the findings, for a frame of 2,000 draws and 10 ms. With
/// --measure-for, also the numbers that this time gives
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: programs::Args,
}

#[derive(Deserialize)]
struct Recorded {
    draw_count: u32,
    frame_number: u64,
    gpu_ns: f64,
}

/// A finding's saving, or a draw's time.
#[derive(Deserialize)]
struct Number {
    #[serde(alias = "draw_index")]
    key: serde_json::Value,
    cause: Option<String>,
    #[serde(alias = "gpu_ns")]
    saving_ns: Option<f64>,
    #[serde(alias = "gpu_ns_low")]
    saving_ns_low: Option<f64>,
    #[serde(alias = "gpu_ns_high")]
    saving_ns_high: Option<f64>,
}

struct Outcome {
    name: String,
    seconds: f64,
    recorded: Recorded,
    findings: Vec<Number>,
    draws: Vec<Number>,
}

pub fn run(args: Args) -> Result<()> {
    let programs = Programs::find(args.programs)?;
    let (load, start_up) = calibrate(&programs)?;
    let mut limits = vec![None, Some(NO_TIME)];
    limits.extend(programs.measure_for.as_deref().map(Some));
    let all = limits.into_iter().map(|limit| capture(&programs, load, start_up, limit));
    let all = all.collect::<Result<Vec<_>>>()?;

    println!("\n### The valley with {} --load={load:.2}", SCENE.join(" "));
    let rows = all.iter().map(|it| {
        let Recorded { draw_count, frame_number, gpu_ns } = it.recorded;
        [
            it.name.clone(),
            format!("{:.2}", it.seconds),
            format!("{frame_number}: {draw_count} draws, {:.2} ms", gpu_ns / 1e6),
            it.draws.len().to_string(),
            it.findings.len().to_string(),
        ]
    });
    table(["", "Key to findings, s", "Frame", "Draws left out", "Findings by experiment"], rows);
    if let [usual, _, chosen] = &all[..] {
        let names = [usual.name.as_str(), &chosen.name];
        compare("Finding", names, &usual.findings, &chosen.findings);
        compare("Draw", names, &usual.draws, &chosen.draws);
    }

    let mut targets = Targets::default();
    let (seconds, ms) = (all[0].seconds, all[0].recorded.gpu_ns / 1e6);
    if (9.5..=13.0).contains(&ms) {
        let target = format!("Under {MAX_SECONDS} s with default options ({seconds:.1})");
        targets.check(&target, seconds < MAX_SECONDS);
    } else {
        println!("Skipped the target, which is for a frame of 10 ms: this one takes {ms:.1}.");
    }
    targets.finish()
}

/// The load that brings a frame nearest to [`FRAME_NS`], and how long the demo takes to get going.
fn calibrate(programs: &Programs) -> Result<(f64, Duration)> {
    let (mut demo, started) = (Command::new(&programs.demo[0]), Instant::now());
    demo.args(&programs.demo[1..]).args(SCENE).arg("--frames=9");
    process::run(demo.stdout(Stdio::null()))?;
    let start_up = started.elapsed();
    let frame_ns = |load| -> Result<f64> {
        Ok(capture(programs, load, start_up, Some(NO_TIME))?.recorded.gpu_ns)
    };
    let once = frame_ns(1.0)?;
    if once >= FRAME_NS {
        return Ok((1.0, start_up));
    }
    let load = 1.0 + 3.0 * (FRAME_NS - once) / (frame_ns(4.0)? - once);
    Ok((load.clamp(1.0, 16.0), start_up))
}

fn capture(
    programs: &Programs,
    load: f64,
    start_up: Duration,
    limit: Option<&str>,
) -> Result<Outcome> {
    let project = programs.project()?;
    let mut record = project.drawscope();
    record.args(["record", "--json", "--on-key"]);
    record.args(limit.iter().flat_map(|seconds| ["--measure-for", seconds]));
    record.arg("--").args(&programs.demo).args(SCENE).arg(format!("--load={load}"));
    let mut child = record.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    std::thread::sleep(start_up.mul_f64(1.25) + Duration::from_secs(1));
    child.stdin.take().context("the child has no stdin")?.write_all(b"\n")?;
    let pressed = Instant::now();
    let output = child.wait_with_output()?;
    ensure!(output.status.success(), "{record:?} failed ({})", output.status);
    let findings = project.query(FINDINGS)?;
    let seconds = pressed.elapsed().as_secs_f64();
    let [recorded]: [Recorded; 1] = serde_json::from_slice(&output.stdout)?;
    let name = limit.map_or("Default".to_owned(), |seconds| format!("--measure-for {seconds}"));
    Ok(Outcome { name, seconds, recorded, findings, draws: project.query(COSTLIEST)? })
}

fn compare(what: &str, names: [&str; 2], usual: &[Number], chosen: &[Number]) {
    let text = |it: &Number| with_interval(it.saving_ns, it.saving_ns_low, it.saving_ns_high);
    let rows = usual.iter().take(COMPARED).map(|number| {
        let other = chosen.iter().find(|it| it.key == number.key);
        let name = number.cause.clone().unwrap_or_else(|| number.key.to_string());
        [name, text(number), other.map_or("missed".to_owned(), text)]
    });
    table([&format!("{what}, µs"), names[0], names[1]], rows);
}
