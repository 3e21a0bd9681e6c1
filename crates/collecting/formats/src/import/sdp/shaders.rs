//! The pipelines of one snapshot, with their SPIR-V and disassembly.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use drawscope_capture::{CaptureWriter, Code, DrawKind, Frame, Language, Shader, Stage};
use drawscope_shader::{Reflection, ShaderCode, reflect};

use super::Snapshot;
use super::resources::StageRow;
use crate::error::{Result, counted};
use crate::import::pipelines::Pipelines;

const SPIRV_MAGIC: [u8; 4] = 0x0723_0203u32.to_le_bytes();

/// With `None` if its code is missing or unreadable.
type ReflectedStage = (Stage, Option<Rc<Reflection>>);

#[derive(Default)]
pub(super) struct Reflected {
    /// By pipeline.
    pub stages: HashMap<u64, Vec<ReflectedStage>>,
    /// The pipelines with SPIR-V from another capture.
    pub borrowed_code: BTreeSet<u64>,
}

#[derive(Clone, Default)]
struct Module {
    code: Option<Code>,
    reflection: Option<Rc<Reflection>>,
    is_borrowed: bool,
}

pub(super) fn add(
    from: &Snapshot,
    frame: &mut Frame,
    writer: &mut CaptureWriter,
) -> Result<Reflected> {
    let resources = from.resources;
    forget_wrong_pipelines(from, frame);
    // The tables list every pipeline of the app, and most are not this frame's.
    let mut ids: BTreeSet<u64> = frame.draws.iter().filter_map(|draw| draw.pipeline_id).collect();
    if frame.draws.is_empty() {
        ids.extend(resources.pipelines.own_ids().chain(resources.stages.own_ids()));
        ids.extend(resources.disassembly.own_ids());
    }
    let (mut pipelines, mut reflected) = (Pipelines::default(), Reflected::default());
    let (mut modules, mut without_code) = (HashMap::new(), BTreeSet::new());
    for id in ids {
        let (mut shaders, stages) = (Vec::new(), reflected.stages.entry(id).or_default());
        for row in resources.stages.get(id).into_iter().flatten() {
            let key = (row.module_id, row.stage, row.entry_point.clone());
            if !modules.contains_key(&key) {
                modules.insert(key.clone(), read_module(from, row, writer)?);
            }
            let Module { code, reflection, is_borrowed } = modules[&key].clone();
            reflected.borrowed_code.extend(is_borrowed.then_some(id));
            shaders.push(Shader {
                id: row.module_id,
                stage: row.stage,
                name: None,
                entry_point: row.entry_point.clone(),
                code: code.into_iter().collect(),
                statistics: reflection.as_ref().map(|it| it.statistics.clone()),
            });
            stages.push((row.stage, reflection));
        }
        for (stage, text) in resources.disassembly.get(id).into_iter().flatten() {
            let position = shaders.iter().position(|it| it.stage == *stage).unwrap_or_else(|| {
                let (stage, code) = (*stage, Vec::new());
                shaders.push(Shader {
                    id: 0,
                    stage,
                    name: None,
                    entry_point: None,
                    code,
                    statistics: None,
                });
                shaders.len() - 1
            });
            let shader = &mut shaders[position];
            if shader.code_in(Language::Disassembly).is_none() {
                let blob = writer.add_blob(text.as_bytes())?;
                pipelines.read_disassembly(&blob, text);
                shader.code.push(Code { language: Language::Disassembly, blob });
            }
        }
        if shaders.is_empty() || shaders.iter().any(|shader| shader.code.is_empty()) {
            without_code.insert(id);
        }
        pipelines.add(id, resources.pipelines.get(id).and_then(|it| it.layout_id), shaders);
    }
    pipelines.finish(frame);
    if let Some(first) = without_code.first() {
        let count = counted(without_code.len(), "pipeline");
        frame.notes.push(format!("Shader code is missing for {count}, such as {first}."));
    }
    Ok(reflected)
}

/// SDPCLI keeps one slot for graphics and compute binds, so a draw can name a compute pipeline.
fn forget_wrong_pipelines(from: &Snapshot, frame: &mut Frame) {
    let mut unknown = 0;
    for draw in &mut frame.draws {
        let is_dispatch = draw.kind == DrawKind::Dispatch;
        let described = draw.pipeline_id.and_then(|id| from.resources.pipelines.get(id));
        if described.is_some_and(|pipeline| pipeline.is_compute != is_dispatch) {
            draw.pipeline_id = None;
            draw.notes
                .push("its pipeline is unknown: the archive names one of the wrong kind".into());
        } else if draw.pipeline_id.is_none() {
            draw.notes
                .push("its pipeline is unknown: the archive has it only with descriptors".into());
        }
        unknown += usize::from(draw.pipeline_id.is_none());
    }
    if unknown > 0 {
        frame.notes.push(format!("The pipeline of {} is unknown.", counted(unknown, "draw")));
    }
}

fn read_module(from: &Snapshot, row: &StageRow, writer: &mut CaptureWriter) -> Result<Module> {
    let Some((owner, payload)) = from.payloads.nearest(from.capture, row.module_id) else {
        return Ok(Module::default());
    };
    let Some(spirv) =
        payload.read(0..payload.len())?.ok().filter(|it| it.starts_with(&SPIRV_MAGIC))
    else {
        return Ok(Module::default());
    };
    let entry_point = row.entry_point.as_deref().unwrap_or("main");
    Ok(Module {
        code: Some(Code { language: Language::SpirV, blob: writer.add_blob(&spirv)? }),
        reflection: reflect(&ShaderCode::new(&spirv, row.stage, entry_point)).ok().map(Rc::new),
        is_borrowed: owner != from.capture,
    })
}
