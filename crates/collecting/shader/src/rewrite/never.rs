//! A condition that is false when the shader runs, though no compiler can prove it.
//!
//! It compares a built-in with a value that lies inside the built-in's range, since compilers
//! know ranges, but that does not occur.

use drawscope_capture::{Scalar, Stage};
use rspirv::spirv::{BuiltIn, Decoration, StorageClass};

use super::editor::{BOOL, Editor, FLOAT, UNSIGNED};
use crate::ir::{Id, Op, Program};

pub(super) struct Never {
    variable: Id,
    number: crate::ir::Number,
    path: &'static [u32],
    value: f64,
}

impl Never {
    pub fn declare(editor: &mut Editor, program: &Program) -> Self {
        let (built_in, number, count, path, value): (_, _, _, &[u32], _) = match program.stage {
            // No pixel centre or sample position has this fraction.
            Stage::Fragment => (BuiltIn::FragCoord, FLOAT, 4, &[0], 1021.3),
            Stage::Vertex => (BuiltIn::InstanceIndex, UNSIGNED, 1, &[], 2e9),
            Stage::TessellationControl | Stage::TessellationEvaluation | Stage::Geometry => {
                (BuiltIn::PrimitiveId, UNSIGNED, 1, &[], 2e9)
            }
            Stage::Compute | Stage::Task | Stage::Mesh => {
                (BuiltIn::WorkgroupId, UNSIGNED, 3, &[2], 65521.0)
            }
            _ => (BuiltIn::LaunchIdKHR, UNSIGNED, 3, &[2], 65521.0),
        };
        let mut inputs = program.interface(StorageClass::Input);
        // An entry point may list each built-in only once.
        let declared = inputs.find(|id| program.built_in(*id, None) == Some(built_in));
        let number =
            declared.and_then(|id| program.number_in(program.pointee(id))).unwrap_or(number);
        let variable = declared.unwrap_or_else(|| {
            let type_id = editor.type_of(number, count);
            editor.variable(StorageClass::Input, type_id, Decoration::BuiltIn, built_in.into())
        });
        Self { variable, number, path, value }
    }

    pub fn emit(&self, editor: &mut Editor) -> Id {
        let scalar = editor.type_of(self.number, 1);
        let pointer = editor.part(StorageClass::Input, self.variable, self.path, scalar);
        let actual = editor.value(Op::Load, scalar, &[pointer]);
        let absent = editor.constant(self.number, &[self.value]);
        let equal = if self.number.scalar == Scalar::Float { Op::FOrdEqual } else { Op::IEqual };
        let boolean = editor.type_of(BOOL, 1);
        editor.value(equal, boolean, &[actual, absent])
    }
}
