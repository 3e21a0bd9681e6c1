//! `cargo xtask bench server`

use std::fmt::Write as _;
use std::fs;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::path::{self, Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use super::programs::{build_drawscope, read_json};
use super::report::{self, Targets};

const DRAWS: [u64; 2] = [10_000, 100_000];
const RUNS: usize = 21;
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

struct Server {
    process: Child,
    address: String,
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
        write_draws(&file, draws, counters)?;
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

/// As `export --format csv` writes them, with values that are the same in every run.
fn write_draws(file: &Path, draws: u64, counters: &[&str]) -> Result<()> {
    let columns = "api_id,draw_index,api_name,kind,pass_id,markers,pipeline_id,vertex_count";
    let mut text = format!("{columns},{}\n", counters.join(","));
    for index in 0..draws {
        let (pass, pipeline) = (index * 20 / draws, index % 500);
        let group = ["Shadow", "Terrain", "Character", "Particles", "UI"][index as usize % 5];
        let marker = format!(r#""[""{group}"",""mesh {}""]""#, index % 3000);
        write!(text, "{},{index},vkCmdDraw,draw,{pass},{marker},{pipeline},36", index + 1)?;
        let mut values = blake3::Hasher::new().update(&index.to_le_bytes()).finalize_xof();
        for name in counters {
            let mut bytes = [0; 2];
            values.fill(&mut bytes);
            let value = u16::from_le_bytes(bytes);
            write!(text, ",{}", if name.ends_with("_pct") { value % 101 } else { value })?;
        }
        text.push('\n');
    }
    Ok(fs::write(file, text)?)
}

impl Server {
    fn start(mut drawscope: Command) -> Result<Self> {
        let process = drawscope.args(["serve", "--port", "0"]).stdout(Stdio::piped()).spawn()?;
        let mut server = Self { process, address: String::new() };
        let mut line = String::new();
        BufReader::new(server.process.stdout.as_mut().context("no output")?)
            .read_line(&mut line)?;
        let address = line.trim().strip_prefix("Serving http://");
        server.address = address.context("the server did not start")?.to_owned();
        Ok(server)
    }

    /// On a connection of its own, to the last byte.
    fn get(&self, route: &str) -> Result<()> {
        let mut stream = TcpStream::connect(&self.address)?;
        let request =
            format!("GET /api/{route} HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
        stream.write_all(request.as_bytes())?;
        let mut reply = String::new();
        stream.read_to_string(&mut reply)?;
        let is_empty = route != "jobs" && reply.contains("\"data\":[]");
        ensure!(reply.starts_with("HTTP/1.1 200") && !is_empty, "{route} gave {reply}");
        Ok(())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill().and_then(|()| self.process.wait());
    }
}

fn milliseconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    work().map(|()| started.elapsed().as_secs_f64() * 1e3)
}

fn median(work: impl Fn() -> Result<()>) -> Result<f64> {
    let mut times = (0..RUNS).map(|_| milliseconds(&work)).collect::<Result<Vec<_>>>()?;
    times.sort_by(f64::total_cmp);
    Ok(times[RUNS / 2])
}
