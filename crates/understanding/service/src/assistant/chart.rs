//! A chart from a declarative spec. The model chooses the query, and the query gives the values.

use drawscope_assistant::chat::{Chart, ChartKind, ChartPoint};
use drawscope_assistant::figures::{is_factor, sql_constants};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::query::{INTERACTIVE_LIMITS, QueryLimits};
use crate::{Error, Result, Service};

const MAX_BARS: usize = 50;
const MAX_POINTS: usize = 5_000;
const MAX_LABEL_CHARS: usize = 120;

#[derive(Deserialize)]
pub(super) struct ChartSpec {
    kind: ChartKind,
    title: String,
    sql: String,
    label: String,
    x: Option<String>,
    y: String,
}

pub(super) fn spec_schema() -> Value {
    let text = |about: &str| json!({"type": "string", "description": about});
    json!({
        "type": "object",
        "properties": {
            "kind": {"type": "string", "enum": ["bar", "pie", "scatter"]},
            "title": {"type": "string"},
            "sql": text("As for query_sql. At most 50 rows, or 5000 for a scatter chart."),
            "label": text("The column that names each bar, slice or point."),
            "y": text("The column of values. One whose name ends in _ns is shown as a time."),
            "x": text("A scatter chart's other column of values."),
        },
        "required": ["kind", "title", "sql", "label", "y"],
    })
}

impl Service {
    pub(super) fn chart(&self, spec: ChartSpec) -> Result<Chart> {
        let ChartSpec { kind, title, sql, label, x, y } = spec;
        let invalid = |cause: &str| Err(Error::Invalid(cause.to_owned()));
        let is_scatter = kind == ChartKind::Scatter;
        let x = x.filter(|_| is_scatter);
        if is_scatter && x.is_none() {
            return invalid("a scatter chart needs x");
        }
        let most = if is_scatter { MAX_POINTS } else { MAX_BARS };
        let rows = self.query(&sql, QueryLimits { rows: most, ..INTERACTIVE_LIMITS })?;
        let column = |name: &String| {
            rows.columns.iter().position(|it| it == name).ok_or_else(|| {
                let all = rows.columns.join(", ");
                Error::Invalid(format!("the query has no column {name}, only: [{all}]"))
            })
        };
        let (label_at, x_at, y_at) =
            (column(&label)?, x.as_ref().map(column).transpose()?, column(&y)?);
        let point = |row: &Vec<Value>| {
            let number = |at: usize| match &row[at] {
                Value::String(_) => Err(Error::Invalid(format!("{} holds text", rows.columns[at]))),
                value => Ok(value.as_f64()),
            };
            let name =
                row[label_at].as_str().map_or_else(|| row[label_at].to_string(), str::to_owned);
            Ok(ChartPoint {
                label: name.chars().take(MAX_LABEL_CHARS).collect(),
                x: x_at.map(number).transpose()?.flatten(),
                y: number(y_at)?,
            })
        };
        let points = rows.rows.iter().map(point).collect::<Result<Vec<_>>>()?;
        if points.iter().all(|it| it.y.is_none() || (is_scatter && it.x.is_none())) {
            return invalid("the query gives no measured value to show");
        }
        if kind == ChartKind::Pie && points.iter().any(|it| it.y.is_none_or(|y| y < 0.0)) {
            return invalid("a pie cannot show a null or a negative value: use bars");
        }
        self.check_measured(&sql, &points)?;
        Ok(Chart { kind, title, sql, label, x, y, points })
    }

    /// A chart looks like a measurement, so the model may not write its values into the query.
    fn check_measured(&self, sql: &str, points: &[ChartPoint]) -> Result<()> {
        let program = self.query(&format!("EXPLAIN {sql}"), INTERACTIVE_LIMITS)?;
        if !program.rows.iter().flatten().any(|it| it == "OpenRead") {
            return Err(Error::Invalid("a chart's query must read a table".to_owned()));
        }
        let constants = sql_constants(sql);
        let is_constant = |value: &f64| constants.contains(&value.abs());
        let own = |axis: fn(&ChartPoint) -> Option<f64>| {
            // A small count can equal a constant by chance.
            let is_all = points.iter().filter_map(axis).all(|it| is_constant(&it));
            points.iter().filter_map(axis).filter(is_constant).find(|it| is_all || it.abs() > 100.0)
        };
        let unexplained = constants.iter().copied().find(|it| !is_factor(*it));
        match unexplained.or_else(|| own(|it| it.y)).or_else(|| own(|it| it.x)) {
            Some(value) => Err(Error::Invalid(format!(
                "a chart's values must come from the tables, and {value} stands in the query"
            ))),
            None => Ok(()),
        }
    }
}
