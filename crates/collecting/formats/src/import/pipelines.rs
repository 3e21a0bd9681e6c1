//! Builds a frame's pipelines, sharing one shader among those with the same code.

use std::collections::{HashMap, HashSet};

use drawscope_capture::{
    BlobId, Executable, Frame, Language, Pipeline, PipelineStage, Shader, Stage,
};
use drawscope_shader::ir3;

type Identity = (u64, Stage, Option<String>, Vec<(Language, BlobId)>);

#[derive(Default)]
pub(super) struct Pipelines {
    /// Until `finish`, a stage names its shader by position.
    pipelines: Vec<Pipeline>,
    shaders: Vec<Shader>,
    positions: HashMap<Identity, u64>,
    /// Each disassembly, with its program if it is IR3.
    programs: HashMap<BlobId, Option<ir3::Program>>,
}

impl Pipelines {
    /// To be called before the pipeline that has it is added.
    pub fn read_disassembly(&mut self, blob: &BlobId, text: &str) {
        self.programs.entry(blob.clone()).or_insert_with(|| ir3::parse(text));
    }

    /// Each shader's id is its module's id in the source, or 0.
    pub fn add(&mut self, id: u64, layout_id: Option<u64>, mut shaders: Vec<Shader>) {
        shaders.sort_by_key(|shader| shader.stage);
        let executables = shaders.iter().filter_map(|shader| self.executable(shader)).collect();
        let stages = shaders.into_iter().map(|shader| self.stage(shader)).collect();
        self.pipelines.push(Pipeline { id, layout_id, stages, executables, ..Pipeline::default() });
    }

    /// Its text stays with the shader.
    fn executable(&self, shader: &Shader) -> Option<Executable> {
        let program = self.programs.get(shader.code_in(Language::Disassembly)?)?.as_ref()?;
        Some(Executable {
            name: shader.stage.to_string(),
            stages: vec![shader.stage],
            statistics: program.statistics(),
            texts: Vec::new(),
        })
    }

    fn stage(&mut self, shader: Shader) -> PipelineStage {
        let stage = shader.stage;
        let is_known = shader.id != 0 || !shader.code.is_empty();
        let code = shader.code.iter().map(|code| (code.language, code.blob.clone())).collect();
        let identity = (shader.id, stage, shader.entry_point.clone(), code);
        let shader_id = is_known.then(|| {
            *self.positions.entry(identity).or_insert_with(|| {
                self.shaders.push(shader);
                self.shaders.len() as u64 - 1
            })
        });
        PipelineStage { stage, shader_id, specialization: Vec::new() }
    }

    /// Also adds an empty pipeline for each that a draw names and the source does not describe.
    pub fn finish(mut self, frame: &mut Frame) {
        // A shader keeps its module's id, unless another entry point of that module has it.
        let module_ids: HashSet<u64> = self.shaders.iter().map(|shader| shader.id).collect();
        let mut free_ids = (1..).filter(|id| !module_ids.contains(id));
        let mut taken = HashSet::from([0]);
        for shader in &mut self.shaders {
            if !taken.insert(shader.id) {
                shader.id = free_ids.next().unwrap_or_default();
            }
        }
        for stage in self.pipelines.iter_mut().flat_map(|pipeline| &mut pipeline.stages) {
            stage.shader_id = stage.shader_id.map(|position| self.shaders[position as usize].id);
        }
        let mut described: HashSet<u64> = self.pipelines.iter().map(|known| known.id).collect();
        for id in frame.draws.iter().filter_map(|draw| draw.pipeline_id) {
            if described.insert(id) {
                self.pipelines.push(Pipeline { id, ..Pipeline::default() });
            }
        }
        self.pipelines.sort_by_key(|pipeline| pipeline.id);
        (frame.pipelines, frame.shaders) = (self.pipelines, self.shaders);
    }
}
