//! `cargo xtask bench ui`

use std::path::{self, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::programs::{build_drawscope, read_json};
use super::report::{Targets, table};
use crate::web;

/// How fast the web UI opens and sorts 100,000 draws, beside 1,000
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The drawscope binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    drawscope: Option<PathBuf>,
}

/// What `web/bench/draws.js` prints for each frame.
#[derive(Deserialize)]
struct Times {
    draws: u32,
    first_open_ms: f64,
    open_ms: f64,
    overview_ms: f64,
    sort_by_time_ms: f64,
    sort_by_name_ms: f64,
}

pub fn run(args: Args) -> Result<()> {
    let program = path::absolute(args.drawscope.map_or_else(build_drawscope, Ok)?)?;
    web::install()?;
    let [small, large]: [Times; 2] = read_json(
        web::npm().args(["run", "--silent", "bench"]).env("DRAWSCOPE_TEST_PROGRAM", program),
    )?;

    let row = |name: &str, ms: fn(&Times) -> f64| {
        let (small, large) = (ms(&small), ms(&large));
        let ratio = format!("{:.1}", large / small);
        [name.to_owned(), format!("{small:.0} ms"), format!("{large:.0} ms"), ratio]
    };
    table(
        ["", &format!("{} draws", small.draws), &format!("{} draws", large.draws), "Ratio"],
        [
            row("Open the Explorer, the first time", |it| it.first_open_ms),
            row("Open the Explorer", |it| it.open_ms),
            row("Open the Overview", |it| it.overview_ms),
            row("Sort by time", |it| it.sort_by_time_ms),
            row("Sort by name", |it| it.sort_by_name_ms),
        ],
    );
    let mut targets = Targets::default();
    let slowest_opening = large.first_open_ms.max(large.open_ms).max(large.overview_ms);
    targets.check("Opens in under 1 s", slowest_opening < 1000.0);
    let slower_sort = large.sort_by_time_ms.max(large.sort_by_name_ms);
    targets.check("Sorts in under 200 ms", slower_sort < 200.0);
    targets.finish()
}
