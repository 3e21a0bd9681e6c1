//! A draw's shaders as text.

use anyhow::Context;
use drawscope_capture::{BlobSource, Language, Pipeline, PipelineStage, Shader, Stage};
use drawscope_shader::ShaderCode;
use serde::{Deserialize, Serialize};

use crate::show::pipeline_of;
use crate::snapshot::Snapshot;
use crate::{Error, Result, Service};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
#[serde(rename_all = "snake_case")]
pub enum CodeForm {
    Glsl,
    Hlsl,
    Disassembly,
    /// What the driver says it compiled the pipeline to.
    Driver,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(feature = "schema", derive(utoipa::ToSchema))]
pub struct CodeText {
    pub form: CodeForm,
    /// A driver may compile several stages into one program.
    pub stages: Vec<Stage>,
    pub shader_id: Option<u64>,
    pub name: Option<String>,
    /// Absent when it cannot be had; `reason` then says why.
    pub text: Option<String>,
    pub reason: Option<String>,
    /// The language model that made the text from disassembly. Such a text may be wrong.
    pub reconstructed_by: Option<String>,
}

impl Service {
    /// One text for each of the draw's shaders, or only for those of `stage`.
    pub fn code(
        &self,
        reference: &str,
        api_id: u64,
        form: CodeForm,
        stage: Option<Stage>,
    ) -> Result<Vec<CodeText>> {
        let snapshot = &self.open_snapshot(Some(reference))?;
        self.with_reconstructions(snapshot, code_of(snapshot, api_id, form, stage)?)
    }
}

pub(crate) fn code_of(
    snapshot: &Snapshot,
    api_id: u64,
    form: CodeForm,
    stage: Option<Stage>,
) -> Result<Vec<CodeText>> {
    let lacks = |what| Error::NotFound(format!("the capture has no {what} for draw {api_id}"));
    let pipeline = pipeline_of(&snapshot.frame, snapshot.draw(api_id)?);
    let pipeline = pipeline.ok_or_else(|| lacks("pipeline".to_owned()))?;
    let is_wanted = |stages: &[Stage]| stage.is_none_or(|stage| stages.contains(&stage));
    let (texts, kind) = match form {
        CodeForm::Glsl => (shaders(snapshot, pipeline, form, Language::Glsl, is_wanted), "shader"),
        CodeForm::Hlsl => (shaders(snapshot, pipeline, form, Language::Hlsl, is_wanted), "shader"),
        CodeForm::Disassembly => {
            (shaders(snapshot, pipeline, form, Language::Disassembly, is_wanted), "shader")
        }
        CodeForm::Driver => (driver_texts(snapshot, pipeline, is_wanted), "driver assembly"),
    };
    if texts.is_empty() {
        return Err(lacks(stage.map_or(kind.to_owned(), |stage| format!("{stage} {kind}"))));
    }
    Ok(texts)
}

fn shaders(
    snapshot: &Snapshot,
    pipeline: &Pipeline,
    form: CodeForm,
    language: Language,
    is_wanted: impl Fn(&[Stage]) -> bool,
) -> Vec<CodeText> {
    let text = |stage: &PipelineStage| {
        let shader = snapshot.frame.shaders.iter().find(|it| Some(it.id) == stage.shader_id);
        let code = shader.context("its code was not captured");
        let text = code.and_then(|shader| code_in(language, shader, stage, &snapshot.capture));
        CodeText {
            shader_id: stage.shader_id,
            name: shader.and_then(|shader| shader.name.clone()),
            ..CodeText::new(form, vec![stage.stage], text)
        }
    };
    pipeline.stages.iter().filter(|stage| is_wanted(&[stage.stage])).map(text).collect()
}

fn driver_texts(
    snapshot: &Snapshot,
    pipeline: &Pipeline,
    is_wanted: impl Fn(&[Stage]) -> bool,
) -> Vec<CodeText> {
    let executables = pipeline.executables.iter().filter(|it| is_wanted(&it.stages));
    let texts = executables.flat_map(|executable| {
        executable.texts.iter().map(|it| CodeText {
            name: Some(format!("{}: {}", executable.name, it.name)),
            ..CodeText::new(
                CodeForm::Driver,
                executable.stages.clone(),
                snapshot.capture.blob(&it.text).map_err(Into::into),
            )
        })
    });
    texts.collect()
}

/// The form that was captured, else one made from the SPIR-V with the stage's specialization.
pub(crate) fn code_in(
    language: Language,
    shader: &Shader,
    stage: &PipelineStage,
    blobs: &dyn BlobSource,
) -> anyhow::Result<Vec<u8>> {
    if let Some(captured) = shader.code_in(language) {
        return Ok(blobs.blob(captured)?);
    }
    let spirv = shader.code_in(Language::SpirV).with_context(|| {
        let forms: Vec<_> = shader.code.iter().map(|code| code.language.as_str()).collect();
        format!("the capture has no SPIR-V for it, only these forms: [{}]", forms.join(", "))
    })?;
    let constants = stage.specialization.iter().map(|it| (it.constant_id, it.bits));
    let code = ShaderCode {
        spirv: &blobs.blob(spirv)?,
        stage: stage.stage,
        entry_point: shader.entry_point.as_deref().unwrap_or("main"),
        specialization: &constants.collect::<Vec<_>>(),
    };
    let text = match language {
        Language::Glsl => drawscope_shader::glsl(&code),
        Language::Hlsl => drawscope_shader::hlsl(&code),
        _ => drawscope_shader::disassemble(code.spirv),
    };
    Ok(text?.into_bytes())
}

impl CodeText {
    fn new(form: CodeForm, stages: Vec<Stage>, text: anyhow::Result<Vec<u8>>) -> Self {
        let reason = text.as_ref().err().map(|error| format!("{error:#}"));
        let text = text.ok().map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Self { form, stages, shader_id: None, name: None, text, reason, reconstructed_by: None }
    }
}
