//! Adds types, constants, variables and code to a module that has one entry point.

use drawscope_capture::Scalar;
use rspirv::spirv::{Decoration, StorageClass};

use crate::ir::{Block, Id, Instruction, Module, Number, Op, Operand, Operands, Program};

pub(super) const FLOAT: Number = Number { scalar: Scalar::Float, bits: 32 };
pub(super) const UNSIGNED: Number = Number { scalar: Scalar::Unsigned, bits: 32 };
pub(super) const BOOL: Number = Number { scalar: Scalar::Bool, bits: 32 };

pub(super) struct Editor {
    pub module: Module,
    /// The instructions emitted since the last block ended.
    pub code: Vec<Instruction>,
}

impl Editor {
    pub fn of(program: &Program) -> Self {
        Self { module: program.extract(), code: Vec::new() }
    }

    pub fn new_id(&mut self) -> Id {
        self.module.bound += 1;
        self.module.bound - 1
    }

    /// Finds or declares a type or a constant. SPIR-V forbids declaring a simple type twice.
    pub fn global(&mut self, op: Op, result_type: Option<Id>, operands: Vec<Operand>) -> Id {
        let is_same = |it: &&Instruction| {
            it.op() == op && it.result_type == result_type && it.operands == operands
        };
        if let Some(found) = self.module.globals.iter().find(is_same) {
            return found.result();
        }
        let id = self.new_id();
        self.module.globals.push(Instruction::new(op, result_type, Some(id), operands));
        id
    }

    /// A scalar type, or a vector type when `count` is over 1.
    pub fn type_of(&mut self, number: Number, count: u32) -> Id {
        let bits = Operand::LiteralBit32(number.bits);
        let scalar = match number.scalar {
            Scalar::Bool => self.global(Op::TypeBool, None, vec![]),
            Scalar::Float => self.global(Op::TypeFloat, None, vec![bits]),
            Scalar::Signed => self.global(Op::TypeInt, None, vec![bits, 1_u32.into()]),
            Scalar::Unsigned => self.global(Op::TypeInt, None, vec![bits, 0_u32.into()]),
        };
        match count {
            0 | 1 => scalar,
            _ => self.global(Op::TypeVector, None, vec![Operand::IdRef(scalar), count.into()]),
        }
    }

    pub fn pointer_to(&mut self, class: StorageClass, pointee: Id) -> Id {
        let operands = vec![Operand::StorageClass(class), Operand::IdRef(pointee)];
        self.global(Op::TypePointer, None, operands)
    }

    /// A scalar constant, or a vector of several.
    pub fn constant(&mut self, number: Number, values: &[f64]) -> Id {
        let type_id = Some(self.type_of(number, values.len() as u32));
        let [value] = *values else {
            let parts = values.iter().map(|value| Operand::IdRef(self.constant(number, &[*value])));
            let parts = parts.collect();
            return self.global(Op::ConstantComposite, type_id, parts);
        };
        let literal = match (number.scalar, number.bits) {
            (Scalar::Float, 16) => u32::from(half::f16::from_f64(value).to_bits()).into(),
            (Scalar::Float, 64) => value.to_bits().into(),
            (Scalar::Float, _) => (value as f32).to_bits().into(),
            (_, 64) => (value as u64).into(),
            _ => (value as u32).into(),
        };
        self.global(Op::Constant, type_id, vec![literal])
    }

    /// Declares an input or an output with one decoration, and lists it in the entry point.
    pub fn variable(
        &mut self,
        class: StorageClass,
        type_id: Id,
        kind: Decoration,
        value: Operand,
    ) -> Id {
        let (pointer, id) = (self.pointer_to(class, type_id), self.new_id());
        let variable = Instruction::new(Op::Variable, Some(pointer), Some(id), vec![class.into()]);
        self.module.globals.push(variable);
        let operands = vec![Operand::IdRef(id), kind.into(), value];
        self.module.decorations.push(Instruction::new(Op::Decorate, None, None, operands));
        self.module.entry_points[0].operands.push(Operand::IdRef(id));
        id
    }

    /// Emits an instruction that has a result.
    pub fn value(&mut self, op: Op, result_type: Id, ids: &[Id]) -> Id {
        let id = self.new_id();
        self.code.push(Instruction::new(op, Some(result_type), Some(id), id_operands(ids)));
        id
    }

    /// Emits an instruction that has none.
    pub fn statement(&mut self, op: Op, ids: &[Id]) {
        self.code.push(statement(op, ids));
    }

    /// A pointer to a part of a variable.
    pub fn part(&mut self, class: StorageClass, variable: Id, path: &[u32], part_type: Id) -> Id {
        if path.is_empty() {
            return variable;
        }
        let mut ids = vec![variable];
        ids.extend(path.iter().map(|index| self.constant(UNSIGNED, &[f64::from(*index)])));
        let pointer = self.pointer_to(class, part_type);
        self.value(Op::AccessChain, pointer, &ids)
    }

    /// Ends the emitted code with a terminator.
    pub fn end_block(&mut self, label: Id, terminator: Op, ids: &[Id]) -> Block {
        self.statement(terminator, ids);
        Block { label, instructions: std::mem::take(&mut self.code) }
    }
}

pub(super) fn statement(op: Op, ids: &[Id]) -> Instruction {
    Instruction::new(op, None, None, id_operands(ids))
}

fn id_operands(ids: &[Id]) -> Vec<Operand> {
    ids.iter().copied().map(Operand::IdRef).collect()
}
