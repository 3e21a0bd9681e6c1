//! Has models go through a whole snapshot.

use drawscope_assistant::{Batch, ModelError};
use drawscope_store::{ModelResult, ResultKind};
use serde::{Deserialize, Serialize};

use super::models::Asking;
use super::{Cancel, ModelRole, Usage};
use crate::snapshot::Snapshot;
use crate::{Error, Progress, Result, Service, SnapshotId, Update};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum Task {
    Labels,
    Decompile,
    Screenshot,
    Textures,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(default, deny_unknown_fields)]
pub struct AssistRequest {
    /// With none, all that the settings provide for.
    pub tasks: Vec<Task>,
    /// Asks again where there is an answer already, and not from the cache.
    pub afresh: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Assisted {
    pub snapshot_id: i64,
    pub tasks: Vec<TaskResult>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct TaskResult {
    pub task: Task,
    pub model: String,
    /// Groups of draws, shaders or pictures that lacked an answer, and those that now have one.
    pub questions: usize,
    pub answered: usize,
    /// Only for labels. A draw keeps the rules' label where the model is less sure than they are.
    pub draws_labelled: Option<usize>,
    /// Each names what it cost. What was there before stays.
    pub errors: Vec<String>,
    pub usage: Usage,
}

/// One task at work on one snapshot.
pub(super) struct Work<'a> {
    pub task: Task,
    pub id: SnapshotId,
    pub snapshot: &'a Snapshot,
    pub asking: Asking<'a>,
    pub afresh: bool,
    pub progress: Progress<'a>,
}

impl Service {
    /// Keeps every answer that came, whatever failed and even if it is cancelled.
    pub fn assist(
        &self,
        id: SnapshotId,
        request: &AssistRequest,
        cancel: &Cancel,
        progress: Progress,
    ) -> Result<Assisted> {
        let snapshot = &*self.cached_snapshot(id)?;
        let (afresh, mut results) = (&request.afresh, Vec::new());
        for (task, mut asking) in self.chosen_tasks(request, cancel)? {
            if *afresh {
                asking.model.ask_afresh();
            }
            let work = &Work { task, id, snapshot, asking, afresh: *afresh, progress };
            results.push(match task {
                Task::Labels => self.label_unsure_draws(work),
                Task::Decompile => self.decompile_all(work),
                Task::Screenshot => self.describe_screenshot(work),
                Task::Textures => self.describe_textures(work),
            }?);
            self.announce_changes();
        }
        Ok(Assisted { snapshot_id: id, tasks: results })
    }

    /// Fails as [`assist`](Self::assist) would for its settings, and sends nothing.
    pub fn check_assist(&self, request: &AssistRequest) -> Result<()> {
        self.chosen_tasks(request, &Cancel::default()).map(drop)
    }

    fn chosen_tasks(
        &self,
        request: &AssistRequest,
        cancel: &Cancel,
    ) -> Result<Vec<(Task, Asking<'_>)>> {
        let (tasks, mut chosen, mut first_lack) = (&request.tasks, Vec::new(), None);
        for task in [Task::Labels, Task::Decompile, Task::Screenshot, Task::Textures] {
            if !(tasks.contains(&task) || (tasks.is_empty() && self.is_usual(task)?)) {
                continue;
            }
            match self.asking(task.role(), task.prompt(), cancel) {
                Err(lack @ Error::NotSetUp(_)) if tasks.is_empty() => {
                    first_lack.get_or_insert(lack);
                }
                asking => chosen.push((task, asking?)),
            }
        }
        first_lack.filter(|_| chosen.is_empty()).map_or(Ok(chosen), Err)
    }

    /// The id of the snapshot that a user means, which must be in the project.
    pub fn snapshot_id(&self, reference: Option<&str>) -> Result<SnapshotId> {
        let reader = self.reader(reference)?;
        let summary = reader.summary();
        summary.snapshot_id.ok_or_else(|| Error::outside_project(summary.file.as_ref()))
    }

