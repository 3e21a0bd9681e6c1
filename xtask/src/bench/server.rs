//! `cargo xtask bench server`

use std::path::{self, PathBuf};
use std::process::Command;

use anyhow::{Result, ensure};
use serde_json::Value;

use super::http::{Server, median, milliseconds};
use super::programs::{build_drawscope, read_json};
use super::report::{self, Targets};
use super::synthetic::write_draws;

const DRAWS: [u64; 2] = [10_000, 100_000];
/// Each route, and the most milliseconds that it may take. Snapshot 1 is the smaller.
const ROUTES: [(&str, f64); 12] = [
    ("draw_calls?snapshot_id=1&limit=100&offset=5000", 10.0),
    ("draw_calls?snapshot_id=1&limit=100&sort=cost&order=desc&search=mesh+7", 10.0),
    ("draws/5000?snapshot_id=1", 10.0),
    ("dc/5000?snapshot_id=1", 10.0),
    ("overview?snapshot_id=1", 50.0),
    ("available_metrics?snapshot_id=1", 50.0),
    ("clock_correlation?snapshot_id=1", 50.0),
    ("label_correlations?snapshot_id=1", 50.0),
    ("label_agg?snapshot_id=1&agg=median", 50.0),
    ("label_agg_multi?snapshot_id=1", 50.0),
    ("label_metrics?snapshot_id=1", 50.0),
    ("draw_columns?snapshot_id=2", 1000.0),
];

/// Time the server's start and its routes, on 10,000 draws with every counter and on 100,000
#[derive(clap::Args)]
pub struct Args {
    /// The drawscope binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    drawscope: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let drawscope = path::absolute(args.drawscope.map_or_else(build_drawscope, Ok)?)?;
    let scratch = tempfile::tempdir()?;
    let command = || {
        let mut command = Command::new(&drawscope);
        command.current_dir(scratch.path()).args(["--project-dir", "project"]);
        command
    };
    let sql = "SELECT name FROM pragma_table_info('metrics') WHERE pk = 0";
    let counters: Vec<Value> = read_json(command().args(["query", "--json", sql]))?;
    let counters: Vec<&str> = counters.iter().filter_map(|row| row["name"].as_str()).collect();
    for (draws, counters) in DRAWS.into_iter().zip([&counters[..], &counters[..1]]) {
        let file = scratch.path().join(format!("{draws}.csv"));
        write_draws(&file, draws, counters, 0)?;
        let imported: Value = read_json(command().args(["import", "--json"]).arg(&file))?;
        ensure!(imported[0]["draw_count"] == draws, "the import gave {imported}");
    }

    let start = median(|| Server::start(command())?.get("data/snapshots"))?;
    let server = Server::start(command())?;
    let idle = median(|| server.get("jobs"))?;
    let (mut rows, mut checks) = (Vec::new(), Vec::new());
    for (route, most) in ROUTES {
        let path = format!("data/{route}");
        let fresh = Server::start(command())?;
        let first = milliseconds(|| fresh.get(&path))?;
        let later = median(|| fresh.get(&path))?;
        let ratio = format!("{:.0}", later / idle);
        rows.push([format!("`{route}`"), format!("{first:.1}"), format!("{later:.1}"), ratio]);
        checks.push((format!("`{route}` under {most} ms"), later < most));
    }
    println!("\nFrom the start to the first reply: {start:.1} ms. An empty reply: {idle:.2} ms.");
    report::table(["Route", "First (ms)", "Later (ms)", "Later / empty reply"], rows);
    let mut targets = Targets::default();
    targets.check("Start under 100 ms", start < 100.0);
    checks.iter().for_each(|(target, is_met)| targets.check(target, *is_met));
    targets.finish()
}
