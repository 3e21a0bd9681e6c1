//! Opens connections to the project's database.

use std::fs;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::user_data::Backup;
use crate::{Folder, Result, StoreError, schema};

/// How long a writer waits for its turn. The largest imports hold the lock for seconds.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

/// The store's own connection, to a database that is made or migrated if need be.
pub fn open(folder: &Folder) -> Result<Connection> {
    if !folder.is_writable() {
        let connection = open_to_read(folder)?;
        return match schema::is_current(&connection, &folder.database())? {
            true => Ok(connection),
            false => Err(StoreError::ReadOnly(folder.root().to_owned())),
        };
    }
    match open_to_write(folder) {
        Err(error) if error.is_full_disk() => {
            folder.give_up_reserve();
            open_to_write(folder)
        }
        opened => opened.inspect(|_| folder.keep_reserve()),
    }
}

fn open_to_write(folder: &Folder) -> Result<Connection> {
    let path = folder.database();
    if !path.exists() {
        create(folder)?;
    }
    let mut connection = Connection::open(&path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if !schema::is_current(&connection, &path)? {
        // Two switches to WAL at once fail instead of waiting for each other.
        let _lock = folder.lock_for_upkeep()?;
        schema::migrate(&mut connection, || Backup::read(folder))?;
    }
    // With the default cache, a large import writes pages out and reads them back many times.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -32768",
    )?;
    Ok(connection)
}

/// Makes an empty file, without the companions of a lost database: a process may still use those.
fn create(folder: &Folder) -> Result<()> {
    let (path, _lock) = (folder.database(), folder.lock_for_upkeep()?);
    if !path.exists() {
        // What would be refused later is refused before anything is touched.
        Backup::read(folder)?;
        for extension in ["db-wal", "db-shm"] {
            let _ = fs::remove_file(path.with_extension(extension));
        }
        Connection::open(&path)?;
    }
    Ok(())
}

/// Tells the database from one that takes its name later. Windows lets nobody remove an open one.
pub fn identity(folder: &Folder) -> Option<u64> {
    #[cfg(unix)]
    return folder.database().metadata().ok().map(|it| std::os::unix::fs::MetadataExt::ino(&it));
    #[cfg(not(unix))]
    folder.database().exists().then_some(0)
}

pub fn open_to_read(folder: &Folder) -> Result<Connection> {
    let path = folder.database();
    if !path.exists() {
        return Err(StoreError::Removed(path));
    }
    let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
    // Reading in WAL mode makes files beside the database. Where they cannot be made and are not
    // there, nobody is writing, and SQLite can be told so.
    let connection = if folder.is_writable() || path.with_extension("db-wal").exists() {
        Connection::open_with_flags(path, flags)?
    } else {
        let bytes = path.as_os_str().as_encoded_bytes().iter();
        let escaped: String = bytes.map(|byte| format!("%{byte:02x}")).collect();
        Connection::open_with_flags(format!("file:{escaped}?immutable=1"), flags)?
    };
    connection.busy_timeout(BUSY_TIMEOUT)?;
    Ok(connection)
}
