//! `cargo xtask bench many-snapshots`

use std::path::{self, Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::{Value, json};

use super::http::{Server, median, milliseconds};
use super::programs::{build_drawscope, read_json};
use super::report::{self, Targets};
use super::synthetic::write_draws;

const DRAWS: u64 = 2_000;
/// The baseline's snapshots, and those of each version.
const FEW: u64 = 10;
const COUNTERS: [&str; 3] = ["clocks", "fragments_shaded", "vertices_shaded"];
/// Each thing that is timed, and the most milliseconds that it may take.
const TIMED: [(&str, f64); 5] = [
    ("`drawscope list`", 50.0),
    ("`drawscope top`", 50.0),
    ("The server's list", 50.0),
    ("Opening one in the server: overview, findings, passes and every draw", 50.0),
    ("A trend across all versions", 200.0),
];

/// Time listing, opening and a trend in a project of many snapshots, beside one of ten
#[derive(clap::Args)]
pub struct Args {
    /// The drawscope binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    drawscope: Option<PathBuf>,
    /// Versions in the larger project, each with ten snapshots of 2,000 draws
    #[arg(long, value_name = "N", default_value_t = 100, value_parser = clap::value_parser!(u64).range(1..))]
    versions: u64,
}

pub fn run(args: Args) -> Result<()> {
    let drawscope = path::absolute(args.drawscope.map_or_else(build_drawscope, Ok)?)?;
    let (few, many) = (time_project(&drawscope, 1)?, time_project(&drawscope, args.versions)?);
    let rows = TIMED.iter().zip(few.iter().zip(many)).map(|((name, _), (few, many))| {
        [name.to_string(), format!("{few:.1}"), format!("{many:.1}"), format!("{:.1}", many / few)]
    });
    let heading = format!("{} snapshots, ms", args.versions * FEW);
    report::table(["", "10 snapshots, ms", &heading, "Ratio"], rows);
    let mut targets = Targets::default();
    for ((name, most), took) in TIMED.into_iter().zip(many) {
        targets.check(&format!("{name} under {most} ms"), took < most);
    }
    targets.finish()
}

fn time_project(drawscope: &Path, versions: u64) -> Result<[f64; TIMED.len()]> {
    let scratch = tempfile::tempdir()?;
    let command = || {
        let mut command = Command::new(drawscope);
        command.current_dir(scratch.path()).args(["--project-dir", "project"]);
        command
    };
    let project = fill(command, scratch.path(), versions)?;
    let run = |name: &str| -> Result<()> {
        let status = command().arg(name).stdout(Stdio::null()).status()?;
        ensure!(status.success(), "{name} failed");
        Ok(())
    };
    let server = Server::start(command())?;
    // Each is another snapshot, since the server keeps those that it has opened.
    let open = |index: u64| {
        let routes = ["overview", "findings", "passes", "draw_columns"];
        let id = 1 + index * versions;
        milliseconds(|| {
            routes.iter().try_for_each(|it| server.get(&format!("data/{it}?snapshot_id={id}")))
        })
    };
    let mut opening = (0..FEW).map(open).collect::<Result<Vec<_>>>()?;
    opening.sort_by(f64::total_cmp);
    Ok([
        median(|| run("list"))?,
        median(|| run("top"))?,
        median(|| server.get("data/snapshots"))?,
        opening[opening.len() / 2],
        median(|| server.get(&format!("data/trend?project_id={project}")))?,
    ])
}

/// Returns the id of the project that holds the versions.
fn fill(drawscope: impl Fn() -> Command, scratch: &Path, versions: u64) -> Result<String> {
    let server = Server::start(drawscope())?;
    let id = |made: Value| made["id"].as_str().map(str::to_owned).context("no id was given");
    let project = id(server.send("POST", "data/projects", &json!({"name": "Game"}))?)?;
    for version in 0..versions {
        let route = format!("data/projects/{project}/versions");
        let version_id =
            id(server.send("POST", &route, &json!({"name": format!("v{version}")}))?)?;
        let mut import = drawscope();
        import.args(["import", "--json"]);
        for seed in version * FEW..(version + 1) * FEW {
            let file = scratch.join(format!("{seed}.csv"));
            write_draws(&file, DRAWS, &COUNTERS, seed)?;
            import.arg(file);
        }
        for imported in read_json::<Vec<Value>>(&mut import)? {
            ensure!(imported["draw_count"] == DRAWS, "the import gave {imported}");
            let route = format!("data/snapshots/{}", imported["snapshot_id"]);
            server.send(
                "PATCH",
                &route,
                &json!({"project_id": project, "version_id": version_id}),
            )?;
        }
    }
    let trend = server.send("GET", &format!("data/trend?project_id={project}"), &Value::Null)?;
    let points = trend["series"][0]["points"].as_array().map_or(0, Vec::len);
    ensure!(points as u64 == versions, "the trend has {points} points, not {versions}");
    Ok(project)
}
