//! `drawscope monitor`

mod list;
mod live;
mod tables;

use std::fs::File;
use std::io::{self, IsTerminal, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::mpsc::RecvTimeoutError;
use std::time::{Duration, Instant};

use anyhow::{Context as _, Result, bail, ensure};
use clap::builder::PossibleValuesParser;
use clap::{ValueEnum, value_parser};
use drawscope_service::Update;
use drawscope_service::record::catch_interrupts;
use drawscope_service::telemetry::{Batch, CounterFile, Machine, Metric, Monitor, Rates};

use self::live::LiveView;
use self::tables::{Csv, JsonLines};
use super::record::seconds;
use crate::Status;
use crate::context::Context;

const MOST_MS: u64 = 3_600_000;

/// Watch CPU, GPU, NPU, thermal and power figures, or write them to a file
#[derive(clap::Args)]
pub struct Args {
    /// Stop after this long [default: at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    duration: Option<Duration>,
    /// The time between samples
    #[arg(long, value_name = "MS", default_value = "250", value_parser = value_parser!(u64).range(1..=MOST_MS))]
    interval: u64,
    /// The time between writes, each with the samples since the last
    #[arg(long, value_name = "MS", default_value = "250", value_parser = value_parser!(u64).range(1..=MOST_MS))]
    stream: u64,
    /// Watch an Android device, through adb
    #[arg(long)]
    android: bool,
    /// The device's serial, if there are several
    #[arg(long, value_name = "SERIAL", requires = "android")]
    device: Option<String>,
    /// Only these backends [default: all but adsp and dummy]
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = PossibleValuesParser::new(Monitor::backend_names()))]
    backend: Vec<String>,
    /// Only these metrics: keys or their first words, as in gpu,cpu.*.load [default: all]
    #[arg(long, value_name = "KEYS", value_delimiter = ',')]
    metrics: Vec<String>,
    /// List what can be sampled, and why not the rest
    #[arg(long, conflicts_with_all = ["duration", "metrics", "format", "output"])]
    list: bool,
    /// [default: by the file's ending; else charts on a terminal, and CSV in a pipe]
    #[arg(long, value_enum)]
    format: Option<Format>,
    /// Write the samples to this file
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Format {
    Csv,
    /// JSON Lines, which --json gives too
    #[value(alias = "json")]
    Jsonl,
    /// Counter tracks; needs --output
    Perfetto,
}

trait Sink {
    fn take(&mut self, batch: &Batch, started_ns: i64) -> io::Result<()>;
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let [interval, streaming] = [args.interval, args.stream].map(Duration::from_millis);
    ensure!(
        args.duration.is_none_or(|duration| duration >= interval),
        "--duration is shorter than the --interval of {} ms, so there would be no sample",
        args.interval
    );
    let machine = if args.android {
        Machine::Android { serial: args.device.clone() }
    } else {
        Machine::Local
    };
    let monitor = Monitor::open(&machine, &args.backend)?;
    if args.list {
        context.print(&monitor.backends(), |backends| list::describe(backends))?;
        return Ok(Status::Fine);
    }
    let choice = monitor.telemetry.choose_matching(&args.metrics)?;
    let (mut sinks, is_live) = sinks(&args, context, &monitor, &choice.metrics)?;
    let note = |text: String| context.progress()(Update::Note(&format!("note: {text}")));
    monitor.warning.iter().cloned().for_each(note);
    for backend in monitor.backends().iter().filter(|_| !args.backend.is_empty()) {
        backend.unavailable.iter().for_each(|why| note(format!("{}: {why}", backend.backend)));
    }

