//! `cargo xtask bench import`

use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::programs::build_drawscope;
use super::report::{self, Targets};
use super::usage::{Cost, measure, typical};
use crate::process;

const SMALL: usize = 10_000;
const LARGE: usize = 100_000;
const ARCHIVE_MB: u64 = 500;

/// Only parses the files that an import also joins, stores and analyses.
const PARSE_JSON: &str = "import json, pathlib, sys
for file in pathlib.Path(sys.argv[1]).glob('*.json'): json.loads(file.read_bytes())";
const TEST_ZIP: &str = "import sys, zipfile; sys.exit(zipfile.ZipFile(sys.argv[1]).testzip())";

/// Measure the CPU time and memory of importing, storing and analysing large sources
#[derive(clap::Args)]
pub struct Args {
    /// A Python script that takes `--draws N --out DIR` and writes a pysdp snapshot with counters
    /// to DIR/run/snapshot_2
    #[arg(long, value_name = "PATH")]
    generator: PathBuf,
    /// The drawscope binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    drawscope: Option<PathBuf>,
    /// Runs of each program; the median CPU time and the highest memory count
    #[arg(long, value_name = "N", default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..))]
    runs: u8,
}

struct Source {
    name: String,
    path: PathBuf,
    draws: usize,
    /// A Python program.
    baseline: &'static str,
}

#[derive(Deserialize)]
struct Imported {
    draw_count: usize,
    counter_count: usize,
}

pub fn run(args: Args) -> Result<()> {
    let drawscope = path::absolute(args.drawscope.map_or_else(build_drawscope, Ok)?)?;
    let scratch = tempfile::tempdir()?;
    let folder = |draws: usize| -> Result<Source> {
        let out = scratch.path().join(draws.to_string());
        let mut generate = python();
        generate.arg(&args.generator).args(["--draws", &draws.to_string(), "--out"]).arg(&out);
        process::run(generate.stdout(Stdio::null()))?;
        let name = format!("pysdp folder, {draws} draws");
        Ok(Source { name, path: out.join("run/snapshot_2"), draws, baseline: PARSE_JSON })
    };
    let file = scratch.path().join("large.sdp");
    let mut generate = python();
    generate.arg(process::root().join("xtask/src/bench/make_archive.py")).arg(&file);
    process::run(generate.args([SMALL.to_string(), ARCHIVE_MB.to_string()]))?;
    let megabytes = file.metadata()?.len() / 1_000_000;
    ensure!(megabytes >= ARCHIVE_MB, "the archive has only {megabytes} MB");
    let name = format!(".sdp of {megabytes} MB, {SMALL} draws");
    let archive = Source { name, path: file, draws: SMALL, baseline: TEST_ZIP };
    let sources = [folder(SMALL)?, folder(LARGE)?, archive];

    // The sources take turns, so that a drift in the machine's speed falls on all alike.
    let mut costs: [(Vec<Cost>, Vec<Cost>); 3] = Default::default();
    for _ in 0..args.runs {
        for (source, (ours, baseline)) in sources.iter().zip(&mut costs) {
            // The baseline goes first, and brings the files into the page cache.
            baseline.push(measure(python().args(["-c", source.baseline]).arg(&source.path))?.0);
            ours.push(import(&drawscope, &source.path, source.draws)?);
        }
    }
    let costs = costs.map(|(ours, baseline)| (typical(ours), typical(baseline)));
    let rows = sources.iter().zip(costs).map(|(source, (ours, baseline))| {
        [
            source.name.clone(),
            format!("{:.2}", ours.cpu_seconds),
            format!("{:.0}", ours.peak_mb),
            format!("{:.2}", baseline.cpu_seconds),
            format!("{:.1}", ours.cpu_seconds / baseline.cpu_seconds),
        ]
    });
    let [small, large, archive] = costs.map(|(ours, _)| ours);
    report::table(["Source", "CPU s", "Peak MB", "Baseline CPU s", "Ratio"], rows);
    println!("The baseline is Python only parsing the folder's JSON, or only checking the ZIP.\n");
    let growth = large.cpu_seconds / small.cpu_seconds;
    let mut targets = Targets::default();
    targets.check("10,000 draws take under 1.5 CPU seconds", small.cpu_seconds < 1.5);
    targets.check("10,000 draws take under 200 MB", small.peak_mb < 200.0);
    targets.check(
        &format!("100,000 draws take at most 12 times as long ({growth:.1})"),
        growth <= 12.0,
    );
    targets.check("A 500 MB archive takes under 300 MB", archive.peak_mb < 300.0);
    targets.finish()
}

fn python() -> Command {
    Command::new("python3")
}

/// Into a new project, so that nothing is there already.
fn import(drawscope: &Path, source: &Path, draws: usize) -> Result<Cost> {
    let (project, mut command) = (tempfile::tempdir()?, Command::new(drawscope));
    command.arg("--project-dir").arg(project.path()).args(["import", "--json"]).arg(source);
    let (cost, output) = measure(&mut command)?;
    let imported: Vec<Imported> = serde_json::from_slice(&output)?;
    let is_whole =
        matches!(&imported[..], [one] if one.draw_count == draws && one.counter_count > 0);
    ensure!(is_whole, "{} did not give {draws} draws with counters", source.display());
    Ok(cost)
}
