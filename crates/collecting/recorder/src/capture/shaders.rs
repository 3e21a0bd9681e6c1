//! The frame's pipelines and shaders, and what reflection says of them.

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use drawscope_capture::{BlobId, Code, Language, Pipeline, PipelineStage, Shader, Stage};
use drawscope_protocol::{StageObject, Unit};
use drawscope_shader::{Reflection, ShaderCode, reflect};

use super::blobs::{Blobs, Kind};
use super::machine_code::store;
use super::objects::Objects;
use super::{FrameCapture, add_note};
use crate::link::Link;

/// Or why nothing is known of the shader.
type Reflected = Result<Rc<Reflection>, String>;
type Constants = Vec<(u32, u64)>;

#[derive(Default)]
pub(super) struct Shaders {
    pub pipelines: BTreeMap<u64, Pipeline>,
    pub shaders: BTreeMap<u64, Shader>,
    ids: HashMap<(BlobId, Stage, String), u64>,
    reflections: HashMap<(u64, Constants), Reflected>,
    /// Of each pipeline.
    pub stages: HashMap<u64, Vec<(Stage, Reflected)>>,
}

impl Shaders {
    /// Each stage of a pipeline.
    pub fn stages(&self, pipeline_id: Option<u64>) -> Option<&[(Stage, Reflected)]> {
        self.stages.get(&pipeline_id?).map(Vec::as_slice)
    }

    /// The stages of a pipeline whose code could be read.
    pub fn reflections(
        &self,
        pipeline_id: Option<u64>,
    ) -> impl Iterator<Item = (Stage, &Reflection)> {
        let stages = self.stages(pipeline_id).into_iter().flatten();
        stages.filter_map(|(stage, reflected)| Some((*stage, &**reflected.as_ref().ok()?)))
    }

    fn add_stage(
        &mut self,
        stage: &StageObject,
        objects: &Objects,
        blobs: &mut Blobs,
    ) -> Result<(u64, Reflected), String> {
        let code = code_of(stage, objects)?;
        let blob = blobs.add(Kind::Code, code.spirv)?;
        let key = (blob.clone(), stage.stage, stage.entry_point.clone());
        let id = *self.ids.entry(key).or_insert_with(|| {
            let free = |id: &u64| !self.shaders.contains_key(id);
            (stable_id(&blob, stage.stage, &stage.entry_point)..).find(free).unwrap_or_default()
        });
        let reflected = self.reflections.entry((id, stage.specialization.clone()));
        let reflected = reflected
            .or_insert_with(|| reflect(&code).map(Rc::new).map_err(|error| error.to_string()));
        self.shaders.entry(id).or_insert_with(|| Shader {
            id,
            stage: stage.stage,
            name: stage.module_id.and_then(|id| objects.modules.get(&id)?.name.clone()),
            entry_point: Some(stage.entry_point.clone()),
            code: vec![Code { language: Language::SpirV, blob }],
            statistics: reflected.as_ref().ok().map(|reflection| reflection.statistics.clone()),
        });
        Ok((id, reflected.clone()))
    }
}

/// Eight digits that depend on the code alone, so that a user can name a shader in a later run.
pub(super) fn stable_id(blob: &BlobId, stage: Stage, entry_point: &str) -> u64 {
    let hash = BlobId::of(format!("{blob} {stage} {entry_point}").as_bytes());
    10_000_000 + u64::from_str_radix(&hash.as_str()[..15], 16).unwrap_or_default() % 90_000_000
}

pub(super) fn code_of<'a>(
    stage: &'a StageObject,
    objects: &'a Objects,
) -> Result<ShaderCode<'a>, String> {
    let module = stage.module_id.and_then(|id| objects.modules.get(&id));
    let module = module.ok_or("the app gave it to the driver in another form than SPIR-V")?;
    let (entry_point, specialization) = (&stage.entry_point, &stage.specialization);
    Ok(ShaderCode { spirv: &module.spirv, stage: stage.stage, entry_point, specialization })
}

impl FrameCapture {
    pub(super) fn add_pipelines(&mut self, unit: &Unit, link: &mut Link) {
        for id in unit.draws.iter().filter_map(|draw| draw.draw.pipeline_id) {
            let is_new = !self.shaders.pipelines.contains_key(&id);
            let Some(object) = self.objects.pipelines.get(&id).filter(|_| is_new) else { continue };
            let (name, layout_id) = (object.name.clone(), object.layout_id);
            let mut pipeline = Pipeline { id, name, layout_id, ..Pipeline::default() };
            let mut stages = Vec::new();
            for stage in &object.stages {
                let (shader_id, reflected) =
                    match self.shaders.add_stage(stage, &self.objects, &mut self.blobs) {
                        Ok((id, reflected)) => (Some(id), reflected),
                        Err(cause) => (None, Err(cause)),
                    };
                let specialization =
                    reflected.as_ref().map(|it| it.specialization.clone()).unwrap_or_default();
                pipeline.stages.push(PipelineStage {
                    stage: stage.stage,
                    shader_id,
                    specialization,
                });
                stages.push((stage.stage, reflected));
            }
            if self.setup.capabilities.executables && unit.cannot_pause.is_none() {
                match link.executables(id) {
                    Ok(all) => {
                        pipeline.executables =
                            all.into_iter().map(|it| store(it, &mut self.blobs)).collect()
                    }
                    Err(cause) => add_note(
                        &mut self.notes,
                        format!("some pipelines have no driver statistics: {cause}"),
                    ),
                }
            }
            self.shaders.stages.insert(id, stages);
            self.shaders.pipelines.insert(id, pipeline);
        }
    }
}
