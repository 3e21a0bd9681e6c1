//! `cargo xtask bench growth`

use std::path::Path;
use std::process::Stdio;

use anyhow::Result;

use super::programs::{self, Programs};
use super::report::{self, Targets};
use super::usage::{Cost, measure, typical};
use crate::process;

const USUAL_DRAWS: u32 = 2_000;
const FACTOR: u32 = 10;
/// The demo's scene without its crowd.
const OWN_DRAWS: u32 = 308;
/// Sorting, and a frame that no longer fits the processor's cache, cost a little more.
const MOST_GROWTH: f64 = 1.2 * FACTOR as f64;
const RUNS: usize = 5;
const COMMANDS: [&str; 3] = [
    "import base.drawscope",
    "diff base.drawscope new.drawscope",
    "report base.drawscope -o report.html",
];

/// See how import, diff and report grow from a recording of 2,000 draws to one of 20,000
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: programs::Args,
}

pub fn run(args: Args) -> Result<()> {
    let programs = Programs::find(args.programs)?;
    let usual = record_two_builds(&programs, USUAL_DRAWS)?;
    let large = record_two_builds(&programs, USUAL_DRAWS * FACTOR)?;
    let (mut rows, mut checks) = (Vec::new(), Vec::new());
    for words in COMMANDS {
        // The sizes take turns, so that a drift in the machine's speed falls on both alike.
        let pair =
            |_| Ok((cost(&programs, usual.path(), words)?, cost(&programs, large.path(), words)?));
        let (usual, large): (Vec<_>, Vec<_>) = (0..RUNS).map(pair).collect::<Result<_>>()?;
        let (usual, large) = (typical(usual), typical(large));
        let (time, memory) = (large.cpu_seconds / usual.cpu_seconds, large.peak_mb / usual.peak_mb);
        let name = format!("`{}`", words.split(' ').next().unwrap_or_default());
        let shown = |cost: Cost| format!("{:.2} CPU s, {:.0} MB", cost.cpu_seconds, cost.peak_mb);
        checks.push((format!("{name} grows linearly at most"), time.max(memory) <= MOST_GROWTH));
        rows.push([name, shown(usual), shown(large), format!("{time:.1}"), format!("{memory:.1}")]);
    }
    report::table(["", "2,000 draws", "20,000 draws", "Time ratio", "Memory ratio"], rows);
    let mut targets = Targets::default();
    checks.iter().for_each(|(target, is_met)| targets.check(target, *is_met));
    targets.finish()
}

/// Returns a folder with `base.drawscope`, and `new.drawscope` in which a tenth of it has changed.
fn record_two_builds(programs: &Programs, draws: u32) -> Result<tempfile::TempDir> {
    let (folder, project) = (tempfile::tempdir()?, programs.project()?);
    let scene = format!("--size 320x180 --load 0.1 --crowd {}", draws - OWN_DRAWS);
    for (name, edit) in [("base", "0"), ("new", "10")] {
        let mut record = project.drawscope();
        record.args(["record", "--frame", "2", "--measure-for"]);
        record.arg(programs.measure_for.as_deref().unwrap_or("2"));
        record.arg("-o").arg(folder.path().join(format!("{name}.drawscope")));
        record.arg("--").args(&programs.demo).args(scene.split(' ')).args(["--edit", edit]);
        process::run(record.stdout(Stdio::null()))?;
    }
    Ok(folder)
}

/// In a new project, so that nothing is there already.
fn cost(programs: &Programs, folder: &Path, words: &str) -> Result<Cost> {
    let project = programs.project()?;
    let mut command = project.drawscope();
    Ok(measure(command.current_dir(folder).args(words.split(' ')).stderr(Stdio::null()))?.0)
}
