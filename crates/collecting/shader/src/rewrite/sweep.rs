//! Removes the code and the variables that liveness did not mark.

use rspirv::spirv::StorageClass;
use rustc_hash::FxHashSet;

use super::editor::{Editor, statement};
use crate::flow::{Liveness, Site};
use crate::ir::{Block, Function, Id, Instruction, Op, Operands, Program, is_variable};

pub(super) fn sweep_code(editor: &mut Editor, program: &Program, live: &Liveness) {
    editor.module.functions.clear();
    for (position, function) in program.functions.iter().enumerate() {
        let kept = (0..function.blocks.len()).filter(|block| live.keeps_block(position, *block));
        let labels: FxHashSet<Id> = kept.clone().map(|at| function.blocks[at].label).collect();
        let mut blocks: Vec<Block> =
            kept.map(|block| sweep_block(editor, program, live, position, block)).collect();
        let instructions = blocks.iter_mut().flat_map(|block| &mut block.instructions);
        for phi in instructions.filter(|it| it.op() == Op::Phi) {
            let is_kept = |pair: &&[_]| match pair {
                [_, crate::ir::Operand::IdRef(label)] => labels.contains(label),
                _ => false,
            };
            phi.operands = phi.operands.chunks(2).filter(is_kept).flatten().cloned().collect();
        }
        if !blocks.is_empty() {
            let (definition, parameters) =
                (function.definition.clone(), function.parameters.clone());
            editor.module.functions.push(Function { definition, parameters, blocks });
        }
    }
}

fn sweep_block(
    editor: &mut Editor,
    program: &Program,
    live: &Liveness,
    function: usize,
    block: usize,
) -> Block {
    let original = &program.functions[function].blocks[block];
    let is_kept = |index: usize| live.keeps(Site { function, block, index });
    let last = original.instructions.len() - 1;
    let mut instructions: Vec<Instruction> =
        (0..last).filter(|at| is_kept(*at)).map(|at| original.instructions[at].clone()).collect();
    let terminator = original.terminator();
    // The arms of a removed selection may all have returned, which left its merge unreachable.
    let is_end = terminator.op() == Op::Unreachable && live.is_outermost(function, block);
    match original.merge() {
        Some(merge) if is_kept(last) => instructions.extend([merge.clone(), terminator.clone()]),
        Some(merge) => instructions.push(statement(Op::Branch, &[merge.id(0)])),
        None if is_end || terminator.op() == Op::ReturnValue && !live.is_result_used(function) => {
            let result_type = program.functions[function].definition.result_type;
            instructions.push(match result_type.and_then(|id| program.definition(id)) {
                Some(void) if void.op() == Op::TypeVoid => statement(Op::Return, &[]),
                _ => statement(Op::ReturnValue, &[editor.global(Op::Undef, result_type, vec![])]),
            });
        }
        None => instructions.push(terminator.clone()),
    }
    Block { label: original.label, instructions }
}

/// Inputs and outputs stay, so that the stages still match and sample-rate shading stays on.
pub(super) fn sweep_variables(editor: &mut Editor, program: &Program) {
    let module = &mut editor.module;
    let code = module.functions.iter().flat_map(Function::instructions);
    let used: FxHashSet<Id> = code.chain(&module.globals).flat_map(Operands::ids).collect();
    let listed: FxHashSet<Id> = module.entry_points[0].ids().collect();
    let mut removed = FxHashSet::default();
    module.globals.retain(|global| {
        let id = global.result();
        let is_interface = listed.contains(&id)
            && [StorageClass::Input, StorageClass::Output]
                .iter()
                .any(|class| global.operands.first() == Some(&(*class).into()));
        let is_original = program.definition(id).is_some();
        let is_unused =
            is_variable(global.op()) && is_original && !is_interface && !used.contains(&id);
        !(is_unused && removed.insert(id))
    });
    let is_removed =
        |operand: &crate::ir::Operand| operand.id_ref_any().is_some_and(|id| removed.contains(&id));
    module.entry_points[0].operands.retain(|operand| !is_removed(operand));
}
