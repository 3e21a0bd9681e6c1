//! `cargo xtask bench capture-growth`

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde::Deserialize;

use super::zoo::{self, Zoo, numbers};
use crate::bench::report::{Targets, median, table};
use crate::bench::usage::measure;

/// The first shows what does not depend on the draws.
const SIZES: [u32; 3] = [20, 2_000, 20_000];
/// A fixed time for measuring would only hide how the rest grows.
const FLAGS: &[&str] = &["--json", "--frame", "2", "--measure-for", "0.01"];
/// Fixed costs can hide a square in the total, but not in the cost of a draw. This leaves room
/// for caches that the larger frame does not fit.
const MOST_FOR_A_DRAW: f64 = 1.5;
const FIGURES: [&str; 4] =
    ["Processor time, s", "The app alone, s", "Peak of the larger process, MB", "Of the app, MB"];

/// How a capture's processor time and memory grow with its draws
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    zoo: zoo::Args,
    /// Runs of each size; the median counts
    #[arg(long, value_name = "N", default_value = "5", value_parser = clap::value_parser!(u32).range(1..))]
    runs: u32,
}

#[derive(Deserialize)]
struct Recorded {
    draw_count: u32,
}

pub fn run(args: Args) -> Result<()> {
    let zoo = Zoo::find(args.zoo)?;
    let mut runs: [Vec<_>; SIZES.len()] = Default::default();
    for _ in 0..args.runs {
        for (runs, draws) in runs.iter_mut().zip(SIZES) {
            runs.push(capture(&zoo, draws)?);
        }
    }
    let figures = runs.map(|runs| -> [f64; FIGURES.len()] {
        std::array::from_fn(|at| median(runs.iter().map(|it| it[at]).collect()))
    });
    let rows = SIZES.iter().zip(figures).map(|(draws, [a, b, c, d])| {
        [
            draws.to_string(),
            format!("{a:.2}"),
            format!("{b:.2}"),
            format!("{c:.0}"),
            format!("{d:.0}"),
        ]
    });
    table(["Draws", FIGURES[0], FIGURES[1], FIGURES[2], FIGURES[3]], rows);

    let mut targets = Targets::default();
    for (at, name, unit, scale) in [(0, "time", "µs", 1e6), (3, "the app's memory", "kB", 1e3)] {
        let [fixed, usual, large] = figures.map(|it| it[at]);
        let each = |total: f64, draws: u32| scale * (total - fixed) / f64::from(draws - SIZES[0]);
        let (before, after) = (each(usual, SIZES[1]), each(large, SIZES[2]));
        let target =
            format!("A draw takes about as much of {name} ({before:.1}, then {after:.1} {unit})");
        targets.check(&target, after <= MOST_FOR_A_DRAW * before);
    }
    let [time, memory] = [0, 2].map(|at| figures[2][at] / figures[1][at]);
    let target = format!(
        "Ten times the draws take at most ten times the time ({time:.1}) and memory ({memory:.1})"
    );
    targets.check(&target, time.max(memory) <= 10.0);
    targets.finish()
}

/// Gives [`FIGURES`]. The time is that of drawscope and the app together, up to the findings.
fn capture(zoo: &Zoo, draws: u32) -> Result<[f64; FIGURES.len()]> {
    let (folder, size) = (tempfile::tempdir()?, format!("--draws={draws}"));
    let (case, log) = (["draw_load", "--frames=2", &size], folder.path().join("log"));
    let (alone, _) = measure(Command::new(&zoo.program).args(case))?;
    let mut record = zoo.record(folder.path(), FLAGS);
    let (cost, json) = measure(record.args(case).arg("--log").arg(&log).stderr(Stdio::null()))?;
    let recorded: Vec<Recorded> = serde_json::from_slice(&json)?;
    ensure!(matches!(&recorded[..], [one] if one.draw_count == draws), "draws are missing");
    let log = std::fs::read_to_string(log)?;
    let peak_kib = numbers(&log, "memory ").find_map(|it| it.get(1).copied());
    let app_mb = peak_kib.context("the app did not tell its memory")? * 1024.0 / 1e6;
    Ok([cost.cpu_seconds, alone.cpu_seconds, cost.peak_mb, app_mb])
}
