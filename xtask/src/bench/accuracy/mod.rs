//! `cargo xtask bench accuracy`

mod renderdoc;

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use serde::Deserialize;

use super::programs::{self, Programs, Truth};
use super::report::{self, Targets};

const COMPARED: usize = 5;

/// Compare per-draw times, ours and RenderDoc's, with what the demo saves by leaving each draw out
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: programs::Args,
    /// Only this scene
    #[arg(long, value_parser = ["blended", "opaque"])]
    scene: Option<String>,
    /// A Python that has RenderDoc's module; without one, RenderDoc is left out
    #[arg(long, value_name = "PATH", default_value = "/usr/bin/python3")]
    python: std::path::PathBuf,
}

#[derive(Deserialize)]
struct Measured {
    draw_index: usize,
    gpu_ns: Option<f64>,
    gpu_ns_low: Option<f64>,
    gpu_ns_high: Option<f64>,
    method: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let programs = Programs::find(args.programs)?;
    let mut targets = Targets::default();
    let scenes = ["blended", "opaque"].into_iter();
    for scene in scenes.filter(|&scene| args.scene.as_ref().is_none_or(|only| only == scene)) {
        for length in ["long", "short"] {
            let arguments = ["--scene", scene, "--draws", length];
            let truth: Truth = programs.ask_demo(&[&arguments[..], &["--truth"]].concat())?;
            let ours: Vec<Measured> = programs.record(&arguments)?.query(
                "select draw_index, gpu_ns, gpu_ns_low, gpu_ns_high, method from draws order by 1",
            )?;
            ensure!(
                ours.iter().map(|draw| draw.draw_index).eq(truth.savings.iter().map(|it| it.index)),
                "the snapshot's {} draws are not the demo's {}",
                ours.len(),
                truth.savings.len()
            );
            let theirs = renderdoc::time_draws(&args.python, &programs, &arguments, ours.len());
            println!("\n### {scene}, {length} draws, on {}", truth.device);
            compare(&truth, &ours, theirs, &mut targets);
            // Draws of a few microseconds exist only on a real GPU.
            if truth.device_is_cpu {
                break;
            }
        }
    }
    targets.finish()
}

fn compare(
    truth: &Truth,
    ours: &[Measured],
    theirs: Result<renderdoc::Times>,
    targets: &mut Targets,
) {
    let true_ns: Vec<_> = truth.savings.iter().map(|it| it.saving.ns).collect();
    let our_ns: Vec<_> = ours.iter().map(|draw| draw.gpu_ns).collect();
    let their_ns: Vec<_> =
        (0..ours.len()).map(|draw| theirs.as_ref().ok().map(|it| it.draws_ns[draw])).collect();

    // The traps of the opaque scene, and whatever we wrongly rank first, are shown too.
    let mut shown = costliest(true_ns.iter().copied().map(Some));
    shown.extend(costliest(our_ns.iter().copied()));
    shown
        .extend(truth.savings.iter().filter(|it| !it.name.starts_with("Light")).map(|it| it.index));
    let mut shown = Vec::from_iter(shown);
    shown.sort_by(|&a, &b| true_ns[b].total_cmp(&true_ns[a]));
    let rows = shown.into_iter().map(|draw| {
        let (real, our) = (truth.savings[draw].saving, &ours[draw]);
        [
            truth.savings[draw].name.clone(),
            report::with_interval(Some(real.ns), Some(real.low_ns), Some(real.high_ns)),
            report::with_interval(our.gpu_ns, our.gpu_ns_low, our.gpu_ns_high),
            report::error(our.gpu_ns, real.ns),
            our.method.clone().unwrap_or_default(),
            report::microseconds(their_ns[draw]),
            report::error(their_ns[draw], real.ns),
        ]
    });
    report::table(
        ["Draw", "Truth, µs", "drawscope, µs", "Error", "Method", "RenderDoc, µs", "Error"],
        rows,
    );

    let limit = if truth.device_is_cpu { "10%" } else { "5% or 1 µs" };
    let Score { ranked, close } = score(&true_ns, &our_ns, truth.device_is_cpu);
    targets.check(
        &format!("The five costliest are the right five ({ranked} are)"),
        ranked == COMPARED,
    );
    targets.check(&format!("Each is within {limit} ({close} are)"), close == COMPARED);
    match theirs {
        Ok(renderdoc::Times { version, .. }) => {
            let Score { ranked, close } = score(&true_ns, &their_ns, truth.device_is_cpu);
            println!("- RenderDoc {version}: {ranked} of the right five, {close} within {limit}");
        }
        Err(error) => println!("- RenderDoc was not measured: {error:#}"),
    }
}

/// Of the five truly costliest draws, how many a tool ranks in its top five, and times closely.
#[derive(Debug, PartialEq)]
struct Score {
    ranked: usize,
    close: usize,
}

fn score(true_ns: &[f64], measured_ns: &[Option<f64>], on_cpu: bool) -> Score {
    let right = costliest(true_ns.iter().copied().map(Some));
    let is_close = |&&draw: &&usize| {
        let real = true_ns[draw];
        let allowed_ns = if on_cpu { 0.10 * real } else { (0.05 * real).max(1000.0) };
        measured_ns[draw].is_some_and(|ns| (ns - real).abs() <= allowed_ns)
    };
    Score {
        ranked: right.intersection(&costliest(measured_ns.iter().copied())).count(),
        close: right.iter().filter(is_close).count(),
    }
}

fn costliest(times_ns: impl Iterator<Item = Option<f64>>) -> BTreeSet<usize> {
    let mut draws: Vec<_> =
        times_ns.enumerate().filter_map(|(draw, ns)| Some((draw, ns?))).collect();
    draws.sort_by(|a, b| b.1.total_cmp(&a.1));
    draws.into_iter().take(COMPARED).map(|(draw, _)| draw).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const TRUE_NS: [f64; 7] = [100.0, 2e3, 5e4, -9e4, 1e5, 2e5, 3e5];

    #[test]
    fn a_gpu_is_allowed_five_percent_or_a_microsecond_and_a_cpu_ten_percent() {
        let measured = [100.0, 2.9e3, 5.4e4, -9e4, 1.08e5, 2.08e5, 3.4e5].map(Some);
        assert_eq!(score(&TRUE_NS, &measured, false), Score { ranked: 5, close: 2 });
        assert_eq!(score(&TRUE_NS, &measured, true), Score { ranked: 5, close: 3 });
    }

    #[test]
    fn a_draw_that_was_not_measured_is_a_miss() {
        let mut measured = TRUE_NS.map(Some);
        measured[6] = None;
        assert_eq!(score(&TRUE_NS, &measured, true), Score { ranked: 4, close: 4 });
        assert_eq!(score(&TRUE_NS, &[None; 7], true), Score { ranked: 0, close: 0 });
    }
}
