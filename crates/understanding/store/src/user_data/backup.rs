//! A copy of the users' rows beside the database, from which a rebuilt database gets them back.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use rusqlite::Connection;
use serde::Deserialize;
use serde_json::Value;

use crate::read::select;
use crate::schema::SCHEMA_VERSION;
use crate::{Folder, Result, StoreError, folder};

const FILE: &str = "user-data.json";
const TABLES: [&str; 10] = [
    "snapshot_identities",
    "projects",
    "versions",
    "questions",
    "dashboards",
    "snapshot_preferences",
    "label_corrections",
    "dropped_files",
    "model_results",
    "model_usage",
];

/// Call it inside the transaction, which keeps other writers of the file out.
pub fn save(connection: &Connection, folder: &Folder) -> Result<()> {
    let mut tables = vec![format!("\"version\": {SCHEMA_VERSION}")];
    for table in TABLES {
        let pairs = columns(connection, table)?.into_iter().map(|it| format!("'{it}', \"{it}\""));
        let pairs = pairs.collect::<Vec<_>>().join(", ");
        let sql = format!("SELECT json_object({pairs}) FROM {table}");
        let rows: Vec<String> = select(connection, &sql, [], |row| row.get(0))?;
        tables.push(format!("\"{table}\": [\n{}\n]", rows.join(",\n")));
    }
    let (path, staging) = (folder.root().join(FILE), folder.staging()?);
    let draft = staging.path().join(FILE);
    let written = fs::File::create(&draft).and_then(|mut file| {
        writeln!(file, "{{{}}}", tables.join(",\n"))?;
        file.sync_all()
    });
    written.and_then(|()| folder::move_for_good(&draft, &path)).map_err(StoreError::io(&path))
}

/// For when the file is wrong. On a full disk it makes way, and is written again at the next start.
pub fn save_or_remove(connection: &Connection, folder: &Folder) -> Result<()> {
    save(connection, folder).or_else(|error| {
        if !error.is_full_disk() {
            return Err(error);
        }
        let _ = fs::remove_file(folder.root().join(FILE));
        save(connection, folder)
    })
}

pub fn is_saved(folder: &Folder) -> bool {
    folder.root().join(FILE).exists()
}

/// What the file holds.
#[derive(Deserialize)]
pub struct Backup {
    /// Of the schema that the rows fit.
    #[serde(default = "first_version")]
    pub version: usize,
    #[serde(flatten)]
    tables: BTreeMap<String, Value>,
    #[serde(skip)]
    path: PathBuf,
}

fn first_version() -> usize {
    1
}

impl Backup {
    pub fn read(folder: &Folder) -> Result<Option<Self>> {
        let path = folder.root().join(FILE);
        let bytes = match fs::read(&path) {
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(None),
            read => read.map_err(StoreError::io(&path))?,
        };
        let text = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        let backup: Self = serde_json::from_slice(text).map_err(|cause| damaged(&path, cause))?;
        match backup.version {
            0 => Err(damaged(&path, "there is no version 0")),
            1..=SCHEMA_VERSION => Ok(Some(Self { path, ..backup })),
            version => Err(StoreError::TooNew { path, version }),
        }
    }

    /// Into a database that has just been made.
    pub fn restore(&self, connection: &Connection) -> Result<()> {
        for table in TABLES {
            let Some(rows) = self.tables.get(table) else { continue };
            let values = columns(connection, table)?.into_iter();
            let values =
                values.map(|it| format!("value ->> '{it}'")).collect::<Vec<_>>().join(", ");
            connection.execute(&format!("DELETE FROM {table}"), [])?;
            let sql = format!("INSERT INTO {table} SELECT {values} FROM json_each(?1)");
            connection.execute(&sql, [rows.to_string()]).map_err(
                |cause| match StoreError::from(cause) {
                    full if full.is_full_disk() => full,
                    StoreError::Database(cause) => damaged(&self.path, cause),
                    other => other,
                },
            )?;
        }
        Ok(())
    }
}

fn damaged(path: &Path, cause: impl Display) -> StoreError {
    let advice = "mend it, or move it away to go on without what it holds";
    StoreError::io(path)(io::Error::other(format!("{cause}: {advice}")))
}

fn columns(connection: &Connection, table: &str) -> Result<Vec<String>> {
    select(connection, "SELECT name FROM pragma_table_info(?1)", [table], |row| row.get(0))
}
