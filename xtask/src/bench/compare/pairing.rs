//! `cargo xtask bench pairing`

use std::collections::HashMap;
use std::time::Instant;

use anyhow::Result;
use serde::Deserialize;

use super::super::programs::{self, Programs};
use super::super::report::{self, Targets};
use super::{ask, rows, words};

const SCENE: &str = "--size 320x180 --load 0.1";
const LEAST_RIGHT: f64 = 0.98;
const MOST_SECONDS: f64 = 1.0;

/// See how many draws `diff` pairs rightly after a tenth were inserted, removed or moved, and how fast
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: programs::Args,
    /// Different edits of each small frame
    #[arg(long, value_name = "N", default_value = "3")]
    seeds: u32,
}

#[derive(Deserialize)]
struct Described {
    index: u64,
    origin: Option<u64>,
    pass: Option<String>,
}

pub fn run(args: Args) -> Result<()> {
    let programs = Programs::find(args.programs)?;
    let cases = [
        ("Labelled", "", args.seeds),
        ("No labels or names", "--no-labels", args.seeds),
        ("No labels, a second later in an animation", "--no-labels --animate", args.seeds),
        ("No labels, 10,000 draws", "--no-labels --crowd 9691", 1),
    ];
    let (mut table, mut worst, mut slowest) = (Vec::new(), 1.0_f64, 0.0_f64);
    for (name, flags, seeds) in cases {
        let project = programs.project()?;
        let record = |name: &str, frame: u32, flags: &str| {
            ask(&project, &format!("record --name {name} --frame {frame} --measure-for 0.1"), flags)
        };
        let base = format!("{SCENE} {flags}");
        record("base", 2, &base)?;
        let (mut right, mut all, mut seconds) = (0, 0, 0.0_f64);
        let time = |words: &str| -> Result<f64> {
            let mut runs = [0.0; 3];
            for run in &mut runs {
                let started = Instant::now();
                ask(&project, words, "")?;
                *run = started.elapsed().as_secs_f64();
            }
            runs.sort_by(f64::total_cmp);
            Ok(runs[1])
        };
        for seed in 1..=seeds {
            let edited = format!("{base} --edit 10 --seed {seed}");
            record(&format!("new{seed}"), if flags.contains("animate") { 32 } else { 2 }, &edited)?;
            let truth: Vec<Described> =
                programs.ask_demo(&words(&format!("{edited} --describe")))?;
            // A dispatch is never edited, and has no origin.
            let origins: HashMap<_, _> = truth
                .iter()
                .filter(|it| it.pass.is_some())
                .map(|it| (it.index, it.origin))
                .collect();
            let (_, compared) = ask(&project, &format!("diff base new{seed} --all"), "")?;
            for draw in rows(&compared["draws"]) {
                let [base, new] = ["base", "new"].map(|side| draw[side]["draw_index"].as_u64());
                let is_right = match new {
                    Some(new) => origins.get(&new).map_or(base.is_some(), |origin| *origin == base),
                    None => origins.values().all(|origin| *origin != base),
                };
                (right, all) = (right + usize::from(is_right), all + 1);
            }
            seconds = seconds.max(time(&format!("diff base new{seed} --count 50"))?);
        }
        let baseline = time("list")?;
        let share = right as f64 / all as f64;
        (worst, slowest) = (worst.min(share), slowest.max(seconds));
        table.push([
            name.to_owned(),
            format!("{right} of {all}"),
            format!("{:.1}%", 100.0 * share),
            format!("{seconds:.2} s"),
            format!("{:.1}", seconds / baseline),
        ]);
    }
    report::table(
        [
            "Frame",
            "Rightly paired, added or removed",
            "Share",
            "The whole `diff` command",
            "To `list`",
        ],
        table,
    );
    let mut targets = Targets::default();
    targets.check("At least 98% in each", worst >= LEAST_RIGHT);
    targets.check("Two frames of 10,000 draws compare in under 1 s", slowest < MOST_SECONDS);
    targets.finish()
}
