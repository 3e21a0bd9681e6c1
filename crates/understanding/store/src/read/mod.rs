//! Reads typed rows. Their fields are named as the columns are, and their JSON is a promise.

mod calls;
mod columns;
mod entries;
mod packed;
mod rows;
mod table;

pub use calls::*;
pub(crate) use columns::json_column;
use columns::read_label;
use drawscope_capture::Label;
pub use entries::SnapshotDetails;
pub(crate) use packed::{pack_draws, pack_metrics};
pub use rows::*;
use rusqlite::{Connection, Params, Row, params};
pub use table::{DrawColumns, MetricColumn, TextColumn, WORK_COUNTS};

use crate::ingest::{Entry, Filing};
use crate::table::Writer;
use crate::{Analyzed, Corrections, NewCapture, Result, SnapshotId, Store, StoreError};
use crate::{database, ingest, schema};

const PASSES: &str = "SELECT *, pass_id IN (SELECT group_id FROM statistics
    WHERE snapshot_id = ?1 AND grouped_by = 'pass' AND is_rough) AS is_rough
    FROM passes WHERE snapshot_id = ?1";

const SNAPSHOTS: &str = "SELECT s.*, p.name AS project, v.name AS version FROM snapshots AS s
    LEFT JOIN projects AS p ON p.id = s.project_id LEFT JOIN versions AS v ON v.id = s.version_id";

/// One snapshot's rows, as they were at one moment.
pub struct Reader {
    connection: Connection,
    snapshot_id: SnapshotId,
    summary: SnapshotSummary,
}

impl Store {
    /// In the order of their ids.
    pub fn snapshots(&self) -> Result<Vec<SnapshotSummary>> {
        self.summaries(&self.connection.lock(), "ORDER BY s.snapshot_id", [])
    }

    pub fn reader(&self, snapshot_id: SnapshotId) -> Result<Reader> {
        let connection = database::open_to_read(&self.folder)?;
        connection.execute_batch("BEGIN")?;
        let summary = self.summaries(&connection, "WHERE s.snapshot_id = ?1", [snapshot_id])?.pop();
        Ok(Reader {
            connection,
            snapshot_id,
            summary: summary.ok_or(StoreError::Gone(snapshot_id))?,
        })
    }

    fn summaries(
        &self,
        connection: &Connection,
        clause: &str,
        values: impl Params,
    ) -> Result<Vec<SnapshotSummary>> {
        select(connection, &format!("{SNAPSHOTS} {clause}"), values, |row| {
            SnapshotSummary::read(row, self.folder.capture(&row.get::<_, String>("file_name")?))
        })
    }
}

impl Reader {
    /// The rows that a capture would have, without adding it to any project.
    pub fn outside_project(capture: NewCapture, analyzed: &Analyzed) -> Result<Self> {
        let NewCapture { file, content_hash, frame } = capture;
        let mut connection = Connection::open_in_memory()?;
        schema::migrate(&mut connection, || Ok(None))?;
        connection.execute_batch("BEGIN")?;
        let writer = Writer { connection: &connection, snapshot_id: 1 };
        let filing = Filing::of(&connection, &frame.source)?;
        ingest::frame(writer, frame, &Entry { content_hash, file_name: "", filing })?;
        ingest::analysis(writer, frame, analyzed, &Corrections::new())?;
        let path = std::path::absolute(file).map_err(StoreError::io(file))?;
        let summary =
            connection.query_row(SNAPSHOTS, [], |row| SnapshotSummary::read(row, path))?;
        let summary = SnapshotSummary { snapshot_id: None, added_at: None, ..summary };
        Ok(Self { connection, snapshot_id: 1, summary })
    }

    pub fn summary(&self) -> &SnapshotSummary {
        &self.summary
    }

    /// The costliest first, then those with no cost, in their order.
    pub fn costliest_draws(&self, count: usize) -> Result<Vec<DrawRow>> {
        self.costliest("draws", "draw_index", count, DrawRow::read)
    }

