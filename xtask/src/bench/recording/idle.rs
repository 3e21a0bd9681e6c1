//! `cargo xtask bench idle`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;

use super::zoo::{self, ON_KEY, Way, Zoo, numbers};
use crate::bench::programs::find_or_build;
use crate::bench::report::{Targets, median, table};

const DRAWS: u32 = 10_000;
const FRAMES: usize = 24;
/// For frames of under a millisecond, so that they outlast the app's start and a passing load.
const SHORT_FRAMES: usize = 300;
const FRAME_NS: f64 = 1e9 / 60.0;
const MAX_ADDED_NS: f64 = 30.0;
const MAX_ADDED_SHARE: f64 = 0.02;
const LIMIT: Duration = Duration::from_secs(60);
/// So that a tool which hangs on a driver does not take the other figures with it.
const LIMIT_FOR_PEERS: Duration = Duration::from_secs(12);

/// Each is in the state in which it waits for a capture.
const WAYS: [(&str, Way); 5] = [
    ("No layer", Way::Alone),
    ("drawscope", ON_KEY),
    ("Mesa overlay", Way::Peer(&[(LAYERS, "VK_LAYER_MESA_overlay")], "MESA_overlay")),
    ("RenderDoc", Way::Peer(&[("ENABLE_VULKAN_RENDERDOC_CAPTURE", "1")], "renderdoc")),
    (
        "GFXReconstruct",
        Way::Peer(
            &[(LAYERS, "VK_LAYER_LUNARG_gfxreconstruct"), ("GFXRECON_CAPTURE_FRAMES", "1000000")],
            "gfxreconstruct",
        ),
    ),
];
const LAYERS: &str = "VK_INSTANCE_LAYERS";

/// What the layer adds to a command and a frame while it waits, beside other tools' layers
#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    zoo: zoo::Args,
    /// How often the app runs alone and under drawscope, in turn
    #[arg(long, value_name = "N", default_value = "5", value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// In how many of those rounds the other tools run too
    #[arg(long, value_name = "N", default_value = "1")]
    peer_rounds: u32,
    /// Which figures [default: both]
    #[arg(long, value_enum)]
    only: Option<Part>,
    /// Also measure the OpenGL ES layer, with this drawscope-zoo-gles binary
    #[arg(long, value_name = "PATH")]
    zoo_gles: Option<PathBuf>,
}

/// The logs of one way's rounds, or why it could not run.
struct Rounds {
    name: &'static str,
    logs: Result<Vec<String>>,
}

