//! This repository's chores, one module for each: `cargo xtask --help`.

mod demo;
mod process;
mod system;
mod test;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Demo(demo::Args),
    Test(test::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Demo(args) => demo::run(args),
        Task::Test(args) => test::run(args),
    }
}
