//! The programs of a benchmark that runs the zoo.

use std::path::{self, PathBuf};

use anyhow::Result;

use super::programs::find_or_build;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The drawscope binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    drawscope: Option<PathBuf>,
    /// The drawscope-zoo binary [default: build a release one]
    #[arg(long, value_name = "PATH")]
    zoo: Option<PathBuf>,
    /// Passed on to drawscope
    #[arg(long, value_name = "DIR")]
    layer_dir: Option<PathBuf>,
}

#[derive(Clone)]
pub struct Zoo {
    pub drawscope: PathBuf,
    pub program: PathBuf,
    pub layer_dir: Option<PathBuf>,
}

impl Zoo {
    pub fn find(args: Args) -> Result<Self> {
        Ok(Self {
            drawscope: find_or_build(args.drawscope, "drawscope")?,
            program: find_or_build(args.zoo, "drawscope-zoo")?,
            layer_dir: args.layer_dir.map(path::absolute).transpose()?,
        })
    }
}
