//! The machine code in what Qualcomm's driver answers to `glGetProgramBinary`.
//!
//! The layout is what Mesa's `pgmdump2` worked out in 2018. Today's drivers may differ, so every
//! offset is checked, and text that is not a whole program is never passed on.

use std::process::{Command, Stdio};
use std::{fs, io};

use drawscope_capture::Stage;

/// Mesa builds it but does not install it, so few users have it.
const DISASSEMBLER: &str = "ir3-disasm";
const MAGIC: u32 = 0xB10B_CACE;
/// Where the header gives each section's offset.
const SECTIONS: [(&str, Stage, usize); 3] = [
    ("VS", Stage::Vertex, 0x94),
    ("FS", Stage::Fragment, 0x54),
    ("Binning VS", Stage::Vertex, 0x114),
];
const DESCRIPTOR_BYTES: usize = 20;
const INSTRUCTIONS: usize = 10;
const UNKNOWN_LAYOUT: &str = "the driver's program binaries are in a layout that is not known";

/// Each shader's name, stage and IR3 text.
pub fn disassemble_program(
    binary: &[u8],
    chip_id: u32,
) -> Result<Vec<(&'static str, Stage, String)>, String> {
    let mut texts = Vec::new();
    for (name, stage, place) in SECTIONS {
        let Some(code) = instructions(binary, place) else { continue };
        let text = disassemble(code, chip_id).map_err(|cause| match cause.kind() {
            io::ErrorKind::NotFound => {
                format!("that needs {DISASSEMBLER}, from a build of Mesa, on PATH")
            }
            _ => format!("{DISASSEMBLER} failed: {cause}"),
        })?;
        super::parse(&text).ok_or(UNKNOWN_LAYOUT)?;
        texts.push((name, stage, text));
    }
    if texts.is_empty() { Err(UNKNOWN_LAYOUT.to_owned()) } else { Ok(texts) }
}

fn instructions(binary: &[u8], place: usize) -> Option<&[u8]> {
    let word = |bytes: &[u8], at: usize| {
        Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
    };
    let start =
        word(binary, place).filter(|at| *at > 0 && word(binary, 0) == Some(MAGIC as usize))?;
    let section = binary.get(start..)?;
    let table = section.get(word(section, 0x14)?..)?.chunks_exact(DESCRIPTOR_BYTES);
    let descriptor =
        table.take(word(section, 0x18)?).find(|it| word(it, 0) == Some(INSTRUCTIONS))?;
    let code = section.get(word(descriptor, 4)?..)?.get(..word(descriptor, 8)?)?;
    (!code.is_empty() && code.len() % 8 == 0).then_some(code)
}

fn disassemble(code: &[u8], chip_id: u32) -> io::Result<String> {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("code.bin");
    fs::write(&file, code)?;
    let mut command = Command::new(DISASSEMBLER);
    let output =
        command.args(["-c", &format!("{chip_id:#x}")]).arg(&file).stdin(Stdio::null()).output()?;
    match output.status.success() {
        true => Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim())),
    }
}
