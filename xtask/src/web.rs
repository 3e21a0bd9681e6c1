//! The tests in `web/`, which drive the built binary in a real browser.

use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};

use crate::process;

/// Installs the packages of `web/`, unless those of this lock file are there.
pub fn install() -> Result<()> {
    let web = process::root().join("web");
    let (wanted, installed) =
        (fs::read(web.join("package-lock.json"))?, web.join("node_modules/.installed-lock"));
    if fs::read(&installed).ok().as_ref() != Some(&wanted) {
        process::run(npm().args(["ci", "--ignore-scripts", "--prefer-offline"]))?;
        fs::write(&installed, wanted).context("cannot mark the packages as installed")?;
    }
    Ok(())
}

/// The binary must be built already. It lies beside this program.
pub fn test() -> Result<()> {
    install()?;
    let name = format!("drawscope{}", env::consts::EXE_SUFFIX);
    let program = env::current_exe()?.with_file_name(name);
    process::run(npm().arg("test").env("DRAWSCOPE_TEST_PROGRAM", program))
}

pub fn npm() -> Command {
    let mut npm = Command::new(if cfg!(windows) { "npm.cmd" } else { "npm" });
    npm.current_dir(process::root().join("web"));
    npm
}
