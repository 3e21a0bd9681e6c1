//! Reading an instruction.

use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::Op;

/// No instruction has the id 0, so looking it up finds nothing.
pub type Id = u32;

/// Operand access that cannot fail: what is absent reads as 0 or as empty.
pub trait Operands {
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
