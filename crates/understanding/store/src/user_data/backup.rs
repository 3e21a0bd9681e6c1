//! A copy of the users' rows beside the database, from which a rebuilt database gets them back.

use std::collections::BTreeMap;
use std::fs;
use std::io::{self, Write};

use rusqlite::Connection;
use serde_json::Value;

use crate::read::select;
use crate::{Folder, Result, StoreError};

const FILE: &str = "user-data.json";
const TABLES: [&str; 9] = [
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
    let mut tables = Vec::new();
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
    written.and_then(|()| fs::rename(&draft, &path)).map_err(StoreError::io(&path))
}

/// Into a database that has just been made.
pub fn restore(connection: &Connection, folder: &Folder) -> Result<()> {
    let path = folder.root().join(FILE);
    let text = match fs::read_to_string(&path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => return Ok(()),
        read => read.map_err(StoreError::io(&path))?,
    };
    let damaged = |cause: &dyn std::fmt::Display| {
        let advice = "mend it, or move it away to go on without what it holds";
        StoreError::io(&path)(io::Error::other(format!("{cause}: {advice}")))
    };
    let tables: BTreeMap<String, Value> =
        serde_json::from_str(text.trim_start_matches('\u{feff}')).map_err(|it| damaged(&it))?;
    for table in TABLES {
        let Some(rows) = tables.get(table) else { continue };
        let values = columns(connection, table)?.into_iter().map(|it| format!("value ->> '{it}'"));
        let values = values.collect::<Vec<_>>().join(", ");
        connection.execute(&format!("DELETE FROM {table}"), [])?;
        let sql = format!("INSERT INTO {table} SELECT {values} FROM json_each(?1)");
        connection.execute(&sql, [rows.to_string()]).map_err(|cause| damaged(&cause))?;
    }
    Ok(())
}

fn columns(connection: &Connection, table: &str) -> Result<Vec<String>> {
    select(connection, "SELECT name FROM pragma_table_info(?1)", [table], |row| row.get(0))
}
