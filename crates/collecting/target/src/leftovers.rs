//! What earlier launches left: the folders of apps that ran on, and the apps of a killed host.

use std::fs;
use std::path::{Path, PathBuf};

use crate::claim::{Abandoned, FOLDER_PREFIX};
use crate::local::SOCKET_FILE;
use crate::system;

/// Of the folders beside `folder` that have lost their host, ends the apps that are `owner`'s, and
/// removes those that nothing needs any more. Gives a note on each process that it ended.
pub(crate) fn clear(folder: &Path, owner: Option<&Path>) -> Vec<String> {
    let mut ended = Vec::new();
    for path in folders_beside(folder) {
        let Some(abandoned) = Abandoned::open(&path) else {
            // Only an empty one goes.
            let _ = fs::remove_dir(path);
            continue;
        };
        let socket = path.join(SOCKET_FILE);
        if owner.is_some_and(|owner| abandoned.belongs_to(owner)) {
            ended.extend(system::end_abandoned(&socket));
        }
        if !system::is_in_use(&socket) {
            // Another launch may be removing it too.
            let _ = abandoned.remove();
        }
    }
    let note = |it| format!("ended {it}, which a killed recording had left using the GPU");
    ended.into_iter().map(note).collect()
}

/// This user's, and no links.
fn folders_beside(folder: &Path) -> Vec<PathBuf> {
    let entries = folder.parent().and_then(|parent| fs::read_dir(parent).ok());
    let is_ours = |entry: &fs::DirEntry| {
        entry.file_name().as_encoded_bytes().starts_with(FOLDER_PREFIX.as_bytes())
            && entry.metadata().is_ok_and(|it| it.is_dir() && system::is_own(&it))
    };
    entries.into_iter().flatten().flatten().filter(is_ours).map(|entry| entry.path()).collect()
}
