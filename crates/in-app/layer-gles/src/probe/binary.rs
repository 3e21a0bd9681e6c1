//! A program as the driver compiled it.

use drawscope_protocol::Data;

use crate::gl::Id;
use crate::gl::names::PROGRAM_BINARY_LENGTH;
use crate::state::{Machine, Slot};
use crate::tape::Tape;

const MOST_BYTES: u32 = 64 << 20;

pub fn of(tape: &Tape, machine: &Machine, pipeline_id: u64) -> Result<Data, String> {
    let gl = machine.gl;
    let mut commands = tape.commands.iter();
    let command =
        commands.find(|it| it.pipeline.as_ref().is_some_and(|it| it.object.id == pipeline_id));
    let mut settings = command.ok_or("no draw here has that program")?.settings.iter();
    let program = settings.find(|it| it.0 == Slot::Program).map(|it| it.1[0]).filter(|it| *it != 0);
    let program = program.ok_or("a program pipeline has no single binary")?;
    if machine.features.version < 30 {
        return Err("program binaries need OpenGL ES 3".to_owned());
    }
    let size = gl.value(Id::glGetProgramiv, &[program, PROGRAM_BINARY_LENGTH]).min(MOST_BYTES);
    let (mut bytes, mut length, mut format) = (vec![0u8; size as usize], 0, 0);
    // SAFETY: `bytes` has the size that is passed.
    unsafe {
        gl.glGetProgramBinary(
            program,
            size as i32,
            &mut length,
            &mut format,
            bytes.as_mut_ptr().cast(),
        )
    };
    gl.check("reading a program binary")?;
    bytes.truncate(length.max(0) as usize);
    Ok(Data { bytes: bytes.into(), layout: None })
}
