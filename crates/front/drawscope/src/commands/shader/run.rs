//! `drawscope shader run`

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, value_parser};
use drawscope_service::Update;
use drawscope_service::record::catch_interrupts;
use drawscope_service::shader::{
    self, Candidate, Element, Files, RunRequest, Runs, Settings, Slot, TARGET_ENVIRONMENTS,
    Tolerance,
};

use super::{report, show_notes};
use crate::commands::one_of;
use crate::commands::record::seconds;
use crate::context::Context;
use crate::terminal::clean_lines;

const COMPARE_FOR: Duration = Duration::from_secs(2);
const PATIENCE: Duration = Duration::from_secs(300);
const MOST_RUNS: i64 = 10_000_000;

/// Replay an extracted module and time it, alone or against another shader
#[derive(clap::Args)]
#[command(group(ArgGroup::new("reference").multiple(true)))]
pub struct Args {
    /// The module: SPIR-V, binary or as text
    #[arg(short, long, value_name = "MODULE")]
    input: PathBuf,
    /// Its data [default: MODULE.buffers if that exists, else zeros]
    #[arg(short, long, value_name = "FILE")]
    buffers: Option<PathBuf>,
    /// Ignore the module's StartCounter and StopCounter instructions
    #[arg(short = 'c', long)]
    no_counters: bool,
    /// What to assemble text for [default: the version in its header, else vulkan1.3]
    #[arg(short = 'e', long, value_name = "ENV")]
    target_env: Option<String>,
    /// Dispatches to warm up with
    #[arg(short = 'm', long, value_name = "N", default_value = "0", value_parser = value_parser!(u32).range(..=MOST_RUNS))]
    cold: u32,
    /// Dispatches to time; 0 only builds the pipeline [default: 1]
    #[arg(short = 'n', long, value_name = "N", value_parser = value_parser!(u32).range(..=MOST_RUNS))]
    hot: Option<u32>,
    /// Warm up, then time as many dispatches as fit [default with --compare: 2]
    #[arg(long, value_name = "SECONDS", value_parser = seconds, conflicts_with = "hot")]
    measure_for: Option<Duration>,
    /// Write this binding to MODULE.SET.BINDING.buffer afterwards; may be repeated
    #[arg(short, long, value_name = "SET.BINDING")]
    output: Vec<Slot>,
    /// The queue's global priority, from 0 (low) to 3 (realtime)
    #[arg(short, long, value_name = "N")]
    priority: Option<u32>,
    /// Also print the module, what it describes, and what the device enabled
    #[arg(short, long)]
    verbose: bool,
    /// A device's number from 0, or a part of its name [default: the first that is no CPU]
    #[arg(long, value_name = "DEVICE", value_parser = NonEmptyStringValueParser::new())]
    device: Option<String>,
    /// Run it on an Android device, through adb; --device then gives that device's serial
    #[arg(long)]
    android: bool,
    /// Let each dispatch see what the one before wrote
    #[arg(long, conflicts_with = "reference")]
    no_restore: bool,
    /// Compare outputs and speed with this shader: GLSL, HLSL or SPIR-V
    #[arg(long, value_name = "OTHER", group = "reference")]
    compare: Option<PathBuf>,
    /// The other shader's group counts, if its workgroups have another size
    #[arg(long, value_name = "X[,Y[,Z]]", requires = "compare", value_parser = groups)]
    compare_groups: Option<[u32; 3]>,
    /// Check the outputs against this buffers file, such as MODULE.outputs
    #[arg(long, value_name = "FILE", group = "reference")]
    expect: Option<PathBuf>,
    /// Let floats differ by this much
    #[arg(long, value_name = "AMOUNT", requires = "reference", value_parser = amount)]
    tolerance: Option<f64>,
    /// Let floats differ by this share of their size, such as 1e-5
    #[arg(long, value_name = "SHARE", requires = "reference", value_parser = amount)]
    relative_tolerance: Option<f64>,
    /// How to read a buffer that holds several kinds of number [default: compare it exactly]
    #[arg(long = "as", value_name = "TYPE", requires = "reference")]
    #[arg(value_parser = one_of([("f16", Element::F16), ("f32", Element::F32), ("f64", Element::F64)]))]
    mixed_as: Option<Element>,
    /// Run a shader that spirv-val rejects
    #[arg(long)]
    no_validate: bool,
    /// When to give a shader up [default: 300, beyond --measure-for]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
}

pub fn run(args: Args, context: &Context) -> Result<()> {
    let (target, unknown): (Vec<_>, Vec<_>) =
        args.target_env.into_iter().partition(|name| TARGET_ENVIRONMENTS.contains(&name.as_str()));
    show_notes(
        unknown
            .iter()
            .map(|name| format!("{name} is no target environment, so the default is used")),
        context,
    );
    let files = Files {
        module: args.input,
        target: target.into_iter().next(),
        buffers: args.buffers,
        expected: args.expect,
    };
    let extraction = files.load()?;
    let assembly = (args.verbose && !context.json)
        .then(|| extraction.assembly().unwrap_or_else(|cause| cause + "\n"));

    let candidate = args.compare.map(|path| Candidate::read(&path, args.compare_groups));
    let candidate = candidate.transpose().map_err(|cause| anyhow!(cause))?;
    let measure_for =
        args.measure_for.or((args.hot.is_none() && candidate.is_some()).then_some(COMPARE_FOR));
    let (place, device) = match args.android {
        true => (shader::Place::Android { serial: args.device }, None),
        false => (shader::Place::Here, args.device),
    };
    let request = RunRequest {
        settings: Settings {
            device,
            priority: args.priority,
            cold_runs: args.cold,
            hot_runs: measure_for.map_or(Runs::Count(args.hot.unwrap_or(1)), Runs::For),
            restores: !args.no_restore,
            counts_sections: !args.no_counters,
            timeout: args.timeout.unwrap_or(PATIENCE + 2 * measure_for.unwrap_or_default()),
        },
        outputs: args.output,
        candidate,
        tolerance: Tolerance {
            absolute: args.tolerance,
            relative: args.relative_tolerance,
            mixed_as: args.mixed_as,
        },
        validates: !args.no_validate,
    };
    context.progress()(Update::Stage("Running the shader"));
    let report = shader::run(extraction, &files.module, request, place, catch_interrupts()?)?;
    show_notes(&report.notes, context);
    context.print(&report, |it| {
        let details = assembly.map(|assembly| clean_lines(&assembly) + "\n" + &report::setting(it));
        details.unwrap_or_default() + &report::text(it)
    })
}

fn groups(text: &str) -> Result<[u32; 3], &'static str> {
    let counts: Option<Vec<u32>> =
        text.split([',', '.', 'x']).map(|it| it.trim().parse().ok()).collect();
    match counts.as_deref() {
        Some(&[x]) => Ok([x, 1, 1]),
        Some(&[x, y]) => Ok([x, y, 1]),
        Some(&[x, y, z]) => Ok([x, y, z]),
        _ => Err("expected one to three whole numbers, such as 64,4"),
    }
}

fn amount(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|it: &f64| it.is_finite() && *it >= 0.0);
    number.ok_or("expected a number from 0, such as 0.001 or 1e-5")
}