    /// Whether the settings want a task done when it is not asked for by name.
    pub(super) fn is_usual(&self, task: Task) -> Result<bool> {
        match task {
            Task::Labels | Task::Screenshot => Ok(true),
            Task::Decompile => self.model_settings()?.switch("gles_decompile"),
            Task::Textures => self.model_settings()?.switch("vlm_texture_enabled"),
        }
    }

    pub(super) fn keep(
        &self,
        snapshot: &Snapshot,
        kind: ResultKind,
        results: &[ModelResult],
    ) -> Result<()> {
        let id = snapshot.id.ok_or_else(|| Error::outside_project(snapshot.capture.path()))?;
        Ok(self.store.keep_model_results((id, snapshot.capture.content_hash()), kind, results)?)
    }

    /// Asks for a text about each of `items` that has none, and keeps the answers. Each item comes
    /// with its subject.
    pub(super) fn ask_for_texts<I: Sync>(
        &self,
        work: &Work,
        kind: ResultKind,
        mut items: Vec<(String, I)>,
        ask: impl Fn(&I) -> Result<String, ModelError> + Sync,
    ) -> Result<TaskResult> {
        let known = self.store.model_results(work.id, kind)?;
        items.retain(|(subject, _)| work.afresh || known.iter().all(|it| it.subject != *subject));
        let name = |(subject, _): &(String, I)| format!("{} {subject}", work.task.object());
        let (answers, result) = work.ask_each(&items, name, |(_, item)| ask(item));
        let kept =
            |(at, text): (usize, String)| ModelResult::new(&items[at].0, text, &result.model);
        self.keep(work.snapshot, kind, &answers.into_iter().map(kept).collect::<Vec<_>>())?;
        Ok(result)
    }
}

impl Work<'_> {
    /// The answers come with the positions of their items.
    pub fn ask_each<I: Sync, T: Send>(
        &self,
        items: &[I],
        name: impl Fn(&I) -> String,
        ask: impl Fn(&I) -> Result<T, ModelError> + Sync,
    ) -> (Vec<(usize, T)>, TaskResult) {
        let (model, stage, total) = (&self.asking.model, self.task.stage(), items.len() as u64);
        let progress = self.progress;
        let advance = |done: usize| progress(Update::Advance { stage, done: done as u64, total });
        advance(0);
        let Batch { answers, failures, stopped } = model.each(items, &advance, ask);
        let failure =
            |(at, cause): (usize, String)| format!("{}: {cause}", name(&items[at]).trim());
        let result = TaskResult {
            task: self.task,
            model: model.name().to_owned(),
            questions: items.len(),
            answered: answers.len(),
            draws_labelled: None,
            errors: stopped
                .iter()
                .map(ModelError::to_string)
                .chain(failures.into_iter().map(failure))
                .collect(),
            usage: model.usage(),
        };
        (answers, result)
    }
}

impl Task {
    fn role(self) -> ModelRole {
        match self {
            Self::Labels | Self::Decompile => ModelRole::Llm,
            Self::Screenshot | Self::Textures => ModelRole::Vlm,
        }
    }

    pub(super) fn prompt(self) -> &'static str {
        match self {
            Self::Labels => "label_dc",
            Self::Decompile => "decompile_shader",
            Self::Screenshot => "describe_screenshot",
            Self::Textures => "describe_texture",
        }
    }

    pub(super) fn object(self) -> &'static str {
        match self {
            Self::Labels => "draw",
            Self::Decompile => "shader",
            Self::Screenshot => "the screenshot",
            Self::Textures => "texture",
        }
    }

    fn stage(self) -> &'static str {
        match self {
            Self::Labels => "Labelling draws",
            Self::Decompile => "Decompiling shaders",
            Self::Screenshot => "Describing the screenshot",
            Self::Textures => "Describing textures",
        }
    }
}
