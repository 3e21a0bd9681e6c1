//! What a driver compiled a pipeline to, with what can be counted in an Adreno's IR3.

use drawscope_adreno::Chip;
use drawscope_capture::{Code, DriverText, Executable, Language, Shader};
use drawscope_protocol::{ExecutableObject, Request};
use drawscope_shader::ir3;

use super::blobs::{Blobs, Kind};
use super::shaders::stable_id;
use super::{FrameCapture, add_note};
use crate::link::Link;

/// Turnip's name for the text.
const ASSEMBLY: &str = "IR3 Assembly";

impl FrameCapture {
    /// Of an OpenGL ES program. Only Qualcomm's driver puts machine code in its binaries.
    pub(super) fn disassemble_program(&mut self, id: u64, link: &mut Link) {
        let device = &self.setup.device;
        let is_mesa = device.driver.as_ref().is_some_and(|driver| driver.contains("Mesa"));
        let chip = device.gpu.as_deref().and_then(Chip::by_name).filter(|_| !is_mesa);
        let Some(chip) = chip else { return };
        let binary = link.datum(Request::ProgramBinary { pipeline_id: id });
        match binary.and_then(|binary| ir3::disassemble_program(&binary.bytes, chip.id)) {
            Ok(shaders) => {
                let stored = shaders.into_iter().map(|(name, stage, text)| {
                    let (name, texts) = (name.to_owned(), vec![(ASSEMBLY.to_owned(), text)]);
                    let object = ExecutableObject {
                        name,
                        stages: vec![stage],
                        statistics: Vec::new(),
                        texts,
                    };
                    store(object, &mut self.blobs)
                });
                let executables = stored.collect();
                self.shaders.pipelines.entry(id).and_modify(|it| it.executables = executables);
                self.add_sourceless_shaders(id);
            }
            Err(cause) => {
                add_note(&mut self.notes, format!("some programs have no machine code: {cause}"))
            }
        }
    }

    /// A program that came as a binary has no shaders but its machine code. A stage's first
    /// executable is the whole shader, and a later one the part that binning runs.
    fn add_sourceless_shaders(&mut self, id: u64) {
        let Some(pipeline) = self.shaders.pipelines.get_mut(&id) else { return };
        for sourceless in pipeline.stages.iter_mut().filter(|it| it.shader_id.is_none()) {
            let stage = sourceless.stage;
            let executable = pipeline.executables.iter().find(|it| it.stages == [stage]);
            let Some(text) = executable.and_then(|it| it.texts.first()) else { continue };
            let code = vec![Code { language: Language::Disassembly, blob: text.text.clone() }];
            let shaders = &mut self.shaders.shaders;
            let fits =
                |id: &u64| shaders.get(id).is_none_or(|it| (it.stage, &it.code) == (stage, &code));
            let id = (stable_id(&text.text, stage, "")..).find(fits).unwrap_or_default();
            let shader =
                Shader { id, stage, name: None, entry_point: None, code, statistics: None };
            shaders.insert(id, shader);
            sourceless.shader_id = Some(id);
        }
    }
}

/// Where the driver gives a statistic itself, its value stands.
pub(super) fn store(executable: ExecutableObject, blobs: &mut Blobs) -> Executable {
    let ExecutableObject { name, stages, mut statistics, texts } = executable;
    let program = texts.iter().find(|it| it.0 == ASSEMBLY).and_then(|it| ir3::parse(&it.1));
    for counted in program.iter().flat_map(ir3::Program::statistics) {
        if statistics.iter().all(|given| given.name != counted.name) {
            statistics.push(counted);
        }
    }
    let text = |(name, text): (String, String)| {
        Some(DriverText { name, text: blobs.add(Kind::Code, text.as_bytes()).ok()? })
    };
    Executable { name, stages, statistics, texts: texts.into_iter().filter_map(text).collect() }
}
