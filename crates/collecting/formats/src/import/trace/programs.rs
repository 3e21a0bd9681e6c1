//! The pipelines and shaders that a trace's dispatches ran.

use std::collections::HashMap;

use drawscope_capture::{
    CaptureWriter, Code, Frame, Language, Pipeline, PipelineStage, Shader, Stage,
};
use drawscope_perfetto::{Event, Shaders};
use drawscope_shader::{ShaderCode, reflect};

use crate::error::Result;

/// Each specialization constant's id and bytes.
type Constants = Vec<(u32, u64)>;

#[derive(Default)]
pub struct Programs {
    code: Shaders,
    /// For each handle, which a driver may use again: when it was made, and its constants.
    made: HashMap<u64, Vec<(u64, Constants)>>,
    /// The data and the constants so far, of pipelines whose `-shader` event is yet to come.
    pending: HashMap<u64, (Vec<u8>, Constants)>,
}

/// What a frame has been given so far.
#[derive(Default)]
pub struct Known {
    pipelines: HashMap<(u64, u64, u64), u64>,
    /// With its SPIR-V.
    shaders: HashMap<[String; 2], (u64, Option<Vec<u8>>)>,
}

impl Programs {
    pub fn add(&mut self, event: Event) {
        self.code.add(&event);
        let Some(handle) = event.number("pipeline") else { return };
        match event.name.rsplit_once('-').map(|(_, suffix)| suffix) {
            Some("specialization") => {
                self.pending.insert(handle, (event.hex("pData").unwrap_or_default(), Vec::new()));
            }
            Some("MapEntry") => {
                let (data, constants) = self.pending.entry(handle).or_default();
                constants.extend(constant(&event, data));
            }
            Some("shader") => {
                let (_, constants) = self.pending.remove(&handle).unwrap_or_default();
                self.made.entry(handle).or_default().push((event.start_ns, constants));
            }
            _ => {}
        }
    }

    /// The id of the pipeline of a dispatch's slice, which is added to `frame` if it is new.
    pub fn pipeline_of(
        &self,
        dispatch: &Event,
        (frame, known): (&mut Frame, &mut Known),
        writer: &mut CaptureWriter,
    ) -> Result<u64> {
        let names =
            ["shader", "shader_name"].map(|key| dispatch.text(key).unwrap_or_default().to_owned());
        if !known.shaders.contains_key(&names) {
            known.shaders.insert(
                names.clone(),
                self.add_shader(dispatch.process_id, &names, frame, writer)?,
            );
        }
        let (shader_id, spirv) = &known.shaders[&names];
        // vulkan-shader-profiler's slices name no pipeline, so each shader stands for one.
        let handle = dispatch.number("pipeline").unwrap_or(0);
        let made =
            self.made.get(&handle).into_iter().flatten().filter(|(ns, _)| *ns <= dispatch.start_ns);
        let made = made.max_by_key(|(ns, _)| *ns);
        let key = (*shader_id, handle, made.map_or(0, |(ns, _)| *ns));
        Ok(*known.pipelines.entry(key).or_insert_with(|| {
            let reflection = spirv.as_deref().zip(made).and_then(|(spirv, (_, specialization))| {
                reflect(&ShaderCode {
                    spirv,
                    stage: Stage::Compute,
                    entry_point: &names[1],
                    specialization,
                })
                .ok()
            });
            let (statistics, specialization) =
                reflection.map(|it| (it.statistics, it.specialization)).unzip();
            if let Some(statistics) = statistics {
                let size = statistics.workgroup_size;
                let shared =
                    frame.shaders[*shader_id as usize - 1].statistics.get_or_insert(statistics);
                shared.workgroup_size.take_if(|known| Some(*known) != size);
            }
            let stage = PipelineStage {
                stage: Stage::Compute,
                shader_id: Some(*shader_id),
                specialization: specialization.unwrap_or_default(),
            };
            let (id, name) = (
                frame.pipelines.len() as u64 + 1,
                dispatch.text("pipeline_name").map(str::to_owned),
            );
            frame.pipelines.push(Pipeline { id, name, stages: vec![stage], ..Pipeline::default() });
            id
        }))
    }

    fn add_shader(
        &self,
        process_id: Option<u32>,
        [name, entry_point]: &[String; 2],
        frame: &mut Frame,
        writer: &mut CaptureWriter,
    ) -> Result<(u64, Option<Vec<u8>>)> {
        let found = self.code.get(process_id, name);
        // Text is made from SPIR-V on demand.
        let form = (found.spirv.as_deref().map(|it| (Language::SpirV, it)))
            .or(found.text.as_deref().map(|it| (Language::Disassembly, it.as_bytes())));
        let code = form
            .map(|(language, bytes)| writer.add_blob(bytes).map(|blob| Code { language, blob }));
        let id = frame.shaders.len() as u64 + 1;
        frame.shaders.push(Shader {
            id,
            stage: Stage::Compute,
            name: Some(name.clone()),
            entry_point: Some(entry_point.clone()),
            code: code.transpose()?.into_iter().collect(),
            statistics: None,
        });
        Ok((id, found.spirv))
    }
}

fn constant(entry: &Event, data: &[u8]) -> Option<(u32, u64)> {
    let [id, offset, size] = ["constantID", "offset", "size"].map(|key| entry.number(key));
    let bytes = data.get(offset? as usize..)?.get(..size? as usize)?;
    let mut bits = [0; 8];
    bits.get_mut(..bytes.len())?.copy_from_slice(bytes);
    Some((id? as u32, u64::from_le_bytes(bits)))
}
