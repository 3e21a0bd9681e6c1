//! The command line.

use std::path::PathBuf;

use clap::{ArgGroup, Parser, ValueEnum, value_parser};

use crate::{category::Problem, regression::Regression, scenes::DrawLength, spike::SpikeCause};

/// Draws a scene offscreen, one submit a frame, until it is ended.
#[derive(Parser)]
#[command(name = "drawscope-demo", version)]
#[command(group(ArgGroup::new("report").conflicts_with_all(["frames", "screenshot", "checksum"])))]
pub struct Options {
    #[arg(long, value_enum, default_value = "valley")]
    pub scene: SceneName,
    /// The valley's planted problems: all, none, or some of shader,texture,geometry,overdraw
    #[arg(long, value_name = "LIST", default_value = "all", value_parser = parse_problems)]
    pub problems: ProblemList,
    /// How long the heavy draws of the blended and opaque scenes are
    #[arg(long, value_enum, default_value = "long")]
    pub draws: DrawLength,
    /// Picture size [default: chosen for the scene and the device]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<[u32; 2]>,
    /// Multiplies the work in the planted problems and the heavy draws
    #[arg(long, value_name = "FACTOR", default_value = "1", value_parser = parse_load)]
    pub load: f32,
    /// Use this factor for one planted problem, in place of --load; --time-fixes then times only it
    #[arg(long, value_name = "PROBLEM=FACTOR", value_parser = parse_load_of)]
    pub load_of: Option<(Problem, f32)>,
    /// Make one draw of the blended scene slower; --time-fixes then times undoing that
    #[arg(long, value_enum, value_name = "CAUSE")]
    pub regress: Option<Regression>,
    /// How much slower, in the units of the cause
    #[arg(long, value_name = "AMOUNT", default_value = "50", requires = "regress")]
    #[arg(value_parser = value_parser!(u32).range(1..=100_000))]
    pub regress_by: u32,
    /// Add this many small draws to the main pass
    #[arg(long, value_name = "N", default_value = "0", value_parser = value_parser!(u32).range(..=200_000))]
    pub crowd: u32,
    /// Insert, remove or move this many in a hundred of the draws
    #[arg(long, value_name = "PERCENT", default_value = "0", value_parser = value_parser!(u8).range(..=50))]
    pub edit: u8,
    /// Chooses the draws for --edit
    #[arg(long, value_name = "N", default_value = "1")]
    pub seed: u32,
    /// Make one frame slow, for this reason
    #[arg(long, value_enum, value_name = "CAUSE")]
    pub spike: Option<SpikeCause>,
    /// Which frame that is, counted from 1
    #[arg(long, value_name = "N", default_value = "250", requires = "spike")]
    pub spike_frame: u64,
    /// Stop after this many frames [default: 1 with --screenshot or --checksum, else never]
    #[arg(long, value_name = "N", value_parser = value_parser!(u64).range(1..))]
    pub frames: Option<u64>,
    /// Advance time by 1/30 s a frame; without this, all frames are identical
    #[arg(long)]
    pub animate: bool,
    /// Leave out debug labels, object names and the names in shaders
    #[arg(long)]
    pub no_labels: bool,
    /// End each frame with the debug label that XR runtimes use
    #[arg(long)]
    pub xr_label: bool,
    /// Save the last frame as a PNG file
    #[arg(long, value_name = "FILE")]
    pub screenshot: Option<PathBuf>,
    /// Print a hash of each image and buffer that the last frame wrote
    #[arg(long)]
    pub checksum: bool,
    /// Print the median time from one frame to the next, at the end
    #[arg(long, requires = "frames")]
    pub pace: bool,
    /// Print each draw's name, category and planted problem, as JSON
    #[arg(long, group = "report")]
    pub describe: bool,
    /// Measure what the fix of each planted problem gains, as JSON
    #[arg(long, group = "report")]
    pub time_fixes: bool,
    /// Measure what leaving out each draw saves, as JSON
    #[arg(long, group = "report")]
    pub truth: bool,
    /// Timed pairs for each figure of --time-fixes and --truth
    #[arg(long, value_name = "N", default_value = "31")]
    #[arg(value_parser = value_parser!(u32).range(6..=10_000))]
    pub rounds: u32,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum SceneName {
    /// A frame of a mobile game, with planted problems
    Valley,
    /// One pass of 40 blended draws, five of them heavy
    Blended,
    /// One pass of 40 depth-tested draws, five of them heavy and one mostly hidden
    Opaque,
}

#[derive(Clone)]
pub struct ProblemList(pub Vec<Problem>);

fn parse_problems(text: &str) -> Result<ProblemList, String> {
    let named = match text {
        "all" => Problem::value_variants().to_vec(),
        "none" => Vec::new(),
        _ => (text.split(','))
            .map(|name| Problem::from_str(name.trim(), true))
            .collect::<Result<_, _>>()
            .map_err(|_| "expected all, none, or some of shader,texture,geometry,overdraw")?,
    };
    Ok(ProblemList(
        Problem::value_variants().iter().copied().filter(|it| named.contains(it)).collect(),
    ))
}

fn parse_size(text: &str) -> Result<[u32; 2], &'static str> {
    let side = |text: &str| text.parse().ok().filter(|side| (64..=8192).contains(side));
    text.split_once(['x', 'X'])
        .and_then(|(width, height)| Some([side(width)?, side(height)?]))
        .ok_or("expected a size such as 1280x720, each side from 64 to 8192")
}

fn parse_load(text: &str) -> Result<f32, &'static str> {
    let load = text.parse().ok().filter(|load| (0.05..=16.0).contains(load));
    load.ok_or("expected a number from 0.05 to 16")
}

fn parse_load_of(text: &str) -> Result<(Problem, f32), &'static str> {
    let (name, load) = text.split_once('=').unwrap_or((text, ""));
    let problem = Problem::from_str(name, true)
        .map_err(|_| "expected shader, texture, geometry or overdraw, then = and a factor")?;
    Ok((problem, parse_load(load)?))
}
