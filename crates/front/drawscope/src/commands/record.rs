//! `drawscope record`

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{io, thread};

use anyhow::{Result, bail};
use clap::builder::NonEmptyStringValueParser;
use clap::{ArgGroup, ValueEnum, value_parser};
use drawscope_capture::{Api, Boundary};
use drawscope_service::Update;
use drawscope_service::record::{
    AndroidLaunch, DEFAULT_MAX_BYTES, Options, RecordRequest, Recorded, RecordedSnapshot,
    ShaderReplacement, Trigger, catch_interrupts,
};

use crate::Status;
use crate::context::Context;
use crate::terminal::numbers::{counted, duration};
use crate::terminal::{clean, comparison};

/// Start an app, capture a frame, and measure what each draw costs
#[derive(clap::Args)]
#[command(group(ArgGroup::new("trigger")))]
pub struct Args {
    /// Capture this frame, counted from 1 [default: a steady frame past loading]
    #[arg(long, group = "trigger", value_name = "N", value_parser = value_parser!(u64).range(1..))]
    frame: Option<u64>,
    /// Capture the first frame after this long
    #[arg(long, group = "trigger", value_name = "SECONDS", value_parser = seconds)]
    after: Option<Duration>,
    /// Capture when you press Enter in this terminal
    #[arg(long, group = "trigger")]
    on_key: bool,
    /// Watch for a frame that takes over this many milliseconds, and say what made it slow
    #[arg(long, group = "trigger", value_name = "MS", value_parser = milliseconds)]
    #[arg(conflicts_with = "replace_shader")]
    on_spike: Option<Duration>,
    /// How many frames in a row, or how many spikes; each becomes a snapshot
    #[arg(long, value_name = "N", default_value = "1", value_parser = value_parser!(u32).range(1..=500))]
    frames: u32,
    /// The API to record [default: either, and Vulkan where OpenGL ES runs on it]
    #[arg(long, value_enum)]
    api: Option<ApiChoice>,
    /// What ends a frame
    #[arg(long, value_enum, default_value = "auto")]
    boundary: BoundaryChoice,
    /// The most time to spend measuring each frame [default: up to 30, by its length and noise]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    measure_for: Option<Duration>,
    /// How long the app may take to reach the frame [default: 300, and 60 to create a device]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    /// Record only the process with this id, or with this text in its name or arguments
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    process: Option<String>,
    /// Let the app go on afterwards
    #[arg(long)]
    keep_running: bool,
    /// The snapshot's name [default: the app's]
    #[arg(long, value_name = "TEXT", value_parser = NonEmptyStringValueParser::new())]
    name: Option<String>,
    /// File the snapshot under this project
    #[arg(long, value_name = "NAME")]
    project: Option<String>,
    /// File the snapshot under this version, which is a point on the project's trend
    #[arg(long, value_name = "NAME")]
    version: Option<String>,
    /// Also write the capture to this file; with --frames, each frame's number is added
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Time your own GLSL, HLSL or SPIR-V in place of the shader with this id; may be repeated
    #[arg(long, value_name = "ID=FILE", value_parser = replacement)]
    replace_shader: Vec<ShaderReplacement>,
    /// The most data to keep of a frame, in MiB or as 800K or 2G; pictures go first [default: 512M]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    max_size: Option<u64>,
    /// How much of that may be dispatches' buffers and images, for `shader extract` [default: 1/8]
    #[arg(long, value_name = "SIZE", value_parser = size)]
    dispatch_data: Option<u64>,
    /// Load the layer from this folder, and not the built-in one
    #[arg(long, value_name = "DIR")]
    layer_dir: Option<PathBuf>,
    #[command(flatten)]
    android: super::android::AndroidArgs,
    /// Let every app on the Android device read the GPU's counters while this one is recorded
    #[arg(long, conflicts_with = "command")]
    open_counter_gate: bool,
    /// The app and its arguments
    #[arg(required_unless_present = "android", trailing_var_arg = true, value_name = "APP")]
    command: Vec<OsString>,
}

#[derive(Clone, Copy, ValueEnum)]
enum ApiChoice {
    Vulkan,
    Gles,
}

