//! A folder's contents by lower-case name, as they were on the Windows machine that wrote them.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::error::{Place, Result};

#[derive(Default)]
pub(super) struct Listing {
    /// Plain files only: a link in a folder from someone else could lead to any file of ours.
    pub files: BTreeMap<String, PathBuf>,
    pub folders: BTreeMap<String, PathBuf>,
    pub links: Vec<PathBuf>,
}

impl Listing {
    pub fn of(folder: &Path) -> Result<Self> {
        let mut listing = Self::default();
        for entry in fs::read_dir(folder).in_file(folder)? {
            let entry = entry.in_file(folder)?;
            let name = entry.file_name().to_string_lossy().to_lowercase();
            let (kind, path) = (entry.file_type().in_file(folder)?, entry.path());
            if kind.is_file() {
                listing.files.insert(name, path);
            } else if kind.is_dir() {
                listing.folders.insert(name, path);
            } else if kind.is_symlink() {
                listing.links.push(path);
            }
        }
        listing.links.sort();
        Ok(listing)
    }

    pub fn file(&self, name: &str) -> Option<&Path> {
        self.files.get(name).map(PathBuf::as_path)
    }

    pub fn file_ending(&self, ending: &str) -> Option<&Path> {
        self.files.iter().find(|(name, _)| name.ends_with(ending)).map(|(_, path)| path.as_path())
    }

    /// Says that links were passed over, if there are any.
    pub fn note_on_links(&self) -> Option<String> {
        let first = self.links.first()?.display();
        Some(format!("Symbolic links such as {first} were not followed."))
    }
}

/// The N of `snapshot_N`.
pub(super) fn capture_id(folder_name: &str) -> Option<u64> {
    folder_name.to_lowercase().strip_prefix("snapshot_")?.parse().ok()
}

pub(super) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

/// SDPCLI names a run by the local time at which it began.
pub(super) fn time_of_run(name: &str) -> Option<String> {
    jiff::civil::DateTime::strptime("%Y-%m-%dT%H-%M-%S", name).ok().map(|time| time.to_string())
}
