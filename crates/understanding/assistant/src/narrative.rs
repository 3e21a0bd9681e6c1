//! Writes a report's narrative from its findings. The model gives the words, and never a figure.

use drawscope_analysis::{Finding, Language, Narrative, NarrativeStep};
use serde::Deserialize;
use serde_json::{Value, json};

use crate::figures::without_figures;
use crate::prompts::Prompt;
use crate::template::{self, unfenced};
use crate::{Model, ModelError};

const MAX_FINDINGS: usize = 10;

#[derive(Deserialize)]
struct Answer {
    summary: String,
    steps: Vec<NarrativeStep>,
}

/// Changes whenever a narrative of these findings would be out of date.
pub fn basis(findings: &[Finding], language: Language) -> String {
    blake3::hash(facts(findings, language).to_string().as_bytes()).to_string()
}

pub fn write(
    model: &Model,
    prompt: &Prompt,
    findings: &[Finding],
    language: Language,
) -> Result<Narrative, ModelError> {
    let name = match language {
        Language::English => "English",
        Language::Chinese => "Simplified Chinese",
    };
    let facts = template::data(&facts(findings, language));
    let mut question = prompt.question(&[("language", name), ("findings", &facts)]);
    let ranks: Vec<u32> = findings.iter().take(MAX_FINDINGS).map(|it| it.rank).collect();
    let step = json!({
        "type": "object",
        "properties": {"rank": {"type": "integer", "enum": ranks}, "text": {"type": "string"}},
        "required": ["rank", "text"],
        "additionalProperties": false,
    });
    question.schema = Some(json!({
        "type": "object",
        "properties": {"summary": {"type": "string"}, "steps": {"type": "array", "items": step}},
        "required": ["summary", "steps"],
        "additionalProperties": false,
    }));
    model.answer(&question, |text| {
        let answer: Answer = serde_json::from_str(unfenced(text)).map_err(|it| it.to_string())?;
        let mut steps: Vec<NarrativeStep> = Vec::new();
        for NarrativeStep { rank, text } in answer.steps {
            if !ranks.contains(&rank) {
                return Err(format!("there is no finding of rank {rank}"));
            }
            let text = without_figures(&text, &facts);
            if !text.is_empty() && steps.iter().all(|step| step.rank != rank) {
                steps.push(NarrativeStep { rank, text });
            }
        }
        let summary = without_figures(&answer.summary, &facts);
        if summary.is_empty() && steps.is_empty() {
            return Err("it has no sentence without a figure of the model's own".to_owned());
        }
        Ok(Narrative { model: model.name().to_owned(), summary, steps })
    })
}

fn facts(findings: &[Finding], language: Language) -> Value {
    let fact = |finding: &Finding| {
        let wording = finding.wording(language);
        json!({
            "rank": finding.rank,
            "problem": wording.title,
            "place": wording.place,
            "cause": finding.cause,
            "evidence": finding.evidence,
            "percent_of_frame_saved": finding.saving_share.map(|share| (share * 100.0).round()),
            "reasons": wording.reasons,
            "advice": wording.advice,
        })
    };
    findings.iter().take(MAX_FINDINGS).map(fact).collect()
}
