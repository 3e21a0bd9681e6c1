//! A stage's inputs and outputs, location by location.

use drawscope_capture::{Scalar, Stage};
use rspirv::spirv::{Decoration, StorageClass};

use super::resources::Usage;
use crate::ir::{Id, Operands, Program, Type};

/// Far more than any device has locations for.
const MAX_VISITS: usize = 4096;

/// One scalar or vector. A matrix, array or struct fills several.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InterfaceSlot {
    pub location: u32,
    pub first_component: u32,
    /// 1 for the second source of dual-source blending.
    pub index: u32,
    pub name: Option<String>,
    pub scalar: Scalar,
    pub bits: u32,
    pub components: u32,
    /// Reachable code mentions its variable.
    pub is_used: bool,
}

pub(super) fn slots(program: &Program, usage: &Usage, class: StorageClass) -> Vec<InterfaceSlot> {
    let mut walk = Walk { program, slots: Vec::new(), location: None, visits: 0 };
    for variable in program.interface(class) {
        let number = |kind| program.number(variable, None, kind);
        let mut type_id = program.pointee(variable);
        if let Type::Array(element, _) = program.decode(type_id)
            && is_per_vertex(program, variable, class)
        {
            type_id = element;
        }
        let slot = InterfaceSlot {
            location: 0,
            first_component: number(Decoration::Component).unwrap_or(0),
            index: number(Decoration::Index).unwrap_or(0),
            name: program.name(variable, None).map(str::to_owned),
            scalar: Scalar::Float,
            bits: 32,
            components: 1,
            is_used: usage.uses(variable),
        };
        walk.location = number(Decoration::Location);
        walk.add(type_id, slot);
    }
    walk.slots.sort_by_key(|slot| (slot.location, slot.index, slot.first_component));
    walk.slots
}

/// Its outermost array runs over vertices or primitives, not over locations.
fn is_per_vertex(program: &Program, variable: Id, class: StorageClass) -> bool {
    let is_patch = program.has(variable, None, Decoration::Patch);
    match (program.stage, class == StorageClass::Input) {
        (Stage::TessellationControl, _) | (Stage::TessellationEvaluation, true) => !is_patch,
        (Stage::Geometry, true) | (Stage::Mesh, false) => true,
        _ => program.has(variable, None, Decoration::PerVertexKHR),
    }
}

struct Walk<'a, 'm> {
    program: &'a Program<'m>,
    slots: Vec<InterfaceSlot>,
    /// The next free one; built-ins have none.
    location: Option<u32>,
    visits: usize,
}

impl Walk<'_, '_> {
    fn add(&mut self, type_id: Id, slot: InterfaceSlot) {
        let program = self.program;
        self.visits += 1;
        match program.decode(type_id) {
            _ if self.visits > MAX_VISITS => {}
            Type::Number(number) => {
                let Some(location) = self.location else { return };
                let is_wide = number.bits == 64 && slot.components > 2;
                self.location = location.checked_add(1 + u32::from(is_wide));
                let (scalar, bits) = (number.scalar, number.bits);
                self.slots.push(InterfaceSlot { location, scalar, bits, ..slot });
            }
            Type::Vector(part, components) => self.add(part, InterfaceSlot { components, ..slot }),
            Type::Matrix(part, count) | Type::Array(part, Some(count)) => {
                for at in 0..count.min(MAX_VISITS as u32) {
                    let name = slot.name.as_ref().map(|name| format!("{name}[{at}]"));
                    self.add(part, InterfaceSlot { name, ..slot.clone() });
                }
            }
            Type::Struct(definition) => {
                for (at, part) in (0..).zip(definition.ids()) {
                    let number = |kind| program.number(type_id, Some(at), kind);
                    self.location = number(Decoration::Location).or(self.location);
                    let name = program.name(type_id, Some(at)).map(str::to_owned);
                    let first_component = number(Decoration::Component).unwrap_or(0);
                    self.add(part, InterfaceSlot { name, first_component, ..slot.clone() });
                }
            }
            _ => {}
        }
    }
}
