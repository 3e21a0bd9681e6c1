//! The built-in queries, and their parameters.

use serde::Serialize;
use serde_json::{Map, Value, json};

use super::ChartType;
use crate::browse::Aggregate;
use crate::{Error, Result};

const DEFAULT_TOP: u64 = 10;
const MAX_TOP: u64 = 100;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Model {
    pub name: &'static str,
    pub description: &'static str,
    /// For each parameter, its `type` and any `default`, `minimum`, `maximum` and `enum`.
    pub params_schema: Value,
    pub viz_type: ChartType,
}

/// A model with its parameters checked.
pub(super) enum Parameters {
    CategoryBreakdown,
    TopDraws { top_n: usize, category: Option<String> },
    LabelQuality,
    MetricCorrelation { category: Option<String>, against: Option<String> },
    MetricByCategory { metric: Option<String>, how: Aggregate },
    Sql(String),
}

pub fn models() -> Vec<Model> {
    let model = |name, description, viz_type, params_schema| Model {
        name,
        description,
        params_schema,
        viz_type,
    };
    let text = json!({"type": "string"});
    let top_n =
        json!({"type": "integer", "default": DEFAULT_TOP, "minimum": 1, "maximum": MAX_TOP});
    let aggregates = ["sum", "avg", "median", "min", "max", "variance"];
    let agg = json!({"type": "string", "default": "sum", "enum": aggregates});
    vec![
        model("category_breakdown", "Draws and cost by category", ChartType::BarChart, json!({})),
        model(
            "top_bottleneck_dcs",
            "The costliest draws",
            ChartType::Table,
            json!({"top_n": top_n, "category": text}),
        ),
        model("label_quality", "How sure the labels are", ChartType::BarChart, json!({})),
        model(
            "metric_correlation",
            "How closely each metric follows cost (R²)",
            ChartType::BarChart,
            json!({"category": text, "against": text}),
        ),
        model(
            "metric_by_category",
            "One metric by category",
            ChartType::BarChart,
            json!({"metric": text, "agg": agg}),
        ),
        model(
            "sql",
            "Read-only SQL, in which {snapshot_id} stands for the snapshot",
            ChartType::Table,
            json!({"sql": text}),
        ),
    ]
}

impl Parameters {
    pub fn parse(model: &str, given: &Map<String, Value>) -> Result<Self> {
        let value = |name: &str| given.get(name).filter(|value| !value.is_null());
        let wrong = |name: &str, what: &str| Error::Invalid(format!("{name} must be {what}"));
        let text = |name: &str| {
            let text = value(name).map(|it| it.as_str().ok_or_else(|| wrong(name, "text")));
            Ok::<_, Error>(text.transpose()?.filter(|it| !it.is_empty()).map(str::to_owned))
        };
        Ok(match model {
            "category_breakdown" => Self::CategoryBreakdown,
            "top_bottleneck_dcs" => {
                let top_n = value("top_n").map_or(Some(DEFAULT_TOP), Value::as_u64);
                let top_n = top_n.filter(|count| (1..=MAX_TOP).contains(count));
                let range = || wrong("top_n", &format!("a whole number from 1 to {MAX_TOP}"));
                Self::TopDraws {
                    top_n: top_n.ok_or_else(range)? as usize,
                    category: text("category")?,
                }
            }
            "label_quality" => Self::LabelQuality,
            "metric_correlation" => {
                Self::MetricCorrelation { category: text("category")?, against: text("against")? }
            }
            "metric_by_category" => Self::MetricByCategory {
                metric: text("metric")?,
                how: Aggregate::named(text("agg")?.as_deref())?,
            },
            "sql" => Self::Sql(text("sql")?.ok_or_else(|| wrong("sql", "given"))?),
            _ => return Err(Error::NotFound(format!("no model has the name \"{model}\""))),
        })
    }
}
