//! `cargo xtask bench spikes`

use std::process::Command;
use std::time::Instant;

use anyhow::Result;

use super::super::programs::{self, Programs};
use super::super::report::{self, Targets};
use super::{ask, words};
use crate::process;

const FRAMES: u32 = 500;
const SLOW_FRAME: u32 = 317;
/// The limit is this many normal frames, and this many milliseconds more.
const LIMIT: (f64, f64) = (4.0, 2.0);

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
    let run_alone = |frames: u32| -> Result<f64> {
        let (mut demo, started) = (Command::new(&programs.demo[0]), Instant::now());
        process::run(
            demo.args(&programs.demo[1..]).args(words(&format!("{scene} --frames {frames}"))),
        )?;
        Ok(started.elapsed().as_secs_f64() * 1e3)
    };
    // The first run fills the driver's cache, and the short one is all start-up.
    run_alone(1)?;
    let alone_ms = (run_alone(FRAMES + 10)? - run_alone(10)?) / f64::from(FRAMES);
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
        "\nWith no layer a frame takes {alone_ms:.2} ms. The limit is {limit:.2} ms, and frame {SLOW_FRAME} is slow."
    );
    report::table(
        ["Planted", "Frame kept", "It took", "A normal frame, watched", "First cause"],
        table,
    );
    let mut targets = Targets::default();
    targets.check("Each is caught, with the right cause first", explained == causes.len());
    targets.finish()
}
