//! The tests in `python/`, which drive the built binary with real clients.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::process;

const REQUIREMENTS: &str = "tests/requirements.txt";

/// The binary must be built already. It lies beside this program.
pub fn test() -> Result<()> {
    let name = format!("drawscope{}", env::consts::EXE_SUFFIX);
    process::run(&mut pytest(&env::current_exe()?.with_file_name(name))?)
}

/// The command that tests `program`. Its virtual environment lies beside this program, and is made
/// again only when the requirements change.
pub fn pytest(program: &Path) -> Result<Command> {
    let own = env::current_exe()?;
    let (project, venv) = (process::root().join("python"), own.with_file_name("python-tests"));
    let python = || {
        let file = if cfg!(windows) { "Scripts/python" } else { "bin/python" };
        let mut python = Command::new(venv.join(file));
        python.current_dir(&project);
        python
    };
    let install = ["-m", "pip", "install", "--quiet", "--disable-pip-version-check"];

    let (wanted, installed) = (fs::read(project.join(REQUIREMENTS))?, venv.join("installed.txt"));
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        process::run(Command::new("python3").args(["-m", "venv", "--clear"]).arg(&venv))?;
        process::run(python().args(install).args(["--requirement", REQUIREMENTS]))?;
        fs::write(&installed, wanted).context("cannot mark the virtual environment as made")?;
    }
    // The tests import the package as a user would get it.
    process::run(python().args(install).args(["--no-build-isolation", "--no-index", "."]))?;
    let mut pytest = python();
    pytest.args(["-m", "pytest", "--quiet"]).env("DRAWSCOPE_TEST_PROGRAM", program);
    Ok(pytest)
}
