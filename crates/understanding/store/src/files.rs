//! Brings the capture files and the database back in line, after a kill or a lost database.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use crate::{Result, Store, StoreError, folder};

impl Store {
    /// Calls `add` with each capture file that the database does not know, in the order of their
    /// ids, and with its number and their count. Other processes that start meanwhile wait.
    pub fn catch_up<E: From<StoreError>>(
        &self,
        mut add: impl FnMut(&Path, u64, u64) -> Result<(), E>,
    ) -> Result<(), E> {
        if !self.folder.is_writable() {
            return Ok(());
        }
        self.remove_discarded_files()?;
        if self.unindexed_files()?.is_empty() {
            return Ok(());
        }
        let _lock = self.folder.lock_for_upkeep()?;
        let files = self.unindexed_files()?;
        files.iter().zip(0..).try_for_each(|(file, number)| add(file, number, files.len() as u64))
    }

    fn unindexed_files(&self) -> Result<Vec<PathBuf>> {
        let mut names = self.folder.capture_names()?;
        let connection = self.connection.lock();
        let mut select = connection
            .prepare("SELECT file_name FROM snapshots UNION ALL SELECT * FROM discarded_files")?;
        let known: HashSet<String> =
            select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
        names.retain(|name| !known.contains(name));
        names.sort_by_cached_key(|name| {
            let modified = self.folder.capture(name).metadata().and_then(|it| it.modified()).ok();
            (folder::id_in_capture_name(name).unwrap_or(i64::MAX), modified, name.clone())
        });
        Ok(names.iter().map(|name| self.folder.capture(name)).collect())
    }

    pub(crate) fn remove_discarded_files(&self) -> Result<()> {
        // Most starts have nothing to do, and need not wait for a writer to learn that.
        if !self.connection.lock().prepare("SELECT 1 FROM discarded_files")?.exists([])? {
            return Ok(());
        }
        self.write(|connection| {
            let mut select = connection.prepare("SELECT file_name FROM discarded_files")?;
            let names: Vec<String> =
                select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            for name in names {
                // The database may have come from anyone, and must not reach outside the folder.
                let is_plain = Path::new(&name).file_name().is_some_and(|last| *last == *name);
                let removed = is_plain.then(|| fs::remove_file(self.folder.capture(&name)));
                // One that cannot go now, as on Windows while it is open, waits for a later start.
                if !matches!(removed, Some(Err(cause)) if cause.kind() != io::ErrorKind::NotFound) {
                    connection
                        .execute("DELETE FROM discarded_files WHERE file_name = ?1", [name])?;
                }
            }
            Ok(())
        })
    }
}
