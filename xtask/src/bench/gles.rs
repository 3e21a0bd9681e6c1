//! `cargo xtask bench gles`

use std::collections::BTreeSet;
use std::env::consts::EXE_SUFFIX;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::programs::{self, Programs, Saving, Truth};
use super::report::{self, Targets};
use crate::process;

const DEMO: &str = "drawscope-demo-gles";
/// Only a draw's first finding counts, or naming every cause would score.
const DRAWS: &str = "\
    select gpu_ns, gpu_ns_low, gpu_ns_high, method, (select cause from findings f \
    where f.snapshot_id = d.snapshot_id and f.api_id = d.api_id order by rank limit 1) as cause \
    from draws d order by draw_index";

/// Compare OpenGL ES draws' times and causes with what the demo plants and saves without them
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: programs::Args,
}

#[derive(Deserialize)]
struct Measured {
    gpu_ns: Option<f64>,
    gpu_ns_low: Option<f64>,
    gpu_ns_high: Option<f64>,
    method: Option<String>,
    cause: Option<String>,
}

pub fn run(mut args: Args) -> Result<()> {
    if args.programs.demo.is_none() {
        process::run(process::cargo().args(["build", "--release", "--locked", "--package", DEMO]))?;
        let demo = programs::build_drawscope()?.with_file_name(format!("{DEMO}{EXE_SUFFIX}"));
        args.programs.demo = Some(demo);
    }
    let programs = Programs::find(args.programs)?;
    let truth: Truth = programs.ask_demo(&["--truth"])?;
    // No names, so that no cause can be read off one.
    let ours: Vec<Measured> = programs.record(&["--no-labels"])?.query(DRAWS)?;
    let (found, drawn) = (ours.len(), truth.savings.len());
    ensure!(found == drawn, "the snapshot has {found} draws, but the demo makes {drawn}");

    let planted: Vec<(&Saving, &Measured)> =
        truth.savings.iter().zip(&ours).filter(|(real, _)| real.problem.is_some()).collect();
    let frame = report::microseconds(Some(truth.frame.ns));
    println!("\n### Planted problems in a frame of {frame} µs, on {}", truth.device);
    let rows = planted.iter().map(|(real, our)| {
        let saving = real.saving;
        [
            real.name.clone(),
            real.problem.clone().unwrap_or_default(),
            our.cause.clone().unwrap_or("nothing".into()),
            report::with_interval(Some(saving.ns), Some(saving.low_ns), Some(saving.high_ns)),
            report::with_interval(our.gpu_ns, our.gpu_ns_low, our.gpu_ns_high),
            report::error(our.gpu_ns, saving.ns),
            our.method.clone().unwrap_or_default(),
        ]
    });
    report::table(
        ["Draw", "Planted", "Found", "Truth, µs", "drawscope, µs", "Error", "Method"],
        rows,
    );

    let mut ranked: Vec<usize> = (0..found).collect();
    ranked
        .sort_by(|a, b| ours[*b].gpu_ns.unwrap_or(0.0).total_cmp(&ours[*a].gpu_ns.unwrap_or(0.0)));
    let costliest: BTreeSet<usize> = ranked.into_iter().take(planted.len()).collect();
    let percent = if truth.device_is_cpu { 15.0 } else { 5.0 };
    let is_close = |(real, our): &(&Saving, &Measured)| {
        our.gpu_ns.is_some_and(|ns| (ns - real.saving.ns).abs() <= percent / 100.0 * real.saving.ns)
    };
    let mut targets = Targets::default();
    targets.check(
        "The four planted draws are the costliest",
        planted.len() == 4 && planted.iter().all(|(real, _)| costliest.contains(&real.index)),
    );
    targets.check(
        "Each has the right cause",
        planted.iter().all(|(real, our)| our.cause == real.problem),
    );
    targets.check(&format!("Each is within {percent}% of the truth"), planted.iter().all(is_close));
    targets.finish()
}
