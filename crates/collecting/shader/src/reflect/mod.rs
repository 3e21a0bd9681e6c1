//! What an entry point uses, writes and costs.

mod interface;
mod layout;
mod resources;
mod statistics;

use drawscope_capture::{Scalar, ShaderStatistics, Specialization, UniformLayout};
pub use interface::InterfaceSlot;
pub use resources::{ImageShape, Resource, ResourceKind, SamplerUse};
use rspirv::spirv::{Decoration, StorageClass};

use crate::ShaderCode;
use crate::error::{Result, guarded};
use crate::flow::Origins;
use crate::ir::{Id, Module, Operands, Program};

/// Specialization changes only sizes and values here: which resources and elements are used and
/// written holds for every pipeline with this code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Reflection {
    /// The descriptors that reachable code mentions, sorted by set and binding.
    pub resources: Vec<Resource>,
    /// It stores through a buffer device address.
    pub writes_through_address: bool,
    /// It stores to something with no set and binding, as in a descriptor heap. Work with such a
    /// shader cannot be replayed.
    pub writes_unknown: bool,
    /// It uses a descriptor with no set and binding, so `resources` is not all that it reads.
    pub uses_unknown: bool,
    /// Its `size` counts from offset 0.
    pub push_constants: Option<UniformLayout>,
    /// What it declares, sorted by location. Built-ins are left out.
    pub inputs: Vec<InterfaceSlot>,
    pub outputs: Vec<InterfaceSlot>,
    /// Every constant that the module declares, with the value given or else its default.
    pub specialization: Vec<Specialization>,
    pub statistics: ShaderStatistics,
}

impl Reflection {
    /// For a vertex shader, the name of the attribute at a location.
    pub fn input_name(&self, location: u32) -> Option<&str> {
        self.inputs.iter().find(|slot| slot.location == location)?.name.as_deref()
    }
}

/// An error means that nothing is known: the shader may write anything.
pub fn reflect(code: &ShaderCode) -> Result<Reflection> {
    guarded(|| {
        let module = Module::load(code.spirv)?;
        Ok(reflect_program(&Program::new(&module, code)?))
    })
}

pub(crate) fn reflect_program(program: &Program) -> Reflection {
    let origins = Origins::trace(program);
    let usage = resources::Usage::of(program, &origins);
    let is_push = |id: &Id| program.class_of(*id) == Some(StorageClass::PushConstant);
    let push_variable = program.global_variables().filter(is_push).find(|id| usage.uses(*id));
    let mut reflection = Reflection {
        resources: usage.resources(program),
        writes_through_address: usage.writes_through_address,
        writes_unknown: usage.writes_unknown,
        uses_unknown: usage.uses_unknown,
        push_constants: push_variable.map(|variable| layout::of_block(program, variable)),
        inputs: interface::slots(program, &usage, StorageClass::Input),
        outputs: interface::slots(program, &usage, StorageClass::Output),
        specialization: specialization(program),
        statistics: statistics::count(program, &origins, &usage),
    };
    reflection.statistics.writes_storage = usage.writes_through_address
        || usage.writes_unknown
        || reflection.resources.iter().any(|resource| resource.is_written);
    reflection
}

fn specialization(program: &Program) -> Vec<Specialization> {
    let describe = |id: Id| {
        let constant_id = program.number(id, None, Decoration::SpecId)?;
        let name = program.name(id, None).map(str::to_owned);
        let (value, bits) = (constant_text(program, id)?, program.specialized(id)?);
        Some(Specialization { constant_id, name, value, bits })
    };
    let ids = program.module.globals.iter().map(Operands::result);
    let mut constants: Vec<_> = ids.filter_map(describe).collect();
    // One id may stand for several constants, as for a workgroup size that is also named.
    constants.sort_by_key(|constant| (constant.constant_id, constant.name.is_none()));
    constants.dedup_by_key(|constant| constant.constant_id);
    constants
}

fn constant_text(program: &Program, id: Id) -> Option<String> {
    let (number, bits) = (program.number_in(program.type_id_of(id))?, program.specialized(id)?);
    Some(match (number.scalar, number.bits) {
        (Scalar::Bool, _) => (bits != 0).to_string(),
        (Scalar::Unsigned, _) => bits.to_string(),
        (Scalar::Signed, _) => program.specialized_signed(id)?.to_string(),
        (Scalar::Float, 16) => half::f16::from_bits(bits as u16).to_string(),
        (Scalar::Float, 32) => f32::from_bits(bits as u32).to_string(),
        (Scalar::Float, _) => f64::from_bits(bits).to_string(),
    })
}

/// A variable's name or, for a block with no instance name, its type's.
fn variable_name(program: &Program, variable: Id) -> Option<String> {
    let type_id = program.without_arrays(program.pointee(variable));
    let is_struct = matches!(program.decode(type_id), crate::ir::Type::Struct(_));
    let of_type = || program.name(type_id, None).filter(|_| is_struct);
    program.name(variable, None).or_else(of_type).map(str::to_owned)
}
