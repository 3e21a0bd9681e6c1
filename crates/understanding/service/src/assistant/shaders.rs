//! GLSL by a model, for shaders of which a capture has only the disassembly.

use drawscope_assistant::ModelError;
use drawscope_assistant::decompile::decompile;
use drawscope_capture::{Api, BlobSource, Language, Shader, SourceKind, Stage};
use drawscope_store::{ModelResult, ResultKind};
use serde::Serialize;

use super::models::Asking;
use super::tasks::Work;
use super::{Cancel, ModelRole, Task, TaskResult};
use crate::code::{CodeForm, CodeText};
use crate::events::Event;
use crate::files::Asset;
use crate::show::pipeline_of;
use crate::snapshot::Snapshot;
use crate::{Error, Result, Service, SnapshotId};

/// Such a folder does not say which.
const PYSDP_MODEL: &str = "pysdp's model";

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct Reconstruction {
    pub stage: Stage,
    pub disassembly: String,
    /// A model's, and so perhaps wrong. Null until one is asked.
    pub glsl: Option<String>,
    pub model: Option<String>,
    /// For the file routes.
    pub glsl_path: String,
}

impl Service {
    /// One for each of the draw's shaders that has no source.
    pub fn reconstructions(&self, id: SnapshotId, api_id: u64) -> Result<Vec<Reconstruction>> {
        let snapshot = &*self.cached_snapshot(id)?;
        let one = |shader: &Shader| {
            let stage = shader.stage;
            let code = self.draw_code(id, api_id, CodeForm::Glsl, Some(stage))?.swap_remove(0);
            Ok(Reconstruction {
                stage,
                disassembly: disassembly(snapshot, shader)?,
                glsl: code.text,
                model: code.reconstructed_by,
                glsl_path: self.asset_path(id, Asset::Code { api_id, stage, form: CodeForm::Glsl }),
            })
        };
        without_source(snapshot, api_id)?.into_iter().map(one).collect()
    }

    /// Asks again each time.
    pub fn decompile(
        &self,
        id: SnapshotId,
        api_id: u64,
        stage: Stage,
        cancel: &Cancel,
    ) -> Result<Reconstruction> {
        let snapshot = &*self.cached_snapshot(id)?;
        let needless = || {
            Error::Invalid(format!(
                "draw {api_id} has no {stage} shader with disassembly and no source"
            ))
        };
        let shader = without_source(snapshot, api_id)?.into_iter().find(|it| it.stage == stage);
        let shader = shader.ok_or_else(needless)?;
        let mut asking = self.asking(ModelRole::Llm, Task::Decompile.prompt(), cancel)?;
        asking.model.ask_afresh();
        let glsl = asker(snapshot, &asking)?(&shader)?;
        self.keep(
            snapshot,
            ResultKind::Glsl,
            &[ModelResult::new(shader.id, glsl, asking.model.name())],
        )?;
        let made = self.reconstructions(id, api_id)?.into_iter().find(|it| it.stage == stage);
        let made = made.ok_or_else(needless)?;
        self.events.send(&Event::ShaderUpdated { snapshot_id: id, path: made.glsl_path.clone() });
        Ok(made)
    }

    /// `path` is that of any form of the shader, as a draw's detail gives it.
    pub fn decompile_file(&self, path: &str, cancel: &Cancel) -> Result<Reconstruction> {
        match self.asset_at(path) {
            Some((id, Asset::Code { api_id, stage, .. })) => {
                self.decompile(id, api_id, stage, cancel)
            }
            _ => Err(Error::NotFound(format!("path: {path} is no shader of a snapshot"))),
        }
    }

    pub(super) fn decompile_all(&self, work: &Work) -> Result<TaskResult> {
        let Work { id, snapshot, .. } = *work;
        let is_wanted = |it: &&Shader| {
            lacks_source(snapshot, it) && (work.afresh || it.code_in(Language::Glsl).is_none())
        };
        let shaders = snapshot.frame.shaders.iter().filter(is_wanted);
        let shaders = shaders.map(|shader| (shader.id.to_string(), shader)).collect();
        let result =
            self.ask_for_texts(work, ResultKind::Glsl, shaders, asker(snapshot, &work.asking)?)?;
        if result.answered > 0 {
            let path = self.asset_folder(id).display().to_string();
            self.events.send(&Event::ShaderUpdated { snapshot_id: id, path });
        }
        Ok(result)
    }

    /// Puts a model's GLSL where there is no source, and marks it.
    pub(crate) fn with_reconstructions(
        &self,
        snapshot: &Snapshot,
        mut texts: Vec<CodeText>,
    ) -> Result<Vec<CodeText>> {
        for code in texts.iter_mut().filter(|code| code.form == CodeForm::Glsl) {
            let shader = snapshot.frame.shaders.iter().find(|it| Some(it.id) == code.shader_id);
            let Some(shader) = shader.filter(|it| lacks_source(snapshot, it)) else { continue };
            let all =
                snapshot.id.map(|id| self.store.model_results(id, ResultKind::Glsl)).transpose()?;
            match all.into_iter().flatten().find(|it| it.subject == shader.id.to_string()) {
                Some(ModelResult { text, model, .. }) => {
                    (code.text, code.reason, code.reconstructed_by) =
                        (Some(text), None, Some(model));
                }
                None => code.reconstructed_by = code.text.as_ref().map(|_| PYSDP_MODEL.to_owned()),
            }
        }
        Ok(texts)
    }
}

fn asker(
    snapshot: &Snapshot,
    Asking { model, prompt, settings, .. }: &Asking,
) -> Result<impl Fn(&&Shader) -> Result<String, ModelError> + Sync> {
    let max_lines = settings.number("gles_decompile_max_lines")?;
    Ok(move |shader: &&Shader| {
        let text =
            disassembly(snapshot, shader).map_err(|it| ModelError::Answer(it.to_string()))?;
        decompile(model, prompt, shader.stage, &text, max_lines)
    })
}

fn without_source(snapshot: &Snapshot, api_id: u64) -> Result<Vec<&Shader>> {
    let frame = &snapshot.frame;
    let stages = pipeline_of(frame, snapshot.draw(api_id)?).into_iter().flat_map(|it| &it.stages);
    let shaders =
        stages.filter_map(|stage| frame.shaders.iter().find(|it| Some(it.id) == stage.shader_id));
    Ok(shaders.filter(|shader| lacks_source(snapshot, shader)).collect())
}

/// The GLSL in pysdp's folder of an OpenGL ES capture is a model's too.
fn lacks_source(snapshot: &Snapshot, shader: &Shader) -> bool {
    let source = &snapshot.frame.source;
    let is_pysdps = source.kind == SourceKind::PysdpFolder && source.api == Some(Api::Gles);
    let has = |language| shader.code_in(language).is_some();
    has(Language::Disassembly)
        && !has(Language::SpirV)
        && !has(Language::Hlsl)
        && (is_pysdps || !has(Language::Glsl))
}

fn disassembly(snapshot: &Snapshot, shader: &Shader) -> Result<String> {
    let bytes = shader.code_in(Language::Disassembly).map(|blob| snapshot.capture.blob(blob));
    Ok(String::from_utf8_lossy(
        &bytes.transpose().map_err(anyhow::Error::from)?.unwrap_or_default(),
    )
    .into_owned())
}
