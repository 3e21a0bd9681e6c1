//! All of a snapshot's draws as columns: the form that is quick to read, sort, sum and send.

use std::collections::HashMap;

use drawscope_capture::{KNOWN_COUNTERS, KnownCounter};
use rusqlite::types::FromSql;
use rusqlite::{Connection, Row};
use serde::{Deserialize, Serialize};

use super::{Count, select};
use crate::{Result, SnapshotId};

/// The key of each work count, its column in `draw_calls`, and its name.
pub const WORK_COUNTS: [(&str, &str, &str); 7] = [
    ("vertices", "vertices", "Vertices"),
    ("vertex_invocations", "vertices_shaded", "Vertex shader invocations"),
    ("primitives", "primitives", "Primitives"),
    ("primitives_rasterized", "primitives_rasterized", "Primitives rasterised"),
    ("fragment_invocations", "fragments", "Fragment shader invocations"),
    ("samples_passed", "samples_passed", "Samples passed"),
    ("compute_invocations", "compute_invocations", "Compute shader invocations"),
];

/// A column of text with each distinct value once: draw N has `values[indices[N]]`, or null.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TextColumn {
    pub values: Vec<String>,
    pub indices: Vec<Option<u32>>,
    #[serde(skip)]
    positions: HashMap<String, u32>,
}

/// Every array has one element for each draw, and the position is the `draw_index`.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct DrawColumns {
    pub api_id: Vec<u64>,
    pub name: TextColumn,
    pub api_name: TextColumn,
    pub kind: TextColumn,
    pub pass_id: Vec<Option<u32>>,
    pub marker: TextColumn,
    pub pipeline_id: Vec<Option<u64>>,
    pub gpu_ns: Vec<Option<f64>>,
    pub gpu_ns_low: Vec<Option<f64>>,
    pub gpu_ns_high: Vec<Option<f64>>,
    pub method: TextColumn,
    pub reason: TextColumn,
    pub clocks: Vec<Option<Count>>,
    pub vertex_count: Vec<Option<u32>>,
    pub index_count: Vec<Option<u32>>,
    pub instance_count: Vec<Option<u32>>,
    /// How many calls set state since the draw before.
    pub state_call_count: Vec<u32>,
    pub category: TextColumn,
    pub subcategory: TextColumn,
    pub detail: TextColumn,
    /// Each value is a JSON array.
    pub reason_tags: TextColumn,
    pub confidence: Vec<Option<f64>>,
    pub label_source: TextColumn,
}

/// A time, a work count or a counter that at least one draw has.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct MetricColumn {
    pub key: String,
    pub name: String,
    /// `ns`, `cycles`, `count`, `bytes`, `µs`, `pixels`, `ratio` or `%`; null if it is not known.
    pub unit: Option<String>,
    /// Whether a sum over draws means anything.
    pub is_additive: bool,
    /// By `draw_index`.
    pub values: Vec<Option<Count>>,
}

pub(super) fn draw_columns(
    connection: &Connection,
    snapshot_id: SnapshotId,
) -> Result<DrawColumns> {
    let sql = "SELECT d.api_id, d.name, d.api_name, d.kind, d.pass_id, d.marker, d.pipeline_id,
            d.gpu_ns, d.gpu_ns_low, d.gpu_ns_high, d.method, d.reason, m.clocks, d.vertex_count,
            d.index_count, d.instance_count,
            (SELECT count(*) FROM setpass WHERE snapshot_id = ?1 AND api_id = d.api_id),
            l.category, l.subcategory, l.detail, l.reason_tags, l.confidence, l.label_source
        FROM draw_calls AS d LEFT JOIN labels AS l USING (snapshot_id, api_id)
        LEFT JOIN metrics AS m USING (snapshot_id, api_id)
        WHERE d.snapshot_id = ?1 ORDER BY d.draw_index";
    let mut all = DrawColumns::default();
    select(connection, sql, [snapshot_id], |row| {
        let mut cells = Cells::of(row);
        all.api_id.push(cells.take::<i64>()?.cast_unsigned());
        cells.text(&mut all.name)?;
        cells.text(&mut all.api_name)?;
        cells.text(&mut all.kind)?;
        all.pass_id.push(cells.take()?);
        cells.text(&mut all.marker)?;
        all.pipeline_id.push(cells.take::<Option<i64>>()?.map(i64::cast_unsigned));
        all.gpu_ns.push(cells.take()?);
        all.gpu_ns_low.push(cells.take()?);
        all.gpu_ns_high.push(cells.take()?);
        cells.text(&mut all.method)?;
        cells.text(&mut all.reason)?;
        all.clocks.push(cells.count()?);
        all.vertex_count.push(cells.take()?);
        all.index_count.push(cells.take()?);
        all.instance_count.push(cells.take()?);
        all.state_call_count.push(cells.take()?);
        cells.text(&mut all.category)?;
        cells.text(&mut all.subcategory)?;
        cells.text(&mut all.detail)?;
        cells.text(&mut all.reason_tags)?;
        all.confidence.push(cells.take()?);
        cells.text(&mut all.label_source)
    })?;
    Ok(all)
}

