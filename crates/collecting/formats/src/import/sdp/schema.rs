//! Lists what an archive is made of, for a report on one that does not import as it should.

use std::path::Path;

use serde::Serialize;

use super::container::Container;
use super::database::Database;
use crate::error::Result;
use crate::text::table::Table;

/// Names and sizes only: nothing of the app's content.
#[derive(Clone, Debug, Serialize)]
pub struct ArchiveSchema {
    pub path: String,
    pub entries: Vec<EntrySchema>,
    pub tables: Vec<TableSchema>,
}

#[derive(Clone, Debug, Serialize)]
pub struct EntrySchema {
    pub name: String,
    pub bytes: u64,
    /// The first line of a CSV file.
    pub header: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
pub struct TableSchema {
    pub name: String,
    pub rows: u64,
    pub columns: Vec<String>,
}

/// A copy of the database is made in `scratch`, and removed.
pub fn archive_schema(path: &Path, scratch: &Path) -> Result<ArchiveSchema> {
    let container = Container::open(path)?;
    let database = Database::open(&container, scratch)?;
    let entries = container.entries().map(|(key, entry)| {
        let text = key.ends_with(".csv").then(|| container.read(entry)).transpose()?;
        let header = text.map(crate::text::decode);
        let header =
            header.and_then(|text| Some(text.lines().next()?.chars().take(2000).collect()));
        Ok(EntrySchema { name: entry.name.clone(), bytes: entry.size, header })
    });
    let mut tables = Vec::new();
    for name in &database.table_names {
        if let Some(table) = database.table(name)? {
            let (rows, columns) = (table.count()?, table.header().names.clone());
            tables.push(TableSchema { name: name.clone(), rows, columns });
        }
    }
    let entries = entries.collect::<Result<_>>()?;
    Ok(ArchiveSchema { path: path.display().to_string(), entries, tables })
}
