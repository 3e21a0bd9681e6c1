//! Brings the capture files and the database back in line, after a kill or a lost database.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::{Result, Store, StoreError, folder, user_data};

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
        if !self.unindexed_files()?.is_empty() {
            let _lock = self.folder.lock_for_upkeep()?;
            let files = self.unindexed_files()?;
            let count = files.len() as u64;
            files.iter().zip(0..).try_for_each(|(file, number)| add(file, number, count))?;
        }
        // Saving `user-data.json` leaves an empty scratch folder.
        self.folder.sweep_scratch();
        Ok(())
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
        // A second file with some id must not take the id of the file after it.
        let mut ids = HashSet::new();
        let (first, second): (Vec<_>, Vec<_>) =
            names.into_iter().partition(|name| ids.insert(folder::id_in_capture_name(name)));
        Ok(first.iter().chain(&second).map(|name| self.folder.capture(name)).collect())
    }

    /// Finishes deleting or replacing a snapshot, in `captures/` and in `user-data.json`.
    pub(crate) fn remove_discarded_files(&self) -> Result<()> {
        // Most starts have nothing to do, and need not wait for a writer to learn that.
        if !self.connection.lock().prepare("SELECT 1 FROM discarded_files")?.exists([])? {
            return Ok(());
        }
        self.write(|connection| {
            let mut select = connection.prepare("SELECT file_name FROM discarded_files")?;
            let names: Vec<String> =
                select.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?;
            // First if it can be, so that it never names a file that is gone.
            let saved = user_data::save(connection, &self.folder);
            for name in names {
                // One that cannot go now waits for a later start.
                if self.folder.remove_capture(&name) {
                    connection
                        .execute("DELETE FROM discarded_files WHERE file_name = ?1", [name])?;
                }
            }
            // On a full disk, removing is what makes room.
            saved.or_else(|_| user_data::save(connection, &self.folder))
        })
    }
}
