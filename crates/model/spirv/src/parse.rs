//! From bytes to a list of instructions, with the checks that later code relies on.

use rspirv::binary::{Consumer, ParseAction, parse_words};
use rspirv::dr::{Instruction, ModuleHeader};
use rspirv::spirv::{MAGIC_NUMBER, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{Id, Operands, Result, unreadable};

const HEADER_WORDS: usize = 5;
// Both limits are SPIR-V's own.
const MAX_BOUND: u32 = 4_194_303;
const MAX_TYPE_DEPTH: u32 = 255;

pub struct Parsed {
    pub version: u32,
    pub generator: u32,
    pub bound: u32,
    pub instructions: Vec<Instruction>,
    /// The results of `OpSpecConstantOp`. Each is held as the plain instruction that it wraps,
    /// because rspirv cannot read the wrapped ones that take a list of operands.
    pub spec_operations: FxHashSet<Id>,
}

pub fn is_spirv(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// rspirv panics on some malformed modules, so a caller must guard this.
pub fn parse(bytes: &[u8]) -> Result<Parsed> {
    if !is_spirv(bytes) {
        return Err(unreadable("it does not begin with SPIR-V's magic number"));
    }
    let (words, rest) = bytes.as_chunks::<4>();
    if !rest.is_empty() || words.len() < HEADER_WORDS {
        return Err(unreadable("it is cut off"));
    }
    let is_little = words[0] == MAGIC_NUMBER.to_le_bytes();
    let read = if is_little { u32::from_le_bytes } else { u32::from_be_bytes };
    let words: Vec<u32> = words.iter().copied().map(read).collect();
    let mut parsed = Parsed {
        version: words[1],
        generator: words[2],
        bound: words[3],
        instructions: Vec::new(),
        spec_operations: FxHashSet::default(),
    };
    let words = digestible(&words, &mut parsed.spec_operations)?;
    parse_words(&words, &mut parsed).map_err(unreadable)?;
    check_ids(&parsed)?;
    check_types(&parsed.instructions)?;
    Ok(parsed)
}

/// The same module without the legal things that rspirv refuses.
fn digestible(words: &[u32], spec_operations: &mut FxHashSet<Id>) -> Result<Vec<u32>> {
    let (header, mut rest) = words.split_at(HEADER_WORDS);
    let mut out = header.to_vec();
    while let Some(first) = rest.first() {
        let (length, opcode) = (first >> 16, first & 0xffff);
        let Some((instruction, after)) =
            rest.split_at_checked(length as usize).filter(|_| length > 0)
        else {
            return Err(unreadable("it is cut off"));
        };
        rest = after;
        let text_start = match Op::from_u32(opcode) {
            Some(Op::SourceContinued | Op::SourceExtension | Op::ModuleProcessed) => 1,
            Some(Op::Name | Op::String) => 2,
            Some(Op::MemberName) => 3,
            Some(Op::Source) => 4,
            _ => instruction.len(),
        };
        match instruction {
            [_, result_type, id, wrapped, operands @ ..] if opcode == Op::SpecConstantOp as u32 => {
                spec_operations.insert(*id);
                out.extend([(length - 1) << 16 | wrapped & 0xffff, *result_type, *id]);
                out.extend(operands);
            }
            _ => {
                let (head, text) = instruction.split_at(text_start.min(instruction.len()));
                out.extend(head);
                out.extend(valid_text(text));
            }
        }
    }
    Ok(out)
}

/// Compilers copy source text in whatever encoding it had, and split it anywhere.
fn valid_text(words: &[u32]) -> Vec<u32> {
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    let chunks = bytes.utf8_chunks();
    let valid: Vec<u8> = chunks
        .flat_map(|chunk| chunk.valid().bytes().chain(chunk.invalid().iter().map(|_| b'?')))
        .collect();
    valid.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
}

fn check_ids(parsed: &Parsed) -> Result<()> {
    if parsed.bound > MAX_BOUND {
        return Err(unreadable(format!("its id bound is over the limit of {MAX_BOUND}")));
    }
    let mut defined = FxHashSet::default();
    for id in parsed.instructions.iter().filter_map(|instruction| instruction.result_id) {
        if id == 0 || id >= parsed.bound || !defined.insert(id) {
            return Err(unreadable(format!("id {id} is defined twice or lies outside the bound")));
        }
    }
    for instruction in &parsed.instructions {
        // Optimisers leave names and decorations of what they removed, and drivers accept that.
        let is_remark = instruction.op().is_debug() || instruction.op().is_annotation();
        let is_bad = |id: &Id| if is_remark { *id >= parsed.bound } else { !defined.contains(id) };
        if let Some(id) = instruction.ids().chain(instruction.result_type).find(is_bad) {
            return Err(unreadable(format!("id {id} is used but never defined")));
        }
    }
    Ok(())
}

/// Makes it safe to recurse through a type, as long as pointers are not followed.
fn check_types(instructions: &[Instruction]) -> Result<()> {
    let mut depths = FxHashMap::default();
    for instruction in instructions {
        let depth = match instruction.op() {
            Op::TypeForwardPointer => {
                depths.insert(instruction.id(0), 0);
                continue;
            }
            Op::TypePointer => Some(0),
            op if op.is_type() => instruction
                .ids()
                .try_fold(0, |most, id| depths.get(&id).map(|depth| most.max(depth + 1)))
                .filter(|_| !depths.contains_key(&instruction.result()))
                .or((op == Op::TypeUntypedPointerKHR).then_some(0)),
            Op::Function => break,
            _ => Some(0),
        };
        let Some(depth) = depth.filter(|depth| *depth <= MAX_TYPE_DEPTH) else {
            let id = instruction.result();
            return Err(unreadable(format!("type {id} holds itself or is nested too deeply")));
        };
        if let Some(id) = instruction.result_id {
            depths.insert(id, depth);
        }
    }
    let mut in_functions = instructions.iter().skip_while(|it| it.op() != Op::Function);
    match in_functions.any(|instruction| instruction.op().is_type()) {
        true => Err(unreadable("a type is declared after a function")),
        false => Ok(()),
    }
}

impl Consumer for Parsed {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.instructions.push(instruction);
        ParseAction::Continue
    }
}
