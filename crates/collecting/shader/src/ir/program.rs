//! One entry point with the functions that it reaches, and the module's ids indexed.

use drawscope_capture::Stage;
use rspirv::spirv::{BuiltIn, Decoration, ExecutionMode, ExecutionModel, StorageClass};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Function, Id, Instruction, Module, Op, Operand, Operands, is_variable};
use crate::ShaderCode;
use crate::error::{Result, ShaderError, unreadable};

/// An id, or one member of a struct type.
type Target = (Id, Option<u32>);

pub(crate) struct Program<'m> {
    pub module: &'m Module,
    pub stage: Stage,
    pub entry_point: &'m Instruction,
    /// Each after those that it calls, so the entry point's is last.
    pub functions: Vec<&'m Function>,
    positions: FxHashMap<Id, usize>,
    definitions: FxHashMap<Id, &'m Instruction>,
    names: FxHashMap<Target, &'m str>,
    /// Each decoration followed by its operands.
    decorations: FxHashMap<Target, Vec<&'m [Operand]>>,
    /// The bits of scalar constants, specialized.
    pub(super) values: FxHashMap<Id, u64>,
}

impl<'m> Program<'m> {
    pub fn new(module: &'m Module, code: &ShaderCode) -> Result<Self> {
        let is_wanted =
            |it: &&Instruction| stage_of(it) == Some(code.stage) && it.text(2) == code.entry_point;
        let entry_point = module.entry_points.iter().find(is_wanted).ok_or_else(|| {
            ShaderError::NoEntryPoint { stage: code.stage, name: code.entry_point.to_owned() }
        })?;
        let functions = callees_first(module, entry_point.id(1))?;
        let local = functions.iter().flat_map(|it| it.parameters.iter().chain(it.instructions()));
        let all = module.preamble.iter().chain(&module.globals).chain(local);
        let mut program = Self {
            module,
            stage: code.stage,
            entry_point,
            positions: functions.iter().enumerate().map(|(at, it)| (it.id(), at)).collect(),
            definitions: all.filter_map(|it| Some((it.result_id?, it))).collect(),
            functions,
            names: FxHashMap::default(),
            decorations: FxHashMap::default(),
            values: FxHashMap::default(),
        };
        for name in &module.names {
            let (target, rest) = target_of(name);
            if let [Operand::LiteralString(text)] = rest {
                program.names.insert(target, text);
            }
        }
        for (target, rest) in module.decorations.iter().map(target_of) {
            program.decorations.entry(target).or_default().push(rest);
        }
        program.evaluate_constants(code.specialization);
        Ok(program)
    }

    /// A copy of the module without other entry points and their functions.
    pub fn extract(&self) -> Module {
        let mut module = self.module.clone();
        module.entry_points = vec![self.entry_point.clone()];
        module.execution_modes.retain(|mode| mode.id(0) == self.entry_point.id(1));
        module.functions.retain(|function| self.position_of(function.id()).is_some());
        module
    }

