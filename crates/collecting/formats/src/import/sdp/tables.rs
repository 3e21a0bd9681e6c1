//! Chooses between the two copies that SDPCLI keeps of each table: a CSV file and the database's.

use super::Archive;
use crate::error::{Error, Result};
use crate::text::csv::CsvTable;
use crate::text::table::{Header, Row, Table};

/// The CSV file if its rows carry this capture's id; else the database's rows that do; else rows
/// from before there were capture ids. Either copy can be stale or emptied.
pub(super) fn open<'a>(
    archive: &'a Archive<'_>,
    capture: u64,
    name: &str,
    key_column: &str,
    notes: &mut Vec<String>,
) -> Result<Option<Box<dyn Table + 'a>>> {
    let mut legacy = None;
    if let Some(csv) = csv_file(archive, capture, name, key_column)? {
        match owners(&csv, capture)? {
            Owners { ours: true, .. } => return Ok(Some(Box::new(OfCapture { csv, capture }))),
            Owners { others: true, .. } => notes.push(format!(
                "snapshot_{capture}/{name}.csv holds another capture's rows, and was not used."
            )),
            Owners { .. } => legacy = Some(csv),
        }
    }
    if let Some(rows) = archive.database.rows_of(name, capture)?
        && rows.count()? > 0
    {
        return Ok(Some(Box::new(rows)));
    }
    if let Some(csv) = legacy {
        return Ok(Some(Box::new(csv)));
    }
    // With several captures, nothing tells whose the rows without an id are.
    let table = archive.database.table(name)?.filter(|_| archive.captures == [capture]);
    Ok(table.map(|table| {
        let has_ids = table.header().column("CaptureID").is_some();
        let filter = if has_ids { "CaptureID IS NULL" } else { "1" };
        Box::new(table.filtered(filter.to_owned())) as Box<dyn Table>
    }))
}

fn csv_file(archive: &Archive, capture: u64, name: &str, key: &str) -> Result<Option<CsvTable>> {
    let container = archive.container;
    let Some(entry) = container.entry(&format!("snapshot_{capture}/{name}.csv")) else {
        return Ok(None);
    };
    let (text, place) = (crate::text::decode(container.read(entry)?), container.place(entry));
    if text.trim().is_empty() {
        return Ok(None);
    }
    let table = CsvTable::find(text, &place, |header| header.column(key).is_some());
    let lacks_key = |first| format!("there is no column {key}; the file begins {first}");
    table.map(Some).map_err(|first| Error::at(place, lacks_key(first)))
}

#[derive(Default)]
struct Owners {
    ours: bool,
    others: bool,
}

fn owners(csv: &CsvTable, capture: u64) -> Result<Owners> {
    let (column, mut owners) = (csv.header().column("CaptureID"), Owners::default());
    if column.is_some() {
        csv.each_row(&mut |row| {
            match row.whole::<u64>(column)? {
                Some(id) if id == capture => owners.ours = true,
                Some(_) => owners.others = true,
                None => {}
            }
            Ok(())
        })?;
    }
    Ok(owners)
}

struct OfCapture {
    csv: CsvTable,
    capture: u64,
}

impl Table for OfCapture {
    fn header(&self) -> &Header {
        self.csv.header()
    }

    fn each_row(&self, take: &mut dyn FnMut(Row<'_>) -> Result<()>) -> Result<()> {
        let column = self.header().column("CaptureID");
        self.csv.each_row(&mut |row| match row.whole::<u64>(column)? {
            Some(id) if id != self.capture => Ok(()),
            _ => take(row),
        })
    }
}
