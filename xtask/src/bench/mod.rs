//! `cargo xtask bench`

mod accuracy;
mod compare;
#[cfg(target_os = "linux")]
mod faults;
mod findings;
mod gles;
#[cfg(unix)]
mod growth;
mod http;
#[cfg(unix)]
mod import;
mod many_snapshots;
mod programs;
#[cfg(target_os = "linux")]
mod recording;
mod report;
mod server;
mod synthetic;
#[cfg(target_os = "linux")]
mod telemetry;
mod trace;
mod ui;
#[cfg(unix)]
mod usage;
mod zoo;

use anyhow::Result;

/// Run a benchmark and print its figures as Markdown
#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    benchmark: Benchmark,
}

#[derive(clap::Subcommand)]
enum Benchmark {
    Accuracy(accuracy::Args),
    #[cfg(target_os = "linux")]
    Faults(faults::Args),
    Findings(findings::Args),
    Gles(gles::Args),
    Regressions(compare::regressions::Args),
    Pairing(compare::pairing::Args),
    Spikes(compare::spikes::Args),
    #[cfg(unix)]
    Import(import::Args),
    Trace(trace::Args),
    Ui(ui::Args),
    Server(server::Args),
    ManySnapshots(many_snapshots::Args),
    #[cfg(unix)]
    Growth(growth::Args),
    #[cfg(target_os = "linux")]
    Telemetry(telemetry::Args),
    #[cfg(target_os = "linux")]
    Idle(recording::idle::Args),
    #[cfg(target_os = "linux")]
    Memory(recording::memory::Args),
    #[cfg(target_os = "linux")]
    CaptureTime(recording::latency::Args),
    #[cfg(target_os = "linux")]
    CaptureGrowth(recording::growth::Args),
}

pub fn run(args: Args) -> Result<()> {
    match args.benchmark {
        Benchmark::Accuracy(args) => accuracy::run(args),
        #[cfg(target_os = "linux")]
        Benchmark::Faults(args) => faults::run(args),
        Benchmark::Findings(args) => findings::run(args),
        Benchmark::Gles(args) => gles::run(args),
        Benchmark::Regressions(args) => compare::regressions::run(args),
        Benchmark::Pairing(args) => compare::pairing::run(args),
        Benchmark::Spikes(args) => compare::spikes::run(args),
        #[cfg(unix)]
        Benchmark::Import(args) => import::run(args),
        Benchmark::Trace(args) => trace::run(args),
        Benchmark::Ui(args) => ui::run(args),
        Benchmark::Server(args) => server::run(args),
        Benchmark::ManySnapshots(args) => many_snapshots::run(args),
        #[cfg(unix)]
        Benchmark::Growth(args) => growth::run(args),
        #[cfg(target_os = "linux")]
        Benchmark::Telemetry(args) => telemetry::run(args),
        #[cfg(target_os = "linux")]
        Benchmark::Idle(args) => recording::idle::run(args),
        #[cfg(target_os = "linux")]
        Benchmark::Memory(args) => recording::memory::run(args),
        #[cfg(target_os = "linux")]
        Benchmark::CaptureTime(args) => recording::latency::run(args),
        #[cfg(target_os = "linux")]
        Benchmark::CaptureGrowth(args) => recording::growth::run(args),
    }
}

#[cfg(test)]
mod tests {
    use clap::Args;

    #[test]
    fn the_arguments_are_consistent() {
        super::Args::augment_args(clap::Command::new("bench")).debug_assert();
    }
}
