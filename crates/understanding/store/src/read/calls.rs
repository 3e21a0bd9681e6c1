//! Whole rows of pysdp's tables, for the replies that have its shapes.

use rusqlite::types::Value as Cell;
use rusqlite::{Row, params};
use serde::Serialize;
use serde_json::Value;

use super::table::Cells;
use super::{Count, DrawRow, Reader, Time, json_column, select};
use crate::Result;

/// A row of `draw_calls`, with its label and pysdp's choice of counters.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DrawCall {
    #[serde(flatten)]
    pub call: CallRow,
    pub subcategory: Option<String>,
    pub detail: Option<String>,
    pub confidence: Option<f64>,
    pub label_source: Option<String>,
    pub reason_tags: Vec<String>,
    /// The counter, else the driver's count of fragment shader invocations.
    pub fragments_shaded: Option<Count>,
    /// The counter, else the driver's count of vertex shader invocations.
    pub vertices_shaded: Option<Count>,
    pub read_total_bytes: Option<Count>,
    pub write_total_bytes: Option<Count>,
    pub shaders_busy_pct: Option<f64>,
    pub shaders_stalled_pct: Option<f64>,
    pub time_alus_working_pct: Option<f64>,
    pub tex_fetch_stall_pct: Option<f64>,
    pub tex_l1_miss_pct: Option<f64>,
    pub tex_pipes_busy_pct: Option<f64>,
    pub lrz_pixels_killed: Option<Count>,
}

/// A row of `draw_calls`.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CallRow {
    #[serde(flatten)]
    pub draw: DrawRow,
    /// A number, or text if it is dotted.
    pub dc_id: Value,
    pub parameters: Option<String>,
    pub vertex_count: Option<u32>,
    pub index_count: Option<u32>,
    pub instance_count: Option<u32>,
    pub first_vertex: Option<u32>,
    pub first_index: Option<u32>,
    pub vertex_offset: Option<i32>,
    pub first_instance: Option<u32>,
    pub draw_count: Option<u32>,
    pub group_count_x: Option<u32>,
    pub group_count_y: Option<u32>,
    pub group_count_z: Option<u32>,
}

/// A call that set state before a draw.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct StateCall {
    pub api_id: u64,
    pub call_id: u64,
    pub call_name: String,
    pub parameters: Option<String>,
}

/// A metric's distribution in the frame, a category or a pass.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MetricStatistics {
    /// The category's or the pass's name; null for the frame.
    pub group: Option<String>,
    pub group_id: Option<i64>,
    pub key: String,
    pub draw_count: usize,
    /// Null for a ratio.
    pub total: Option<f64>,
    pub mean: Option<f64>,
    pub min: Option<f64>,
    pub p50: Option<f64>,
    pub p90: Option<f64>,
    pub p95: Option<f64>,
    pub p99: Option<f64>,
    pub max: Option<f64>,
}

const DRAW_CALL: &str = "SELECT d.api_id, d.draw_index, d.name, d.api_name, d.kind, d.pass_id,
        d.marker, l.category, d.pipeline_id, d.gpu_ns, d.gpu_ns_low, d.gpu_ns_high, d.method,
        d.reason, m.clocks, d.dc_id, d.parameters, d.vertex_count, d.index_count, d.instance_count,
        d.first_vertex, d.first_index, d.vertex_offset, d.first_instance, d.draw_count,
        d.group_count_x, d.group_count_y, d.group_count_z, l.subcategory, l.detail, l.confidence,
        l.label_source, coalesce(m.fragments_shaded, d.fragments),
        coalesce(m.vertices_shaded, d.vertices_shaded), m.read_total_bytes, m.write_total_bytes,
        m.shaders_busy_pct, m.shaders_stalled_pct, m.time_alus_working_pct, m.tex_fetch_stall_pct,
        m.tex_l1_miss_pct, m.tex_pipes_busy_pct, m.lrz_pixels_killed, l.reason_tags
    FROM draw_calls AS d LEFT JOIN labels AS l USING (snapshot_id, api_id)
    LEFT JOIN metrics AS m USING (snapshot_id, api_id) WHERE d.snapshot_id = ?1 AND d.api_id = ?2";

