//! This repository's chores, one module for each: `cargo xtask --help`.

mod bench;
mod demo;
mod dist;
mod generate;
mod generate_gles;
mod process;
mod python;
mod shaders;
mod system;
mod test;
mod web;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    Bench(bench::Args),
    Demo(demo::Args),
    Dist(dist::Args),
    Generate(generate::Args),
    GenerateGles(generate_gles::Args),
    Shaders(shaders::Args),
    Test(test::Args),
}

fn main() -> Result<()> {
    match Task::parse() {
        Task::Bench(args) => bench::run(args),
        Task::Demo(args) => demo::run(args),
        Task::Dist(args) => dist::run(args),
        Task::Generate(args) => generate::run(args),
        Task::GenerateGles(args) => generate_gles::run(args),
        Task::Shaders(args) => shaders::run(args),
        Task::Test(args) => test::run(args),
    }
}
