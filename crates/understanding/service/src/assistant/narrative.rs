//! The report's narrative.

use drawscope_analysis::{Finding, Language, Narrative};
use drawscope_assistant::narrative;
use drawscope_store::{ModelResult, ResultKind};
use serde::{Deserialize, Serialize};

use super::{Cancel, ModelRole};
use crate::snapshot::Snapshot;
use crate::{Error, Progress, Result, Service, Update};

#[derive(Serialize, Deserialize)]
struct Kept {
    /// Stands for the findings that it was written from.
    basis: String,
    narrative: Narrative,
}

impl Service {
    /// With no model set up, it is the one that was kept, if that is of these very findings.
    pub(crate) fn narrative(
        &self,
        snapshot: &Snapshot,
        findings: &[Finding],
        language: Language,
        cancel: &Cancel,
        progress: Progress,
    ) -> Result<Option<Narrative>> {
        if findings.is_empty() {
            return Ok(None);
        }
        let subject = if language == Language::Chinese { "zh" } else { "en" };
        let basis = narrative::basis(findings, language);
        let asking = match self.asking(ModelRole::Llm, "report_generation", cancel) {
            Err(Error::NotSetUp(_)) => {
                let all = snapshot.id.map(|id| self.store.model_results(id, ResultKind::Narrative));
                let result =
                    all.transpose()?.into_iter().flatten().find(|it| it.subject == subject);
                let kept = result.and_then(|it| serde_json::from_str::<Kept>(&it.text).ok());
                return Ok(kept.filter(|it| it.basis == basis).map(|it| it.narrative));
            }
            asking => asking?,
        };
        progress(Update::Stage("Writing the narrative"));
        let narrative = narrative::write(&asking.model, &asking.prompt, findings, language)?;
        let kept = Kept { basis, narrative };
        if snapshot.id.is_some() && self.store.folder().is_writable() {
            let text = serde_json::to_string(&kept).map_err(anyhow::Error::from)?;
            let result = ModelResult::new(subject, text, &kept.narrative.model);
            self.keep(snapshot, ResultKind::Narrative, &[result])?;
        }
        Ok(Some(kept.narrative))
    }
}