#[derive(Clone, Copy, ValueEnum)]
enum BoundaryChoice {
    /// A frame label, else a present, else a wait for the GPU
    Auto,
    Present,
    /// Every submit that draws or dispatches
    Submit,
    /// VK_EXT_frame_boundary, or the label that XR runtimes use
    Label,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let service = context.service()?;
    let cancel = catch_interrupts()?;
    let has_no_keys = Arc::new(AtomicBool::new(false));
    let trigger = if args.on_key {
        context.progress()(Update::Note("Press Enter here to capture."));
        Trigger::Flag(on_enter([Arc::clone(&has_no_keys), Arc::clone(&cancel)]))
    } else if let Some(limit) = args.on_spike {
        Trigger::Spike(limit)
    } else {
        args.frame.map(Trigger::Frame).or(args.after.map(Trigger::After)).unwrap_or_default()
    };
    let request = RecordRequest {
        command: args.command,
        android: (args.android.launch(args.layer_dir.clone()))
            .map(|app| AndroidLaunch { opens_counter_gate: args.open_counter_gate, ..app }),
        options: Options {
            trigger,
            frames: args.frames,
            measure_for: args.measure_for,
            timeout: args.timeout,
            name: args.name,
            project: args.project.map(|name| name.trim().to_owned()),
            version: args.version.map(|name| name.trim().to_owned()),
            max_bytes: args.max_size.unwrap_or(DEFAULT_MAX_BYTES),
            dispatch_bytes: args.dispatch_data,
            replacements: args.replace_shader,
            only_replacements: false,
            cancel,
        },
        boundary: match args.boundary {
            BoundaryChoice::Auto => None,
            BoundaryChoice::Present => Some(Boundary::Present),
            BoundaryChoice::Submit => Some(Boundary::Submit),
            BoundaryChoice::Label => Some(Boundary::Label),
        },
        api: args.api.map(|api| match api {
            ApiChoice::Vulkan => Api::Vulkan,
            ApiChoice::Gles => Api::Gles,
        }),
        process: args.process,
        keep_running: args.keep_running,
        output: args.output,
        layer_dir: args.layer_dir,
    };
    let recorded = match service.record(&request, &context.progress()) {
        Err(_) if has_no_keys.load(Ordering::Relaxed) => {
            bail!("--on-key waits for Enter, but standard input has ended")
        }
        recorded => recorded?,
    };
    context.print(&recorded.snapshots, |snapshots| {
        let next = match &snapshots[..] {
            [.., normal, spike] if spike.spike.is_some() => {
                let ids = (normal.added.snapshot_id, spike.added.snapshot_id);
                format!("See all that differs with `drawscope diff {} {}`.", ids.0, ids.1)
            }
            _ => "See what it costs with `drawscope top`.".to_owned(),
        };
        snapshots.iter().map(describe).collect::<String>() + &next
    })?;
    Ok(status(&recorded, context))
}

/// Says what fell short.
pub fn status(recorded: &Recorded, context: &Context) -> Status {
    let status =
        context.status_after(recorded.snapshots.iter().flat_map(|it| &it.added.failed_stages));
    recorded.shortfall.as_ref().map_or(status, |shortfall| {
        context.error(shortfall);
        Status::Failed
    })
}

fn describe(snapshot: &RecordedSnapshot) -> String {
    let added = &snapshot.added;
    let kind = if added.partial.is_some() { "partial snapshot" } else { "snapshot" };
    let mut text = format!("Recorded {kind} {}: {}", added.snapshot_id, clean(&added.name));
    text.extend(snapshot.frame_number.map(|number| format!(", frame {number}")));
    let passes = counted(snapshot.pass_count, "pass", "passes");
    let draws = counted(added.draw_count - snapshot.dispatch_count, "draw", "draws");
    let dispatches = counted(snapshot.dispatch_count, "dispatch", "dispatches");
    text += &match snapshot.dispatch_count {
        0 => format!(", {draws} in {passes}"),
        all if all == added.draw_count => format!(", {dispatches} in {passes}"),
        _ => format!(", {draws} and {dispatches} in {passes}"),
    };
    text.extend(snapshot.gpu_ns.map(|ns| format!(", {}", duration(ns))));
    text.extend(snapshot.file.as_ref().map(|file| format!("\n  written to {}", clean(file))));
    text.extend(added.throttled.as_ref().map(|why| format!("\n  throttled: {}", clean(why))));
    text + "\n" + &snapshot.spike.as_ref().map(comparison::spike).unwrap_or_default()
}

/// A flag that a line on standard input sets. If none can ever come, `otherwise` are set.
fn on_enter(otherwise: [Arc<AtomicBool>; 2]) -> Arc<AtomicBool> {
    let pressed = Arc::new(AtomicBool::new(false));
    let flag = Arc::clone(&pressed);
    thread::spawn(move || match io::stdin().read_line(&mut String::new()) {
        Ok(1..) => flag.store(true, Ordering::Relaxed),
        _ => otherwise.iter().for_each(|flag| flag.store(true, Ordering::Relaxed)),
    });
    pressed
}

pub fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.0..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("expected a number of seconds from 0 to 1000000")
}

fn milliseconds(text: &str) -> Result<Duration, &'static str> {
    let number = text.trim().trim_end_matches("ms").trim_end().parse().ok();
    let seconds = number.filter(|ms| (0.001..=1e6).contains(ms)).map(|ms: f64| ms / 1e3);
    seconds.map(Duration::from_secs_f64).ok_or("expected milliseconds, from 0.001 to 1000000")
}

fn size(text: &str) -> Result<u64, &'static str> {
    let text = text.to_ascii_uppercase();
    let (number, unit) = text.split_at(text.find(char::is_alphabetic).unwrap_or(text.len()));
    let shift = match unit {
        "B" => Some(0),
        "K" | "KB" | "KIB" => Some(10),
        "" | "M" | "MB" | "MIB" => Some(20),
        "G" | "GB" | "GIB" => Some(30),
        _ => None,
    };
    let number = number.trim().parse::<f64>().ok().filter(|number| *number >= 0.0);
    let bytes = number.zip(shift).map(|(number, shift)| (number * f64::from(1 << shift)) as u64);
    bytes.ok_or("expected a size such as 800K, 200M or 2G")
}

fn replacement(text: &str) -> Result<ShaderReplacement, &'static str> {
    let parsed = text.split_once('=').filter(|(_, path)| !path.is_empty());
    parsed
        .and_then(|(id, path)| {
            Some(ShaderReplacement { shader_id: id.parse().ok()?, path: path.into() })
        })
        .ok_or("expected a shader's id as `drawscope show` gives it, then = and a file")
}
