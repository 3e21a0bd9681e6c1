//! A module as sections, functions and blocks, without its debug information.
//!
//! rspirv's own loader refuses instructions that real modules have outside functions, such as
//! `OpExecutionModeId`, and does not know every terminator.

use rspirv::binary::Assemble;
use rspirv::spirv::MAGIC_NUMBER;
use rustc_hash::FxHashSet;

use super::{Id, Instruction, Op, Operand, Operands, parse};
use crate::error::{Result, unreadable};

#[derive(Clone, Default)]
pub(crate) struct Module {
    pub version: u32,
    pub generator: u32,
    pub bound: u32,
    /// Capabilities, extensions, imports and the memory model.
    pub preamble: Vec<Instruction>,
    pub entry_points: Vec<Instruction>,
    pub execution_modes: Vec<Instruction>,
    pub names: Vec<Instruction>,
    pub decorations: Vec<Instruction>,
    /// Types, constants and variables.
    pub globals: Vec<Instruction>,
    pub functions: Vec<Function>,
    /// See [`drawscope_spirv::Parsed::spec_operations`].
    pub spec_operations: FxHashSet<Id>,
}

#[derive(Clone)]
pub(crate) struct Function {
    pub definition: Instruction,
    pub parameters: Vec<Instruction>,
    pub blocks: Vec<Block>,
}

#[derive(Clone)]
pub(crate) struct Block {
    pub label: Id,
    /// Never empty: the last one is the terminator.
    pub instructions: Vec<Instruction>,
}

impl Function {
    pub fn id(&self) -> Id {
        self.definition.result()
    }

    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }
}

impl Block {
    pub fn terminator(&self) -> &Instruction {
        &self.instructions[self.instructions.len() - 1]
    }

    /// The instruction that makes this block the header of a selection or a loop.
    pub fn merge(&self) -> Option<&Instruction> {
        let before_last = self.instructions.iter().nth_back(1);
        before_last.filter(|it| matches!(it.op(), Op::SelectionMerge | Op::LoopMerge))
    }

    pub fn successors(&self) -> impl Iterator<Item = Id> {
        let skipped = match self.terminator().op() {
            Op::Branch => 0,
            Op::BranchConditional | Op::Switch => 1,
            _ => usize::MAX,
        };
        self.terminator().ids().skip(skipped)
    }
}

impl Module {
    pub fn load(bytes: &[u8]) -> Result<Self> {
        let parsed = parse(bytes)?;
        let mut module = Self {
            version: parsed.version,
            generator: parsed.generator,
            bound: parsed.bound,
            spec_operations: parsed.spec_operations,
            ..Self::default()
        };
        let mut debug_sets = FxHashSet::default();
        let mut is_in_function = false;
        for instruction in parsed.instructions {
            match instruction.op() {
                Op::ExtInstImport if is_debug_set(instruction.text(0)) => {
                    debug_sets.insert(instruction.result());
                }
                Op::ExtInst | Op::ExtInstWithForwardRefsKHR
                    if debug_sets.contains(&instruction.id(0)) => {}
                Op::Name | Op::MemberName => module.names.push(instruction),
                op if op.is_debug() || op == Op::Nop => {}
                Op::Function if !is_in_function => {
                    is_in_function = true;
                    let (parameters, blocks) = (Vec::new(), Vec::new());
                    module.functions.push(Function { definition: instruction, parameters, blocks });
                }
                Op::FunctionEnd if is_in_function => is_in_function = false,
                _ if is_in_function => module.add_to_function(instruction)?,
                _ if !module.functions.is_empty() => {
                    return Err(unreadable("an instruction stands between functions"));
                }
                _ => module.add_global(instruction),
            }
        }
        let mut blocks = module.functions.iter().flat_map(|function| &function.blocks);
        if is_in_function || blocks.any(|block| block.instructions.is_empty()) {
            return Err(unreadable("a function is cut off"));
        }
        Ok(module)
    }

