//! Turns vksp's `StartCounter` and `StopCounter` into reads of the shader clock.
//!
//! It needs only 32-bit integers and atomics, since many phones have no others. Each sum is two
//! words, and whoever makes the low one overflow adds the carry.

use std::collections::HashMap;

use drawscope_vksp::spirv::{Capability, Decoration, Instruction, Module, Op, StorageClass};
use drawscope_vksp::{START_COUNTER, STOP_COUNTER, Slot, VKSP_SET};

use crate::{Result, Sections, cannot};

// The sums that come before the sections'.
const INVOCATIONS: u32 = 0;
const LEFT_OUT: u32 = 1;
const ENTRY_POINT: u32 = 2;

const DEVICE_SCOPE: u32 = 1;
const SUBGROUP_SCOPE: u32 = 3;
const QUEUE_FAMILY_SCOPE: u32 = 5;
const VULKAN_MEMORY_MODEL: u32 = 3;

fn marks(module: &Module, number: u32) -> impl Iterator<Item = &Instruction> {
    let sets = module.imports(|name| name == VKSP_SET);
    module.all(Op::ExtInst).filter(move |it| sets.contains(&it.word(2)) && it.word(3) == number)
}

pub fn names(module: &Module) -> Vec<String> {
    let name = |start: &Instruction| {
        let text = module.all(Op::String).find(|it| it.word(0) == start.word(4));
        text.map(|it| it.text(1)).unwrap_or_default()
    };
    marks(module, START_COUNTER).map(name).collect()
}

pub fn buffer_bytes(sections: usize) -> u64 {
    8 * (u64::from(ENTRY_POINT) + 1 + sections as u64)
}

pub fn read(buffer: &[u8], names: Vec<String>) -> Sections {
    let sums: Vec<u64> = buffer.as_chunks().0.iter().copied().map(u64::from_le_bytes).collect();
    Sections {
        runs: 0,
        invocations: sums[INVOCATIONS as usize],
        left_out: sums[LEFT_OUT as usize],
        entry_point_ticks: sums[ENTRY_POINT as usize],
        ticks: names.into_iter().zip(sums[ENTRY_POINT as usize + 1..].iter().copied()).collect(),
    }
}

/// The result is stripped, and adds its sums to a storage buffer at `slot`.
pub fn instrument(described: &Module, entry_point: &str, slot: Slot) -> Result<Module> {
    let mut module = described.clone();
    let entry = module.entry_points().into_iter().find(|(name, _)| name == entry_point);
    let Some((_, entry)) = entry else { return cannot(format!("there is no {entry_point}")) };
    let starts: Vec<u32> = marks(described, START_COUNTER).map(|it| it.word(1)).collect();
    let mut stops = HashMap::new();
    for stop in marks(described, STOP_COUNTER) {
        let Some(section) = starts.iter().position(|start| *start == stop.word(4)) else {
            return cannot("the operand of a StopCounter is not the result of a StartCounter");
        };
        stops.insert(stop.word(1), section);
    }

    let functions = module.instructions.iter().position(|it| it.op() == Op::Function);
    let body = module.instructions.split_off(functions.unwrap_or(0));
    let mut coder = Coder::new(module, starts.len(), slot);
    let (mut function, mut has_begun) = (0, false);
    for it in body {
        match it.op() {
            Op::Function => function = it.word(1),
            // Variables must come first in a function's first block.
            Op::Label | Op::Variable | Op::UntypedVariableKHR | Op::Line | Op::NoLine => {}
            Op::ExtInst if starts.contains(&it.word(1)) || stops.contains_key(&it.word(1)) => {
                if function == entry && !std::mem::replace(&mut has_begun, true) {
                    coder.start(0);
                }
                match starts.iter().position(|start| *start == it.word(1)) {
                    Some(section) => coder.start(1 + section),
                    None => coder.stop(1 + stops[&it.word(1)]),
                }
            }
            _ if function != entry || it.is_extended() && is_remark(described, &it) => {}
            op => {
                if !std::mem::replace(&mut has_begun, true) {
                    coder.start(0);
                }
                if op == Op::Return {
                    coder.finish();
                }
            }
        }
        coder.code.push(it);
    }

    let Coder { mut module, code, variables, .. } = coder;
    if module.minor_version() >= 4 {
        let is_its = |it: &&mut Instruction| it.op() == Op::EntryPoint && it.word(1) == entry;
        module.instructions.iter_mut().filter(is_its).for_each(|it| it.operands.extend(&variables));
    }
    module.instructions.extend(code);
    module.strip();
    Ok(module)
}

