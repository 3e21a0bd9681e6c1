//! Fragment shaders that cover the same samples as the original, without its shading.
//!
//! The original entry point is stripped to its effects, and a new one calls it and then writes
//! the colours. Until then a colour output is ordinary memory, which an alpha test may read back.

use std::collections::BTreeSet;

use drawscope_capture::{Scalar, Stage};
use rspirv::spirv::{
    AddressingModel, Capability, Decoration, ExecutionMode, ExecutionModel, FunctionControl,
    MemoryModel, SelectionControl, StorageClass,
};

use super::editor::{Editor, FLOAT, UNSIGNED};
use super::never::Never;
use super::sweep::{sweep_code, sweep_variables};
use crate::ShaderCode;
use crate::error::{Result, ShaderError, guarded};
use crate::flow::{Keep, Liveness, Origins, Part, Place, read_operands, written_operands};
use crate::ir::{
    Block, Function, Id, Instruction, Module, Number, Op, Operand, Operands, Program, Type,
};

/// Neither 0 nor 1, for which a driver or the blender may skip reading or writing the target.
const FLAT_VALUE: f64 = 0.5;
const ALPHA: u32 = 3;
/// Several times the components that any device has between two stages.
const MAX_VISITS: usize = 4096;

/// What becomes of the alpha at location 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alpha {
    Constant,
    /// For a draw with alpha to coverage, where alpha decides which samples are covered.
    Computed,
}

/// Writes a constant to each colour output that the original writes, and keeps discards, writes
/// of depth, stencil, the sample mask and storage, and all that feeds them.
///
/// The inputs that the original reads are still read, in a branch that is never taken. Otherwise
/// the driver would drop the vertex work behind them, and that would pass for a saving in shading.
pub fn flat_shader(code: &ShaderCode, alpha: Alpha) -> Result<Vec<u8>> {
    with_fragment_program(code, |program, origins| {
        let written = accessed(program, origins, StorageClass::Output, written_operands);
        let colours: BTreeSet<Id> = written.iter().map(|place| place.variable).collect();
        let mut targets: Vec<Leaf> = colours.iter().flat_map(|id| leaves(program, *id)).collect();
        let is_computed =
            |leaf: &mut Leaf| alpha == Alpha::Computed && is_first_alpha(program, leaf);
        let computed: Vec<Place> =
            targets.extract_if(.., is_computed).map(|it| it.place()).collect();

        let mut editor = Editor::of(program);
        sweep_code(
            &mut editor,
            program,
            &Liveness::mark(program, origins, Keep::AllEffects, &computed),
        );
        let main = call_original(&mut editor, program);
        for target in &targets {
            let (wide, value) = match target.number.scalar {
                Scalar::Float => (FLOAT, FLAT_VALUE),
                _ => (UNSIGNED, 1.0),
            };
            let constant = editor.constant(wide, &[value]);
            target.store(&mut editor, constant, wide);
        }
        let read = accessed(program, origins, StorageClass::Input, read_operands);
        let variables: BTreeSet<Id> = read.iter().map(|place| place.variable).collect();
        let mut inputs: Vec<Leaf> = variables.iter().flat_map(|id| leaves(program, *id)).collect();
        inputs.retain(|leaf| read.iter().any(|place| place.overlaps(leaf.place())));
        let label = editor.new_id();
        let blocks = match targets.first() {
            Some(sink) if !inputs.is_empty() => mention(&mut editor, program, label, &inputs, sink),
            _ => vec![editor.end_block(label, Op::Return, &[])],
        };
        editor.module.functions.push(Function { blocks, ..main });
        sweep_variables(&mut editor, program);
        Ok(editor.module.to_bytes())
    })
}

/// Like [`flat_shader`], but its only colour output is `vec4(1)` at location 0, and it reads no
/// input attachment.
pub fn counting_shader(code: &ShaderCode) -> Result<Vec<u8>> {
    with_fragment_program(code, |program, origins| {
        let live = Liveness::mark(program, origins, Keep::AllEffects, &[]);
        if live.kept_instructions(program).any(|it| reads_attachment(program, it)) {
            let cause = "the fragment shader's discard, depth or storage writes depend on an input \
                         attachment, so its fragments cannot be counted outside its pass";
            return Err(ShaderError::NotApplicable(cause.to_owned()));
        }
        let mut editor = Editor::of(program);
        sweep_code(&mut editor, program, &live);
        for output in program.interface(StorageClass::Output) {
            if program.has(output, None, Decoration::Location) {
                make_private(&mut editor, program, origins, output);
            }
        }
        let main = call_original(&mut editor, program);
        let blocks = vec![write_one(&mut editor)];
        editor.module.functions.push(Function { blocks, ..main });
        sweep_variables(&mut editor, program);
        Ok(editor.module.to_bytes())
    })
}