impl Reader {
    /// In the order asked for. Every id must be a draw's.
    pub fn draw_calls(&self, api_ids: impl IntoIterator<Item = u64>) -> Result<Vec<DrawCall>> {
        let mut statement = self.connection.prepare(DRAW_CALL)?;
        let read = |api_id: u64| {
            let key = [self.snapshot_id, api_id.cast_signed()];
            Ok(statement.query_row(key, |row| self.draw_call(row))?)
        };
        api_ids.into_iter().map(read).collect()
    }

    pub fn state_calls(&self, api_id: u64) -> Result<Vec<StateCall>> {
        let sql = "SELECT * FROM setpass WHERE snapshot_id = ?1 AND api_id = ?2 ORDER BY position";
        self.rows(sql, api_id.cast_signed(), |row| {
            Ok(StateCall {
                api_id,
                call_id: row.get::<_, i64>("call_id")?.cast_unsigned(),
                call_name: row.get("call_name")?,
                parameters: row.get("parameters")?,
            })
        })
    }

    /// `grouped_by` is `frame`, `category` or `pass`.
    pub fn metric_statistics(&self, grouped_by: &str) -> Result<Vec<MetricStatistics>> {
        let sql = "SELECT m.*, g.name, g.group_id FROM metric_statistics AS m
                   JOIN statistics AS g USING (snapshot_id, grouped_by, rank)
                   WHERE snapshot_id = ?1 AND grouped_by = ?2 ORDER BY rank, position";
        select(&self.connection, sql, params![self.snapshot_id, grouped_by], |row| {
            Ok(MetricStatistics {
                group: row.get("name")?,
                group_id: row.get("group_id")?,
                key: row.get("key")?,
                draw_count: row.get("draw_count")?,
                total: row.get("total")?,
                mean: row.get("mean")?,
                min: row.get("min")?,
                p50: row.get("p50")?,
                p90: row.get("p90")?,
                p95: row.get("p95")?,
                p99: row.get("p99")?,
                max: row.get("max")?,
            })
        })
    }

    fn draw_call(&self, row: &Row) -> rusqlite::Result<DrawCall> {
        let mut cells = Cells::of(row);
        let mut draw = DrawRow {
            api_id: cells.take::<i64>()?.cast_unsigned(),
            draw_index: cells.take()?,
            name: cells.take()?,
            api_name: cells.take()?,
            kind: cells.take()?,
            pass_id: cells.take()?,
            marker: cells.take()?,
            category: cells.take()?,
            pipeline_id: cells.take::<Option<i64>>()?.map(i64::cast_unsigned),
            time: Time {
                gpu_ns: cells.take()?,
                gpu_ns_low: cells.take()?,
                gpu_ns_high: cells.take()?,
                method: cells.take()?,
                reason: cells.take()?,
            },
            clocks: cells.count()?,
            share: None,
        };
        draw.share = self.summary.share(draw.time.gpu_ns, draw.clocks);
        Ok(DrawCall {
            call: CallRow {
                draw,
                dc_id: match cells.take()? {
                    Cell::Text(text) => text.into(),
                    Cell::Integer(id) => id.cast_unsigned().into(),
                    _ => Value::Null,
                },
                parameters: cells.take()?,
                vertex_count: cells.take()?,
                index_count: cells.take()?,
                instance_count: cells.take()?,
                first_vertex: cells.take()?,
                first_index: cells.take()?,
                vertex_offset: cells.take()?,
                first_instance: cells.take()?,
                draw_count: cells.take()?,
                group_count_x: cells.take()?,
                group_count_y: cells.take()?,
                group_count_z: cells.take()?,
            },
            subcategory: cells.take()?,
            detail: cells.take()?,
            confidence: cells.take()?,
            label_source: cells.take()?,
            fragments_shaded: cells.count()?,
            vertices_shaded: cells.count()?,
            read_total_bytes: cells.count()?,
            write_total_bytes: cells.count()?,
            shaders_busy_pct: cells.take()?,
            shaders_stalled_pct: cells.take()?,
            time_alus_working_pct: cells.take()?,
            tex_fetch_stall_pct: cells.take()?,
            tex_l1_miss_pct: cells.take()?,
            tex_pipes_busy_pct: cells.take()?,
            lrz_pixels_killed: cells.count()?,
            reason_tags: json_column(row, "reason_tags")?,
        })
    }
}