fn is_remark(module: &Module, extended: &Instruction) -> bool {
    module.imports(|name| name.starts_with("NonSemantic.")).contains(&extended.word(2))
}

/// The private variables of the entry point, and of each section after it.
struct Stopwatch {
    started_at: u32,
    /// 1 once it has been started, so that a stop with no start adds nothing.
    has_started: u32,
    ticks: u32,
}

struct Coder {
    module: Module,
    code: Vec<Instruction>,
    word: u32,
    pair: u32,
    boolean: u32,
    sum_pointer: u32,
    constants: HashMap<u32, u32>,
    scope: u32,
    sums: u32,
    /// Not 0 once a difference has not fit in 32 bits.
    spoiled: u32,
    stopwatches: Vec<Stopwatch>,
    variables: Vec<u32>,
}

impl Coder {
    fn new(mut module: Module, sections: usize, slot: Slot) -> Self {
        module.add_once(Instruction::new(Op::Capability, &[Capability::ShaderClockKHR as u32]));
        module.add_once(Instruction::with_text(Op::Extension, &[], "SPV_KHR_shader_clock"));
        if module.minor_version() < 3 {
            let name = "SPV_KHR_storage_buffer_storage_class";
            module.add_once(Instruction::with_text(Op::Extension, &[], name));
        }
        let word = module.simple_type(Op::TypeInt, &[32, 0]);
        let pair = module.simple_type(Op::TypeVector, &[word, 2]);
        let (storage, private) = (StorageClass::StorageBuffer as u32, StorageClass::Private as u32);
        let array = module.new_type(Op::TypeRuntimeArray, &[word]);
        let block = module.new_type(Op::TypeStruct, &[array]);
        let block_pointer = module.new_type(Op::TypePointer, &[storage, block]);
        let sums = module.new_global(Op::Variable, block_pointer, &[storage]);
        for (op, operands) in [
            (Op::Decorate, &[array, Decoration::ArrayStride as u32, 4][..]),
            (Op::Decorate, &[block, Decoration::Block as u32]),
            (Op::MemberDecorate, &[block, 0, Decoration::Offset as u32, 0]),
            (Op::Decorate, &[sums, Decoration::DescriptorSet as u32, slot.set]),
            (Op::Decorate, &[sums, Decoration::Binding as u32, slot.binding]),
        ] {
            module.add(Instruction::new(op, operands));
        }

        let mut variables = vec![sums];
        let mut zeroed = |kind| {
            let pointer = module.simple_type(Op::TypePointer, &[private, kind]);
            let zero = module.new_global(Op::ConstantNull, kind, &[]);
            let variable = module.new_global(Op::Variable, pointer, &[private, zero]);
            variables.push(variable);
            variable
        };
        let spoiled = zeroed(word);
        let stopwatch = |_| Stopwatch {
            started_at: zeroed(pair),
            has_started: zeroed(word),
            ticks: zeroed(word),
        };
        let stopwatches = (0..=sections).map(stopwatch).collect();
        let is_vulkan = module.all(Op::MemoryModel).any(|it| it.word(1) == VULKAN_MEMORY_MODEL);
        Self {
            boolean: module.simple_type(Op::TypeBool, &[]),
            sum_pointer: module.simple_type(Op::TypePointer, &[storage, word]),
            scope: if is_vulkan { QUEUE_FAMILY_SCOPE } else { DEVICE_SCOPE },
            code: Vec::new(),
            constants: HashMap::new(),
            module,
            word,
            pair,
            sums,
            spoiled,
            stopwatches,
            variables,
        }
    }

