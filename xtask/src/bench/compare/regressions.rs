//! `cargo xtask bench regressions`

use anyhow::{Result, ensure};

use super::super::programs::{self, FRAME, Programs, Truth};
use super::super::report::{self, Targets};
use super::planting::{Cause, Scene, added_share, calibrate};
use super::{ask, rows};

/// What is planted may be off by this share of `--slower`: loops grow by whole steps.
const PLANTED_WITHIN: f64 = 0.2;

/// Count how often `check` fails an unchanged build, and how often it finds one slower draw
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    programs: programs::Args,
    #[arg(long, value_enum, default_value = "blended")]
    scene: Scene,
    /// How much slower the draw makes the frame: 10 suits a CPU device, 3 a GPU
    #[arg(long, value_name = "PERCENT", default_value = "10")]
    slower: f64,
    /// Each records three builds afresh: the baseline, the same again, and a slower one
    #[arg(long, value_name = "N", default_value = "20")]
    trials: usize,
    /// Frames in each recording
    #[arg(long, value_name = "N", default_value = "2")]
    frames: u32,
    /// The most recordings of each side: another is made while `check` cannot tell
    #[arg(long, value_name = "N", default_value = "5")]
    attempts: u32,
    /// The demo's picture size
    #[arg(long, value_name = "WxH")]
    size: Option<String>,
    /// Plant only this cause
    #[arg(long, value_name = "NAME")]
    cause: Option<String>,
}

#[derive(Default)]
struct Tally {
    trials: usize,
    false_alarms: usize,
    undecided: usize,
    detected: usize,
    /// Checks that needed more than one recording of each side.
    repeated: usize,
    /// What the draw was said to add, as shares of the frame.
    shares: Vec<f64>,
}

pub fn run(args: Args) -> Result<()> {
    let Args { programs, scene, slower, trials, frames, attempts, size, cause } = args;
    let programs = Programs::find(programs)?;
    let size = size.map(|size| format!("--size {size}")).unwrap_or_default();
    let mut causes = Vec::from(scene.causes());
    causes.retain(|it| cause.as_ref().is_none_or(|name| it.name == name));
    ensure!(!causes.is_empty(), "this scene has no such cause");
    let plant = |cause| calibrate(&programs, (scene, &size), cause, slower / 100.0);
    let truths = causes.iter_mut().map(plant).collect::<Result<Vec<_>>>()?;

    let mut tallies: Vec<Tally> = causes.iter().map(|_| Tally::default()).collect();
    for trial in 0..trials {
        let at = trial % causes.len();
        let (cause, tally, project) = (&causes[at], &mut tallies[at], programs.project()?);
        let (usual, worse) = scene.builds(cause);
        let time = programs.measure_for.as_ref().map(|it| format!("--measure-for {it}"));
        let flags = format!("--frame {FRAME} --frames {frames} {}", time.unwrap_or_default());
        let record = |(name, build): (&str, &String)| {
            ask(&project, &format!("record --name {name} {flags}"), &format!("{build} {size}"))
        };
        let mut builds = [("base", &usual), ("same", &usual), ("worse", &worse)];
        builds.rotate_left(trial % 3);
        builds.into_iter().try_for_each(|build| record(build).map(drop))?;
        // The documented recipe: while it cannot tell, record both sides once more.
        let mut decide = |build: (&str, &String)| -> Result<(i32, serde_json::Value)> {
            let check = || ask(&project, &format!("check {} --baseline base", build.0), "");
            let mut result = check()?;
            tally.repeated += usize::from(result.0 == 2 && attempts > 1);
            for _ in 1..attempts {
                if result.0 == 2 {
                    record(("base", &usual))?;
                    record(build)?;
                    result = check()?;
                }
            }
            Ok(result)
        };
        let (unchanged, _) = decide(("same", &usual))?;
        let (status, checked) = decide(("worse", &worse))?;
        let is_draw =
            |case: &&serde_json::Value| case["outcome"] == "failed" && !case["api_id"].is_null();
        let blamed: Vec<_> =
            rows(&checked["cases"]).filter(is_draw).map(|it| &it["api_id"]).collect();
        let right = rows(&checked["comparison"]["draws"])
            .find(|it| it["name"] == truths[at].savings[0].name);
        let is_found = right.is_some_and(|it| {
            blamed == [&it["new"]["api_id"]] && it["differences"][0]["kind"] == cause.kind
        });
        let said = right.map(|it| it["cost"].to_string()).unwrap_or_default();
        eprintln!(
            "trial {trial}, {}: exits {unchanged} and {status}, found: {is_found}; {said}",
            cause.name
        );
        if !is_found {
            eprintln!("{}", checked["cases"]);
        }
        tally.trials += 1;
        tally.false_alarms += usize::from(unchanged == 1);
        tally.undecided += usize::from(unchanged == 2);
        tally.detected += usize::from(status == 1 && is_found);
        tally.shares.extend(right.and_then(|it| it["cost"]["share"].as_f64()));
    }
    print(&causes, &truths, &tallies, slower)
}

fn print(causes: &[Cause], truths: &[Truth], tallies: &[Tally], slower: f64) -> Result<()> {
    println!("\n### One slower draw, on {}", truths[0].device);
    let row = |((cause, truth), tally): ((&Cause, &Truth), &Tally)| {
        let shares = tally.shares.iter().map(|share| 100.0 * share);
        let (least, most) =
            (shares.clone().fold(f64::NAN, f64::min), shares.fold(f64::NAN, f64::max));
        [
            cause.name.to_owned(),
            truth.savings[0].name.clone(),
            format!("{:.1}%", 100.0 * added_share(truth)),
            format!("{least:.1} to {most:.1}%"),
            format!("{} of {}", tally.detected, tally.trials),
        ]
    };
    let headings = ["Cause", "Draw", "Truly adds", "`check` said", "Failed, naming draw and cause"];
    report::table(headings, causes.iter().zip(truths).zip(tallies).map(row));
    let total = |of: fn(&Tally) -> usize| tallies.iter().map(of).sum::<usize>();
    let (trials, detected) = (total(|it| it.trials), total(|it| it.detected));
    let (alarms, undecided) = (total(|it| it.false_alarms), total(|it| it.undecided));
    println!(
        "{} of the {} checks asked for another recording.\n",
        total(|it| it.repeated),
        2 * trials
    );
    let mut targets = Targets::default();
    let is_near = |truth| (100.0 * added_share(truth) / slower - 1.0).abs() <= PLANTED_WITHIN;
    targets.check(
        &format!("Each cause truly adds {slower}%, to within a fifth of that"),
        truths.iter().all(is_near),
    );
    let unchanged = format!(
        "{alarms} false alarms and {undecided} \"cannot tell\" in {trials} unchanged builds"
    );
    targets.check(
        &format!("At most 1 in 20 does not pass ({unchanged})"),
        20 * (alarms + undecided) <= trials,
    );
    targets.check(
        &format!("At least 19 in 20 are found ({detected} of {trials})"),
        20 * detected >= 19 * trials,
    );
    targets.finish()
}
