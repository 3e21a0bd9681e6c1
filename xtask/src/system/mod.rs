//! The system packages that building, running and testing need.

mod manager;
mod needs;

use std::io::{self, IsTerminal};
use std::process::Command;

use anyhow::{Result, bail, ensure};
use manager::Manager;
use needs::Need;
pub use needs::{needed_to_run, needed_to_test};

use crate::process;

/// Installs those of `needs` that are missing or, without the rights, says how to.
pub fn install(needs: &[&Need]) -> Result<()> {
    if !cfg!(target_os = "linux") {
        eprintln!("Packages are installed only on Linux. Here you need {}.", names(needs));
        return Ok(());
    }
    let lacking = missing(needs);
    if lacking.is_empty() {
        return Ok(());
    }
    let Some(manager) = Manager::detect() else {
        bail!("install these, then try again: {}", names(&lacking));
    };
    let script = manager.install_script(&lacking);
    eprintln!("Missing: {}.", names(&lacking));
    let Some(mut shell) = root_shell() else {
        bail!("run this, then try again:\n\n    sudo sh -c '{script}'\n");
    };
    process::run(shell.args(["-c", &script]))?;
    let lacking = missing(needs);
    ensure!(lacking.is_empty(), "still missing after the installation: {}", names(&lacking));
    Ok(())
}

fn missing<'a>(needs: &[&'a Need]) -> Vec<&'a Need> {
    needs.iter().copied().filter(|need| !need.is_met()).collect()
}

fn names(needs: &[&Need]) -> String {
    needs.iter().map(|need| need.name).collect::<Vec<_>>().join(", ")
}

fn root_shell() -> Option<Command> {
    if Command::new("id").arg("-u").output().is_ok_and(|id| id.stdout == b"0\n") {
        return Some(Command::new("sh"));
    }
    // sudo may ask for a password only where someone can type it.
    let check: &[&str] = if io::stdin().is_terminal() { &["true"] } else { &["-n", "true"] };
    let mut shell = Command::new("sudo");
    shell.arg("sh");
    Command::new("sudo").args(check).status().is_ok_and(|sudo| sudo.success()).then_some(shell)
}
