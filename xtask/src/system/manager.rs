//! Linux package managers.

use super::Need;
use crate::process::is_on_path;

#[derive(Clone, Copy)]
pub enum Manager {
    Apt,
    Dnf,
    Pacman,
}

impl Manager {
    pub fn detect() -> Option<Self> {
        let known = [("apt-get", Self::Apt), ("dnf", Self::Dnf), ("pacman", Self::Pacman)];
        known.into_iter().find(|(program, _)| is_on_path(program)).map(|(_, manager)| manager)
    }

    /// One line of shell, to be run as root.
    pub fn install_script(self, needs: &[&Need]) -> String {
        let (command, packages): (_, fn(&&Need) -> &'static str) = match self {
            // One broken source fails the update, while the others may hold all that we need.
            Self::Apt => (
                "apt-get update; DEBIAN_FRONTEND=noninteractive \
                 apt-get install -y --no-install-recommends",
                |need| need.apt,
            ),
            Self::Dnf => ("dnf install -y", |need| need.dnf),
            Self::Pacman => ("pacman -S --needed --noconfirm", |need| need.pacman),
        };
        format!("{command} {}", needs.iter().map(packages).collect::<Vec<_>>().join(" "))
    }
}