/// The counting shader for a pipeline that has no fragment stage. Its entry point is `main`.
pub fn minimal_counting_shader() -> Vec<u8> {
    let module = Module { version: 0x0001_0000, bound: 1, ..Module::default() };
    let mut editor = Editor { module, code: Vec::new() };
    let main = editor.new_id();
    let plain = |op, operands| Instruction::new(op, None, None, operands);
    editor.module.preamble = vec![
        plain(Op::Capability, vec![Capability::Shader.into()]),
        plain(Op::MemoryModel, vec![AddressingModel::Logical.into(), MemoryModel::GLSL450.into()]),
    ];
    let entry_point = vec![ExecutionModel::Fragment.into(), Operand::IdRef(main), "main".into()];
    editor.module.entry_points.push(plain(Op::EntryPoint, entry_point));
    let origin = vec![Operand::IdRef(main), ExecutionMode::OriginUpperLeft.into()];
    editor.module.execution_modes.push(plain(Op::ExecutionMode, origin));
    let void = editor.global(Op::TypeVoid, None, vec![]);
    let signature = editor.global(Op::TypeFunction, None, vec![Operand::IdRef(void)]);
    let operands = vec![FunctionControl::NONE.into(), Operand::IdRef(signature)];
    let definition = Instruction::new(Op::Function, Some(void), Some(main), operands);
    let blocks = vec![write_one(&mut editor)];
    editor.module.functions.push(Function { definition, parameters: Vec::new(), blocks });
    editor.module.to_bytes()
}

fn with_fragment_program(
    code: &ShaderCode,
    rewrite: impl FnOnce(&Program, &Origins) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    if code.stage != Stage::Fragment {
        return Err(ShaderError::NotApplicable(format!("a {} shader has no colours", code.stage)));
    }
    guarded(|| {
        let module = Module::load(code.spirv)?;
        let program = Program::new(&module, code)?;
        rewrite(&program, &Origins::trace(&program))
    })
}

/// Moves the entry point's code to a new id and emits a call to it. Returns the function that
/// takes its place, with no blocks yet.
fn call_original(editor: &mut Editor, program: &Program) -> Function {
    let moved = editor.new_id();
    let original = program.functions[program.functions.len() - 1];
    for function in editor.module.functions.iter_mut().filter(|it| it.id() == original.id()) {
        function.definition.result_id = Some(moved);
    }
    let definition = original.definition.clone();
    editor.value(Op::FunctionCall, definition.result_type.unwrap_or(0), &[moved]);
    Function { definition, parameters: Vec::new(), blocks: Vec::new() }
}

fn write_one(editor: &mut Editor) -> Block {
    let colour = editor.type_of(FLOAT, 4);
    let output = editor.variable(StorageClass::Output, colour, Decoration::Location, 0_u32.into());
    let (one, label) = (editor.constant(FLOAT, &[1.0; 4]), editor.new_id());
    editor.statement(Op::Store, &[output, one]);
    editor.end_block(label, Op::Return, &[])
}

/// Ends the block `label` with `if (never) sink = sum of inputs;` and returns.
fn mention(
    editor: &mut Editor,
    program: &Program,
    label: Id,
    inputs: &[Leaf],
    sink: &Leaf,
) -> Vec<Block> {
    let never = Never::declare(editor, program).emit(editor);
    let (taken, merge) = (editor.new_id(), editor.new_id());
    let operands = vec![Operand::IdRef(merge), SelectionControl::DONT_FLATTEN.into()];
    editor.code.push(Instruction::new(Op::SelectionMerge, None, None, operands));
    let header = editor.end_block(label, Op::BranchConditional, &[never, taken, merge]);
    let float = editor.type_of(FLOAT, 1);
    let mut sum = editor.constant(FLOAT, &[FLAT_VALUE]);
    for input in inputs {
        let scalar = editor.type_of(input.number, 1);
        let pointer = editor.part(StorageClass::Input, input.variable, &input.path, scalar);
        let value = editor.value(Op::Load, scalar, &[pointer]);
        let value = convert(editor, value, input.number, FLOAT);
        sum = editor.value(Op::FAdd, float, &[sum, value]);
    }
    sink.store(editor, sum, FLOAT);
    let body = editor.end_block(taken, Op::Branch, &[merge]);
    vec![header, body, editor.end_block(merge, Op::Return, &[])]
}

/// Goes through 32 bits, since a module may be able to store 16-bit values but not compute them.
fn convert(editor: &mut Editor, mut value: Id, mut from: Number, to: Number) -> Id {
    let wide = |number: Number| Number { bits: 32, ..number };
    for next in [wide(from), wide(to), to] {
        let op = match (from.scalar, next.scalar) {
            _ if from == next => continue,
            (Scalar::Float, Scalar::Float) => Op::FConvert,
            (Scalar::Float, Scalar::Signed) => Op::ConvertFToS,
            (Scalar::Float, _) => Op::ConvertFToU,
            (_, Scalar::Float) => Op::ConvertUToF,
            _ if from.bits == next.bits => Op::Bitcast,
            (_, Scalar::Signed) => Op::SConvert,
            _ => Op::UConvert,
        };
        let type_id = editor.type_of(next, 1);
        (value, from) = (editor.value(op, type_id, &[value]), next);
    }
    value
}

