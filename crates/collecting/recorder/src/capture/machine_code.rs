//! What a driver compiled a pipeline to, with what can be counted in an Adreno's IR3.

use drawscope_adreno::Chip;
use drawscope_capture::{DriverText, Executable};
use drawscope_protocol::{ExecutableObject, Request};
use drawscope_shader::ir3;

use super::blobs::{Blobs, Kind};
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
            }
            Err(cause) => {
                add_note(&mut self.notes, format!("some programs have no machine code: {cause}"))
            }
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
