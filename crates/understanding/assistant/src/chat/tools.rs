//! What the model may call. The caller supplies the tools, and so decides all that chat can reach.

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

pub type Arguments = Map<String, Value>;

pub trait Tools {
    fn list(&self) -> Vec<Tool>;

    /// `name` is in the list, and the arguments' names are the tool's. The error is for the model.
    fn call(&self, name: &str, arguments: Arguments) -> Result<ToolOutput, String>;
}

#[derive(Clone, Debug, Serialize)]
pub struct Tool {
    pub name: String,
    pub description: String,
    /// A JSON Schema of an object.
    pub parameters: Value,
}

pub struct ToolOutput {
    /// JSON, and short enough for a model's context.
    pub text: String,
    pub chart: Option<Box<Chart>>,
}

/// Its values are those of a query that reads the project's tables.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Chart {
    pub kind: ChartKind,
    pub title: String,
    /// The query, and the names of its columns.
    pub sql: String,
    pub label: String,
    pub x: Option<String>,
    pub y: String,
    pub points: Vec<ChartPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum ChartKind {
    Bar,
    Pie,
    Scatter,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct ChartPoint {
    pub label: String,
    /// Only in a scatter chart.
    pub x: Option<f64>,
    /// Null if it was not measured.
    pub y: Option<f64>,
}

/// A misspelt filter that was ignored would give a plausible and wrong answer.
pub fn check_argument_names(
    tool: &str,
    schema: &Value,
    arguments: &Arguments,
) -> Result<(), String> {
    let known: Vec<&str> =
        schema["properties"].as_object().into_iter().flatten().map(|it| it.0.as_str()).collect();
    if let Some(name) = arguments.keys().find(|name| !known.contains(&name.as_str())) {
        return Err(format!("{tool} has no argument {name}, only: [{}]", known.join(", ")));
    }
    let required = schema["required"].as_array().into_iter().flatten().filter_map(|it| it.as_str());
    match required.into_iter().find(|name| !arguments.contains_key(*name)) {
        Some(name) => Err(format!("{tool} needs the argument {name}")),
        None => Ok(()),
    }
}
