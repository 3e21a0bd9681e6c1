//! Opens connections to the project's database.

use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::{Folder, Result, schema, user_data};

/// How long a writer waits for its turn. The largest imports hold the lock for seconds.
const BUSY_TIMEOUT: Duration = Duration::from_secs(120);

/// The store's own connection, to a database that is made or migrated if need be.
pub fn open(folder: &Folder) -> Result<Connection> {
    let path = folder.database();
    if !folder.is_writable() {
        let mut connection = open_to_read(folder)?;
        if !schema::is_current(&connection, &path)? {
            schema::migrate(&mut connection, |_| Ok(()))?;
        }
        return Ok(connection);
    }
    let mut connection = Connection::open(&path)?;
    connection.busy_timeout(BUSY_TIMEOUT)?;
    if !schema::is_current(&connection, &path)? {
        // Two switches to WAL at once fail instead of waiting for each other.
        let _lock = folder.lock_for_upkeep()?;
        schema::migrate(&mut connection, |new| user_data::restore(new, folder))?;
    }
    // With the default cache, a large import writes pages out and reads them back many times.
    connection.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 67108864; PRAGMA cache_size = -32768",
    )?;
    Ok(connection)
}

pub fn open_to_read(folder: &Folder) -> Result<Connection> {
    let path = folder.database();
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
