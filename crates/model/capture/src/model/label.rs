//! What a draw is, in pysdp's vocabulary.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default)]
pub struct Label {
    pub category: String,
    pub subcategory: String,
    pub detail: String,
    pub reason_tags: Vec<String>,
    /// From 0 to 1.
    pub confidence: f64,
    /// `rule`, `llm`, `cache` or `user`.
    pub source: String,
    pub bottleneck_text: Option<String>,
}
