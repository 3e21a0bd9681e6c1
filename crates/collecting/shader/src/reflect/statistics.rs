//! Static counts. A function counts once for each call to it, as it would once inlined.

use drawscope_capture::{Scalar, ShaderStatistics, Stage};
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, GlslStd450Op, StorageClass};
use rustc_hash::FxHashSet;

use super::resources::Usage;
use super::variable_name;
use crate::flow::{Origins, is_discard, written_operands};
use crate::ir::{Id, Instruction, Op, Operands, Program, Type, is_texture_read, is_variable};

/// Everything but `writes_storage`.
pub(super) fn count(program: &Program, origins: &Origins, usage: &Usage) -> ShaderStatistics {
    let mut totals: Vec<ShaderStatistics> = Vec::new();
    for function in &program.functions {
        let mut total = ShaderStatistics::default();
        for instruction in function.instructions() {
            match program.callee(instruction) {
                Some(callee) => add(&mut total, &totals[callee]),
                None => add(&mut total, &of_instruction(program, instruction)),
            }
        }
        totals.push(total);
    }
    let is_depth = |id: &Id| program.built_in(*id, None) == Some(BuiltIn::FragDepth);
    ShaderStatistics {
        discards: program.instructions().any(|instruction| is_discard(instruction.op())),
        writes_depth: program.global_variables().filter(is_depth).any(|id| usage.writes(id)),
        forces_early_tests: program.execution_mode(ExecutionMode::EarlyFragmentTests).is_some(),
        indexes_matrices_by_input: program.stage == Stage::Vertex
            && indexes_matrices_by_input(program, origins),
        workgroup_size: workgroup_size(program),
        identifiers: identifiers(program, usage),
        ..totals.pop().unwrap_or_default()
    }
}

fn add(total: &mut ShaderStatistics, more: &ShaderStatistics) {
    for (sum, count) in [
        (&mut total.instructions, more.instructions),
        (&mut total.alu, more.alu),
        (&mut total.transcendental, more.transcendental),
        (&mut total.full_precision, more.full_precision),
        (&mut total.half_precision, more.half_precision),
        (&mut total.texture_samples, more.texture_samples),
        (&mut total.depth_compares, more.depth_compares),
        (&mut total.branches, more.branches),
        (&mut total.loops, more.loops),
    ] {
        *sum = sum.saturating_add(count);
    }
}

fn of_instruction(program: &Program, instruction: &Instruction) -> ShaderStatistics {
    let op = instruction.op();
    let is_declaration = is_variable(op) || matches!(op, Op::SelectionMerge | Op::LoopMerge);
    let is_alu = is_alu(op);
    let result = instruction.result_type.and_then(|type_id| program.number_in(type_id));
    let float = result.filter(|number| is_alu && number.scalar == Scalar::Float);
    let is_relaxed = program.has(instruction.result(), None, Decoration::RelaxedPrecision);
    let is_half = float.map(|number| number.bits <= 16 || is_relaxed);
    let is_sample = is_texture_read(instruction);
    ShaderStatistics {
        instructions: (!is_declaration).into(),
        alu: is_alu.into(),
        transcendental: program.glsl_op(instruction).is_some_and(is_transcendental).into(),
        full_precision: (is_half == Some(false)).into(),
        half_precision: (is_half == Some(true)).into(),
        texture_samples: is_sample.into(),
        depth_compares: (is_sample && instruction.class.opname.contains("Dref")).into(),
        // A loop's own test has no selection merge, so it counts as a loop alone.
        branches: (op == Op::SelectionMerge).into(),
        loops: (op == Op::LoopMerge).into(),
        ..ShaderStatistics::default()
    }
}

fn is_alu(op: Op) -> bool {
    let within = |first: Op, last: Op| (first as u32..=last as u32).contains(&(op as u32));
    within(Op::ConvertFToU, Op::QuantizeToF16)
        // Arithmetic, comparisons, logic, bits and derivatives.
        || within(Op::SNegate, Op::FwidthCoarse)
        || within(Op::SDot, Op::SUDotAccSat)
        || matches!(
            op,
            Op::ExtInst | Op::FmaKHR | Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV
        )
}