    fn add_to_function(&mut self, instruction: Instruction) -> Result<()> {
        let misplaced = || unreadable("an instruction stands outside any block");
        let function = self.functions.last_mut().ok_or_else(misplaced)?;
        match instruction.op() {
            Op::FunctionParameter => function.parameters.push(instruction),
            Op::Label => {
                function.blocks.push(Block { label: instruction.result(), instructions: vec![] });
            }
            _ => function.blocks.last_mut().ok_or_else(misplaced)?.instructions.push(instruction),
        }
        Ok(())
    }

    fn add_global(&mut self, instruction: Instruction) {
        match instruction.op() {
            Op::Capability
            | Op::Extension
            | Op::ExtInstImport
            | Op::MemoryModel
            | Op::SamplerImageAddressingModeNV => self.preamble.push(instruction),
            Op::EntryPoint => self.entry_points.push(instruction),
            Op::ExecutionMode | Op::ExecutionModeId => self.execution_modes.push(instruction),
            Op::GroupDecorate | Op::GroupMemberDecorate => self.apply_group(&instruction),
            op if op.is_annotation() => self.decorations.push(instruction),
            _ => self.globals.push(instruction),
        }
    }

    /// Gives each target its own copy of the group's decorations.
    fn apply_group(&mut self, application: &Instruction) {
        let (op, width) = match application.op() {
            Op::GroupDecorate => (Op::Decorate, 1),
            _ => (Op::MemberDecorate, 2),
        };
        let of_group = self.decorations.iter().filter(|it| it.id(0) == application.id(0));
        let of_group: Vec<Vec<Operand>> = of_group.map(|it| it.operands[1..].to_vec()).collect();
        for target in application.operands[1..].chunks(width) {
            let copy = |rest: &Vec<_>| Instruction::new(op, None, None, [target, rest].concat());
            self.decorations.extend(of_group.iter().map(copy));
        }
    }

    /// Names and decorations of ids that are no longer defined are left out.
    fn to_words(&self) -> Vec<u32> {
        let in_functions = self.functions.iter().flat_map(|function| {
            let all = function.parameters.iter().chain(function.instructions());
            let labels = function.blocks.iter().map(|block| block.label);
            all.map(Operands::result).chain(labels).chain([function.id()])
        });
        let defined: FxHashSet<Id> =
            self.globals.iter().map(Operands::result).chain(in_functions).collect();
        let remarks = self.names.iter().chain(&self.decorations);
        let remarks =
            remarks.filter(|it| it.result_id.is_none() && it.ids().all(|id| defined.contains(&id)));

        let mut words = vec![MAGIC_NUMBER, self.version, self.generator, self.bound, 0];
        let head = self.preamble.iter().chain(&self.entry_points).chain(&self.execution_modes);
        head.chain(remarks).for_each(|instruction| instruction.assemble_into(&mut words));
        for global in &self.globals {
            match self.spec_operations.contains(&global.result()) {
                true => as_spec_operation(global).assemble_into(&mut words),
                false => global.assemble_into(&mut words),
            }
        }
        for function in &self.functions {
            function.definition.assemble_into(&mut words);
            function.parameters.iter().for_each(|parameter| parameter.assemble_into(&mut words));
            for block in &function.blocks {
                words.extend([2 << 16 | Op::Label as u32, block.label]);
                block.instructions.iter().for_each(|it| it.assemble_into(&mut words));
            }
            words.push(1 << 16 | Op::FunctionEnd as u32);
        }
        words
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_words().into_iter().flat_map(u32::to_le_bytes).collect()
    }

    /// From SPIR-V 1.4 an entry point lists every global variable, not just inputs and outputs.
    pub fn lists_all_variables(&self) -> bool {
        self.version >= 0x0001_0400
    }
}

fn as_spec_operation(plain: &Instruction) -> Instruction {
    let mut operands = vec![Operand::LiteralSpecConstantOpInteger(plain.op())];
    operands.extend(plain.operands.iter().cloned());
    Instruction::new(Op::SpecConstantOp, plain.result_type, plain.result_id, operands)
}

fn is_debug_set(name: &str) -> bool {
    name.starts_with("NonSemantic.") || name.contains("DebugInfo")
}
