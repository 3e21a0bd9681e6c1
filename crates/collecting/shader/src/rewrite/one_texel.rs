//! Sends every texture read to one spot, so that all of them hit the cache.
//!
//! Each new coordinate still depends on the old one in a way that no compiler can see through.
//! So the arithmetic behind it stays, no two reads can be merged, and only traffic is saved.

use drawscope_capture::{Scalar, Stage};
use rspirv::spirv::{Dim, ImageOperands};
use rustc_hash::FxHashSet;

use super::editor::{BOOL, Editor};
use super::never::Never;
use crate::ShaderCode;
use crate::error::{Result, ShaderError, guarded};
use crate::flow::{Keep, Liveness, Origins};
use crate::ir::{
    Id, Instruction, Module, Number, Op, Operand, Operands, Program, Type, is_texture_read,
};

/// Takes a thousand repeats of a 16384-texel texture to a sixtieth of a texel.
const SCALE: f64 = 1.0 / (1u64 << 30) as f64;
/// The least normal 16-bit float; a GPU may flush anything smaller to zero.
const HALF_SCALE: f64 = 1.0 / (1u64 << 14) as f64;

/// Reads that decide a discard or the depth stay as they are, since changing them would change
/// how many pixels are shaded. So do texel buffers, which hold data and not pictures.
pub fn one_texel_shader(code: &ShaderCode) -> Result<Vec<u8>> {
    guarded(|| {
        let module = Module::load(code.spirv)?;
        let program = Program::new(&module, code)?;
        let chosen = choose_reads(&program)?;
        let mut rewriter =
            Rewriter { program: &program, editor: Editor::of(&program), never: None };
        let mut functions = std::mem::take(&mut rewriter.editor.module.functions);
        for block in functions.iter_mut().flat_map(|function| &mut function.blocks) {
            for mut instruction in block.instructions.drain(..) {
                if chosen.contains(&instruction.result()) {
                    rewriter.redirect(&mut instruction);
                }
                rewriter.editor.code.push(instruction);
            }
            block.instructions = std::mem::take(&mut rewriter.editor.code);
        }
        rewriter.editor.module.functions = functions;
        Ok(rewriter.editor.module.to_bytes())
    })
}

fn choose_reads(program: &Program) -> Result<FxHashSet<Id>> {
    let is_picture =
        |it: &&Instruction| is_texture_read(it) && dim_of(program, it) != Dim::DimBuffer;
    let mut reads: FxHashSet<Id> =
        program.instructions().filter(is_picture).map(Operands::result).collect();
    if reads.is_empty() {
        return Err(ShaderError::NotApplicable("the shader samples no texture".to_owned()));
    }
    if program.stage == Stage::Fragment {
        let live = Liveness::mark(program, &Origins::trace(program), Keep::Coverage, &[]);
        for instruction in live.kept_instructions(program) {
            reads.remove(&instruction.result());
        }
    }
    if reads.is_empty() {
        let cause = "every texture that the shader samples decides its discard or its depth";
        return Err(ShaderError::NotApplicable(cause.to_owned()));
    }
    Ok(reads)
}

fn dim_of(program: &Program, read: &Instruction) -> Dim {
    let image = program.image_type(program.type_id_of(read.id(0)));
    match image.and_then(|image| image.operands.get(1)) {
        Some(Operand::Dim(dim)) => *dim,
        _ => Dim::Dim2D,
    }
}

struct Rewriter<'a, 'm> {
    program: &'a Program<'m>,
    editor: Editor,
    never: Option<Never>,
}

impl Rewriter<'_, '_> {
    fn redirect(&mut self, read: &mut Instruction) {
        let (coordinate, dim) = (read.id(1), dim_of(self.program, read));
        let Some((number, count)) = self.shape_of(coordinate) else { return };
        if number.scalar != Scalar::Float {
            read.operands[1] = Operand::IdRef(self.zero(coordinate, count));
            return;
        }
        // Shrinking a projection's divisor too would undo the rest.
        let divisor = read.class.opname.contains("Proj").then_some(match dim {
            Dim::Dim1D => 1,
            Dim::Dim3D => 3,
            _ => 2,
        });
        let mut coordinate = self.shrink(coordinate, divisor);
        if dim == Dim::DimCube {
            // A direction's length does not matter, so it is pulled to the middle of one face.
            let axis: Vec<f64> = (0..count).map(|at| f64::from(at == 0)).collect();
            let axis = self.editor.constant(number, &axis);
            let type_id = self.program.type_id_of(read.id(1));
            coordinate = self.editor.value(Op::FAdd, type_id, &[coordinate, axis]);
        }
        read.operands[1] = Operand::IdRef(coordinate);

        // Gradients exclude a bias and a level, so they come straight after the mask.
        let has_gradients = |operand: &Operand| matches!(operand, Operand::ImageOperands(mask) if mask.contains(ImageOperands::GRAD));
        if let Some(mask) = read.operands.iter().position(has_gradients) {
            for at in mask + 1..read.operands.len().min(mask + 3) {
                read.operands[at] = Operand::IdRef(self.shrink(read.id(at), None));
            }
        }
    }

    fn shape_of(&self, value: Id) -> Option<(Number, u32)> {
        match self.program.type_of(value) {
            Type::Number(number) => Some((number, 1)),
            Type::Vector(part, count @ 2..=4) => Some((self.program.number_in(part)?, count)),
            _ => None,
        }
    }

    fn shrink(&mut self, value: Id, spared: Option<u32>) -> Id {
        let Some((number, count)) = self.shape_of(value) else { return value };
        let scale = if number.bits == 16 { HALF_SCALE } else { SCALE };
        let factor = |at| if Some(at) == spared { 1.0 } else { scale };
        let factors = self.editor.constant(number, &(0..count).map(factor).collect::<Vec<_>>());
        self.editor.value(Op::FMul, self.program.type_id_of(value), &[value, factors])
    }

    /// Integers have no tiny factor, so this is `never ? value : 0`.
    fn zero(&mut self, value: Id, count: u32) -> Id {
        let editor = &mut self.editor;
        let never = self.never.get_or_insert_with(|| Never::declare(editor, self.program));
        let mut condition = never.emit(editor);
        if count > 1 {
            let conditions = editor.type_of(BOOL, count);
            let parts = vec![condition; count as usize];
            condition = editor.value(Op::CompositeConstruct, conditions, &parts);
        }
        let type_id = self.program.type_id_of(value);
        let zero = editor.global(Op::ConstantNull, Some(type_id), vec![]);
        editor.value(Op::Select, type_id, &[condition, value, zero])
    }
}