fn is_transcendental(op: GlslStd450Op) -> bool {
    // From sin to inversesqrt; the other three hide a square root.
    (GlslStd450Op::Sin as u32..=GlslStd450Op::InverseSqrt as u32).contains(&(op as u32))
        || matches!(op, GlslStd450Op::Length | GlslStd450Op::Distance | GlslStd450Op::Normalize)
}

fn workgroup_size(program: &Program) -> Option<[u32; 3]> {
    let of_ids = |holder: &Instruction, first: usize| {
        let size = |axis| program.specialized_u32(holder.id(first + axis));
        Some([size(0)?, size(1)?, size(2)?])
    };
    if !matches!(program.stage, Stage::Compute | Stage::Task | Stage::Mesh) {
        return None;
    }
    // The built-in wins over the execution mode.
    let mut constants = program.module.globals.iter().filter(|it| it.op().is_constant());
    constants
        .find(|it| program.built_in(it.result(), None) == Some(BuiltIn::WorkgroupSize))
        .and_then(|constant| of_ids(constant, 0))
        .or_else(|| of_ids(program.execution_mode(ExecutionMode::LocalSizeId)?, 2))
        .or_else(|| {
            let mode = program.execution_mode(ExecutionMode::LocalSize)?;
            Some([2, 3, 4].map(|position| mode.literal(position)))
        })
}

fn identifiers(program: &Program, usage: &Usage) -> Vec<String> {
    let mut names = Vec::new();
    for variable in program.global_variables().filter(|id| usage.uses(*id)) {
        let class = program.class_of(variable);
        if matches!(class, Some(StorageClass::Private | StorageClass::Workgroup)) {
            continue;
        }
        names.extend(variable_name(program, variable));
        let type_id = program.without_arrays(program.pointee(variable));
        if let Type::Struct(block) = program.decode(type_id) {
            let members = (0..block.operands.len() as u32).map(Some).chain([None]);
            names.extend(members.filter_map(|at| program.name(type_id, at)).map(str::to_owned));
        }
    }
    let mut seen = FxHashSet::default();
    names.retain(|name| !name.starts_with("gl_") && seen.insert(name.clone()));
    names
}

fn indexes_matrices_by_input(program: &Program, origins: &Origins) -> bool {
    // Values computed from an attribute, variables that hold one, and functions that return one.
    let attributes = program.interface(StorageClass::Input);
    let mut derived: FxHashSet<Id> =
        attributes.filter(|id| program.has(*id, None, Decoration::Location)).collect();
    let is_derived = |derived: &FxHashSet<Id>, id: Id| {
        derived.contains(&id) || origins.of(id).any(|place| derived.contains(&place.variable))
    };
    let mut known = 0;
    while std::mem::replace(&mut known, derived.len()) < derived.len() {
        for function in &program.functions {
            for it in function.instructions() {
                if let Some(callee) = program.callee(it) {
                    let parameters = program.functions[callee].parameters.iter();
                    for (parameter, argument) in parameters.zip(it.ids().skip(1)) {
                        if is_derived(&derived, argument) {
                            derived.insert(parameter.result());
                        }
                    }
                }
                if it.ids().any(|id| is_derived(&derived, id)) {
                    derived.extend(it.result_id);
                    derived.extend((it.op() == Op::ReturnValue).then(|| function.id()));
                    let written = written_operands(program, it).into_iter();
                    derived.extend(written.flat_map(|id| origins.of(id)).map(|it| it.variable));
                }
            }
        }
    }
    let mut chains = program.instructions();
    chains.any(|it| {
        matches!(it.op(), Op::AccessChain | Op::InBoundsAccessChain)
            && picks_matrix(program, it, &derived)
    })
}

/// An array is indexed by a derived value, and the chain then passes through a matrix.
fn picks_matrix(program: &Program, chain: &Instruction, derived: &FxHashSet<Id>) -> bool {
    let (mut type_id, mut is_picked) = (program.pointee(chain.id(0)), false);
    for index in chain.ids().skip(1) {
        type_id = match program.decode(type_id) {
            Type::Array(element, _) => {
                is_picked |= derived.contains(&index);
                element
            }
            Type::Struct(members) => members.id(program.fixed_u32(index).unwrap_or(0) as usize),
            _ => break,
        };
    }
    is_picked && matches!(program.decode(type_id), Type::Matrix(..))
}
