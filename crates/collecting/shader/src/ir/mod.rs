//! A module in memory, and look-ups over it.

mod constants;
mod module;
mod program;
mod types;

pub(crate) use drawscope_spirv::{Id, Operands, is_spirv, parse};
pub(crate) use module::{Block, Function, Module};
pub(crate) use program::{Program, stage_of};
pub(crate) use rspirv::dr::{Instruction, Operand};
pub(crate) use rspirv::spirv::Op;
pub(crate) use types::{Number, Type};

pub(crate) fn is_variable(op: Op) -> bool {
    matches!(op, Op::Variable | Op::UntypedVariableKHR)
}

/// Reads texels through a sampler or by integer coordinate. Operand 1 is the coordinate.
pub(crate) fn is_texture_read(instruction: &Instruction) -> bool {
    let name = instruction.class.opname;
    let name = name.strip_prefix("ImageSparse").or(name.strip_prefix("Image")).unwrap_or("");
    matches!(name, "Fetch" | "Gather" | "DrefGather")
        || name.starts_with("Sample") && name.ends_with("Lod")
}
