//! `drawscope trace`

use std::ffi::OsString;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use drawscope_service::record::catch_interrupts;
use drawscope_service::trace::{TraceRequest, TraceSummary, Traced, trace};
use indicatif::HumanBytes;

use super::record::seconds;
use crate::Status;
use crate::context::{Context, LAYERS};
use crate::terminal::clean;
use crate::terminal::layout::{Table, heading, terminal_width, wrap};
use crate::terminal::numbers::{count, counted, duration, percent};

/// Run an app, and write a Perfetto trace of its Vulkan calls, dispatches and render passes
#[derive(clap::Args)]
pub struct Args {
    /// The trace, which ui.perfetto.dev opens
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// End the app after this long [default: when it ends, or at Ctrl-C]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    duration: Option<Duration>,
    /// How many shaders and passes to list; --json has them all
    #[arg(short = 'n', long, value_name = "N", default_value = "10")]
    limit: usize,
    /// Load the layer from this folder, and not the built-in one
    #[arg(long, value_name = "DIR")]
    layer_dir: Option<PathBuf>,
    #[command(flatten)]
    android: super::android::AndroidArgs,
    /// The app and its arguments
    #[arg(required_unless_present = "android", trailing_var_arg = true, value_name = "APP")]
    command: Vec<OsString>,
}

pub fn run(args: Args, context: &Context) -> Result<Status> {
    let request = TraceRequest {
        command: args.command,
        android: args.android.launch(args.layer_dir.clone()),
        output: args.output,
        duration: args.duration,
        stop: catch_interrupts()?,
        layer_dir: args.layer_dir,
    };
    let traced = trace(LAYERS, &request, &context.progress())?;
    context.print(&traced, |traced| describe(traced, args.limit))?;
    Ok(Status::Fine)
}

fn describe(traced: &Traced, limit: usize) -> String {
    let summary = &traced.summary;
    let mut parts = vec![
        counted(summary.frame_count as usize, "frame", "frames"),
        counted(summary.dispatch_count as usize, "dispatch", "dispatches"),
        counted(summary.pass_count as usize, "render pass", "render passes"),
    ];
    parts.extend(summary.gpu_ns.map(|ns| format!("{} on the GPU", duration(ns as f64))));
    let mut text = format!(
        "Wrote {} ({}): {}\n",
        clean(&traced.file),
        HumanBytes(traced.bytes),
        parts.join(", ")
    );
    if summary.pipeline_count > 0 {
        let pipelines = counted(summary.pipeline_count as usize, "pipeline", "pipelines");
        text += &format!("Compiling {pipelines} took {}.\n", duration(summary.compile_ns as f64));
    }
    summary.notes.iter().for_each(|note| text += &wrap(&clean(note), 0));
    text + &shaders(summary, limit) + &passes(summary, limit)
}

fn shaders(summary: &TraceSummary, limit: usize) -> String {
    let of_several =
        summary.shaders.iter().any(|it| it.process_id != summary.shaders[0].process_id);
    let mut table = Table::new(COSTS.into_iter().chain([
        ">Its dispatchId",
        ">Process",
        "Shader",
        "Entry",
        "Name",
    ]));
    for it in summary.shaders.iter().take(limit) {
        table.row(costs(summary, it.count, it.gpu_ns, it.slowest_ns).into_iter().chain([
            it.slowest_dispatch_id.to_string(),
            it.process_id.filter(|_| of_several).map(|id| id.to_string()).unwrap_or_default(),
            clean(&it.shader),
            clean(&it.entry_point),
            clean(it.name.as_deref().unwrap_or_default()),
        ]));
    }
    let shown = summary.shaders.iter().take(limit);
    let uneven = shown.filter(|it| is_mostly_one_run(it.count, it.gpu_ns, it.slowest_ns));
    let names: Vec<_> = uneven.map(|it| clean(&it.shader)).collect();
    let mut text = section("Costliest shaders", table, limit, summary.shaders.len());
    if !names.is_empty() {
        let cause = "Some drivers compile a shader in its first run.";
        text +=
            &wrap(&format!("One run took most of the time of {}. {cause}", names.join(", ")), 2);
    }
    text
}

fn is_mostly_one_run(runs: u64, gpu_ns: u64, slowest_ns: u64) -> bool {
    runs >= 5 && slowest_ns > gpu_ns / 2
}

fn passes(summary: &TraceSummary, limit: usize) -> String {
    let mut table = Table::new(COSTS.into_iter().chain(["Pass", "Label"]));
    for it in summary.passes.iter().take(limit) {
        let names = [clean(&it.name), clean(it.label.as_deref().unwrap_or_default())];
        table.row(costs(summary, it.count, it.gpu_ns, it.slowest_ns).into_iter().chain(names));
    }
    section("Costliest passes", table, limit, summary.passes.len())
}

const COSTS: [&str; 5] = [">GPU time", ">Share", ">Runs", ">Mean", ">Slowest"];

fn costs(summary: &TraceSummary, runs: u64, gpu_ns: u64, slowest_ns: u64) -> [String; 5] {
    let (ns, all_ns) = (gpu_ns as f64, summary.gpu_ns.unwrap_or_default().max(1) as f64);
    [
        duration(ns),
        percent(ns / all_ns),
        count(runs),
        duration(ns / runs as f64),
        duration(slowest_ns as f64),
    ]
}

fn section(title: &str, table: Table, limit: usize, all: usize) -> String {
    if limit.min(all) == 0 {
        return String::new();
    }
    let mut table = table.without_empty_columns();
    terminal_width().map(|width| table.fit(width, &[]));
    let remark =
        if all > limit { format!("{limit} of {}", count(all as u64)) } else { String::new() };
    heading(title, &remark) + &table.render(2)
}

#[cfg(test)]
mod tests {
    use super::is_mostly_one_run;

    #[test]
    fn a_slow_run_stands_out_only_among_several() {
        assert!(is_mostly_one_run(180, 14_400, 13_800));
        assert!(!is_mostly_one_run(723, 10_200, 902));
        assert!(!is_mostly_one_run(1, 50, 50));
    }
}
