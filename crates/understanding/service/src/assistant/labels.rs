//! Labels by a model. They stand in for the rules', and give way to the user's.

use drawscope_assistant::ModelError;
use drawscope_assistant::labels::{self, Group, Source};
use drawscope_capture::{Label, Language, PipelineStage, Shader};
use drawscope_store::{Corrections, ModelResult, ResultKind};

use super::models::Asking;
use super::tasks::Work;
use super::{Cancel, ModelRole, Task, TaskResult};
use crate::code::code_in;
use crate::events::Event;
use crate::label::Labelled;
use crate::snapshot::Snapshot;
use crate::{Error, Result, Service, SnapshotId};

impl Service {
    /// Asks about this draw alone, however sure the rules are, and not from the cache.
    pub fn relabel_by_model(
        &self,
        id: SnapshotId,
        api_id: u64,
        cancel: &Cancel,
    ) -> Result<Labelled> {
        let snapshot = &*self.cached_snapshot(id)?;
        snapshot.draw(api_id)?;
        if self.reader_by_id(id)?.label(api_id)?.is_some_and(|label| label.source == "user") {
            let cause =
                format!("draw {api_id} has your correction, which wins: take it back first");
            return Err(Error::Invalid(cause));
        }
        let mut asking = self.asking(ModelRole::Llm, Task::Labels.prompt(), cancel)?;
        asking.model.ask_afresh();
        let place = snapshot.frame.draws.iter().position(|draw| draw.api_id() == api_id);
        let label = asker(snapshot, &asking)?(&place.into_iter().collect())?;
        let result = ModelResult::of_label(label, vec![api_id], asking.model.name());
        self.keep(snapshot, ResultKind::Relabel, result.as_slice())?;
        let entry = self.reanalyze(id)?;
        let label = self.reader_by_id(id)?.label(api_id)?;
        let (snapshot_id, snapshot_dir) = (id, entry.snapshot_dir);
        self.events.send(&Event::LabelChanged {
            snapshot_id,
            snapshot_dir,
            api_id,
            label: label.clone(),
        });
        Ok(Labelled {
            snapshot_id: Some(id),
            api_id,
            label,
            failed_stages: entry.summary.failed_stages,
        })
    }

    /// Goes back to the rules' labels. Corrections stay.
    pub fn forget_model_labels(&self, id: SnapshotId) -> Result<()> {
        self.thresholds()?;
        self.store.forget_model_labels(id)?;
        self.reanalyze(id).map(drop)
    }

    pub(super) fn label_unsure_draws(&self, work: &Work) -> Result<TaskResult> {
        let Work { id, snapshot, asking, .. } = work;
        let (frame, capture) = (&snapshot.frame, &snapshot.capture);
        let below = asking.settings.number("llm_label_below")?;
        // The stored labels would hide how sure the rules are of a draw that a model has labelled.
        let ruled = self.run_analysis(frame, capture, &Corrections::new()).analysis.labels;
        let mut settled = self.store.corrections(*id)?;
        settled.retain(|_, label| !(work.afresh && label.source == labels::SOURCE));
        let api_id = |at: &usize| frame.draws[*at].api_id();
        let is_unsure = |at: &usize| {
            let Label { source, confidence, .. } = &ruled[*at];
            source == "rule" && *confidence < below && !settled.contains_key(&api_id(at))
        };
        let groups = labels::groups(frame, (0..ruled.len()).filter(is_unsure));
        let name = |group: &Group| format!("{} {}", work.task.object(), api_id(&group[0]));
        let (answers, result) = work.ask_each(&groups, name, asker(snapshot, asking)?);
        let (mut kept, mut count) = (Vec::new(), 0);
        for (at, label) in answers {
            let outdone = groups[at].iter().filter(|at| ruled[**at].confidence <= label.confidence);
            let ids: Vec<u64> = outdone.map(api_id).collect();
            count += ids.len();
            kept.extend(ModelResult::of_label(label, ids, &result.model));
        }
        if !kept.is_empty() {
            self.keep(snapshot, ResultKind::Labels, &kept)?;
            self.store_analysis(snapshot, None)?;
        }
        Ok(TaskResult { draws_labelled: Some(count), ..result })
    }
}

fn asker(
    snapshot: &Snapshot,
    Asking { model, prompt, settings, .. }: &Asking,
) -> Result<impl Fn(&Group) -> Result<Label, ModelError> + Sync> {
    let max_shader_chars = settings.number("llm_max_shader_chars")?;
    Ok(move |group: &Group| {
        let code = |shader: &Shader, stage: &PipelineStage| {
            // What the app's author wrote has the most names in it.
            let written = [Language::Glsl, Language::Hlsl]
                .into_iter()
                .find(|it| shader.code_in(*it).is_some());
            let mut forms = written.into_iter().chain([Language::Glsl, Language::Disassembly]);
            let bytes =
                forms.find_map(|form| code_in(form, shader, stage, &snapshot.capture).ok())?;
            Some(String::from_utf8_lossy(&bytes).into_owned())
        };
        let source = Source { frame: &snapshot.frame, code: &code, max_shader_chars };
        labels::label(model, prompt, &source, group)
    })
}