    let cancel = catch_interrupts()?;
    let rates = Rates { streaming, ..Rates::every(interval) };
    let (sampler, batches) = monitor.telemetry.start(&choice, rates)?;
    let (started, started_ns, mut sampler) = (Instant::now(), sampler.started_ns(), Some(sampler));
    // Past the last sample that is due, and before the next.
    let end = args.duration.map(|it| started + it + (interval / 2).min(Duration::from_millis(50)));
    let (mut totals, mut lost) = (Default::default(), None);
    'reading: loop {
        let left = end.map(|end| end.saturating_duration_since(Instant::now()));
        let is_cancelled = cancel.load(Ordering::Relaxed);
        if sampler.is_some() && !is_cancelled {
            lost = monitor.lost();
        }
        let is_over = is_cancelled || lost.is_some() || left == Some(Duration::ZERO);
        if let Some(sampler) = sampler.take_if(|_| is_over) {
            totals = sampler.stop();
        }
        let batch = match batches
            .recv_timeout(left.unwrap_or(Duration::MAX).min(Duration::from_millis(250)))
        {
            Ok(batch) => batch,
            Err(RecvTimeoutError::Timeout) => continue,
            Err(RecvTimeoutError::Disconnected) => break,
        };
        for problem in batch.problems.iter().filter(|_| !is_live && monitor.lost().is_none()) {
            note(format!("{}: {}", problem.key, problem.reason));
        }
        for sink in &mut sinks {
            match sink.take(&batch, started_ns) {
                // A reader such as `head` has seen enough.
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => return Ok(Status::Fine),
                Err(error) => {
                    break 'reading lost = Some(format!("cannot write the samples: {error}"));
                }
                Ok(()) => {}
            }
        }
    }
    if totals.missed > 0 {
        note(format!(
            "{} samples were not taken: the machine was too busy or the --interval too short",
            totals.missed
        ));
    }
    if totals.dropped > 0 {
        note(format!("{} samples were dropped, since their reader fell behind", totals.dropped));
    }
    match lost {
        // Ctrl-C ends adb too.
        Some(reason) if !cancel.load(Ordering::Relaxed) => bail!(reason),
        _ if sampler.is_some() => bail!("the sampler stopped by itself"),
        _ => Ok(Status::Fine),
    }
}

/// Also returns whether the live view is among them.
fn sinks(
    args: &Args,
    context: &Context,
    monitor: &Monitor,
    metrics: &[Metric],
) -> Result<(Vec<Box<dyn Sink>>, bool)> {
    let text = |format, out: Box<dyn Write>| -> Result<Box<dyn Sink>> {
        Ok(match format {
            Format::Csv => Box::new(Csv::new(out, metrics)),
            Format::Jsonl => Box::new(JsonLines::new(out, metrics)),
            Format::Perfetto => bail!("--format perfetto needs --output FILE"),
        })
    };
    let is_terminal = io::stdout().is_terminal();
    let json = context.json.then_some(Format::Jsonl);
    let mut sinks = Vec::new();
    let on_stdout = match &args.output {
        Some(path) => {
            let format = args.format.or(format_of(path)).or(json).context(
                "cannot tell the format from the file's name: end it in .csv, .jsonl or .pftrace, \
                 or give --format",
            )?;
            sinks.push(if format == Format::Perfetto {
                Box::new(monitor.counter_file(path, metrics)?)
            } else {
                let file = File::create(path)
                    .with_context(|| format!("cannot write {}", path.display()))?;
                text(format, Box::new(file))?
            });
            json
        }
        None => {
            ensure!(json.is_none() || args.format.or(json) == json, "--json and --format disagree");
            args.format.or(json).or((!is_terminal).then_some(Format::Csv))
        }
    };
    let is_live = on_stdout.is_none() && is_terminal;
    sinks.extend(on_stdout.map(|format| text(format, Box::new(io::stdout()))).transpose()?);
    if is_live {
        sinks.push(Box::new(LiveView::new(monitor, metrics, !args.metrics.is_empty())));
    }
    Ok((sinks, is_live))
}

fn format_of(path: &Path) -> Option<Format> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "csv" => Some(Format::Csv),
        "jsonl" | "ndjson" | "json" => Some(Format::Jsonl),
        "pftrace" | "perfetto-trace" | "perfetto" | "trace" => Some(Format::Perfetto),
        _ => None,
    }
}

impl Sink for CounterFile {
    fn take(&mut self, batch: &Batch, _: i64) -> io::Result<()> {
        self.append(&batch.samples)
    }
}