/// One scalar of an input or an output.
struct Leaf {
    variable: Id,
    path: Vec<u32>,
    number: Number,
}

impl Leaf {
    fn place(&self) -> Place {
        Place {
            variable: self.variable,
            part: self.path.first().map_or(Part::Whole, |at| Part::At(*at)),
        }
    }

    fn store(&self, editor: &mut Editor, value: Id, number: Number) {
        let value = convert(editor, value, number, self.number);
        let scalar = editor.type_of(self.number, 1);
        let pointer = editor.part(StorageClass::Output, self.variable, &self.path, scalar);
        editor.statement(Op::Store, &[pointer, value]);
    }
}

fn leaves(program: &Program, variable: Id) -> Vec<Leaf> {
    let mut found = Vec::new();
    let mut pending = std::collections::VecDeque::from([(program.pointee(variable), Vec::new())]);
    for _ in 0..MAX_VISITS {
        let Some((type_id, path)) = pending.pop_front() else { break };
        let parts = match program.decode(type_id) {
            Type::Number(number) => {
                found.push(Leaf { variable, path, number });
                continue;
            }
            Type::Vector(part, count)
            | Type::Matrix(part, count)
            | Type::Array(part, Some(count)) => {
                vec![part; (count as usize).min(MAX_VISITS)]
            }
            Type::Struct(members) => members.ids().collect(),
            _ => continue,
        };
        let parts = (0..).zip(parts).take(MAX_VISITS - pending.len());
        pending.extend(parts.map(|(at, part)| (part, [&path[..], &[at]].concat())));
    }
    found
}

fn is_first_alpha(program: &Program, leaf: &Leaf) -> bool {
    let number = |kind| program.number(leaf.variable, None, kind).unwrap_or(0);
    let (component, elements) =
        match program.decode(program.without_arrays(program.pointee(leaf.variable))) {
            Type::Vector(..) => {
                leaf.path.split_last().map_or((0, &[][..]), |(last, rest)| (*last, rest))
            }
            _ => (0, &leaf.path[..]),
        };
    number(Decoration::Location) == 0
        && number(Decoration::Index) == 0
        && elements.iter().all(|element| *element == 0)
        && number(Decoration::Component).saturating_add(component) == ALPHA
}

/// The parts of inputs or outputs, other than built-ins, that reachable code reads or writes.
fn accessed(
    program: &Program,
    origins: &Origins,
    class: StorageClass,
    operands: fn(&Program, &Instruction) -> Vec<Id>,
) -> BTreeSet<Place> {
    let pointers = program.instructions().flat_map(|it| operands(program, it));
    let is_wanted = |place: &Place| {
        let block = program.without_arrays(program.pointee(place.variable));
        program.class_of(place.variable) == Some(class)
            && program.built_in(place.variable, None).or(program.built_in(block, Some(0))).is_none()
    };
    pointers.flat_map(|pointer| origins.of(pointer)).filter(is_wanted).collect()
}

fn reads_attachment(program: &Program, instruction: &Instruction) -> bool {
    let subpass_data = Operand::Dim(rspirv::spirv::Dim::DimSubpassData);
    let mut images = instruction.ids().filter_map(|id| program.image_type(program.type_id_of(id)));
    instruction.class.opname.ends_with("AttachmentReadEXT")
        || images.any(|image| image.operands.contains(&subpass_data))
}

/// Turns an output into a variable that only the shader sees.
fn make_private(editor: &mut Editor, program: &Program, origins: &Origins, output: Id) {
    let mut functions = std::mem::take(&mut editor.module.functions);
    let blocks = functions.iter_mut().flat_map(|function| &mut function.blocks);
    for instruction in blocks.flat_map(|block| &mut block.instructions) {
        let id = instruction.result();
        if program.class_of(id).is_some() && origins.of(id).any(|place| place.variable == output) {
            instruction.result_type =
                Some(editor.pointer_to(StorageClass::Private, program.pointee(id)));
        }
    }
    editor.module.functions = functions;
    let pointer = editor.pointer_to(StorageClass::Private, program.pointee(output));
    let module = &mut editor.module;
    if let Some(at) = module.globals.iter().position(|global| global.result() == output) {
        // Its new type was declared after it.
        let mut variable = module.globals.remove(at);
        variable.result_type = Some(pointer);
        variable.operands[0] = StorageClass::Private.into();
        module.globals.push(variable);
    }
    module.decorations.retain(|decoration| decoration.id(0) != output);
    if !module.lists_all_variables() {
        module.entry_points[0].operands.retain(|operand| *operand != Operand::IdRef(output));
    }
}
