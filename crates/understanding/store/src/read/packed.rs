//! A snapshot's columns, kept ready as one value each. Reading them from rows takes ten times as
//! long, and every view of a frame waits for them.

use rusqlite::{Connection, OptionalExtension, params};
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{DrawColumns, MetricColumn, Reader, table};
use crate::table::Writer;
use crate::{Result, SnapshotId};

/// A change to a packed type needs a new name here. What is not packed is read from the rows.
const DRAWS: &str = "draws 1";
const METRICS: &str = "metrics 1";

impl Reader {
    pub fn draw_columns(&self) -> Result<DrawColumns> {
        let (connection, id) = (&self.connection, self.snapshot_id);
        unpack(connection, id, DRAWS)?.map_or_else(|| table::draw_columns(connection, id), Ok)
    }

    /// The counters in pysdp's order, then other counters, the time and the work counts.
    pub fn metric_columns(&self) -> Result<Vec<MetricColumn>> {
        let (connection, id) = (&self.connection, self.snapshot_id);
        let from_rows = || table::metric_columns(connection, id, self.summary.draw_count);
        unpack(connection, id, METRICS)?.map_or_else(from_rows, Ok)
    }
}

/// To be called whenever the draws or their labels have been written.
pub(crate) fn pack_draws(writer: Writer) -> Result<()> {
    pack(writer, DRAWS, &table::draw_columns(writer.connection, writer.snapshot_id)?)
}

pub(crate) fn pack_metrics(writer: Writer, draw_count: usize) -> Result<()> {
    pack(
        writer,
        METRICS,
        &table::metric_columns(writer.connection, writer.snapshot_id, draw_count)?,
    )
}

fn pack(writer: Writer, name: &str, value: &impl Serialize) -> Result<()> {
    let bytes = rmp_serde::to_vec(value).expect("columns of plain values are MessagePack");
    let insert = "INSERT OR REPLACE INTO packed_columns VALUES (?1, ?2, ?3)";
    writer.connection.execute(insert, params![writer.snapshot_id, name, bytes])?;
    Ok(())
}

fn unpack<T: DeserializeOwned>(
    connection: &Connection,
    snapshot_id: SnapshotId,
    name: &str,
) -> Result<Option<T>> {
    let select = "SELECT bytes FROM packed_columns WHERE snapshot_id = ?1 AND name = ?2";
    let unpacked = connection.query_row(select, params![snapshot_id, name], |row| {
        Ok(rmp_serde::from_slice(row.get_ref(0)?.as_blob()?).ok())
    });
    Ok(unpacked.optional()?.flatten())
}
