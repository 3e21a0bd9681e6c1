//! `sdp.db`, whose tables and columns are only partly known: all are probed by name.

use std::fs::File;
use std::path::Path;

use csv::StringRecord;
use rusqlite::Connection;
use rusqlite::types::ValueRef;
use tempfile::TempDir;

use super::container::Container;
use crate::error::{Place, Result};
use crate::text::table::{Header, Row, Table};

pub(super) struct Database {
    pub connection: Connection,
    pub place: String,
    pub table_names: Vec<String>,
    /// Declared after the connection, which must close first.
    _copy: Option<TempDir>,
}

impl Database {
    /// Works on a copy, as SQLite must write to recover a database that was zipped while open.
    /// An archive without one gives a database without tables.
    pub fn open(container: &Container, scratch: &Path) -> Result<Self> {
        let Some(entry) = container.entry("sdp.db") else {
            let connection = Connection::open_in_memory().in_file(&container.path)?;
            let place = container.path.display().to_string();
            return Ok(Self { connection, place, table_names: Vec::new(), _copy: None });
        };
        let place = container.place(entry);
        let copy = TempDir::new_in(scratch).in_file(scratch)?;
        for name in ["sdp.db", "sdp.db-wal", "sdp.db-journal"] {
            if let Some(entry) = container.entry(name) {
                let path = copy.path().join(name);
                container.copy(entry, &mut File::create(&path).in_file(&path)?)?;
            }
        }
        let connection = Connection::open(copy.path().join("sdp.db")).at(&place)?;
        let table_names = table_names(&connection).at(&place)?;
        Ok(Self { connection, place, table_names, _copy: Some(copy) })
    }

    pub fn table(&self, name: &str) -> Result<Option<SqlTable<'_>>> {
        let Some(name) = self.table_names.iter().find(|known| known.eq_ignore_ascii_case(name))
        else {
            return Ok(None);
        };
        let place = format!("{}, table {name}", self.place);
        let names = (|| {
            let mut select = self.connection.prepare("SELECT name FROM pragma_table_info(?1)")?;
            select.query_map([name], |row| row.get(0))?.collect::<rusqlite::Result<_>>()
        })();
        let header = Header { names: names.at(&place)?, place };
        let (name, filter) = (name.clone(), "1".to_owned());
        Ok(Some(SqlTable { connection: &self.connection, name, header, filter }))
    }

    /// The rows of one capture. A table without a `captureID` has none.
    pub fn rows_of(&self, name: &str, capture: u64) -> Result<Option<SqlTable<'_>>> {
        let table = self.table(name)?.filter(|table| table.header.column("captureID").is_some());
        Ok(table.map(|table| table.filtered(format!("CAST(captureID AS INTEGER) = {capture}"))))
    }

    /// The distinct values of a table's `captureID`.
    pub fn captures_in(&self, name: &str) -> Result<Vec<u64>> {
        let table = self.table(name)?.filter(|table| table.header.column("captureID").is_some());
        let Some(table) = table else { return Ok(Vec::new()) };
        let sql = format!(
            "SELECT DISTINCT CAST(captureID AS INTEGER) AS id FROM {} WHERE id > 0 ORDER BY 1",
            identifier(&table.name)
        );
        let ids = (self.connection.prepare(&sql))
            .and_then(|mut select| select.query_map([], |row| row.get(0))?.collect());
        ids.at(&table.header.place)
    }
}

/// Only real tables: a view in a file from someone else could run for ever.
fn table_names(connection: &Connection) -> rusqlite::Result<Vec<String>> {
    connection.execute_batch("PRAGMA trusted_schema = OFF; PRAGMA query_only = ON")?;
    let sql = "SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 ORDER BY 1";
    connection.prepare(sql)?.query_map([], |row| row.get(0))?.collect()
}

pub(super) fn identifier(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub(super) struct SqlTable<'a> {
    connection: &'a Connection,
    pub name: String,
    header: Header,
    filter: String,
}

impl SqlTable<'_> {
    pub fn filtered(self, filter: String) -> Self {
        Self { filter, ..self }
    }

    pub fn count(&self) -> Result<u64> {
        let sql = format!("SELECT count(*) FROM {} WHERE {}", identifier(&self.name), self.filter);
        self.connection.query_row(&sql, [], |row| row.get(0)).at(&self.header.place)
    }
}

impl Table for SqlTable<'_> {
    fn header(&self) -> &Header {
        &self.header
    }

    /// Cells come as text, since one column can mix types. A row's number is its rowid. A `data`
    /// column gives only its length: payloads are read in parts.
    fn each_row(&self, take: &mut dyn FnMut(Row<'_>) -> Result<()>) -> Result<()> {
        let place = &self.header.place;
        let columns = self.header.names.iter().map(|name| match identifier(name) {
            column if name.eq_ignore_ascii_case("data") => format!("length({column})"),
            column => column,
        });
        let (columns, table) = (columns.collect::<Vec<_>>().join(", "), identifier(&self.name));
        let sql = format!("SELECT rowid, {columns} FROM {table} WHERE {} ORDER BY 1", self.filter);
        let mut select = self.connection.prepare(&sql).at(place)?;
        let mut rows = select.query([]).at(place)?;
        let mut cells = StringRecord::new();
        while let Some(row) = rows.next().at(place)? {
            cells.clear();
            for column in 1..=self.header.names.len() {
                match row.get_ref(column).at(place)? {
                    ValueRef::Null => cells.push_field(""),
                    ValueRef::Integer(value) => cells.push_field(&value.to_string()),
                    ValueRef::Real(value) => cells.push_field(&value.to_string()),
                    ValueRef::Text(bytes) | ValueRef::Blob(bytes) => {
                        cells.push_field(&String::from_utf8_lossy(bytes));
                    }
                }
            }
            let number = row.get::<_, i64>(0).at(place)? as u64;
            take(Row { table: self, number, cells: &cells })?;
        }
        Ok(())
    }
}
