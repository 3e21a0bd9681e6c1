//! Where a uniform block's members lie.

use drawscope_capture::{Scalar, UniformLayout, UniformMember};
use rspirv::spirv::Decoration;

use super::variable_name;
use crate::ir::{Id, Instruction, Number, Operands, Program, Type};

/// Structs nested in structs multiply, so a small module could otherwise describe billions.
const MAX_VISITS: usize = 1 << 16;

pub(super) fn of_block(program: &Program, variable: Id) -> UniformLayout {
    let mut walk = Walk { program, members: Vec::new(), visits: 0 };
    let root = UniformMember {
        name: String::new(),
        offset: 0,
        scalar: Scalar::Unsigned,
        scalar_bytes: 4,
        rows: 1,
        columns: 1,
        matrix_stride: 0,
        is_row_major: false,
        arrays: Vec::new(),
    };
    walk.add(program.without_arrays(program.pointee(variable)), root);
    UniformLayout {
        name: variable_name(program, variable),
        binding: program.binding(variable),
        size: walk.members.iter().map(end_of).max().unwrap_or(0),
        members: walk.members,
    }
}

struct Walk<'a, 'm> {
    program: &'a Program<'m>,
    members: Vec<UniformMember>,
    visits: usize,
}

impl Walk<'_, '_> {
    fn add(&mut self, type_id: Id, mut member: UniformMember) {
        let program = self.program;
        self.visits += 1;
        match program.decode(type_id) {
            _ if self.visits > MAX_VISITS => {}
            Type::Number(Number { scalar, bits }) => {
                self.members.push(UniformMember { scalar, scalar_bytes: bits / 8, ..member });
            }
            Type::Pointer(..) => self.members.push(UniformMember { scalar_bytes: 8, ..member }),
            Type::Vector(part, rows) => self.add(part, UniformMember { rows, ..member }),
            Type::Matrix(part, columns) => self.add(part, UniformMember { columns, ..member }),
            Type::Array(element, length) => {
                let stride = program.number(type_id, None, Decoration::ArrayStride).unwrap_or(0);
                member.arrays.push((length.unwrap_or(0), stride));
                if let Type::Struct(_) = program.decode(program.without_arrays(element)) {
                    member.name.push_str("[]");
                }
                self.add(element, member);
            }
            Type::Struct(definition) => self.add_struct(definition, &member),
            _ => {}
        }
    }

    fn add_struct(&mut self, definition: &Instruction, outer: &UniformMember) {
        let (program, id) = (self.program, definition.result());
        for (at, type_id) in (0..).zip(definition.ids()) {
            let number = |kind| program.number(id, Some(at), kind).unwrap_or(0);
            // Some compilers wrap a block's real struct in a nameless one.
            let is_wrapper = definition.operands.len() == 1
                && matches!(program.decode(type_id), Type::Struct(_));
            let own = match program.name(id, Some(at)) {
                Some(name) => name.to_owned(),
                None if is_wrapper => String::new(),
                None => format!("_m{at}"),
            };
            let dot = if outer.name.is_empty() || own.is_empty() { "" } else { "." };
            let member = UniformMember {
                name: format!("{}{dot}{own}", outer.name),
                offset: outer.offset.saturating_add(number(Decoration::Offset)),
                matrix_stride: number(Decoration::MatrixStride),
                is_row_major: program.has(id, Some(at), Decoration::RowMajor),
                ..outer.clone()
            };
            self.add(type_id, member);
        }
    }
}

fn end_of(member: &UniformMember) -> u32 {
    let (lines, line_length) = match member.is_row_major && member.columns > 1 {
        true => (member.rows, member.columns),
        false => (member.columns, member.rows),
    };
    let steps = member.arrays.iter().copied().chain([(lines, member.matrix_stride)]);
    let last = steps.map(|(count, stride)| count.saturating_sub(1).saturating_mul(stride));
    let last = last.fold(member.offset, u32::saturating_add);
    last.saturating_add(line_length.saturating_mul(member.scalar_bytes))
}
