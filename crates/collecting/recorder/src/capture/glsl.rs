//! OpenGL ES programs, in the terms that the rest of a capture uses for SPIR-V.

use std::path::Path;
use std::rc::Rc;

use drawscope_capture::{
    Code, ExperimentKind, Language, Pipeline, PipelineStage, Scalar, Shader, Stage,
};
use drawscope_glsl::Glsl;
use drawscope_protocol::{Change, ProgramObject, ProgramResource, ProgramResourceKind, Unit};
use drawscope_shader::{
    Alpha, InterfaceSlot, Reflection, Resource, ResourceKind, replacement_text,
};

use super::blobs::Kind;
use super::shaders::stable_id;
use super::{FrameCapture, add_note};
use crate::link::Link;

const ENTRY_POINT: &str = "main";
const NO_SOURCE: &str = "the app gave the driver a program binary, and no GLSL";

impl FrameCapture {
    pub(super) fn add_programs(&mut self, unit: &Unit, link: &mut Link) {
        for id in unit.draws.iter().filter_map(|draw| draw.draw.pipeline_id) {
            let Some(program) = self.objects.programs.get(&id).cloned() else { continue };
            if !self.shaders.pipelines.contains_key(&id) {
                self.add_program(&program);
                if unit.cannot_pause.is_none() {
                    self.disassemble_program(id, link);
                }
            }
            // OpenGL ES has no query that counts samples, so the layer counts with these.
            if unit.cannot_pause.is_none()
                && unit.cannot_replay.is_none()
                && self.counted.insert(id)
            {
                // A failure comes up again, and is noted, with the picture of overdraw.
                let _ = counting(&program).and_then(|change| link.build(id, change));
            }
        }
    }

    fn add_program(&mut self, program: &ProgramObject) {
        let (id, name) = (program.id, program.name.clone());
        let (mut pipeline, mut stages) = (Pipeline { id, name, ..Pipeline::default() }, Vec::new());
        for (stage, source) in &program.stages {
            let glsl = parse(program, *stage);
            if let Err(cause) = &glsl {
                add_note(&mut self.notes, format!("some shaders could not be examined: {cause}"));
            }
            let reflection = reflect(program, *stage, glsl.as_ref().ok());
            let blob =
                source.as_ref().and_then(|it| self.blobs.add(Kind::Code, it.as_bytes()).ok());
            let shader_id = blob.map(|blob| {
                let wanted = stable_id(&blob, *stage, ENTRY_POINT);
                let code = vec![Code { language: Language::Glsl, blob }];
                let shaders = &mut self.shaders.shaders;
                let fits = |id: &u64| {
                    shaders.get(id).is_none_or(|it| (it.stage, &it.code) == (*stage, &code))
                };
                let id = (wanted..).find(fits).unwrap_or_default();
                let statistics = glsl.is_ok().then(|| reflection.statistics.clone());
                let entry_point = Some(ENTRY_POINT.to_owned());
                shaders.insert(
                    id,
                    Shader { id, stage: *stage, name: None, entry_point, code, statistics },
                );
                id
            });
            pipeline.stages.push(PipelineStage {
                stage: *stage,
                shader_id,
                specialization: Vec::new(),
            });
            stages.push((*stage, Ok(Rc::new(reflection))));
        }
        self.shaders.stages.insert(id, stages);
        self.shaders.pipelines.insert(id, pipeline);
    }
}

fn parse(program: &ProgramObject, stage: Stage) -> Result<Glsl, String> {
    let found = program.stages.iter().find(|it| it.0 == stage);
    let (_, source) = found.ok_or_else(|| format!("the program has no {stage} shader"))?;
    Glsl::parse(source.as_deref().ok_or(NO_SOURCE)?, &program.extensions)
}

/// The driver says what the whole program uses, and the text says which stage does. Without the
/// text, the last stage stands for all.
fn reflect(program: &ProgramObject, stage: Stage, glsl: Option<&Glsl>) -> Reflection {
    let is_last = program.stages.last().is_some_and(|it| it.0 == stage);
    let resource = |(binding, resource): (u32, &ProgramResource)| {
        let is_used = glsl.map_or(is_last, |glsl| glsl.uses(&resource.name));
        let (kind, layout, is_used) = match &resource.kind {
            ProgramResourceKind::Sampler => (ResourceKind::CombinedImageSampler, None, is_used),
            ProgramResourceKind::Image => (ResourceKind::StorageImage, None, is_used),
            ProgramResourceKind::UniformBlock(layout) => {
                (ResourceKind::UniformBuffer, Some(layout.clone()), is_last)
            }
        };
        let only_reads = || glsl.is_some_and(|glsl| glsl.only_reads(&resource.name));
        is_used.then(|| Resource {
            set: 0,
            binding,
            name: Some(resource.name.clone()),
            kind,
            count: Some(resource.count),
            elements: None,
            is_written: kind == ResourceKind::StorageImage && !only_reads(),
            samplers: Vec::new(),
            layout,
            shapes: Vec::new(),
        })
    };
    // Only the names are known, and only they are used.
    let input = |(location, name): &(u32, String)| InterfaceSlot {
        location: *location,
        first_component: 0,
        index: 0,
        name: Some(name.clone()),
        scalar: Scalar::Float,
        bits: 32,
        components: 4,
        is_used: true,
    };
    Reflection {
        resources: (0..).zip(&program.resources).filter_map(resource).collect(),
        push_constants: program.uniforms.clone(),
        inputs: program.attributes.iter().filter(|_| stage == Stage::Vertex).map(input).collect(),
        statistics: glsl.map(|glsl| glsl.statistics(stage)).unwrap_or_default(),
        ..Reflection::default()
    }
}

fn with_shader(stage: Stage, source: String) -> Change {
    let shaders = vec![(stage, ENTRY_POINT.to_owned(), source.into_bytes().into())];
    Change { shaders, ..Change::default() }
}

/// For an experiment that rewrites a shader.
pub(super) fn rewritten(
    program: &ProgramObject,
    kind: ExperimentKind,
    alpha: Alpha,
) -> Result<Change, String> {
    let is_compute = program.stages.iter().any(|it| it.0 == Stage::Compute);
    let stage = if is_compute { Stage::Compute } else { Stage::Fragment };
    let glsl = parse(program, stage)?;
    let source = match kind {
        ExperimentKind::FlatShader => glsl.flat_shader(alpha == Alpha::Computed),
        _ => glsl.one_texel_shader()?,
    };
    Ok(with_shader(stage, source))
}

pub(super) fn counting(program: &ProgramObject) -> Result<Change, String> {
    let source = parse(program, Stage::Fragment)?.counting_shader();
    Ok(Change { counts_fragments: true, ..with_shader(Stage::Fragment, source) })
}

/// The user's file in place of the shader at a position among the program's stages. The driver
/// compiles it, and the layer checks that it fits.
pub(super) fn replaced(
    program: &ProgramObject,
    position: usize,
    path: &Path,
) -> Result<Change, String> {
    let source = replacement_text(path).map_err(|error| error.to_string())?;
    Ok(with_shader(program.stages[position].0, source))
}
