//! The shaders and driver texts of an asset export.

use std::collections::{BTreeMap, HashMap};

use anyhow::Context;
use drawscope_capture::{
    DriverStatistic, Executable, Language, Pipeline, PipelineStage, Shader, Specialization, Stage,
};
use serde::Serialize;

use super::Export;
use super::folder::{Asset, stem};
use crate::Result;
use crate::code::code_in;

#[derive(Serialize)]
pub(super) struct PipelineEntry<'a> {
    pipeline_id: u64,
    name: Option<&'a str>,
    stages: Vec<StageEntry<'a>>,
    executables: Vec<ExecutableEntry<'a>>,
}

#[derive(Serialize)]
struct StageEntry<'a> {
    stage: Stage,
    shader_id: Option<u64>,
    specialization: &'a [Specialization],
    /// By the form's file extension.
    forms: BTreeMap<&'static str, Asset>,
}

#[derive(Serialize)]
struct ExecutableEntry<'a> {
    name: &'a str,
    stages: &'a [Stage],
    statistics: &'a [DriverStatistic],
    texts: Vec<Asset>,
}

/// By shader, form, and the specialization that the form shows.
type Made = HashMap<(Option<u64>, Language, Option<Vec<(u32, u64)>>), Asset>;

impl<'a> Export<'a> {
    pub(super) fn pipelines(
        &mut self,
        advance: &mut dyn FnMut(),
    ) -> Result<Vec<PipelineEntry<'a>>> {
        let (mut made, mut entries) = (Made::new(), Vec::new());
        for pipeline in &self.frame.pipelines {
            advance();
            let stages = pipeline.stages.iter().map(|stage| self.stage(stage, &mut made));
            let stages = stages.collect::<Result<_>>()?;
            let executables = (0..).zip(&pipeline.executables);
            let executables = executables.map(|(at, it)| self.executable(pipeline, at, it));
            let executables = executables.collect::<Result<_>>()?;
            let name = pipeline.name.as_deref();
            entries.push(PipelineEntry { pipeline_id: pipeline.id, name, stages, executables });
        }
        Ok(entries)
    }

    fn stage(&mut self, stage: &'a PipelineStage, made: &mut Made) -> Result<StageEntry<'a>> {
        let shader = self.frame.shaders.iter().find(|shader| Some(shader.id) == stage.shader_id);
        let mut forms = BTreeMap::new();
        for &language in Language::ALL {
            let is_specialized = matches!(language, Language::Glsl | Language::Hlsl)
                && shader.is_some_and(|shader| shader.code_in(language).is_none());
            let key = (stage.shader_id, language, is_specialized.then(|| constants(stage)));
            if !made.contains_key(&key) {
                made.insert(key.clone(), self.form(shader, stage, language)?);
            }
            forms.insert(extension(language), made[&key].clone());
        }
        let specialization = &stage.specialization;
        Ok(StageEntry { stage: stage.stage, shader_id: stage.shader_id, specialization, forms })
    }

    fn form(
        &mut self,
        shader: Option<&Shader>,
        stage: &PipelineStage,
        language: Language,
    ) -> Result<Asset> {
        let contents = shader.context("its code was not captured");
        let contents = contents.and_then(|shader| code_in(language, shader, stage, self.blobs));
        let name =
            stem(stage.shader_id.unwrap_or(0), shader.and_then(|shader| shader.name.as_ref()));
        self.folder.add(&format!("shaders/{name}.{}", stage.stage), extension(language), contents)
    }

    fn executable(
        &mut self,
        pipeline: &Pipeline,
        position: u32,
        executable: &'a Executable,
    ) -> Result<ExecutableEntry<'a>> {
        let Executable { name, stages, statistics, texts } = executable;
        let folder = format!("driver/{}", stem(pipeline.id, pipeline.name.as_ref()));
        let texts = texts.iter().map(|text| {
            let file = stem(position, Some(&format!("{name} {}", text.name)));
            self.folder.add(&format!("{folder}/{file}"), "txt", self.blobs.blob(&text.text))
        });
        Ok(ExecutableEntry { name, stages, statistics, texts: texts.collect::<Result<_>>()? })
    }
}

fn constants(stage: &PipelineStage) -> Vec<(u32, u64)> {
    stage.specialization.iter().map(|constant| (constant.constant_id, constant.bits)).collect()
}

fn extension(language: Language) -> &'static str {
    match language {
        Language::Disassembly => "spvasm",
        other => other.as_str(),
    }
}