    fn constant(&mut self, value: u32) -> u32 {
        let declare = || self.module.new_global(Op::Constant, self.word, &[value]);
        *self.constants.entry(value).or_insert_with(declare)
    }

    fn value(&mut self, op: Op, kind: u32, operands: &[u32]) -> u32 {
        let id = self.module.new_id();
        self.code.push(Instruction::new(op, &[&[kind, id], operands].concat()));
        id
    }

    fn word(&mut self, op: Op, operands: &[u32]) -> u32 {
        self.value(op, self.word, operands)
    }

    /// 1 if the comparison holds, else 0.
    fn test(&mut self, op: Op, operands: [u32; 2]) -> u32 {
        let operands =
            [self.value(op, self.boolean, &operands), self.constant(1), self.constant(0)];
        self.word(Op::Select, &operands)
    }

    fn store(&mut self, variable: u32, value: u32) {
        self.code.push(Instruction::new(Op::Store, &[variable, value]));
    }

    fn update(&mut self, variable: u32, op: Op, operand: u32) -> u32 {
        let old = self.word(Op::Load, &[variable]);
        let new = self.word(op, &[old, operand]);
        self.store(variable, new);
        new
    }

    fn clock(&mut self) -> u32 {
        let scope = self.constant(SUBGROUP_SCOPE);
        self.value(Op::ReadClockKHR, self.pair, &[scope])
    }

    fn start(&mut self, index: usize) {
        let Stopwatch { started_at, has_started, .. } = self.stopwatches[index];
        let (one, now) = (self.constant(1), self.clock());
        self.store(has_started, one);
        self.store(started_at, now);
    }

    fn stop(&mut self, index: usize) {
        let Stopwatch { started_at, has_started, ticks } = self.stopwatches[index];
        let times = [self.clock(), self.value(Op::Load, self.pair, &[started_at])];
        let [lows, highs] =
            [0, 1].map(|half| times.map(|time| self.word(Op::CompositeExtract, &[time, half])));
        let (low, borrow) = (self.word(Op::ISub, &lows), self.test(Op::ULessThan, lows));
        let high = self.word(Op::ISub, &highs);
        let high = self.word(Op::ISub, &[high, borrow]);
        let counts = self.word(Op::Load, &[has_started]);
        let [low, high] = [low, high].map(|half| self.word(Op::IMul, &[half, counts]));
        let total = self.update(ticks, Op::IAdd, low);
        let carry = self.test(Op::ULessThan, [total, low]);
        let excess = self.word(Op::BitwiseOr, &[high, carry]);
        self.update(self.spoiled, Op::BitwiseOr, excess);
    }

    fn finish(&mut self) {
        self.stop(0);
        let spoiled = [self.word(Op::Load, &[self.spoiled]), self.constant(0)];
        let (is_sound, is_spoiled) =
            (self.test(Op::IEqual, spoiled), self.test(Op::INotEqual, spoiled));
        self.add_to_sum(INVOCATIONS, is_sound);
        self.add_to_sum(LEFT_OUT, is_spoiled);
        for index in 0..self.stopwatches.len() {
            let ticks = self.word(Op::Load, &[self.stopwatches[index].ticks]);
            let ticks = self.word(Op::IMul, &[ticks, is_sound]);
            self.add_to_sum(ENTRY_POINT + index as u32, ticks);
        }
    }

    fn add_to_sum(&mut self, sum: u32, value: u32) {
        let old = self.add_atomically(2 * sum, value);
        let new = self.word(Op::IAdd, &[old, value]);
        let carry = self.test(Op::ULessThan, [new, value]);
        self.add_atomically(2 * sum + 1, carry);
    }

    fn add_atomically(&mut self, index: u32, value: u32) -> u32 {
        let [zero, index, scope] = [0, index, self.scope].map(|it| self.constant(it));
        let place = self.value(Op::AccessChain, self.sum_pointer, &[self.sums, zero, index]);
        self.word(Op::AtomicIAdd, &[place, scope, zero, value])
    }
}