pub(super) fn metric_columns(
    connection: &Connection,
    snapshot_id: SnapshotId,
    draw_count: usize,
) -> Result<Vec<MetricColumn>> {
    let sql = "SELECT key, name FROM counters WHERE snapshot_id = ?1 ORDER BY key";
    let counters: Vec<(String, String)> =
        select(connection, sql, [snapshot_id], |row| row.try_into())?;
    let known = KNOWN_COUNTERS.iter().filter(|it| counters.iter().any(|(key, _)| key == it.key));
    let column = |key: &str, name: &str, unit: Option<&str>, is_additive| MetricColumn {
        key: key.to_owned(),
        name: name.to_owned(),
        unit: unit.map(str::to_owned),
        is_additive,
        values: vec![None; draw_count],
    };
    let (mut sources, mut columns) = (Vec::new(), Vec::new());
    for it in known {
        sources.push(format!("m.{}", it.key));
        columns.push(column(it.key, it.name, Some(it.unit.as_str()), it.is_additive()));
    }
    let known_count = columns.len();
    sources.push("d.gpu_ns".to_owned());
    columns.push(column("gpu_ns", "GPU time", Some("ns"), true));
    for (key, source, name) in WORK_COUNTS {
        sources.push(format!("d.{source}"));
        columns.push(column(key, name, Some("count"), true));
    }
    let sql = format!(
        "SELECT d.draw_index, {} FROM draw_calls AS d
         LEFT JOIN metrics AS m USING (snapshot_id, api_id) WHERE d.snapshot_id = ?1",
        sources.join(", ")
    );
    select(connection, &sql, [snapshot_id], |row| {
        let draw: usize = row.get(0)?;
        columns.iter_mut().zip(1..).try_for_each(|(column, at)| column.set(draw, row, at))
    })?;

    let others = counters.iter().filter(|(key, _)| KnownCounter::by_key(key).is_none());
    let mut others: Vec<_> = others.map(|(key, name)| column(key, name, None, false)).collect();
    let sql = "SELECT d.draw_index, o.key, o.value FROM other_metrics AS o
               JOIN draw_calls AS d USING (snapshot_id, api_id) WHERE o.snapshot_id = ?1";
    select(connection, sql, [snapshot_id], |row| {
        let key = row.get_ref(1)?.as_str()?;
        let Ok(at) = others.binary_search_by(|it| it.key.as_str().cmp(key)) else {
            return Ok(());
        };
        others[at].set(row.get(0)?, row, 2)
    })?;
    columns.splice(known_count..known_count, others);
    columns.retain(|column| column.values.iter().any(Option::is_some));
    Ok(columns)
}

impl TextColumn {
    pub fn get(&self, draw_index: usize) -> Option<&str> {
        self.indices[draw_index].map(|at| self.values[at as usize].as_str())
    }

    /// A test of draws that looks at each distinct text only once. Null fails it.
    pub fn matching<F: Fn(&str) -> bool>(&self, test: F) -> impl Fn(usize) -> bool + use<'_, F> {
        let passes: Vec<bool> = self.values.iter().map(|value| test(value)).collect();
        move |draw_index| self.indices[draw_index].is_some_and(|at| passes[at as usize])
    }

    fn position(&mut self, text: &str) -> u32 {
        self.positions.get(text).copied().unwrap_or_else(|| {
            let position = self.values.len() as u32;
            self.values.push(text.to_owned());
            self.positions.insert(text.to_owned(), position);
            position
        })
    }
}

impl MetricColumn {
    pub fn get(&self, draw_index: usize) -> Option<f64> {
        self.values[draw_index].map(|value| value.0)
    }

    fn set(&mut self, draw_index: usize, row: &Row, at: usize) -> rusqlite::Result<()> {
        if let Some(value) = self.values.get_mut(draw_index) {
            *value = row.get::<_, Option<f64>>(at)?.map(Count);
        }
        Ok(())
    }
}

/// A row's values from left to right. Finding them by name would take most of the time.
pub(super) struct Cells<'a, 'b> {
    row: &'a Row<'b>,
    next: usize,
}

impl<'a, 'b> Cells<'a, 'b> {
    pub fn of(row: &'a Row<'b>) -> Self {
        Self { row, next: 0 }
    }

    pub fn count(&mut self) -> rusqlite::Result<Option<Count>> {
        Ok(self.take::<Option<f64>>()?.map(Count))
    }

    pub fn take<T: FromSql>(&mut self) -> rusqlite::Result<T> {
        self.next += 1;
        self.row.get(self.next - 1)
    }

    fn text(&mut self, column: &mut TextColumn) -> rusqlite::Result<()> {
        self.next += 1;
        let text = self.row.get_ref(self.next - 1)?.as_str_or_null()?;
        let position = text.map(|text| column.position(text));
        column.indices.push(position);
        Ok(())
    }
}
