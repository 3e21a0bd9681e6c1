//! The steps of pysdp's pipeline that ask a model. Each gives its output in pysdp's shape, with an
//! `error` if the model answered nothing. With no model set up, they ask none and do not fail.

use serde_json::{Value, json};

use super::{AssistRequest, Cancel, Task, TaskResult};
use crate::report::REPORTS_FOLDER;
use crate::steps::stored_in_full;
use crate::{Error, Progress, Result, Service, SnapshotId};

impl Service {
    /// The rules' labels are made and written whatever the model does.
    pub fn label_step(&self, id: SnapshotId, cancel: &Cancel, progress: Progress) -> Result<Value> {
        let analysed = self.reanalyze(id)?;
        let result = self.step(id, Task::Labels, cancel, progress)?.ok();
        let path = self.write_pysdp_files(id)?.label;
        stored_in_full(id, &analysed.summary.failed_stages)?;
        Ok(with_error(json!({"path": path}), result.as_ref()))
    }

    pub fn decompile_step(
        &self,
        id: SnapshotId,
        cancel: &Cancel,
        progress: Progress,
    ) -> Result<Value> {
        let result = match self.step(id, Task::Decompile, cancel, progress)? {
            Ok(result) => result,
            Err(reason) => return Ok(json!({"skipped_reason": reason})),
        };
        let frame = &self.cached_snapshot(id)?.frame;
        let stages =
            frame.pipelines.iter().flat_map(|it| &it.stages).filter(|it| it.shader_id.is_some());
        let output = json!({
            "written": result.answered,
            "skipped": frame.shaders.len() - result.questions,
            "deduped": stages.count().saturating_sub(frame.shaders.len()),
            "cache_hits": result.usage.cached,
            "errors": result.questions - result.answered,
        });
        Ok(with_error(output, Some(&result)))
    }

    pub fn describe_step(
        &self,
        id: SnapshotId,
        cancel: &Cancel,
        progress: Progress,
    ) -> Result<Value> {
        let result = self.step(id, Task::Screenshot, cancel, progress)?;
        let textures = self.step(id, Task::Textures, cancel, progress)?.ok();
        let output = match (self.snapshot_entry(id)?.description, &result) {
            (Some(description), _) => {
                let folder = self.project_dir().join(REPORTS_FOLDER);
                let path = folder.join(format!("snapshot-{id}-scene.md"));
                let text = format!(
                    "> A language model's account of the screenshot.\n\n{}\n",
                    description.text
                );
                crate::report::write(&path, &text)?;
                json!({"path": path.display().to_string()})
            }
            (None, Err(reason)) => json!({"skipped": reason}),
            (None, Ok(result)) if result.questions == 0 => {
                json!({"skipped": "the capture has no screenshot"})
            }
            (None, Ok(_)) => json!({}),
        };
        Ok(with_error(with_error(output, textures.as_ref()), result.as_ref().ok()))
    }

    /// The task's result, or why the settings leave it out.
    fn step(
        &self,
        id: SnapshotId,
        task: Task,
        cancel: &Cancel,
        progress: Progress,
    ) -> Result<Result<TaskResult, String>> {
        if !self.is_usual(task)? {
            return Ok(Err("the settings switch it off".to_owned()));
        }
        match self.assist(id, &AssistRequest { tasks: vec![task], afresh: false }, cancel, progress)
        {
            Err(Error::NotSetUp(reason)) => Ok(Err(reason)),
            assisted => Ok(Ok(assisted?.tasks.swap_remove(0))),
        }
    }
}

fn with_error(mut output: Value, result: Option<&TaskResult>) -> Value {
    if let Some(result) = result.filter(|it| !it.errors.is_empty()) {
        output[if result.answered == 0 { "error" } else { "warning" }] = json!(result.errors[0]);
    }
    output
}
