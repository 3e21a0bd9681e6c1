//! Answers on disk, one file each. It only saves requests, so a failure here is passed over.

use std::fs;
use std::path::PathBuf;

use crate::files;

const MAX_MIB: u64 = 32;

pub struct Cache {
    pub folder: PathBuf,
    /// Past it, the oldest answers go.
    pub max_entries: usize,
    /// Without it, answers are only written.
    pub reads: bool,
}

impl Cache {
    pub(super) fn get(&self, key: &str) -> Option<String> {
        let text = self.reads.then(|| files::read(&self.path(key), MAX_MIB))?.ok()??;
        serde_json::from_str(&text).ok()
    }

    pub(super) fn put(&self, key: &str, answer: &str) {
        let _ = files::write_json(&self.path(key), &answer);
        let entries = fs::read_dir(&self.folder).into_iter().flatten().flatten();
        let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
        paths.retain(|path| path.extension().is_some_and(|it| it == "json"));
        let excess = paths.len().saturating_sub(self.max_entries);
        if excess > 0 {
            paths.sort_by_cached_key(|path| path.metadata().and_then(|it| it.modified()).ok());
            paths[..excess].iter().for_each(|path| drop(fs::remove_file(path)));
        }
    }

    fn path(&self, key: &str) -> PathBuf {
        self.folder.join(format!("{}.json", blake3::hash(key.as_bytes())))
    }
}