/// A column: one figure of one part of the run.
struct Figure {
    title: String,
    part: String,
    is_frame: bool,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Part {
    /// Over a stand-in that drops the draws, so that the driver's time does not drown the layer's
    Commands,
    Frames,
}

pub fn run(args: Args) -> Result<()> {
    let (zoo, rounds) = (Zoo::find(args.zoo)?, [args.rounds, args.peer_rounds]);
    let mut targets = Targets::default();
    if args.only != Some(Part::Frames) {
        commands(&zoo, rounds, &mut targets)?;
    }
    if args.only != Some(Part::Commands) {
        frames(&zoo, rounds, &mut targets)?;
    }
    if args.zoo_gles.is_some() {
        let mut zoo = zoo;
        zoo.program = find_or_build(args.zoo_gles, "drawscope-zoo-gles")?;
        println!("\n### OpenGL ES, {DRAWS} draws in a frame");
        let all = take_turns(&zoo, &WAYS[..2], |_| format!("draw_load {DRAWS} {FRAMES}"), rounds)?;
        let figures = [Figure::call("A call", "bare"), Figure::frame("A frame", "bare")];
        print::<3>(&all, &figures);
    }
    targets.finish()
}

fn commands(zoo: &Zoo, rounds: [u32; 2], targets: &mut Targets) -> Result<()> {
    let threads = std::thread::available_parallelism()?.get().clamp(2, 8);
    println!("\n### {DRAWS} draws in a frame, which do not reach the driver");
    let case = |way| {
        let frames = if let Way::Peer(..) = way { FRAMES } else { SHORT_FRAMES };
        format!("draw_load --draws={DRAWS} --frames={frames} --threads={threads} --drop-draws")
    };
    let all = take_turns(zoo, &WAYS, case, rounds)?;
    let several =
        |part| Figure::call(&format!("On {threads} threads"), &format!("{part}-{threads}"));
    let figures = [
        Figure::call("A command", "bare"),
        Figure::call("Into two buffers in turn", "threads-1"),
        several("threads"),
        Figure::call("A descriptor set", "sets-1"),
        several("sets"),
    ];
    print::<6>(&all, &figures);
    let [ns, on_one, on_all, ..] = figures.map(|it| it.added(&all[1], &all[0]));
    targets.check(&format!("At most {MAX_ADDED_NS} ns a command ({ns:.1})"), ns <= MAX_ADDED_NS);
    let target = format!("Also on {threads} threads ({on_all:.1}, against {on_one:.1} on one)");
    targets.check(&target, on_all <= MAX_ADDED_NS);
    Ok(())
}

fn frames(zoo: &Zoo, rounds: [u32; 2], targets: &mut Targets) -> Result<()> {
    let steps = calibrate(zoo)?;
    println!("\n### {DRAWS} draws in a frame, on the driver");
    let case = |_| format!("draw_load --draws={DRAWS} --frames={FRAMES} --steps={steps}");
    let all = take_turns(zoo, &WAYS, case, rounds)?;
    let figures = [
        Figure::call("A command", "bare"),
        Figure::frame("A frame of the draws alone", "bare"),
        Figure::frame("A frame of 1/60 s or more", if steps > 0 { "loaded" } else { "bare" }),
    ];
    print::<4>(&all, &figures);
    let share = figures[2].added(&all[1], &all[0]) / figures[2].of(&all[0]);
    let target = format!("At most 2% of a frame of 1/60 s or more ({:+.1}%)", 100.0 * share);
    targets.check(&target, share <= MAX_ADDED_SHARE);
    Ok(())
}

/// The steps of one more draw that brings the frame to [`FRAME_NS`], or 0 if it is that long.
fn calibrate(zoo: &Zoo) -> Result<u32> {
    let mut steps = 300.0;
    for _ in 0..3 {
        let case = format!("draw_load --draws={DRAWS} --frames=12 --steps={steps:.0}");
        let log = zoo.run(Way::Alone, &case, LIMIT)?.log;
        let frame_ns = |part| median(numbers(&log, part).skip(3).map(|it| it[2]).collect());
        let (bare, loaded) = (frame_ns("cost bare "), frame_ns("cost loaded "));
        if bare > FRAME_NS {
            return Ok(0);
        }
        // A load that is lost in the noise says only that it is far too small.
        steps = (steps * ((FRAME_NS - bare) / (loaded - bare).max(1.0)).min(100.0)).max(1.0);
    }
    Ok(steps as u32)
}

/// So that a drift in the machine's speed falls on all alike.
fn take_turns(
    zoo: &Zoo,
    ways: &[(&'static str, Way)],
    case: impl Fn(Way) -> String,
    [rounds, peer_rounds]: [u32; 2],
) -> Result<Vec<Rounds>> {
    let mut all: Vec<_> = ways.iter().map(|it| Rounds { name: it.0, logs: Ok(vec![]) }).collect();
    for round in 0..rounds {
        for ((_, way), rounds) in ways.iter().zip(&mut all) {
            let Ok(logs) = &mut rounds.logs else { continue };
            match way {
                Way::Peer(..) if round >= peer_rounds => {}
                Way::Peer(..) => match zoo.run(*way, &case(*way), LIMIT_FOR_PEERS) {
                    Ok(run) => logs.push(run.log),
                    Err(cause) => rounds.logs = Err(cause),
                },
                _ => logs.push(zoo.run(*way, &case(*way), LIMIT)?.log),
            }
        }
    }
    for rounds in &all {
        if let Err(cause) = &rounds.logs {
            println!("Skipped {}: {cause}", rounds.name);
        }
    }
    Ok(all)
}

impl Figure {
    fn call(title: &str, part: &str) -> Self {
        Self { title: format!("{title}, ns"), part: part.to_owned(), is_frame: false }
    }

    fn frame(title: &str, part: &str) -> Self {
        Self { title: format!("{title}, ms"), part: part.to_owned(), is_frame: true }
    }

    /// The median frame of each round.
    fn by_round(&self, rounds: &Rounds) -> Vec<f64> {
        let key = format!("cost {} ", self.part);
        let of_frame = |it: Vec<f64>| if self.is_frame { it[2] / 1e6 } else { it[1] / it[0] };
        let of_round = |log: &String| median(numbers(log, &key).map(of_frame).collect());
        rounds.logs.iter().flatten().map(of_round).collect()
    }

    fn of(&self, rounds: &Rounds) -> f64 {
        median(self.by_round(rounds))
    }

    /// Against the run alone of the same round, the least first.
    fn differences(&self, rounds: &Rounds, alone: &Rounds) -> Vec<f64> {
        let pairs = self.by_round(rounds).into_iter().zip(self.by_round(alone));
        let mut differences: Vec<f64> = pairs.map(|(with, without)| with - without).collect();
        differences.sort_by(f64::total_cmp);
        differences
    }

    fn added(&self, rounds: &Rounds, alone: &Rounds) -> f64 {
        median(self.differences(rounds, alone))
    }

    /// What a layer adds, with the range of the rounds.
    fn cell(&self, rounds: &Rounds, alone: &Rounds) -> String {
        if std::ptr::eq(rounds, alone) {
            return format!("{:.*}", 1 + usize::from(self.is_frame), self.of(alone));
        }
        let (scale, unit) = if self.is_frame { (100.0 / self.of(alone), "%") } else { (1.0, "") };
        let text = |value: f64| format!("{:+.1}{unit}", scale * value);
        match self.differences(rounds, alone)[..] {
            [] => "skipped".to_owned(),
            [only] => text(only),
            [least, .., most] => {
                format!("{} ({} to {})", text(self.added(rounds, alone)), text(least), text(most))
            }
        }
    }
}

/// `COLUMNS` counts the one with the names.
fn print<const COLUMNS: usize>(all: &[Rounds], figures: &[Figure]) {
    let figure = |column: usize| figures.get(column.checked_sub(1)?);
    let titles: [&str; COLUMNS] = std::array::from_fn(|at| figure(at).map_or("", |it| &it.title));
    let row = |rounds: &Rounds| {
        std::array::from_fn(|at| {
            figure(at).map_or(rounds.name.to_owned(), |it| it.cell(rounds, &all[0]))
        })
    };
    table(titles, all.iter().map(row));
}
