//! Runs a model.

use drawscope_store::{CostUnit, Count};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use self::ColumnType::{Float, Integer, Percent, String as Text};
use super::models::{Parameters, models};
use crate::browse::{Aggregate, DrawsRequest, Metrics, SortOrder, round, values};
use crate::query::INTERACTIVE_LIMITS;
use crate::{Result, Service, SnapshotId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChartType {
    Table,
    BarChart,
    PieChart,
    Scatter,
    Number,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ColumnType {
    String,
    Integer,
    Float,
    /// From 0 to 100.
    Percent,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ModelResult {
    pub model_name: String,
    pub snapshot_id: i64,
    pub viz_type: ChartType,
    /// The columns worth showing. A row may have more.
    pub columns: Vec<ResultColumn>,
    pub rows: Vec<Map<String, Value>>,
    pub summary: Map<String, Value>,
    /// `value_key` names the column to chart, where the model knows it.
    pub metadata: Map<String, Value>,
    /// These two come from the question that was run, if one was.
    pub viz_config: Map<String, Value>,
    pub question: Option<QuestionName>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ResultColumn {
    pub key: String,
    pub label: String,
    #[serde(rename = "type")]
    pub kind: ColumnType,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct QuestionName {
    pub id: String,
    pub title: String,
}

#[derive(Default)]
struct Table {
    columns: Vec<ResultColumn>,
    rows: Vec<Map<String, Value>>,
    summary: Value,
    value_key: Option<&'static str>,
}

impl Service {
    pub fn run_model(
        &self,
        name: &str,
        snapshot_id: SnapshotId,
        parameters: &Map<String, Value>,
    ) -> Result<ModelResult> {
        let parameters = Parameters::parse(name, parameters)?;
        let has_only_clocks =
            self.reader_by_id(snapshot_id)?.summary().cost_unit == Some(CostUnit::Clocks);
        let metrics = || self.metrics(snapshot_id);
        let table = match parameters {
            Parameters::CategoryBreakdown => breakdown(&metrics()?, has_only_clocks),
            Parameters::TopDraws { top_n, category } => {
                self.top_draws(snapshot_id, top_n, category)?
            }
            Parameters::LabelQuality => label_quality(&self.draw_columns(snapshot_id)?.confidence),
            Parameters::MetricCorrelation { category, against } => {
                let metrics = metrics()?;
                let against = metrics.cost_key(&against);
                let columns = [
                    ("name", "Metric", Text),
                    ("r2", "R²", Float),
                    ("r", "r", Float),
                    ("n", "Draws", Integer),
                ];
                let rows = metrics.correlations(&category, against)?;
                Table::new(&columns, rows, json!({"against": against}), "r2")
            }
            Parameters::MetricByCategory { metric, how } => {
                let metrics = metrics()?;
                let key = metrics.cost_key(&metric);
                let label = metrics.column(key).map_or(key, |column| &column.name);
                let in_its_unit = metrics.column(key).filter(|_| how != Aggregate::Variance);
                let summary = json!({"metric": key, "unit": in_its_unit.map(|it| &it.unit)});
                let columns = [
                    ("category", "Category", Text),
                    ("value", label, Float),
                    ("dc_count", "Draws", Integer),
                ];
                Table::new(&columns, metrics.by_category(key, how)?, summary, "value")
            }
            Parameters::Sql(sql) => self.sql_table(&sql, snapshot_id)?,
        };
        let model = models().into_iter().find(|model| model.name == name);
        Ok(ModelResult {
            model_name: name.to_owned(),
            snapshot_id,
            viz_type: model.map_or(ChartType::Table, |model| model.viz_type),
            columns: table.columns,
            rows: table.rows,
            summary: object(table.summary),
            metadata: object(json!({"value_key": table.value_key})),
            viz_config: Map::new(),
            question: None,
        })
    }

    fn top_draws(&self, id: SnapshotId, top_n: usize, category: Option<String>) -> Result<Table> {
        let (sort, order) = (Some("cost".to_owned()), Some(SortOrder::Desc));
        let request =
            DrawsRequest { category, sort, order, limit: Some(top_n), ..Default::default() };
        let mut draws = self.draws(id, &request)?.draws;
        draws.retain(|it| it.call.draw.clocks.is_some() || it.call.draw.time.gpu_ns.is_some());
        let has_times = draws.iter().any(|it| it.call.draw.time.gpu_ns.is_some());
        let columns = [
            ("api_id", "Id", Integer),
            ("name", "Draw", Text),
            ("category", "Category", Text),
            ("gpu_ns", "GPU time (ns)", Float),
            ("method", "Method", Text),
            ("clocks", "Clocks", Integer),
            ("read_total_bytes", "Bytes read", Integer),
            ("write_total_bytes", "Bytes written", Integer),
            ("fragments_shaded", "Fragments", Integer),
            ("shaders_busy_pct", "Shaders busy", Percent),
        ];
        let summary = json!({"returned": draws.len(), "top_n": top_n});
        Ok(Table::new(&columns, draws, summary, if has_times { "gpu_ns" } else { "clocks" }))
    }

    fn sql_table(&self, sql: &str, id: SnapshotId) -> Result<Table> {
        let result =
            self.query(&sql.replace("{snapshot_id}", &id.to_string()), INTERACTIVE_LIMITS)?;
        let column = |(at, key): (usize, &String)| {
            let all = |test: fn(&Value) -> bool| {
                result.rows.iter().all(|row| row[at].is_null() || test(&row[at]))
            };
            let kind = match (all(Value::is_i64), all(Value::is_number)) {
                (true, _) => Integer,
                (_, true) => Float,
                _ => Text,
            };
            ResultColumn { key: key.clone(), label: key.clone(), kind }
        };
        let columns = result.columns.iter().enumerate().map(column).collect();
        let summary = json!({"returned": result.rows.len()});
        let rows =
            result.rows.into_iter().map(|row| result.columns.iter().cloned().zip(row).collect());
        Ok(Table { columns, rows: rows.collect(), summary, value_key: None })
    }
}

fn breakdown(metrics: &Metrics, has_only_clocks: bool) -> Table {
    let every_draw: Vec<usize> = (0..metrics.draws.api_id.len()).collect();
    let sum = |key, draws: &[usize]| Aggregate::Sum.of(&mut values(metrics.column(key)?, draws));
    let (clocks, time) = (sum("clocks", &every_draw), sum("gpu_ns", &every_draw));
    let percent = |part: Option<f64>, whole: Option<f64>| {
        Some(round(100.0 * part? / whole.filter(|whole| *whole > 0.0)?, 2))
    };
    let row = |(category, draws): (&str, Vec<usize>)| {
        let mut confidences: Vec<_> =
            draws.iter().filter_map(|draw| metrics.draws.confidence[*draw]).collect();
        let (own_clocks, own_time) = (sum("clocks", &draws), sum("gpu_ns", &draws));
        json!({
            "category": category,
            "dc_count": draws.len(),
            "clocks_sum": own_clocks.map(Count),
            "clocks_pct": percent(own_clocks, clocks),
            "avg_conf": Aggregate::Mean.of(&mut confidences).map(|mean| round(mean, 4)),
            "gpu_ns_sum": own_time.map(|ns| round(ns, 2)),
            "gpu_ns_pct": percent(own_time, time),
        })
    };
    let rows: Vec<_> = metrics.categories_by_cost().into_iter().map(row).collect();
    let summary = json!({
        "total_categories": rows.len(),
        "total_dc_count": every_draw.len(),
        "total_clocks": clocks.map(Count),
        "total_gpu_ns": time.map(|ns| round(ns, 2)),
    });
    let columns = [
        ("category", "Category", Text),
        ("dc_count", "Draws", Integer),
        ("clocks_sum", "Clocks", Integer),
        ("clocks_pct", "Of all clocks", Percent),
        ("gpu_ns_sum", "GPU time (ns)", Float),
        ("gpu_ns_pct", "Of all draws' time", Percent),
        ("avg_conf", "Mean confidence", Float),
    ];
    Table::new(&columns, rows, summary, if has_only_clocks { "clocks_sum" } else { "gpu_ns_sum" })
}

fn label_quality(confidences: &[Option<f64>]) -> Table {
    let mut all: Vec<f64> = confidences.iter().flatten().copied().collect();
    let count = |from: f64, to: f64| all.iter().filter(|it| (from..to).contains(*it)).count();
    let buckets = [
        ("high (>=0.9)", 0.9, f64::INFINITY),
        ("medium (0.7-0.9)", 0.7, 0.9),
        ("low (0.5-0.7)", 0.5, 0.7),
        ("very low (<0.5)", f64::NEG_INFINITY, 0.5),
    ];
    let rows = buckets.map(|(name, from, to)| json!({"bucket": name, "count": count(from, to)}));
    let low = count(f64::NEG_INFINITY, drawscope_analysis::LOW_CONFIDENCE);
    let summary = json!({
        "avg_confidence": Aggregate::Mean.of(&mut all).map(|mean| round(mean, 4)),
        "total_labeled": all.len(),
        "low_confidence_count": low,
        "low_confidence_ratio": (!all.is_empty()).then(|| round(low as f64 / all.len() as f64, 4)),
    });
    Table::new(
        &[("bucket", "Confidence", Text), ("count", "Draws", Integer)],
        rows,
        summary,
        "count",
    )
}

impl Table {
    /// Leaves out the columns that are null in every row.
    fn new(
        columns: &[(&str, &str, ColumnType)],
        rows: impl IntoIterator<Item = impl Serialize>,
        summary: Value,
        value_key: &'static str,
    ) -> Self {
        let rows: Vec<_> = rows.into_iter().map(|row| object(json!(row))).collect();
        let is_shown = |key: &str| rows.is_empty() || rows.iter().any(|row| !row[key].is_null());
        let columns =
            columns.iter().filter(|(key, ..)| is_shown(key)).map(|&(key, label, kind)| {
                ResultColumn { key: key.to_owned(), label: label.to_owned(), kind }
            });
        Self { columns: columns.collect(), rows, summary, value_key: Some(value_key) }
    }
}

fn object(value: Value) -> Map<String, Value> {
    match value {
        Value::Object(fields) => fields,
        _ => Map::new(),
    }
}
