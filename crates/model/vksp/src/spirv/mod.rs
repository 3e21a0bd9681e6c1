//! SPIR-V as a plain list of instructions. No operand is decoded unless someone asks, so modules
//! with instructions that nobody here knows pass through unchanged.

mod edit;
pub mod text;

use std::collections::HashSet;

use ::spirv::MAGIC_NUMBER;
pub use ::spirv::{Capability, Decoration, ExecutionMode, ExecutionModel, Op, StorageClass};
pub use edit::Section;

use crate::{Error, Result};

const HEADER_WORDS: usize = 5;
/// SPIR-V's own limit.
const MAX_BOUND: u32 = 4_194_303;
pub(crate) const NON_SEMANTIC_EXTENSION: &str = "SPV_KHR_non_semantic_info";

#[derive(Clone, Debug, PartialEq)]
pub struct Module {
    pub version: u32,
    pub generator: u32,
    pub bound: u32,
    pub instructions: Vec<Instruction>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Instruction {
    pub opcode: u32,
    /// With the result type and the result id, where it has them.
    pub operands: Vec<u32>,
}

impl Instruction {
    pub fn new(op: Op, operands: &[u32]) -> Self {
        Self { opcode: op as u32, operands: operands.to_vec() }
    }

    /// `operands`, and then `text`.
    pub fn with_text(op: Op, operands: &[u32], text: &str) -> Self {
        let mut instruction = Self::new(op, operands);
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize((bytes.len() + 1).next_multiple_of(4), 0);
        instruction.operands.extend(bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        instruction
    }

    /// An unknown one counts as `Nop`.
    pub fn op(&self) -> Op {
        Op::from_u32(self.opcode).unwrap_or(Op::Nop)
    }

    /// What is absent reads as 0, which is no id.
    pub fn word(&self, position: usize) -> u32 {
        self.operands.get(position).copied().unwrap_or(0)
    }

    pub fn text(&self, position: usize) -> String {
        let bytes = self.operands.iter().skip(position).flat_map(|word| word.to_le_bytes());
        String::from_utf8_lossy(&bytes.take_while(|byte| *byte != 0).collect::<Vec<_>>()).into()
    }

    pub fn is_extended(&self) -> bool {
        matches!(self.op(), Op::ExtInst | Op::ExtInstWithForwardRefsKHR)
    }
}

pub fn is_binary(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

impl Module {
    /// With no instruction at all.
    pub fn empty() -> Self {
        Self { version: 0x0001_0600, generator: 0, bound: 1, instructions: Vec::new() }
    }

    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let invalid = |cause: &str| Error::Spirv(cause.to_owned());
        if !is_binary(bytes) {
            return Err(invalid("it does not begin with SPIR-V's magic number"));
        }
        let is_little = bytes.starts_with(&MAGIC_NUMBER.to_le_bytes());
        let read = if is_little { u32::from_le_bytes } else { u32::from_be_bytes };
        let (words, odd) = bytes.as_chunks::<4>();
        let words: Vec<u32> = words.iter().copied().map(read).collect();
        let parts = words.split_first_chunk::<HEADER_WORDS>().filter(|_| odd.is_empty());
        let (&[_, version, generator, bound, _], mut rest) =
            parts.ok_or_else(|| invalid("it is cut off"))?;
        if bound > MAX_BOUND {
            return Err(invalid("its id bound is over SPIR-V's limit"));
        }
        let mut instructions = Vec::new();
        while let Some(first) = rest.first() {
            let length = (first >> 16) as usize;
            let Some(([_, operands @ ..], after)) = rest.split_at_checked(length) else {
                return Err(invalid("it is cut off, or an instruction has a wrong length"));
            };
            instructions.push(Instruction { opcode: first & 0xffff, operands: operands.to_vec() });
            rest = after;
        }
        Ok(Self { version, generator, bound, instructions })
    }

    pub fn to_words(&self) -> Vec<u32> {
        let mut words = vec![MAGIC_NUMBER, self.version, self.generator, self.bound, 0];
        for Instruction { opcode, operands } in &self.instructions {
            words.push((operands.len() as u32 + 1) << 16 | opcode);
            words.extend(operands);
        }
        words
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.to_words().into_iter().flat_map(u32::to_le_bytes).collect()
    }

    /// The 3 of SPIR-V 1.3.
    pub fn minor_version(&self) -> u8 {
        self.version.to_be_bytes()[2]
    }

    pub fn all(&self, op: Op) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().filter(move |it| it.opcode == op as u32)
    }

    pub fn has_capability(&self, capability: Capability) -> bool {
        self.all(Op::Capability).any(|it| it.word(0) == capability as u32)
    }

    /// Each compute entry point's name, and its function.
    pub fn entry_points(&self) -> Vec<(String, u32)> {
        let is_compute = |it: &&Instruction| it.word(0) == ExecutionModel::GLCompute as u32;
        self.all(Op::EntryPoint).filter(is_compute).map(|it| (it.text(2), it.word(1))).collect()
    }

    /// The ids of the imported sets with such a name.
    pub fn imports(&self, is_meant: impl Fn(&str) -> bool) -> HashSet<u32> {
        self.all(Op::ExtInstImport)
            .filter(|it| is_meant(&it.text(1)))
            .map(|it| it.word(0))
            .collect()
    }

    /// Removes what only describes the code. vksp puts some of that where no driver expects it.
    pub fn strip(&mut self) {
        let sets =
            self.imports(|name| name.starts_with("NonSemantic.") || name.contains("DebugInfo"));
        self.remove(|it| match it.op() {
            Op::ExtInstImport => sets.contains(&it.word(0)),
            _ if it.is_extended() => sets.contains(&it.word(2)),
            Op::Extension => [NON_SEMANTIC_EXTENSION, "SPV_KHR_relaxed_extended_instruction"]
                .contains(&it.text(0).as_str()),
            Op::String | Op::Line | Op::NoLine | Op::ModuleProcessed => true,
            Op::Source | Op::SourceContinued | Op::SourceExtension => true,
            _ => false,
        });
    }

    /// Takes out instructions, and the names of the strings and extended instructions among them.
    pub(crate) fn remove(&mut self, is_unwanted: impl Fn(&Instruction) -> bool) {
        let result = |it: Instruction| match it.op() {
            Op::String | Op::ExtInstImport => Some(it.word(0)),
            _ => it.is_extended().then(|| it.word(1)),
        };
        let removed = self.instructions.extract_if(.., |it| is_unwanted(it));
        let removed: HashSet<u32> = removed.filter_map(result).collect();
        self.instructions.retain(|it| it.op() != Op::Name || !removed.contains(&it.word(0)));
    }
}
