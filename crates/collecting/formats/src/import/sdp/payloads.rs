//! The bytes of shaders, textures and buffers, read from the database only in the parts needed.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use rusqlite::blob::Blob;

use super::database::Database;
use crate::error::{Place, Result};
use crate::text::table::Table;

const TABLE: &str = "VulkanSnapshotByteBuffers";
/// The most that is held in memory of one texture level, vertex stream or shader.
pub(super) const MAX_PAYLOAD_BYTES: u64 = 128 << 20;

pub(super) struct Payloads<'a> {
    database: &'a Database,
    /// By resource id, then capture id.
    parts: HashMap<u64, Vec<(u64, Vec<Part>)>>,
}

#[derive(Clone, Copy)]
struct Part {
    rowid: i64,
    sequence: i64,
    offset: u64,
    length: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Payload<'a> {
    database: &'a Database,
    parts: &'a [Part],
}

impl<'a> Payloads<'a> {
    /// The table has no index, so its ids are scanned once.
    pub fn scan(database: &'a Database) -> Result<Self> {
        let mut parts: HashMap<u64, Vec<(u64, Vec<Part>)>> = HashMap::new();
        if let Some(table) = database.table(TABLE)? {
            let [capture, resource, data] =
                table.header().require(["captureID", "resourceID", "data"])?;
            let [sequence, offset] = table.header().columns(["sequenceID", "offset"]);
            table.each_row(&mut |row| {
                let part = Part {
                    rowid: row.number as i64,
                    sequence: row.or_zero(sequence)?,
                    offset: row.or_zero(offset)?,
                    length: row.or_zero(data)?,
                };
                let (capture, resource) = (row.or_zero(capture)?, row.or_zero(resource)?);
                if part.length > 0 {
                    let captures = parts.entry(resource).or_default();
                    match captures.iter_mut().find(|(id, _)| *id == capture) {
                        Some((_, parts)) => parts.push(part),
                        None => captures.push((capture, vec![part])),
                    }
                }
                Ok(())
            })?;
        }
        parts.values_mut().flatten().for_each(|(_, parts)| arrange(parts));
        Ok(Self { database, parts })
    }

    pub fn get(&self, capture: u64, resource: u64) -> Option<Payload<'_>> {
        let (_, parts) = self.parts.get(&resource)?.iter().find(|(id, _)| *id == capture)?;
        Some(Payload { database: self.database, parts })
    }

    /// Under the nearest capture that has it. Only for code, which does not change between frames.
    pub fn nearest(&self, capture: u64, resource: u64) -> Option<(u64, Payload<'_>)> {
        let captures = self.parts.get(&resource)?.iter();
        let (id, parts) = captures.min_by_key(|(id, _)| (id.abs_diff(capture), *id))?;
        Some((*id, Payload { database: self.database, parts }))
    }
}

/// Several rows are the contents at the frame's start followed by updates, or pieces placed by
/// their offsets, or pieces in sequence.
fn arrange(parts: &mut Vec<Part>) {
    parts.sort_by_key(|part| part.sequence);
    if let Some(base) = parts.iter().find(|part| matches!(part.sequence, -1 | 0xFFFF_FFFF)) {
        *parts = vec![*base];
    }
    if parts.iter().all(|part| part.offset == parts[0].offset) {
        let mut end = 0;
        for part in parts {
            part.offset = end;
            end += part.length;
        }
    }
}

/// Rows that are kept open between reads. SQLite finds a place in a newly opened row by reading
/// all of it up to there, which for each draw of a pooled buffer would take quadratic time.
#[derive(Default)]
pub(super) struct OpenRows<'a>(HashMap<i64, Blob<'a>>);

impl<'a> OpenRows<'a> {
    const MAX: usize = 256;

    fn get(&mut self, database: &'a Database, rowid: i64) -> rusqlite::Result<&Blob<'a>> {
        if self.0.len() >= Self::MAX && !self.0.contains_key(&rowid) {
            self.0.clear();
        }
        Ok(match self.0.entry(rowid) {
            Entry::Occupied(open) => open.into_mut(),
            Entry::Vacant(new) => {
                new.insert(database.connection.blob_open("main", TABLE, "data", rowid, true)?)
            }
        })
    }
}

impl<'a> Payload<'a> {
    pub fn len(&self) -> u64 {
        self.parts.iter().map(|part| part.offset.saturating_add(part.length)).max().unwrap_or(0)
    }

    /// The inner error says why those bytes cannot be had, which spoils only this resource.
    pub fn read(&self, range: Range<u64>) -> Result<Result<Vec<u8>, String>> {
        self.read_with(&mut OpenRows::default(), range)
    }

    pub fn read_with(
        &self,
        rows: &mut OpenRows<'a>,
        range: Range<u64>,
    ) -> Result<Result<Vec<u8>, String>> {
        let (length, stored) = (range.end.saturating_sub(range.start), self.len());
        if range.end > stored {
            return Ok(Err(format!(
                "{} bytes are needed, and the archive has {stored}",
                range.end
            )));
        }
        if length > MAX_PAYLOAD_BYTES {
            return Ok(Err(format!("its {length} bytes are over the limit of 128 MiB")));
        }
        let mut overlaps: Vec<(Range<u64>, &Part)> = (self.parts.iter())
            .map(|part| {
                let end = part.offset.saturating_add(part.length);
                (part.offset.max(range.start)..end.min(range.end), part)
            })
            .filter(|(overlap, _)| !overlap.is_empty())
            .collect();
        let mut bytes = vec![0; length as usize];
        for (overlap, part) in &overlaps {
            let into = (overlap.start - range.start) as usize..(overlap.end - range.start) as usize;
            let read = rows.get(self.database, part.rowid).and_then(|blob| {
                blob.read_at_exact(&mut bytes[into], (overlap.start - part.offset) as usize)
            });
            read.at(format_args!("{}, table {TABLE}, row {}", self.database.place, part.rowid))?;
        }
        overlaps.sort_by_key(|(overlap, _)| overlap.start);
        let covered = overlaps.iter().fold(range.start, |end, (overlap, _)| {
            if overlap.start <= end { end.max(overlap.end) } else { end }
        });
        if covered < range.end {
            return Ok(Err(format!("the archive lacks the bytes from {covered} on")));
        }
        Ok(Ok(bytes))
    }
}
