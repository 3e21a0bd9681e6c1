//! A module in memory, and look-ups over it.

mod constants;
mod module;
mod parse;
mod program;
mod types;

pub(crate) use module::{Block, Function, Module};
pub(crate) use parse::{Parsed, is_spirv, parse};
pub(crate) use program::{Program, stage_of};
pub(crate) use rspirv::dr::{Instruction, Operand};
pub(crate) use rspirv::spirv::Op;
pub(crate) use types::{Number, Type};

/// No instruction has the id 0, so looking it up finds nothing.
pub(crate) type Id = u32;

/// Operand access that cannot fail: what is absent reads as 0 or as empty.
pub(crate) trait Operands {
    fn op(&self) -> Op;
    fn result(&self) -> Id;
    fn id(&self, position: usize) -> Id;
    fn ids(&self) -> impl Iterator<Item = Id>;
    fn literal(&self, position: usize) -> u32;
    fn text(&self, position: usize) -> &str;
}

impl Operands for Instruction {
    fn op(&self) -> Op {
        self.class.opcode
    }

    fn result(&self) -> Id {
        self.result_id.unwrap_or(0)
    }

    fn id(&self, position: usize) -> Id {
        self.operands.get(position).and_then(Operand::id_ref_any).unwrap_or(0)
    }

    fn ids(&self) -> impl Iterator<Item = Id> {
        self.operands.iter().filter_map(Operand::id_ref_any)
    }

    fn literal(&self, position: usize) -> u32 {
        match self.operands.get(position) {
            Some(Operand::LiteralBit32(value) | Operand::LiteralExtInstInteger(value)) => *value,
            _ => 0,
        }
    }

    fn text(&self, position: usize) -> &str {
        match self.operands.get(position) {
            Some(Operand::LiteralString(text)) => text,
            _ => "",
        }
    }
}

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
