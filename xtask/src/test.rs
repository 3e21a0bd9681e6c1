//! `cargo xtask test`

use anyhow::Result;

use crate::{process, python, system, web};

/// Install what is missing, and run every test
#[derive(clap::Args)]
pub struct Args {
    /// Passed on to `cargo test`, which is then all that runs
    #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
    arguments: Vec<String>,
}

pub fn run(args: Args) -> Result<()> {
    system::install(&system::needed_to_test())?;
    // Tests start other packages' programs, which `cargo test` alone does not promise to build.
    // With the tests in the same build, dependencies get one set of features and compile once.
    let build = ["build", "--workspace", "--locked", "--bins", "--tests"];
    process::run(process::cargo().args(build))?;
    process::run(process::cargo().args(["test", "--workspace", "--locked"]).args(&args.arguments))?;
    if args.arguments.is_empty() {
        python::test()?;
        web::test()?;
    }
    Ok(())
}
