//! A language model's words about the findings, with the measured figures set beside them.

use serde::{Deserialize, Serialize};

use super::findings::Card;

/// Plain text that holds no figure.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Narrative {
    /// The name of the model that wrote it.
    pub model: String,
    pub summary: String,
    pub steps: Vec<NarrativeStep>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct NarrativeStep {
    /// Of the finding that it is about.
    pub rank: u32,
    pub text: String,
}

#[derive(Serialize)]
pub struct Section<'a> {
    model: &'a str,
    summary: &'a str,
    /// Each text with the position of its finding's card.
    steps: Vec<(usize, &'a str)>,
}

impl<'a> Section<'a> {
    pub fn new(narrative: &'a Narrative, cards: &[Card]) -> Self {
        let step = |step: &'a NarrativeStep| {
            Some((cards.iter().position(|card| card.rank == step.rank)?, step.text.as_str()))
        };
        let steps = narrative.steps.iter().filter_map(step).collect();
        Self { model: &narrative.model, summary: &narrative.summary, steps }
    }
}
