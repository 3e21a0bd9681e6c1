//! The CSV and JSON exports.

use std::io;
use std::path::Path;

use serde_json::{Value, json};

use super::files::{Output, write_file};
use super::tables::{self, Counters, Table, Values};
use super::{Exportable, Written};
use crate::error::Result;
use crate::table_names::{FLAW_COLUMNS, JSON_FORMAT, JSON_VERSION, guarded};

/// A row for each draw.
pub fn export_csv(subject: &Exportable<'_>, path: &Path) -> Result<Written> {
    let frame = subject.frame;
    let mut table = tables::draws(frame, Counters::OfFrame);
    for (name, why) in FLAW_COLUMNS.into_iter().zip([&frame.partial, &frame.throttled]) {
        if why.is_some() {
            table.columns.push((name.to_owned(), Values::Text(vec![why.clone(); table.rows])));
        }
    }
    write_file(path, |out| {
        // Excel reads a file without this mark in the system's legacy encoding, but some programs
        // trip over it, so only a file that needs it has it.
        if !table.columns.iter().all(|(name, values)| name.is_ascii() && is_ascii(values)) {
            out.write_all("\u{feff}".as_bytes())?;
        }
        let mut csv = csv::Writer::from_writer(out);
        csv.write_record(table.columns.iter().map(|(name, _)| name))?;
        for row in 0..table.rows {
            csv.write_record(table.columns.iter().map(|(_, values)| csv_cell(values, row)))?;
        }
        csv.flush()
    })?;
    let mut written = Written::files(1);
    if table.rows == 0 {
        let note =
            "The snapshot has no draws. JSON and Parquet hold its passes and counters over time.";
        written.notes.push(note.to_owned());
    }
    Ok(written)
}

fn is_ascii(values: &Values) -> bool {
    match values {
        Values::Whole(_) | Values::Real(_) => true,
        Values::Text(texts) => texts.iter().flatten().all(|text| text.is_ascii()),
        Values::List(lists) => lists.iter().flatten().all(|text| text.is_ascii()),
    }
}

fn csv_cell(values: &Values, row: usize) -> String {
    let cell = match values {
        Values::Whole(values) => values[row].map(|value| value.to_string()),
        Values::Real(values) => values[row].map(|value| value.to_string()),
        Values::Text(values) => values[row].as_deref().map(|text| guarded(text).into_owned()),
        Values::List(values) => (!values[row].is_empty()).then(|| json!(values[row]).to_string()),
    };
    cell.unwrap_or_default()
}

/// One object with every table, and a line for each row.
pub fn export_json(subject: &Exportable<'_>, path: &Path) -> Result<Written> {
    write_file(path, |out| {
        write!(
            out,
            "{{\n\"format\": \"{JSON_FORMAT}\",\n\"version\": {JSON_VERSION},\n\"snapshot\": "
        )?;
        write_object(out, &tables::snapshot(subject), 0)?;
        let frame = subject.frame;
        write_list(out, &tables::findings(subject.findings))?;
        write_list(out, &tables::passes(&frame.passes))?;
        write_list(out, &tables::draws(frame, Counters::OfFrame))?;
        write_list(out, &tables::series(frame))?;
        out.write_all(b"\n}\n")
    })?;
    Ok(Written::files(1))
}

fn write_list(out: Output<'_>, table: &Table) -> io::Result<()> {
    write!(out, ",\n\"{}\": [", table.name)?;
    for row in 0..table.rows {
        out.write_all(if row == 0 { b"\n" } else { b",\n" })?;
        write_object(out, table, row)?;
    }
    out.write_all(b"\n]")
}

fn write_object(out: Output<'_>, table: &Table, row: usize) -> io::Result<()> {
    let members = table.columns.iter().map(|(name, values)| {
        let value = match values {
            Values::Whole(values) => json!(values[row]),
            Values::Real(values) => json!(values[row]),
            Values::Text(values) => json!(values[row]),
            Values::List(values) => json!(values[row]),
        };
        (name.clone(), value)
    });
    Ok(serde_json::to_writer(out, &Value::Object(members.collect()))?)
}
