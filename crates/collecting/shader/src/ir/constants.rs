//! The values of scalar constants, with specialization applied.

use rspirv::spirv::Decoration;

use super::{Id, Instruction, Op, Operand, Operands, Program};

impl Program<'_> {
    /// Of a constant that no specialization can change.
    pub fn fixed_u32(&self, id: Id) -> Option<u32> {
        let is_fixed = matches!(self.definition(id)?.op(), Op::Constant | Op::ConstantNull);
        self.specialized_u32(id).filter(|_| is_fixed)
    }

    pub fn specialized_u32(&self, id: Id) -> Option<u32> {
        self.specialized(id)?.try_into().ok()
    }

    pub fn specialized(&self, id: Id) -> Option<u64> {
        self.values.get(&id).copied()
    }

    /// The bits of a constant, extended by its top bit.
    pub fn specialized_signed(&self, id: Id) -> Option<i64> {
        let unused = 64 - self.width_of(id)?;
        Some((self.specialized(id)? << unused).cast_signed() >> unused)
    }

    fn width_of(&self, id: Id) -> Option<u32> {
        Some(self.number_in(self.type_id_of(id))?.bits.clamp(1, 64))
    }

    pub(super) fn evaluate_constants(&mut self, specialization: &[(u32, u64)]) {
        for constant in &self.module.globals {
            let id = constant.result();
            let spec_id = self.number(id, None, Decoration::SpecId);
            let given = specialization.iter().find(|(given, _)| Some(*given) == spec_id);
            let value = match (constant.op(), given) {
                (Op::SpecConstantTrue | Op::SpecConstantFalse, Some((_, bits))) => {
                    Some(u64::from(*bits != 0))
                }
                (Op::SpecConstant, Some((_, bits))) => Some(*bits),
                _ => self.evaluate(constant),
            };
            if let (Some(value), Some(width)) = (value, self.width_of(id)) {
                self.values.insert(id, value & u64::MAX >> (64 - width));
            }
        }
    }

    fn evaluate(&self, constant: &Instruction) -> Option<u64> {
        let unsigned = |position| self.specialized(constant.id(position));
        let signed = |position| self.specialized_signed(constant.id(position));
        let shift = || u32::try_from(unsigned(1)?).ok();
        Some(match constant.op() {
            Op::Constant | Op::SpecConstant => match constant.operands.first()? {
                Operand::LiteralBit64(bits) => *bits,
                _ => constant.literal(0).into(),
            },
            Op::ConstantTrue | Op::SpecConstantTrue => 1,
            Op::ConstantFalse | Op::SpecConstantFalse | Op::ConstantNull => 0,
            Op::CompositeExtract => {
                let mut path = 1..constant.operands.len();
                let part = path.try_fold(constant.id(0), |whole, position| {
                    let whole = self.definition(whole)?;
                    matches!(whole.op(), Op::ConstantComposite | Op::SpecConstantComposite)
                        .then(|| whole.id(constant.literal(position) as usize))
                })?;
                self.specialized(part)?
            }
            Op::UConvert => unsigned(0)?,
            Op::SConvert => signed(0)?.cast_unsigned(),
            Op::SNegate => unsigned(0)?.wrapping_neg(),
            Op::Not => !unsigned(0)?,
            Op::IAdd => unsigned(0)?.wrapping_add(unsigned(1)?),
            Op::ISub => unsigned(0)?.wrapping_sub(unsigned(1)?),
            Op::IMul => unsigned(0)?.wrapping_mul(unsigned(1)?),
            Op::UDiv => unsigned(0)?.checked_div(unsigned(1)?)?,
            Op::UMod => unsigned(0)?.checked_rem(unsigned(1)?)?,
            Op::SDiv => signed(0)?.checked_div(signed(1)?)?.cast_unsigned(),
            Op::SRem => signed(0)?.checked_rem(signed(1)?)?.cast_unsigned(),
            Op::SMod if signed(1)? > 0 => signed(0)?.rem_euclid(signed(1)?).cast_unsigned(),
            Op::ShiftLeftLogical => unsigned(0)?.checked_shl(shift()?)?,
            Op::ShiftRightLogical => unsigned(0)?.checked_shr(shift()?)?,
            Op::ShiftRightArithmetic => signed(0)?.checked_shr(shift()?)?.cast_unsigned(),
            Op::BitwiseAnd | Op::LogicalAnd => unsigned(0)? & unsigned(1)?,
            Op::BitwiseOr | Op::LogicalOr => unsigned(0)? | unsigned(1)?,
            Op::BitwiseXor => unsigned(0)? ^ unsigned(1)?,
            Op::LogicalNot => (unsigned(0)? == 0).into(),
            Op::IEqual | Op::LogicalEqual => (unsigned(0)? == unsigned(1)?).into(),
            Op::INotEqual | Op::LogicalNotEqual => (unsigned(0)? != unsigned(1)?).into(),
            Op::ULessThan => (unsigned(0)? < unsigned(1)?).into(),
            Op::ULessThanEqual => (unsigned(0)? <= unsigned(1)?).into(),
            Op::UGreaterThan => (unsigned(0)? > unsigned(1)?).into(),
            Op::UGreaterThanEqual => (unsigned(0)? >= unsigned(1)?).into(),
            Op::SLessThan => (signed(0)? < signed(1)?).into(),
            Op::SLessThanEqual => (signed(0)? <= signed(1)?).into(),
            Op::SGreaterThan => (signed(0)? > signed(1)?).into(),
            Op::SGreaterThanEqual => (signed(0)? >= signed(1)?).into(),
            Op::Select => unsigned(if unsigned(0)? != 0 { 1 } else { 2 })?,
            _ => return None,
        })
    }
}
