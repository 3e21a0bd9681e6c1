//! `cargo xtask bench spikes`

use std::process::Command;

use anyhow::{Context, Result};

use super::super::programs::{self, Programs};
use super::super::report::{self, Targets};
use super::{ask, words};

const FRAMES: u32 = 500;
const SLOW_FRAME: u32 = 317;
/// The limit is this many normal frames, and this many milliseconds more.
const LIMIT: (f64, f64) = (4.0, 2.0);
/// Watching may add this share of a frame, or this many milliseconds: 3% of a frame at 60 Hz.
const MOST_COST: (f64, f64) = (0.05, 0.5);
const PACE_ROUNDS: usize = 7;
const PACE_FRAMES: u32 = 200;

/// Plant one slow frame among 500, and see whether `record --on-spike` catches and explains it
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: programs::Args,
    /// The demo's arguments for the scene
    #[arg(
        long,
        value_name = "ARGS",
        default_value = "--scene blended --size 384x256",
        allow_hyphen_values = true
    )]
    scene: String,
}

pub fn run(args: Args) -> Result<()> {
    let (programs, scene) = (Programs::find(args.programs)?, args.scene);
    let (alone_ms, watched_ms) = paces(&programs, &scene)?;
    let limit = LIMIT.0 * alone_ms + LIMIT.1;
    let (mut table, mut explained) = (Vec::new(), 0);
    let causes = ["pass", "draws", "compile", "upload"];
    for cause in causes {
        let app = format!("{scene} --frames {FRAMES} --spike {cause} --spike-frame {SLOW_FRAME}");
        let (_, snapshots) =
            ask(&programs.project()?, &format!("record --on-spike {limit:.2}"), &app)?;
        let spike = &snapshots[1]["spike"];
        let first = &spike["causes"][0];
        explained += usize::from(spike["frame_number"] == SLOW_FRAME && first["kind"] == cause);
        let [slow, normal] = ["ns", "normal_ns"]
            .map(|it| format!("{:.2} ms", spike[it].as_f64().unwrap_or(0.0) / 1e6));
        let said = first["text"].as_str().unwrap_or_default().to_owned();
        table.push([cause.to_owned(), spike["frame_number"].to_string(), slow, normal, said]);
    }
    println!(
        "\nA frame takes {alone_ms:.3} ms with no layer, and {watched_ms:.3} ms watched: {:.3} times \
         as long. The limit is {limit:.2} ms, and frame {SLOW_FRAME} is slow.",
        watched_ms / alone_ms
    );
    report::table(
        ["Planted", "Frame kept", "It took", "A normal frame, watched", "First cause"],
        table,
    );
    let mut targets = Targets::default();
    targets.check("Each is caught, with the right cause first", explained == causes.len());
    let is_cheap = watched_ms - alone_ms <= MOST_COST.1.max(MOST_COST.0 * alone_ms);
    targets.check("Watching adds at most 5% or 0.5 ms to a frame", is_cheap);
    targets.finish()
}

/// A frame's milliseconds by the demo's own clock, alone and watched, in runs that take turns.
fn paces(programs: &Programs, scene: &str) -> Result<(f64, f64)> {
    let (project, app) = (programs.project()?, format!("{scene} --frames {PACE_FRAMES} --pace"));
    let pace = |command: &mut Command| -> Result<f64> {
        let output = command.args(&programs.demo[1..]).args(words(&app)).output()?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        let ns = said.lines().find_map(|line| line.strip_prefix("median frame, ns: "));
        Ok(ns.with_context(|| format!("{command:?} failed: {said}"))?.parse::<f64>()? / 1e6)
    };
    let (mut alone, mut ratios) = (Vec::new(), Vec::new());
    for _ in 0..PACE_ROUNDS {
        let ms = pace(&mut Command::new(&programs.demo[0]))?;
        let watch = words("record --on-spike 100000 --");
        ratios.push(pace(project.drawscope().args(watch).arg(&programs.demo[0]))? / ms);
        alone.push(ms);
    }
    let [alone, ratio] = [alone, ratios].map(|mut all| {
        all.sort_by(f64::total_cmp);
        all[all.len() / 2]
    });
    Ok((alone, alone * ratio))
}
