//! Adds instructions where SPIR-V's order of sections wants them.

use super::{Instruction, Module, Op};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Section {
    Capabilities,
    Extensions,
    Imports,
    EntryPoints,
    Strings,
    Names,
    Decorations,
    /// Types, constants and variables.
    Globals,
    Functions,
}

impl Section {
    fn of(op: Op) -> Self {
        match op {
            Op::Capability => Self::Capabilities,
            Op::Extension => Self::Extensions,
            Op::ExtInstImport => Self::Imports,
            Op::MemoryModel | Op::SamplerImageAddressingModeNV | Op::EntryPoint => {
                Self::EntryPoints
            }
            Op::ExecutionMode | Op::ExecutionModeId => Self::EntryPoints,
            Op::String | Op::Source | Op::SourceContinued | Op::SourceExtension => Self::Strings,
            Op::Name | Op::MemberName | Op::ModuleProcessed => Self::Names,
            _ if op.is_annotation() => Self::Decorations,
            Op::Function => Self::Functions,
            _ => Self::Globals,
        }
    }
}

impl Module {
    pub fn new_id(&mut self) -> u32 {
        self.bound += 1;
        self.bound - 1
    }

    fn end_of(&self, section: Section) -> usize {
        let later = self.instructions.iter().position(|it| Section::of(it.op()) > section);
        later.unwrap_or(self.instructions.len())
    }

    /// At the end of its section, which is not that of the functions.
    pub fn add(&mut self, instruction: Instruction) {
        self.instructions.insert(self.end_of(Section::of(instruction.op())), instruction);
    }

    pub fn add_globals(&mut self, globals: Vec<Instruction>) {
        let end = self.end_of(Section::Globals);
        self.instructions.splice(end..end, globals);
    }

    pub fn add_once(&mut self, instruction: Instruction) {
        if !self.instructions.contains(&instruction) {
            self.add(instruction);
        }
    }

    /// Finds or declares a simple type, which SPIR-V forbids declaring twice.
    pub fn simple_type(&mut self, op: Op, operands: &[u32]) -> u32 {
        if let Some(found) = self.all(op).find(|it| it.operands.get(1..) == Some(operands)) {
            return found.word(0);
        }
        self.new_type(op, operands)
    }

    pub fn new_type(&mut self, op: Op, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.add(Instruction::new(op, &[&[id], operands].concat()));
        id
    }

    /// Declares a constant or a variable.
    pub fn new_global(&mut self, op: Op, result_type: u32, operands: &[u32]) -> u32 {
        let id = self.new_id();
        self.add(Instruction::new(op, &[&[result_type, id], operands].concat()));
        id
    }
}
