//! Puts findings into words. Each language matches on every rule and fact, so none can be missed.

mod chinese;
mod english;
pub(crate) mod numbers;

use serde::{Deserialize, Serialize};

use crate::Finding;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub enum Language {
    #[default]
    #[serde(rename = "en")]
    English,
    /// Simplified.
    #[serde(rename = "zh")]
    Chinese,
}

/// Plain text that holds the app's own names, so it must be escaped wherever it is shown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wording {
    /// The problem in a few words: "Costly fragment shader".
    pub title: String,
    /// "Water (draw 412)".
    pub place: String,
    /// One sentence for each fact.
    pub reasons: Vec<String>,
    pub advice: String,
}

impl Finding {
    pub fn wording(&self, language: Language) -> Wording {
        match language {
            Language::English => english::wording(self),
            Language::Chinese => chinese::wording(self),
        }
    }
}