    pub fn costliest_passes(&self, count: usize) -> Result<Vec<PassRow>> {
        self.costliest(&format!("({PASSES})"), "pass_id", count, PassRow::read)
    }

    /// In execution order.
    pub fn passes(&self) -> Result<Vec<PassRow>> {
        let sql = &format!("{PASSES} ORDER BY pass_id");
        select(&self.connection, sql, [self.snapshot_id], |row| PassRow::read(row, &self.summary))
    }

    pub fn draw(&self, api_id: u64) -> Result<Option<DrawRow>> {
        let sql = "SELECT * FROM draws WHERE snapshot_id = ?1 AND api_id = ?2";
        Ok(self.rows(sql, api_id.cast_signed(), |row| DrawRow::read(row, &self.summary))?.pop())
    }

    pub fn pass(&self, pass_id: u32) -> Result<Option<PassRow>> {
        let sql = &format!("{PASSES} AND pass_id = ?2");
        Ok(self.rows(sql, pass_id.into(), |row| PassRow::read(row, &self.summary))?.pop())
    }

    pub fn label(&self, api_id: u64) -> Result<Option<Label>> {
        let sql = "SELECT * FROM labels WHERE snapshot_id = ?1 AND api_id = ?2";
        Ok(self.rows(sql, api_id.cast_signed(), read_label)?.pop())
    }

    /// By rank.
    pub fn findings(&self) -> Result<Vec<FindingRow>> {
        let sql = "SELECT *, (SELECT json_group_array(api_id) FROM finding_draws AS d
                              WHERE d.snapshot_id = f.snapshot_id AND d.rank = f.rank) AS api_ids
                   FROM findings AS f WHERE snapshot_id = ?1 ORDER BY rank";
        select(&self.connection, sql, [self.snapshot_id], FindingRow::read)
    }

    pub fn experiments(&self) -> Result<Vec<ExperimentRow>> {
        let sql = "SELECT *, (SELECT json_group_array(api_id) FROM experiment_draws AS d
                              WHERE d.snapshot_id = e.snapshot_id
                                  AND d.experiment_id = e.experiment_id) AS api_ids
                   FROM experiments AS e WHERE snapshot_id = ?1 ORDER BY experiment_id";
        select(&self.connection, sql, [self.snapshot_id], |row| {
            ExperimentRow::read(row, &self.summary)
        })
    }

    /// The costliest first.
    pub fn groups(&self, by: Grouping, count: usize) -> Result<Vec<GroupRow>> {
        let sql = "SELECT * FROM statistics WHERE snapshot_id = ?1 AND grouped_by = ?2
                   ORDER BY rank LIMIT ?3";
        select(
            &self.connection,
            sql,
            params![self.snapshot_id, by.as_str(), limit(count)],
            GroupRow::read,
        )
    }

    fn costliest<T>(
        &self,
        view: &str,
        order: &str,
        count: usize,
        read: fn(&Row, &SnapshotSummary) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        let cost = match self.summary.cost_unit {
            Some(CostUnit::Clocks) => "clocks",
            _ => "gpu_ns",
        };
        let sql = format!(
            "SELECT * FROM {view} WHERE snapshot_id = ?1 ORDER BY {cost} DESC, {order} LIMIT ?2"
        );
        self.rows(&sql, limit(count), |row| read(row, &self.summary))
    }

    fn rows<T>(
        &self,
        sql: &str,
        value: i64,
        read: impl FnMut(&Row) -> rusqlite::Result<T>,
    ) -> Result<Vec<T>> {
        select(&self.connection, sql, [self.snapshot_id, value], read)
    }
}

pub(crate) fn select<T>(
    connection: &Connection,
    sql: &str,
    values: impl Params,
    read: impl FnMut(&Row) -> rusqlite::Result<T>,
) -> Result<Vec<T>> {
    Ok(connection.prepare(sql)?.query_map(values, read)?.collect::<Result<_, _>>()?)
}

fn limit(count: usize) -> i64 {
    count.try_into().unwrap_or(i64::MAX)
}
