//! `cargo xtask bench faults`

use std::path::{self, PathBuf};

use anyhow::Result;

use super::programs::build_drawscope;
use crate::{process, python};

/// Run the tests of faults at full length: 120 kills, a full disk, three writers and 50 clients
#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The drawscope binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    drawscope: Option<PathBuf>,
}

pub fn run(args: Args) -> Result<()> {
    let program = path::absolute(args.drawscope.map_or_else(build_drawscope, Ok)?)?;
    let mut pytest = python::pytest(&program)?;
    process::run(
        pytest.args(["-k", "test_faults_", "--capture=no"]).env("DRAWSCOPE_FAULTS_IN_FULL", "1"),
    )
}