    pub fn instructions(&self) -> impl Iterator<Item = &'m Instruction> {
        self.functions.iter().flat_map(|function| function.instructions())
    }

    /// The position in `functions` of the one that `instruction` calls.
    pub fn callee(&self, instruction: &Instruction) -> Option<usize> {
        let is_call = instruction.op() == Op::FunctionCall;
        is_call.then(|| self.position_of(instruction.id(0))).flatten()
    }

    pub fn position_of(&self, function: Id) -> Option<usize> {
        self.positions.get(&function).copied()
    }

    pub fn definition(&self, id: Id) -> Option<&'m Instruction> {
        self.definitions.get(&id).copied()
    }

    pub fn type_id_of(&self, value: Id) -> Id {
        self.definition(value).and_then(|it| it.result_type).unwrap_or(0)
    }

    pub fn name(&self, id: Id, member: Option<u32>) -> Option<&'m str> {
        self.names.get(&(id, member)).copied().filter(|name| !name.is_empty())
    }

    fn decoration(&self, target: Target, kind: Decoration) -> Option<&'m [Operand]> {
        let mut all = self.decorations.get(&target)?.iter();
        all.find_map(|operands| operands.strip_prefix(&[Operand::Decoration(kind)]))
    }

    pub fn has(&self, id: Id, member: Option<u32>, kind: Decoration) -> bool {
        self.decoration((id, member), kind).is_some()
    }

    /// The number that a decoration gives.
    pub fn number(&self, id: Id, member: Option<u32>, kind: Decoration) -> Option<u32> {
        match self.decoration((id, member), kind)? {
            [Operand::LiteralBit32(number)] => Some(*number),
            _ => None,
        }
    }

    pub fn built_in(&self, id: Id, member: Option<u32>) -> Option<BuiltIn> {
        match self.decoration((id, member), Decoration::BuiltIn)? {
            [Operand::BuiltIn(built_in)] => Some(*built_in),
            _ => None,
        }
    }

    /// Set and binding.
    pub fn binding(&self, variable: Id) -> Option<(u32, u32)> {
        let set = self.number(variable, None, Decoration::DescriptorSet).unwrap_or(0);
        Some((set, self.number(variable, None, Decoration::Binding)?))
    }

    pub fn execution_mode(&self, mode: ExecutionMode) -> Option<&'m Instruction> {
        self.module.execution_modes.iter().find(|it| {
            it.id(0) == self.entry_point.id(1)
                && it.operands.get(1) == Some(&Operand::ExecutionMode(mode))
        })
    }

    /// The inputs or the outputs that the entry point lists.
    pub fn interface(&self, class: StorageClass) -> impl Iterator<Item = Id> {
        self.entry_point.ids().skip(1).filter(move |id| self.class_of(*id) == Some(class))
    }

    pub fn global_variables(&self) -> impl Iterator<Item = Id> {
        self.module.globals.iter().filter(|it| is_variable(it.op())).map(Operands::result)
    }

    /// The opcode of an instruction from `GLSL.std.450`.
    pub fn glsl_op(&self, instruction: &Instruction) -> Option<rspirv::spirv::GlslStd450Op> {
        let is_glsl = instruction.op() == Op::ExtInst
            && self.definition(instruction.id(0))?.text(0) == "GLSL.std.450";
        rspirv::spirv::GlslStd450Op::from_u32(instruction.literal(1)).filter(|_| is_glsl)
    }
}

fn target_of(remark: &Instruction) -> (Target, &[Operand]) {
    let is_member = remark.class.opname.starts_with("Member");
    let rest = remark.operands.get(1 + usize::from(is_member)..).unwrap_or_default();
    ((remark.id(0), is_member.then(|| remark.literal(1))), rest)
}

/// Some instructions other than calls name a function, so any mention counts.
fn callees_first(module: &Module, entry: Id) -> Result<Vec<&Function>> {
    let by_id: FxHashMap<Id, &Function> = module.functions.iter().map(|it| (it.id(), it)).collect();
    let (mut order, mut started, mut done) = (vec![], FxHashSet::default(), FxHashSet::default());
    let mut stack = vec![(entry, false)];
    while let Some((id, is_leaving)) = stack.pop() {
        let function = by_id.get(&id).filter(|function| !function.blocks.is_empty());
        let function = *function.ok_or_else(|| unreadable(format!("function {id} has no body")))?;
        if is_leaving {
            done.insert(id);
            order.push(function);
        } else if started.insert(id) {
            stack.push((id, true));
            let mentioned = function.instructions().flat_map(Operands::ids);
            stack.extend(mentioned.filter(|id| by_id.contains_key(id)).map(|id| (id, false)));
        } else if !done.contains(&id) {
            return Err(unreadable("a function calls itself"));
        }
    }
    Ok(order)
}

pub(crate) fn stage_of(entry_point: &Instruction) -> Option<Stage> {
    let Some(Operand::ExecutionModel(model)) = entry_point.operands.first() else { return None };
    Some(match model {
        ExecutionModel::Vertex => Stage::Vertex,
        ExecutionModel::TessellationControl => Stage::TessellationControl,
        ExecutionModel::TessellationEvaluation => Stage::TessellationEvaluation,
        ExecutionModel::Geometry => Stage::Geometry,
        ExecutionModel::Fragment => Stage::Fragment,
        ExecutionModel::GLCompute => Stage::Compute,
        ExecutionModel::TaskNV | ExecutionModel::TaskEXT => Stage::Task,
        ExecutionModel::MeshNV | ExecutionModel::MeshEXT => Stage::Mesh,
        ExecutionModel::RayGenerationKHR => Stage::RayGeneration,
        ExecutionModel::IntersectionKHR => Stage::Intersection,
        ExecutionModel::AnyHitKHR => Stage::AnyHit,
        ExecutionModel::ClosestHitKHR => Stage::ClosestHit,
        ExecutionModel::MissKHR => Stage::Miss,
        ExecutionModel::CallableKHR => Stage::Callable,
        ExecutionModel::Kernel => return None,
    })
}
